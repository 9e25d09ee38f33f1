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


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    return [Declared(custom) for custom in custom_objects(config)]


def custom_objects(config: ClusterConfig) -> Iterator[objects.CustomObject]:
    def custom(kind: str, name: str, spec: Mapping[str, Any]) -> objects.CustomObject:
        labels = config.monitors.prometheus.labels or None
        return objects.CustomObject(constants.PROMETHEUS_API_VERSION, kind, objects.metadata(name, labels), spec)

    if config.monitors.dns.enable:
        yield custom("PodMonitor", config.names.dns_detector.name, _scrape(config.names.dns_detector.selector))
    if config.runs_service_map_monitor:
        yield custom("PodMonitor", config.names.service_map.name, _scrape(config.names.service_map.selector))
    if groups := rules.rule_groups(config):
        yield custom("PrometheusRule", config.names.alert_rules, {"groups": groups})


def _scrape(selector: Mapping[str, str]) -> dict[str, Any]:
    return {
        "selector": {"matchLabels": dict(selector)},
        "podMetricsEndpoints": [{"port": pod.PORT_NAME, "interval": _SCRAPE_INTERVAL}],
    }
