"""Stand-ins for the detector's surroundings: a DNS server on loopback and an API server in memory."""

import copy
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
from eyewall.monitors.runtime.kube import ApiError
from eyewall.monitors.runtime.process import timestamp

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
)


def settings(**changes):
    return dataclasses.replace(_DEFAULTS, **changes)


def node(name, status="True", *, ready="True", heartbeat=None, reason="", message=""):
    conditions = [{"type": "Ready", "status": ready}]
    if status:
        ours = {"type": TYPE, "status": status, "reason": reason, "message": message}
        conditions.append(ours | {"lastHeartbeatTime": timestamp(heartbeat), "lastTransitionTime": timestamp(0)})
    return {"metadata": {"name": name}, "status": {"conditions": conditions}}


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


class FakeApi:
    """Objects by path, with the API server's optimistic locking. `down` makes every call fail."""

    def __init__(self, objects=None):
        self.objects, self.writes, self.lists, self.down = dict(objects or {}), [], [], False

    def get(self, path):
        self._check()
        if path not in self.objects:
            raise ApiError(404, "not found")
        return copy.deepcopy(self.objects[path])

    def items(self, path, **query):
        self.lists.append(path)
        return iter(self.get(path))

    def replace(self, path, body):
        self._check()
        version = self.objects.get(path, {}).get("metadata", {}).get("resourceVersion")
        if version != body["metadata"].get("resourceVersion"):
            raise ApiError(409, "conflict")
        self.writes.append((path, body))
        self.objects[path] = copy.deepcopy(body)
        self.objects[path]["metadata"]["resourceVersion"] = str(len(self.writes))
        return self.get(path)

    def patch(self, path, body, kind):
        self._check()
        self.writes.append((path, body))

    def _check(self):
        if self.down:
            raise ApiError(0, "no answer")


class FakeEvents:
    def __init__(self):
        self.reasons = []

    def emit(self, subject, reason, message, warning=True):
        self.reasons.append(reason)


def lost(server):
    return Reply(server, "no answer", delivered=False)
