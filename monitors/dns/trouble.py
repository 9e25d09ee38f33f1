"""A failure to report, which is logged when it starts and when it ends, instead of at every attempt."""

import contextlib
from collections.abc import Iterator

from eyewall.monitors.runtime.kube import ApiError, unlogged
from eyewall.monitors.runtime.process import log


class Trouble:
    def __init__(self, target: str) -> None:
        self.error = ""
        self._kind = ""
        self._target = target

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        """A failure ends the block and goes no further."""
        try:
            with unlogged():
                yield
        except (ApiError, OSError) as error:
            kind = error.kind if isinstance(error, ApiError) else str(error)
            if not self.error or kind != self._kind:
                log("DNS_REPORT_FAILED", to=self._target, error=error)
            self.error, self._kind = str(error), kind
        else:
            if self.error:
                log("DNS_REPORT_RECOVERED", to=self._target)
            self.error = ""
