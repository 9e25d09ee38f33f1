"""From bare machines to a working cluster: make the assets, copy them over SSH, then install the network.

Each machine starts its kubelet, and each controller its etcd, once /etc/kubernetes/kubeconfig exists.
"""

import pulumi
from machines import Files

from eyewall.components import ClusterNetwork, ControlPlaneAssets
from eyewall.config import ClusterConfig

# Where each asset goes on a controller. The first match wins, and the order is the order of writing.
PLACES = {
    "tls/k8s/": "etc/kubernetes/pki",
    "tls/etcd/etcd-client": "etc/kubernetes/pki",
    "tls/etcd/": "etc/ssl/etcd/etcd",
    "auth/controller-manager.conf": "etc/kubernetes/pki",
    "auth/scheduler.conf": "etc/kubernetes/pki",
    "static-manifests/": "etc/kubernetes/manifests",
}


def worker_files(assets: dict[str, str]) -> list[list[str]]:
    return [
        ["etc/kubernetes/ca.crt", assets["tls/k8s/ca.crt"]],
        ["etc/kubernetes/kubeconfig", assets["auth/bootstrap-kubelet.conf"]],
    ]


def controller_files(assets: dict[str, str]) -> list[list[str]]:
    left = dict(assets)
    files = []
    for prefix, folder in PLACES.items():
        for path in [path for path in left if path.startswith(prefix)]:
            files.append([f"{folder}/{path.rpartition('/')[2]}", left.pop(path)])
    return files + worker_files(assets)


stack = pulumi.Config()
controllers, workers = stack.require_object("controllers"), stack.get_object("workers") or []
settings = {
    "kubernetesVersion": "1.36.2",
    "cilium": {"version": "1.20.5"},
    "apiserver": {"controlPlane": controllers},
    "bootstrap": {"enable": True, "etcdServers": controllers},
    "protect": "cni",
}
config = ClusterConfig(**settings | (stack.get_object("settings") or {}))

plane = ControlPlaneAssets("prod", config)
copies = [Files(host, plane.assets.apply(controller_files)) for host in controllers]
copies += [Files(host, plane.assets.apply(worker_files)) for host in workers]

kubeconfig = plane.kubeconfig_when_ready(after=[copy.id for copy in copies])
ClusterNetwork("prod", config, assets=plane, kubeconfig=kubeconfig)

pulumi.export("kubeconfig", plane.admin_kubeconfig)
pulumi.export("clusterDnsIp", plane.cluster_dns_ip)
