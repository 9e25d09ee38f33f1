"""Installs by other tools, cut down to their names, selectors and claims."""

from tests.installs.typhoon import DNS_ADDRESS, POD_CIDR, account, manifest, workload


def cilium_chart(release=True):
    """Without `release`, the chart as `helm template | kubectl apply` leaves it."""
    agent = {"name": "cilium-agent", "image": "quay.io/cilium/cilium:v1.18.12"}
    operator = {"name": "cilium-operator", "image": "quay.io/cilium/operator-generic:v1.18.12"}
    objects = [
        manifest("ConfigMap", "cilium-config", data={"cluster-pool-ipv4-cidr": POD_CIDR}),
        manifest("ServiceAccount", "cilium-operator"),
        workload("DaemonSet", "cilium", {"k8s-app": "cilium"}, agent),
        workload("Deployment", "cilium-operator", {"io.cilium/app": "operator", "name": "cilium-operator"}, operator),
    ]
    for each in objects if release else ():
        each["metadata"]["labels"] = {"app.kubernetes.io/managed-by": "Helm"}
        each["metadata"]["annotations"] = {"meta.helm.sh/release-name": "cilium"}
    return objects


def kubeadm_addons():
    dns = {"name": "coredns", "image": "registry.k8s.io/coredns/coredns:v1.12.1"}
    proxy = {
        "name": "kube-proxy",
        "image": "registry.k8s.io/kube-proxy:v1.34.3",
        "command": ["/usr/local/bin/kube-proxy", "--config=/var/lib/kube-proxy/config.conf"],
    }
    ports = [{"name": "dns", "port": 53, "protocol": "UDP"}]
    service = {"selector": {"k8s-app": "kube-dns"}, "clusterIP": DNS_ADDRESS, "ports": ports}
    return [
        *account("coredns", "system:coredns", [{"apiGroups": [""], "resources": ["services"], "verbs": ["list"]}]),
        manifest("ConfigMap", "coredns", data={"Corefile": ".:53 {\n    kubernetes cluster.local\n}\n"}),
        workload("Deployment", "coredns", {"k8s-app": "kube-dns"}, dns, hostNetwork=False),
        manifest("Service", "kube-dns", spec=service),
        manifest("ServiceAccount", "kube-proxy"),
        workload("DaemonSet", "kube-proxy", {"k8s-app": "kube-proxy"}, proxy),
    ]


def upstream_flannel():
    container = {"name": "kube-flannel", "image": "ghcr.io/flannel-io/flannel:v0.27.0"}
    return [workload("DaemonSet", "kube-flannel-ds", {"app": "flannel"}, container)]
