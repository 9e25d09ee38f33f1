"""Builds a part's objects, and gives each what every object of ours has."""

import importlib
from collections.abc import Sequence
from typing import Any

from eyewall.changes.facts import Facts
from eyewall.changes.outline import Inventory
from eyewall.changes.snapshot import EXTERNAL, OFF
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs, then
from eyewall.components.part import Part
from eyewall.components.plan import Plan
from eyewall.components.updates import pace
from eyewall.config import ClusterConfig, constants

_SKIP_AWAIT = {"pulumi.com/skipAwait": "true"}


def objects_of(part: Part, config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    """The objects that we declare where we run this part, each after those that it needs."""
    ours = [each for each in _built(part, config, inputs) if not each.is_left_to_others]
    for each in ours:
        _annotate(part, each, config, inputs)
        _label(each, config)
        if each.ref.is_workload:
            pace.allow_for_unreachable_nodes(each, inputs)
    return ours


def inventory_of(plan: Plan) -> Inventory:
    declared, left_to_others = {}, {}
    # Only the objects' identities are wanted, not their content.
    inputs = Inputs(plan.config.endpoint, slow_value=lambda _: "")
    for part in (part for part in plan.parts if part.runner != OFF):
        built = _built(part, plan.config, inputs)
        theirs = {each for each in built if part.runner == EXTERNAL or each.is_left_to_others}
        declared[part.key] = [each.ref for each in built if each not in theirs]
        left_to_others[part.key] = [each.ref for each in built if each in theirs]
    return Inventory(plan.parts, declared, left_to_others)


def _built(part: Part, config: ClusterConfig, inputs: Inputs) -> Sequence[Declared]:
    built: Sequence[Declared] = importlib.import_module(part.builder).build(config, inputs)
    return built


def _label(each: Declared, config: ClusterConfig) -> None:
    """`commonLabels` go on the object and on its pods, and never into a selector."""
    pods = [each.args.spec.template.metadata] if each.ref.is_workload else []
    for metadata in (each.args.metadata, *pods) if config.common_labels else ():
        metadata.labels = {**config.common_labels, **(metadata.labels or {})}


def _annotate(part: Part, each: Declared, config: ClusterConfig, inputs: Inputs) -> None:
    annotations: dict[str, Any] = {
        **(each.args.metadata.annotations or {}),
        constants.OWNER_ANNOTATION: constants.FIELD_MANAGER,
        # Forcing lets an update undo an edit made by hand. It takes over nothing: preflight refuses foreign objects.
        "pulumi.com/patchForce": "true",
    }
    # A Service is ready when its pods are, and the run already waits for those through their workload.
    # A companion's pods need those of the DaemonSet that is written after it.
    if each.ref.kind == "Service" or (each.ref.is_workload and not config.wait) or part.is_companion(each.ref):
        annotations |= _SKIP_AWAIT
    if each.ref.is_workload:
        # The default, foreground, lasts until every pod is gone, and those on an unreachable node never go.
        annotations["pulumi.com/deletionPropagationPolicy"] = "background"

    def with_own_wait(facts: Facts | None, follows_rollouts: bool) -> dict[str, Any]:
        """The provider's wait would never end on a held workload, a taken port or an unreachable node. Ours does."""
        is_staged = config.stages_updates and part.carries_traffic
        is_followed = follows_rollouts and (is_staged or _loses_its_companion(part, each, config, facts))
        return annotations | (_SKIP_AWAIT if is_followed or pace.unreachable_nodes_of(each, facts) else {})

    each.args.metadata.annotations = annotations
    if each.ref.is_workload:
        each.args.metadata.annotations = then(
            inputs.facts, lambda facts: then(inputs.follows_rollouts, lambda follows: with_own_wait(facts, follows))
        )


def _loses_its_companion(part: Part, each: Declared, config: ClusterConfig, facts: Facts | None) -> bool:
    """The new agents need the host port of Envoy's pods, which only our own wait takes off the nodes."""
    is_the_agents = (each.ref.kind, each.ref.name) == ("DaemonSet", part.daemon_set)
    if facts is None or config.runs_envoy_daemon_set or not is_the_agents:
        return False
    return any(found.owner.ours and part.is_companion(found.ref) for found in facts.daemonsets)
