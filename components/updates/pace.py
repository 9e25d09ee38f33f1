"""Keeps unreachable nodes from holding up a workload's update."""

from eyewall.changes import placement, waves
from eyewall.changes.facts import Facts, Node
from eyewall.components.declared import Declared, plain
from eyewall.components.inputs import Inputs, then


def _nodes_of(workload: Declared, facts: Facts) -> list[Node]:
    pod = plain(workload.args.spec.template.spec)
    return [node for node in facts.nodes if placement.admits(pod, node)]


def unreachable_nodes_of(workload: Declared, facts: Facts | None) -> list[str]:
    """The unreachable nodes that each keep one of the workload's pods from ever becoming ready."""
    if facts is None or not facts.unreachable_nodes:
        return []
    spec, nodes = workload.args.spec, _nodes_of(workload, facts)
    unreachable = [node.name for node in nodes if not node.reachable]
    if workload.ref.kind == "DaemonSet":
        return unreachable
    # A Deployment's pods move to another node, unless they use the host's ports and every other node has one.
    shortfall = (spec.replicas or 0) - (len(nodes) - len(unreachable)) if spec.template.spec.host_network else 0
    return unreachable[: max(shortfall, 0)]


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
    return waves.nodes_at_once(pace, len(_nodes_of(workload, facts))) + len(unreachable)
