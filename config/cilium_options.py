"""The data of Cilium's ConfigMap. Typed settings own some keys; `extraConfig` may add or override the rest."""

import json
from collections.abc import Iterable

from eyewall.config import addresses, names
from eyewall.config.model import ClusterSettings

# Typhoon's choices, written out so that a new default in Cilium does not change a running cluster.
_BASELINE = {
    "bpf-lb-external-clusterip": "true",
    "bpf-lb-map-max": "65536",
    "bpf-map-dynamic-size-ratio": "0.0025",
    "bpf-policy-map-max": "16384",
    "cilium-endpoint-gc-interval": "5m0s",
    "cni-log-file": f"{names.CILIUM_RUN_DIR}/cilium-cni.log",
    "debug": "false",
    "enable-bpf-clock-probe": "true",
    "enable-endpoint-health-checking": "true",
    "enable-health-checking": "true",
    "enable-k8s-networkpolicy": "true",
    "enable-l2-neigh-discovery": "true",
    "enable-l7-proxy": "true",
    "enable-metrics": "true",
    "enable-policy": "default",
    "enable-well-known-identities": "false",
    "enable-xt-socket-fallback": "true",
    "external-envoy-proxy": "false",
    "identity-allocation-mode": "crd",
    "install-iptables-rules": "true",
    "monitor-aggregation": "medium",
    "monitor-aggregation-flags": "all",
    "monitor-aggregation-interval": "5s",
    "nodes-gc-interval": "5m0s",
    "preallocate-bpf-maps": "false",
    "remove-cilium-node-taints": "true",
    "set-cilium-is-up-condition": "true",
    "write-cni-conf-when-ready": f"{names.CILIUM_CNI_CONF_MOUNT}/05-cilium.conflist",
}

_KEYS_BY_SETTING = {
    "clusterName": "cluster-name",
    "podCidr": "enable-ipv4 enable-ipv6 cluster-pool-ipv4-cidr cluster-pool-ipv6-cidr",
    "apiserver": "k8s-api-server k8s-kubeconfig-path",
    "cilium.clusterId": "cluster-id",
    "cilium.kubeProxyReplacement": "kube-proxy-replacement kube-proxy-replacement-healthz-bind-address bpf-lb-sock "
    "enable-node-port enable-host-port enable-external-ips enable-session-affinity enable-health-check-nodeport",
    "cilium.routingMode": "routing-mode",
    "cilium.nativeRoutingCidr": "ipv4-native-routing-cidr ipv6-native-routing-cidr",
    "cilium.autoDirectNodeRoutes": "auto-direct-node-routes",
    "cilium.tunnelProtocol": "tunnel-protocol",
    "cilium.tunnelPort": "tunnel-port",
    "cilium.encryption": "enable-wireguard",
    "cilium.mtu": "mtu",
    "cilium.devices": "devices",
    "cilium.ipam": "ipam k8s-require-ipv4-pod-cidr k8s-require-ipv6-pod-cidr",
    "cilium.nodeMaskSize": "cluster-pool-ipv4-mask-size",
    "cilium.nodeMaskSizeIpv6": "cluster-pool-ipv6-mask-size",
    "cilium.masquerade": "enable-ipv4-masquerade enable-bpf-masquerade",
    "cilium.masqueradeIpv6": "enable-ipv6-masquerade",
    "cilium.legacyHostRouting": "enable-host-legacy-routing",
    "cilium.loadBalancer.mode": "bpf-lb-mode node-port-mode",
    "cilium.loadBalancer.algorithm": "bpf-lb-algorithm node-port-algorithm",
    "cilium.socketLbHostNamespaceOnly": "bpf-lb-sock-hostns-only",
    "cilium.l2Announcements.enable": "enable-l2-announcements",
    "cilium.bgpControlPlane": "enable-bgp-control-plane bgp-secrets-namespace",
    "cilium.hubble.enable": "enable-hubble hubble-listen-address hubble-socket-path hubble-disable-tls "
    "hubble-tls-cert-file hubble-tls-key-file hubble-tls-client-ca-files",
    "cilium.hubble.metrics": "hubble-metrics hubble-metrics-server",
    "cilium.apiServerUrls": "k8s-api-server-urls",
    "cilium.apiClientQps": "k8s-client-qps",
    "cilium.apiClientBurst": "k8s-client-burst",
    "cilium.cniExclusive": "cni-exclusive",
    "cilium.cgroupRoot": "cgroup-root",
    "cilium.privileged": "procfs",
}
# The setting that owns each key.
OWNED_KEYS = {key: setting for setting, keys in _KEYS_BY_SETTING.items() for key in keys.split()}
# Keys that probes, ports, mounts, rights or monitors rely on, and that no setting changes.
FIXED_KEYS = frozenset(
    """agent-health-port bpf-root cilium-pod-labels cilium-pod-namespace config-dir config-sources k8s-namespace
    operator-api-serve-addr operator-prometheus-serve-addr prometheus-serve-addr proxy-prometheus-port socket-path
    state-dir""".split()
)

