"""What the Prometheus operator needs to scrape both monitors and alert on them."""

from collections.abc import Iterator, Mapping
from typing import Any

import pulumi

from eyewall.components import objects
from eyewall.components.base import Component
from eyewall.components.monitors import alert_rules, pod
from eyewall.config import ClusterConfig, names

# Often enough that an alert follows a confirmed fault closely.
_SCRAPE_INTERVAL = "15s"


class MonitorAlerts(Component):
    """A PodMonitor for each monitor that runs, and one PrometheusRule."""

    def __init__(self, name: str, config: ClusterConfig, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("MonitorAlerts", name, config, opts)
        for custom in custom_objects(config):
            self.declare_custom(custom)
        self.register_outputs({})


def custom_objects(config: ClusterConfig) -> Iterator[objects.CustomObject]:
    def custom(kind: str, name: str, spec: Mapping[str, Any]) -> objects.CustomObject:
        labels = config.monitors.prometheus.labels or None
        return objects.CustomObject(names.PROMETHEUS_API_VERSION, kind, objects.metadata(name, labels), spec)

    if config.monitors.dns.enable:
        yield custom("PodMonitor", names.DNS_DETECTOR, _scrape(names.DNS_DETECTOR_SELECTOR))
    if alert_rules.runs_service_map(config):
        yield custom("PodMonitor", names.SERVICE_MAP_MONITOR, _scrape(names.SERVICE_MAP_SELECTOR))
    if groups := alert_rules.rule_groups(config):
        yield custom("PrometheusRule", names.MONITOR_ALERTS, {"groups": groups})


def _scrape(selector: Mapping[str, str]) -> dict[str, Any]:
    return {
        "selector": {"matchLabels": dict(selector)},
        "podMetricsEndpoints": [{"port": pod.PORT_NAME, "interval": _SCRAPE_INTERVAL}],
    }
