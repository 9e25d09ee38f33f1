"""Sees each workload as the user's transformations leave it, and keeps its live selector.

Pulumi is told to ignore the selector, so no run can replace a workload over it, even where the cluster is unread.
`changes/selectors.py` judges what the program asked for, so that nothing is ignored in silence.
"""

import copy
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pulumi
from pulumi.runtime import settings

from eyewall.changes import selectors
from eyewall.changes.facts import Facts, Json, ObjectRef
from eyewall.components.declared import Declared, plain
from eyewall.components.inputs import then
from eyewall.config.base import camel
from eyewall.config.problems import Problem, errors_in

_SELECTOR = ("spec", "selector")
_POD_LABELS = ("spec", "template", "metadata", "labels")


class _Planned(NamedTuple):
    workload: ObjectRef
    selector: Json


class TransformedWorkloads:
    def __init__(self) -> None:
        # By Pulumi type and name.
        self._planned: dict[tuple[str, str], _Planned] = {}
        self._transformed: list[tuple[_Planned, Any]] = []
        self.refused_in_transforms: list[Problem] = []

    def expect(self, name: str, workload: Declared) -> None:
        ref = workload.ref
        self._planned[f"kubernetes:{ref.api_version}:{ref.kind}", name] = _Planned(
            ref, plain(workload.args.spec.selector)
        )

    def watch(self, component: pulumi.Resource, facts: pulumi.Output[Facts | None]) -> None:
        """Look at the workloads that `component` is about to get. `facts` must be known even in a preview."""

        def keep_selector(args: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult | None:
            if not (planned := self._planned.get((args.type_, args.name))):
                return None
            self._transformed.append((planned, args.props))
            inherited = facts.apply(lambda found: selectors.inherited_labels(planned.selector, _live(planned, found)))
            props = _changed(args.props, _POD_LABELS, lambda own: inherited.apply(lambda kept: kept | dict(own or {})))
            opts = copy.copy(args.opts)
            opts.ignore_changes = [*(opts.ignore_changes or ()), ".".join(_SELECTOR)]
            return pulumi.ResourceTransformationResult(props, opts)

        # Ours must run last. The public option would run it before those of the parents and of the stack.
        component._transformations.append(keep_selector)

    async def problems(self, facts: Facts | None) -> list[Problem]:
        return [each for planned, props in self._transformed for each in await _problems(planned, props, facts)]

    def watch_transforms(self, facts: Facts) -> None:
        """The engine runs `transforms` as each resource is registered, so those can be judged no earlier."""

        async def hold_back(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult | None:
            planned = self._planned.get((args.type_, args.name))
            if not planned or not (refused := errors_in(await _problems(planned, args.props, facts))):
                return None
            # An exception here would reach the user as a traceback. So leave the workload as it is, and fail later.
            self.refused_in_transforms += refused
            args.opts.ignore_changes = ["metadata", "spec"]
            return pulumi.ResourceTransformResult(args.props, args.opts)

        # The SDK has such a server only if the program uses transforms, and says so in no public way. Its public call
        # would start one in every run, and wait for our own resources. Should the name go, selectors are still kept.
        for server in getattr(getattr(settings, "_CallbackServicer", None), "_servicers", [])[:1]:
            server.register_stack_transform(hold_back)


def _live(planned: _Planned, facts: Facts | None) -> Json | None:
    return facts.selectors.get(planned.workload) if facts else None


async def _problems(planned: _Planned, props: Any, facts: Facts | None) -> list[Problem]:
    asked = pulumi.Output.all(_at(props, _SELECTOR), _at(props, _POD_LABELS))
    # None in a preview where a label comes from a resource that does not exist yet.
    if (known := await asked.future()) is None:
        return []
    selector = {camel(key): value for key, value in plain(known[0] or {}).items()}
    return list(selectors.check(selectors.Selection(*planned, selector, known[1] or {}), _live(planned, facts)))


def _at(tree: Any, path: tuple[str, ...]) -> Any:
    """A transformation may leave `Args`, a mapping or an Output at any depth."""
    if not path or tree is None:
        return tree
    return then(tree, lambda node: _at(_field(node, path[0]), path[1:]))


def _field(node: Any, name: str) -> Any:
    return node.get(name) if isinstance(node, Mapping) else getattr(node, name, None)


def _changed(tree: Any, path: tuple[str, ...], change: Callable[[Any], Any]) -> Any:
    """A copy of `tree` with another value at `path`."""

    def rebuilt(node: Any) -> Any:
        if not path:
            return change(node)
        inner = _changed(_field(node, path[0]), path[1:], change)
        if node is None or isinstance(node, Mapping):
            return {**(node or {}), path[0]: inner}
        node = copy.copy(node)
        setattr(node, path[0], inner)
        return node

    return then(tree, rebuilt)
