"""A ServiceMonitor for each part of Cilium that is scraped, and a PodMonitor each for CoreDNS and kube-proxy."""

from collections.abc import Mapping
from typing import Any

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.components.monitors.scraping.services import services
from eyewall.config import ClusterConfig, constants, scraping
from eyewall.config.names import UPSTREAM
from eyewall.config.scraping import MONITORS, Target

# Cilium's dashboards select by these labels of the Service, which Prometheus spells k8s_app and io_cilium_app.
_COPIED_LABELS: dict[Target, str] = {"agent": "k8s-app", "envoy": "k8s-app", "operator": "io.cilium/app"}
# Hubble's series can name the pod and namespace of a flow, and those must win over the agent's.
_KEEP_THEIR_LABELS: tuple[Target, ...] = ("agent", "operator", "envoy", "hubble")


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    monitors = [_monitor(config, target) for target in scraping.scraped(config)]
    return [Declared(each) for each in (*services(config), *monitors)]


def _monitor(config: ClusterConfig, target: Target) -> objects.CustomObject:
    monitor, scrape = MONITORS[target], scraping.settings_of(config, target)
    labels = {**scraping.own_labels(target), **config.monitors.prometheus.labels, **scrape.labels}
    spec = {
        "selector": {"matchLabels": dict(_selector(config, target))},
        "namespaceSelector": {"matchNames": [constants.NAMESPACE]},
        "endpoints" if monitor.kind == "ServiceMonitor" else "podMetricsEndpoints": [_endpoint(config, target)],
        "targetLabels": [_COPIED_LABELS[target]] if target in _COPIED_LABELS else None,
        "jobLabel": scrape.job_label,
    }
    metadata = objects.metadata(monitor.name, labels or None, scrape.annotations, namespace=scrape.namespace)
    return objects.CustomObject(constants.PROMETHEUS_API_VERSION, monitor.kind, metadata, _without_empty(spec))


def _selector(config: ClusterConfig, target: Target) -> Mapping[str, str]:
    # The Service `hubble-peer` has the agents' `k8s-app` too.
    agents = {"app.kubernetes.io/name": UPSTREAM.cilium.agent_labels["app.kubernetes.io/name"]}
    return {
        "agent": agents,
        "operator": UPSTREAM.cilium.operator_selector,
        "envoy": config.names.envoy.selector if config.runs_envoy_daemon_set else agents,
        "hubble": {"k8s-app": config.names.hubble.metrics_service_labels["k8s-app"]},
        "relay": config.names.hubble.relay_selector,
        "coredns": config.names.coredns.selector,
        "kubeProxy": config.names.kube_proxy.selector,
    }[target]


def _endpoint(config: ClusterConfig, target: Target) -> dict[str, Any]:
    scrape = scraping.settings_of(config, target)
    own_rules = scraping.own_rules(target, has_job_label=bool(scrape.job_label))
    return _without_empty(
        {
            "port": MONITORS[target].port,
            "path": "/metrics",
            "interval": scrape.interval,
            "scrapeTimeout": scrape.scrape_timeout,
            "honorLabels": target in _KEEP_THEIR_LABELS,
            "relabelings": [*own_rules, *(rule.written for rule in scrape.relabelings)],
            "metricRelabelings": [rule.written for rule in scrape.metric_relabelings],
        }
    )


def _without_empty(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
