"""The API server's endpoint must work before the cluster's network does."""

from collections.abc import Iterator

from eyewall.config import addresses, distributions
from eyewall.config.apiserver import Endpoint
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

_FIX = "Use a load balancer, a proxy on every node or a control-plane node's own address."


def require(config: ClusterSettings) -> Iterator[Problem]:
    if config.endpoint is None and config.apiserver.config_maps == "managed":
        yield error(
            "apiserver",
            "names no endpoint. Without one, the network's own pods would dial a Service that only they can make "
            "work, and fail at the next reboot. Set apiserver.host, apiserver.loadBalancer, apiserver.controlPlane, "
            "or apiserver.localProxy where every node has a proxy on 127.0.0.1. On Typhoon, set "
            "apiserver.configMaps to existing.",
        )


def placeholder(config: ClusterSettings) -> Iterator[Problem]:
    """`eyewall convert` writes such a name where its input has none, so that the rest can be checked offline."""
    if config.endpoint and config.endpoint.host.endswith(".invalid"):
        message = f"{config.endpoint.host} can never resolve, so `pulumi up` refuses it. {_FIX}"
        yield warning(config.endpoint.source, message)


def check(config: ClusterSettings) -> Iterator[Problem]:
    apiserver = config.apiserver
    for endpoint in apiserver.candidates():
        yield from check_host(config, endpoint.host, endpoint.source)
    if config.uses_cilium:
        for server in config.cilium.api_server_urls:
            yield from check_host(config, server.host, "cilium.apiServerUrls")
    if apiserver.load_balancer and not (apiserver.load_balancer.domain or apiserver.load_balancer.address):
        yield error("apiserver.loadBalancer", "has neither a domain nor an address, so it leads nowhere. Set one.")
    if apiserver.host and apiserver.port and apiserver.host.port not in (None, 443, apiserver.port):
        yield warning(
            "apiserver.port", f"{apiserver.port} overrides the port in apiserver.host {apiserver.host}. Keep one."
        )
    yield from placeholder(config)
    if config.endpoint:
        yield from _single_point_of_failure(config, config.endpoint)
        yield from _kube_proxy_goes_its_own_way(config, config.endpoint)


def check_host(config: ClusterSettings, host: str, setting: str) -> Iterator[Problem]:
    """Judge one bare host, from the settings or from a program's Output."""
    address = addresses.as_address(host)
    if address is None:
        yield from _check_name(config, host, setting)
        return
    is_broadcast = host == "255.255.255.255"
    if (
        address.is_unspecified
        or address.is_multicast
        or is_broadcast
        or (address.version == 6 and address.is_link_local)
    ):
        yield error(setting, f"{host} is not an address that a node can dial. {_FIX}")
    inside = [("serviceCidr", network) for network in config.service_cidr if address in network]
    inside += [("podCidr", network) for network in config.routed_pod_cidr if address in network]
    for name, network in inside:
        yield error(
            setting,
            f"{host} lies in {name} {network}, so it is reachable only once the cluster's network works, and that "
            f"network needs the API server to start. {_FIX} If it is one of those, move {name}.",
            name,
        )
    pools = config.cilium.ip_pools if config.uses_cilium else {}
    for name, pool in pools.items():
        if any(block.overlaps(addresses.Block.of(address)) for block in pool.blocks):
            yield error(
                setting,
                f"{host} lies in cilium.ipPools.{name}, whose addresses Cilium serves only after it has reached the "
                f"API server. {_FIX} If it is one of those, take it out of the pool.",
            )


def _check_name(config: ClusterSettings, name: str, setting: str) -> Iterator[Problem]:
    zones = (
        ".svc",
        ".svc.cluster.local",
        f".svc.{config.cluster_domain_suffix}",
        f".pod.{config.cluster_domain_suffix}",
    )
    if name in ("kubernetes", "kubernetes.default") or name.endswith(zones):
        yield error(setting, f"{name} resolves only through the cluster's DNS, which needs the network first. {_FIX}")
    if name == "auto":
        yield error(setting, f"auto is the Helm chart's word for one discovered node, and no host name. {_FIX}")


def _single_point_of_failure(config: ClusterSettings, endpoint: Endpoint) -> Iterator[Problem]:
    nodes = {server.host for server in config.apiserver.control_plane}
    if len(nodes) > 1 and endpoint.host in nodes:
        yield warning(
            endpoint.source,
            f"{endpoint.host} is one of {len(nodes)} control-plane nodes, and every node's network depends on it "
            "alone. Set apiserver.loadBalancer or apiserver.localProxy to survive its loss.",
        )


def _kube_proxy_goes_its_own_way(config: ClusterSettings, endpoint: Endpoint) -> Iterator[Problem]:
    reads_theirs = config.kube_proxy.declared and config.distribution in distributions.WITH_OWN_KUBECONFIG
    if reads_theirs and config.apiserver.model_fields_set - {"config_maps"}:
        yield warning(
            endpoint.source,
            f"gives {endpoint.url}, but kube-proxy takes its endpoint from the ConfigMap "
            f"{config.names.endpoint.kubeconfig_config_map}, which {config.distribution} writes, and so may use "
            "another. Leave apiserver out, or give the machines' configuration the same endpoint.",
            "distribution",
            "kubeProxy.enable",
        )
