"""Narrows a pool that covers Services or nodes, as the chart's default of 10.0.0.0/8 does on most clusters.

Such a cluster works until the operator hands out one of those addresses. Eyewall refuses the pool, so the stack file
keeps the parts of it that nodes have their blocks in.
"""

import ipaddress
import itertools
from collections.abc import Collection, Iterator, Sequence

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.cluster import endpoint
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome
from eyewall.config import addresses
from eyewall.config.addresses import Network
from eyewall.config.spans import SpanIndex

# Other machines of the nodes' network lie near them, and so will new nodes.
_NEAR_A_NODE = {4: (16, 24, 32), 6: (64, 120, 128)}


def keep_clear(conversion: Conversion, pool: Sequence[Network], services: Sequence[Network]) -> None:
    hosts = [address for text in _hosts(conversion) if (address := addresses.as_address(text))]
    whole = SpanIndex.of_ranges(pool)
    clashes = [each for each in (*services, *map(ipaddress.ip_network, hosts)) if _meets(each, whole)]
    if not clashes or ("podCidr",) in conversion.draft.answers:
        return
    cilium_nodes = conversion.found.custom_objects.get("CiliumNode")
    texts = (text for node in cilium_nodes or () for text in dig(node, "spec", "ipam", "podCIDRs") or ())
    blocks = [ipaddress.ip_network(text, strict=False) for text in texts]
    in_use = SpanIndex.of_ranges(blocks)
    stuck = next((each for each in clashes if _meets(each, in_use)), None)
    problem = f"it covers {stuck or clashes[0]}, which belongs to Services, a node or the API server"
    taken = {*services, *(_surroundings(host, in_use, whole) for host in hosts)}
    kept = [[str(part) for part in _kept_parts(network, taken, blocks)] for network in pool]
    if cilium_nodes is None or stuck or not any(kept):
        fix = "A node's block does too: move it first" if stuck else "Give a narrower podCidr with --set"
        conversion.report(Outcome.REFUSED, "Cilium's pool", f"{problem}. {fix}")
        del conversion.draft.entries["podCidr",]
        return
    was, parts = ", ".join(map(str, pool)), list(itertools.chain(*kept))
    conversion.set("podCidr", parts, "Cilium's pool", f"narrowed from {was}; every node keeps its block")
    conversion.set("allowChanges", [f"podCidr={','.join(parts)}"], "Cilium's pool", "remove it after the first `up`")
    conversion.note(f"Cilium's pool {was} is narrowed to {', '.join(parts)}, since {problem}.")


def _hosts(conversion: Conversion) -> Iterator[str]:
    for node in conversion.found.nodes:
        yield from (each["address"] for each in dig(node, "status", "addresses") or ())
    yield from (server.host for _, server in endpoint.candidates(conversion))


def _surroundings(host: addresses.Address, in_use: SpanIndex[Network], pool: SpanIndex[Network]) -> Network:
    """The widest range around a host that leaves the blocks alone, and something of the pool."""
    *wide, alone = (ipaddress.ip_network((host, size), strict=False) for size in _NEAR_A_NODE[host.version])
    fitting = (each for each in wide if not _meets(each, in_use) and not pool.within(each[0], each[-1]))
    return next(fitting, alone)


def _kept_parts(network: Network, taken: Collection[Network], blocks: Sequence[Network]) -> list[Network]:
    """Those that are in use, and the largest if they have room for fewer than 256 blocks."""
    in_use = SpanIndex.of_ranges(blocks)
    block = next((each.num_addresses for each in blocks if each.version == network.version), 256)
    parts = [part for part in _free_parts(network, SpanIndex.of_ranges(taken)) if part.num_addresses >= block]
    # The operator starts at the bottom, so a node that joins meanwhile gets its block there.
    kept = [part for part in parts if _meets(part, in_use)] or parts[:1]
    if parts and sum(part.num_addresses for part in kept) < 256 * block:
        kept.append(min(parts, key=lambda part: part.prefixlen))
    return list(dict.fromkeys(kept))


def _free_parts(network: Network, taken: SpanIndex[Network]) -> Iterator[Network]:
    if not _meets(network, taken):
        yield network
    elif not taken.holding(network[0], network[-1]):
        for half in network.subnets():
            yield from _free_parts(half, taken)


def _meets(network: Network, others: SpanIndex[Network]) -> bool:
    return others.overlapping(network[0], network[-1]) is not None
