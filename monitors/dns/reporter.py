"""Tells the cluster about this node: its condition, and an Event and a log line for each change."""

import contextlib
import math
import time

from eyewall.monitors.dns import verdict
from eyewall.monitors.dns.health import Health, State
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.dns.trouble import Trouble
from eyewall.monitors.runtime import events, fields
from eyewall.monitors.runtime.kube import MANAGER, ApiError, Client
from eyewall.monitors.runtime.mirror import written_at
from eyewall.monitors.runtime.process import log, timestamp

# An unchanged condition is written again, in case somebody has removed it, but no sooner than this.
REWRITE_SECONDS = 305

_ANNOUNCEMENTS = {
    State.FAILING: ("DNS_RESOLUTION_FAILED", "DNSResolutionFailed"),
    State.DEGRADED: ("DNS_RESOLUTION_DEGRADED", "DNSResolutionDegraded"),
    State.OK: ("DNS_RESOLUTION_RECOVERED", "DNSResolutionRecovered"),
}


class NodeReporter:
    def __init__(self, settings: Settings, client: Client, sink: events.Events, node: str) -> None:
        self.trouble = Trouble("node")
        self._settings = settings
        self._client = client
        self._events = sink
        self._node = node
        self._announced = self._written = Health(State.UNKNOWN)
        self._written_at = self._tried_at = -math.inf
        self._status = self._status_since = ""

    @property
    def written_state(self) -> State:
        """What the Node says, unless that is out of date."""
        return State.UNKNOWN if self.trouble.error else self._written.state

    def recall(self, heard_at: float) -> Health:
        """What this node's previous detector wrote, unless it has gone stale. `heard_at` is its last heartbeat."""
        with contextlib.suppress(ApiError), self._client.reading("this node"):
            node = self._client.get(f"/api/v1/nodes/{self._node}", resourceVersion="0")
            condition = verdict.find_condition(node, self._settings.condition_type)
            self._status = fields.text(condition.get("status"))
            self._status_since = fields.text(condition.get("lastTransitionTime"))
            age = time.monotonic() - max(heard_at, written_at(node, self._client, MANAGER))
            if age <= self._settings.stale_threshold_seconds:
                self._announced = Health.from_condition(condition)
        return self._announced

    def announce(self, health: Health) -> None:
        """Needs no API server, so the log is on time in an outage too."""
        before, self._announced = self._announced, health
        if health.summary == before.summary or not (health.fault or before.fault):
            return
        marker, reason = _ANNOUNCEMENTS[health.state]
        if health.fault:
            log(marker, node=self._node, cause=health.fault.cause, detail=health.fault.detail)
        else:
            log(marker, node=self._node)
        message = str(health.fault or "Names resolve again.")
        self._events.emit(events.node(self._node), reason, message, warning=health.fault is not None)

    def write(self, health: Health, now: float) -> None:
        """Patches the condition if it has changed. Details may change every round, so they wait."""
        is_changed = health.summary != self._written.summary or bool(self.trouble.error)
        details_due = health != self._written and now - self._written_at >= self._settings.stale_threshold_seconds
        if (is_changed or details_due) and now - self._tried_at >= self._settings.period_seconds / 2:
            self._patch(health, now)

    def rewrite(self, now: float) -> None:
        if not self.trouble.error and now - self._written_at >= REWRITE_SECONDS:
            self._patch(self._written, now)

    def _patch(self, health: Health, now: float) -> None:
        if health.state is State.UNKNOWN:
            return
        self._tried_at = now
        condition = health.condition()
        if condition["status"] != self._status:
            self._status, self._status_since = condition["status"], timestamp()
        condition |= {
            "type": self._settings.condition_type,
            "lastHeartbeatTime": timestamp(),
            "lastTransitionTime": self._status_since or timestamp(),
        }
        with self.trouble.attempt():
            # A strategic patch merges by type, so it neither touches nor conflicts with the kubelet's conditions.
            self._client.patch(
                f"/api/v1/nodes/{self._node}/status", {"status": {"conditions": [condition]}}, "strategic"
            )
            self._written, self._written_at = health, now
