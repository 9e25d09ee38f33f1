"""The monitors' Kubernetes client and their Events."""

import contextlib
import socket
import time

import pytest

from eyewall.monitors.runtime import events
from eyewall.monitors.runtime.kube import ApiError, unlogged
from sandbox.certificates import Authority

EMPTY = {"metadata": {}}
OBJECTS = [{"metadata": {"name": name}} for name in "abc"]


def test_a_rotated_token_is_used_at_once_on_the_same_connection(start_server, client_of, tmp_path):
    server = start_server()
    client = client_of(server)
    client.get("/a")
    (tmp_path / "token").write_text("second")
    client.get("/a")
    assert [seen["headers"]["Authorization"] for seen in server.seen] == ["Bearer first", "Bearer second"]
    assert len(server.connections) == 1


def test_ipv6(start_server, client_of):
    server = start_server("::1")
    assert client_of(server).get("/a") == EMPTY
    assert server.seen[0]["headers"]["Host"] == f"[::1]:{server.address.port}"


def test_a_certificate_for_another_name_is_refused(start_server, client_of):
    server = start_server(certified_for="other.example.com")
    with pytest.raises(ApiError, match="certificate verify failed"):
        client_of(server).get("/a")
    assert server.seen == []


def test_lists_follow_their_pages(start_server, client_of):
    server = start_server()
    pages = [{"metadata": {"continue": "a b"}, "items": OBJECTS[:2]}, {"metadata": {}, "items": OBJECTS[2:]}]
    server.answer = lambda _: (200, pages.pop(0))
    assert list(client_of(server).items("/a", labelSelector="k=v", limit="2")) == OBJECTS
    assert server.seen[1]["path"] == "/a?labelSelector=k%3Dv&limit=2&continue=a+b"


@pytest.mark.parametrize(
    ("answer", "status", "text"),
    [
        ((403, {"message": "not\nallowed"}), 403, "HTTP 403: not allowed"),
        ((502, b"<html>"), 502, "HTTP 502: <html>"),
        ((200, b"<html>"), 0, "not a JSON object"),
        ((200, {}), 0, "not a JSON object with metadata"),
        ((200, b"[" * 100_000), 0, "not a JSON object"),
    ],
)
def test_a_bad_answer_is_an_api_error_of_one_line(start_server, client_of, answer, status, text):
    server = start_server()
    server.answer = lambda _: answer
    with pytest.raises(ApiError, match=text) as caught:
        client_of(server).get("/a")
    assert caught.value.status == status


