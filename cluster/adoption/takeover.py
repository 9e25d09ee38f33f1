"""The writes of an adoption, in an order that can be cut after any of them and started again."""

import functools
from collections.abc import Callable, Iterator

from eyewall.changes.facts import ObjectRef
from eyewall.cluster import errors
from eyewall.cluster.adoption import releases, writes
from eyewall.cluster.adoption.comparison import Comparison
from eyewall.cluster.client import Client


def take_over(client: Client, found: Comparison) -> None:
    """Raises `ClusterError` with what was done so far."""
    prepared = 0
    for subject, write, count in _steps(client, found):
        try:
            write()
        except errors.ClusterError as failure:
            progress = f"{prepared} of {len(found.existing)} objects are prepared, and the network runs as before."
            cause = str(failure).removesuffix(".")
            raise errors.ClusterError(f"stopped at {subject}: {cause}. {progress} Run `eyewall adopt` again.") from None
        prepared += count


def _steps(client: Client, found: Comparison) -> Iterator[tuple[str, Callable[[], None], int]]:
    """`pulumi up` refuses while an object is not prepared, so those come last.

    The very last are the agents, whose marks lead a second run to the release.
    """
    chart = found.chart
    if chart and chart.history:
        yield str(chart.history.release), functools.partial(releases.take_from_helm, client, chart.history), 0
    for leftover in chart.leftovers if chart else ():
        yield str(leftover.ref), functools.partial(writes.unmark, client, leftover), 0
    agents = ObjectRef.of(chart.agents) if chart else None
    for existing in sorted(found.existing, key=lambda each: ObjectRef.of(each.wanted) == agents):
        yield str(existing), functools.partial(writes.prepare, client, existing), 1
