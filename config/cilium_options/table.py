"""Every key of Cilium's ConfigMap that Eyewall writes, guards or converts, each in one row.

docs/contributing.md shows how to add one. In a row's functions, `c` is the cluster's settings.
"""

import json
from collections.abc import Callable, Iterable
from ipaddress import IPv4Network, IPv6Network
from typing import TYPE_CHECKING

from eyewall.config import cilium_keys, constants
from eyewall.config.chaining_modes import is_chained
from eyewall.config.cilium_options import chaining, envoy, routes
from eyewall.config.cilium_options.option import Needs, Option, Refused, Warned
from eyewall.config.names import selector_of

if TYPE_CHECKING:
    from eyewall.config.model import ClusterSettings

REPLACEMENT = "cilium.kubeProxyReplacement"
MODE_SETTINGS = (REPLACEMENT, "kubeProxy.enable", "kubeProxy.external")
_HUBBLE = "cilium.hubble.enable"
# The value of a key that belongs to a setting, but is never written.
_NEVER = ""
_NODE_PORTS = Needs(lambda c: c.cilium_serves_node_ports, "only full replacement serves NodePorts here", MODE_SETTINGS)

NEW_CLUSTER = "Build a new cluster and move the workloads."
MIXED_NODES = Refused(
    "Updated nodes cannot exchange pod traffic with the others until the rollout ends.",
    "Open the firewall for the new setting, and change it in a maintenance window with rollout.maxUnavailable: 100%.",
)
_MASK = Refused("Nodes keep the blocks that they have, and new blocks can overlap them.", NEW_CLUSTER)
_IDENTITY = Refused(
    "Running pods keep their old security identities, and policies drop their traffic.",
    "Change it in a maintenance window, then restart every pod.",
)
_NODE_RANGE = Refused("Running pods keep addresses that their node no longer routes.", "Drain each node as it updates.")
CONNECTIONS = Warned("Open connections through Services can break as each node updates.")
MTU = Warned("Large packets can be dropped between nodes that disagree. Recreate pods that keep the old MTU.")
CGROUP = Warned("Unless the nodes' cgroup2 root is mounted at cgroupRoot, Cilium cannot balance Services in sockets.")
_NEW_PODS = Warned("Running pods keep the old behaviour until they are recreated.")
_OUTBOUND = Warned("Open connections from pods to the outside can break as each node updates.")
_ENCRYPTION = "Traffic between an updated node and the others can drop until the rollout ends."


def _of_family(ranges: Iterable[IPv4Network | IPv6Network], family: int) -> list[IPv4Network | IPv6Network]:
    return [network for network in ranges if network.version == family]


def _pool(c: "ClusterSettings", family: int) -> list[IPv4Network | IPv6Network]:
    return _of_family(c.pod_cidr, family) if c.cilium.ipam == "cluster-pool" else []


def _waits_for_block(c: "ClusterSettings", family: int) -> bool | None:
    return (c.cilium.ipam == "kubernetes" and family in c.families) or None


def _with_wireguard(c: "ClusterSettings") -> bool | None:
    return c.cilium.encryption == "wireguard" or None


def _in_hybrid_mode(c: "ClusterSettings") -> bool | None:
    return c.kube_proxy_replacement == "hybrid" or None


def _with_hubble(value: str) -> Callable[["ClusterSettings"], str | None]:
    return lambda c: value if c.cilium.hubble.enable else None


def _hubble_metrics(c: "ClusterSettings") -> tuple[str, ...]:
    return c.cilium.hubble.metrics if c.cilium.hubble.enable else ()


def _hubble_over_ipv6(c: "ClusterSettings") -> bool | None:
    return (c.cilium.hubble.enable and c.families == (6,)) or None


def _operator_health_address(c: "ClusterSettings") -> str:
    host = f"[{c.loopback}]" if ":" in c.loopback else c.loopback
    return f"{host}:{c.names.cilium.operator_health_port}"


def _is_upstream(c: "ClusterSettings") -> bool:
    return c.cilium_naming == "upstream"


def _proxies_dns_transparently(c: "ClusterSettings") -> bool | None:
    if is_chained(c.cilium.chaining.mode):
        # Cilium leaves this mode off in a chain, where another plugin has rules for the pods' traffic too.
        return None
    return _with_wireguard(c) or (_is_upstream(c) and not is_chained(c.cilium.chaining_mode)) or None


def _taints_nodes_without_an_agent(c: "ClusterSettings") -> bool | None:
    """Only an operator that also lifts the taint may set it."""
    lifts = c.cilium.extra_config.get("remove-cilium-node-taints", "true").strip() in cilium_keys.TRUE_WORDS
    return (_is_upstream(c) and lifts) or None


def _own_config_map(c: "ClusterSettings") -> str | None:
    if c.reads_node_configs:
        # `cilium-dbg build-config` then writes the key, with each node's own sources.
        return None
    source = {"kind": "config-map", "namespace": constants.NAMESPACE, "name": c.names.cilium.config_map}
    return json.dumps([source], separators=(",", ":"))


