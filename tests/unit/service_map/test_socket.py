"""Reading an agent's socket."""

import contextlib
import socket
import tempfile
import threading
import time

import pytest

from eyewall.monitors.service_map.sources import SourceError, read_socket


@contextlib.contextmanager
def agent(*pieces, pause=0.0):
    """Yields a socket's path, and a list that gets the request."""
    requests = []

    def answer():
        with contextlib.suppress(OSError), listener.accept()[0] as peer:
            requests.append(peer.recv(4096))
            for piece in pieces:
                peer.sendall(piece)
                time.sleep(pause)

    # pytest's own folders can be too long for a socket's path.
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/cilium.sock")
        listener.listen()
        threading.Thread(target=answer, daemon=True).start()
        yield f"{folder}/cilium.sock", requests


def read(path, seconds=60):
    return b"".join(read_socket(path, time.monotonic() + seconds))


@pytest.mark.parametrize(
    "answer",
    [
        b"Transfer-Encoding: chunked\r\n\r\n1\r\n[\r\n1\r\n]\r\n0\r\n\r\n",
        b"Content-Length: 2\r\n\r\n[]",
        b"Content-Length: 2\r\nConnection: close\r\n\r\n[]",
    ],
)
def test_it_asks_only_for_the_service_list(answer):
    with agent(b"HTTP/1.1 200 OK\r\n" + answer) as (path, requests):
        assert read(path) == b"[]"
    assert requests[0].startswith(b"GET /v1/service HTTP/1.1\r\n")


def test_an_error_of_the_agent_is_passed_on():
    answer = b"HTTP/1.1 503 Busy\r\nContent-Length: 8\r\n\r\nstarting"
    with agent(answer) as (path, _), pytest.raises(SourceError, match="HTTP 503: starting"):
        read(path)


def test_a_missing_socket_is_named(tmp_path):
    with pytest.raises(SourceError, match=r"cannot read .*none\.sock"):
        read(f"{tmp_path}/none.sock")


def test_an_agent_that_trickles_meets_the_deadline():
    pieces = [b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n", *[b" "] * 9999]
    with agent(*pieces, pause=0.05) as (path, _), pytest.raises(TimeoutError):
        read(path, 0.3)
