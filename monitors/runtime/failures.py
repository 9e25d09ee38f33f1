"""Requests that fail, and a log that tells of each failure once."""

import contextlib
import contextvars
import json
import threading
from collections.abc import Container, Iterator
from typing import Self

from eyewall.monitors.runtime.process import log

# What Python raises when JSON is not of the shape that the code expects.
WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError)

_MESSAGE_LENGTH = 500
_MOST_REMEMBERED = 1000
_EVERY_STATUS = range(1000)
_unlogged: contextvars.ContextVar[Container[int]] = contextvars.ContextVar("unlogged", default=())


class ApiError(Exception):
    """A request failed. `status` is the HTTP status, or 0 when there was no usable answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(" ".join(message.split())[:_MESSAGE_LENGTH])
        self.status = status

    @classmethod
    def from_response(cls, status: int, body: bytes) -> Self:
        try:
            message = json.loads(body)["message"]
        except WRONG_SHAPE:
            message = body[:200].decode(errors="replace")
        return cls(status, f"HTTP {status}: {message}")

    @property
    def kind(self) -> str:
        """The same for two failures with one cause. The text after the colon may differ every time."""
        return str(self).partition(":")[0].partition(" (")[0]


@contextlib.contextmanager
def unlogged(*statuses: int) -> Iterator[None]:
    """For failures that the caller expects, or logs itself: those with these statuses, or all."""
    before = _unlogged.set(statuses or _EVERY_STATUS)
    try:
        yield
    finally:
        _unlogged.reset(before)


class FailureLog:
    """Logs a request when it starts to fail, when its cause changes, and when it works again."""

    def __init__(self) -> None:
        self._kinds: dict[str, str] = {}
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def watching(self, request: str) -> Iterator[None]:
        """An answer of the wrong shape leaves the block as an ApiError too."""
        try:
            yield
        except ApiError as error:
            self.failed(request, error)
            raise
        except WRONG_SHAPE as cause:
            raise self.misread(request, cause) from cause
        self.succeeded(request)

    def misread(self, request: str, cause: Exception) -> ApiError:
        error = ApiError(0, f"the API server's answer makes no sense: {type(cause).__name__}: {cause}")
        self.failed(request, error)
        return error

    def failed(self, request: str, error: ApiError) -> None:
        if error.status in _unlogged.get():
            return
        with self._lock:
            if self._kinds.get(request) != error.kind:
                log("API_REQUEST_FAILED", request=request, error=error)
            self._kinds[request] = error.kind
            if len(self._kinds) > _MOST_REMEMBERED:
                del self._kinds[next(iter(self._kinds))]

    def succeeded(self, request: str) -> None:
        with self._lock:
            if self._kinds.pop(request, None):
                log("API_REQUEST_RECOVERED", request=request)
