"""The settings that a conversion arrives at, each with the values that it came from."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from eyewall.cli.convert.values import KeyPath, Outcome, Value, as_text
from eyewall.config import versions

_ENDPOINTS = {("apiserver", source) for source in ("host", "loadBalancer", "localProxy", "controlPlane")}


@dataclass(frozen=True)
class Entry:
    """One setting. With a `question`, it is a stand-in for something that the input lacks."""

    data: object
    sources: tuple[Value, ...] = ()
    comment: str = ""
    question: str = ""

    @property
    def stated(self) -> bool:
        return any(source.file for source in self.sources)


@dataclass
class Draft:
    # What `--set` gave. It wins over the input.
    answers: Mapping[KeyPath, object]
    entries: dict[KeyPath, Entry] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # The IP families that need a pod range and a Service range, and the ranges to try first for each setting.
    families: list[int] = field(default_factory=lambda: [4])
    # The cluster itself named its Service ranges, so a family without one has none.
    knows_every_service_range: bool = False
    likely_ranges: dict[str, list[str]] = field(default_factory=dict)
    # Values that cannot be read, each with the setting that it would have given.
    unread: list[tuple[KeyPath, Value]] = field(default_factory=list)

    def set(self, setting: str | KeyPath, data: object, *sources: Value, comment: str = "") -> None:
        keys = tuple(setting.split(".")) if isinstance(setting, str) else setting
        answered = self._is_answered(keys)
        self.stands_in_for(keys, *sources)
        for source in sources:
            if answered:
                source.settle(Outcome.OVERRIDDEN, "--set wins")
            source.settle(Outcome.CARRIED)
        if not answered and any(source.doubtful for source in sources):
            self.entries[keys] = Entry(data, sources, question="what the input's expression for it comes to")
        elif not answered:
            from_default = sources and not any(source.file for source in sources)
            self.entries[keys] = Entry(data, sources, comment or ("as before" if from_default else ""))

    def set_ranges(self, setting: str, values: Iterable[Value]) -> None:
        """Write the ranges that can be read. A family that is left without one is asked for."""
        values = list(values)
        self.stands_in_for(setting, *values)
        if known := [value for value in values if value.known]:
            self.set(setting, [word for value in known for word in value.words()], *known)

    def carry(self, setting: str, value: Value) -> None:
        """Copy a value as it is, if the input states it or the source program has a default."""
        if value.known:
            self.set(setting, value.data, value)
        else:
            self.stands_in_for(setting, value)

    def stands_in_for(self, setting: str | KeyPath, *values: Value | None) -> None:
        """Name the setting behind any of these values that cannot be read. Asking for it makes good the loss."""
        keys = tuple(setting.split(".")) if isinstance(setting, str) else setting
        for value in values:
            if value and (value.hides or value.is_hidden):
                self.unread.append((keys, value.hides or value))

    def settle_unread(self, entries: Mapping[KeyPath, Entry]) -> None:
        """`entries` are those of the stack file."""
        asked = {keys[:2] if keys[:2] in _ENDPOINTS else keys for keys, entry in entries.items() if entry.question}
        for keys, value in self.unread:
            if value.outcome not in (None, Outcome.UNRESOLVED, Outcome.SECRET):
                continue
            if self._is_answered(keys):
                value.outcome, value.reason, value.is_grave = Outcome.OVERRIDDEN, "--set wins", False
            elif keys in asked or (keys[:2] in _ENDPOINTS and asked & _ENDPOINTS):
                value.settle_hidden(is_grave=False)
                value.is_grave = False

    def guess(self, setting: str, data: object, question: str) -> None:
        keys = tuple(setting.split("."))
        if keys not in self.entries and not self._is_answered(keys):
            self.entries[keys] = Entry(data, question=question)

    def get(self, setting: str) -> object:
        keys = tuple(setting.split("."))
        return self.answers.get(keys, self.entries[keys].data if keys in self.entries else None)

    def _is_answered(self, keys: KeyPath) -> bool:
        """An answer that names an endpoint takes the place of every other source of one."""
        rivals = _ENDPOINTS - {keys[:2]} if keys[:2] in _ENDPOINTS else set()
        return any(keys[: len(answer)] == answer or answer[:2] in rivals for answer in self.answers)

    def leave_cni_alone(self, name: Value, others: Collection[str]) -> None:
        """`others` are the CNIs that the source program knows and Eyewall does not run."""
        if name.known and name.data not in list(others):
            name.refuse(f"it is none of {', '.join(['cilium', 'flannel', *others])}")
        name.settle(Outcome.EXTERNAL, "Eyewall runs Cilium or flannel, and leaves another CNI alone")
        self.set("networking", "none", comment="the cluster's CNI stays as it is")

    def pin_cilium(
        self, release: object, *sources: Value, likely: versions.Version = versions.DEFAULT_CILIUM
    ) -> versions.Version:
        """Pin the release that the input names, or the nearest that is supported. Return the pinned one."""
        named = _release(release)
        if named and named.series in versions.CILIUM_SERIES:
            self.set("cilium.version", str(named), *sources)
        else:
            known = [series.newest for series in versions.CILIUM_SERIES.values()]
            nearest = _nearest(as_text(release), known) if release is not None else likely
            reason = f"Cilium {named} is not supported" if named else "it names no single release"
            for source in sources:
                if self._is_answered(("cilium", "version")):
                    source.settle(Outcome.OVERRIDDEN, "--set wins")
                # The release is asked for, so nothing is lost.
                source.settle(Outcome.CHANGES if named else Outcome.UNRESOLVED, reason, is_grave=False)
            question = f"Cilium's release; upgrade from {named} first, one minor at a time" if named else ""
            self.guess("cilium.version", str(nearest), question or "the release of Cilium that runs now")
        pinned = _release(self.get("cilium.version"))
        return pinned if pinned and pinned.series in versions.CILIUM_SERIES else versions.DEFAULT_CILIUM


def _release(data: object) -> versions.Version | None:
    return versions.leading_version(as_text(data))


def _nearest(written: str, known: list[versions.Version]) -> versions.Version:
    """Pick the supported minor that is closest to a release or a range such as `1.17.x`."""
    minor = written.partition(".")[2].partition(".")[0]
    if not (minor.isascii() and minor.isdigit() and len(minor) < 4):
        return versions.DEFAULT_CILIUM
    return min(known, key=lambda version: abs(version.minor - int(minor)))


def nested(flat: Mapping[KeyPath, object]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for (*parents, name), data in flat.items():
        branch = tree
        for parent in parents:
            if not isinstance(branch.get(parent), dict):
                branch[parent] = {}
            branch = branch[parent]
        branch[name] = dict(data) if isinstance(data, dict) else data
    return tree
