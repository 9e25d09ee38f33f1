"""One statement for each setting that differs between two snapshots: its values, its harm and what restarts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from eyewall.changes import effects, guarded
from eyewall.changes.advice import advice_for
from eyewall.changes.effects import kinds
from eyewall.changes.effects.kinds import Effect, Source
from eyewall.changes.facts import listed
from eyewall.changes.snapshot import DEFAULT, EXTERNAL, OFF, OURS, Snapshot, is_fingerprint, split

_LONGEST_SHOWN = 80
_RUNNERS = {OURS, EXTERNAL, OFF}
_NOTHING = "It restarts nothing, and does nothing to traffic."
_NOT_PINNED = "It is not pinned, so it follows this release of Eyewall. Set it to stay in control."
# The guard's name for the addresses of all pools, and the setting that holds them.
_POOLS, _BLOCKS = "cilium.ipPools", "cilium.ipPools.*.blocks"


class Statement(NamedTuple):
    setting: str
    before: str
    after: str
    message: str
    harms: tuple[str, ...] = ()
    restarts: tuple[str, ...] = ()
    may_restart: tuple[str, ...] = ()

    @property
    def changes_who_runs_it(self) -> bool:
        return {self.before, self.after} <= _RUNNERS


def statements(old: Snapshot, new: Snapshot) -> Iterator[Statement]:
    explained: set[Source] = set()
    for name, (before, after) in _changes(old, new).items():
        effect = _effect(name, before, after)
        explained.update(effect.through)
        yield _statement(name, before, after, effect if effect.needs(new) else Effect(), old, new)
    for source in kinds.SOURCES:
        if source not in explained and (readers := _running(_readers([source], old, new), old, new)):
            message = f"changes with this release of Eyewall, or with how a value is written. {_restarts(readers, ())}"
            yield Statement(source.name, "", "", message, restarts=readers)


def _changes(old: Snapshot, new: Snapshot) -> dict[str, tuple[str, str]]:
    """Effective values where they differ, and otherwise the settings as they are written."""
    found = {name: (old.values[name], new.values[name]) for name in new.changed_from(old)}
    for was, now in ((old.written, new.written), (old.steering, new.steering)):
        for name, change in now.changes_from(was).items() if was and now else ():
            group, _, last = name.rpartition(".")
            is_part_of_runner = last in ("enable", "external") and group in found
            if not is_part_of_runner:
                found.setdefault(_POOLS if name == _BLOCKS else name, change)
    return found


def _effect(name: str, before: str, after: str) -> Effect:
    if name == _POOLS:
        return effects.effect_of(_BLOCKS)
    if name not in effects.EFFECTS and {before, after} <= _RUNNERS:
        return effects.effect_of(f"{name}.enable")
    return effects.effect_of(name)


def _statement(name: str, before: str, after: str, effect: Effect, old: Snapshot, new: Snapshot) -> Statement:
    restarts = _running([*effect.restarts, *_readers(effect.through, old, new)], old, new)
    may_restart = tuple(each for each in _running(effect.may_restart, old, new) if each not in restarts)
    # A snapshot of live objects, or of the first release, does not say what runs.
    knows_pods = bool(old.written and new.written)
    reaches_a_pod = bool(restarts) or not knows_pods
    # Writing out a value that was implied changes the setting, and not its effective value.
    takes_effect = name not in old.values or old.values[name] != new.values.get(name)
    harms, note = [], ""
    if reaches_a_pod or not (effect.restarts or effect.through):
        harms = [*_harm(effect, before, after), *advice_for(name, before, after, new)] if takes_effect else []
        note = effect.note if takes_effect or name == _POOLS else ""
    if takes_effect and name in old.values and new.origins.get(name) == DEFAULT:
        harms.insert(0, _NOT_PINNED)

    origin = new.origins.get(name, "")
    through = f" through {origin}" if origin.startswith("images.") else ""
    remarks = harms or ([note] if note else [])
    sentences = [f"{_described(before, after)}{through}.", *remarks]
    if knows_pods:
        does_nothing = not (restarts or may_restart or remarks)
        sentences.append(_NOTHING if does_nothing else _restarts(restarts, may_restart))
    return Statement(name, before, after, " ".join(sentences), tuple(harms), restarts, may_restart)


def _harm(effect: Effect, before: str, after: str) -> Iterator[str]:
    if effect.harm and guarded.IS_CHANGE[effect.harm.when](before, after):
        yield effect.harm.harm


def _readers(sources: Iterable[Source], old: Snapshot, new: Snapshot) -> Iterator[str]:
    for name, readers in sources:
        if name in old.sources and old.sources[name] != new.sources.get(name, old.sources[name]):
            yield from readers


def _running(workloads: Iterable[str], old: Snapshot, new: Snapshot) -> tuple[str, ...]:
    """A workload that only one side runs is created or deleted, which is no restart."""
    wanted = set(workloads).intersection(old.workloads, new.workloads)
    return tuple(each for each in kinds.TITLES if each in wanted)


def _restarts(sure: tuple[str, ...], possible: tuple[str, ...]) -> str:
    clauses = [f"{verb} {_titles(each)}" for verb, each in (("restarts", sure), ("may restart", possible)) if each]
    return f"It {', and '.join(clauses) or 'restarts nothing'}."


def _titles(workloads: tuple[str, ...]) -> str:
    *others, last = (kinds.TITLES[each] for each in workloads)
    return f"{', '.join(others)} and {last}" if others else last


def _described(before: str, after: str) -> str:
    if is_fingerprint(before) or is_fingerprint(after):
        return "changes"
    if max(len(before), len(after)) <= _LONGEST_SHOWN or "," not in before + after:
        return f"changes from {_shortened(before) or 'none'} to {_shortened(after) or 'none'}"
    # Two long lists would look alike where they are cut short.
    was, now = dict.fromkeys(split(before)), dict.fromkeys(split(after))
    gained, lost = [item for item in now if item not in was], [item for item in was if item not in now]
    parts = [
        f"{verb} {listed(list(map(_shortened, each)))}" for verb, each in (("gains", gained), ("loses", lost)) if each
    ]
    return ", and ".join(parts) or "changes its order"


def _shortened(text: str) -> str:
    """Keeps both ends, since an image differs in its host or in its tag."""
    half = _LONGEST_SHOWN // 2
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:half]}...{text[-half:]}"
