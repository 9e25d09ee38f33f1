"""One cache outside the checkout, safe to share among processes."""

import fcntl
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from sandbox.progress import progress


def cache_dir() -> Path:
    if chosen := os.environ.get("EYEWALL_CACHE"):
        return Path(chosen).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "eyewall"


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """Return the cache folder `name`. The first caller fills it, and the others wait for that one."""
    folder = cache_dir() / name
    # A marker rather than a rename, since an installed package may hold its own absolute path.
    done = folder.with_name(f"{name}.done")
    if done.exists() and folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            with progress(f"Waiting for another process to prepare {name}"):
                fcntl.flock(lock, fcntl.LOCK_EX)
        if not (done.exists() and folder.is_dir()):
            done.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            done.touch()
    return folder
