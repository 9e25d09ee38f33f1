"""What each system's objects are called, how its pods are labelled, and the ports that they listen on.

Code reads these from `config.names`, which takes each system's from the naming that is chosen for it. A naming that
has been released never changes: a new name or selector would delete the live object.
"""

import functools
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

Labels = Mapping[str, str]
Naming = Literal["typhoon", "upstream"]


class EndpointNames(NamedTuple):
    address_config_map: str
    kubeconfig_config_map: str


class CiliumNames(NamedTuple):
    config_map: str
    daemon_set: str
    daemon_set_labels: Labels
    agent_account: str
    """Also the name of its ClusterRole."""
    agent_role: str
    role_labels: Labels | None
    """Of the agent's and the operator's roles and bindings."""
    agent_container: str
    agent_selector: Labels
    agent_labels: Labels
    agent_health_port: int
    agent_metrics_port: int
    operator: str
    operator_selector: Labels
    operator_labels: Labels
    operator_health_port: int
    operator_metrics_port: int
    metrics_port_name: str


class EnvoyNames(NamedTuple):
    name: str
    """Of the DaemonSet, its container, its account and its Service."""
    config_map: str
    selector: Labels
    labels: Labels
    service_labels: Labels
    health_port: int


class PolicySecretsNames(NamedTuple):
    namespace: str
    labels: Labels
    agent_role: str
    operator_role: str


class SecretRoles(NamedTuple):
    agent_role: str
    agent_binding: str
    operator_role: str = ""


class RouteNames(NamedTuple):
    gateway_class: str
    gateway_controller: str
    gateway_policy: str
    ingress_class: str
    ingress_controller: str
    default_class_annotation: str
    mode_annotations: tuple[str, ...]
    """With which an Ingress picks its mode. The first one that it has counts."""
    service_labels: Labels
    gateway_secrets: SecretRoles
    ingress_secrets: SecretRoles
    envoy_config_secrets: SecretRoles


class HubbleNames(NamedTuple):
    port: int
    metrics_port: int
    metrics_service: str
    metrics_service_labels: Labels
    authority_secret: str
    server_secret: str
    peer_service: str
    peer_service_labels: Labels
    peer_service_port: int
    relay: str
    relay_selector: Labels
    relay_labels: Labels
    relay_config_map: str
    relay_secret: str
    relay_port: int
    relay_health_port: int
    relay_server_secret: str
    relay_metrics_service: str
    relay_metrics_port: int
    relay_metrics_port_name: str


class HubbleUiNames(NamedTuple):
    name: str
    """Of the Deployment, its account and rights, its Service, and any Ingress or route."""
    selector: Labels
    labels: Labels
    config_map: str
    secret: str
    frontend: str
    port: int
    backend: str
    backend_port: int


class FlannelNames(NamedTuple):
    name: str
    config_map: str
    selector: Labels
    health_port: int


class KubeProxyNames(NamedTuple):
    name: str
    binding: str
    selector: Labels
    metrics_port: int


class CoreDnsNames(NamedTuple):
    name: str
    cluster_role: str
    config_map: str
    """The one that pods read."""
    labels: Labels
    selector: Labels
    service: str
    service_labels: Labels
    service_selector: Labels
    health_port: int
    ready_port: int
    metrics_port: int


class DnsDetectorNames(NamedTuple):
    name: str
    selector: Labels
    port: int
    path_port: int
    lease: str
    # Before a node's name, and before a group's number: the Leases that the detectors make.
    heartbeat_prefix: str
    roster_prefix: str
    karmada_secret: str


class ServiceMapNames(NamedTuple):
    name: str
    selector: Labels
    port: int


class Names(NamedTuple):
    endpoint: EndpointNames
    cilium: CiliumNames
    envoy: EnvoyNames
    policy_secrets: PolicySecretsNames
    routes: RouteNames
    hubble: HubbleNames
    hubble_ui: HubbleUiNames
    flannel: FlannelNames
    kube_proxy: KubeProxyNames
    coredns: CoreDnsNames
    dns_detector: DnsDetectorNames
    service_map: ServiceMapNames
    alert_rules: str
    dashboard: str


def _read_only(labels: Labels) -> Labels:
    """Every cluster of a program reads the same names, so none may be able to change them."""
    return MappingProxyType(labels)


_PART_OF_CILIUM = _read_only({"app.kubernetes.io/part-of": "cilium"})


def _in_the_chart(name: str, labels: Labels) -> Labels:
    return _read_only({**labels, "app.kubernetes.io/name": name, **_PART_OF_CILIUM})


