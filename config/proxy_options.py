"""The options that the settings give kube-proxy, by the names of its flags."""

from eyewall.config import addresses, base, constants, proxy_flags
from eyewall.config.model import ClusterSettings


def any_address(config: ClusterSettings) -> str:
    return "0.0.0.0" if config.families[:1] == (4,) else "::"


def health_listener(config: ClusterSettings) -> tuple[str, int]:
    host, port = config.kube_proxy.health_address or (any_address(config), None)
    return host, port or constants.NODE_HEALTH_PORT


def metrics_listener(config: ClusterSettings) -> tuple[str, int]:
    by_default = config.loopback if config.kube_proxy_naming == "upstream" else any_address(config)
    host, port = config.kube_proxy.metrics_address or (by_default, None)
    return host, port or config.names.kube_proxy.metrics_port


def pod_traffic(config: ClusterSettings) -> dict[str, str]:
    """How kube-proxy tells pods' traffic from the rest, which it masquerades. It takes one range per IP family."""
    ranges = config.kube_proxy.cluster_cidr
    if ranges is None and len(config.pod_addresses) <= len(config.families):
        ranges = config.pod_addresses
    if ranges is None and config.uses_cilium:
        return {"detect-local-mode": "InterfaceNamePrefix", "pod-interface-name-prefix": "lxc"}
    return {"cluster-cidr": proxy_flags.text_of(ranges)} if ranges else {}


def options(config: ClusterSettings) -> dict[str, str]:
    """In the order of the command line, apart from `pod_traffic`, which they may overrule."""
    proxy = config.kube_proxy
    found = {
        "healthz-bind-address": addresses.join_host_port(*health_listener(config)),
        "metrics-bind-address": addresses.join_host_port(*metrics_listener(config)),
        "proxy-mode": proxy.mode,
    }
    # These two were released in this order, and another would restart the pods.
    for name in ("conntrack-max-per-core", "ipvs-strict-arp", *proxy_flags.FLAGS):
        flag = proxy_flags.FLAGS[name]
        if name in found or name == "cluster-cidr" or proxy.mode not in flag.modes:
            continue
        if name in proxy.extra_flags:
            found[name] = proxy.extra_flags[name]
        elif flag.setting and not proxy.setting(flag.setting).is_default:
            found[name] = proxy_flags.text_of(getattr(proxy, base.snake(flag.setting)))
    return found
