"""Our address ranges against the nodes' own addresses and their blocks for pods."""

import collections
import ipaddress
from collections.abc import Iterable, Iterator

from eyewall.changes import placement
from eyewall.changes.facts import Facts, Node, listed
from eyewall.changes.snapshot import joined, split
from eyewall.config import addresses, cilium_keys
from eyewall.config.addresses import Block
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning
from eyewall.config.spans import SpanIndex

_ROUTED_TO_PODS = (
    "Traffic for those nodes would be routed to pods, cutting off the API server and SSH. Choose a range outside the "
    "nodes' network."
)
_TAKEN_BY_A_SERVICE = "A Service that gets such an address takes the node's traffic, and cuts it off from the cluster."


def check(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    yield from _addresses(config, facts)
    if config.networking == "none":
        return
    chosen = (config.cilium.agent if config.uses_cilium else config.flannel).node_choice
    nodes = [node for node in facts.nodes if not node.is_windows and placement.selects(chosen, node)]
    if takes_blocks_from_nodes(config):
        yield from _blocks_outside(config, facts) if config.routed_pod_cidr else ()
        yield from _missing_blocks(config, facts, nodes)
    elif len(facts.nodes) > config.node_capacity:
        yield warning(
            "podCidr",
            f"has blocks for {config.node_capacity} nodes, and the cluster has {len(facts.nodes)}. The agents of "
            "the others wait for ever. Append a range.",
        )
    for family in added_families(config, facts):
        if without := [node.name for node in nodes if family not in _families(node.addresses)]:
            yield warning(
                "podCidr",
                f"gains IPv{family}, and no such address is reported by {listed(without)}. On a node that has none, "
                f"{config.networking} can fail to start. Give each node one, and list it in the kubelet's --node-ip.",
            )


def takes_blocks_from_nodes(config: ClusterSettings) -> bool:
    """Cilium's own allocator differs: it gives a node that has a block of one family one of the other too."""
    return config.networking == "flannel" or (config.uses_cilium and config.cilium.ipam == "kubernetes")


def added_families(config: ClusterSettings, facts: Facts) -> list[int]:
    """The IP families that this run adds to a network that runs."""
    before = _families(_last(facts, "podCidr"))
    return [family for family in config.families if before and family not in before]


def _families(texts: Iterable[str]) -> set[int]:
    return {6 if ":" in text else 4 for text in texts}


def _last(facts: Facts, setting: str) -> list[str]:
    return split(facts.finished.values.get(setting, "")) if facts.finished else []


def _addresses(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    found = ((node.name, addresses.as_address(text)) for node in facts.nodes for text in dict.fromkeys(node.addresses))
    real = [(name, address) for name, address in found if address]
    pools = config.cilium.ip_pools if config.uses_cilium else {}
    groups = {
        "podCidr": [("podCidr", Block.of(network)) for network in config.routed_pod_cidr],
        "serviceCidr": [("serviceCidr", Block.of(network)) for network in config.service_cidr],
        "cilium.ipPools": [(f"cilium.ipPools.{name}", each) for name, pool in pools.items() for each in pool.blocks],
    }
    advice = {
        "podCidr": _ROUTED_TO_PODS,
        "serviceCidr": f"{_TAKEN_BY_A_SERVICE} Give the API server a range outside the nodes' network.",
        "cilium.ipPools": f"{_TAKEN_BY_A_SERVICE} Split the block so that it leaves those addresses out.",
    }
    for group, blocks in groups.items():
        index = SpanIndex((block.first, block.last, (setting, block)) for setting, block in blocks)
        covered = collections.defaultdict(list)
        for name, address in real:
            if holder := index.holding(address):
                covered[holder].append((name, address))
        ran = _spans(_last(facts, group) if covered and group != "podCidr" else [])
        for (setting, block), inside in covered.items():
            # A range for Services harms only once one of them has the address, so one that already runs may stay.
            is_known = all(ran.holding(address) for _, address in inside)
            # A cloud's own CNI may rightly give pods addresses from the nodes' network.
            report = warning if is_known or (group == "podCidr" and config.networking == "none") else error
            named = listed([f"{name} ({address})" for name, address in inside])
            yield report(setting, f"{block} holds the address of {named}. {advice[group]}")


def _spans(texts: Iterable[str]) -> SpanIndex[Block]:
    try:
        return SpanIndex((block.first, block.last, block) for block in map(addresses.parse_block, texts))
    except ValueError:
        # The record comes from storage, which someone may have edited.
        return SpanIndex(())


def _blocks_outside(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    blocks = [(node.name, ipaddress.ip_network(text, strict=False)) for node in facts.nodes for text in node.pod_cidrs]
    outside = [
        f"{name} ({block})"
        for name, block in blocks
        if block.version in config.families and not any(addresses.contains(pods, block) for pods in config.pod_cidr)
    ]
    if outside:
        yield error(
            "podCidr",
            f"{joined(config.pod_cidr)} does not hold the block that the controller manager gave {listed(outside)}, so "
            "pod traffic between nodes would fail. Use the controller manager's --cluster-cidr.",
        )


def _missing_blocks(config: ClusterSettings, facts: Facts, nodes: list[Node]) -> Iterator[Problem]:
    if without := [node.name for node in nodes if not node.pod_cidrs]:
        yield warning(
            "networking",
            f"{config.networking} takes each node's block from the controller manager here, and {listed(without)} has "
            "none, so its agent cannot start. Run the controller manager with --allocate-node-cidrs.",
        )
    added = added_families(config, facts)
    # With this key, Cilium also takes a block from a node's annotations.
    is_annotated = config.uses_cilium and config.cilium.extra_config.get("annotate-k8s-node") in cilium_keys.TRUE_WORDS
    runs_already = facts.finished is not None and facts.finished.values.get("networking") == config.networking
    for network in config.pod_cidr:
        family = network.version
        # A node that has no block at all may have just joined, and can still get both.
        judged = (node for node in nodes if node.pod_cidrs or family in added)
        if lacking := [node.name for node in judged if family not in _families(node.pod_cidrs)]:
            report = warning if is_annotated or (runs_already and family not in added) else error
            yield report(
                "podCidr",
                f"{network} is IPv{family}, and there is no such block on {listed(lacking, 10)}, so "
                f"{config.networking} cannot start there. Kubernetes never adds one to a node that has a block. Add "
                "the range to the controller manager's --cluster-cidr, then delete each Node and let it join again.",
            )
