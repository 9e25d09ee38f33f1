"""What the clusters have in common, and how each one differs."""

from typing import Any

import pulumi

from eyewall.components import ClusterNetwork
from eyewall.config import CiliumSettings, ClusterConfig

BASE = ClusterConfig(
    distribution="kubeadm",
    kubernetes_version="1.34.3",
    cilium=CiliumSettings(version="1.19.11", kube_proxy_replacement="full"),
    kube_proxy={"enable": False},
    protect="cni",
)

CLUSTERS = {
    # Its nodes talk over a VPN.
    "eu": BASE.derive(
        cluster_name="eu", apiserver={"host": "eu.example.com"}, pod_cidr="10.64.0.0/14", cilium={"mtu": 1400}
    ),
    # It gets each release of Cilium first.
    "us": BASE.derive(
        cluster_name="us", apiserver={"host": "us.example.com"}, pod_cidr="10.68.0.0/14", cilium={"version": "1.20.5"}
    ),
    # Talos's preset brings the endpoint, paths and privileges.
    "edge": BASE.derive(cluster_name="edge", distribution="talos", pod_cidr="10.72.0.0/16"),
}


def label_pods(args: pulumi.ResourceTransformationArgs) -> None:
    if args.type_ in ("kubernetes:apps/v1:DaemonSet", "kubernetes:apps/v1:Deployment"):
        spec: Any = args.props["spec"]
        spec.template.metadata.labels["example.com/team"] = "platform"


def declare(name: str) -> ClusterNetwork:
    """Each cluster has the kubeconfig context of its own name."""
    return ClusterNetwork(
        "network", CLUSTERS[name], context=name, opts=pulumi.ResourceOptions(transformations=[label_pods])
    )
