"""Eyewall inside your own Pulumi program. Kubeconfig and host may be Outputs of whatever creates the cluster."""

import pulumi

from eyewall.components import ClusterNetwork
from eyewall.config import ClusterConfig

settings = pulumi.Config()
config = ClusterConfig(
    kubernetes_version="1.33.5",
    cilium={"version": "1.18.17"},
    coredns={"replicas": 3},
    protect="cni",
)
network = ClusterNetwork(
    "prod",
    config,
    kubeconfig=settings.require_secret("kubeconfig"),
    apiserver_host=settings.require("apiserverHost"),
)
pulumi.export("clusterDnsIp", network.outputs["clusterDnsIp"])
