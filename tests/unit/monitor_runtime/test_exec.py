"""Exec against a server that plays the API server's part. Real kubelets are in tests/conformance."""

import base64
import hashlib
import json
import time

import pytest
from websocket import ABNF

from eyewall.monitors.service_map.sources import SourceError, run_in_pod

SUCCESS = b"\x03" + json.dumps({"status": "Success"}).encode()
FAILURE = b"\x03" + json.dumps({"status": "Failure", "message": "exit code 1"}).encode()


def sending(*messages, then_hang=False):
    def answer(request):
        key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        request.send_response(101)
        request.send_header("Connection", "Upgrade")
        request.send_header("Upgrade", "websocket")
        request.send_header("Sec-WebSocket-Protocol", request.headers["Sec-WebSocket-Protocol"])
        request.send_header("Sec-WebSocket-Accept", base64.b64encode(hashlib.sha1(key.encode()).digest()).decode())
        request.end_headers()
        for message in messages:
            request.wfile.write(ABNF(fin=1, opcode=ABNF.OPCODE_BINARY, mask_value=0, data=message).format())
        request.close_connection = not then_hang

    return answer


@pytest.fixture
def run(start_server, client_of):
    def run(answer, host="127.0.0.1", seconds=60):
        run.server = start_server(host)
        run.server.answer = answer
        deadline = time.monotonic() + seconds
        return b"".join(run_in_pod(client_of(run.server), "/pods/agent", "main", ["list", "a b"], deadline))

    return run


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_it_gives_standard_output_alone(run, host):
    assert run(sending(b"\x01", b"\x01[", b"\x02a warning", b"\x01]", SUCCESS), host) == b"[]"
    (seen,) = run.server.seen
    assert seen["path"] == "/pods/agent/exec?container=main&command=list&command=a+b&stdout=true&stderr=true"
    assert (seen["headers"]["Host"], seen["headers"]["Authorization"]) == (str(run.server.address), "Bearer first")


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (sending(b"\x01[]", b"\x02no agent\n", FAILURE), "^no agent$"),
        (sending(FAILURE), "^exit code 1$"),
        (sending(b"\x01[]"), "exec failed"),
        (lambda _: (403, {"message": "denied"}), "HTTP 403: denied"),
    ],
)
def test_output_counts_only_if_the_command_succeeded(run, answer, text):
    with pytest.raises(SourceError, match=text):
        run(answer)


def test_a_command_that_hangs_meets_the_deadline(run):
    with pytest.raises(TimeoutError):
        run(sending(b"\x01[", then_hang=True), seconds=0.5)
