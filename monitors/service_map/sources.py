"""The two ways to an agent's listings. Both stream their bytes and give up at a deadline."""

import contextlib
import http.client
import json
import socket
from collections.abc import Generator
from urllib.parse import urlencode

import websocket

from eyewall.monitors.runtime.failures import WRONG_SHAPE
from eyewall.monitors.runtime.kube import ApiError, Client
from eyewall.monitors.runtime.transport import seconds_until

# Kubernetes puts one byte before each message of an exec, to say which stream it belongs to.
_STDOUT, _STDERR, _STATUS = b"\x01", b"\x02", b"\x03"
_EXEC_PROTOCOL = "v4.channel.k8s.io"
_ERROR_BYTES = 400
_CHUNK_BYTES = 65536

Chunks = Generator[bytes, None, None]


class SourceError(Exception):
    """The agent could not be read. A missed deadline is a TimeoutError instead."""


def run_in_pod(client: Client, pod_path: str, container: str, command: list[str], deadline: float) -> Chunks:
    """Yields a command's output, and raises at its end unless it succeeded."""
    query = urlencode({"container": container, "command": command, "stdout": "true", "stderr": "true"}, doseq=True)
    errors = status = b""
    try:
        address, stream = client.open_stream(deadline)
        with stream:
            channel = websocket.WebSocket(skip_utf8_validation=True)
            channel.connect(  # type: ignore[no-untyped-call]
                f"wss://{address}{pod_path}/exec?{query}",
                socket=stream,
                header=client.headers(),
                subprotocols=[_EXEC_PROTOCOL],
                suppress_origin=True,
                redirect_limit=0,
            )
            while not status:
                opcode, message = channel.recv_data()
                if opcode == websocket.ABNF.OPCODE_CLOSE:
                    raise SourceError("the connection closed before the command ended")
                if message[:1] == _STDOUT:
                    yield message[1:]
                elif message[:1] == _STDERR:
                    errors = (errors + message[1:])[-_ERROR_BYTES:]
                elif message[:1] == _STATUS:
                    status = message[1:]
    except (TimeoutError, websocket.WebSocketTimeoutException) as error:
        raise TimeoutError from error
    except websocket.WebSocketBadStatusException as error:
        raise SourceError(ApiError.from_response(error.status_code, error.resp_body or b"")) from error
    except (OSError, websocket.WebSocketException) as error:
        raise SourceError(f"exec failed: {error}") from error
    except WRONG_SHAPE as error:
        raise SourceError(f"exec failed: the API server's answer makes no sense: {error!r}") from error
    if problem := _problem_in(status):
        raise SourceError(errors.decode(errors="replace").strip() or problem)


def _problem_in(status: bytes) -> str:
    try:
        outcome = json.loads(status)
        return "" if outcome["status"] == "Success" else str(outcome.get("message") or "the command failed")
    except WRONG_SHAPE:
        return f"the command's status makes no sense: {status[:80]!r}"


def is_listening(path: str) -> bool:
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as stream:
        stream.settimeout(1)
        stream.connect(path)
        return True
    return False


def read_socket(path: str, deadline: float) -> Chunks:
    """Yields the body of the one request that the monitor ever makes on the agent's socket."""
    try:
        with socket.socket(socket.AF_UNIX) as stream:
            stream.settimeout(seconds_until(deadline))
            stream.connect(path)
            connection = http.client.HTTPConnection("localhost")
            connection.sock = stream
            connection.request("GET", "/v1/service")
            with connection.getresponse() as response:
                if response.status != 200:
                    raise SourceError(ApiError.from_response(response.status, response.read(_ERROR_BYTES)))
                while chunk := response.read1(_CHUNK_BYTES):
                    yield chunk
                    if not response.isclosed():
                        stream.settimeout(seconds_until(deadline))
    except TimeoutError:
        raise
    except (OSError, http.client.HTTPException) as error:
        raise SourceError(f"cannot read {path}: {error}") from error
