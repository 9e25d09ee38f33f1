"""The real kubeadm, in those of its phases that need no control plane of its own."""

import ipaddress
import re

import yaml

from sandbox.api import path
from sandbox.nodes import images
from sandbox.processes import clean_environment, run
from sandbox.toolchain import program

POD_CIDR = "10.244.0.0/16"
API_VERSION = "kubeadm.k8s.io/v1beta4"
# kubeadm refuses to advertise loopback. With a controlPlaneEndpoint, no phase here dials or publishes this address.
_NEVER_DIALLED = "192.0.2.1"


def install(plane, *, pod_cidr=POD_CIDR, cluster=None, proxy=None):
    """Upload `kubeadm-config`, and install CoreDNS and kube-proxy.

    `cluster` replaces top-level keys of the ClusterConfiguration, and `proxy` those of the KubeProxyConfiguration.
    """
    configure(plane, pod_cidr=pod_cidr, cluster=cluster, proxy=proxy)
    init_phase(plane, "upload-config", "all")
    init_phase(plane, "addon", "all")


def configure(plane, *, pod_cidr=POD_CIDR, cluster=None, proxy=None):
    """Write the file that `init_phase` uses. It names the version, or kubeadm would look one up on the internet."""
    folder = plane.directory / "kubeadm"
    folder.mkdir(exist_ok=True)
    is_loopback = ipaddress.ip_address(plane.host).is_loopback
    documents = [
        {
            "apiVersion": API_VERSION,
            "kind": "InitConfiguration",
            "localAPIEndpoint": {"advertiseAddress": _NEVER_DIALLED if is_loopback else plane.host},
            "nodeRegistration": {"name": "controller", "criSocket": f"unix://{folder}/no-runtime.sock"},
        },
        {
            "apiVersion": API_VERSION,
            "kind": "ClusterConfiguration",
            "kubernetesVersion": plane.api.get("/version")["gitVersion"],
            "controlPlaneEndpoint": plane.url.removeprefix("https://"),
            "certificatesDir": str(folder / "pki"),
            "networking": {"podSubnet": pod_cidr or "", "serviceSubnet": ",".join(plane.service_cidrs)},
            **(cluster or {}),
        },
        {
            "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
            "kind": "KubeProxyConfiguration",
            # The size of the connection table belongs to the whole machine.
            **({"conntrack": {"maxPerCore": 0}} if plane.real_nodes else {}),
            **(proxy or {}),
        },
    ]
    (folder / "config.yaml").write_text(yaml.safe_dump_all(documents))


def init_phase(plane, *phase):
    return kubeadm(plane, "init", "phase", *phase, f"--config={plane.directory}/kubeadm/config.yaml")


def kubeadm(plane, *arguments):
    command = (program("kubeadm"), *arguments, f"--kubeconfig={plane.kubeconfig}")
    return run(command, env=clean_environment(plane.directory / "kubeadm"), network=plane.network)


def corefile(api):
    return api.get(path("configmaps", "coredns"))["data"]["Corefile"]


def edit_corefile(api, old, new):
    """As with `kubectl edit`. `old` is a regular expression."""
    text, count = re.subn(old, new, corefile(api))
    assert count, f"the Corefile has no {old}"
    api.patch(path("configmaps", "coredns") + "?fieldManager=kubectl-edit", {"data": {"Corefile": text}})


def disable_addons(api):
    """The edit that docs/kubeadm.md asks for."""
    url = path("configmaps", "kubeadm-config")
    cluster = yaml.safe_load(api.get(url)["data"]["ClusterConfiguration"])
    cluster |= {addon: cluster[addon] | {"disabled": True} for addon in ("dns", "proxy")}
    api.patch(url, {"data": {"ClusterConfiguration": yaml.safe_dump(cluster)}})


def join_preflight(plane, node):
    """What `kubeadm join` prints on a real node up to its first write, by when it has read the cluster's settings."""
    init_phase(plane, "bootstrap-token")
    token = kubeadm(plane, "token", "create").strip()
    discovery = yaml.safe_load(plane.kubeconfig.read_text())
    discovery["users"][0]["user"] = {"token": token}
    node.write("/etc/discovery.conf", yaml.safe_dump(discovery))
    flags = ("--discovery-file=/etc/discovery.conf", f"--tls-bootstrap-token={token}", "--ignore-preflight-errors=all")
    return _on_node(node, "join", "phase", "preflight", "--v=1", *flags)


def upgrade_addons(plane, node):
    """The add-on phase of `kubeadm upgrade`, on a real node that is made to look like one of the control plane."""
    endpoint = {"kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint": plane.url.removeprefix("https://")}
    labels = {"component": "kube-apiserver", "tier": "control-plane"}
    metadata = {"name": f"kube-apiserver-{node.name}", "namespace": "kube-system", "labels": labels}
    spec = {"nodeName": node.name, "containers": [{"name": "kube-apiserver", "image": images.pause().reference}]}
    plane.api.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata | {"annotations": endpoint}, "spec": spec})
    runtime = {"kubeadm.alpha.kubernetes.io/cri-socket": "unix:///run/containerd/containerd.sock"}
    plane.api.patch(path("nodes", node.name), {"metadata": {"annotations": runtime}})
    node.write("/etc/kubernetes/manifests/kube-apiserver.yaml", "")
    node.write("/etc/kubernetes/kubelet.conf", (node.directory / "kubeconfig").read_text())
    return _on_node(node, "upgrade", "node", "phase", "addon", "all", f"--kubeconfig={plane.kubeconfig}")


def _on_node(node, *arguments):
    # With no PATH, kubeadm's checks cannot load a module into the machine's kernel.
    return node.run("sh", "-c", 'PATH= exec "$@" 2>&1', "sh", program("kubeadm"), *arguments)
