"""Tells the cluster about this node: its condition, and an Event and a log line for each change."""

import math
import time

from eyewall.monitors.dns import verdict
from eyewall.monitors.dns.health import Health, State
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.runtime import events
from eyewall.monitors.runtime.kube import ApiError, Client
from eyewall.monitors.runtime.process import log, timestamp

# Just over half, which is under two writes a minute by default and leaves several rounds to try again.
_HEARTBEAT_SHARE = 0.55

_ANNOUNCEMENTS = {
    State.FAILING: ("DNS_RESOLUTION_FAILED", "DNSResolutionFailed"),
    State.DEGRADED: ("DNS_RESOLUTION_DEGRADED", "DNSResolutionDegraded"),
    State.OK: ("DNS_RESOLUTION_RECOVERED", "DNSResolutionRecovered"),
}


class Trouble:
    """Logs the start and the end of a failure to report, instead of every attempt."""

    def __init__(self, target: str) -> None:
        self.error = ""
        self._target = target

    def set(self, error: str) -> None:
        if error and not self.error:
            log("DNS_REPORT_FAILED", to=self._target, error=error)
        elif self.error and not error:
            log("DNS_REPORT_RECOVERED", to=self._target)
        self.error = error


class NodeReporter:
    def __init__(self, settings: Settings, client: Client, sink: events.Events, node: str) -> None:
        self.trouble = Trouble("node")
        self._settings = settings
        self._client = client
        self._events = sink
        self._node = node
        self._announced = self._written = Health(State.UNKNOWN)
        self._written_at = -math.inf
        self._status = self._status_since = ""

    def recall(self) -> Health:
        """What this node's previous detector last wrote, unless that has gone stale."""
        try:
            node = self._client.get(f"/api/v1/nodes/{self._node}")
        except ApiError:
            return self._announced
        condition = verdict.find_condition(node, self._settings.condition_type)
        self._status, self._status_since = condition.get("status", ""), condition.get("lastTransitionTime", "")
        self._announced = verdict.health_of(condition, self._settings.stale_threshold_seconds, time.time())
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
        """Patch the condition if it has changed or its heartbeat is due."""
        if health.state is State.UNKNOWN:
            return
        heartbeat_due = now - self._written_at >= self._settings.stale_threshold_seconds * _HEARTBEAT_SHARE
        if health.summary == self._written.summary and not heartbeat_due:
            return
        condition = health.condition()
        if condition["status"] != self._status:
            self._status, self._status_since = condition["status"], timestamp()
        condition |= {
            "type": self._settings.condition_type,
            "lastHeartbeatTime": timestamp(),
            "lastTransitionTime": self._status_since or timestamp(),
        }
        try:
            # A strategic patch merges by type, so it neither touches nor conflicts with the kubelet's conditions.
            self._client.patch(
                f"/api/v1/nodes/{self._node}/status", {"status": {"conditions": [condition]}}, "strategic"
            )
        except ApiError as error:
            self.trouble.set(str(error))
        else:
            self.trouble.set("")
            self._written, self._written_at = health, now
