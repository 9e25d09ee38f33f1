"""Routing and masquerading that stop the agent."""

from eyewall.config.checks.agent_view import HOST_ROUTING, MASQUERADE, RAW, ROUTING, Agent
from eyewall.config.checks.cilium_fatal.rule import Rule


def _lacks_native_range(agent: Agent, family: int) -> bool:
    needed = not agent.tunnels and agent.config.masquerades(family) and not agent.on("enable-ip-masq-agent")
    return needed and not agent.text(f"ipv{family}-native-routing-cidr")


def _native_range(family: int) -> Rule:
    return Rule(
        "cilium.nativeRoutingCidr",
        lambda agent: _lacks_native_range(agent, family),
        f"has no IPv{family} range while routing is native and masqueraded",
        "Set the range that your network routes, with every pod's address in it.",
        (*ROUTING, *MASQUERADE, RAW),
    )


def _needs_bpf_masquerade(key: str) -> Rule:
    return Rule(
        f"{RAW}.{key}",
        lambda agent: key in agent.cilium.extra_config and agent.on(key) and not agent.bpf_masquerade,
        "is true without BPF masquerade",
        "Set cilium.masquerade to bpf.",
        MASQUERADE,
    )


def _local_router(key: str) -> Rule:
    return Rule(
        f"{RAW}.{key}",
        lambda agent: (
            bool(agent.text(key))
            and (agent.tunnels or (agent.version < (1, 20) and not agent.on("enable-endpoint-routes")))
        ),
        "is {value} with a tunnel or, before Cilium 1.20, without endpoint routes",
        "Remove it, or use native routing and set enable-endpoint-routes.",
        ROUTING,
    )


def _big_tcp(key: str) -> Rule:
    """From 1.19, a tunnel is fine on a kernel that is new enough."""
    return Rule(
        f"{RAW}.{key}",
        lambda agent: (
            agent.on(key)
            and (
                agent.cilium.legacy_host_routing
                or (agent.tunnels and agent.version < (1, 19))
                or (agent.dispatch == "ipip" and agent.version >= (1, 20))
            )
        ),
        "is true with legacy host routing, with a tunnel before Cilium 1.19, or with IPIP dispatch",
        "Remove it, or use native routing without cilium.legacyHostRouting and IPIP.",
        (*ROUTING, *HOST_ROUTING),
    )


