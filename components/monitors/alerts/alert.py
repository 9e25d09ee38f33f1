"""One alert, and what the groups of them share."""

from typing import Literal, NamedTuple

# Where a series' own `node` goes if Prometheus adds the pod's, and is told not to honour a series' labels.
RENAMED_NODE = "exported_node"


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


def of_the_cluster(series: str) -> str:
    """For what the DNS detectors' leader says of all nodes. The node that it runs on changes with the leader."""
    return merged(series, "node")
