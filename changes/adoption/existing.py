"""A declared object that the cluster already has."""

from typing import Any, NamedTuple

from eyewall.changes.facts import Json, ObjectRef


class Existing(NamedTuple):
    wanted: Json
    live: Json

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def kind(self) -> str:
        return str(self.wanted["kind"])

    @property
    def name(self) -> str:
        return str(self.wanted["metadata"]["name"])

    @property
    def is_autoscaled(self) -> bool:
        return self.kind == "Deployment" and "replicas" not in self.wanted["spec"]


reference = ObjectRef.of


def dig(tree: Any, *keys: str) -> Any:
    """The value under `keys`, or None."""
    for key in keys:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree
