"""For each fatal rule: Cilium settings that break it, and what the agent says as it stops."""

from tests.conformance.cases import RANGES

_NATIVE = {"routingMode": "native", "nativeRoutingCidr": "10.20.0.0/14"}
_FULL = {"kubeProxyReplacement": "full"}
_DSR = {**_FULL, "loadBalancer": {"mode": "dsr"}}
_IPTABLES = {"masquerade": "iptables"}


def _example(says, cilium=None, raw=None, **settings):
    return {**settings, "cilium": {**(cilium or {}), "extraConfig": raw or {}}}, says


EXAMPLES = {
    "bpf-masquerade-without-node-ports": _example(
        "BPF masquerade requires NodePort", {"kubeProxyReplacement": "off", "masquerade": "bpf"}
    ),
    "dsr-over-vxlan": _example("cannot be used with vxlan tunneling", _DSR),
    "direct-routes-with-a-tunnel": _example("cannot be used with tunneling", {"autoDirectNodeRoutes": True}),
    "no-native-ipv4-range": _example("configured with option --ipv4-native-routing-cidr", {"routingMode": "native"}),
    "no-native-ipv6-range": _example(
        "configured with option --ipv6-native-routing-cidr", {**_NATIVE, "masqueradeIpv6": True}, **RANGES["dual"]
    ),
    "wireguard-over-an-ipv6-tunnel": _example(
        "WireGuard requires an IPv4 underlay", {"encryption": "wireguard"}, **RANGES["ipv6"]
    ),
    "cluster-id-without-a-name": _example("cannot use default cluster name", {"clusterId": 7}),
    "cluster-id-too-high": _example("invalid cluster id 256", {"clusterId": 256}, clusterName="east"),
    "dsr-tunnel-without-geneve-dispatch": _example(
        "requires geneve dispatch", {**_DSR, "tunnelProtocol": "geneve"}, {"bpf-lb-dsr-dispatch": "opt"}
    ),
    "geneve-dispatch-without-geneve": _example(
        "requires geneve tunnel protocol", {**_DSR, **_NATIVE}, {"bpf-lb-dsr-dispatch": "geneve"}
    ),
    "masquerade-interfaces-with-bpf": _example(
        "BPF masquerade does not allow to specify devices", _FULL, {"egress-masquerade-interfaces": "eth0"}
    ),
    "route-source-with-bpf": _example(
        "BPF masquerading to route source", _FULL, {"enable-masquerade-to-route-source": True}
    ),
    "ip-masq-agent-without-bpf": _example(
        "BPF ip-masq-agent requires",
        _IPTABLES,
        {"enable-ip-masq-agent": True, "ip-masq-agent-config-path": "/var/run/cilium/ip-masq-agent"},
    ),
    "remote-node-masquerade-without-bpf": _example(
        "requires BPF masquerade to be enabled", _IPTABLES, {"enable-remote-node-masquerade": True}
    ),
    "egress-gateway-without-bpf": _example("egress gateway requires", _IPTABLES, {"enable-egress-gateway": True}),
    "ipv4-egress-gateway-without-bpf": _example(
        "egress gateway requires", _IPTABLES, {"enable-ipv4-egress-gateway": True}
    ),
    "no-conntrack-outside-its-mode": _example(
        "install-no-conntrack-iptables-rules requires",
        {**_NATIVE, **_FULL, **_IPTABLES},
        {"install-no-conntrack-iptables-rules": True},
    ),
    "l7-proxy-without-iptables": _example("L7 proxy requires iptables rules", raw={"install-iptables-rules": False}),
    "replacement-without-iptables": _example(
        "requires iptables rules", _FULL, {"install-iptables-rules": False, "enable-l7-proxy": False}
    ),
    "skip-unreachable-without-direct-routes": _example(
        "direct-routing-skip-unreachable cannot be enabled", raw={"direct-routing-skip-unreachable": True}
    ),
    "ipv6-underlay-without-ipv6": _example("but IPv6 is disabled", raw={"underlay-protocol": "ipv6"}),
    "map-ratio-out-of-range": _example("dynamic map size ratio", raw={"bpf-map-dynamic-size-ratio": "2.5"}),
    "unknown-aggregation": _example("invalid monitor aggregation level", raw={"monitor-aggregation": "high"}),
    "unknown-datapath-mode": _example("nvalid datapath mode", raw={"datapath-mode": "ipvlan"}),
    "unknown-identity-mode": _example("Invalid identity allocation mode", raw={"identity-allocation-mode": "etcd"}),
    "unknown-maglev-size": _example("supported values are", _FULL, {"bpf-lb-maglev-table-size": 16384}),
}


def settings_of(rule, base):
    settings = EXAMPLES[rule][0]
    return {**base, **settings, "cilium": {**base["cilium"], **settings["cilium"]}}
