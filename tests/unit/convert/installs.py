"""Running installs for `convert --from cluster`, cut down to what it reads."""

import yaml

from tests.installs import others, typhoon
from tests.installs.typhoon import POD_CIDR, manifest, pick, workload
from tests.unit.adoption.addons import proxy_file
from tests.unit.convert.stored_cluster import SERVICE_CIDR, node, service_range

HOST = "api.example.com"
COREFILE = """.:53 {
    errors
    kubernetes cluster.local in-addr.arpa ip6.arpa {
       pods insecure
       ttl 30
    }
    forward . /etc/resolv.conf
    cache 30
    reload
}
"""
_CHART_KEYS = {
    "cluster-pool-ipv4-cidr": POD_CIDR,
    "cluster-pool-ipv4-mask-size": "24",
    "enable-hubble": "true",
    "enable-ipv4": "true",
    "enable-ipv4-masquerade": "true",
    "enable-ipv6": "false",
    "external-envoy-proxy": "false",
    "ipam": "cluster-pool",
    "kube-proxy-replacement": "false",
    "routing-mode": "tunnel",
    "tunnel-protocol": "vxlan",
}


def platform():
    return [service_range(SERVICE_CIDR), *(node(f"node{n}", f"192.168.0.{n}", f"10.20.{n}.0/24") for n in (1, 2))]


def pod(objects, kind, name):
    return pick(objects, kind, name)["spec"]["template"]["spec"]


def agent(objects):
    return pod(objects, "DaemonSet", "cilium")["containers"][0]


def chart(keys=None, version="1.18.12", host=HOST):
    """Cilium under the chart's names, with no trace of Helm."""
    objects = others.cilium_chart(release=False)
    pick(objects, "ConfigMap", "cilium-config")["data"] = _CHART_KEYS | (keys or {})
    for kind, name in (("DaemonSet", "cilium"), ("Deployment", "cilium-operator")):
        spec = pod(objects, kind, name)
        spec["tolerations"] = [{"operator": "Exists"}] if kind == "DaemonSet" else []
        spec["containers"][0]["image"] = spec["containers"][0]["image"].replace("1.18.12", version)
    address = {"KUBERNETES_SERVICE_HOST": host, "KUBERNETES_SERVICE_PORT": "6443"} if host else {}
    agent(objects)["env"] = [{"name": name, "value": value} for name, value in address.items()]
    return objects


def kubeadm(corefile=COREFILE, server=f"https://{HOST}:6443", **proxy):
    networking = {"podSubnet": POD_CIDR, "serviceSubnet": SERVICE_CIDR, "dnsDomain": "cluster.local"}
    objects = others.kubeadm_addons()
    pick(objects, "ConfigMap", "coredns")["data"] = {"Corefile": corefile}
    for kind, name, folder in (
        ("Deployment", "coredns", "/etc/coredns"),
        ("DaemonSet", "kube-proxy", "/var/lib/kube-proxy"),
    ):
        spec = pod(objects, kind, name)
        spec["containers"][0]["volumeMounts"] = [{"name": "own", "mountPath": folder}]
        spec |= {"volumes": [{"name": "own", "configMap": {"name": name}}], "tolerations": []}
    files = {
        "config.conf": proxy_file(**{"clusterCIDR": POD_CIDR, **proxy}),
        "kubeconfig.conf": yaml.safe_dump({"clusters": [{"name": "default", "cluster": {"server": server}}]}),
    }
    return [
        *objects,
        manifest("ConfigMap", "kube-proxy", data=files),
        manifest(
            "ConfigMap", "kubeadm-config", data={"ClusterConfiguration": yaml.safe_dump({"networking": networking})}
        ),
    ]


def typhoon_with(cni):
    return [*cni, *typhoon.coredns(), *typhoon.endpoint(HOST, 6443)]


def static_pod(program, *flags):
    live = manifest("Pod", f"{program}-node1", spec={"containers": [{"name": program, "command": [program, *flags]}]})
    live["metadata"]["labels"] = {"component": program}
    return live


def deployment(name, *command):
    return workload("Deployment", name, {"k8s-app": name}, {"name": name, "image": name, "command": list(command)})
