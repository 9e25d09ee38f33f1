"""What would change in an object, field by field, for a person to read."""

import difflib
import json
from collections.abc import Iterator
from typing import Any

from eyewall.config.adoption.existing import Json

_BOOKKEEPING_ANNOTATIONS = (
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
    "kubectl.kubernetes.io/last-applied-configuration",
    "pulumi.com/",
)
# `secrets` is the list of a ServiceAccount's tokens, which the controller manager keeps.
_NOT_DECLARED = ("apiVersion", "kind", "metadata", "status", "secrets")


def declared_part(manifest: Json, *ignored_annotations: str) -> Json:
    """An object without what the API server, its controllers and the deploying tools record in it."""
    metadata = manifest["metadata"]
    ignored = _BOOKKEEPING_ANNOTATIONS + ignored_annotations
    annotations = metadata.get("annotations") or {}
    return {
        "metadata": {
            "labels": metadata.get("labels") or {},
            "annotations": {key: value for key, value in annotations.items() if not key.startswith(ignored)},
        },
        **{key: value for key, value in manifest.items() if key not in _NOT_DECLARED},
    }


def differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    """Lines that start with + (added), - (removed) or ~ (changed). Values are quoted, so none can pose as a line."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted({*old, *new}):
            yield from _entry(old, new, key, f"{path}.{key}" if path else key)
    elif isinstance(old, list) and isinstance(new, list):
        yield from _list_differences(old, new, path)
    elif isinstance(old, str) and isinstance(new, str) and "\n" in old and "\n" in new:
        yield f"~ {path}:"
        lines = difflib.ndiff(old.split("\n"), new.split("\n"))
        yield from (f"    {line[0]} {json.dumps(line[2:])}" for line in lines if line[0] in "+-")
    else:
        yield f"~ {path}: {json.dumps(old)} -> {json.dumps(new)}"


def _entry(old: Json, new: Json, key: str, path: str) -> Iterator[str]:
    if key not in new:
        yield f"- {path}: {json.dumps(old[key])}"
    elif key not in old:
        yield f"+ {path}: {json.dumps(new[key])}"
    else:
        yield from differences(old[key], new[key], path)


def _list_differences(old: list[Any], new: list[Any], path: str) -> Iterator[str]:
    old_named, new_named = _by_name(old), _by_name(new)
    if old_named is not None and new_named is not None:
        for name in {**old_named, **new_named}:
            yield from _entry(old_named, new_named, name, f"{path}[{name}]")
        if old_named == new_named:
            yield f"~ {path}: reordered"
        return
    removed = [item for item in old if item not in new]
    added = [item for item in new if item not in old]
    if (removed or added) and all(isinstance(item, dict) for item in [*old, *new]):
        yield from (f"- {path}[]: {json.dumps(item)}" for item in removed)
        yield from (f"+ {path}[]: {json.dumps(item)}" for item in added)
    else:
        yield f"~ {path}: {json.dumps(old)} -> {json.dumps(new)}"


def _by_name(items: list[Any]) -> Json | None:
    named = {item["name"]: item for item in items if isinstance(item, dict) and isinstance(item.get("name"), str)}
    return named if len(named) == len(items) else None
