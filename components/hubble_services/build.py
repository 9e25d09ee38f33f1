"""`hubble-peer` and `hubble-metrics`, and the shape of the Services that Relay and the UI have for their clients."""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.components.monitors.scraping.annotations import unless_monitored
from eyewall.config import ClusterConfig
from eyewall.config.hubble_access import HubbleService
from eyewall.config.names import Labels


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    metrics = [Declared(metrics_service(config))] if config.cilium.hubble.metrics else []
    return [Declared(peer_service(config)), *metrics]


def peer_service(config: ClusterConfig) -> core.ServiceInitArgs:
    """Relay asks the agent on its own node for the list of all agents."""
    names = config.names.hubble
    port = core.ServicePortArgs(
        name="peer-service", port=names.peer_service_port, target_port=names.port, protocol="TCP"
    )
    return core.ServiceInitArgs(
        metadata=objects.metadata(names.peer_service, names.peer_service_labels),
        spec=core.ServiceSpecArgs(
            selector=config.names.cilium.agent_selector,
            ports=[port],
            internal_traffic_policy="Local",
            ip_family_policy=family_policy(config),
        ),
    )


def metrics_service(config: ClusterConfig) -> core.ServiceInitArgs:
    """It has no address: Prometheus finds each agent through it."""
    names = config.names.hubble
    port = core.ServicePortArgs(
        name="hubble-metrics", port=names.metrics_port, target_port="hubble-metrics", protocol="TCP"
    )
    return core.ServiceInitArgs(
        metadata=objects.metadata(
            names.metrics_service, names.metrics_service_labels, unless_monitored(config, "hubble", names.metrics_port)
        ),
        spec=core.ServiceSpecArgs(cluster_ip="None", selector=config.names.cilium.agent_selector, ports=[port]),
    )


def client_service(
    config: ClusterConfig,
    settings: HubbleService,
    name: str,
    *,
    labels: Labels,
    selector: Labels,
    port: core.ServicePortArgs,
    annotations: Labels | None = None,
) -> core.ServiceInitArgs:
    port.node_port = settings.node_port
    return core.ServiceInitArgs(
        metadata=objects.metadata(
            name, {**settings.labels, **labels}, {**(annotations or {}), **settings.annotations} or None
        ),
        spec=core.ServiceSpecArgs(
            type=settings.type if settings.is_open_to_the_outside else None,
            selector=selector,
            ports=[port],
            ip_family_policy=family_policy(config),
        ),
    )


def family_policy(config: ClusterConfig) -> str:
    """By default a Service has only the API server's first IP family, and an agent's node may list only the other.

    The families are not named, since the first one of a live Service cannot change.
    """
    return "PreferDualStack" if len(config.families) > 1 else "SingleStack"
