"""The ways to the API server, and the connections that are kept open to it."""

import http.client
import socket
import ssl
import threading
import time
from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

from eyewall.monitors.runtime.failures import ApiError
from eyewall.monitors.runtime.transport import Address, TimedSocket, connect

_CHUNK_BYTES = 65536
_KEEPALIVE_SECONDS = 5
_BROKEN = (OSError, http.client.HTTPException)


class Request(NamedTuple):
    method: str
    target: str
    payload: bytes | None
    headers: Mapping[str, str]


class Answer(NamedTuple):
    """The status and headers have arrived, and the body is still to be read."""

    address: Address
    stream: TimedSocket
    response: http.client.HTTPResponse

    def keep_alive(self) -> None:
        """A watch sends nothing, so only the kernel's probes can notice that its route has died."""
        self.stream.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        if hasattr(socket, "TCP_KEEPIDLE"):
            self.stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _KEEPALIVE_SECONDS)
            self.stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, _KEEPALIVE_SECONDS)


class Connections:
    """Talks to the first address that answers, and stays with it. Safe to share between threads."""

    def __init__(self, addresses: Sequence[Address], tls: ssl.SSLContext) -> None:
        self.given = list(addresses)
        # The one in use comes first.
        self.addresses = list(addresses)
        self._tls = tls
        self._lock = threading.Lock()
        self._idle: list[tuple[Address, TimedSocket]] = []

    def remember(self, others: Sequence[Address]) -> None:
        with self._lock:
            known = dict.fromkeys([*self.given, *others])
            self.addresses = sorted(known, key=lambda address: address not in self.addresses[:1])

    def open(self, deadline: float) -> tuple[Address, TimedSocket]:
        address = self.addresses[0]
        return address, connect(address, self._tls, deadline)

    def send(self, request: Request, deadline: float) -> Answer:
        failures = []
        for address in self.addresses:
            try:
                answer = self._send_to(address, request, deadline)
            except _BROKEN as error:
                failures.append(_describe(address, error))
                self._demote(address)
                if time.monotonic() >= deadline:
                    break
            else:
                if answer.response.status >= 500:
                    self._demote(address)
                return answer
        raise _no_answer(failures)

    def body(self, answer: Answer) -> Generator[bytes, None, None]:
        """Yields the body as it arrives, until the stream's deadline. Once read whole, the connection is used again."""
        address, stream, response = answer
        try:
            with response:
                while chunk := response.read1(_CHUNK_BYTES):
                    yield chunk
                if response.length:
                    raise http.client.IncompleteRead(b"", response.length)
        except BaseException as error:
            stream.close()
            if isinstance(error, _BROKEN):
                self._demote(address)
                raise _no_answer([_describe(address, error)]) from error
            raise
        if not response.will_close:
            with self._lock:
                self._idle.append((address, stream))

    def _send_to(self, address: Address, request: Request, deadline: float) -> Answer:
        def over(stream: TimedSocket) -> Answer:
            stream.deadline = deadline
            connection = http.client.HTTPConnection(address.host, address.port)
            connection.sock = stream
            try:
                connection.request(*request)
                return Answer(address, stream, connection.getresponse())
            except BaseException:
                stream.close()
                raise

        if kept := self._take_idle(address):
            try:
                return over(kept)
            except TimeoutError:
                raise
            except _BROKEN:
                pass  # The server may close an idle connection at any time.
        return over(connect(address, self._tls, deadline))

    def _take_idle(self, address: Address) -> TimedSocket | None:
        with self._lock:
            while self._idle:
                peer, stream = self._idle.pop()
                if peer == address:
                    return stream
                stream.close()
        return None

    def _demote(self, failed: Address) -> None:
        with self._lock:
            self.addresses = sorted(self.addresses, key=lambda address: address == failed)


def _describe(address: Address, error: BaseException) -> str:
    return f"{address}: {str(error) or type(error).__name__}"


def _no_answer(failures: Sequence[str]) -> ApiError:
    return ApiError(0, f"no answer from the API server ({'; '.join(failures)})")
