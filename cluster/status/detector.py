"""What the DNS detectors say: each node's heartbeat and condition, and their leader's verdict."""

import datetime
import math
from typing import NamedTuple

from eyewall.changes import outline
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.cluster import pod_states
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.status import clocks, reports
from eyewall.cluster.status.health import OFF, OK, Expected, Finding, Status
from eyewall.cluster.status.paths import Paths
from eyewall.cluster.status.pods import selects
from eyewall.config import constants

_DEGRADED = "ServiceDomainNameResolutionDegraded"
_NO_CAUSE = "the DNS detector gives no cause"
_LEASES = path_of("coordination.k8s.io/v1", "Lease", constants.NAMESPACE)


class _Beat(NamedTuple):
    age: float
    # None if it cannot be read.
    said: reports.Heartbeat | None


class Detector:
    def __init__(self, client: Client, expected: Expected, status: Status) -> None:
        names = expected.names.dns_detector
        self._daemon_set = client.find(path_of("apps/v1", "DaemonSet", constants.NAMESPACE, names.name))
        self._settings = reports.detector_settings(self._daemon_set) if self._daemon_set else None
        self._is_expected = expected.runs(outline.DNS_REPORTS)
        self._beats: dict[str, _Beat] = {}
        if self._settings:
            status.dns = reports.dns_verdict(*client.find_dated(f"{_LEASES}/{names.lease}"))
            _add_notes(status)
            self._beats = _heartbeats(client)
        elif self._is_expected:
            status.problems.append(f"Eyewall's DNS detector is not installed. {expected.hint}".strip())
        self.paths = Paths(status.dns, are_probed=bool(self._settings and self._settings.path_port))

    def on(self, node: Json, now: datetime.datetime | None) -> tuple[Finding, list[Finding]]:
        """The node's DNS and its paths. `now` is the date of the answer that held the node."""
        if not self._daemon_set or not self._settings:
            return Finding("unknown", "no DNS detector runs here") if self._is_expected else OFF, [OFF]
        if not selects(self._daemon_set, node):
            return OFF, [OFF]
        threshold = self._settings.stale_threshold_seconds
        beat = self._beats.get(node["metadata"]["name"])
        condition = pod_states.condition(node, self._settings.condition_type)
        if beat and beat.said and beat.age <= threshold:
            return _dns_by_heartbeat(beat.said, condition), self.paths.on(node, beat.said)
        # Earlier releases have no heartbeat, and write the condition often. After a downgrade, an old one stays behind.
        age = clocks.condition_age(node, now) if condition else math.inf
        if age <= threshold:
            return _dns_by_condition(condition), self.paths.without_heartbeat(node)
        return Finding("unknown", _silence(beat, age, has_condition=bool(condition))), self.paths.in_silence(node)

    def judge(self, status: Status) -> None:
        """After `on` has seen every node."""
        # The verdict did not come from a cache, so its counts show what a lagging one hides.
        faulty = status.dns.failing + status.dns.degraded if status.dns else 0
        if faulty and not any(node.dns.cause for node in status.nodes):
            status.problems.append(
                f"The verdict counts a DNS fault on {faulty} of the nodes, which none of them shows."
            )
        self.paths.add_notes(status)


def _heartbeats(client: Client) -> dict[str, _Beat]:
    # A cache that lags can only make a heartbeat look older.
    leases, now = client.cached(_LEASES, labelSelector=f"{constants.DNS_LEASE_LABEL}=heartbeat")
    beats = {}
    for lease in leases:
        said = reports.parse(reports.Heartbeat, reports.annotation(lease, constants.DNS_HEARTBEAT_ANNOTATION))
        beats[dig(lease, "spec", "holderIdentity")] = _Beat(clocks.lease_age(lease, now), said)
    return beats


def _dns_by_condition(condition: Json) -> Finding:
    message = condition.get("message") or _NO_CAUSE
    if condition.get("status") == "True":
        return Finding("degraded", message) if condition.get("reason") == _DEGRADED else OK
    return Finding("failing" if condition.get("status") == "False" else "unknown", message)


def _dns_by_heartbeat(heartbeat: reports.Heartbeat, condition: Json) -> Finding:
    """The two are written and read one after the other, so for a moment they can differ. A fault in either counts."""
    if heartbeat.error:
        return Finding("unknown", f"the DNS detector cannot write its condition: {heartbeat.error}")
    if heartbeat.dns == "unknown" or not condition:
        return Finding("unknown", "the DNS detector has not reported")
    found = _dns_by_condition(condition)
    return found if heartbeat.dns == "ok" else Finding(heartbeat.dns, found.cause or _NO_CAUSE)


def _silence(beat: _Beat | None, condition_age: float, *, has_condition: bool) -> str:
    if not beat and not has_condition:
        return "the DNS detector has not reported"
    if beat and not beat.said:
        return "the DNS detector's heartbeat cannot be read"
    age = min(beat.age if beat else math.inf, condition_age)
    if math.isinf(age):
        return "the DNS detector's last report has no date, or one in the future"
    return f"the DNS detector last reported {age:.0f} s ago"


def _add_notes(status: Status) -> None:
    verdict = status.dns
    if verdict is None:
        status.problems.append("No DNS detector has published a current verdict for the cluster.")
        return
    if verdict.error:
        status.problems.append(f"The cluster has no verdict, since {verdict.error}")
    if verdict.karmada and verdict.karmada.error:
        status.problems.append(f"The verdict does not reach Karmada: {verdict.karmada.error}")
    if verdict.only_core_dns_node:
        status.warnings.append(f"Every ready CoreDNS pod runs on {verdict.only_core_dns_node}.")
