"""Which keys a control plane needs, and what each certificate says."""

from collections.abc import Mapping
from typing import NamedTuple

import pulumi

from eyewall.components.keys.resources import Leaf, Root
from eyewall.config import ClusterConfig
from eyewall.config.apiserver import Endpoint

KUBELET_CLIENT = "kube-apiserver-kubelet-client"
AGGREGATION_CLIENT = "kube-apiserver"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

# The keys of this map and of `leaves` are parts of Pulumi names, so they never change.
ROOTS = {
    "ca": Root(
        "kubernetesCa",
        "kubernetes-ca",
        "Every kubelet, kubeconfig and pod stops trusting the API server until it has the new CA.",
    ),
    "etcd-ca": Root(
        "etcdCa", "etcd-ca", "etcd's members and the API servers refuse each other until all have the new files."
    ),
    "aggregation-ca": Root(
        "aggregationCa",
        "kubernetes-front-proxy-ca",
        "Aggregated APIs, such as metrics, fail until every API server has the new files.",
    ),
    "service-account": Root(
        "serviceAccountKey", None, "Every service-account token becomes invalid, so every pod must restart."
    ),
}


class Signed(NamedTuple):
    by: str
    leaf: Leaf


def leaves(config: ClusterConfig, endpoint: pulumi.Output[Endpoint]) -> Mapping[str, Signed]:
    members = [server.host for server in config.bootstrap.etcd_servers]
    served_names = endpoint.apply(lambda found: apiserver_names(config, found))
    return {
        "apiserver": Signed("ca", Leaf("kube-apiserver", ["server"], hosts=served_names)),
        "apiserver-kubelet-client": Signed("ca", Leaf(KUBELET_CLIENT, ["client"])),
        "admin": Signed("ca", Leaf("kubernetes-admin", ["client"], organization="system:masters")),
        "controller-manager": Signed("ca", Leaf("system:kube-controller-manager", ["client"])),
        "scheduler": Signed("ca", Leaf("system:kube-scheduler", ["client"])),
        "aggregation-client": Signed("aggregation-ca", Leaf(AGGREGATION_CLIENT, ["client"])),
        "etcd-client": Signed("etcd-ca", Leaf("etcd-client", ["client"])),
        # etcd dials itself with its server certificate, and its peers with the one that it shows them.
        "etcd-server": Signed("etcd-ca", Leaf("etcd-server", ["server", "client"], hosts=[*members, *_LOOPBACK])),
        "etcd-peer": Signed("etcd-ca", Leaf("etcd-peer", ["server", "client"], hosts=members)),
    }


def apiserver_names(config: ClusterConfig, endpoint: Endpoint) -> list[str]:
    """Every name and address at which a client may dial the API server, whether or not it is the chosen one."""
    servers = (*config.cilium.api_server_urls, *config.bootstrap.extra_apiserver_names)
    return [
        *(found.host for found in (endpoint, *config.apiserver.candidates())),
        *(server.host for server in servers),
        *(str(network[1]) for network in config.service_cidr if network.num_addresses > 1),
        *_LOOPBACK,
        "kubernetes",
        "kubernetes.default",
        "kubernetes.default.svc",
        service_name(config),
    ]


def service_name(config: ClusterConfig) -> str:
    return f"kubernetes.default.svc.{config.cluster_domain_suffix}"
