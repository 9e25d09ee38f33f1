"""A PodMonitor for each monitor that runs, and one PrometheusRule."""

from collections.abc import Iterator, Mapping
from typing import Any

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.components.monitors import pod
from eyewall.components.monitors.alerts import rules
from eyewall.config import ClusterConfig, constants

# Often enough that an alert follows a confirmed fault closely.
_SCRAPE_INTERVAL = "15s"
# A path fault takes most of a minute to confirm, and its alert is due within that minute.
_DETECTOR_SCRAPE_INTERVAL = "10s"


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    return [Declared(custom) for custom in custom_objects(config)]


def custom_objects(config: ClusterConfig) -> Iterator[objects.CustomObject]:
    def custom(kind: str, name: str, spec: Mapping[str, Any]) -> objects.CustomObject:
        labels = config.monitors.prometheus.labels or None
        return objects.CustomObject(constants.PROMETHEUS_API_VERSION, kind, objects.metadata(name, labels), spec)

    if config.monitors.dns.enable:
        detector = config.names.dns_detector
        yield custom("PodMonitor", detector.name, _scrape(detector.selector, _DETECTOR_SCRAPE_INTERVAL))
    if config.runs_service_map_monitor:
        monitor = config.names.service_map
        yield custom("PodMonitor", monitor.name, _scrape(monitor.selector, _SCRAPE_INTERVAL))
    if groups := rules.rule_groups(config):
        yield custom("PrometheusRule", config.names.alert_rules, {"groups": groups})


def _scrape(selector: Mapping[str, str], interval: str) -> dict[str, Any]:
    return {
        "selector": {"matchLabels": dict(selector)},
        # Both monitors report on other nodes than their own, so a series' `node` must win over its pod's.
        "podMetricsEndpoints": [{"port": pod.PORT_NAME, "interval": interval, "honorLabels": True}],
    }
