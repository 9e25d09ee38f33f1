"""CoreDNS on our Corefile, and the resolvers that it forwards to, all on loopback."""

import contextlib
import socketserver
import threading
from typing import NamedTuple

import dns.exception
import dns.flags
import dns.message
import dns.query
import dns.rcode
import dns.rdatatype
import dns.rrset

from eyewall.components.coredns.corefile import corefile
from sandbox.control_plane import CONTEXT
from sandbox.network import free_port
from sandbox.processes import Process, clean_environment
from sandbox.waiting import wait_for

HOST = "127.0.0.1"
OUTSIDE = "198.51.100.1"


class Query(NamedTuple):
    name: str
    type: str
    transport: str
    recursive: bool


class Resolver:
    """It has an address for every name, but for those that start with `missing`, `broken` or `silent`."""

    def __init__(self, cleanup, tls=None):
        self.port, self.address, self.queries = free_port(), OUTSIDE, []
        resolver = self

        class OverUdp(socketserver.BaseRequestHandler):
            def handle(self):
                wire, link = self.request
                if answer := resolver.answer(dns.message.from_wire(wire), "udp"):
                    link.sendto(answer.to_wire(), self.client_address)

        class OverTcp(socketserver.BaseRequestHandler):
            def handle(self):
                with contextlib.suppress(OSError, EOFError):
                    link = tls.wrap_socket(self.request, server_side=True) if tls else self.request
                    with link:
                        while answer := resolver.answer(dns.query.receive_tcp(link)[0], "tls" if tls else "tcp"):
                            dns.query.send_tcp(link, answer)

        for kind, handler in ((socketserver.ThreadingUDPServer, OverUdp), (socketserver.ThreadingTCPServer, OverTcp)):
            server = cleanup.enter_context(kind((HOST, self.port), handler))
            server.daemon_threads, server.block_on_close = True, False
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            cleanup.callback(server.shutdown)

    def answer(self, query, transport):
        (question,) = query.question
        name, kind = str(question.name).removesuffix("."), dns.rdatatype.to_text(question.rdtype)
        self.queries.append(Query(name, kind, transport, bool(query.flags & dns.flags.RD)))
        response = dns.message.make_response(query)
        if name.startswith("silent"):
            return None
        if name.startswith("broken"):
            response.set_rcode(dns.rcode.SERVFAIL)
        elif name.startswith("missing") or kind != "A":
            response.set_rcode(dns.rcode.NXDOMAIN)
            response.authority.append(dns.rrset.from_text("example.", 600, "IN", "SOA", "a. b. 1 1 1 1 600"))
        else:
            ttl = 1 if name.startswith("brief") else 600
            response.answer.append(dns.rrset.from_text(question.name, ttl, "IN", "A", self.address))
        return response

    def asked(self, name):
        return [query for query in self.queries if query.name == name]


class CoreDns:
    """Only the addresses differ from the Corefile that a pod gets. `resolvers` stand in for those in the settings."""

    def __init__(self, program, config, resolvers, kubeconfig, directory, cleanup, **environment):
        self.port, text = free_port(), corefile(config)
        assert "/etc/resolv.conf" not in text, "a test must name its own upstreams"
        for address, resolver in resolvers.items():
            for port in (53, 853):
                text = text.replace(f"{address}:{port}", f"{HOST}:{resolver.port}")
        text = text.replace(":53 {\n", f":{self.port} {{\n    bind {HOST}\n")
        names = config.names.coredns
        for port in (names.health_port, names.ready_port, names.metrics_port):
            text = text.replace(f" :{port}", f" {HOST}:{free_port()}")
        text = text.replace("        pods ", f"        kubeconfig {kubeconfig} {CONTEXT}\n        pods ")
        forwards = [line.split() for line in text.splitlines() if line.split()[:1] == ["forward"]]
        assert all(HOST in word for words in forwards for word in words[2:] if word != "{"), forwards
        file = directory / f"Corefile.{self.port}"
        file.write_text(text)
        env = clean_environment(directory) | environment
        self.process = Process([program, "-conf", file], cwd=directory, log=directory / f"{self.port}.log", env=env)
        cleanup.callback(self.process.kill)
        wait_for("CoreDNS to answer", self._knows_the_cluster)

    def _knows_the_cluster(self):
        self.process.require_running()
        # Its last line at start is its version. An earlier query could leave a failure in the cache.
        return "CoreDNS-" in self.process.output() and self.addresses("kubernetes.default.svc.cluster.local")

    def ask(self, name, kind="A", *, tcp=False, timeout=20):
        send = dns.query.tcp if tcp else dns.query.udp
        return send(dns.message.make_query(name, kind), HOST, port=self.port, timeout=timeout)

    def send(self, name):
        """Without waiting for the answer."""
        with contextlib.suppress(dns.exception.Timeout):
            self.ask(name, timeout=0.05)

    def addresses(self, name, kind="A"):
        """As a client reads them: only records under the name that it asked for count."""
        own = (records for records in self.ask(name, kind).answer if str(records.name) == f"{name}.")
        return sorted(str(record) for records in own for record in records)

    def ttl(self, name):
        response = self.ask(name)
        return (response.answer or response.authority)[0].ttl

    def status(self, name):
        return dns.rcode.to_text(self.ask(name).rcode())
