"""Waiting for a cluster to get somewhere."""

import time
from collections.abc import Callable
from typing import TypeVar

from sandbox import SandboxError

T = TypeVar("T")


def wait_for(what: str, probe: Callable[[], T | None], timeout: float = 180, interval: float = 0.5) -> T:
    """Return the probe's first true value. The deadline is generous because test machines are busy."""
    deadline = time.monotonic() + timeout
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise SandboxError(f"Gave up after {timeout:g} s of waiting for {what}; last saw {value!r}.")
        time.sleep(interval)
    return value
