"""What Cilium's agent and operator run with: their ConfigMap, variables and flags, on top of their own defaults."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from eyewall.changes.adoption import key_values, secret_text
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.implied_keys import with_implications
from eyewall.changes.facts import Json
from eyewall.config import cilium_keys, versions
from eyewall.config.cilium_options.raw_keys import MAY_HOLD_A_SECRET
from eyewall.config.names import NAMINGS

# The value of a key that a variable takes from a Secret, from the pod or from another ConfigMap.
FROM_ELSEWHERE = "(from elsewhere)"

_OWN_CONFIG_MAPS = {names.cilium.config_map for names in NAMINGS.values()}
_OLDER_NAMES = {
    "monitor-aggregation-level": "monitor-aggregation",
    "ct-global-max-entries-tcp": "bpf-ct-global-tcp-max",
    "ct-global-max-entries-other": "bpf-ct-global-any-max",
}
# They say where a pod finds its settings, and are none themselves.
_PLUMBING = ("config-dir", "k8s-namespace")
# Unless these are written, the agent sizes its tables by the node's memory and not by the flag's default.
_SIZED_BY_MEMORY = (
    "bpf-ct-global-any-max",
    "bpf-ct-global-tcp-max",
    "bpf-nat-global-max",
    "bpf-neigh-global-max",
    "bpf-sock-rev-map-max",
)
AUTOMATIC = "(automatic)"


class Effective(NamedTuple):
    """Both are by program, and then by key."""

    values: Mapping[str, Mapping[str, str]]
    """Each in one spelling. A key is missing only if it is not written and its default is unknown."""
    written: Mapping[str, Mapping[str, str]]
    """The keys that are written, as the ConfigMap would have to spell them."""


class Difference(NamedTuple):
    key: str
    before: str | None
    after: str | None
    """None: the program's default, which is unknown. Print the difference itself, since a value can be a secret."""
    programs: tuple[str, ...]

    def __str__(self) -> str:
        if any(is_secret(self.key, value) for value in (self.before, self.after) if value):
            return f"{self.key}: changes (the values may hold a secret)"
        before, after = ("its default" if value is None else json.dumps(value) for value in (self.before, self.after))
        return f"{self.key}: {before} -> {after}"


def effective(
    data: Mapping[str, str], version: versions.Version, *, agent: Json | None = None, operator: Json | None = None
) -> Effective:
    """`data` is the ConfigMap's. `agent` and `operator` are the main containers, for their flags and variables."""
    keys = cilium_keys.keys_of(version.series)
    values, written = {}, {}
    for program, container in (("agent", agent), ("operator", operator)):
        read = {name: key for name, key in keys.items() if program in key.programs and name not in _PLUMBING}
        # A flag wins over a variable, and both over the ConfigMap.
        given = {**_files(data), **_overrides(container or {}, data, read)}
        written[program] = {name: text for name, text in given.items() if name in read}
        defaults = {
            name: AUTOMATIC if name in _SIZED_BY_MEMORY else key_values.of_default(key, key.defaults[program])
            for name, key in read.items()
            if program in key.defaults
        }
        values[program] = defaults | {
            name: key_values.normal(read[name], text) for name, text in written[program].items()
        }
    return Effective(with_implications(values, version), written)


def differences(before: Effective, after: Effective) -> list[Difference]:
    """Sorted by key. A key has two only if agent and operator differ in another way each."""
    found: dict[tuple[str, str | None, str | None], tuple[str, ...]] = {}
    for program in cilium_keys.PROGRAMS:
        old, new = before.values[program], after.values[program]
        for key in old.keys() | new.keys():
            if old.get(key) != new.get(key):
                change = (key, old.get(key), new.get(key))
                found[change] = (*found.get(change, ()), program)
    return sorted((Difference(*change, programs) for change, programs in found.items()), key=lambda each: each.key)


def is_secret(key: str, value: str) -> bool:
    return key in MAY_HOLD_A_SECRET or secret_text.holds_one(value)


def _files(data: Mapping[str, str]) -> dict[str, str]:
    # Cilium ignores the case of keys, and one with capitals wins.
    ordered = sorted(data.items(), key=lambda item: item[0] != item[0].lower())
    files = {key.lower(): value.strip() for key, value in ordered}
    return {new: files[old] for old, new in _OLDER_NAMES.items() if old in files} | files


def _overrides(container: Json, data: Mapping[str, str], read: Mapping[str, cilium_keys.Key]) -> dict[str, str]:
    variables = dict(_variables(container, data))
    found = {
        name.removeprefix("CILIUM_").lower().replace("_", "-"): text
        for name, text in variables.items()
        if name.startswith("CILIUM_") and text
    }
    flags: dict[str, str] = {}
    for name, text in _flags([*container.get("command", []), *container.get("args", [])], read):
        expanded = re.sub(r"\$\((\w+)\)", lambda match: variables.get(match[1], match[0]), text)
        flags[name] = key_values.after_flag(read[name], flags.get(name), expanded)
    return found | flags


def _variables(container: Json, data: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for variable in container.get("env", []):
        reference = dig(variable, "valueFrom", "configMapKeyRef") or {}
        if reference.get("name") in _OWN_CONFIG_MAPS:
            yield variable["name"], data.get(reference["key"], "")
        else:
            yield variable["name"], FROM_ELSEWHERE if variable.get("valueFrom") else variable.get("value", "")


def _flags(words: list[str], read: Mapping[str, cilium_keys.Key]) -> Iterator[tuple[str, str]]:
    rest = iter(words)
    for word in rest:
        name, has_value, text = word.removeprefix("--").partition("=")
        if word.startswith("--") and name in read:
            yield name, text if has_value else "true" if "bool" in read[name].types else next(rest, "")
