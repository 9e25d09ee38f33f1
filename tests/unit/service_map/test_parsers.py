"""Whatever an agent prints is read whole and right, or refused with a ValueError."""

import contextlib
import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.monitors.runtime.json_stream import JsonStream
from eyewall.monitors.service_map.agents import agent_of, parse_service_list
from eyewall.monitors.service_map.kernel import parse_kernel_maps
from tests.unit.service_map.support import IP, A, agent_pod, as_chunks, entries_of, row
from tests.unit.support import seeded

quick = seeded(100)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(st.text(max_size=4), json_values, max_size=3)


def array_items(chunks):
    stream = JsonStream(chunks)
    yield from stream.array_items()
    stream.finish()


def in_pieces(document, size, indent):
    data = json.dumps(document, indent=indent, ensure_ascii=False).encode() + b"\n"
    return [piece for start in range(0, len(data), size) for piece in (data[start : start + size], b"")]


@quick
@given(st.lists(objects, max_size=4), st.integers(1, 40), st.sampled_from([None, 2]))
def test_an_array_reads_the_same_however_it_is_cut_up(items, size, indent):
    assert list(array_items(in_pieces(items, size, indent))) == items


@quick
@given(st.dictionaries(st.text(max_size=4), st.lists(json_values, max_size=3), max_size=4), st.integers(1, 40))
def test_an_object_reads_the_same_however_it_is_cut_up(members, size):
    assert dict(JsonStream(in_pieces(members, size, 1)).object_items()) == members


def test_a_list_that_is_cut_short_anywhere_is_refused():
    whole = json.dumps([row(A), row(A, port=54)]).encode()
    for length in range(len(whole)):
        with pytest.raises(ValueError):
            list(array_items([whole[:length]]))


@pytest.mark.parametrize("text", [b"Error: no agent", b"[] []", b"[{},]", b"{}", b"nul", b"[\xff]"])
def test_anything_but_one_array_is_refused(text):
    with pytest.raises(ValueError):
        list(array_items([text]))


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_failure_after_one_document_leaves_that_one_whole(size):
    def chunks():
        yield from in_pieces([row(A)], size, 2)
        raise TimeoutError

    stream = JsonStream(chunks())
    assert list(stream.array_items()) == [row(A)]
    with pytest.raises(TimeoutError):
        list(stream.object_items())


def test_null_is_an_empty_list():
    assert list(array_items([b"null\n"])) == []


def test_items_come_before_the_list_ends():
    endless = itertools.chain([b"["], itertools.repeat(b'{"a": 1},'))
    assert list(itertools.islice(array_items(endless), 3)) == [{"a": 1}] * 3


@quick
@given(st.sampled_from(["frontend-address", "flags", "backend-addresses", "id"]), json_values)
def test_a_damaged_entry_raises_nothing_but_value_error(key, value):
    with contextlib.suppress(ValueError):
        assert len(entries_of({"spec": row(A)["spec"] | {key: value}})) == 1


@quick
@given(
    st.dictionaries(st.sampled_from([f"{IP}:53/UDP (1)", f"{IP}:53", "[::]:1/i"]) | st.text(max_size=9), json_values)
)
def test_damaged_kernel_maps_raise_nothing_but_value_error(maps):
    with contextlib.suppress(ValueError):
        assert len(parse_kernel_maps(JsonStream(as_chunks(maps)), entries_of(row(A)))) <= len(maps)


def test_only_the_wanted_entries_are_kept():
    entries = parse_service_list(
        JsonStream(as_chunks([row(A), row(A, ip="10.3.0.1", name="api")])), lambda name, _: name == "ns/api"
    )
    assert [str(frontend) for frontend in entries] == ["10.3.0.1:53/UDP"]


@pytest.mark.parametrize(
    ("image", "fallback", "version"),
    [
        ("quay.io/cilium/cilium:v1.16.19", "1.20.5", (16, 19)),
        ("mirror:5000/cilium:1.19.11-fips@sha256:abc", "", (19, 11)),
        ("quay.io/cilium/cilium@sha256:abc", "1.17.18", (17, 18)),
        ("example.com/ours:v1.2.3", "1.18.4", (18, 4)),
    ],
)
def test_the_version_comes_from_the_pods_image_where_that_tells(image, fallback, version):
    assert agent_of(agent_pod("node1", image=image), "cilium-agent", fallback).version == version
