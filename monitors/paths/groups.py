"""Who probes whom. Nodes lie on a ring by a hash of their names, and a group is one arc of it. No I/O."""

import bisect
import hashlib
import itertools
import json
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from eyewall.monitors.runtime import fields
from eyewall.monitors.runtime.transport import ip_address

FORMAT = 1
ONE_GROUP_UP_TO = 24
# A roster also has the next nodes on the ring. So many nodes thus watch each one, however small its own group.
WATCHERS_AT_LEAST = 4
_FEWEST, _USUAL, _MOST = 8, 12, 16
_RING_BITS = 32


class Peer(NamedTuple):
    node: str
    # A probe must start with it. Each process has its own, so it also tells a detector from the one before.
    token: str
    addresses: tuple[str, ...]


class Roster(NamedTuple):
    """The peers of one group, and how many groups there are."""

    groups: int
    peers: tuple[Peer, ...]

    def as_text(self) -> str:
        return json.dumps({"format": FORMAT, "groups": self.groups, "peers": self.peers}, separators=(",", ":"))

    @classmethod
    def parse(cls, text: str) -> Self:
        found = json.loads(text)
        if found["format"] != FORMAT or fields.typed(int, found["groups"]) < 1:
            raise ValueError("this is no roster of a known format")
        peers = (
            Peer(fields.name(node), fields.name(token), tuple(map(ip_address, addresses)))
            for node, token, addresses in found["peers"]
        )
        return cls(found["groups"], tuple(peers))


def position(node: str) -> int:
    return int.from_bytes(hashlib.blake2b(node.encode(), digest_size=_RING_BITS // 8).digest())


def group_of(node: str, groups: int) -> int:
    return position(node) * groups >> _RING_BITS


def count_groups(nodes: int, before: int) -> int:
    """A new count moves most nodes to another group, so the old one stays while it fits."""
    if before > 1 and _FEWEST * before <= nodes <= _MOST * before:
        return before
    return 1 if nodes <= ONE_GROUP_UP_TO else math.ceil(nodes / _USUAL)


class Group(NamedTuple):
    members: list[str]
    # Whom the members probe: each other, and the next nodes on the ring.
    probed: list[str]


def divide(nodes: Iterable[str], groups: int) -> list[Group]:
    ring = sorted(nodes, key=lambda node: (position(node), node))
    numbers = [group_of(node, groups) for node in ring]
    divided = []
    for number in range(groups):
        start, end = bisect.bisect_left(numbers, number), bisect.bisect_right(numbers, number)
        following = [ring[(end + step) % len(ring)] for step in range(min(WATCHERS_AT_LEAST, len(ring) - end + start))]
        divided.append(Group(ring[start:end], ring[start:end] + following))
    return divided


def watchers_of(node: str, divided: Sequence[Group]) -> set[str]:
    """Its own group, and those before it on the ring whose rosters reach as far."""
    own = group_of(node, len(divided))
    backwards = (divided[own - step] for step in range(len(divided)))
    watching = itertools.takewhile(lambda group: node in group.probed, backwards)
    return set().union(*(group.members for group in watching)) - {node}
