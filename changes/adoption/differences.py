"""What would change in an object, field by field, for a person to read."""

import difflib
import json
import re
from collections.abc import Iterator
from typing import Any

from eyewall.changes.adoption import agent_settings, secret_text
from eyewall.changes.facts import Json
from eyewall.config import constants

HIDDEN = "[may be a secret]"
_BOOKKEEPING_ANNOTATIONS = (
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
    constants.REWRITE_ANNOTATION,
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
        yield from (f"    {sign} {_shown(line)}" for sign, line in _changed_lines(old.split("\n"), new.split("\n")))
    else:
        yield f"~ {path}: {_shown(old, path)} -> {_shown(new, path)}"


def _shown(value: Any, path: str = "") -> str:
    return json.dumps(_masked(value, re.split(r"[.\[/]", path.removesuffix(".value").removesuffix("]"))[-1]))


def _masked(value: Any, name: str) -> Any:
    if isinstance(value, dict):
        return {key: _masked(each, str(value.get("name")) if key == "value" else key) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each, "") for each in value]
    if not isinstance(value, str):
        return value
    # A flag or variable is judged as the key that it sets.
    flag = value.removeprefix("--").partition("=")[0] if value.startswith("--") else ""
    key = flag or name.removeprefix("CILIUM_").lower().replace("_", "-")
    return HIDDEN if secret_text.names_one(key) or agent_settings.is_secret(key, value) else value


def _entry(old: Json, new: Json, key: str, path: str) -> Iterator[str]:
    if key not in new:
        yield f"- {path}: {_shown(old[key], path)}"
    elif key not in old:
        yield f"+ {path}: {_shown(new[key], path)}"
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
    removed, added = _missing_from(new, old), _missing_from(old, new)
    if (removed or added) and all(isinstance(item, dict) for item in [*old, *new]):
        yield from (f"- {path}[]: {_shown(item)}" for item in removed)
        yield from (f"+ {path}[]: {_shown(item)}" for item in added)
    else:
        yield f"~ {path}: {_shown(old, path)} -> {_shown(new, path)}"


def _missing_from(others: list[Any], items: list[Any]) -> list[Any]:
    known = {json.dumps(other, sort_keys=True) for other in others}
    return [item for item in items if json.dumps(item, sort_keys=True) not in known]


def _changed_lines(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Compare a Corefile block by block: over thousands of similar lines, difflib alone would take minutes."""
    old_blocks, new_blocks = _blocks(old), _blocks(new)
    for head in {**old_blocks, **new_blocks}:
        before, after = old_blocks.get(head, []), new_blocks.get(head, [])
        if before != after:
            for tag, start, stop, new_start, new_stop in difflib.SequenceMatcher(None, before, after).get_opcodes():
                if tag != "equal":
                    yield from (("-", line) for line in before[start:stop])
                    yield from (("+", line) for line in after[new_start:new_stop])


def _blocks(lines: list[str]) -> dict[str, list[str]]:
    """Lines by the unindented `... {` line that they follow."""
    blocks: dict[str, list[str]] = {}
    head = ""
    for line in lines:
        if line.endswith(" {") and not line[0].isspace():
            head = line
        # The empty line at the end belongs to the text, not to whichever block is last.
        blocks.setdefault(head if line else "", []).append(line)
    return blocks


def _by_name(items: list[Any]) -> Json | None:
    named = {item["name"]: item for item in items if isinstance(item, dict) and isinstance(item.get("name"), str)}
    return named if len(named) == len(items) else None
