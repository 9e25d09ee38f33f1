"""The leader's Events and log lines about the whole cluster's DNS."""

from eyewall.monitors.dns import verdict
from eyewall.monitors.dns.diagnosis import DnsService
from eyewall.monitors.dns.health import Alarm
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.runtime import events
from eyewall.monitors.runtime.kube import Json
from eyewall.monitors.runtime.process import log


class ClusterAlarms:
    def __init__(self, settings: Settings, namespace: str, sink: events.Events, last: Json) -> None:
        """Carries on from the `last` verdict, so that a new leader neither repeats nor forgets an alarm."""
        only_node = last.get("onlyCoreDnsNode")
        # The node that runs all of CoreDNS, once that has lasted.
        self.only_node = only_node if isinstance(only_node, str) else ""
        # An Unknown verdict leaves the alarm as it was.
        self.failed = last.get("status") == "False" or last.get("failed") is True
        self._settings = settings
        self._namespace = namespace
        self._events = sink
        thresholds = settings.failure_threshold_seconds, settings.success_threshold_seconds
        self._crowded = Alarm(*thresholds, on=bool(self.only_node))

    def announce_status(self, found: verdict.Verdict, lease_uid: str) -> None:
        if found.status == "Unknown" or self.failed == (found.status == "False"):
            return
        self.failed = not self.failed
        message = found.condition()["message"]
        log("DNS_CLUSTER_FAILED" if self.failed else "DNS_CLUSTER_RECOVERED", detail=message)
        subject = events.namespaced("Lease", self._namespace, self._settings.lease, lease_uid, "coordination.k8s.io/v1")
        reason = "ClusterDNSFailed" if self.failed else "ClusterDNSRecovered"
        self._events.emit(subject, reason, message, warning=self.failed)

    def announce_spread(self, found: verdict.Verdict, service: DnsService | None, now: float) -> None:
        if service is None:
            return
        node = verdict.only_node(service, found.nodes)
        self._crowded.observe(bool(node), now)
        before, self.only_node = self.only_node, (node or self.only_node) if self._crowded.on else ""
        if self.only_node == before:
            return
        subject = events.namespaced("Service", self._namespace, service.name, service.uid)
        if self.only_node:
            log("DNS_PODS_ON_ONE_NODE", node=self.only_node)
            message = f"Every ready CoreDNS pod runs on {self.only_node}; losing that node stops DNS."
            self._events.emit(subject, "DNSPodsOnOneNode", message)
        else:
            log("DNS_PODS_SPREAD")
            self._events.emit(subject, "DNSPodsSpread", "CoreDNS no longer depends on one node.", warning=False)
