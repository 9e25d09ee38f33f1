"""Signs of life during long steps, on standard error."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator

HEARTBEAT_SECONDS = 30


def announce(step: str) -> None:
    print(f"==> {step}", file=sys.stderr, flush=True)


@contextlib.contextmanager
def progress(step: str) -> Iterator[None]:
    started = time.monotonic()
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            minutes, seconds = divmod(round(time.monotonic() - started), 60)
            print(f"    still working, {minutes}:{seconds:02} so far", file=sys.stderr, flush=True)

    announce(step)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
