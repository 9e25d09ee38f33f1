"""Combinations that stop Cilium's agent. They are judged on the ConfigMap's data, so `extraConfig` counts too."""

from collections.abc import Iterator

from eyewall.config.cilium_options import cilium_options
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error

_MODE = ("cilium.kubeProxyReplacement", "kubeProxy.enable", "kubeProxy.external")


def check(config: ClusterSettings) -> Iterator[Problem]:
    yield from _typed(config)
    if config.cilium.extra_config:
        yield from _raw(config)


def _stops(setting: str, cause: str, fix: str, *related: str) -> Problem:
    return error(setting, f"{cause}, which stops every agent. {fix}", *related)


def _typed(config: ClusterSettings) -> Iterator[Problem]:
    cilium = config.cilium
    tunnels = cilium.routing_mode == "tunnel"
    if cilium.masquerade == "bpf" and not config.cilium_serves_node_ports and cilium.version < (1, 19):
        yield _stops("cilium.masquerade", "is bpf with kube-proxy replacement off", "Use iptables.", *_MODE)
    if cilium.load_balancer.mode != "snat" and tunnels and cilium.tunnel_protocol == "vxlan":
        yield _stops(
            "cilium.loadBalancer.mode",
            f"is {cilium.load_balancer.mode} over a VXLAN tunnel",
            "Use native routing, the geneve tunnel or snat.",
            "cilium.routingMode",
            "cilium.tunnelProtocol",
        )
    if cilium.auto_direct_node_routes and tunnels:
        yield _stops(
            "cilium.autoDirectNodeRoutes",
            "is true with a tunnel",
            "Set cilium.routingMode to native.",
            "cilium.routingMode",
        )
    routed = {network.version for network in cilium.native_routing_cidr}
    for family in config.families:
        if (
            not tunnels
            and config.masquerades(family)
            and family not in routed
            and not _on(config, "enable-ip-masq-agent")
        ):
            yield _stops(
                "cilium.nativeRoutingCidr",
                f"has no IPv{family} range while routing is native and masqueraded",
                "Set the range that your network routes, at least podCidr.",
                "cilium.routingMode",
                "cilium.masquerade",
                "podCidr",
            )
    if config.families == (6,) and tunnels and cilium.version < (1, 18):
        yield _stops(
            "cilium.routingMode", "is tunnel with IPv6 only", "Use native, or Cilium 1.18 or later.", "podCidr"
        )
    if config.families == (6,) and cilium.encryption == "wireguard" and cilium.version.series == "1.18":
        yield _stops("cilium.encryption", "is wireguard with IPv6 only", "Use Cilium 1.19 or later.", "podCidr")
    if cilium.cluster_id and config.cluster_name == "default":
        yield _stops(
            "cilium.clusterId", f"is {cilium.cluster_id} with the name default", "Set clusterName.", "clusterName"
        )
    if cilium.cluster_id > 255 and cilium.extra_config.get("max-connected-clusters") != "511":
        yield _stops(
            "cilium.clusterId",
            f"{cilium.cluster_id} is above 255",
            "Lower it, or set max-connected-clusters to 511 in cilium.extraConfig.",
            "cilium.extraConfig",
        )


def _on(config: ClusterSettings, key: str) -> bool:
    return config.cilium.extra_config.get(key, "").lower() in ("true", "t", "1")


def _raw(config: ClusterSettings) -> Iterator[Problem]:
    cilium, options = config.cilium, cilium_options(config)
    bpf_masquerade = options["enable-bpf-masquerade"] == "true"
    full = config.kube_proxy_replacement == "full"
    no_iptables = options["install-iptables-rules"].lower() in ("false", "f", "0")
    l7_proxy = options["enable-l7-proxy"].lower() not in ("false", "f", "0")
    needs_bpf_masquerade = ("needs BPF masquerade", "Set cilium.masquerade to bpf.")
    needs_iptables = ("does not work with BPF masquerade", "Set cilium.masquerade to iptables.")
    rules = [
        (
            "egress-masquerade-interfaces",
            bool(options.get("egress-masquerade-interfaces")) and bpf_masquerade,
            *needs_iptables,
        ),
        (
            "enable-masquerade-to-route-source",
            _on(config, "enable-masquerade-to-route-source") and bpf_masquerade,
            *needs_iptables,
        ),
        ("enable-ip-masq-agent", _on(config, "enable-ip-masq-agent") and not bpf_masquerade, *needs_bpf_masquerade),
        (
            "enable-remote-node-masquerade",
            _on(config, "enable-remote-node-masquerade") and not bpf_masquerade,
            *needs_bpf_masquerade,
        ),
        ("enable-egress-gateway", _on(config, "enable-egress-gateway") and not bpf_masquerade, *needs_bpf_masquerade),
        (
            "enable-bbr",
            _on(config, "enable-bbr") and not (full and bpf_masquerade and not cilium.legacy_host_routing),
            "needs BPF host routing",
            "Use full replacement and BPF masquerade, without legacyHostRouting.",
        ),
        (
            "install-no-conntrack-iptables-rules",
            _on(config, "install-no-conntrack-iptables-rules")
            and not (cilium.routing_mode == "native" and full and config.masquerade != "iptables"),
            "needs native routing, full replacement and BPF masquerade",
            "Set those, or remove it.",
        ),
        (
            "install-iptables-rules",
            no_iptables and (l7_proxy or (cilium.version >= (1, 20) and (full or bpf_masquerade))),
            "is false while a feature needs those rules",
            "Remove it.",
        ),
        (
            "enable-ipsec",
            _on(config, "enable-ipsec") and (cilium.encryption == "wireguard" or _on(config, "enable-host-firewall")),
            "is on beside WireGuard or the host firewall",
            "Keep one of them.",
        ),
    ]
    for key, broken, cause, fix in rules:
        if broken:
            yield _stops(f"cilium.extraConfig.{key}", cause, fix, "cilium.masquerade", "cilium.routingMode", *_MODE)
