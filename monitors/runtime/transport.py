"""TLS connections on which a whole exchange has one deadline."""

import contextlib
import ipaddress
import socket
import ssl
import time
from typing import Any, NamedTuple, cast

# An address that drops packets must leave time to try the next one.
SILENCE_SECONDS = 3
# Well under any usual MTU, so that a node which loses large packets can still report it.
_SEGMENT_BYTES = 1000


class Address(NamedTuple):
    host: str
    port: int
    # The name that the certificate must carry, when that is not the host.
    tls_name: str = ""

    @classmethod
    def checked(cls, host: str, port: int, tls_name: str = "") -> "Address":
        """For an IP address and a port from outside. Raises ValueError if they are something else."""
        return cls(ip_address(host), port_number(port), tls_name)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def ip_address(value: object) -> str:
    return str(ipaddress.ip_address(str(value)))


def port_number(value: object) -> int:
    if type(value) is not int or not 0 < value < 65536:
        raise ValueError(f"{value!r} is not a port")
    return value


def seconds_until(deadline: float) -> float:
    """What is left of a deadline on the monotonic clock; raises TimeoutError when nothing is."""
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError("timed out")
    return left


class TimedSocket(ssl.SSLSocket):
    """A plain socket timeout starts again with every byte, so a peer that trickles could hold us for ever."""

    deadline = 0.0

    def read(self, len: int = 1024, buffer: Any = None) -> Any:
        self.settimeout(seconds_until(self.deadline))
        return super().read(len, buffer)

    def send(self, data: Any, flags: int = 0) -> int:
        self.settimeout(seconds_until(self.deadline))
        return super().send(data, flags)


def connect(address: Address, tls: ssl.SSLContext, deadline: float) -> TimedSocket:
    tls.sslsocket_class = TimedSocket
    with _dial(address, deadline) as plain:
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            # Tells a dead route from a slow answer: only the first leaves our request unacknowledged.
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, SILENCE_SECONDS * 1000)
        plain.settimeout(seconds_until(deadline))
        secured = cast(TimedSocket, tls.wrap_socket(plain, server_hostname=address.tls_name or address.host))
    secured.deadline = deadline
    return secured


def _dial(address: Address, deadline: float) -> socket.socket:
    """Like `socket.create_connection`, which cannot set the segment size in time for the other end to learn it."""
    failure = OSError("the name has no address")
    for family, kind, protocol, _, target in socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM):
        with contextlib.ExitStack() as unless_connected:
            try:
                plain = unless_connected.enter_context(socket.socket(family, kind, protocol))
                plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, _SEGMENT_BYTES)
                plain.settimeout(min(SILENCE_SECONDS, seconds_until(deadline)))
                plain.connect(target)
            except OSError as error:
                failure = error
            else:
                unless_connected.pop_all()
                return plain
    raise failure
