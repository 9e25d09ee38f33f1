"""Pod, Service and node ranges: each alone, against each other, and against the number of nodes."""

import ipaddress
import itertools
from collections.abc import Iterator

from eyewall.config import addresses
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning
from eyewall.config.spans import SpanIndex

_RESERVED = {
    "0.0.0.0/8": "unspecified",
    "127.0.0.0/8": "loopback",
    "169.254.0.0/16": "link-local",
    "224.0.0.0/4": "multicast",
    "::/64": "loopback and IPv4-mapped",
    "fe80::/10": "link-local",
    "ff00::/8": "multicast",
}
_RESERVED_RANGES = SpanIndex.of_ranges(map(ipaddress.ip_network, _RESERVED))
_MOST_BLOCK_BITS = 16


def check(config: ClusterSettings) -> Iterator[Problem]:
    for setting, networks in (("podCidr", config.pod_cidr), ("serviceCidr", config.service_cidr)):
        if not networks:
            yield error(setting, "is an empty list, so nothing would get an address. Give a range, or leave it out.")
        for network in networks:
            yield from check_usable(setting, addresses.Block.of(network))
            if network.version == 4 and network.is_global:
                yield warning(
                    setting, f"{network} is public, so the cluster cannot reach its real owners. Use a private range."
                )
    yield from _overlaps(config)
    yield from _families(config)
    yield from _service_sizes(config)
    if config.networking != "none":
        yield from _capacity(config)


def check_usable(setting: str, block: addresses.Block) -> Iterator[Problem]:
    if reserved := _RESERVED_RANGES.overlapping(block.first, block.last):
        kind = _RESERVED[str(reserved)]
        yield error(setting, f"{block} overlaps the {kind} range {reserved}, which is not routed. Pick another.")


def _overlaps(config: ClusterSettings) -> Iterator[Problem]:
    groups = {"podCidr": config.routed_pod_cidr, "serviceCidr": config.service_cidr, "nodeCidrs": config.node_cidrs}
    indexes = {setting: SpanIndex.of_ranges(networks) for setting, networks in groups.items()}
    for setting, networks in (("podCidr", config.pod_cidr), ("serviceCidr", config.service_cidr)):
        for network, other in SpanIndex.of_ranges(networks).overlapping_pairs():
            yield _overlap(setting, network, setting, other)
    for setting, other_setting in itertools.combinations(groups, 2):
        for network in groups[setting]:
            if found := indexes[other_setting].overlapping(network.network_address, network.broadcast_address):
                yield _overlap(setting, network, other_setting, found)


def _overlap(setting: str, network: addresses.Network, other_setting: str, other: addresses.Network) -> Problem:
    harm = "nodes would become unreachable" if other_setting == "nodeCidrs" else "one address would have two owners"
    message = f"{network} overlaps {other_setting} {other}, so {harm}. Pick ranges that are apart."
    return error(setting, message, other_setting)


def _families(config: ClusterSettings) -> Iterator[Problem]:
    if len(config.families) == len(config.service_cidr) == 2 and config.families[0] != config.service_cidr[0].version:
        yield warning(
            "podCidr",
            f"starts with IPv{config.families[0]} and serviceCidr does not, and the first range sets the primary "
            "family. List both in the control plane's order.",
            "serviceCidr",
        )
    pools_grow = config.networking == "none" or (config.uses_cilium and config.cilium.ipam == "cluster-pool")
    for family in (4, 6):
        pods, services = addresses.of_family(config.pod_cidr, family), addresses.of_family(config.service_cidr, family)
        if len(services) > 1:
            yield error(
                "serviceCidr",
                f"{_listed(services)} are both IPv{family}, and the API server takes one per family. Keep one.",
            )
        if len(pods) > 1 and not pools_grow:
            yield error(
                "podCidr",
                f"{_listed(pods)} are all IPv{family}, and the controller manager splits only one range per family. "
                "Keep one; only Cilium's cluster-pool IPAM takes several.",
                "networking",
                "cilium.ipam",
            )
        if services and config.pod_cidr and not pods:
            yield error(
                "serviceCidr",
                f"{services[0]} is IPv{family} and podCidr has no such range, so those Services could have no "
                "backends. Give both settings the same families.",
                "podCidr",
            )
        if pods and config.service_cidr and not services:
            yield warning(
                "podCidr",
                f"{pods[0]} is IPv{family} and serviceCidr has no such range, so no Service can use that family. "
                "Add one for a dual-stack cluster.",
                "serviceCidr",
            )


def _service_sizes(config: ClusterSettings) -> Iterator[Problem]:
    for network in config.service_cidr:
        # The bitmap allocator that Kubernetes used through 1.33 holds 2^20 addresses.
        shortest = network.max_prefixlen - 20 if config.kubernetes_version < (1, 34) else {4: 0, 6: 64}[network.version]
        if network.prefixlen < shortest:
            yield error(
                "serviceCidr",
                f"{network} is larger than the API server of Kubernetes {config.kubernetes_version} accepts, so it "
                f"cannot be this cluster's range. Copy --service-cluster-ip-range, which is /{shortest} or smaller.",
                "kubernetesVersion",
            )


def _capacity(config: ClusterSettings) -> Iterator[Problem]:
    related = ("networking", "cilium.nodeMaskSize", "cilium.nodeMaskSizeIpv6")
    fits, masks = bool(config.pod_cidr), {family: config.node_mask_size(family) for family in config.families}
    for network in config.pod_cidr:
        mask = masks[network.version]
        mask_setting = "cilium.nodeMaskSize" if network.version == 4 else "cilium.nodeMaskSizeIpv6"
        or_mask = f", or change {mask_setting}" if config.uses_cilium else ""
        if mask < network.prefixlen:
            fits = False
            yield error(
                "podCidr",
                f"{network} is smaller than one node's /{mask}, so no node gets a block. Use a larger range{or_mask}.",
                *related,
            )
        elif network.version == 6 and mask - network.prefixlen > _MOST_BLOCK_BITS:
            yield error(
                "podCidr",
                f"{network} splits into more than 2^{_MOST_BLOCK_BITS} blocks of /{mask}, which the allocator refuses. "
                f"Use a /{mask - _MOST_BLOCK_BITS} or smaller{or_mask}.",
                *related,
            )
    room = f"{_listed(config.pod_cidr)} has blocks for {config.node_capacity}"
    if fits and config.max_nodes and config.node_capacity < config.max_nodes:
        yield error(
            "podCidr",
            f"{room} nodes and maxNodes is {config.max_nodes}; the others would wait for ever. "
            "Use a larger range, or append one.",
            "maxNodes",
            *related,
        )
    elif fits and not config.max_nodes and config.node_capacity == 1:
        yield warning("podCidr", f"{room} node only. Use a larger range, or set maxNodes to 1.", "maxNodes", *related)


def _listed(networks: list[addresses.Network] | tuple[addresses.Network, ...]) -> str:
    return ", ".join(map(str, networks))
