"""Combinations that stop Cilium's agent. They are judged on the ConfigMap's data, so `extraConfig` counts too.

tests/conformance starts the real agent on an example of each rule. What does not stop it belongs elsewhere.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from eyewall.config import cilium_keys
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.cilium_options.table import MODE_SETTINGS
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error


class _Agent:
    """What the agent reads."""

    def __init__(self, config: ClusterSettings) -> None:
        self.config = config
        self.cilium = config.cilium
        self.version = config.cilium.version
        self.tunnels = config.cilium.routing_mode == "tunnel"
        self._options = cilium_options(config)
        self.bpf_masquerade = self.on("enable-bpf-masquerade")
        self.full = self.on("kube-proxy-replacement")
        self.dsr = self.text("bpf-lb-mode") in ("dsr", "hybrid")

    def text(self, key: str) -> str:
        """Empty for a raw key that this version does not read."""
        if key in self.cilium.extra_config and key not in cilium_keys.keys_of(self.version.series):
            return ""
        return self._options.get(key, "").strip()

    def on(self, key: str) -> bool:
        return self.text(key) in cilium_keys.TRUE_WORDS

    def off(self, key: str) -> bool:
        return self.text(key) in cilium_keys.FALSE_WORDS

    def number(self, key: str) -> float:
        """0 for a value of another type, which is reported as that."""
        try:
            return float(self.text(key))
        except ValueError:
            return 0

    def lacks_native_range(self, family: int) -> bool:
        needed = not self.tunnels and self.config.masquerades(family) and not self.on("enable-ip-masq-agent")
        return needed and not self.text(f"ipv{family}-native-routing-cidr")


class Rule(NamedTuple):
    setting: str
    broken: Callable[[_Agent], bool]
    cause: str
    """`{cilium}` stands for the Cilium settings."""
    fix: str
    related: tuple[str, ...] = ()


_MASQUERADE = ("cilium.masquerade", "cilium.masqueradeIpv6", "podCidr", *MODE_SETTINGS)
_ROUTING = ("cilium.routingMode", "cilium.tunnelProtocol")
_RAW = "cilium.extraConfig"


def _native_range(family: int) -> Rule:
    return Rule(
        "cilium.nativeRoutingCidr",
        lambda agent: agent.lacks_native_range(family),
        f"has no IPv{family} range while routing is native and masqueraded",
        "Set the range that your network routes, at least podCidr.",
        (*_ROUTING, *_MASQUERADE, _RAW),
    )


def _needs_bpf_masquerade(key: str) -> Rule:
    return Rule(
        f"{_RAW}.{key}",
        lambda agent: agent.on(key) and not agent.bpf_masquerade,
        "is true without BPF masquerade",
        "Set cilium.masquerade to bpf.",
        _MASQUERADE,
    )


def _egress_gateway(key: str) -> Rule:
    return Rule(
        f"{_RAW}.{key}",
        lambda agent: agent.on(key) and not (agent.bpf_masquerade and agent.config.masquerades(4)),
        "is true without BPF masquerade of IPv4",
        "Set cilium.masquerade to bpf.",
        _MASQUERADE,
    )


def _one_of(key: str, values: str, unlisted: str = "") -> Rule:
    """The agent also takes the `unlisted` values, at least in some minors."""
    return Rule(
        f"{_RAW}.{key}",
        lambda agent: agent.text(key).lower() not in ("", *values.split(), *unlisted.split()),
        "has a value that Cilium does not know",
        f"Use one of {', '.join(values.split())}.",
    )


RULES = {
    "bpf-masquerade-without-node-ports": Rule(
        "cilium.masquerade",
        lambda agent: agent.bpf_masquerade and not agent.config.cilium_serves_node_ports and agent.version < (1, 19),
        "is bpf with kube-proxy replacement off",
        "Use iptables.",
        _MASQUERADE,
    ),
    "dsr-over-vxlan": Rule(
        "cilium.loadBalancer.mode",
        lambda agent: agent.dsr and agent.tunnels and agent.cilium.tunnel_protocol == "vxlan",
        "is {cilium.load_balancer.mode} over a VXLAN tunnel",
        "Use native routing, the geneve tunnel or snat.",
        (*_ROUTING, *MODE_SETTINGS),
    ),
    "direct-routes-with-a-tunnel": Rule(
        "cilium.autoDirectNodeRoutes",
        lambda agent: agent.cilium.auto_direct_node_routes and agent.tunnels,
        "is true with a tunnel",
        "Set cilium.routingMode to native.",
        _ROUTING,
    ),
    "no-native-ipv4-range": _native_range(4),
    "no-native-ipv6-range": _native_range(6),
    "wireguard-over-an-ipv6-tunnel": Rule(
        "cilium.encryption",
        lambda agent: (
            agent.on("enable-wireguard")
            and agent.tunnels
            and agent.text("underlay-protocol") == "ipv6"
            and agent.version < (1, 19)
        ),
        "is wireguard over an IPv6 tunnel",
        "Use Cilium 1.19 or later.",
        ("podCidr", *_ROUTING),
    ),
    "cluster-id-without-a-name": Rule(
        "cilium.clusterId",
        lambda agent: agent.cilium.cluster_id > 0 and agent.config.cluster_name == "default",
        "is {cilium.cluster_id} with the name default",
        "Set clusterName.",
        ("clusterName",),
    ),
    "cluster-id-too-high": Rule(
        "cilium.clusterId",
        lambda agent: agent.cilium.cluster_id > 255 and agent.text("max-connected-clusters") != "511",
        "{cilium.cluster_id} is above 255",
        f"Lower it, or set max-connected-clusters to 511 in {_RAW}.",
        (_RAW,),
    ),
    "dsr-tunnel-without-geneve-dispatch": Rule(
        f"{_RAW}.bpf-lb-dsr-dispatch",
        lambda agent: agent.dsr and agent.tunnels and agent.text("bpf-lb-dsr-dispatch") in ("opt", "ipip"),
        "is not geneve while DSR runs over a tunnel",
        "Remove it.",
        ("cilium.loadBalancer.mode", *_ROUTING, *MODE_SETTINGS),
    ),
    "geneve-dispatch-without-geneve": Rule(
        f"{_RAW}.bpf-lb-dsr-dispatch",
        lambda agent: (
            agent.dsr and agent.text("bpf-lb-dsr-dispatch") == "geneve" and agent.cilium.tunnel_protocol != "geneve"
        ),
        "is geneve while the tunnel protocol is not",
        "Remove it, and set cilium.tunnelProtocol to geneve.",
        ("cilium.loadBalancer.mode", *_ROUTING, *MODE_SETTINGS),
    ),
    "masquerade-interfaces-with-bpf": Rule(
        f"{_RAW}.egress-masquerade-interfaces",
        lambda agent: bool(agent.text("egress-masquerade-interfaces")) and agent.bpf_masquerade,
        "is set beside BPF masquerade",
        "Use cilium.devices, or set cilium.masquerade to iptables.",
        _MASQUERADE,
    ),
    "route-source-with-bpf": Rule(
        f"{_RAW}.enable-masquerade-to-route-source",
        lambda agent: agent.on("enable-masquerade-to-route-source") and agent.bpf_masquerade,
        "is true beside BPF masquerade",
        "Set cilium.masquerade to iptables.",
        _MASQUERADE,
    ),
    "ip-masq-agent-without-bpf": _needs_bpf_masquerade("enable-ip-masq-agent"),
    "remote-node-masquerade-without-bpf": _needs_bpf_masquerade("enable-remote-node-masquerade"),
    "egress-gateway-without-bpf": _egress_gateway("enable-egress-gateway"),
    "ipv4-egress-gateway-without-bpf": _egress_gateway("enable-ipv4-egress-gateway"),
    "no-conntrack-outside-its-mode": Rule(
        f"{_RAW}.install-no-conntrack-iptables-rules",
        lambda agent: (
            agent.on("install-no-conntrack-iptables-rules")
            and (
                agent.tunnels
                or 4 not in agent.config.families
                or not agent.config.cilium_serves_node_ports
                or agent.config.masquerade == "iptables"
            )
        ),
        "is true without all of IPv4, native routing, NodePorts served by Cilium, and BPF masquerade or none",
        "Set those, or remove it.",
        (*_ROUTING, *_MASQUERADE),
    ),
    "l7-proxy-without-iptables": Rule(
        f"{_RAW}.install-iptables-rules",
        lambda agent: (
            agent.off("install-iptables-rules")
            and agent.on("enable-l7-proxy")
            and not (agent.version >= (1, 20) and agent.on("enable-bpf-tproxy"))
        ),
        "is false while the L7 proxy is on",
        "Remove it, or set enable-l7-proxy to false.",
    ),
    "replacement-without-iptables": Rule(
        f"{_RAW}.install-iptables-rules",
        lambda agent: (
            agent.off("install-iptables-rules") and agent.version >= (1, 20) and (agent.full or agent.bpf_masquerade)
        ),
        "is false beside full replacement or BPF masquerade",
        "Remove it.",
        _MASQUERADE,
    ),
    "skip-unreachable-without-direct-routes": Rule(
        f"{_RAW}.direct-routing-skip-unreachable",
        lambda agent: agent.on("direct-routing-skip-unreachable") and not agent.cilium.auto_direct_node_routes,
        "is true without direct node routes",
        "Remove it, or set cilium.autoDirectNodeRoutes.",
        ("cilium.autoDirectNodeRoutes",),
    ),
    "ipv6-underlay-without-ipv6": Rule(
        f"{_RAW}.underlay-protocol",
        lambda agent: (
            agent.text("underlay-protocol") == "ipv6" and 6 not in agent.config.families and agent.version >= (1, 20)
        ),
        "is ipv6 while pods have no IPv6 range",
        "Remove it.",
        ("podCidr",),
    ),
    "map-ratio-out-of-range": Rule(
        f"{_RAW}.bpf-map-dynamic-size-ratio",
        lambda agent: not 0 <= agent.number("bpf-map-dynamic-size-ratio") <= 1,
        "is not a share of the node's memory",
        'Use a number from 0 to 1, such as "0.0025".',
    ),
    "unknown-aggregation": _one_of("monitor-aggregation", "none low medium maximum", "disabled lowest max 0 1 2 3 4"),
    "unknown-datapath-mode": _one_of("datapath-mode", "veth netkit netkit-l2", "auto lb-only"),
    "unknown-identity-mode": _one_of(
        "identity-allocation-mode", "crd kvstore doublewrite-readcrd doublewrite-readkvstore"
    ),
    "unknown-maglev-size": _one_of("bpf-lb-maglev-table-size", "251 509 1021 2039 4093 8191 16381 32749 65521 131071"),
}


def broken_rules(config: ClusterSettings) -> list[str]:
    agent = _Agent(config)
    return [name for name, rule in RULES.items() if rule.broken(agent)]


def check(config: ClusterSettings) -> Iterator[Problem]:
    for rule in map(RULES.__getitem__, broken_rules(config)):
        cause = rule.cause.format(cilium=config.cilium)
        yield error(rule.setting, f"{cause}, which stops every agent. {rule.fix}", *rule.related)
