"""Datagrams there and back, which `eyewall check` and the detectors both use to try a path between two pods.

A probe is the responder's token, a note, and padding. The answer is as long, and ends in the probe's size and the
responder's MTU. This text is part of a probe pod's command, so it needs the standard library alone, and no dollar sign.
"""

import contextlib
import errno
import socket
import struct
import time
from collections.abc import Callable, Iterator, Sequence

_LARGEST_PACKET = 65535
# Linux's socket options for each family: their level, the one that rules fragments, and the path's MTU.
_OPTIONS = {socket.AF_INET: (socket.IPPROTO_IP, 10, 14), socket.AF_INET6: (socket.IPPROTO_IPV6, 23, 24)}
# Never fragment, and ignore what routers have said of the path, so that a mended path passes at once.
_SEND_WHOLE = 3
_HEADER_BYTES = {socket.AF_INET: 28, socket.AF_INET6: 48}
_ENDING = struct.Struct("!HH")
_SIZES_AT_ONCE = 16


def socket_family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def datagram_socket(family: socket.AddressFamily) -> socket.socket:
    link = socket.socket(family, socket.SOCK_DGRAM)
    link.setsockopt(*_OPTIONS[family][:2], _SEND_WHOLE)
    return link


def _route_mtu(host: str) -> int:
    """0 without a route. Asking sends nothing."""
    level, _, option = _OPTIONS[socket_family(host)]
    with contextlib.suppress(OSError), socket.socket(socket_family(host), socket.SOCK_DGRAM) as link:
        link.connect((host, 9))
        return min(link.getsockopt(level, option), _LARGEST_PACKET)
    return 0


def _pod_mtu(host: str) -> int:
    """The kernel lowers its figure for an address once a router has refused a packet, so ask about its neighbours."""
    family = socket_family(host)
    packed = socket.inet_pton(family, host.partition("%")[0])
    return max(_route_mtu(socket.inet_ntop(family, packed[:-1] + bytes([packed[-1] ^ bit]))) for bit in (0, 1, 64))


def _full_size(host: str) -> int:
    """In IPv6 a router's refusal is the usual way to learn a path's MTU, and a healthy flannel relies on it."""
    return _route_mtu(host) if socket_family(host) == socket.AF_INET6 else _pod_mtu(host)


def answer_probes(server: socket.socket, token: bytes, on_probe: Callable[[bytes], None] = lambda _: None) -> None:
    """Answers only what starts with `token`, and never with more bytes than came, until the socket is closed."""
    header = _HEADER_BYTES[server.family]
    while server.fileno() >= 0:
        with contextlib.suppress(OSError):
            packet, sender = server.recvfrom(_LARGEST_PACKET - header)
            if packet.startswith(token) and len(packet) >= len(token) + _ENDING.size:
                on_probe(packet[len(token) : -_ENDING.size].rstrip(b"\0"))
                length = max(0, min(len(packet), _full_size(sender[0]) - header) - _ENDING.size)
                server.sendto(packet[:length] + _ENDING.pack(header + len(packet), _pod_mtu(sender[0])), sender)


class Echo:
    """The asking end. Each call has a new port, so that no earlier flow decides its route. A failure is an OSError."""

    def __init__(self, host: str, port: int, opening: bytes, seconds: float, tries: int = 1, source: str = "") -> None:
        # Of the last packet sent by `full`, headers included.
        self.size = 0
        self._host, self._port, self._source = host, port, source
        self._opening, self._seconds, self._tries = opening, seconds, tries
        self._header = _HEADER_BYTES[socket_family(host)]
        self._smallest = self._header + len(opening) + _ENDING.size

    def small(self) -> int:
        """Returns the other pod's MTU."""
        with self._link() as link:
            for _ in range(self._tries):
                if answered := self._send(link, [self._smallest], self._seconds / self._tries):
                    return answered[self._smallest]
        raise TimeoutError

    def full(self, other_mtu: int) -> None:
        """Pods differ in their MTU while it is being changed. TCP then uses the smaller one too."""
        with self._link() as link:
            for _ in range(self._tries):
                self.size = max(self._smallest, min(_full_size(self._host), other_mtu))
                if self._send(link, [self.size], self._seconds / self._tries):
                    return
        raise TimeoutError

    def largest(self) -> int:
        """The largest size that passes, after `full` has failed. Several go at once, since each loss costs a wait."""
        passed, lost = self._smallest, self.size
        while lost - passed > 1:
            sizes = range(lost - 1, passed, (passed - lost) // _SIZES_AT_ONCE)
            with self._link() as link:
                passed = max(self._send(link, sizes, self._seconds / 4), default=passed)
            lost = min((size for size in sizes if size > passed), default=lost)
        return passed

    @contextlib.contextmanager
    def _link(self) -> Iterator[socket.socket]:
        with datagram_socket(socket_family(self._host)) as link:
            if self._source:
                link.bind((self._source, 0))
            link.connect((self._host, self._port))
            yield link

    def _send(self, link: socket.socket, sizes: Sequence[int], seconds: float) -> dict[int, int]:
        """The sizes that were answered, each with the other pod's MTU. It waits no longer once the first is."""
        link.settimeout(seconds)
        for size in reversed(sizes):
            # A router's refusal of one packet fails the next call on the socket, whatever that sends.
            for _ in range(2):
                with _unless_too_large():
                    link.send(self._opening.ljust(size - self._header, b"\0"))
                    break
        answered: dict[int, int] = {}
        end = time.monotonic() + seconds
        with contextlib.suppress(TimeoutError):
            while sizes[0] not in answered and (left := end - time.monotonic()) > 0:
                link.settimeout(left)
                with _unless_too_large():
                    answered |= self._read(link.recv(_LARGEST_PACKET), sizes)
        return answered

    def _read(self, answer: bytes, sizes: Sequence[int]) -> dict[int, int]:
        body, ending = answer[: -_ENDING.size], answer[-_ENDING.size :]
        # A damaged answer counts as lost.
        if len(ending) < _ENDING.size or body.rstrip(b"\0") != self._opening:
            return {}
        size, mtu = _ENDING.unpack(ending)
        return {size: mtu} if size in sizes else {}


@contextlib.contextmanager
def _unless_too_large() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno != errno.EMSGSIZE:
            raise
