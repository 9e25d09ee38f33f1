"""Makes a draft valid, by leaving out what the model refuses and saying so."""

from eyewall.cli.convert.draft import Draft, Entry, nested
from eyewall.cli.convert.gaps import fill_gaps
from eyewall.cli.convert.values import KeyPath
from eyewall.config import ClusterConfig, ConfigError, Problem
from eyewall.config.problems import errors_in

_RANGES = (("podCidr",), ("serviceCidr",))
_MONITORS = (("monitors", "dns"), ("monitors", "serviceMap"))
# A problem with these may name a range, and is still no clash of addresses.
_NO_ADDRESS_CLASH = ("cilium.nativeRouting", "cilium.extraConfig")
_PINNED = (("cilium", "version"), ("distribution",), ("naming",), ("networking",))


def validated(draft: Draft) -> tuple[ClusterConfig, dict[KeyPath, Entry]]:
    """Return the valid settings and their entries. Raises `ConfigError` where only `--set` can be at fault."""
    while True:
        entries = fill_gaps(draft)
        try:
            return ClusterConfig(**nested({keys: entry.data for keys, entry in entries.items()})), entries
        except ConfigError as refusal:
            if not _leave_out(draft, errors_in(refusal.problems)):
                raise


def _leave_out(draft: Draft, errors: list[Problem]) -> bool:
    """Take the causes of some errors out of the draft. Return whether anything went."""
    size, relied_on = len(draft.entries), {name for problem in errors for name in problem.related}
    for problem in errors:
        if _turn_monitor_off(draft, problem):
            return True
        culprits = _culprits(draft, problem)
        for keys in culprits:
            entry = draft.entries.pop(keys)
            for source in entry.sources:
                source.refuse(str(problem))
            if not entry.stated:
                draft.notes.append(f"The source's default for {'.'.join(keys)} was left out. {problem}")
        # The remaining errors may have come from the setting just removed, so check again before removing more.
        if any(_is_about(name, keys) for keys in culprits for name in relied_on):
            break
    return len(draft.entries) < size


def _turn_monitor_off(draft: Draft, problem: Problem) -> bool:
    """The monitors are Eyewall's addition, so one that does not suit the cluster gives way to it."""
    switch = (*problem.setting.split(".")[:2], "enable")
    if switch[:2] not in _MONITORS or switch in draft.entries or any(keys[0] == "monitors" for keys in draft.answers):
        return False
    draft.set(switch, False, comment="it does not work on this cluster as it is")
    draft.notes.append(f"A monitor is turned off. {problem}")
    return True


def _culprits(draft: Draft, problem: Problem) -> list[KeyPath]:
    if problem.setting.partition("[")[0] in map(".".join, draft.answers):
        named = [name for name in problem.related if (name,) in _RANGES]
    else:
        named = [problem.setting, *problem.related]
    groups = [group for name in named if (group := [keys for keys in draft.entries if _is_about(name, keys)])]
    # If a default range clashes with an address from the input, drop the range and keep the address.
    for group in groups:
        if (
            group[0] in _RANGES
            and not draft.entries[group[0]].stated
            and not problem.setting.startswith(_NO_ADDRESS_CLASH)
        ):
            return group
    return groups[0] if groups else []


def _is_about(setting: str, keys: KeyPath) -> bool:
    path = ".".join(keys)
    return keys not in _PINNED and (
        setting.startswith((f"{path}.", f"{path}[")) or f"{path}.".startswith(f"{setting}.")
    )
