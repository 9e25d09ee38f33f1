"""A monitor's life: its loop, its log and its end."""

import json
import os
import re
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NoReturn

_STOP_SECONDS = 2
_BARE_VALUE = re.compile(r"[!#-~]*")


def timestamp(when: float | None = None, micro: bool = False) -> str:
    """RFC 3339 in UTC; with `micro`, Kubernetes' MicroTime."""
    moment = datetime.now(UTC) if when is None else datetime.fromtimestamp(when, UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ" if micro else "%Y-%m-%dT%H:%M:%SZ")


def log(marker: str, /, **fields: object) -> None:
    """Writes one line. Values are quoted where needed, so that text from outside cannot forge another."""
    words = [timestamp(), marker]
    for key, value in fields.items():
        text = str(value)
        words.append(f"{key}={text if _BARE_VALUE.fullmatch(text) else json.dumps(text)}")
    sys.stdout.write(" ".join(words) + "\n")
    sys.stdout.flush()


def every(seconds: float) -> Iterator[None]:
    """Yields at once and then once a period, however long a round takes. Missed rounds are not made up for."""
    while True:
        started = time.monotonic()
        yield
        time.sleep(max(0.0, started + seconds - time.monotonic()))


def run(work: Callable[[], object], on_stop: Callable[[], object] | None = None) -> NoReturn:
    """Runs `work` until SIGTERM or SIGINT. The main thread only waits, so no blocked call can delay the end."""
    signals = {signal.SIGTERM, signal.SIGINT}
    # Process 1 of a container is not sent the signals that it has no handler for.
    for number in signals:
        signal.signal(number, lambda *_: _stop(on_stop))

    def work_or_die() -> None:
        # Only the main thread can run the handler; threads started from here inherit the mask.
        signal.pthread_sigmask(signal.SIG_BLOCK, signals)
        try:
            work()
        except BaseException:
            traceback.print_exc()
        _exit(1)

    threading.Thread(target=work_or_die, daemon=True).start()
    while True:
        # Short naps, since a thread that was started earlier may be the one that the signal wakes.
        time.sleep(1)


def _stop(on_stop: Callable[[], object] | None) -> NoReturn:
    if on_stop:
        farewell = threading.Thread(target=on_stop, daemon=True)
        farewell.start()
        farewell.join(_STOP_SECONDS)
    _exit(0)


def _exit(status: int) -> NoReturn:
    # An orderly exit would wait for worker threads, which may be stuck on the very fault that we report.
    os._exit(status)
