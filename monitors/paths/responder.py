"""Answers the other detectors' probes, and notes who is asking."""

import secrets
import socket
import threading
import time
from collections.abc import Sequence

from eyewall.monitors import echo
from eyewall.monitors.paths.report import MOST_LOSSES, family_of

_MOST_CALLERS = 64
_ANSWERED, _UNANSWERED = "+", "-"


def note(node: str, token: str, *, unanswered: bool) -> bytes:
    """What a probe says of its sender."""
    return f" {_UNANSWERED if unanswered else _ANSWERED} {token} {node}".encode()


class Responder:
    def __init__(self, addresses: Sequence[str], port: int) -> None:
        self.token = secrets.token_hex(8)
        self._addresses = addresses
        self._port = port
        self._servers: dict[str, socket.socket] = {}
        self._lock = threading.Lock()
        self._callers: dict[str, str] = {}
        self._unanswered_at: dict[tuple[str, str], float] = {}

    @property
    def addresses(self) -> tuple[str, ...]:
        """Those that it listens on."""
        return tuple(self._servers)

    def listen(self) -> str:
        """Returns what went wrong. A new IPv6 address cannot be bound for a moment, so call it again then."""
        failure = ""
        for address in (each for each in self._addresses if each not in self._servers):
            try:
                self._listen_at(address)
            except OSError as error:
                failure = f"cannot listen on UDP port {self._port} of {address}: {error.strerror}"
        return failure

    def close(self) -> None:
        for server in self._servers.values():
            server.close()

    def take_callers(self) -> dict[str, str]:
        """The nodes that have asked since the last call, with their tokens."""
        with self._lock:
            callers, self._callers = self._callers, {}
        return callers

    def unanswered(self, within: float) -> tuple[tuple[str, str], ...]:
        """The nodes and families whose recent probes said that our answers do not arrive."""
        with self._lock:
            oldest = time.monotonic() - within
            self._unanswered_at = {key: at for key, at in self._unanswered_at.items() if at >= oldest}
            return tuple(sorted(self._unanswered_at))

    def _listen_at(self, address: str) -> None:
        server = echo.datagram_socket(echo.socket_family(address))
        try:
            server.bind((address, self._port))
        except OSError:
            server.close()
            raise
        self._servers[address] = server
        arguments = (server, self.token.encode(), lambda text: self._hear(text, family_of(address)))
        threading.Thread(target=echo.answer_probes, args=arguments, daemon=True).start()

    def _hear(self, text: bytes, family: str) -> None:
        words = text[:300].decode("ascii", errors="ignore").split()
        if len(words) != 3:
            return
        state, token, node = words[0], words[1], words[2][:253]
        with self._lock:
            if len(self._callers) < _MOST_CALLERS:
                self._callers[node] = token
            if state != _UNANSWERED:
                self._unanswered_at.pop((node, family), None)
            elif (node, family) in self._unanswered_at or len(self._unanswered_at) < MOST_LOSSES:
                self._unanswered_at[node, family] = time.monotonic()
