"""The paths' Prometheus metrics. No detector has more series on a larger cluster."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Counter
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from eyewall.monitors.paths.finding import Finding, Kind
from eyewall.monitors.paths.losses import Result
from eyewall.monitors.paths.report import Size
from eyewall.monitors.runtime.gauges import gauge

_gauge = functools.partial(gauge, "eyewall_path")


class PathVerdict(NamedTuple):
    """What the leader knows of the paths."""

    nodes: int
    groups: int
    counts: Mapping[Kind, int]
    findings: Sequence[Finding]
    # Why paths are not watched.
    error: str = ""

    def as_json(self) -> dict[str, object]:
        findings = [finding.as_json() for finding in self.findings]
        return self._asdict() | {"error": self.error or None, "findings": findings}


class PathMetrics(Collector):
    """Gauges are read when scraped, so a former leader leaves no finding behind."""

    def __init__(
        self,
        registry: CollectorRegistry,
        node: str,
        own_error: Callable[[], str],
        verdict: Callable[[], PathVerdict | None],
    ) -> None:
        self._node = node
        self._own_error = own_error
        self._verdict = verdict
        labels = ["node", "family", "size", "result"]
        self._probes = Counter("eyewall_path_probes", "Probes of other detectors.", labels, registry=registry)
        registry.register(self)

    def count(self, results: Iterable[Result]) -> None:
        for result in results:
            for size in [Size.SMALL] if result.lost is Size.SMALL else Size:
                outcome = "failure" if size is result.lost else "success"
                self._probes.labels(self._node, result.family, size.value, outcome).inc()

    def collect(self) -> Iterator[GaugeMetricFamily]:
        verdict = self._verdict()
        is_blind = bool(self._own_error() or (verdict and verdict.error))
        yield _gauge("blind", "1 while this detector cannot watch its paths.", ("node",), {(self._node,): is_blind})
        if verdict is None:
            return
        yield _gauge("nodes", "Nodes whose paths are judged.", (), {(): verdict.nodes})
        counts = {(kind.value,): count for kind, count in verdict.counts.items()}
        yield _gauge("faults", "Findings of each kind, listed or not.", ("kind",), counts)
        faults = {
            (each.kind.value, each.family, each.node, each.peer, _direction(each)): 1 for each in verdict.findings
        }
        yield _gauge("fault", "1 for each listed finding.", ("kind", "family", "node", "peer", "direction"), faults)
        sizes = {(each.family, each.node, each.peer): each.size for each in verdict.findings if each.kind is Kind.MTU}
        yield _gauge("largest_packet_bytes", "The largest packet that passes.", ("family", "node", "peer"), sizes)


def _direction(finding: Finding) -> str:
    return ("both-ways" if finding.both_ways else "one-way") if finding.kind is Kind.PAIR else ""
