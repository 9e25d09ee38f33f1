"""What one detector says of its paths, in its heartbeat. No I/O."""

import enum
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from eyewall.monitors.paths.groups import Peer
from eyewall.monitors.runtime import fields
from eyewall.monitors.runtime.transport import ip_address

FAMILIES = ("IPv4", "IPv6")
# The leader keeps every node's report, so each is small whatever goes wrong.
MOST_LOSSES = 8


class Size(enum.StrEnum):
    SMALL = "small"
    FULL = "full"


class Loss(NamedTuple):
    """Probes of one size that a peer has not answered for at least two rounds."""

    peer: str
    token: str
    family: str
    size: Size
    # Whether the peer has ever answered in this family.
    in_touch: bool
    # Whether it has lasted for the failure threshold. Until then it only helps to place the blame for others.
    confirmed: bool
    # For how many seconds the peer's node has said that nothing listens, or 0 if it has not.
    refused_for: int = 0
    # For full-size packets: their size, and the largest that passed.
    mtu: int = 0
    largest: int = 0

    @classmethod
    def parse(cls, found: list[Any]) -> Self:
        peer, token, family, size, in_touch, confirmed, *numbers = found
        if len(numbers) != 3 or min(fields.typed(int, number) for number in numbers) < 0 or max(numbers) >= 2**32:
            raise ValueError("a loss has three small numbers")
        flags = fields.typed(bool, in_touch), fields.typed(bool, confirmed)
        return cls(fields.name(peer), fields.name(token), _family(family), Size(size), *flags, *numbers)


class PathReport(NamedTuple):
    token: str
    addresses: tuple[str, ...]
    # For how long this process has run.
    seconds: float = 0
    # Why it cannot probe.
    error: str = ""
    losses: tuple[Loss, ...] = ()
    # The kinds of probe that no peer answers, as family and size.
    nowhere: tuple[tuple[str, Size], ...] = ()
    # Whose probes arrive here although they get no answer, as node and family. Their way back is what is broken.
    hears: tuple[tuple[str, str], ...] = ()

    @property
    def summary(self) -> object:
        """What must differ for a change to be worth a write."""
        losses = [loss._replace(refused_for=bool(loss.refused_for)) for loss in self.losses]
        return self._replace(seconds=0, error=self.error.partition(":")[0], losses=tuple(losses))

    def cut_short(self) -> Self:
        """Two losses are enough to blame a node. Faults come before warnings."""
        losses = sorted(self.losses, key=lambda loss: (not loss.in_touch, not loss.confirmed, loss.family))[:2]
        return self._replace(losses=tuple(losses), hears=() if self.nowhere else self.hears[:2])

    def as_peer(self, node: str) -> Peer:
        return Peer(node, self.token, self.addresses)

    def has(self, family: str) -> bool:
        return any(family_of(address) == family for address in self.addresses)

    @classmethod
    def parse(cls, found: Mapping[str, Any]) -> Self:
        return cls(
            token=fields.name(found["token"]),
            addresses=tuple(map(ip_address, found["addresses"][: len(FAMILIES)])),
            seconds=fields.seconds(found["seconds"]),
            # `eyewall status` shows the text. The leader needs only to know that there is one.
            error="yes" if found["error"] else "",
            losses=tuple(map(Loss.parse, found["losses"][:MOST_LOSSES])),
            nowhere=tuple(_KINDS[family, size] for family, size in found["nowhere"][: len(_KINDS)]),
            hears=tuple((fields.name(node), _family(family)) for node, family in found["hears"][:MOST_LOSSES]),
        )


_KINDS = {(family, size.value): (family, size) for family in FAMILIES for size in Size}


def family_of(address: str) -> str:
    return FAMILIES[":" in address]


def _family(value: object) -> str:
    return FAMILIES[FAMILIES.index(value)]
