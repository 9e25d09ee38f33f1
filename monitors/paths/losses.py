"""From each round's results to the losses that a detector reports. No I/O."""

import dataclasses
from collections.abc import Iterable
from typing import NamedTuple

from eyewall.monitors.paths.contacts import Contacts
from eyewall.monitors.paths.groups import Peer
from eyewall.monitors.paths.report import MOST_LOSSES, Loss, Size

ROUNDS_TO_REPORT = 2
# By then the other nodes have reported what they see of the same fault, so the leader can place the blame.
_ROUNDS_TO_CONFIRM = 4
# In a cluster that is split on purpose these never end, and must leave room for faults.
_MOST_NEVER_IN_TOUCH = 4


class Result(NamedTuple):
    peer: Peer
    family: str
    # The size of the first probe that got no answer.
    lost: Size | None = None
    refused: bool = False
    mtu: int = 0
    largest: int = 0


@dataclasses.dataclass
class Streak:
    """The rounds in a row in which one path has failed in one way."""

    last: Result
    since: float
    rounds: int = 0
    confirmed: bool = False


class Losses:
    def __init__(self, contacts: Contacts, failure_seconds: float) -> None:
        self.streaks: dict[tuple[str, str], Streak] = {}
        self._contacts = contacts
        self._failure_seconds = failure_seconds
        # For each family and size, the rounds since any peer last answered.
        self._silent_rounds: dict[tuple[str, Size], int] = {}
        self._nowhere: tuple[tuple[str, Size], ...] = ()

    def observe(self, results: list[Result], now: float, rounds_per_pass: int) -> None:
        for result in results:
            if result.lost is not Size.SMALL:
                self._contacts.add(result.peer.node, result.family)
            if streak := self._extend(result, now):
                has_lasted = now - streak.since >= self._failure_seconds
                streak.confirmed |= has_lasted and streak.rounds >= _ROUNDS_TO_CONFIRM + rounds_per_pass
        self._trim()
        failed = {(result.family, result.lost) for result in results if result.lost}
        passed = {(result.family, Size.SMALL) for result in results if result.lost is not Size.SMALL}
        passed |= {(result.family, Size.FULL) for result in results if not result.lost}
        self._silent_rounds = {kind: self._silent_rounds.get(kind, 0) + 1 for kind in failed - passed}
        self._nowhere = tuple(sorted(kind for kind, rounds in self._silent_rounds.items() if rounds > rounds_per_pass))

    def forget(self, peer: Peer) -> None:
        self.streaks = {key: streak for key, streak in self.streaks.items() if streak.last.peer != peer}

    def reported(self, now: float) -> tuple[Loss, ...]:
        streaks = (streak for _, streak in sorted(self.streaks.items()) if streak.rounds >= ROUNDS_TO_REPORT)
        return tuple(self._as_loss(streak, now) for streak in streaks)

    @property
    def nowhere(self) -> tuple[tuple[str, Size], ...]:
        return self._nowhere

    def is_in_touch(self, streak: Streak) -> bool:
        return self._contacts.knows(streak.last.peer.node, streak.last.family)

    def _extend(self, result: Result, now: float) -> Streak | None:
        key = result.peer.node, result.family
        if not result.lost:
            self.streaks.pop(key, None)
            return None
        streak = self.streaks.get(key)
        if not streak or not _is_same_failure(streak.last, result):
            streak = self.streaks[key] = Streak(result, now)
        # A node limits its refusals, so some probes of a stopped detector meet silence.
        streak.last = result._replace(refused=result.refused or streak.last.refused)
        streak.rounds += 1
        return streak

    def _trim(self) -> None:
        """Keeps the oldest, so that the report holds still, and faults before warnings."""
        in_touch = [key for key, streak in self.streaks.items() if self.is_in_touch(streak)]
        others = [key for key in self.streaks if key not in in_touch]
        kept: Iterable[tuple[str, str]] = (in_touch + others[:_MOST_NEVER_IN_TOUCH])[:MOST_LOSSES]
        self.streaks = {key: self.streaks[key] for key in kept}

    def _as_loss(self, streak: Streak, now: float) -> Loss:
        peer, family, lost, refused, mtu, largest = streak.last
        assert lost
        refused_for = max(1, int(now - streak.since)) if refused else 0
        in_touch = self.is_in_touch(streak)
        return Loss(peer.node, peer.token, family, lost, in_touch, streak.confirmed, refused_for, mtu, largest)


def _is_same_failure(last: Result, result: Result) -> bool:
    """A first refusal shows that packets pass again, so the silence before it is over."""
    return (last.peer, last.lost) == (result.peer, result.lost) and (last.refused or not result.refused)
