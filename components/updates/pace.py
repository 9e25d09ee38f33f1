"""Keeps unreachable nodes from holding up a workload's update."""

import math

from eyewall.changes.facts import Facts
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs, then


def unreachable_nodes_of(workload: Declared, facts: Facts | None) -> list[str]:
    """The unreachable nodes that each keep one of the workload's pods from ever becoming ready."""
    if facts is None:
        return []
    spec = workload.args.spec
    wanted = (spec.template.spec.node_selector or {}).items()
    nodes = [node.name for node in facts.unreachable_nodes if wanted <= node.labels.items()]
    if workload.ref.kind == "DaemonSet":
        return nodes
    # A Deployment's pods move to another node, unless they use the host's ports and every other node has one.
    shortfall = (spec.replicas or 0) - (len(facts.nodes) - len(nodes)) if spec.template.spec.host_network else 0
    return nodes[: max(shortfall, 0)]


def allow_for_unreachable_nodes(workload: Declared, inputs: Inputs) -> None:
    """Kubernetes counts the pods on such nodes against `maxUnavailable`, so raise it by one for each."""
    spec = workload.args.spec
    strategy = spec.update_strategy if workload.ref.kind == "DaemonSet" else spec.strategy
    if strategy and strategy.rolling_update and (pace := strategy.rolling_update.max_unavailable):
        strategy.rolling_update.max_unavailable = then(inputs.facts, lambda facts: _widened(pace, workload, facts))


def _widened(pace: int | str, workload: Declared, facts: Facts | None) -> int | str:
    unreachable = unreachable_nodes_of(workload, facts)
    if facts is None or not unreachable:
        return pace
    if isinstance(pace, str):
        pace = math.ceil(int(pace.removesuffix("%")) * len(facts.nodes) / 100)
    return pace + len(unreachable)
