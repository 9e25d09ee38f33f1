"""The last sweep as Prometheus metrics."""

import functools
import time
from collections import Counter
from collections.abc import Iterable

from prometheus_client import Metric
from prometheus_client.registry import Collector

from eyewall.monitors.runtime.gauges import gauge
from eyewall.monitors.service_map.alarms import NO_REPORT, Alarms
from eyewall.monitors.service_map.findings import STEPS
from eyewall.monitors.service_map.settings import Settings
from eyewall.monitors.service_map.snapshot import BLIND_REASONS

_gauge = functools.partial(gauge, "eyewall_service_map")


class Metrics(Collector):
    """Replaced whole after each sweep, so a scrape never sees half of one, nor a node that has gone."""

    def __init__(self, settings: Settings) -> None:
        self._kernel_checked = settings.check_kernel
        self._families: list[Metric] = []

    def collect(self) -> Iterable[Metric]:
        return self._families

    def update(self, alarms: Alarms, seconds: float) -> None:
        steps = STEPS if self._kernel_checked else STEPS[:1]
        nodes = alarms.by_node()
        drift = Counter((each.agent.node, subject.step) for each in alarms.agents.values() for subject in each.findings)
        blind = {reason for reason, _ in alarms.blindness} | ({NO_REPORT} if alarms.report_failure else set())
        self._families = [
            _gauge(
                "drift",
                "Frontends that differ at this step on this node.",
                ["node", "step"],
                {(node, step): drift[node, step] for node in nodes for step in steps},
            ),
            _gauge(
                "check_failed",
                "1 while this node's agent cannot be read.",
                ["node"],
                {(node,): any(state.reported_failure for state in states) for node, states in nodes.items()},
            ),
            _gauge(
                "blind",
                "1 while the monitor has nothing to compare or cannot report, for this reason.",
                ["reason"],
                {(reason,): reason in blind for reason in (*BLIND_REASONS, NO_REPORT)},
            ),
            _gauge(
                "unused_backends",
                "Ready backends that Cilium does not use, because of how their slices are written.",
                ["service"],
                dict(Counter((subject.service,) for subject in alarms.unused)),
            ),
            _gauge("kernel_checked", "1 if the kernel's maps are compared too.", [], {(): self._kernel_checked}),
            _gauge("last_sweep_timestamp_seconds", "When the last sweep ended.", [], {(): time.time()}),
            _gauge("sweep_duration_seconds", "How long the last sweep took, second looks included.", [], {(): seconds}),
        ]
