"""One alert, and what the groups of them share."""

from typing import Literal, NamedTuple


class Alert(NamedTuple):
    name: str
    severity: Literal["critical", "warning"]
    expression: str
    summary: str
    wait: str | None = None


def merged(series: str, *also_without: str) -> str:
    """Drop what names the pod, so that an alert outlives a restart. A `cluster` label and the like stay."""
    labels = ", ".join(("container", "endpoint", "instance", "pod", *also_without))
    return f"max without ({labels}) ({series})"