OPTIONS = (
    # Identity and the API server.
    Option(
        "cluster-name",
        "clusterName",
        write_default=True,
        chart={"cluster.name": "default"},
        agent_default="default",
        change=_IDENTITY,
        raw="must-agree",
    ),
    Option(
        "cluster-id",
        "cilium.clusterId",
        write_default=True,
        chart={"cluster.id": 0},
        agent_default="0",
        change=_IDENTITY,
        raw="must-agree",
    ),
    Option(
        "identity-allocation-mode",
        value="crd",
        chart={"identityAllocationMode": "crd"},
        agent_default="crd",
        change=Refused(
            "Updated agents do not know the other agents' identities, and policies drop traffic.",
            "Migrate through Cilium's double-write modes, one step an update.",
        ),
    ),
    Option(
        "max-connected-clusters",
        chart={"clustermesh.maxConnectedClusters": 255},
        agent_default="255",
        change=Refused(
            "It sets the layout of every security identity, and Cilium supports it only at install.", NEW_CLUSTER
        ),
    ),
    Option("k8s-api-server", "apiserver", _NEVER, raw="must-agree"),
    Option("k8s-kubeconfig-path", "apiserver", _NEVER, raw="must-agree"),
    Option(
        "k8s-api-server-urls",
        "cilium.apiServerUrls",
        lambda c: c.cilium.failover_urls,
        since=(1, 18),
        chart={"k8s.apiServerURLs": None},
        change=Warned("Agents lose the API server unless each address answers and its certificate covers it."),
        raw="must-agree",
    ),
    Option("k8s-client-qps", "cilium.apiClientQps", chart={"k8sClientRateLimit.qps": None}),
    Option(
        "k8s-client-burst",
        "cilium.apiClientBurst",
        lambda c: c.cilium.api_client_burst or 2 * (c.cilium.api_client_qps or 0) or None,
        chart={"k8sClientRateLimit.burst": None},
    ),
    # Addresses.
    Option("enable-ipv4", "podCidr", lambda c: 4 in c.families, chart={"ipv4.enabled": True}, raw="must-agree"),
    Option("enable-ipv6", "podCidr", lambda c: 6 in c.families, chart={"ipv6.enabled": False}, raw="must-agree"),
    Option(
        "ipam",
        "cilium.ipam",
        write_default=True,
        chart={"ipam.mode": "cluster-pool"},
        agent_default="cluster-pool",
        change=Refused("Nodes get other blocks than their pods use, which can break workloads for good.", NEW_CLUSTER),
        raw="must-agree",
    ),
    Option(
        "cluster-pool-ipv4-cidr",
        "podCidr",
        lambda c: _pool(c, 4),
        chart={"ipam.operator.clusterPoolIPv4PodCIDRList": "10.0.0.0/8"},
        raw="must-agree",
    ),
    Option(
        "cluster-pool-ipv6-cidr",
        "podCidr",
        lambda c: _pool(c, 6),
        chart={"ipam.operator.clusterPoolIPv6PodCIDRList": "fd00::/104"},
        raw="must-agree",
    ),
    Option(
        "cluster-pool-ipv4-mask-size",
        "cilium.nodeMaskSize",
        lambda c: _pool(c, 4) and c.node_mask_size(4),
        chart={"ipam.operator.clusterPoolIPv4MaskSize": 24},
        change=_MASK,
        raw="must-agree",
    ),
    Option(
        "cluster-pool-ipv6-mask-size",
        "cilium.nodeMaskSizeIpv6",
        lambda c: _pool(c, 6) and c.node_mask_size(6),
        chart={"ipam.operator.clusterPoolIPv6MaskSize": 120},
        change=_MASK,
        raw="must-agree",
    ),
    Option(
        "k8s-require-ipv4-pod-cidr",
        "cilium.ipam",
        lambda c: _waits_for_block(c, 4),
        chart={"k8s.requireIPv4PodCIDR": False},
        raw="must-agree",
    ),
    Option(
        "k8s-require-ipv6-pod-cidr",
        "cilium.ipam",
        lambda c: _waits_for_block(c, 6),
        chart={"k8s.requireIPv6PodCIDR": False},
        raw="must-agree",
    ),
    Option("ipv4-range", agent_default="auto", change=_NODE_RANGE),
    Option("ipv6-range", agent_default="auto", change=_NODE_RANGE),
    # Routing.
    Option(
        "routing-mode",
        "cilium.routingMode",
        write_default=True,
        chart={"routingMode": "tunnel"},
        agent_default="tunnel",
        change=MIXED_NODES,
        raw="must-agree",
    ),
    Option(
        "tunnel-protocol",
        "cilium.tunnelProtocol",
        write_default=True,
        chart={"tunnelProtocol": "vxlan"},
        change=MIXED_NODES,
        raw="must-agree",
    ),
    Option(
        "tunnel-port",
        "cilium.tunnelPort",
        write_default=True,
        chart={"tunnelPort": 0},
        change=MIXED_NODES,
        raw="must-agree",
    ),
    Option(
        "underlay-protocol",
        value=lambda c: "ipv6" if c.families == (6,) else None,
        since=(1, 18),
        chart={"underlayProtocol": None},
        change=MIXED_NODES,
    ),
    Option(
        "auto-direct-node-routes",
        "cilium.autoDirectNodeRoutes",
        write_default=True,
        chart={"autoDirectNodeRoutes": False},
        agent_default="false",
        change=Refused(
            "Nodes stop keeping routes to each other's pods.",
            "Have the network or BGP route every node's block first.",
            when="turned-off",
        ),
        raw="must-agree",
    ),
    Option(
        "ipv4-native-routing-cidr",
        "cilium.nativeRoutingCidr",
        lambda c: _of_family(c.cilium.native_routing_cidr, 4),
        chart={"ipv4NativeRoutingCIDR": None},
        change=_OUTBOUND,
        raw="must-agree",
    ),
    Option(
        "ipv6-native-routing-cidr",
        "cilium.nativeRoutingCidr",
        lambda c: _of_family(c.cilium.native_routing_cidr, 6),
        chart={"ipv6NativeRoutingCIDR": None},
        raw="must-agree",
    ),
    Option(
        "enable-ipv4-masquerade",
        "cilium.masquerade",
        lambda c: c.masquerades(4),
        chart={"enableIPv4Masquerade": True},
        change=_OUTBOUND,
        raw="must-agree",
    ),
    Option(
        "enable-ipv6-masquerade",
        "cilium.masqueradeIpv6",
        lambda c: c.masquerades(6),
        chart={"enableIPv6Masquerade": True},
        change=_OUTBOUND,
        raw="must-agree",
    ),
    Option(
        "enable-bpf-masquerade",
        "cilium.masquerade",
        lambda c: c.masquerade == "bpf" and any(map(c.masquerades, c.families)),
        chart={"bpf.masquerade": False},
        raw="must-agree",
    ),
    Option(
        "enable-host-legacy-routing",
        "cilium.legacyHostRouting",
        chart={"bpf.hostLegacyRouting": None},
        change=Warned("Pod traffic starts or stops passing the host's own firewall, which can break open connections."),
        raw="must-agree",
    ),
    Option("mtu", "cilium.mtu", chart={"MTU": 0}, agent_default="detected", change=MTU, raw="must-agree"),
    Option(
        "devices",
        "cilium.devices",
        chart={"devices": None},
        agent_default="detected",
        change=Warned("A device that is left out no longer serves NodePorts or masquerades."),
    ),
    Option(
        "enable-wireguard",
        "cilium.encryption",
        _with_wireguard,
        change=Warned(f"{_ENCRYPTION} WireGuard needs its UDP port open between all nodes."),
        raw="must-agree",
    ),
    # Otherwise DNS that passes the proxy leaves from the node's address, and is not encrypted.
    Option(
        "dnsproxy-enable-transparent-mode",
        value=_proxies_dns_transparently,
        chart={"dnsProxy.enableTransparentMode": True},
    ),
    Option("enable-ipsec", agent_default="false", change=Warned(_ENCRYPTION)),
    # From 1.17 this is off unless it is written, and a pod could then send from any address.
    Option(
        "enable-source-ip-verification", value="true", since=(1, 17), chart={"daemon.enableSourceIPVerification": True}
    ),
    Option(
        "datapath-mode",
        chart={"bpf.datapathMode": "veth"},
        agent_default="veth",
        change=Refused(
            "Running pods keep devices of the old kind, which updated agents cannot manage, so those pods lose their "
            "network or the agent does not start.",
            "Change it in a maintenance window, and reboot each node as its agent updates.",
        ),
    ),
    Option(
        "restore",
        agent_default="true",
        change=Refused(
            "An agent that starts forgets its node's pods, which have no network until they are recreated.",
            "Leave it on. Otherwise restart every pod of a node after each restart of its agent.",
            when="turned-off",
        ),
    ),
    *chaining.OPTIONS,
    Option("enable-bbr", chart={"bandwidthManager.bbr": False}, agent_default="false", change=_NEW_PODS),
    Option("enable-ipv4-big-tcp", chart={"enableIPv4BIGTCP": False}, agent_default="false", change=_NEW_PODS),
    Option("enable-ipv6-big-tcp", chart={"enableIPv6BIGTCP": False}, agent_default="false", change=_NEW_PODS),
    Option(
        "enable-bpf-clock-probe",
        value=lambda c: not _is_upstream(c),
        chart={"bpfClockProbe": False},
        agent_default="false",
        change=Warned("Agents misread the age of tracked connections, and can drop them."),
    ),
    # Services.
    Option(
        "kube-proxy-replacement",
        REPLACEMENT,
        lambda c: c.kube_proxy_replacement == "full",
        chart={"kubeProxyReplacement": False},
        change=CONNECTIONS,
        raw="must-agree",
    ),
    Option(
        "bpf-lb-sock",
        REPLACEMENT,
        lambda c: c.kube_proxy_replacement != "off",
        chart={"socketLB.enabled": False},
        raw="must-agree",
    ),
    Option(
        "enable-node-port",
        REPLACEMENT,
        _in_hybrid_mode,
        until=(1, 18),
        chart={"nodePort.enabled": False},
        raw="must-agree",
    ),
    Option(
        "enable-host-port",
        REPLACEMENT,
        _in_hybrid_mode,
        until=(1, 18),
        chart={"hostPort.enabled": False},
        raw="must-agree",
    ),
    Option(
        "enable-external-ips",
        REPLACEMENT,
        _in_hybrid_mode,
        until=(1, 18),
        chart={"externalIPs.enabled": False},
        raw="must-agree",
    ),
    Option(
        "enable-session-affinity",
        REPLACEMENT,
        _in_hybrid_mode,
        until=(1, 18),
        chart={"sessionAffinity": False},
        raw="must-agree",
    ),
    # Two programs cannot bind one health port, so these stay kube-proxy's for as long as it runs.
    Option(
        "enable-health-check-nodeport",
        REPLACEMENT,
        lambda c: c.cilium_serves_node_health,
        chart={"nodePort.enableHealthCheck": True},
        is_health_port=True,
        raw="must-agree",
    ),
    Option(
        "kube-proxy-replacement-healthz-bind-address",
        REPLACEMENT,
        lambda c: f":{constants.NODE_HEALTH_PORT}" if c.cilium_serves_node_health else None,
        chart={"kubeProxyReplacementHealthzBindAddr": None},
        is_health_port=True,
        raw="must-agree",
    ),
    Option(
        "bpf-lb-sock-hostns-only",
        "cilium.socketLbHostNamespaceOnly",
        needs=Needs(lambda c: c.kube_proxy_replacement != "off", "replacement is off", MODE_SETTINGS),
        chart={"socketLB.hostNamespaceOnly": False},
        agent_default="false",
        change=CONNECTIONS,
    ),
    Option(
        "bpf-lb-mode",
        "cilium.loadBalancer.mode",
        write_default=True,
        needs=_NODE_PORTS,
        chart={"loadBalancer.mode": "snat"},
        agent_default="snat",
        change=CONNECTIONS,
        raw="must-agree",
    ),
    Option(
        "bpf-lb-algorithm",
        "cilium.loadBalancer.algorithm",
        write_default=True,
        needs=_NODE_PORTS,
        chart={"loadBalancer.algorithm": "random"},
        agent_default="random",
        change=CONNECTIONS,
    ),
    # Older names of the last two, which would override them.
    Option("node-port-mode", "cilium.loadBalancer.mode", _NEVER, raw="must-agree"),
    Option("node-port-algorithm", "cilium.loadBalancer.algorithm", _NEVER, raw="must-agree"),
    Option(
        "bpf-lb-dsr-dispatch",
        value=lambda c: "geneve" if c.cilium_serves_node_ports and c.cilium.dsr_over_geneve else None,
        chart={"loadBalancer.dsrDispatch": "opt"},
    ),
    Option(
        "enable-l2-announcements",
        "cilium.l2Announcements.enable",
        chart={"l2announcements.enabled": False},
        agent_default="false",
        change=Warned("Load-balancer addresses are no longer announced on the nodes' network.", when="turned-off"),
        raw="must-agree",
    ),
    Option(
        "enable-bgp-control-plane",
        "cilium.bgpControlPlane",
        chart={"bgpControlPlane.enabled": False},
        agent_default="false",
        change=Warned("BGP sessions close, and the routes that they announced are withdrawn.", when="turned-off"),
        raw="must-agree",
    ),
    Option(
        "bgp-secrets-namespace",
        "cilium.bgpControlPlane",
        lambda c: constants.NAMESPACE if c.cilium.bgp_control_plane else None,
        raw="must-agree",
    ),
    # Hubble. Without certificates its listener stays closed; without TLS it would show every flow to anyone.
    Option("enable-hubble", _HUBBLE, write_default=True, chart={"hubble.enabled": True}, raw="must-agree"),
    Option("hubble-socket-path", _HUBBLE, _with_hubble(f"{constants.CILIUM_RUN_DIR}/hubble.sock"), raw="must-agree"),
    Option(
        "hubble-listen-address",
        _HUBBLE,
        lambda c: f":{c.names.hubble.port}" if c.cilium.hubble.enable else None,
        raw="must-agree",
    ),
    Option("hubble-disable-tls", _HUBBLE, _with_hubble("false"), raw="must-agree"),
    Option("hubble-tls-cert-file", _HUBBLE, _with_hubble(f"{constants.HUBBLE_TLS_DIR}/server.crt"), raw="must-agree"),
    Option("hubble-tls-key-file", _HUBBLE, _with_hubble(f"{constants.HUBBLE_TLS_DIR}/server.key"), raw="must-agree"),
    Option(
        "hubble-tls-client-ca-files",
        _HUBBLE,
        _with_hubble(f"{constants.HUBBLE_TLS_DIR}/client-ca.crt"),
        raw="must-agree",
    ),
    Option(
        "hubble-metrics",
        "cilium.hubble.metrics",
        _hubble_metrics,
        chart={"hubble.metrics.enabled": None},
        raw="must-agree",
    ),
    Option(
        "hubble-metrics-server",
        "cilium.hubble.metrics",
        lambda c: _hubble_metrics(c) and f":{c.names.hubble.metrics_port}",
        raw="must-agree",
    ),
    Option("hubble-prefer-ipv6", value=_hubble_over_ipv6, until=(1, 19), chart={"hubble.preferIpv6": False}),
    Option("prefer-ipv6", value=_hubble_over_ipv6, since=(1, 20), chart={"preferIpv6": False}),
    *envoy.OPTIONS,
    # Policies' Secrets. The rights follow these keys, also where `extraConfig` sets them.
    Option("enable-policy-secrets-sync", value=lambda c: c.syncs_policy_secrets or None, since=(1, 17)),
    Option("policy-secrets-only-from-secrets-namespace", value=lambda c: c.syncs_policy_secrets or None, since=(1, 17)),
    Option(
        "policy-secrets-namespace",
        value=lambda c: c.names.policy_secrets.namespace if c.syncs_policy_secrets else None,
        since=(1, 17),
    ),
    *routes.OPTIONS,
    # The node.
    Option(
        "cni-exclusive",
        "cilium.cniExclusive",
        write_default=True,
        chart={"cni.exclusive": True},
        change=Warned("While it is on, agents set other CNI configurations aside, such as Multus's or Istio's."),
    ),
    Option(
        "cgroup-root",
        "cilium.cgroupRoot",
        write_default=True,
        chart={"cgroup.hostRoot": "/run/cilium/cgroupv2"},
        change=CGROUP,
        raw="must-agree",
    ),
    Option(
        "procfs",
        "cilium.privileged",
        lambda c: None if c.cilium.privileged else constants.CILIUM_PROC_MOUNT,
        raw="must-agree",
    ),
    # What the pods' probes, ports, mounts and rights rely on.
    Option("agent-health-port", value=lambda c: c.names.cilium.agent_health_port, raw="refused"),
    Option("prometheus-serve-addr", value=lambda c: f":{c.names.cilium.agent_metrics_port}", raw="refused"),
    Option(
        "proxy-prometheus-port",
        value=lambda c: None if c.runs_envoy_daemon_set else c.cilium.envoy.metrics.open_port,
        raw="refused",
    ),
    Option("operator-api-serve-addr", value=_operator_health_address, raw="refused"),
    Option("operator-prometheus-serve-addr", value=lambda c: f":{c.names.cilium.operator_metrics_port}", raw="refused"),
    # The operator lifts a node's taint once it finds an agent there, and looks for the chart's label by default.
    Option("cilium-pod-labels", value=lambda c: selector_of(c.names.cilium.agent_selector), raw="refused"),
    # Dynamic configuration watches the chart's ConfigMap name by default.
    Option("config-sources", value=_own_config_map, since=(1, 17), raw="refused"),
    Option("bpf-root", raw="refused"),
    Option("cilium-pod-namespace", raw="refused"),
    Option("config-dir", raw="refused"),
    Option("k8s-namespace", raw="refused"),
    Option("socket-path", raw="refused"),
    Option("state-dir", raw="refused"),
    # Typhoon and the chart disagree on these, so they follow the naming.
    Option("bpf-lb-external-clusterip", value=lambda c: not _is_upstream(c), chart={"bpf.lbExternalClusterIP": False}),
    Option(
        "enable-l2-neigh-discovery",
        value=lambda c: not _is_upstream(c) or c.cilium.version < (1, 18),
        chart={"l2NeighDiscovery.enabled": None},
    ),
    Option(
        "envoy-xds-mode",
        value=lambda c: "ads" if _is_upstream(c) else None,
        since=(1, 20),
        chart={"envoy.xdsMode": None},
    ),
    Option("set-cilium-node-taints", value=_taints_nodes_without_an_agent, chart={"operator.setNodeTaints": True}),
    # The choices of both, written out so that a new default in Cilium does not change a running cluster.
    Option("bpf-lb-map-max", value="65536", chart={"bpf.lbMapMax": 65536}),
    Option("bpf-map-dynamic-size-ratio", value="0.0025", chart={"bpf.mapDynamicSizeRatio": 0.0025}),
    Option("bpf-policy-map-max", value="16384", chart={"bpf.policyMapMax": 16384}),
    Option("cilium-endpoint-gc-interval", value="5m0s", chart={"operator.endpointGCInterval": "5m0s"}),
    Option(
        "cni-log-file",
        value=f"{constants.CILIUM_RUN_DIR}/cilium-cni.log",
        chart={"cni.logFile": "/var/run/cilium/cilium-cni.log"},
    ),
    Option("debug", value="false", chart={"debug.enabled": False}),
    Option("enable-health-checking", value="true", chart={"healthChecking": True}),
    Option("enable-k8s-networkpolicy", value="true", chart={"k8sNetworkPolicy.enabled": True}),
    Option("enable-l7-proxy", value="true", chart={"l7Proxy": True}),
    Option("enable-metrics", value="true"),
    Option("enable-policy", value="default", chart={"policyEnforcementMode": "default"}),
    Option("enable-well-known-identities", value="false", chart={"wellKnownIdentities.enabled": False}),
    Option("enable-xt-socket-fallback", value="true", chart={"enableXTSocketFallback": True}),
    Option("external-envoy-proxy", value=lambda c: c.runs_envoy_daemon_set),
    Option("install-iptables-rules", value="true"),
    Option("monitor-aggregation", value="medium", chart={"bpf.monitorAggregation": "medium"}),
    Option("monitor-aggregation-flags", value="all", chart={"bpf.monitorFlags": "all"}),
    Option("monitor-aggregation-interval", value="5s", chart={"bpf.monitorInterval": "5s"}),
    Option("nodes-gc-interval", value="5m0s", chart={"operator.nodeGCInterval": "5m0s"}),
    Option("preallocate-bpf-maps", value="false", chart={"bpf.preallocateMaps": False}),
    Option("remove-cilium-node-taints", value="true", chart={"operator.removeNodeTaints": True}),
    Option("set-cilium-is-up-condition", value="true", chart={"operator.setNodeNetworkStatus": True}),
    Option("write-cni-conf-when-ready", value=f"{constants.CILIUM_CNI_CONF_MOUNT}/05-cilium.conflist"),
    # Keys that only `extraConfig` sets. `eyewall convert` carries the chart's value to them.
    Option("agent-not-ready-taint-key", chart={"agentNotReadyTaintKey": "node.cilium.io/agent-not-ready"}),
    Option("annotate-k8s-node", chart={"annotateK8sNode": False}),
    Option("api-rate-limit", chart={"apiRateLimit": None}),
    Option("arping-refresh-period", chart={"l2NeighDiscovery.refreshPeriod": "30s"}),
    Option("bgp-router-id-allocation-ip-pool", chart={"bgpControlPlane.routerIDAllocation.ipPool": None}),
    Option("bgp-router-id-allocation-mode", chart={"bgpControlPlane.routerIDAllocation.mode": "default"}),
    Option("bpf-auth-map-max", chart={"bpf.authMapMax": None}),
    Option("bpf-conntrack-accounting", chart={"bpf.ctAccounting": False}),
    Option("bpf-ct-global-any-max", chart={"bpf.ctAnyMax": None}),
    Option("bpf-ct-global-tcp-max", chart={"bpf.ctTcpMax": None}),
    Option("bpf-distributed-lru", chart={"bpf.distributedLRU.enabled": False}),
    Option("bpf-events-default-burst-limit", chart={"bpf.events.default.burstLimit": None}),
    Option("bpf-events-default-rate-limit", chart={"bpf.events.default.rateLimit": None}),
    Option("bpf-events-drop-enabled", chart={"bpf.events.drop.enabled": True}),
    Option("bpf-events-policy-verdict-enabled", chart={"bpf.events.policyVerdict.enabled": True}),
    Option("bpf-events-trace-enabled", chart={"bpf.events.trace.enabled": True}),
    Option("bpf-lb-acceleration", chart={"loadBalancer.acceleration": "disabled"}),
    Option("bpf-lb-algorithm-annotation", chart={"bpf.lbAlgorithmAnnotation": False}),
    Option("bpf-lb-maglev-hash-seed", chart={"maglev.hashSeed": None}),
    Option("bpf-lb-maglev-table-size", chart={"maglev.tableSize": None}),
    Option("bpf-lb-mode-annotation", chart={"bpf.lbModeAnnotation": False}),
    Option("bpf-lb-proto-diff", chart={"loadBalancer.protocolDifferentiation.enabled": True}),
    Option("bpf-lb-sock-terminate-pod-connections", chart={"socketLB.terminatePodConnections": None}),
    Option("bpf-lb-source-range-all-types", chart={"bpf.lbSourceRangeAllTypes": False}),
    Option("bpf-nat-global-max", chart={"bpf.natMax": None}),
    Option("bpf-neigh-global-max", chart={"bpf.neighMax": None}),
    Option("bpf-node-map-max", chart={"bpf.nodeMapMax": None}),
    Option("bpf-policy-map-pressure-metrics-threshold", chart={"bpf.policyMapPressureMetricsThreshold": None}),
    Option("bpf-policy-stats-map-max", chart={"bpf.policyStatsMapMax": 65536}),
    Option("cluster-health-port", chart={"clusterHealthPort": None}),
    Option("cni-uninstall", chart={"cni.uninstall": False}),
    Option("connectivity-probe-frequency-ratio", chart={"connectivityProbeFrequencyRatio": None}),
    Option("conntrack-gc-interval", chart={"conntrackGCInterval": None}),
    Option("conntrack-gc-max-interval", chart={"conntrackGCMaxInterval": None}),
    Option("crd-wait-timeout", chart={"crdWaitTimeout": None}),
    Option("debug-verbose", chart={"debug.verbose": None}),
    Option("default-lb-service-ipam", chart={"defaultLBServiceIPAM": "lbipam"}),
    Option("direct-routing-device", chart={"nodePort.directRoutingDevice": None}),
    Option("direct-routing-skip-unreachable", chart={"directRoutingSkipUnreachable": False}),
    Option("disable-endpoint-crd", chart={"disableEndpointCRD": False}),
    Option("disable-envoy-version-check", chart={"disableEnvoyVersionCheck": False}),
    Option("disable-external-ip-mitigation", chart={"bpf.disableExternalIPMitigation": False}),
    Option("disable-iptables-feeder-rules", chart={"disableIptablesFeederRules": None}),
    Option("dns-policy-unload-on-shutdown", chart={"dnsPolicyUnloadOnShutdown": False}),
    Option("dnsproxy-socket-linger-timeout", chart={"dnsProxy.socketLingerTimeout": 10}),
    Option("egress-gateway-policy-map-max", chart={"egressGateway.maxPolicyEntries": None}),
    Option(
        "egress-gateway-reconciliation-trigger-interval", chart={"egressGateway.reconciliationTriggerInterval": "1s"}
    ),
    Option("egress-masquerade-interfaces", chart={"egressMasqueradeInterfaces": None}),
    Option("enable-auto-protect-node-port-range", chart={"nodePort.autoProtectPortRange": True}),
    Option("enable-bandwidth-manager", chart={"bandwidthManager.enabled": False}),
    Option("enable-bbr-hostns-only", chart={"bandwidthManager.bbrHostNamespaceOnly": False}),
    Option("enable-bgp-control-plane-status-report", chart={"bgpControlPlane.statusReport.enabled": True}),
    Option("enable-bgp-legacy-origin-attribute", chart={"bgpControlPlane.legacyOriginAttribute.enabled": False}),
    Option("enable-bpf-tproxy", chart={"bpf.tproxy": False}),
    Option(
        "enable-cilium-endpoint-slice", chart={"ciliumEndpointSlice.enabled": False, "enableCiliumEndpointSlice": False}
    ),
    Option("enable-custom-calls", chart={"customCalls.enabled": False}),
    Option("enable-dynamic-source-lookup-nodeport", chart={"nodePort.enableDynamicSourceLookup": False}),
    Option("enable-egress-gateway", chart={"egressGateway.enabled": False}),
    Option("enable-encryption-strict-mode", chart={"encryption.strictMode.enabled": False}),
    Option("enable-encryption-strict-mode-egress", chart={"encryption.strictMode.egress.enabled": False}),
    Option("enable-encryption-strict-mode-ingress", chart={"encryption.strictMode.ingress.enabled": False}),
    Option("enable-endpoint-lockdown-on-policy-overflow", chart={"endpointLockdownOnMapOverflow": False}),
    Option("enable-endpoint-routes", chart={"endpointRoutes.enabled": False}),
    Option("enable-experimental-lb", chart={"loadBalancer.experimental": False}),
    Option("enable-health-check-loadbalancer-ip", chart={"nodePort.enableHealthCheckLoadBalancerIP": False}),
    Option("enable-high-scale-ipcache", chart={"highScaleIPcache.enabled": False}),
    Option("enable-host-firewall", chart={"hostFirewall.enabled": False}),
    Option("enable-hubble-open-metrics", chart={"hubble.metrics.enableOpenMetrics": False}),
    Option("enable-identity-mark", chart={"enableIdentityMark": True}),
    Option("enable-internal-traffic-policy", chart={"enableInternalTrafficPolicy": True}),
    Option("enable-ipv4-fragment-tracking", chart={"fragmentTracking": True}),
    Option("enable-k8s-endpoint-slice", chart={"enableK8sEndpointSlice": True}),
    Option("enable-k8s-terminating-endpoint", chart={"enableK8sTerminatingEndpoint": True}),
    Option("enable-l2-pod-announcements", chart={"l2podAnnouncements.enabled": False}),
    Option("enable-lb-ipam", chart={"enableLBIPAM": True}),
    Option(
        "enable-local-redirect-policy", chart={"localRedirectPolicies.enabled": False, "localRedirectPolicy": False}
    ),
    Option("enable-masquerade-to-route-source", chart={"enableMasqueradeRouteSource": False}),
    Option("enable-nat46x64-gateway", chart={"nat46x64Gateway.enabled": False}),
    Option("enable-no-service-endpoints-routable", chart={"enableNoServiceEndpointsRoutable": True}),
    Option("enable-node-ipam", chart={"nodeIPAM.enabled": False}),
    Option("enable-node-selector-labels", chart={"nodeSelectorLabels": False}),
    Option("enable-non-default-deny-policies", chart={"enableNonDefaultDenyPolicies": True}),
    Option("enable-pmtu-discovery", chart={"pmtuDiscovery.enabled": False}),
    Option("enable-runtime-device-detection", chart={"enableRuntimeDeviceDetection": True}),
    Option("enable-sctp", chart={"sctp.enabled": False}),
    Option("enable-service-topology", chart={"loadBalancer.serviceTopology": False}),
    Option("enable-svc-source-range-check", chart={"svcSourceRangeCheck": True}),
    Option("enable-tcx", chart={"bpf.enableTCX": True}),
    Option("enable-vtep", chart={"vtep.enabled": False}),
    Option("enable-wireguard-userspace-fallback", chart={"encryption.wireguard.userspaceFallback": False}),
    Option("encrypt-node", chart={"encryption.nodeEncryption": False}),
    Option(
        "encryption-strict-egress-allow-remote-node-identities",
        chart={"encryption.strictMode.egress.allowRemoteNodeIdentities": False},
    ),
    Option("encryption-strict-egress-cidr", chart={"encryption.strictMode.egress.cidr": None}),
    Option(
        "encryption-strict-mode-allow-remote-node-identities",
        chart={"encryption.strictMode.allowRemoteNodeIdentities": False},
    ),
    Option("encryption-strict-mode-cidr", chart={"encryption.strictMode.cidr": None}),
    Option("endpoint-policy-update-timeout", chart={"endpointPolicyUpdateTimeoutDuration": None}),
    Option("envoy-access-log-buffer-size", chart={"envoy.log.accessLogBufferSize": 4096}),
    Option("envoy-access-log-enabled", chart={"envoy.log.accessLogEnabled": True}),
    Option("envoy-base-id", chart={"envoy.baseID": 0}),
    Option("envoy-http-upstream-linger-timeout", chart={"envoy.httpUpstreamLingerTimeout": None}),
    Option("envoy-log", chart={"envoy.log.path": None}),
    Option("envoy-policy-restore-timeout", chart={"envoy.policyRestoreTimeoutDuration": None}),
    Option("force-device-detection", chart={"forceDeviceDetection": False}),
    Option("health-check-icmp-failure-threshold", chart={"healthCheckICMPFailureThreshold": 3}),
    Option("http-retry-count", chart={"envoy.httpRetryCount": 3}),
    Option("hubble-drop-events", chart={"hubble.dropEventEmitter.enabled": False}),
    Option("hubble-drop-events-interval", chart={"hubble.dropEventEmitter.interval": "2m"}),
    Option("hubble-drop-events-reasons", chart={"hubble.dropEventEmitter.reasons": "auth_required policy_denied"}),
    Option("hubble-event-buffer-capacity", chart={"hubble.eventBufferCapacity": None}),
    Option("hubble-event-queue-size", chart={"hubble.eventQueueSize": None}),
    Option("hubble-lost-event-send-interval", chart={"hubble.lostEventSendInterval": None}),
    Option("hubble-network-policy-correlation-enabled", chart={"hubble.networkPolicyCorrelation.enabled": True}),
    Option("hubble-redact-enabled", chart={"hubble.redact.enabled": False}),
    Option("hubble-redact-http-headers-allow", chart={"hubble.redact.http.headers.allow": None}),
    Option("hubble-redact-http-headers-deny", chart={"hubble.redact.http.headers.deny": None}),
    Option("hubble-redact-http-urlquery", chart={"hubble.redact.http.urlQuery": False}),
    Option("hubble-redact-http-userinfo", chart={"hubble.redact.http.userInfo": True}),
    Option("hubble-redact-kafka-apikey", chart={"hubble.redact.kafka.apiKey": None}),
    Option("hubble-skip-unknown-cgroup-ids", chart={"hubble.skipUnknownCGroupIDs": None}),
    Option("identity-change-grace-period", chart={"identityChangeGracePeriod": None}),
    Option("identity-gc-interval", chart={"operator.identityGCInterval": "15m0s"}),
    Option("identity-heartbeat-timeout", chart={"operator.identityHeartbeatTimeout": "30m0s"}),
    Option("identity-management-mode", chart={"identityManagementMode": "agent"}),
    Option("install-no-conntrack-iptables-rules", chart={"installNoConntrackIptablesRules": False}),
    Option("ip-tracing-option-type", chart={"bpf.monitorTraceIPOption": 0}),
    Option("ipam-cilium-node-update-rate", chart={"ipam.ciliumNodeUpdateRate": "15s"}),
    Option("iptables-lock-timeout", chart={"iptablesLockTimeout": None}),
    Option("iptables-random-fully", chart={"iptablesRandomFully": False}),
    Option("k8s-service-proxy-name", chart={"k8s.serviceProxyName": None}),
    Option("l2-announcements-lease-duration", chart={"l2announcements.leaseDuration": None}),
    Option("l2-announcements-renew-deadline", chart={"l2announcements.leaseRenewDeadline": None}),
    Option("l2-announcements-retry-period", chart={"l2announcements.leaseRetryPeriod": None}),
    Option("l2-pod-announcements-interface", chart={"l2podAnnouncements.interface": None}),
    Option("l2-pod-announcements-interface-pattern", chart={"l2podAnnouncements.interfacePattern": None}),
    Option("labels", chart={"labels": None}),
    Option("lb-reflector-wait-time", chart={"loadBalancer.reflectorWaitTime": None}),
    Option("log-system-load", chart={"logSystemLoad": False}),
    Option("lrp-address-matcher-cidrs", chart={"localRedirectPolicies.addressMatcherCIDRs": None}),
    Option("mesh-auth-enabled", chart={"authentication.enabled": None}),
    Option("mesh-auth-gc-interval", chart={"authentication.gcInterval": "5m0s"}),
    Option("mesh-auth-queue-size", chart={"authentication.queueSize": 1024}),
    Option("mesh-auth-rotated-identities-queue-size", chart={"authentication.rotatedIdentitiesQueueSize": 1024}),
    Option("metrics", chart={"prometheus.metrics": None}),
    Option("metrics-sampling-interval", chart={"debug.metricsSamplingInterval": "5m"}),
    Option("nat-map-stats-entries", chart={"nat.mapStatsEntries": 32}),
    Option("nat-map-stats-interval", chart={"nat.mapStatsInterval": "30s"}),
    Option("node-labels", chart={"nodeLabels": None}),
    Option("node-port-bind-protection", chart={"nodePort.bindProtection": True}),
    Option("node-port-range", chart={"nodePort.range": None}),
    Option("nodeport-addresses", chart={"nodePort.addresses": None}),
    Option("operator-k8s-client-burst", chart={"k8sClientRateLimit.operator.burst": None}),
    Option("operator-k8s-client-qps", chart={"k8sClientRateLimit.operator.qps": None}),
    Option("packetization-layer-pmtud-mode", chart={"pmtuDiscovery.packetizationLayerPMTUDMode": "blackhole"}),
    Option("policy-audit-mode", chart={"policyAuditMode": False}),
    Option("policy-cidr-match-mode", chart={"policyCIDRMatchMode": None}),
    Option("policy-default-local-cluster", chart={"clustermesh.policyDefaultLocalCluster": None}),
    Option("policy-deny-response", chart={"policyDenyResponse": "none"}),
    Option("pprof", chart={"pprof.enabled": False}),
    Option("pprof-address", chart={"pprof.address": "localhost"}),
    Option("pprof-port", chart={"pprof.port": 6060}),
    Option("proxy-cluster-max-connections", chart={"envoy.clusterMaxConnections": 1024}),
    Option("proxy-cluster-max-pending-requests", chart={"envoy.clusterMaxPendingRequests": 1024}),
    Option("proxy-cluster-max-requests", chart={"envoy.clusterMaxRequests": 1024}),
    Option("proxy-max-active-downstream-connections", chart={"envoy.maxGlobalDownstreamConnections": 50000}),
    Option("proxy-use-original-source-address", chart={"envoy.useOriginalSourceAddress": True}),
    Option("proxy-xff-num-trusted-hops-egress", chart={"envoy.xffNumTrustedHopsL7PolicyEgress": 0}),
    Option("proxy-xff-num-trusted-hops-ingress", chart={"envoy.xffNumTrustedHopsL7PolicyIngress": 0}),
    Option("service-no-backend-response", chart={"serviceNoBackendResponse": "reject"}),
    Option("skip-crd-creation", chart={"operator.skipCRDCreation": False}),
    Option("synchronize-k8s-nodes", chart={"synchronizeK8sNodes": True}),
    Option("tofqdns-dns-reject-response-code", chart={"dnsProxy.dnsRejectResponseCode": "refused"}),
    Option("tofqdns-enable-dns-compression", chart={"dnsProxy.enableDnsCompression": True}),
    Option("tofqdns-endpoint-max-ip-per-hostname", chart={"dnsProxy.endpointMaxIpPerHostname": None}),
    Option("tofqdns-idle-connection-grace-period", chart={"dnsProxy.idleConnectionGracePeriod": "0s"}),
    Option("tofqdns-max-deferred-connection-deletes", chart={"dnsProxy.maxDeferredConnectionDeletes": 10000}),
    Option("tofqdns-min-ttl", chart={"dnsProxy.minTtl": 0}),
    Option("tofqdns-pre-cache", chart={"dnsProxy.preCache": None}),
    Option("tofqdns-preallocate-identities", chart={"dnsProxy.preAllocateIdentities": True}),
    Option("tofqdns-proxy-port", chart={"dnsProxy.proxyPort": 0}),
    Option("tofqdns-proxy-response-max-delay", chart={"dnsProxy.proxyResponseMaxDelay": "100ms"}),
    Option("trace-sock", chart={"socketLB.tracing": None}),
    Option("tunnel-source-port-range", chart={"tunnelSourcePortRange": "0-0"}),
    Option("vlan-bpf-bypass", chart={"bpf.vlanBypass": None}),
    Option("vtep-cidr", chart={"vtep.cidr": None}),
    Option("vtep-endpoint", chart={"vtep.endpoint": None}),
    Option("vtep-mac", chart={"vtep.mac": None}),
    Option("vtep-mask", chart={"vtep.mask": None}),
    Option("wireguard-persistent-keepalive", chart={"encryption.wireguard.persistentKeepalive": "0s"}),
)
BY_KEY = {option.key: option for option in OPTIONS}
