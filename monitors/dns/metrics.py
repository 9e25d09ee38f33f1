"""The detector's Prometheus metrics."""

import functools
from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from eyewall.monitors.dns.diagnosis import Cause
from eyewall.monitors.dns.health import State, Tracker
from eyewall.monitors.dns.leader import Leader
from eyewall.monitors.dns.prober import Round
from eyewall.monitors.runtime.gauges import gauge

_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 2)
_gauge = functools.partial(gauge, "eyewall_dns")


class Metrics(Collector):
    """Gauges are read when scraped, so a former leader leaves no verdict behind."""

    def __init__(
        self,
        registry: CollectorRegistry,
        node: str,
        tracker: Tracker,
        cannot_report: Callable[[], bool],
        leader: Leader,
    ) -> None:
        self._node = node
        self._tracker = tracker
        self._cannot_report = cannot_report
        self._leader = leader
        lookups = Counter(
            "eyewall_dns_lookups", "Lookups of kubernetes.default.", ["node", "result"], registry=registry
        )
        self._lookups = {True: lookups.labels(node, "success"), False: lookups.labels(node, "failure")}
        self._duration = Histogram(
            "eyewall_dns_lookup_duration_seconds",
            "Time taken by the lookups that succeeded.",
            ["node"],
            buckets=_BUCKETS,
            registry=registry,
        ).labels(node)
        ProcessCollector(registry=registry)
        registry.register(self)

    def count(self, result: Round) -> None:
        self._lookups[result.resolved].inc()
        if result.resolved:
            self._duration.observe(result.lookup_seconds)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield from self._of_node()
        yield from self._of_cluster()

    def _of_node(self) -> Iterator[GaugeMetricFamily]:
        health, node = self._tracker.health, self._node
        cause = health.fault.cause if health.fault else None
        ready = {} if health.state is State.UNKNOWN else {(node,): health.state is not State.FAILING}
        yield _gauge("resolution_ready", "The node's condition.", ("node",), ready)
        faults = {(node, one.value): one is cause for one in Cause}
        yield _gauge("fault", "1 for the place of the node's fault.", ("node", "cause"), faults)
        failed = {(node,): self._cannot_report()}
        yield _gauge("report_failed", "1 while the node's condition or heartbeat cannot be written.", ("node",), failed)

    def _of_cluster(self) -> Iterator[GaugeMetricFamily]:
        leader, verdict = self._leader, self._leader.verdict
        if verdict is None:
            return
        counts = {(state.value,): count for state, count in verdict.counts.items()}
        yield _gauge("cluster_nodes", "Ready nodes by the state of their DNS.", ("state",), counts)
        if verdict.status != "Unknown":
            yield _gauge("cluster_ready", "The cluster's condition.", (), {(): verdict.status == "True"})
        yield _gauge("pods_on_one_node", "1 while one node runs all of CoreDNS.", (), {(): bool(leader.only_node)})
        if leader.karmada:
            failed = bool(leader.karmada.trouble.error)
            yield _gauge("karmada_report_failed", "1 while Karmada cannot be told.", (), {(): failed})
