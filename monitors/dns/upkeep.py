"""The leader keeps the rosters current, and deletes the Leases that nobody needs any more."""

import itertools
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from eyewall.monitors.dns import leases
from eyewall.monitors.dns.census import Census
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.dns.trouble import Trouble
from eyewall.monitors.paths.groups import Roster

# A turn is short, so that a leader which has been deposed meanwhile soon stops.
_WRITES_PER_TURN = 100
_SECONDS_PER_TURN = 5
_Write = TypeVar("_Write")


class Upkeep:
    def __init__(self, settings: Settings, store: leases.Leases) -> None:
        self.trouble = Trouble("rosters")
        self._cleaning = Trouble("old-leases")
        self._settings = settings
        self._store = store

    def run_once(self, census: Census, rosters: Iterable[Roster]) -> None:
        surplus = set(census.rosters.digests)
        changed: list[tuple[str, str]] = []
        for number, roster in enumerate(rosters):
            name, text = f"{self._settings.roster_prefix}{number}", roster.as_text()
            surplus.discard(name)
            if census.rosters.digests.get(name) != hash(text) and len(changed) < _WRITES_PER_TURN:
                changed.append((name, text))
        with self.trouble.attempt():
            for name, text in _for_one_turn(changed):
                self._store.apply(name, leases.ROSTER, {leases.ROSTER_ANNOTATION: text}, {})
        with self._cleaning.attempt():
            for name in _for_one_turn(itertools.chain(surplus, self._orphans(census))):
                self._store.delete(name)

    def _orphans(self, census: Census) -> Iterator[str]:
        oldest = time.monotonic() - self._settings.stale_threshold_seconds
        nodes = census.nodes.digests
        for node, heard in census.heartbeats.digests.copy().items():
            if heard.heard_at < oldest and node not in nodes:
                yield self._settings.heartbeat_prefix + node


def _for_one_turn(writes: Iterable[_Write]) -> Iterator[_Write]:
    end = time.monotonic() + _SECONDS_PER_TURN
    return itertools.takewhile(lambda _: time.monotonic() < end, itertools.islice(writes, _WRITES_PER_TURN))
