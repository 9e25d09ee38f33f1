"""The leader's duties: judge the cluster from its nodes' conditions, and publish the verdict."""

import json
import math
import time
from collections.abc import Iterator

from eyewall.monitors.dns import verdict
from eyewall.monitors.dns.directory import Directory
from eyewall.monitors.dns.election import Election
from eyewall.monitors.dns.health import Alarm, State
from eyewall.monitors.dns.karmada import Karmada
from eyewall.monitors.dns.reporter import Trouble
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.runtime import events
from eyewall.monitors.runtime.kube import ApiError, Client, Json
from eyewall.monitors.runtime.process import log, timestamp

VERDICT_FORMAT = 1
# A Node lists its images and is large, and the leader has no more memory than any other detector.
_NODES_PER_PAGE = 25
# On a large cluster the leader spends at most a tenth of its time listing, down to one list in this many seconds.
_REST_PER_WORK = 9
_LONGEST_REST_SECONDS = 30
_GRACE_SECONDS = 60


class Leader:
    def __init__(
        self,
        settings: Settings,
        namespace: str,
        client: Client,
        sink: events.Events,
        election: Election,
        directory: Directory,
        karmada: Karmada | None,
    ) -> None:
        self.verdict: verdict.Verdict | None = None
        # The node that runs all of CoreDNS, once that has lasted.
        self.only_node = ""
        self.karmada = karmada
        self._settings = settings
        self._namespace = namespace
        self._client = client
        self._events = sink
        self._election = election
        self._directory = directory
        self._trouble = Trouble("cluster")
        self._crowded = self._crowding_alarm()
        self._failed = False
        self._hurry_until = -math.inf

    def run(self) -> None:
        while True:
            started = time.monotonic()
            self.judge()
            rest = min((time.monotonic() - started) * _REST_PER_WORK, _LONGEST_REST_SECONDS)
            self.tell_karmada()
            self.rest(rest)

    def hurry(self) -> None:
        """This node's health has changed. If that of the whole cluster has, the other nodes say so within moments."""
        self._hurry_until = time.monotonic() + _LONGEST_REST_SECONDS

    def rest(self, seconds: float) -> None:
        """Wait for at least one period."""
        end = time.monotonic() + seconds
        time.sleep(self._settings.period_seconds)
        while self._hurry_until < time.monotonic() < end:
            time.sleep(1)

    def judge(self) -> None:
        settings = self._settings
        if not self._election.leading:
            self.verdict = None
            return
        if self.verdict is None:
            self._take_over()
        try:
            self.verdict = verdict.judge(
                self._nodes(), settings.condition_type, settings.stale_threshold_seconds, time.time()
            )
        except ApiError as error:
            self.verdict = None
            self._trouble.set(str(error))
            return
        self._trouble.set("")
        self._announce_status(self.verdict)
        self._announce_spread(self.verdict)
        self._publish(self.verdict)

    def tell_karmada(self) -> None:
        if self.karmada and self.verdict and self._election.leading:
            self.karmada.sync({"type": self._settings.condition_type, **self.verdict.condition()})
            self._publish(self.verdict)

    def _crowding_alarm(self, on: bool = False) -> Alarm:
        return Alarm(self._settings.failure_threshold_seconds, self._settings.success_threshold_seconds, on=on)

    def _take_over(self) -> None:
        """Carry on from the last verdict, so that a new leader neither repeats nor forgets an alarm."""
        annotations = self._election.lease["metadata"].get("annotations") or {}
        last = read_verdict(annotations.get(self._settings.verdict_annotation, ""))
        self._failed = self._failed if last.get("status") in (None, "Unknown") else last["status"] == "False"
        self.only_node = last.get("onlyCoreDnsNode") or ""
        self._crowded = self._crowding_alarm(on=bool(self.only_node))
        if self.karmada:
            self.karmada.addresses = (last.get("karmada") or {}).get("addresses") or self.karmada.addresses

    def _nodes(self) -> Iterator[Json]:
        return self._client.items(
            "/api/v1/nodes", labelSelector=self._settings.node_selector, limit=str(_NODES_PER_PAGE)
        )

    def _announce_status(self, found: verdict.Verdict) -> None:
        if found.status == "Unknown" or self._failed == (found.status == "False"):
            return
        self._failed = not self._failed
        message = found.condition()["message"]
        log("DNS_CLUSTER_FAILED" if self._failed else "DNS_CLUSTER_RECOVERED", detail=message)
        lease = self._election.lease["metadata"]
        subject = events.namespaced(
            "Lease", self._namespace, lease["name"], lease.get("uid", ""), "coordination.k8s.io/v1"
        )
        reason = "ClusterDNSFailed" if self._failed else "ClusterDNSRecovered"
        self._events.emit(subject, reason, message, warning=self._failed)

    def _announce_spread(self, found: verdict.Verdict) -> None:
        service = self._directory.service
        if service is None:
            return
        node = verdict.only_node(service, found.nodes)
        self._crowded.observe(bool(node), time.monotonic())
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

    def _publish(self, found: verdict.Verdict) -> None:
        published: Json = {
            "format": VERDICT_FORMAT,
            "time": timestamp(),
            "validSeconds": round(self._settings.period_seconds + _GRACE_SECONDS),
            "type": self._settings.condition_type,
            **found.condition(),
            "nodes": found.nodes,
            **{state.value: found.counts[state] for state in (State.FAILING, State.DEGRADED, State.UNKNOWN)},
            "onlyCoreDnsNode": self.only_node or None,
        }
        if self.karmada:
            published["karmada"] = {"addresses": self.karmada.addresses, "error": self.karmada.trouble.error or None}
        self._election.annotations = {self._settings.verdict_annotation: json.dumps(published)}


def read_verdict(text: str) -> Json:
    """A published verdict, or nothing if the text is not one that this release understands."""
    try:
        found = json.loads(text)
    except ValueError:
        return {}
    return found if isinstance(found, dict) and found.get("format") == VERDICT_FORMAT else {}
