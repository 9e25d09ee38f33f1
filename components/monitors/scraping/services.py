"""The Services through which Prometheus finds Cilium's pods. They have no address, and carry no traffic."""

from collections.abc import Iterator, Mapping, Sequence

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.hubble_services import build as hubble_services
from eyewall.components.monitors.scraping.annotations import unless_monitored
from eyewall.config import ClusterConfig, scraping
from eyewall.config.names import UPSTREAM


def services(config: ClusterConfig) -> Iterator[core.ServiceInitArgs]:
    """Their labels become the series' `k8s_app` and `io_cilium_app`, so they are the chart's under either naming."""
    names = config.names.cilium
    if ports := list(_agents_ports(config)):
        # The agent's own pod can name one port only, so this is how Envoy's is found without the operator.
        is_annotated = config.monitors.prometheus.envoy.service and scraping.has_service(config, "envoy")
        annotations = unless_monitored(config, "envoy", config.cilium.envoy.metrics.port) if is_annotated else {}
        yield _service("agent", UPSTREAM.cilium.agent_labels, names.agent_selector, ports, annotations)
    if scraping.has_service(config, "operator"):
        port = _port("operator", names.operator_metrics_port, names.metrics_port_name)
        yield _service("operator", UPSTREAM.cilium.operator_labels, names.operator_selector, [port], {})
    # Under upstream naming, Hubble has this one whether or not anything scrapes it.
    if scraping.is_scraped(config, "hubble") and config.cilium_naming != "upstream":
        yield hubble_services.metrics_service(config)


def _agents_ports(config: ClusterConfig) -> Iterator[core.ServicePortArgs]:
    names, has_own_port = config.names.cilium, scraping.has_service(config, "agent")
    if has_own_port:
        yield _port("agent", names.agent_metrics_port, names.metrics_port_name)
    holds_envoy = not (config.runs_envoy_daemon_set or scraping.obstacle(config, "envoy"))
    if holds_envoy and (has_own_port or scraping.has_service(config, "envoy")):
        yield _port("envoy", config.cilium.envoy.metrics.port, scraping.MONITORS["envoy"].port)


def _port(target: scraping.Target, number: int, on_the_pod: str) -> core.ServicePortArgs:
    name = scraping.MONITORS[target].port
    return core.ServicePortArgs(name=name, port=number, protocol="TCP", target_port=on_the_pod)


def _service(
    target: scraping.Target,
    labels: Mapping[str, str],
    selector: Mapping[str, str],
    ports: Sequence[core.ServicePortArgs],
    annotations: Mapping[str, str],
) -> core.ServiceInitArgs:
    return core.ServiceInitArgs(
        metadata=objects.metadata(scraping.MONITORS[target].name, labels, annotations),
        spec=core.ServiceSpecArgs(cluster_ip="None", selector=selector, ports=ports),
    )
