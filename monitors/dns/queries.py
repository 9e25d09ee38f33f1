"""The DNS queries, each with a deadline. They return what went wrong instead of raising it."""

import contextlib
import errno
import socket
from pathlib import Path

import dns.exception
import dns.inet
import dns.message
import dns.query
import dns.rcode
import dns.resolver

from eyewall.monitors.dns.diagnosis import Reply, Server

SERVICE_NAME = "kubernetes.default"

# CoreDNS caches by name and type, for 30 s by default, and would hide a dead upstream for that long. So all nodes
# move to the next type together, and no type comes round again before its answer has expired.
# Not PTR, which some servers refuse for a host name.
_OUTSIDE_TYPES = ("A", "AAAA", "MX", "NS", "TXT", "SOA", "SRV", "CNAME")
_SECONDS_PER_TYPE = 5

_FAILURES = (dns.exception.DNSException, OSError, EOFError)


def resolver_at(address: str, port: int) -> dns.resolver.Resolver:
    resolver = dns.resolver.Resolver(configure=False)
    resolver.nameservers, resolver.port = [address], port
    return resolver


def pod_resolver(resolv_conf: Path, timeout: float) -> dns.resolver.Resolver:
    """The resolver that the kubelet gives every pod. Its nameservers share the time, so a dead first one is passed."""
    resolver = dns.resolver.Resolver(configure=False)
    # No nameserver at all is a fault to report, not a reason to crash.
    with contextlib.suppress(dns.resolver.NoResolverConfiguration):
        resolver.read_resolv_conf(str(resolv_conf))
    resolver.timeout = timeout / max(1, len(resolver.nameservers))
    return resolver


def look_up_service(resolver: dns.resolver.Resolver, timeout: float) -> str:
    """Resolve the API server's Service as a workload would, through the search path."""
    try:
        try:
            resolver.resolve(SERVICE_NAME, "A", search=True, lifetime=timeout)
        except dns.resolver.NoAnswer:
            resolver.resolve(SERVICE_NAME, "AAAA", search=True, lifetime=timeout)
    except _FAILURES as error:
        return f"{SERVICE_NAME}: {_describe(error)}"
    return ""


def look_up_outside(resolver: dns.resolver.Resolver, name: str, timeout: float, now: float) -> str:
    """Ask for a name that only the upstream knows. An answer without records still shows that it is there."""
    record_type = _OUTSIDE_TYPES[int(now // _SECONDS_PER_TYPE) % len(_OUTSIDE_TYPES)]
    try:
        resolver.resolve(name, record_type, search=False, raise_on_no_answer=False, lifetime=timeout)
    except _FAILURES as error:
        return f"{name}: {_describe(error)}"
    return ""


def addresses_of(resolver: dns.resolver.Resolver, name: str, timeout: float) -> list[str]:
    found: list[str] = []
    for record_type in ("A", "AAAA"):
        with contextlib.suppress(*_FAILURES):
            found += [record.address for record in resolver.resolve(name, record_type, search=True, lifetime=timeout)]
    return found


def ask(server: Server, name: str, record_type: str, timeout: float) -> Reply:
    """Send one query to one address, from a new port, so that no earlier flow decides its route."""
    query = dns.message.make_query(name, record_type)
    try:
        with socket.socket(dns.inet.af_for_address(server.address), socket.SOCK_DGRAM) as udp:
            udp.setblocking(False)
            # Only a connected socket hears of a closed port.
            udp.connect((server.address, server.port))
            response = dns.query.udp(query, server.address, timeout, server.port, sock=udp)
    except _FAILURES as error:
        return Reply(server, _describe(error), delivered=not _is_lost(error))
    if response.rcode() != dns.rcode.NOERROR:
        return Reply(server, f"{dns.rcode.to_text(response.rcode())} for {name}")
    return Reply(server, "" if response.answer else f"no {record_type} record for {name}")


def ask_pod(server: Server, name: str, record_type: str, timeout: float) -> Reply:
    """Like `ask`, but tell a hung CoreDNS from a lost packet: a hung process's kernel still accepts connections."""
    reply = ask(server, name, record_type, timeout)
    if reply.delivered:
        return reply
    connected = False
    try:
        with socket.create_connection((server.address, server.port), timeout / 2) as tcp:
            connected = True
            tcp.setblocking(False)
            dns.query.tcp(dns.message.make_query(name, record_type), server.address, timeout / 2, sock=tcp)
    except _FAILURES as error:
        if connected:
            return Reply(server, "accepts connections but does not answer")
        return reply if _is_lost(error) else Reply(server, _describe(error))
    return Reply(server, "answers over TCP but not over UDP", delivered=False)


def _is_lost(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno not in (errno.ECONNREFUSED, errno.ECONNRESET)
    return isinstance(error, dns.exception.Timeout)


def _describe(error: object) -> str:
    """A few stable words, where dnspython gives a paragraph with timings."""
    if isinstance(error, dns.resolver.NoNameservers):
        # Each attempt is (server, tcp, port, an exception or a response code, response).
        attempts = error.kwargs["errors"]
        return _describe(attempts[-1][3]) if attempts else "no nameserver"
    if isinstance(error, dns.exception.Timeout | TimeoutError):
        return "no answer"
    if isinstance(error, dns.resolver.NXDOMAIN):
        return "NXDOMAIN"
    if isinstance(error, dns.resolver.NoAnswer):
        return "no address"
    if isinstance(error, OSError):
        return (error.strerror or str(error)).lower()
    return error if isinstance(error, str) else f"a malformed answer ({type(error).__name__})"
