"""How requests reach Ingresses: through the shared Service, or on the nodes' own ports."""

from collections.abc import Iterator

from eyewall.config import addresses, constants
from eyewall.config.checks.cilium import NODE_PORTS
from eyewall.config.cilium_options.config_map import is_on
from eyewall.config.cilium_options.routes import INGRESS
from eyewall.config.cilium_options.table import BY_KEY
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show, warning

_SERVICE = f"{INGRESS}.service"
_HOST_NETWORK = f"{INGRESS}.hostNetwork"
_FIRST_UNPRIVILEGED_PORT = 1024
_LOW_PORTS_KEY = "envoy-keep-cap-netbindservice"
_MOST_ANNOTATION_BYTES = 250_000
# With any other class, the address comes from something else than Cilium's pools.
_POOL_CLASSES = (None, "io.cilium/bgp-control-plane", "io.cilium/l2-announcer")


def check(config: ClusterSettings) -> Iterator[Problem]:
    if config.cilium.ingress.enable:
        for topic in (_metadata, _node_ports, _address, _host_ports):
            yield from (problem._replace(related=(*problem.related, INGRESS)) for problem in topic(config))


def _metadata(config: ClusterSettings) -> Iterator[Problem]:
    service, names = config.cilium.ingress.service, config.names
    hubble = (names.hubble.peer_service, names.hubble.metrics_service, names.hubble.relay, names.hubble_ui.name)
    if service.name in (*hubble, names.envoy.name, config.coredns.service_name):
        yield error(
            f"{_SERVICE}.name",
            f"is {service.name}, which another Service of the network has. Pick another.",
            "coredns.serviceName",
        )
    for key, ours in names.routes.service_labels.items():
        if service.labels.get(key, ours) != ours:
            yield error(f"{_SERVICE}.labels", f"sets {key}, which must be {show(ours)} on this Service. Remove it.")
    size = sum(len(f"{key}{text}".encode(errors="replace")) for key, text in service.annotations.items())
    if size > _MOST_ANNOTATION_BYTES:
        yield error(f"{_SERVICE}.annotations", "are longer than the 256 KiB that the API server takes. Shorten them.")


def _node_ports(config: ClusterSettings) -> Iterator[Problem]:
    service = config.cilium.ingress.service
    if config.cilium.ingress.service_type == "ClusterIP":
        return
    if service.http_node_port and service.http_node_port == service.https_node_port:
        yield error(
            f"{_SERVICE}.httpsNodePort",
            f"is {service.https_node_port}, as httpNodePort is, which the API server refuses. Pick another.",
        )
    served = _node_port_range(config)
    for name, port in (("httpNodePort", service.http_node_port), ("httpsNodePort", service.https_node_port)):
        if port and port not in served:
            yield error(
                f"{_SERVICE}.{name}",
                f"is {port}, and Cilium serves the NodePorts {served[0]} to {served[-1]}. Pick one of those, or give "
                "the API server's range as the raw key node-port-range.",
                "cilium.extraConfig.node-port-range",
            )


def _node_port_range(config: ClusterSettings) -> range:
    ends = config.cilium.extra_config.get("node-port-range", "").replace(",", " ").split()
    if len(ends) == 2 and all(end.isascii() and end.isdigit() and len(end) <= 5 for end in ends):
        return range(int(ends[0]), int(ends[1]) + 1) or NODE_PORTS
    return NODE_PORTS


def _address(config: ClusterSettings) -> Iterator[Problem]:
    service, setting = config.cilium.ingress.service, f"{_SERVICE}.address"
    if config.cilium.ingress.service_type != "LoadBalancer":
        return
    if address := service.address:
        if address.version != config.service_cidr[0].version:
            yield error(
                setting,
                f"is {address}, and the Service has only the IP family of the first serviceCidr, so it would get no "
                f"address. Use an IPv{config.service_cidr[0].version} address.",
                "serviceCidr",
            )
        for name, ranges in (("podCidr", config.pod_cidr), ("serviceCidr", config.service_cidr)):
            if network := next((network for network in ranges if address in network), None):
                yield error(setting, f"is {address}, in {name} {network}, so it would have two owners. Move it.", name)
    if config.cilium.ip_pools and service.load_balancer_class in _POOL_CLASSES:
        yield from _against_pools(config)


