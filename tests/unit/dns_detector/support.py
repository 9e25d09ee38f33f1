"""Stand-ins for the detector's surroundings: its settings and a DNS server on loopback."""

import dataclasses
import socket
import threading

import dns.inet
import dns.message
import dns.query
import dns.rcode
import dns.rdatatype
import dns.rrset

from eyewall.monitors.dns.diagnosis import Reply
from eyewall.monitors.dns.settings import Settings

TYPE = "ServiceDomainNameResolutionReady"
FQDN = "kubernetes.default.svc.cluster.local"
RECORDS = {(FQDN, "A"): "10.3.0.1"}

_DEFAULTS = Settings(
    period_seconds=5,
    timeout_seconds=2,
    success_threshold_seconds=30,
    failure_threshold_seconds=30,
    stale_threshold_seconds=60,
    condition_type=TYPE,
    cluster_domain="cluster.local",
    record_type="A",
    service_names=["coredns"],
    outside_name=None,
    fallback_resolvers=[],
    control_plane=[],
    node_selector="",
    lease="lock",
    verdict_annotation="verdict",
    karmada_cluster=None,
    path_port=8473,
    heartbeat_prefix="node-",
    roster_prefix="peers-",
    lease_label="kind",
    heartbeat_annotation="heartbeat",
)


def settings(**changes):
    return dataclasses.replace(_DEFAULTS, **changes)


class DnsServer:
    """Answers from `records`. `mode` is answer, servfail, garbage, hung or tcp-only."""

    def __init__(self, address="127.0.0.1", records=RECORDS, mode="answer", port=0):
        self.address, self.records, self.mode, self.questions = address, dict(records), mode, []
        family = dns.inet.af_for_address(address)
        while True:
            self._tcp = socket.create_server((address, port), family=family)
            self.port = self._tcp.getsockname()[1]
            self._udp = socket.socket(family, socket.SOCK_DGRAM)
            try:
                self._udp.bind((address, self.port))
                break
            except OSError:
                self._tcp.close()
                self._udp.close()
                if port:
                    raise
        self._closed = False
        self._threads = [threading.Thread(target=serve, daemon=True) for serve in (self._serve_udp, self._serve_tcp)]
        for thread in self._threads:
            thread.start()

    def close(self):
        if self._closed:
            return
        self._closed = True
        self._udp.sendto(b"", (self.address, self.port))
        socket.create_connection((self.address, self.port)).close()
        for thread in self._threads:
            thread.join()
        self._udp.close()
        self._tcp.close()

    def _serve_udp(self):
        while True:
            wire, peer = self._udp.recvfrom(4096)
            if self._closed:
                return
            if self.mode not in ("hung", "tcp-only"):
                self._udp.sendto(b"\x00" if self.mode == "garbage" else self._answer(wire).to_wire(), peer)

    def _serve_tcp(self):
        held = []
        while not self._closed:
            held.append(self._tcp.accept()[0])
            if self.mode != "hung" and not self._closed:
                dns.query.send_tcp(held[-1], self._answer(dns.query.receive_tcp(held[-1])[0].to_wire()))
        for connection in held:
            connection.close()

    def _answer(self, wire):
        query = dns.message.from_wire(wire)
        question = query.question[0]
        name, kind = question.name.to_text(omit_final_dot=True), dns.rdatatype.to_text(question.rdtype)
        self.questions.append((name, kind))
        response = dns.message.make_response(query)
        if self.mode == "servfail":
            response.set_rcode(dns.rcode.SERVFAIL)
        elif (name, kind) in self.records:
            response.answer.append(dns.rrset.from_text(question.name, 30, "IN", kind, self.records[name, kind]))
        elif all(name != known for known, _ in self.records):
            response.set_rcode(dns.rcode.NXDOMAIN)
        return response


def lost(server):
    return Reply(server, "no answer", delivered=False)