Options = dict[str, str | int | bool | None]


def cilium_options(config: ClusterSettings, *, serve_node_health: bool = True) -> dict[str, str]:
    """Return the ConfigMap's data. `serve_node_health=False` leaves the health ports to a running kube-proxy."""
    typed = {
        **_wiring(config),
        **_addressing(config),
        **_routing(config),
        **_services(config, serve_node_health and config.cilium_serves_node_health),
        **_hubble(config),
    }
    written = {key: json.dumps(value) if isinstance(value, int) else value for key, value in typed.items()}
    options = {**_BASELINE, **{key: value for key, value in written.items() if value}, **config.cilium.extra_config}
    return dict(sorted(options.items()))


def loopback(config: ClusterSettings) -> str:
    """The address on which agent and operator answer their probes."""
    return "127.0.0.1" if 4 in config.families else "::1"


def _spaced(items: Iterable[object]) -> str:
    return " ".join(map(str, items))


def _wiring(config: ClusterSettings) -> Options:
    cilium = config.cilium
    urls = [
        f"https://{addresses.join_host_port(s.host, s.port or names.APISERVER_PORT)}" for s in cilium.api_server_urls
    ]
    own_config_map = [{"kind": "config-map", "namespace": names.NAMESPACE, "name": names.CILIUM}]
    return {
        "cluster-name": config.cluster_name,
        "cluster-id": cilium.cluster_id,
        "agent-health-port": names.CILIUM_AGENT_HEALTH_PORT,
        "operator-api-serve-addr": addresses.join_host_port(loopback(config), names.CILIUM_OPERATOR_HEALTH_PORT),
        "prometheus-serve-addr": f":{names.CILIUM_AGENT_METRICS_PORT}",
        "operator-prometheus-serve-addr": f":{names.CILIUM_OPERATOR_METRICS_PORT}",
        "proxy-prometheus-port": names.CILIUM_ENVOY_METRICS_PORT,
        # The operator lifts a node's taint once it finds an agent there, and looks for the chart's label by default.
        "cilium-pod-labels": names.selector_of(names.CILIUM_AGENT_SELECTOR),
        # Dynamic configuration watches the chart's ConfigMap name by default.
        "config-sources": json.dumps(own_config_map, separators=(",", ":")) if cilium.version >= (1, 17) else None,
        # From 1.17 this is off unless it is written, and a pod could then send from any address.
        "enable-source-ip-verification": cilium.version >= (1, 17) or None,
        "cni-exclusive": cilium.cni_exclusive,
        "cgroup-root": cilium.cgroup_root,
        "procfs": None if cilium.privileged else names.CILIUM_PROC_MOUNT,
        "k8s-api-server-urls": _spaced(urls),
        "k8s-client-qps": cilium.api_client_qps,
        "k8s-client-burst": cilium.api_client_burst or (cilium.api_client_qps and 2 * cilium.api_client_qps),
    }


def _addressing(config: ClusterSettings) -> Options:
    options: Options = {"ipam": config.cilium.ipam}
    for family in (4, 6):
        pools = addresses.of_family(config.pod_cidr, family)
        options[f"enable-ipv{family}"] = bool(pools)
        if pools and config.cilium.ipam == "cluster-pool":
            options[f"cluster-pool-ipv{family}-cidr"] = _spaced(pools)
            options[f"cluster-pool-ipv{family}-mask-size"] = config.node_mask_size(family)
        elif pools:
            options[f"k8s-require-ipv{family}-pod-cidr"] = True
    return options