def _against_pools(config: ClusterSettings) -> Iterator[Problem]:
    """Only warnings, since a pool or a load balancer that is not in the settings may serve it."""
    service = config.cilium.ingress.service
    # A pool's selector may also name a Service, through two labels that Cilium adds.
    named = {"io.kubernetes.service.namespace": constants.NAMESPACE, "io.kubernetes.service.name": service.name}
    labels = {**service.labels, **config.names.routes.service_labels, **named}
    pools = [pool for pool in config.cilium.ip_pools.values() if pool.service_selector.items() <= labels.items()]
    harm = "so it gets no address unless something else gives it one"
    if service.address and not any(_holds(pool.blocks, service.address) for pool in pools):
        yield warning(
            f"{_SERVICE}.address",
            f"is {service.address}, which is in no pool of cilium.ipPools that selects the Service, {harm}. Use an "
            "address of such a pool, or add this one.",
            "cilium.ipPools",
        )
    elif not pools and config.cilium.ingress.mode == "shared":
        yield warning(
            f"{_SERVICE}.labels",
            f"match the serviceSelector of no pool in cilium.ipPools, {harm}. Add a pool's labels.",
            "cilium.ipPools",
        )


def _holds(blocks: tuple[addresses.Block, ...], address: addresses.Address) -> bool:
    of_its_family = (block for block in blocks if block.first.version == address.version)
    return any(int(block.first) <= int(address) <= int(block.last) for block in of_its_family)


def _host_ports(config: ClusterSettings) -> Iterator[Problem]:
    host_network, taken = config.cilium.ingress.host_network, _taken_ports(config)
    for name, port in host_network.ports.items() if host_network.enable else ():
        setting = f"{_HOST_NETWORK}.{name}"
        if name != "port" and config.cilium.version < (1, 20):
            yield error(
                setting,
                f"is {port}, and Cilium {config.cilium.version.series} has one port for all protocols. Set "
                f"{_HOST_NETWORK}.port, or use Cilium 1.20.",
            )
        elif port in taken:
            yield error(setting, f"is {port}, on which {taken[port]} listens, and only one can. Pick another.")
        elif port in _node_port_range(config):
            yield warning(setting, f"is {port}, in the NodePort range, where a Service could take it. Pick another.")
        elif port < _FIRST_UNPRIVILEGED_PORT and not is_on(config, _LOW_PORTS_KEY):
            switch = BY_KEY[_LOW_PORTS_KEY].name
            yield error(
                setting,
                f"is {port}, and Envoy may not listen below {_FIRST_UNPRIVILEGED_PORT}. Set {switch} to true, or pick "
                "a higher port.",
                switch,
            )


def _taken_ports(config: ClusterSettings) -> dict[int, str]:
    """The TCP ports of the programs on the host's network."""
    names = config.names
    agent = (names.cilium.agent_health_port, names.cilium.agent_metrics_port, constants.CILIUM_CLUSTER_HEALTH_PORT)
    hubble = (names.hubble.port, names.hubble.metrics_port) if config.cilium.hubble.enable else ()
    ports: dict[str, tuple[int | None, ...]] = {
        "Cilium's agent": (*agent, *hubble),
        "Cilium's operator": (names.cilium.operator_health_port, names.cilium.operator_metrics_port),
        "Envoy": (
            config.cilium.envoy.metrics.open_port,
            names.envoy.health_port if config.runs_envoy_daemon_set else None,
        ),
        "kube-proxy": (names.kube_proxy.metrics_port,) if config.kube_proxy.runs else (),
        "the nodes' health check": (constants.NODE_HEALTH_PORT,),
        "the kubelet": (constants.KUBELET_PORT,),
    }
    if not config.cilium.ingress.host_network.node_selector:
        # A selector may keep Envoy's listener off the control plane's nodes.
        ports["the control plane"] = (
            *(constants.APISERVER_PORT, constants.ETCD_PORT, constants.ETCD_PEER_PORT),
            *(constants.CONTROLLER_MANAGER_PORT, constants.SCHEDULER_PORT),
        )
    if proxy := config.apiserver.local_proxy:
        ports["the local proxy of the API server"] = (proxy.port,)
    return {port: owner for owner, own in ports.items() for port in own if port}