def test_an_answer_that_trickles_meets_the_deadline(start_server, client_of):
    def trickle(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
        while True:
            request.wfile.write(b" ")
            time.sleep(0.05)

    server = start_server()
    server.answer = trickle
    with pytest.raises(ApiError, match="timed out"):
        client_of(server, timeout=0.5).get("/a")


def test_a_closed_idle_connection_is_no_error(start_server, client_of):
    server = start_server()
    client = client_of(server)
    client.get("/a")
    server.hang_up()
    assert client.get("/a") == EMPTY


def test_it_comes_back_after_an_outage(start_server, client_of):
    server = start_server()
    client = client_of(server)
    client.get("/a")
    server.stop()
    with pytest.raises(ApiError, match="no answer from the API server"):
        client.get("/a")
    start_server(port=server.address.port)
    assert client.get("/a") == EMPTY


def test_it_reaches_the_api_server_itself_when_the_service_breaks(start_server, client_of):
    service = start_server()
    own = start_server("::1", certified_for="127.0.0.1")
    service.answer = lambda _: (
        200,
        EMPTY | {"endpoints": [{"addresses": ["::1"]}], "ports": [{"port": own.address.port}]},
    )
    client = client_of(service)
    client.learn_addresses()
    client.learn_addresses()
    assert len(service.seen) == 1
    service.stop()
    assert client.get("/a") == EMPTY
    assert client.addresses[0].host == "::1"


def test_events_wait_out_an_outage_and_keep_their_order(start_server, client_of):
    server = start_server()
    sink = events.Events(client_of(server), "monitor", "pod-1")
    server.answer = lambda _: (503, {})
    sink.emit(events.node("node1"), "Broke", "é" * 1000)
    sink.emit(events.namespaced("Pod", "other", "pod-1"), "Healed", "fine", warning=False)
    sink.flush()
    server.seen.clear()
    server.answer = lambda _: (201, EMPTY)
    sink.flush()
    sink.flush()
    sent = [(seen["path"], seen["body"]["type"]) for seen in server.seen]
    assert sent == [("/api/v1/namespaces/kube-system/events", "Warning"), ("/api/v1/namespaces/other/events", "Normal")]
    assert len(server.seen[0]["body"]["message"].encode()) == 1024


def test_an_invalid_event_is_logged_and_does_not_block_the_next(start_server, client_of, capsys):
    server = start_server()
    server.answer = lambda _: (422, {"message": "invalid"}) if len(server.seen) == 1 else (201, EMPTY)
    sink = events.Events(client_of(server), "monitor", "pod-1")
    for reason in ("Bad", "Good"):
        sink.emit(events.node("node1"), reason, "text")
    sink.flush()
    assert [seen["body"]["reason"] for seen in server.seen] == ["Bad", "Good"]
    assert "EVENT_DROPPED reason=Bad" in capsys.readouterr().out


@pytest.mark.parametrize("authority", [Authority(issuer=Authority())])
def test_a_bundle_may_hold_only_an_intermediate(start_server, client_of, authority):
    assert client_of(start_server()).get("/a") == EMPTY


def test_a_server_of_another_authority_is_refused(start_server, client_of, authority):
    server = start_server()
    authority.certificate = Authority(issuer=Authority()).certificate
    with pytest.raises(ApiError, match="certificate verify failed"):
        client_of(server).get("/a")


def test_a_cached_list_is_one_request_and_keeps_the_connection(start_server, client_of):
    server = start_server()
    server.answer = lambda _: (200, {"kind": "List", "items": OBJECTS, "metadata": {"resourceVersion": "7"}})
    client = client_of(server)
    assert list(client.cached("/a", labelSelector="k")) == list(client.cached("/a")) == OBJECTS
    assert [seen["path"] for seen in server.seen] == ["/a?labelSelector=k&resourceVersion=0", "/a?resourceVersion=0"]
    assert len(server.connections) == 1


@pytest.mark.parametrize("lister", ["items", "cached"])
@pytest.mark.parametrize(
    "answer", [{}, EMPTY, {"items": []}, EMPTY | {"items": [1]}, EMPTY | {"items": 1}, b'{"metadata":{},"items":[']
)
def test_what_is_no_list_is_never_an_empty_one(start_server, client_of, capsys, lister, answer):
    server = start_server()
    server.answer = lambda _: (200, answer)
    with pytest.raises(ApiError):
        list(getattr(client_of(server), lister)("/a"))
    assert capsys.readouterr().out.count("API_REQUEST_FAILED") == 1


def test_a_failure_is_logged_once_for_each_cause(start_server, client_of, capsys):
    server = start_server()
    client = client_of(server)
    for number, status in enumerate((200, 403, 403, 500, 500, 404, 200, 200, 403)):
        server.answer = lambda _, answer=(status, EMPTY | {"message": f"try {number}"}): answer
        with contextlib.suppress(ApiError), unlogged(404):
            client.get("/a")
    assert [line.split(" ", 1)[1] for line in capsys.readouterr().out.splitlines()] == [
        'API_REQUEST_FAILED request="GET /a" error="HTTP 403: try 1"',
        'API_REQUEST_FAILED request="GET /a" error="HTTP 500: try 3"',
        'API_REQUEST_RECOVERED request="GET /a"',
        'API_REQUEST_FAILED request="GET /a" error="HTTP 403: try 8"',
    ]


@pytest.mark.parametrize("endpoint", [{"addresses": []}, {"addresses": [5.5]}, {"addresses": ["a" * 99]}, None])
def test_no_senseless_address_is_learnt(start_server, client_of, capsys, endpoint):
    server = start_server()
    server.answer = lambda _: (200, EMPTY | {"endpoints": [endpoint], "ports": [{"port": 1}]})
    client = client_of(server)
    client.learn_addresses()
    assert client.addresses == [server.address]
    assert "makes no sense" in capsys.readouterr().out


def test_the_api_server_is_told_to_send_small_segments(start_server, client_of):
    server = start_server()
    client = client_of(server)
    client.get("/a")
    (connection,) = server.connections
    assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG) <= 1000
