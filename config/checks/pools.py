"""Load-balancer IP pools, and how their addresses are announced."""

from collections.abc import Iterator

from eyewall.config import go_patterns
from eyewall.config.addresses import Block
from eyewall.config.checks import ranges
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show, warning
from eyewall.config.spans import SpanIndex


def check(config: ClusterSettings) -> Iterator[Problem]:
    cilium = config.cilium
    blocks = []
    for name, pool in cilium.ip_pools.items():
        if not pool.blocks:
            yield error(f"cilium.ipPools.{name}", "has no blocks, so it can hand out nothing. Add one.")
        blocks += [(f"cilium.ipPools.{name}", block) for block in pool.blocks]
    yield from _against_ranges(config, blocks)
    index = SpanIndex((block.first, block.last, (setting, block)) for setting, block in blocks)
    for (setting, block), (other_setting, other) in index.overlapping_pairs():
        yield error(
            setting, f"{block} overlaps {other} of {other_setting}, so Cilium would disable a pool. Keep them apart."
        )
    if blocks and not (cilium.l2_announcements.enable or cilium.bgp_control_plane):
        yield warning(
            "cilium.ipPools",
            "are announced by nothing, so only a route that you add leads to them. Turn on cilium.l2Announcements "
            "or cilium.bgpControlPlane.",
            "cilium.l2Announcements",
            "cilium.bgpControlPlane",
        )
    if cilium.l2_announcements.enable:
        yield from _announcements(config, [block for _, block in blocks])


def _against_ranges(config: ClusterSettings, blocks: list[tuple[str, Block]]) -> Iterator[Problem]:
    families = {network.version for network in config.service_cidr}
    taken = {
        "podCidr": SpanIndex.of_ranges(config.routed_pod_cidr),
        "serviceCidr": SpanIndex.of_ranges(config.service_cidr),
    }
    node_networks = SpanIndex.of_ranges(config.node_cidrs)
    for setting, block in blocks:
        yield from ranges.check_usable(setting, block)
        if block.first.version not in families:
            yield error(
                setting,
                f"{block} is IPv{block.first.version}, which no Service has. Remove it, or add such a serviceCidr.",
                "serviceCidr",
            )
        for name, index in taken.items():
            if network := index.overlapping(block.first, block.last):
                yield error(
                    setting, f"{block} overlaps {name} {network}, so one address would have two owners. Move it.", name
                )
        # Announced addresses usually come from the nodes' own network, so only a block that covers it all is wrong.
        if network := node_networks.within(block.first, block.last):
            yield error(
                setting,
                f"{block} covers nodeCidrs {network}, so a Service could take a node's address. Use a part that no "
                "machine has.",
                "nodeCidrs",
            )


def _announcements(config: ClusterSettings, blocks: list[Block]) -> Iterator[Problem]:
    setting, announcements = "cilium.l2Announcements", config.cilium.l2_announcements
    if config.kube_proxy_replacement != "full":
        yield error(
            f"{setting}.enable",
            f"is true while kube-proxy replacement is {config.kube_proxy_replacement}, and Cilium supports "
            "announcements only with full. Set cilium.kubeProxyReplacement to full.",
            "cilium.kubeProxyReplacement",
            "kubeProxy",
        )
    if config.cilium.version < (1, 19) and any(block.first.version == 6 for block in blocks):
        yield warning(setting, "announce IPv4 only before Cilium 1.19. Use BGP or a route for the IPv6 pools.")
    for pattern in announcements.interfaces:
        if not go_patterns.is_valid(pattern):
            yield error(
                f"{setting}.interfaces",
                f"{show(pattern)} is not a regular expression that Cilium reads, so nothing would be announced. "
                "Write one such as ^eth[0-9]+$.",
            )