TYPHOON = Names(
    endpoint=EndpointNames(address_config_map="in-cluster", kubeconfig_config_map="kubeconfig-in-cluster"),
    cilium=CiliumNames(
        config_map="cilium",
        daemon_set="cilium",
        daemon_set_labels=_read_only({"k8s-app": "cilium"}),
        agent_account="cilium-agent",
        agent_role="cilium-agent",
        role_labels=None,
        agent_container="cilium-agent",
        agent_selector=_read_only({"k8s-app": "cilium-agent"}),
        agent_labels=_read_only({"k8s-app": "cilium-agent"}),
        agent_health_port=9876,
        agent_metrics_port=9962,
        operator="cilium-operator",
        operator_selector=_read_only({"name": "cilium-operator"}),
        operator_labels=_read_only({"name": "cilium-operator"}),
        operator_health_port=9234,
        operator_metrics_port=9963,
        metrics_port_name="metrics",
    ),
    # Typhoon has none of the next four, so they have the names that Cilium's chart and the `hubble` command use.
    envoy=EnvoyNames(
        name="cilium-envoy",
        config_map="cilium-envoy-config",
        selector=_read_only({"k8s-app": "cilium-envoy"}),
        labels=_in_the_chart("cilium-envoy", {"k8s-app": "cilium-envoy", "name": "cilium-envoy"}),
        service_labels=_in_the_chart("cilium-envoy", {"k8s-app": "cilium-envoy", "io.cilium/app": "proxy"}),
        health_port=9878,
    ),
    policy_secrets=PolicySecretsNames(
        namespace="cilium-secrets",
        labels=_PART_OF_CILIUM,
        agent_role="cilium-tlsinterception-secrets",
        operator_role="cilium-operator-tlsinterception-secrets",
    ),
    routes=RouteNames(
        gateway_class="cilium",
        gateway_controller="io.cilium/gateway-controller",
        gateway_policy="gateway.cilium.io",
        ingress_class="cilium",
        ingress_controller="cilium.io/ingress-controller",
        default_class_annotation="ingressclass.kubernetes.io/is-default-class",
        mode_annotations=("ingress.cilium.io/loadbalancer-mode", "io.cilium.ingress/loadbalancer-mode"),
        service_labels=_read_only({"cilium.io/ingress": "true", **_PART_OF_CILIUM}),
        gateway_secrets=SecretRoles(
            "cilium-gateway-secrets", "cilium-gateway-secrets", "cilium-operator-gateway-secrets"
        ),
        ingress_secrets=SecretRoles("cilium-ingress-secrets", "cilium-secrets", "cilium-operator-ingress-secrets"),
        envoy_config_secrets=SecretRoles("cilium-envoy-config-secrets", "cilium-envoy-config-secrets"),
    ),
    hubble=HubbleNames(
        port=4244,
        metrics_port=9965,
        metrics_service="hubble-metrics",
        metrics_service_labels=_in_the_chart("hubble", {"k8s-app": "hubble"}),
        authority_secret="cilium-ca",
        server_secret="hubble-server-certs",
        peer_service="hubble-peer",
        peer_service_labels=_read_only({"k8s-app": "cilium-agent"}),
        peer_service_port=443,
        relay="hubble-relay",
        relay_selector=_read_only({"k8s-app": "hubble-relay"}),
        relay_labels=_read_only({"k8s-app": "hubble-relay"}),
        relay_config_map="hubble-relay-config",
        relay_secret="hubble-relay-client-certs",
        relay_port=4245,
        relay_health_port=4222,
        relay_server_secret="hubble-relay-server-certs",
        relay_metrics_service="hubble-relay-metrics",
        relay_metrics_port=9966,
        relay_metrics_port_name="prometheus",
    ),
    hubble_ui=HubbleUiNames(
        name="hubble-ui",
        selector=_read_only({"k8s-app": "hubble-ui"}),
        labels=_in_the_chart("hubble-ui", {"k8s-app": "hubble-ui"}),
        config_map="hubble-ui-nginx",
        secret="hubble-ui-client-certs",
        frontend="frontend",
        port=8081,
        backend="backend",
        backend_port=8090,
    ),
    # Its health port is the agent's, which no node with flannel needs. The usual 8081 is taken on many nodes.
    flannel=FlannelNames(
        name="flannel", config_map="flannel-config", selector=_read_only({"k8s-app": "flannel"}), health_port=9876
    ),
    kube_proxy=KubeProxyNames(
        name="kube-proxy",
        binding="kube-proxy",
        selector=_read_only({"k8s-app": "kube-proxy", "tier": "node"}),
        metrics_port=10249,
    ),
    coredns=CoreDnsNames(
        name="coredns",
        cluster_role="system:coredns",
        config_map="coredns",
        labels=_read_only({"k8s-app": "coredns", "kubernetes.io/name": "CoreDNS"}),
        selector=_read_only({"k8s-app": "coredns", "tier": "control-plane"}),
        service="coredns",
        service_labels=_read_only({"k8s-app": "coredns", "kubernetes.io/name": "CoreDNS"}),
        service_selector=_read_only({"k8s-app": "coredns"}),
        health_port=8080,
        ready_port=8181,
        metrics_port=9153,
    ),
    # The DaemonSet, its selector, port and Lease are named as Karmada's own detector names them.
    dns_detector=DnsDetectorNames(
        name="service-name-resolution-detector",
        selector=_read_only({"app": "service-name-resolution-detector"}),
        port=8081,
        path_port=8473,
        lease="cluster-problem-detector-coredns-detector",
        heartbeat_prefix="dns-detector-node-",
        roster_prefix="dns-detector-peers-",
        karmada_secret="karmada-kubeconfig",
    ),
    service_map=ServiceMapNames(
        name="cilium-service-map-monitor",
        selector=_read_only({"app.kubernetes.io/name": "cilium-service-map-monitor"}),
        port=8081,
    ),
    alert_rules="eyewall-monitors",
    dashboard="eyewall-dashboard",
)

