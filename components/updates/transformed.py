"""Sees each workload as the user's transformations leave it, and keeps its live selector and its hold.

Pulumi is told to ignore the selector, so no run can replace a workload over it, even where the cluster is unread.
`changes/selectors.py` judges what the program asked for, so that nothing is ignored in silence.
"""

import copy
import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

import pulumi
from pulumi.runtime import rpc

from eyewall.changes import placement, rules, selectors
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Facts, Json, ObjectRef
from eyewall.changes.guarded import Refusal
from eyewall.changes.snapshot import Snapshot
from eyewall.components.declared import Declared, plain
from eyewall.components.updates import trees
from eyewall.components.updates.final import add_last_transform
from eyewall.config.base import camel
from eyewall.config.problems import Problem, errors_in

_SELECTOR = ("spec", "selector")
_POD_LABELS = ("spec", "template", "metadata", "labels")
# A staged rollout sets this to OnDelete before Pulumi writes, and Pulumi must leave it so.
HOLD = "spec.updateStrategy.type"

# Told of each workload's spec as the engine's transforms leave it. It returns what forbids writing that.
Notice = Callable[[ObjectRef, Json], Awaitable[Sequence[Problem]]]


class _Planned(NamedTuple):
    workload: ObjectRef
    init_args: type
    selector: Json
    carries_traffic: bool
    may_be_held: bool


class TransformedWorkloads:
    def __init__(self) -> None:
        # By Pulumi type and name.
        self._planned: dict[tuple[str, str], _Planned] = {}
        # The properties as the user left them, and as Pulumi gets them.
        self._transformed: list[tuple[_Planned, Any, Any]] = []
        self.refused_in_transforms: list[Problem] = []
        self.has_transforms = False

    def expect(self, name: str, workload: Declared, *, carries_traffic: bool, is_staged: bool) -> None:
        ref, args = workload.ref, workload.args
        self._planned[f"kubernetes:{ref.api_version}:{ref.kind}", name] = _Planned(
            ref, type(args), plain(args.spec.selector), carries_traffic, is_staged and ref.kind == "DaemonSet"
        )

    def watch(self, component: pulumi.Resource, facts: pulumi.Output[Facts | None]) -> None:
        """Look at the workloads that `component` is about to get. `facts` must be known even in a preview."""

        def keep_selector(args: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult | None:
            if not (planned := self._planned.get((args.type_, args.name))):
                return None
            inherited = facts.apply(lambda found: selectors.inherited_labels(planned.selector, _live(planned, found)))
            props = args.props
            # The selector too, since Pulumi ignores nothing in a create, which is what follows an adoption.
            for path in (_POD_LABELS, (*_SELECTOR, "match_labels")):
                props = trees.changed(props, path, lambda own: inherited.apply(lambda kept: kept | dict(own or {})))
            self._transformed.append((planned, args.props, props))
            opts = copy.copy(args.opts)
            is_users_own = trees.at(args.props, ("spec", "update_strategy", "type")) == "OnDelete"
            hold = [HOLD] if planned.may_be_held and not is_users_own else []
            opts.ignore_changes = [*(opts.ignore_changes or ()), ".".join(_SELECTOR), *hold]
            return pulumi.ResourceTransformationResult(props, opts)

        # Ours must run last. The public option would run it before those of the parents and of the stack.
        component._transformations.append(keep_selector)

    async def problems(self, facts: Facts | None) -> list[Problem]:
        return [each for planned, props, _ in self._transformed for each in await _problems(planned, props, facts)]

    async def refusals(self, facts: Facts) -> list[Refusal]:
        """Where there are transforms, only they can tell which nodes a pod goes to."""
        found: list[Refusal] = []
        for planned, _, props in () if self.has_transforms else self._transformed:
            if planned.carries_traffic and planned.workload.kind == "DaemonSet":
                found += _lost_nodes(planned, await _spec(planned, props), facts)
        return found

    async def specs(self) -> dict[ObjectRef, Json]:
        return {planned.workload: await _spec(planned, props) for planned, _, props in self._transformed}

    def watch_transforms(self, facts: Facts, allow_changes: Sequence[str], notice: Notice) -> None:
        """The engine runs `transforms` as each resource is registered, so those can be judged no earlier."""

        async def hold_back(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult | None:
            if not (planned := self._planned.get((args.type_, args.name))):
                return None
            spec = await _spec(planned, args.props)
            lost = rules.apply_allowances(_lost_nodes(planned, spec, facts), allow_changes, Snapshot({}))
            refused = errors_in([*await _problems(planned, args.props, facts), *lost])
            if refused := refused or list(await notice(planned.workload, spec)):
                # An exception here would reach the user as a traceback. So leave the workload as it is, and fail later.
                self.refused_in_transforms += refused
                args.opts.ignore_changes = ["metadata", "spec"]
            elif dig(spec, "updateStrategy", "type") == "OnDelete":
                args.opts.ignore_changes = [path for path in args.opts.ignore_changes or () if path != HOLD]
            else:
                return None
            return pulumi.ResourceTransformResult(args.props, args.opts)

        self.has_transforms = add_last_transform(hold_back)


def _live(planned: _Planned, facts: Facts | None) -> Json | None:
    selector: Json | None = dig(facts.workloads.get(planned.workload), "spec", "selector") if facts else None
    return selector


async def _spec(planned: _Planned, props: Any) -> Any:
    return await trees.as_sent(trees.at(props, ("spec",)), planned.init_args)


def _lost_nodes(planned: _Planned, spec: Any, facts: Facts) -> list[Refusal]:
    live, wanted = (
        dig(each, "template", "spec") for each in (dig(facts.workloads.get(planned.workload), "spec"), spec)
    )
    if not (planned.carries_traffic and planned.workload.kind == "DaemonSet" and live and isinstance(wanted, dict)):
        return []
    # `pulumi up` judges it again, once every value is known.
    if rpc.UNKNOWN in json.dumps([wanted.get(field) for field in placement.FIELDS]):
        return []
    return list(placement.lost_nodes(planned.workload, live, wanted, facts.nodes))


async def _problems(planned: _Planned, props: Any, facts: Facts | None) -> list[Problem]:
    asked = pulumi.Output.all(trees.at(props, _SELECTOR), trees.at(props, _POD_LABELS))
    # None in a preview where a label comes from a resource that does not exist yet.
    if (known := await asked.future()) is None:
        return []
    selector = {camel(key): value for key, value in plain(known[0] or {}).items()}
    selection = selectors.Selection(planned.workload, planned.selector, selector, known[1] or {})
    return list(selectors.check(selection, _live(planned, facts)))
