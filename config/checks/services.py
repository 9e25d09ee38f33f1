"""Who serves Services: Cilium, kube-proxy, both or neither."""

from collections.abc import Iterator

from eyewall.config import constants
from eyewall.config.cilium_options.table import MODE_SETTINGS, REPLACEMENT
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

_RELATED = ("networking", *MODE_SETTINGS)


def check(config: ClusterSettings) -> Iterator[Problem]:
    yield from _coverage(config)
    if config.kube_proxy.declared:
        yield from _proxy_mode(config)


def _coverage(config: ClusterSettings) -> Iterator[Problem]:
    mode = config.kube_proxy_replacement
    if not config.kube_proxy.runs and mode != "full":
        lost = "nothing here serves Services" if mode == "off" else "nothing serves the nodes' health ports"
        if mode == "hybrid" and not config.cilium_serves_node_ports:
            lost = "nothing serves NodePort and LoadBalancer Services"
        or_full = f"set {REPLACEMENT} to full, " if config.uses_cilium else ""
        yield warning(
            "kubeProxy.enable",
            f"is false, so {lost}. Turn it on, {or_full}or set kubeProxy.external if someone else runs it.",
            *_RELATED,
        )
    if config.kube_proxy.runs and mode == "full":
        yield warning(
            REPLACEMENT,
            f"is full while kube-proxy runs, so both program every Service, and port {constants.NODE_HEALTH_PORT} "
            "stays kube-proxy's. Set kubeProxy.enable to false once you no longer need it.",
            *_RELATED,
        )
    if mode == "hybrid" and not config.cilium_serves_node_ports:
        yield warning(
            REPLACEMENT,
            f"is hybrid, which on Cilium {config.cilium.version.series} is socket load balancing only. HostPort stops "
            "working, and NodePort, external IPs and session affinity are left to kube-proxy. Use full to keep them.",
            "cilium.version",
            *_RELATED,
        )


def _proxy_mode(config: ClusterSettings) -> Iterator[Problem]:
    mode, version = config.kube_proxy.mode, config.kubernetes_version
    if mode == "nftables" and version < (1, 31):
        yield error(
            "kubeProxy.mode",
            f"nftables is not on in kube-proxy {version}, which would exit. Use iptables, or Kubernetes 1.31 or later.",
            "kubernetesVersion",
        )
    if mode == "ipvs" and config.uses_cilium:
        yield warning(
            "kubeProxy.mode",
            "ipvs beside Cilium has cut nodes off from the API server until a reboot. Use iptables or nftables.",
            "networking",
        )
