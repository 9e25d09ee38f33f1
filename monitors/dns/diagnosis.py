"""From one round's replies to the place of the fault. No I/O."""

import dataclasses
import enum
from collections.abc import Sequence

_MAX_LISTED = 3


class Cause(enum.StrEnum):
    """Where a fault is. The values appear in conditions, Events and metrics."""

    SERVICE_ROUTING = "ServiceRouting"
    POD_NETWORK = "PodNetwork"
    COREDNS = "CoreDNS"
    UPSTREAM = "Upstream"
    RESOLVER = "Resolver"
    UNKNOWN = "Unknown"


@dataclasses.dataclass(frozen=True)
class Fault:
    cause: Cause
    detail: str

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}"

    @classmethod
    def parse(cls, text: str) -> "Fault":
        """Read back what `str` wrote. Another writer's message has no known cause."""
        cause, _, detail = text.partition(": ")
        try:
            return cls(Cause(cause), detail)
        except ValueError:
            return cls(Cause.UNKNOWN, text)


@dataclasses.dataclass(frozen=True, order=True)
class Server:
    """One address of the DNS Service or of a pod behind it."""

    address: str
    port: int = 53
    pod: str = ""
    node: str = ""

    @property
    def family(self) -> str:
        return family_of(self.address)

    def __str__(self) -> str:
        name = f"{self.pod} ({self.address})" if self.pod else self.address
        return f"{name} on {self.node}" if self.node else name


@dataclasses.dataclass(frozen=True)
class DnsService:
    """The cluster's DNS Service and its ready pods. Without addresses, it does not exist."""

    name: str
    addresses: tuple[Server, ...] = ()
    pods: tuple[Server, ...] = ()
    uid: str = ""


@dataclasses.dataclass(frozen=True)
class Reply:
    server: Server
    error: str = ""
    # False when the query, or its answer, was lost on the way.
    delivered: bool = True


@dataclasses.dataclass(frozen=True)
class Observation:
    """Everything that one round saw. An empty error is a success."""

    lookup_error: str
    nameservers: tuple[str, ...]
    service: DnsService | None
    service_replies: tuple[Reply, ...] = ()
    pod_replies: tuple[Reply, ...] = ()
    outside_error: str = ""


def family_of(address: str) -> str:
    return "IPv6" if ":" in address else "IPv4"


def locate(seen: Observation) -> Fault | None:
    """Name the innermost part that fails, since everything in front of it fails with it."""
    if seen.service is None:
        if seen.lookup_error:
            return Fault(Cause.UNKNOWN, f"{seen.lookup_error}, and the API server has not said where CoreDNS runs")
        return _upstream_fault(seen)
    if not seen.service.addresses:
        missing = f"kube-system has no DNS Service named {seen.service.name}"
        if seen.lookup_error:
            return Fault(Cause.COREDNS, missing)
        return Fault(Cause.UNKNOWN, f"names resolve, but {missing} to check; set coredns.serviceName")
    return (
        _pod_fault(seen, seen.service)
        or _service_fault(seen, seen.service)
        or _lookup_fault(seen, seen.service)
        or _upstream_fault(seen)
    )


def _pod_fault(seen: Observation, service: DnsService) -> Fault | None:
    if not service.pods:
        return Fault(Cause.COREDNS, f"the Service {service.name} has no ready pod")
    asked = len(seen.pod_replies)
    if lost := [reply for reply in seen.pod_replies if not reply.delivered]:
        return Fault(Cause.POD_NETWORK, f"{len(lost)} of {asked} CoreDNS addresses are out of reach: {_list(lost)}")
    if failed := [reply for reply in seen.pod_replies if reply.error]:
        return Fault(Cause.COREDNS, f"{len(failed)} of {asked} CoreDNS addresses fail: {_list(failed)}")
    return None


def _service_fault(seen: Observation, service: DnsService) -> Fault | None:
    failed = [reply for reply in seen.service_replies if reply.error]
    if not failed:
        return None
    if unserved := {reply.server.family for reply in failed} - {pod.family for pod in service.pods}:
        return Fault(Cause.COREDNS, f"the Service {service.name} has no ready pod with an {min(unserved)} address")
    return Fault(Cause.SERVICE_ROUTING, f"the CoreDNS pods answer, but their Service does not: {_list(failed)}")


def _lookup_fault(seen: Observation, service: DnsService) -> Fault | None:
    if not seen.lookup_error:
        return None
    own = {server.address for server in service.addresses}
    if others := [address for address in seen.nameservers if address not in own]:
        return Fault(
            Cause.RESOLVER,
            f"the Service {service.name} answers, but this node's pods ask {', '.join(others)}: {seen.lookup_error}",
        )
    if seen.lookup_error.endswith("NXDOMAIN"):
        return Fault(Cause.RESOLVER, f"the pods' search path lacks the cluster's domain: {seen.lookup_error}")
    return Fault(Cause.SERVICE_ROUTING, f"the Service {service.name} answers only some queries: {seen.lookup_error}")


def _upstream_fault(seen: Observation) -> Fault | None:
    if seen.outside_error:
        return Fault(Cause.UPSTREAM, f"cluster names resolve, but not outside names: {seen.outside_error}")
    return None


def _list(replies: Sequence[Reply]) -> str:
    lines = list(dict.fromkeys(f"{reply.server}: {reply.error}" for reply in replies))
    rest = f"; and {len(lines) - _MAX_LISTED} more" if len(lines) > _MAX_LISTED else ""
    return "; ".join(lines[:_MAX_LISTED]) + rest
