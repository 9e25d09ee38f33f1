"""Finds overlaps among thousands of address ranges without comparing every pair. It imports no pydantic."""

import bisect
import itertools
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import Generic, NamedTuple, TypeVar

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network
Item = TypeVar("Item")


class _Span(NamedTuple, Generic[Item]):
    first: int
    last: int
    place: int
    item: Item


def _number(address: Address) -> int:
    """One scale for both IP families, with every IPv6 address above every IPv4 one."""
    return int(address) + (address.version << 128)


def _ending_last(one: _Span[Item], other: _Span[Item]) -> _Span[Item]:
    return one if one.last >= other.last else other


def _ending_first(one: _Span[Item], other: _Span[Item]) -> _Span[Item]:
    return one if one.last <= other.last else other


class SpanIndex(Generic[Item]):
    """Items that each cover the addresses from a first to a last. A search gives one match, or None."""

    def __init__(self, spans: Iterable[tuple[Address, Address, Item]]) -> None:
        numbered = (
            _Span(_number(first), _number(last), place, item) for place, (first, last, item) in enumerate(spans)
        )
        self._spans = sorted(numbered)
        self._firsts = [span.first for span in self._spans]
        # For each position: the span up to there that ends last, and the span from there on that ends first.
        self._latest = list(itertools.accumulate(self._spans, _ending_last))
        self._earliest = list(itertools.accumulate(self._spans[::-1], _ending_first))[::-1]

    @staticmethod
    def of_ranges(ranges: Iterable[Network]) -> "SpanIndex[Network]":
        return SpanIndex((network.network_address, network.broadcast_address, network) for network in ranges)

    def overlapping(self, first: Address, last: Address) -> Item | None:
        return self._starting_by(last, reaching=first)

    def holding(self, first: Address, last: Address | None = None) -> Item | None:
        """An item that covers one address, or all from `first` to `last`."""
        return self._starting_by(first, reaching=last or first)

    def within(self, first: Address, last: Address) -> Item | None:
        position = bisect.bisect_left(self._firsts, _number(first))
        is_found = position < len(self._spans) and self._earliest[position].last <= _number(last)
        return self._earliest[position].item if is_found else None

    def overlapping_pairs(self) -> Iterator[tuple[Item, Item]]:
        """Every item that overlaps another is in at least one pair. A pair is in the order that it was given in."""
        for earlier, span in zip(self._latest, self._spans[1:], strict=False):
            if span.first <= earlier.last:
                yield (earlier.item, span.item) if earlier.place < span.place else (span.item, earlier.item)

    def _starting_by(self, start: Address, *, reaching: Address) -> Item | None:
        count = bisect.bisect_right(self._firsts, _number(start))
        return self._latest[count - 1].item if count and self._latest[count - 1].last >= _number(reaching) else None
