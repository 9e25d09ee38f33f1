"""Ages, with both ends read from the API server's clock. A node's or the user's own may be wrong by any amount."""

import datetime
import math
from collections.abc import Iterable

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json

# Stamps are whole seconds, and one of several API servers may have written them.
_SLACK_SECONDS = 5
# The API server takes this name from the monitors' User-Agent.
_NODE_MANAGER = "eyewall-monitor"


def lease_age(lease: Json, now: datetime.datetime | None) -> float:
    """Seconds since the Lease was renewed. `now` is the date of the answer that held it.

    Like every age here, it is infinite where it cannot be told, so that it is never taken for fresh.
    """
    writes = lease["metadata"].get("managedFields") or ()
    # A label that someone adds by hand renews nothing.
    renewals = [write for write in writes if dig(write, "fieldsV1", "f:spec", "f:renewTime") is not None]
    return _since_newest(renewals or writes, now)


def report_age(lease: Json, written: datetime.datetime, now: datetime.datetime | None) -> float:
    """A Lease can be renewed without a new report. The report's `written` and `renewTime` are both the writer's."""
    return lease_age(lease, now) + _between(written, _moment(dig(lease, "spec", "renewTime")))


def condition_age(node: Json, now: datetime.datetime | None) -> float:
    """Seconds since a DNS detector wrote to the Node."""
    writes = node["metadata"].get("managedFields") or ()
    return _since_newest((write for write in writes if write.get("manager") == _NODE_MANAGER), now)


def _since_newest(writes: Iterable[Json], now: datetime.datetime | None) -> float:
    return _between(max(filter(None, (_moment(write.get("time")) for write in writes)), default=None), now)


def _between(earlier: datetime.datetime | None, later: datetime.datetime | None) -> float:
    if not (earlier and later):
        return math.inf
    seconds = (later - earlier).total_seconds()
    return max(seconds, 0) if seconds >= -_SLACK_SECONDS else math.inf


def _moment(stamp: str | None) -> datetime.datetime | None:
    try:
        moment = datetime.datetime.fromisoformat(stamp or "")
    except (ValueError, TypeError):
        return None
    return moment if moment.tzinfo else None
