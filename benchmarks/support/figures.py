"""A benchmark's results, and their verdict."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        too_low = self.at_least is not None and self.value < self.at_least
        return not (too_high or too_low)

    def __str__(self) -> str:
        limits = {"at most": self.at_most, "at least": self.at_least}
        target = ", ".join(f"{words} {limit:g}" for words, limit in limits.items() if limit is not None)
        verdict = f"{'met' if self.met else 'MISSED'}: {target}" if target else ""
        return f"{self.name:<52} {self.value:>9.2f} {self.unit:<9} {verdict:<22} {self.detail}".rstrip()


def report(figures: Iterable[Figure]) -> int:
    """Print each figure as it comes, and return the exit status."""
    met = True
    for figure in figures:
        print(figure, flush=True)
        met &= figure.met
    return 0 if met else 1
