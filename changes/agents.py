"""Tells the programs of which a node can bear only one, a CNI's agent and kube-proxy, under any name."""

import re
from collections.abc import Iterable

KUBE_PROXY = "kube-proxy"
CILIUM = "cilium"

# Each by the name of its DaemonSet, or the end of its image's path.
_PATTERNS = {
    "antrea": r"antrea-agent(-ubuntu)?",
    "aws-vpc-cni": r"aws-node|amazon-k8s-cni",
    "azure-cni": r"azure-cns",
    "calico": r"calico-node|calico/node|(rke2-)?canal",
    CILIUM: r"cilium|cilium-agent|anetd",
    "flannel": r"(kube-)?flannel(-ds)?(-amd64|-arm64)?",
    "kindnet": r"kindnetd?",
    "kube-ovn": r"kube-ovn-cni",
    "kube-router": r"kube-router",
    "ovn-kubernetes": r"ovnkube-node",
    "weave": r"weave-net|weave-kube",
    KUBE_PROXY: r"kube-proxy",
}
# The `k8s-app` labels by which an agent's pod is found although no DaemonSet made it.
APP_LABELS = ("aws-node", "calico-node", "canal", "cilium", "cilium-agent", "flannel", "kube-proxy", "kube-router")


def run_by(name: str, images: Iterable[str]) -> list[str]:
    """The agents in a DaemonSet or pod. Canal has two."""
    # Cilium's check before an upgrade has the agent's image, and only pulls it.
    if "pre-flight" in name:
        return []
    texts = [name, *(re.sub(r"(:[^/]*)?(@.*)?$", "", image, count=1) for image in images)]
    found = [kind for kind, known in _PATTERNS.items() if any(re.fullmatch(f"(.*/)?({known})", each) for each in texts)]
    return [kind for kind in found if kind != KUBE_PROXY or "windows" not in name]
