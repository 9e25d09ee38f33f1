"""A fault of the pod network, placed on one node or one pair. No I/O."""

import enum
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from eyewall.monitors.runtime import fields


class Kind(enum.StrEnum):
    """The worst first. The values appear in the verdict and in metrics."""

    CUT_OFF = "CutOff"
    MTU = "MTU"
    PAIR = "Pair"
    NEVER_IN_TOUCH = "NeverInTouch"


_RANKS = {kind: rank for rank, kind in enumerate(Kind)}


class Finding(NamedTuple):
    kind: Kind
    family: str
    node: str
    # Empty where one node takes the blame. For a pair, the packets from `node` to `peer` are lost.
    peer: str = ""
    both_ways: bool = False
    # The largest packet that passes, and the size that the pods send.
    size: int = 0
    mtu: int = 0
    # For a node that is cut off: whether a few peers still reach it.
    partly: bool = False

    @property
    def key(self) -> tuple[int, str, str, str]:
        """The same for as long as it is the same fault. Sorts the worst first."""
        first, second = sorted((self.node, self.peer)) if self.peer else (self.node, "")
        return _RANKS[self.kind], second and "pair", f"{first} {second}", self.family

    @property
    def message(self) -> str:
        """Names no node where one takes the blame, so that nodes with one cause can share a line."""
        family, pair = self.family, f"{self.node} and {self.peer}"
        if self.kind is Kind.CUT_OFF:
            return f"cut off from {'most of its peers' if self.partly else 'the pod network'} over {family}"
        if self.kind is Kind.MTU:
            where, whose = (f" between {pair}", "their") if self.peer else ("", "its")
            return (
                f"MTU: {family} packets over {self.size} bytes are lost{where}, and {whose} pods send up to {self.mtu}"
            )
        if self.kind is Kind.NEVER_IN_TOUCH:
            who = f"{pair} have never been in touch" if self.peer else "has never been in touch with a peer"
            return f"{who} over {family}"
        if self.both_ways:
            return f"{family} packets pass neither way between {pair}"
        return f"{family} packets from {self.node} do not reach {self.peer}"

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "family": self.family,
            "node": self.node,
            "peer": self.peer,
            "bothWays": self.both_ways,
            "size": self.size or None,
            "mtu": self.mtu or None,
            "partly": self.partly,
            "message": self.message,
        }

    @classmethod
    def parse(cls, found: Mapping[str, Any]) -> Self:
        return cls(
            Kind(found["kind"]),
            fields.name(found["family"]),
            fields.name(found["node"]),
            fields.name(found["peer"]),
            bool(found["bothWays"]),
            fields.typed(int, found["size"] or 0),
            fields.typed(int, found["mtu"] or 0),
            bool(found["partly"]),
        )