def _routing(config: ClusterSettings) -> Options:
    cilium = config.cilium
    options: Options = {
        "routing-mode": cilium.routing_mode,
        "tunnel-protocol": cilium.tunnel_protocol,
        "tunnel-port": cilium.tunnel_port,
        "auto-direct-node-routes": cilium.auto_direct_node_routes,
        "enable-bpf-masquerade": config.masquerade == "bpf" and any(map(config.masquerades, config.families)),
        "enable-host-legacy-routing": cilium.legacy_host_routing or None,
        "enable-wireguard": cilium.encryption == "wireguard" or None,
        # Otherwise DNS that passes the proxy leaves from the node's address, and is not encrypted.
        "dnsproxy-enable-transparent-mode": cilium.encryption == "wireguard" or None,
        "mtu": cilium.mtu,
        "devices": _spaced(cilium.devices),
    }
    for family in (4, 6):
        options[f"enable-ipv{family}-masquerade"] = config.masquerades(family)
        options[f"ipv{family}-native-routing-cidr"] = _spaced(addresses.of_family(cilium.native_routing_cidr, family))
    if config.families == (6,) and cilium.version >= (1, 18):
        options["underlay-protocol"] = "ipv6"
    return options


def _services(config: ClusterSettings, serve_node_health: bool) -> Options:
    cilium, mode = config.cilium, config.kube_proxy_replacement
    options: Options = {
        "kube-proxy-replacement": mode == "full",
        "bpf-lb-sock": mode != "off",
        "bpf-lb-sock-hostns-only": (cilium.socket_lb_host_namespace_only and mode != "off") or None,
        # Two programs cannot bind one health port, so they stay kube-proxy's for as long as it runs.
        "enable-health-check-nodeport": serve_node_health,
        "kube-proxy-replacement-healthz-bind-address": f":{names.NODE_HEALTH_PORT}" if serve_node_health else None,
        "enable-l2-announcements": cilium.l2_announcements.enable or None,
        "enable-bgp-control-plane": cilium.bgp_control_plane or None,
        "bgp-secrets-namespace": names.NAMESPACE if cilium.bgp_control_plane else None,
    }
    if mode == "hybrid" and config.cilium_serves_node_ports:
        features = ("enable-node-port", "enable-host-port", "enable-external-ips", "enable-session-affinity")
        options |= dict.fromkeys(features, True)
    if config.cilium_serves_node_ports:
        options["bpf-lb-mode"] = cilium.load_balancer.mode
        options["bpf-lb-algorithm"] = cilium.load_balancer.algorithm
        if cilium.dsr_over_geneve:
            options["bpf-lb-dsr-dispatch"] = "geneve"
    return options


def _hubble(config: ClusterSettings) -> Options:
    hubble = config.cilium.hubble
    if not hubble.enable:
        return {"enable-hubble": False}
    prefer_ipv6 = "prefer-ipv6" if config.cilium.version >= (1, 20) else "hubble-prefer-ipv6"
    return {
        prefer_ipv6: config.families == (6,) or None,
        "enable-hubble": True,
        "hubble-socket-path": f"{names.CILIUM_RUN_DIR}/hubble.sock",
        "hubble-listen-address": f":{names.HUBBLE_PORT}",
        # Without certificates the listener stays closed. Without TLS it would show every flow to anyone.
        "hubble-disable-tls": False,
        "hubble-tls-cert-file": f"{names.HUBBLE_TLS_DIR}/server.crt",
        "hubble-tls-key-file": f"{names.HUBBLE_TLS_DIR}/server.key",
        "hubble-tls-client-ca-files": f"{names.HUBBLE_TLS_DIR}/client-ca.crt",
        "hubble-metrics": _spaced(hubble.metrics),
        "hubble-metrics-server": f":{names.HUBBLE_METRICS_PORT}" if hubble.metrics else None,
    }
