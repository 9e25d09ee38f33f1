"""Faults of the network between real nodes. Each is a context manager, and acts inside one node's namespace."""

import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sandbox.nodes.node import Node

_TUNNEL = "udp dport 8472"
_table_numbers = itertools.count(1)


@contextmanager
def dropping(node: Node, **matches: str) -> Iterator[None]:
    """Drop packets in silence. Each keyword is a hook of nftables, and its value what to drop there."""
    table = f"fault{next(_table_numbers)}"
    chains = (
        f"chain at_{hook} {{ type filter hook {hook} priority raw; {match} drop; }}\n"
        for hook, match in matches.items()
    )
    node.run("nft", "-f", "-", stdin=f"table inet {table} {{\n{''.join(chains)}}}\n")
    try:
        yield
    finally:
        node.run("nft", "delete", "table", "inet", table)


def tunnel_dropped(node: Node, family: int = 4) -> AbstractContextManager[None]:
    """As a firewall does that lacks the port of VXLAN. flannel has one tunnel for each IP family."""
    match = f"meta nfproto ipv{family} {_TUNNEL}"
    return dropping(node, input=match, output=match)


def tunnel_dropped_one_way(sender: Node, receiver: Node, family: int = 4) -> AbstractContextManager[None]:
    source = f"ip saddr {sender.address}" if family == 4 else f"ip6 saddr {sender.ipv6_address}"
    return dropping(receiver, input=f"{source} {_TUNNEL}")


@contextmanager
def tunnel_dropped_between(one: Node, other: Node, family: int = 4) -> Iterator[None]:
    with tunnel_dropped_one_way(one, other, family), tunnel_dropped_one_way(other, one, family):
        yield


def nothing_forwarded(node: Node) -> AbstractContextManager[None]:
    """The node's pods reach nothing beyond it, not even the API server. Its kubelet still reaches them."""
    return dropping(node, forward="")


@contextmanager
def wrong_mtu(node: Node, mtu: int, device: str = "eth0") -> Iterator[None]:
    before = node.run("cat", f"/sys/class/net/{device}/mtu").strip()
    node.run("ip", "link", "set", device, "mtu", str(mtu))
    try:
        yield
    finally:
        node.run("ip", "link", "set", device, "mtu", before)
