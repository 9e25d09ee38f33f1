"""One list and then a watch, and ages on the API server's clock."""

import json
import math
import time
import types

import pytest

from eyewall.monitors.runtime.mirror import Mirror, written_at
from eyewall.monitors.runtime.process import timestamp


def thing(name, version):
    return {"metadata": {"name": name, "resourceVersion": str(version)}}


def listing(version, *names):
    return 200, {"metadata": {"resourceVersion": str(version)}, "items": [thing(name, version) for name in names]}


def events(*pairs):
    return 200, "".join(json.dumps({"type": kind, "object": found}) + "\n" for kind, found in pairs).encode()


@pytest.fixture
def follow(start_server, client_of):
    """Follows once with these answers, and returns the mirror and the versions that it asked for."""
    server = start_server()
    mirror = Mirror(
        client_of(server), "/things", lambda found, _, is_news: (found["metadata"]["resourceVersion"], is_news)
    )

    def follow(*answers):
        left = list(answers)
        server.seen.clear()
        server.answer = lambda _: left.pop(0)
        mirror.follow()
        return mirror, [seen["path"].partition("resourceVersion=")[2].partition("&")[0] for seen in server.seen]

    return follow


def test_it_lists_once_and_goes_on_from_the_last_event(follow):
    changes = events(("MODIFIED", thing("a", 6)), ("DELETED", thing("b", 7)), ("BOOKMARK", thing("", 9)))
    mirror, asked = follow(listing(5, "a", "b", "c"), changes)
    assert (mirror.digests, asked) == ({"a": ("6", True), "c": ("5", False)}, ["0", "5"])
    assert follow(events())[1] == ["9"]


def test_a_refused_watch_is_an_error_and_costs_no_list(follow):
    mirror, _ = follow(listing(5, "a"), (403, {"message": "no"}))
    assert mirror.error == "HTTP 403: no"
    assert (follow(events())[1], mirror.error) == (["5"], "")


@pytest.mark.parametrize("event", [("ERROR", {"code": 410}), ("MODIFIED", {"metadata": {}})])
def test_after_a_gap_it_lists_again_and_drops_what_has_gone(follow, event):
    mirror, _ = follow(listing(5, "a", "b"), events(event))
    assert mirror.error
    assert follow(listing(8, "b"), events())[1] == ["0", "8"]
    assert (mirror.digests, mirror.error) == ({"b": ("8", False)}, "")


@pytest.mark.parametrize(("stamps", "age"), [([900, 970], 30), ([1002], 0), ([4600], math.inf), ([], math.inf)])
def test_an_age_is_on_the_api_servers_clock_alone(monkeypatch, stamps, age):
    monkeypatch.setattr(time, "monotonic", lambda: 50)
    found = {"metadata": {"managedFields": [{"time": timestamp(stamp)} for stamp in stamps]}}
    assert 50 - written_at(found, types.SimpleNamespace(server_time=lambda: 1000)) == age
