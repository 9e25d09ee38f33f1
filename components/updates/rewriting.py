"""Makes Pulumi write objects again after an update that did not finish.

An undo, or a write that an interrupted run never recorded, leaves the cluster different from the stack's state. Pulumi
compares only with the state, so it would skip those objects.
"""

from collections.abc import Callable

import pulumi

from eyewall.changes.facts import Facts, ObjectRef
from eyewall.components.updates import trees
from eyewall.config import constants


class Rewriting:
    def __init__(self) -> None:
        # By Pulumi type and name.
        self._refs: dict[tuple[str, str], ObjectRef] = {}
        self._watched: set[pulumi.Resource] = set()

    def expect(self, name: str, ref: ObjectRef, parent: pulumi.Resource, facts: pulumi.Output[Facts | None]) -> None:
        """`facts` must be known even in a preview."""

        def mark(args: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult | None:
            if args.opts.parent is not parent or not (found := self._refs.get((args.type_, args.name))):
                return None
            value = facts.apply(lambda known: known and _rewrite_of(found, known))
            props = trees.changed(args.props, ("metadata", "annotations"), lambda own: value.apply(_adding_to(own)))
            return pulumi.ResourceTransformationResult(props, args.opts)

        if ref.kind != "Secret":
            version = "core/v1" if ref.api_version == "v1" else ref.api_version
            self._refs[f"kubernetes:{version}:{ref.kind}", name] = ref
        if parent not in self._watched:
            self._watched.add(parent)
            # After the user's own, which expect the annotations to be a plain mapping.
            parent._transformations.append(mark)


def _rewrite_of(ref: ObjectRef, facts: Facts) -> str | None:
    """The undo of a takeover puts back objects of every kind, and marks them again."""
    return facts.unfinished if facts.unfinished and ref in facts.marked else facts.rewrite_of(ref)


def _adding_to(annotations: dict[str, str] | None) -> Callable[[object], dict[str, str]]:
    return lambda value: dict(annotations or {}) | ({constants.REWRITE_ANNOTATION: str(value)} if value else {})
