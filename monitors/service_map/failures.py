"""Requests that failed. One that raises an alarm is logged by that alarm, and any other here."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from eyewall.monitors.runtime.process import log

# Ports, times, container ids and the list of addresses that were tried make one failure read differently every time.
_VOLATILE = re.compile(r"(HTTP \d+)|(?<=API server) \(.*|[0-9a-f-]*\d[0-9a-f-]*")


def gist(error: str) -> str:
    """The same for two errors with one cause."""
    return _VOLATILE.sub(r"\1", error)


class Failure(NamedTuple):
    request: str
    error: str

    @property
    def key(self) -> tuple[str, str]:
        return self.request, gist(self.error)


class PassingFailures:
    """Logs the failures that raised no alarm, such as a first look that the second made up for."""

    def __init__(self) -> None:
        self._in_last_sweep: set[tuple[str, str]] = set()

    def update(self, failures: Iterable[Failure]) -> None:
        """Takes all those of one sweep. What failed in the sweep before too is not logged again."""
        by_key = {failure.key: failure for failure in failures}
        for key, failure in by_key.items():
            if key not in self._in_last_sweep:
                log("API_REQUEST_FAILED", request=failure.request, error=failure.error)
        self._in_last_sweep = set(by_key)
