"""Network namespaces without names: they cannot clash, and the kernel removes them with their last user."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager

from sandbox import SandboxError

_CLONE_NEWNET = 0x40000000
_libc = ctypes.CDLL(None, use_errno=True)  # os.setns and os.unshare arrive with Python 3.12


def _call(function: str, *args: int) -> None:
    if getattr(_libc, function)(*args) != 0:
        raise SandboxError(f"{function} failed: {os.strerror(ctypes.get_errno())}. Real nodes need root.")


class NetworkNamespace:
    """The calling thread's network namespace, held open."""

    def __init__(self) -> None:
        self._descriptor = os.open("/proc/thread-self/ns/net", os.O_RDONLY)

    @classmethod
    def create(cls) -> "NetworkNamespace":
        with _returning():
            _call("unshare", _CLONE_NEWNET)
            return cls()

    def join(self) -> None:
        _call("setns", self._descriptor, _CLONE_NEWNET)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Move the calling thread in and back. Sockets, threads and processes made meanwhile stay inside."""
        with _returning():
            self.join()
            yield

    def close(self) -> None:
        os.close(self._descriptor)


@contextmanager
def _returning() -> Iterator[None]:
    origin = NetworkNamespace()
    try:
        yield
    finally:
        origin.join()
        origin.close()
