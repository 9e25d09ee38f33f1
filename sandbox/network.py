"""Where a cluster listens: on loopback, or inside a network namespace."""

import contextlib
import errno
import random
import socket
from typing import Protocol


class Network(Protocol):
    @property
    def address(self) -> str:
        """The address that servers bind and advertise."""

    def entered(self) -> contextlib.AbstractContextManager[object]:
        """While this is open, the calling thread's new sockets and child processes are in this network."""


class Loopback:
    address = "127.0.0.1"

    def entered(self) -> contextlib.AbstractContextManager[object]:
        return contextlib.nullcontext()


LOOPBACK: Network = Loopback()


def free_port(network: Network = LOOPBACK) -> int:
    """Pick a port below the ephemeral range, where no outgoing connection can take it while its server is down."""
    family = socket.AF_INET6 if ":" in network.address else socket.AF_INET
    while True:
        # The system's generator, so that test workers with the same seed do not pick the same port.
        port = random.SystemRandom().randrange(12_000, 30_000)
        with network.entered(), socket.socket(family) as probe:
            try:
                probe.bind((network.address, port))
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                return port