# Cilium's as in its Helm chart, and CoreDNS's and kube-proxy's as kubeadm installs them.
UPSTREAM = TYPHOON._replace(
    cilium=TYPHOON.cilium._replace(
        config_map="cilium-config",
        daemon_set_labels=_in_the_chart("cilium-agent", {"k8s-app": "cilium"}),
        agent_account="cilium",
        agent_role="cilium-config-agent",
        role_labels=_PART_OF_CILIUM,
        agent_selector=_read_only({"k8s-app": "cilium"}),
        agent_labels=_in_the_chart("cilium-agent", {"k8s-app": "cilium"}),
        agent_health_port=9879,
        operator_selector=_read_only({"io.cilium/app": "operator", "name": "cilium-operator"}),
        operator_labels=_in_the_chart("cilium-operator", {"io.cilium/app": "operator", "name": "cilium-operator"}),
        metrics_port_name="prometheus",
    ),
    hubble=TYPHOON.hubble._replace(
        peer_service_labels=_in_the_chart("hubble-peer", {"k8s-app": "cilium"}),
        relay_labels=_in_the_chart("hubble-relay", {"k8s-app": "hubble-relay"}),
    ),
    kube_proxy=TYPHOON.kube_proxy._replace(
        binding="kubeadm:node-proxier", selector=_read_only({"k8s-app": "kube-proxy"})
    ),
    coredns=TYPHOON.coredns._replace(
        # kubeadm's pods reload the ConfigMap `coredns`, so it must not change until the last of them is gone.
        config_map="eyewall-coredns",
        labels=_read_only({"k8s-app": "kube-dns"}),
        selector=_read_only({"k8s-app": "kube-dns"}),
        service="kube-dns",
        service_labels=_read_only(
            {"k8s-app": "kube-dns", "kubernetes.io/cluster-service": "true", "kubernetes.io/name": "CoreDNS"}
        ),
        service_selector=_read_only({"k8s-app": "kube-dns"}),
    ),
)

NAMINGS: Mapping[Naming, Names] = MappingProxyType({"typhoon": TYPHOON, "upstream": UPSTREAM})


@functools.cache
def mixed(*, cilium: Naming, coredns: Naming, kube_proxy: Naming) -> Names:
    return NAMINGS[cilium]._replace(coredns=NAMINGS[coredns].coredns, kube_proxy=NAMINGS[kube_proxy].kube_proxy)


def selector_in_any_naming(labels_in: Callable[[Names], Labels]) -> str:
    """A `labelSelector` from the keys that all namings have, each with any of their values."""
    every = [labels_in(names) for names in NAMINGS.values()]
    values = {key: set[str]() for key in every[0] if all(key in labels for labels in every)}
    for key, found in values.items():
        found.update(labels[key] for labels in every)
    return ",".join(f"{key} in ({','.join(sorted(found))})" for key, found in values.items())


def selector_of(labels: Labels) -> str:
    """Labels as the API server's `labelSelector` takes them."""
    return ",".join(f"{key}={value}" for key, value in labels.items())
