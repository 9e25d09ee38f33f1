"""Finding an API server while Services and the cluster's DNS are down."""

import contextlib
import ipaddress
import json
from collections.abc import Sequence
from pathlib import Path

import dns.inet
import dns.resolver

from eyewall.monitors.dns import queries
from eyewall.monitors.runtime.kube import Address, Client


class HostNames:
    """Resolves with a deadline, and asks resolvers outside the cluster when the cluster's own has no answer."""

    def __init__(self, resolvers: Sequence[dns.resolver.Resolver], timeout: float) -> None:
        self._resolvers = resolvers
        self._timeout = timeout

    def resolve(self, host: str) -> list[str]:
        if dns.inet.is_address(host):
            return [host]
        answers = (queries.addresses_of(resolver, host, self._timeout) for resolver in self._resolvers)
        return next(filter(None, answers), [])


def direct_addresses(host: str, port: int, names: HostNames) -> list[Address]:
    """The nodes' own way to the API server, unless it is a proxy on their loopback: in a pod, that is the pod."""
    if host == "localhost":
        return []
    return [Address(ip, port, host) for ip in names.resolve(host) if not ipaddress.ip_address(ip).is_loopback]


class AddressMemory:
    """Keeps what the client has learnt in a file that outlives the container."""

    def __init__(self, client: Client, directory: Path) -> None:
        self._client = client
        self._file = directory / "apiservers-1.json"
        self._saved: list[Address] = []
        # A missing or torn file only means that the addresses have to be learnt again.
        with contextlib.suppress(OSError, ValueError, TypeError):
            self._saved = [Address(*fields) for fields in json.loads(self._file.read_text())]
            client.remember(self._saved)

    def learn(self) -> None:
        self._client.learn_addresses()
        if (known := sorted(self._client.addresses)) != self._saved:
            # A full disk must not stop the reports.
            with contextlib.suppress(OSError):
                self._file.write_text(json.dumps(known))
                self._saved = known
