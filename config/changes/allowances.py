"""`allowChanges`: entries are `name=value`, or a bare name for any value."""

import difflib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Protocol

from eyewall.config.changes.guarded import CILIUM_VERSION, RULES, Refusal
from eyewall.config.changes.snapshot import Snapshot
from eyewall.config.problems import Problem, error, show, warning

CLUSTER = "cluster"
OTHER_CNI = "otherCni"
# The resource that holds the keys judges these, and knows whether an entry is still needed.
KEY_NAMES = ("kubernetesCa", "etcdCa", "aggregationCa", "serviceAccountKey")
NAMES = (*RULES, CILIUM_VERSION, "images.ciliumAgent", CLUSTER, OTHER_CNI, *KEY_NAMES)


class _HasAllowances(Protocol):
    @property
    def allow_changes(self) -> Sequence[str]: ...


def _folded(name: str) -> str:
    """A name without the difference between camelCase and snake_case."""
    return name.strip().replace("_", "").lower()


def _name(entry: str) -> str:
    return _folded(entry.partition("=")[0])


def _matches(entry: str, setting: str, value: str) -> bool:
    _, has_value, wanted = entry.partition("=")
    wanted = wanted.replace(" ", "")
    if setting == CILIUM_VERSION:
        wanted = wanted.removeprefix("v")
    return _name(entry) == _folded(setting) and (not has_value or wanted == value)


def allows(entries: Iterable[str], setting: str, value: object) -> bool:
    return any(_matches(entry, setting, str(value)) for entry in entries)


def how_to_allow(setting: str, value: object) -> str:
    return f"To go ahead, add `{setting}={value}` to allowChanges."


def check(config: _HasAllowances) -> Iterator[Problem]:
    known = {_folded(name): name for name in NAMES}
    for entry in config.allow_changes:
        if _name(entry) not in known:
            near = [name for name in known if name.endswith(f".{_name(entry)}")]
            near = near or difflib.get_close_matches(_name(entry)[:100], known, n=1, cutoff=0.7)
            fix = (
                f"Did you mean {known[near[0]]}?" if near else "Copy the entry from the guard's message, or remove it."
            )
            yield error("allowChanges", f"{show(entry)} names no guarded setting, so it allows nothing. {fix}")


def settle(refusals: Iterable[Refusal], entries: Collection[str], new: Snapshot) -> Iterator[Problem]:
    """Turn each refusal into an error or, where it is allowed, a warning. Then name the entries left over."""
    used: set[str] = set()
    for setting, value, change, harm, procedure in refusals:
        origin = new.origins.get(setting, "")
        spellings = (setting, origin) if origin.startswith("images.") else (setting,)
        allowing = {entry for entry in entries for name in spellings if _matches(entry, name, value)}
        used |= allowing
        if allowing:
            yield warning(setting, f"{change} allowChanges lets it through. {harm}")
        else:
            yield error(setting, f"{change} {harm} {procedure} {how_to_allow(setting, value)}")
    judged_elsewhere = set(map(_folded, KEY_NAMES))
    if new.values.get("bootstrap.enable") == "true":
        # Turning the assets off starts with a run that only has the entry.
        judged_elsewhere.add("bootstrap.enable")
    for entry in entries:
        if entry not in used and _name(entry) not in judged_elsewhere:
            yield warning(
                "allowChanges",
                f"{show(entry)} is not needed for this update, and could let a mistake through. Remove it.",
            )
