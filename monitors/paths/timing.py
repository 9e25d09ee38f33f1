"""The detector's timing, as far as the paths need it."""

from typing import NamedTuple


class Timing(NamedTuple):
    period: float
    timeout: float
    failure_threshold: float
    success_threshold: float

    @property
    def round(self) -> float:
        """How long a round takes while packets are lost."""
        return max(self.period, 1.25 * self.timeout)
