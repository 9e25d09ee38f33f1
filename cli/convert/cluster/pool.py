"""Narrows a pool that covers Services or nodes, as the chart's default of 10.0.0.0/8 does on most clusters.

Such a cluster works until the operator hands out one of those addresses. Eyewall refuses the pool, so the stack file
keeps the parts of it that nodes have their blocks in.
"""

import ipaddress
from collections.abc import Iterator, Sequence

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.cluster import endpoint
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome
from eyewall.config import addresses
from eyewall.config.addresses import Network

# Other machines of the nodes' network lie near them, and so will new nodes.
_NEAR_A_NODE = {4: (16, 24, 32), 6: (64, 120, 128)}


def keep_clear(conversion: Conversion, pool: Sequence[Network], services: Sequence[Network]) -> None:
    hosts = [address for text in _hosts(conversion) if (address := addresses.as_address(text))]
    clashes = [each for each in (*services, *map(ipaddress.ip_network, hosts)) if _overlap([each], pool)]
    if not clashes or ("podCidr",) in conversion.draft.answers:
        return
    cilium_nodes = conversion.found.custom_objects.get("CiliumNode")
    texts = (text for node in cilium_nodes or () for text in dig(node, "spec", "ipam", "podCIDRs") or ())
    in_use = [ipaddress.ip_network(text, strict=False) for text in texts]
    problem = f"it covers {clashes[0]}, which belongs to Services, a node or the API server"
    if cilium_nodes is None or _overlap(clashes, in_use):
        fix = "Give a narrower podCidr with --set" if cilium_nodes is None else "A node's block does too: move it first"
        conversion.report(Outcome.REFUSED, "Cilium's pool", f"{problem}. {fix}")
        del conversion.draft.entries["podCidr",]
        return
    taken = [*services, *(_surroundings(host, in_use, pool) for host in hosts)]
    kept = [str(part) for network in pool for part in _kept_parts(network, taken, in_use)]
    if kept:
        was = ", ".join(map(str, pool))
        conversion.set("podCidr", kept, "Cilium's pool", f"narrowed from {was}; every node keeps its block")
        conversion.set("allowChanges", [f"podCidr={','.join(kept)}"], "Cilium's pool", "remove it after the first `up`")
        conversion.note(f"Cilium's pool {was} is narrowed to {', '.join(kept)}, since {problem}.")


def _hosts(conversion: Conversion) -> Iterator[str]:
    for node in conversion.found.nodes:
        yield from (each["address"] for each in dig(node, "status", "addresses") or ())
    yield from (server.host for _, server in endpoint.candidates(conversion))


def _surroundings(host: addresses.Address, in_use: Sequence[Network], pool: Sequence[Network]) -> Network:
    """The widest range around a host that leaves the blocks alone, and something of the pool."""
    *wide, alone = (ipaddress.ip_network((host, size), strict=False) for size in _NEAR_A_NODE[host.version])
    fitting = (
        each
        for each in wide
        if not _overlap([each], in_use) and not any(addresses.contains(each, part) for part in pool)
    )
    return next(fitting, alone)


def _kept_parts(network: Network, taken: Sequence[Network], in_use: Sequence[Network]) -> list[Network]:
    """Those that are in use, and the largest if they have room for fewer than 256 blocks."""
    parts = list(_free_parts(network, list(set(taken))))
    kept = [part for part in parts if _overlap([part], in_use)]
    block = next((each.num_addresses for each in in_use if each.version == network.version), 256)
    if not kept:
        # The operator starts at the bottom, so a node that joins meanwhile gets its block there.
        kept = parts[:1]
    if parts and sum(part.num_addresses for part in kept) < 256 * block:
        kept.append(min(parts, key=lambda part: part.prefixlen))
    return list(dict.fromkeys(kept))


def _free_parts(network: Network, taken: Sequence[Network]) -> Iterator[Network]:
    inside = [each for each in taken if _overlap([each], [network])]
    if not inside:
        yield network
    elif all(each.prefixlen > network.prefixlen for each in inside):
        for half in network.subnets():
            yield from _free_parts(half, inside)


def _overlap(some: Sequence[Network], others: Sequence[Network]) -> bool:
    return any(one.version == other.version and one.overlaps(other) for one in some for other in others)
