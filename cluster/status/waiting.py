"""Waits for a cluster to be healthy."""

import time

from eyewall.cluster import errors
from eyewall.cluster.client import Client
from eyewall.cluster.patient import is_outage
from eyewall.cluster.status.gathering import gather
from eyewall.cluster.status.health import Expected, Status

_SHORTEST_PAUSE_SECONDS = 2
# A look costs the API server in proportion to the cluster, so a larger one gets longer pauses.
_NODES_PER_SECOND = 250
# A server that is starting can refuse good credentials for a moment. Waiting longer does not mend a lack of rights.
_MOST_REFUSALS = 5


def until_healthy(client: Client, expected: Expected, seconds: float) -> Status:
    """The first healthy status, or else the last one. Raises the last `ClusterError` if there was none at all."""
    deadline = time.monotonic() + seconds
    status: Status | None = None
    seen_at, refusals = 0.0, 0
    while True:
        try:
            status = gather(client, expected)
        except errors.ClusterError as failure:
            may_pass = is_outage(failure) or (isinstance(failure, errors.ApiError) and failure.status >= 500)
            refusals = 0 if may_pass else refusals + 1
            if refusals >= _MOST_REFUSALS or time.monotonic() >= deadline:
                if status is None:
                    raise
                age = time.monotonic() - seen_at
                status.problems.insert(0, f"This status is {age:.0f} s old, since the last look failed: {failure}")
                return status
        else:
            seen_at, refusals = time.monotonic(), 0
            if status.healthy or seen_at >= deadline:
                return status
        pause = max(_SHORTEST_PAUSE_SECONDS, len(status.nodes if status else ()) / _NODES_PER_SECOND)
        time.sleep(max(0, min(pause, deadline - time.monotonic())))
