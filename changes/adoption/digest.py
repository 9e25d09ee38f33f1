"""An object's differences in a few lines. In full, those of a real chart's install run to many screens."""

import itertools
import json
import re
from collections.abc import Iterator

from eyewall.changes.adoption.differences import differences
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, listed

_WIDTH = 140
_MOST_LINES_OF_A_FILE = 30
_POD = "spec.template.spec."
# How the chart and Eyewall each start and watch the same program. A line about them says nothing at a glance.
_MECHANICS = re.compile(
    r"(initContainers|volumes|securityContext)\b|"
    r"containers\[[^]]*\]\.(\w+Probe|lifecycle|env|volumeMounts|securityContext|terminationMessagePolicy)\b"
)


def digest(before: Json, after: Json, *, holds_settings: bool = False) -> Iterator[str]:
    """With `holds_settings`, the data are Cilium's keys, whose effect is shown elsewhere."""
    if holds_settings:
        old, new = (side.get("data") or {} for side in (before, after))
        if old != new:
            changed = sum(old[key] != new[key] for key in old.keys() & new.keys())
            counts = f"{len(old.keys() - new.keys())} keys go, {len(new.keys() - old.keys())} come, {changed} change"
            yield f"~ data: {counts}, with no effect but that above"
    yield from _rights(before.get("rules") or [], after.get("rules") or [])
    apart = ("rules", "data") if holds_settings else ("rules",)
    old, new = ({key: value for key, value in side.items() if key not in apart} for side in (before, after))
    for key, text in (dig(old, "data") or {}).items():
        if _is_same_json(text, other := dig(new, "data", key)) and text != other:
            yield f"~ data.{key}: the same JSON in another layout"
            old["data"] = old["data"] | {key: other}
    lines = differences(old, new)
    # On the host's network a port is open on the node, with or without this field.
    if dig(after, "spec", "template", "spec", "hostNetwork"):
        lines = (line for line in lines if "].hostPort: " not in line)
    mechanics: dict[str, None] = {}
    for is_of_a_file, group in itertools.groupby(lines, lambda line: line.startswith(" ")):
        texts = list(group)
        if is_of_a_file and len(texts) > _MOST_LINES_OF_A_FILE:
            yield f"    {len(texts)} lines differ"
            continue
        for line in texts:
            if line[2:].startswith(_POD) and (match := _MECHANICS.match(line, 2 + len(_POD))):
                mechanics[match[1] or match[2]] = None
            else:
                short = line.replace(f" {_POD}", " pod.", 1).replace(" spec.template.metadata.", " pod.", 1)
                yield short if len(short) <= _WIDTH else f"{short[: _WIDTH - 3]}..."
    if mechanics:
        yield f"~ pod, rewritten: {', '.join(mechanics)}"


def _is_same_json(first: str, second: str | None) -> bool:
    try:
        return second is not None and json.loads(first) == json.loads(second)
    except (ValueError, RecursionError):
        return False


def _rights(old: list[Json], new: list[Json]) -> Iterator[str]:
    before, after = _grants(old), _grants(new)
    for sign, grants in (("-", before - after), ("+", after - before)):
        if resources := sorted({resource for _, resource, _, _ in grants}):
            yield f"{sign} rights on {listed(resources, 6)}"


def _grants(rules: list[Json]) -> set[tuple[str, ...]]:
    return {
        grant
        for rule in rules
        for grant in itertools.product(
            rule.get("apiGroups") or [""],
            rule.get("resources") or rule.get("nonResourceURLs") or (),
            rule.get("verbs") or (),
            rule.get("resourceNames") or [""],
        )
    }
