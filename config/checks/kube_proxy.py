"""kube-proxy's options: those that would stop it, and those that it would ignore."""

from collections.abc import Iterator

from eyewall.config import addresses, constants, proxy_flags, proxy_options
from eyewall.config.kube_proxy import PRIMARY
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

_PRIMARY_SINCE = (1, 31)


def check(config: ClusterSettings) -> Iterator[Problem]:
    if config.kube_proxy.declared:
        for topic in (_listeners, _ranges, _periods, _extra_flags, _detection):
            yield from topic(config)


def _listeners(config: ClusterSettings) -> Iterator[Problem]:
    proxy, cilium = config.kube_proxy, config.names.cilium
    health, metrics = proxy_options.health_listener(config), proxy_options.metrics_listener(config)
    taken = {constants.KUBELET_PORT: "the kubelet", constants.APISERVER_PORT: "the API server"}
    if config.uses_cilium:
        ports = [cilium.agent_health_port, cilium.agent_metrics_port, config.cilium.envoy.metrics.port]
        ports += [cilium.operator_health_port, cilium.operator_metrics_port, constants.CILIUM_CLUSTER_HEALTH_PORT]
        ports += [config.names.envoy.health_port, config.names.hubble.port, config.names.hubble.metrics_port]
        taken |= dict.fromkeys(ports, "Cilium")
    if config.networking == "flannel":
        taken[config.names.flannel.health_port] = "flannel"
    for setting, is_given, port, other in (
        ("healthAddress", proxy.health_address, health[1], {metrics[1]: "kube-proxy's metrics"}),
        ("metricsAddress", proxy.metrics_address, metrics[1], {health[1]: "kube-proxy's health check"}),
    ):
        if is_given and (holder := (taken | other).get(port)):
            message = f"port {port} belongs to {holder}, so one of the two would not start. Pick another."
            yield error(f"kubeProxy.{setting}", message, "networking")


def _ranges(config: ClusterSettings) -> Iterator[Problem]:
    proxy, version = config.kube_proxy, config.kubernetes_version
    ranges = proxy.cluster_cidr or ()
    if len({network.version for network in ranges}) < len(ranges):
        yield error("kubeProxy.clusterCidr", "has two ranges of one IP family, and kube-proxy would exit. Keep one.")
    if PRIMARY in proxy.node_port_addresses and len(proxy.node_port_addresses) > 1:
        yield error("kubeProxy.nodePortAddresses", f"mixes {PRIMARY} with ranges, and kube-proxy would exit. Keep one.")
    elif PRIMARY in proxy.node_port_addresses and version < _PRIMARY_SINCE:
        yield error(
            "kubeProxy.nodePortAddresses",
            f"kube-proxy {version} does not know {PRIMARY}, and would exit. List the nodes' ranges.",
            "kubernetesVersion",
        )
    outside = [pods for pods in config.pod_cidr if not any(addresses.contains(each, pods) for each in ranges)]
    is_judged = not (proxy.masquerade_all or config.follows_another_cni)
    if ranges and outside and is_judged and _detection_mode(config) == "ClusterCIDR":
        yield warning(
            "kubeProxy.clusterCidr",
            f"does not hold podCidr {outside[0]}, so kube-proxy masquerades those pods, and a Service's backends see "
            "the node's address. Remove it to follow podCidr.",
            "podCidr",
        )


def _periods(config: ClusterSettings) -> Iterator[Problem]:
    proxy = config.kube_proxy
    longest, shortest = proxy.sync_period or "30s", proxy.min_sync_period or "1s"
    if proxy_flags.seconds_in(shortest) > proxy_flags.seconds_in(longest):
        yield error(
            "kubeProxy.minSyncPeriod",
            f"{shortest} is longer than syncPeriod {longest}, and kube-proxy would exit. Lower it, or raise that.",
            "kubeProxy.syncPeriod",
        )


def _extra_flags(config: ClusterSettings) -> Iterator[Problem]:
    proxy, version = config.kube_proxy, config.kubernetes_version
    idle = ["ipvsScheduler"] if proxy.ipvs_scheduler and proxy.mode != "ipvs" else []
    for name in proxy.extra_flags:
        flag = proxy_flags.FLAGS[name]
        if proxy.mode not in flag.modes:
            idle.append(f"extraFlags.{name}")
        elif version < flag.since:
            yield error(
                f"kubeProxy.extraFlags.{name}",
                f"kube-proxy {version} has no such flag, and would exit. Remove it, or use Kubernetes "
                f"1.{flag.since[1]} or later.",
                "kubernetesVersion",
            )
    for key in idle:
        yield warning(f"kubeProxy.{key}", f"has no effect, since mode is {proxy.mode}. Remove it.", "kubeProxy")


def _detection_mode(config: ClusterSettings) -> str:
    return (proxy_options.pod_traffic(config) | config.kube_proxy.extra_flags).get("detect-local-mode", "ClusterCIDR")


def _detection(config: ClusterSettings) -> Iterator[Problem]:
    given, mode = config.kube_proxy.extra_flags, _detection_mode(config)
    needed = proxy_flags.DETECTED_BY.get(mode)
    if needed and needed not in proxy_options.pod_traffic(config) | given:
        yield error(
            "kubeProxy.extraFlags.detect-local-mode", f"{mode} needs {needed}, and kube-proxy would exit. Add that."
        )
    idle = [f"extraFlags.{name}" for name in proxy_flags.DETECTED_BY.values() if name in given and name != needed]
    idle += ["clusterCidr"] if config.kube_proxy.cluster_cidr and mode != "ClusterCIDR" else []
    for key in idle:
        yield warning(f"kubeProxy.{key}", f"has no effect, since detect-local-mode is {mode}. Remove it.", "kubeProxy")
