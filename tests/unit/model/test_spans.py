"""The index of address ranges, against comparing every pair."""

import ipaddress
import itertools

from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.guarded import IS_CHANGE
from eyewall.config.spans import SpanIndex
from tests.unit.support import seeded

ENDS = st.lists(st.integers(0, 24), min_size=2, max_size=2).map(sorted)
SPAN = st.builds(
    lambda kind, ends: tuple(map(kind, ends)), st.sampled_from([ipaddress.IPv4Address, ipaddress.IPv6Address]), ENDS
)
SPANS = st.lists(SPAN, max_size=7)


def members(*spans):
    return {(first.version, number) for first, last in spans for number in range(int(first), int(last) + 1)}


@seeded(300)
@given(SPANS, SPAN)
def test_a_search_finds_a_match_exactly_when_there_is_one(spans, wanted):
    index = SpanIndex((*span, span) for span in spans)
    searches = {
        index.overlapping: lambda span: members(span) & members(wanted),
        index.holding: lambda span: members(span) >= members(wanted),
        index.within: lambda span: members(span) <= members(wanted),
    }
    for search, matches in searches.items():
        assert search(*wanted) in ([span for span in spans if matches(span)] or [None])


@seeded(300)
@given(SPANS)
def test_every_overlapping_span_is_named_in_fewer_pairs_than_there_are_spans(spans):
    found = list(SpanIndex((*span, place) for place, span in enumerate(spans)).overlapping_pairs())
    pairs = itertools.combinations(range(len(spans)), 2)
    expected = {(one, other) for one, other in pairs if members(spans[one]) & members(spans[other])}
    assert set(found) <= expected
    assert set(itertools.chain(*found)) == set(itertools.chain(*expected))
    assert len(found) < max(len(spans), 1)


@seeded(300)
@given(SPANS, SPANS)
def test_pools_lose_an_address_exactly_when_one_is_left_out(old, new):
    before, after = (",".join(f"{first}-{last}" for first, last in spans) for spans in (old, new))
    assert IS_CHANGE["loses-an-address"](before, after) == bool(members(*old) - members(*new))
