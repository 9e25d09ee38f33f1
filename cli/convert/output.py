"""Writes the stack file, and the report of what is not in it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from eyewall.cli.convert.draft import Entry, nested
from eyewall.cli.convert.values import KeyPath, Outcome, Value
from eyewall.cli.output import as_yaml
from eyewall.config import base, stack
from eyewall.config.cluster_config import ClusterConfig
from eyewall.config.model import ClusterSettings

CONTEXT_QUESTION = "the kubeconfig context of the cluster"
_ORDER = {tuple(path.split(".")): index for index, (path, _) in enumerate(base.walk(ClusterSettings))}
_ONE_OR_MANY = ("podCidr", "serviceCidr", "nativeRoutingCidr", "serviceIp")


def stack_file(
    config: ClusterConfig, entries: Mapping[KeyPath, Entry], context: str | None, kubeconfig: str | None
) -> str:
    # The model's spelling of each value, so that `"6443"` and `6443` give one file.
    canonical = config.model_dump(mode="json", exclude_unset=True)
    tree = nested({keys: _look_up(canonical, keys, entry.data) for keys, entry in entries.items()})
    chosen = (
        f"kubernetes:context: {_scalar(context)}" if context else f"# kubernetes:context: SET THIS: {CONTEXT_QUESTION}"
    )
    lines = [
        chosen,
        *([f"kubernetes:kubeconfig: {_scalar(kubeconfig)}"] if kubeconfig else []),
        *_lines(tree, (), entries),
    ]
    return "config:\n" + "".join(f"  {line}\n" for line in lines)


def _look_up(tree: Any, keys: KeyPath, written: object) -> object:
    for key in keys:
        if not isinstance(tree, dict) or key not in tree:
            return written
        tree = tree[key]
    return tree[0] if keys[-1] in _ONE_OR_MANY and isinstance(tree, list) and len(tree) == 1 else tree


def _lines(tree: dict[str, Any], parent: KeyPath, entries: Mapping[KeyPath, Entry]) -> Iterator[str]:
    for name in sorted(tree, key=lambda name: (name != "enable", _ORDER.get((*parent, name), len(_ORDER)), name)):
        keys, data = (*parent, name), tree[name]
        entry = entries.get(keys, Entry(None))
        remark = f"SET THIS: {entry.question}" if entry.question else entry.comment
        label = _scalar(name) if parent else f"{stack.PROJECT}:{name}"
        comment = f"  # {remark}" if remark else ""
        if isinstance(data, dict) and data:
            yield f"{label}:{comment}"
            yield from (f"  {line}" for line in _lines(data, keys, entries))
        elif isinstance(data, list) and data:
            yield f"{label}:{comment}"
            yield from (f"  - {_scalar(member)}" for member in data)
        else:
            yield f"{label}: {_scalar(data)}{comment}"


def _scalar(data: object) -> str:
    """Write a value on one line, quoted wherever some YAML reader would take it for anything but that text."""
    is_word = isinstance(data, str) and re.fullmatch(r"[\w/][-\w/.:@+]*", data, re.ASCII)
    return str(data) if is_word and as_yaml([[data]], explicit_start=False) == f"- {data}\n" else json.dumps(data)


def one_line(text: str) -> str:
    """A name from the input must not be able to start a line of its own."""
    return text if text.isprintable() else json.dumps(text)[1:-1]


def report(values: list[Value], *, in_full: bool) -> Iterator[str]:
    """List each value that was not carried over, by its path. The value itself may be a secret, and is not shown."""
    several_files = len({value.file for value in values}) > 1
    for outcome in Outcome:
        found = [value for value in values if value.outcome is outcome]
        if outcome is Outcome.FOLDED and found and not in_full:
            count = f"{len(found)} values are" if found[1:] else "1 value is"
            yield f"{outcome.value}: {count} the default, or part of a feature that is off. --verbose lists each."
        elif outcome is not Outcome.CARRIED:
            for value in found:
                place = f"{value.file}: {value.path}" if several_files else value.path
                yield f"{outcome.value}: {place}: {value.reason}" if value.reason else f"{outcome.value}: {place}"


def questions(entries: Mapping[KeyPath, Entry], context: str | None) -> Iterator[str]:
    for keys, entry in entries.items():
        if entry.question:
            setting = ".".join(keys)
            yield f"needed: {setting}: {entry.question}. The file has a stand-in; edit it, or pass --set {setting}=..."
    if not context:
        yield f"needed: kubernetes:context: {CONTEXT_QUESTION}. Add it to the file, or pass --context."
