"""A follower's requests at rest, besides its heartbeat. They take turns, at a fixed pace."""

from collections.abc import Callable, Sequence


class Chores:
    def __init__(self, chores: Sequence[Callable[[], object]], seconds_apart: float, first: int, now: float) -> None:
        """Each makes at most one request while nothing changes. Nodes differ in which comes `first`."""
        self._chores = chores
        self._seconds_apart = seconds_apart
        self._turn = first
        self._done_at = now

    def do_next(self, clock: Callable[[], float]) -> None:
        if clock() - self._done_at >= self._seconds_apart:
            self._turn += 1
            self._chores[self._turn % len(self._chores)]()
            self._done_at = clock()