RULES = {
    "bpf-masquerade-without-node-ports": Rule(
        "cilium.masquerade",
        lambda agent: agent.bpf_masquerade and not agent.config.cilium_serves_node_ports and agent.version < (1, 19),
        "is bpf with kube-proxy replacement off",
        "Use iptables.",
        MASQUERADE,
    ),
    "direct-routes-with-a-tunnel": Rule(
        "cilium.autoDirectNodeRoutes",
        lambda agent: agent.cilium.auto_direct_node_routes and agent.tunnels,
        "is true with a tunnel",
        "Set cilium.routingMode to native.",
        ROUTING,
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
        ("podCidr", *ROUTING),
    ),
    "masquerade-interfaces-with-bpf": Rule(
        f"{RAW}.egress-masquerade-interfaces",
        lambda agent: bool(agent.text("egress-masquerade-interfaces")) and agent.bpf_masquerade,
        "is {value} beside BPF masquerade",
        "Use cilium.devices, or set cilium.masquerade to iptables.",
        MASQUERADE,
    ),
    "route-source-with-bpf": Rule(
        f"{RAW}.enable-masquerade-to-route-source",
        lambda agent: agent.on("enable-masquerade-to-route-source") and agent.bpf_masquerade,
        "is true beside BPF masquerade",
        "Set cilium.masquerade to iptables.",
        MASQUERADE,
    ),
    "ip-masq-agent-without-bpf": _needs_bpf_masquerade("enable-ip-masq-agent"),
    "remote-node-masquerade-without-bpf": _needs_bpf_masquerade("enable-remote-node-masquerade"),
    "no-conntrack-outside-its-mode": Rule(
        f"{RAW}.install-no-conntrack-iptables-rules",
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
        (*ROUTING, *MASQUERADE),
    ),
    "l7-proxy-without-iptables": Rule(
        f"{RAW}.install-iptables-rules",
        lambda agent: (
            agent.off("install-iptables-rules")
            and agent.on("enable-l7-proxy")
            and not (agent.version >= (1, 20) and agent.on("enable-bpf-tproxy"))
        ),
        "is false while the L7 proxy is on",
        "Remove it, or set enable-l7-proxy to false.",
    ),
    "replacement-without-iptables": Rule(
        f"{RAW}.install-iptables-rules",
        lambda agent: (
            agent.off("install-iptables-rules") and agent.version >= (1, 20) and (agent.full or agent.bpf_masquerade)
        ),
        "is false beside full replacement or BPF masquerade",
        "Remove it.",
        MASQUERADE,
    ),
    "skip-unreachable-without-direct-routes": Rule(
        f"{RAW}.direct-routing-skip-unreachable",
        lambda agent: agent.on("direct-routing-skip-unreachable") and not agent.cilium.auto_direct_node_routes,
        "is true without direct node routes",
        "Remove it, or set cilium.autoDirectNodeRoutes.",
        ("cilium.autoDirectNodeRoutes",),
    ),
    "ipv6-underlay-without-ipv6": Rule(
        f"{RAW}.underlay-protocol",
        lambda agent: (
            agent.text("underlay-protocol") == "ipv6" and 6 not in agent.config.families and agent.version >= (1, 20)
        ),
        "is ipv6 while pods have no IPv6 range",
        "Remove it.",
        ("podCidr",),
    ),
    "ipv4-underlay-without-ipv4": Rule(
        f"{RAW}.underlay-protocol",
        lambda agent: (
            agent.text("underlay-protocol") == "ipv4" and 4 not in agent.config.families and agent.version >= (1, 20)
        ),
        "is ipv4 while pods have no IPv4 range",
        "Remove it.",
        ("podCidr",),
    ),
    "netkit-with-tproxy": Rule(
        f"{RAW}.datapath-mode",
        lambda agent: agent.netkit and agent.on("enable-bpf-tproxy") and agent.version >= (1, 19),
        "is {value} while enable-bpf-tproxy is true",
        "Remove enable-bpf-tproxy.",
    ),
    "netkit-without-bpf-host-routing": Rule(
        f"{RAW}.datapath-mode",
        lambda agent: agent.netkit and not agent.bpf_host_routing and agent.version >= (1, 20),
        "is {value} without BPF host routing",
        "Use full replacement and BPF masquerade, without cilium.legacyHostRouting.",
        HOST_ROUTING,
    ),
    "ipv4-local-router-outside-its-mode": _local_router("local-router-ipv4"),
    "ipv6-local-router-outside-its-mode": _local_router("local-router-ipv6"),
    "ipv4-big-tcp-outside-its-mode": _big_tcp("enable-ipv4-big-tcp"),
    "ipv6-big-tcp-outside-its-mode": _big_tcp("enable-ipv6-big-tcp"),
    "srv6-without-ipv6": Rule(
        f"{RAW}.enable-srv6",
        lambda agent: agent.on("enable-srv6") and 6 not in agent.config.families,
        "is true while pods have no IPv6 range",
        "Remove it, or add such a podCidr.",
        ("podCidr",),
    ),
    "ndp-without-its-device": Rule(
        f"{RAW}.enable-ipv6-ndp",
        lambda agent: (
            agent.on("enable-ipv6-ndp") and not (6 in agent.config.families and agent.text("ipv6-mcast-device"))
        ),
        "is true without both an IPv6 podCidr and ipv6-mcast-device",
        "Set those, or remove it.",
        ("podCidr",),
    ),
}
