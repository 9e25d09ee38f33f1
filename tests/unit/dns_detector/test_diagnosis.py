import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.monitors.dns.diagnosis import Cause, DnsService, Fault, Observation, Reply, Server, locate
from eyewall.monitors.dns.directory import read_service
from tests.unit.dns_detector.support import lost
from tests.unit.support import seeded

VIP, VIP6 = Server("10.3.0.10"), Server("fd00:3::a")
ONE, TWO = Server("10.2.1.2", 53, "coredns-a", "node1"), Server("10.2.2.2", 53, "coredns-b", "node2")
SERVICE = DnsService("coredns", (VIP,), (ONE, TWO))
HEALTHY = Observation("", ("10.3.0.10",), SERVICE, (Reply(VIP),), (Reply(ONE), Reply(TWO)))
TIMEOUT = "kubernetes.default: no answer"


def test_a_healthy_round_has_no_fault():
    assert locate(HEALTHY) is None


@pytest.mark.parametrize(
    ("changes", "cause", "words"),
    [
        ({"lookup_error": TIMEOUT, "service_replies": (lost(VIP),)}, Cause.SERVICE_ROUTING, "10.3.0.10: no answer"),
        ({"service_replies": (Reply(VIP), lost(VIP))}, Cause.SERVICE_ROUTING, "10.3.0.10"),
        ({"lookup_error": TIMEOUT}, Cause.SERVICE_ROUTING, "only some queries"),
        (
            {"lookup_error": TIMEOUT, "service_replies": (lost(VIP),), "pod_replies": (lost(ONE), lost(TWO))},
            Cause.POD_NETWORK,
            "2 of 2",
        ),
        ({"pod_replies": (Reply(ONE), lost(TWO))}, Cause.POD_NETWORK, "coredns-b (10.2.2.2) on node2"),
        ({"pod_replies": (Reply(ONE, "SERVFAIL"), Reply(TWO))}, Cause.COREDNS, "coredns-a (10.2.1.2) on node1"),
        ({"lookup_error": TIMEOUT, "service": DnsService("coredns", (VIP,))}, Cause.COREDNS, "no ready pod"),
        ({"service_replies": (Reply(VIP), lost(VIP6))}, Cause.COREDNS, "with an IPv6 address"),
        ({"lookup_error": TIMEOUT, "service": DnsService("coredns")}, Cause.COREDNS, "no DNS Service named coredns"),
        ({"service": DnsService("coredns")}, Cause.UNKNOWN, "coredns.serviceName"),
        ({"lookup_error": TIMEOUT, "service": None}, Cause.UNKNOWN, "API server"),
        ({"lookup_error": TIMEOUT, "nameservers": ("169.254.25.10",)}, Cause.RESOLVER, "169.254.25.10"),
        ({"lookup_error": "kubernetes.default: NXDOMAIN"}, Cause.RESOLVER, "search path"),
        ({"nameservers": ("169.254.25.10",), "service_replies": (lost(VIP),)}, Cause.SERVICE_ROUTING, "10.3.0.10"),
        ({"outside_error": "example.org: SERVFAIL"}, Cause.UPSTREAM, "example.org: SERVFAIL"),
        ({"outside_error": "example.org: no answer", "service_replies": (lost(VIP),)}, Cause.SERVICE_ROUTING, ""),
    ],
)
def test_the_innermost_failing_part_is_named(changes, cause, words):
    fault = locate(dataclasses.replace(HEALTHY, **changes))
    assert fault.cause is cause
    assert words in fault.detail


def test_many_failing_pods_give_a_short_message():
    pods = tuple(Server(f"10.2.1.{n}") for n in range(50))
    fault = locate(dataclasses.replace(HEALTHY, pod_replies=tuple(map(lost, pods))))
    assert fault.detail.endswith("and 47 more")


errors = st.sampled_from(["", "no answer", "NXDOMAIN"])


def replies(*servers):
    reply = st.builds(Reply, st.sampled_from(servers), errors) | st.sampled_from(servers).map(lost)
    return st.lists(reply, max_size=3).map(tuple)


@seeded(100)
@given(
    st.builds(Observation, errors, st.just(("10.3.0.10",)), st.just(SERVICE), replies(VIP), replies(ONE, TWO), errors)
)
def test_there_is_a_fault_exactly_when_something_failed(seen):
    failed = seen.lookup_error or seen.outside_error or any(r.error for r in seen.service_replies + seen.pod_replies)
    assert (locate(seen) is not None) == bool(failed)


@seeded(100)
@given(st.sampled_from(Cause), st.text())
def test_a_fault_is_read_back_as_written(cause, detail):
    assert Fault.parse(str(Fault(cause, detail))) == Fault(cause, detail)


def test_the_message_of_karmadas_own_detector_has_no_cause():
    assert Fault.parse("lookup kubernetes.default: i/o timeout").cause is Cause.UNKNOWN


def test_only_ready_endpoints_of_the_udp_port_are_asked():
    ports = [{"name": "metrics", "port": 9153, "protocol": "TCP"}, {"name": "dns", "port": 53, "protocol": "UDP"}]
    service = {"metadata": {"name": "kube-dns"}, "spec": {"clusterIPs": ["10.3.0.10", "fd00:3::a"], "ports": ports}}
    targets = [{"name": "metrics", "port": 9153}, {"name": "dns", "port": 5353}]
    endpoints = [
        {"addresses": ["10.2.1.2"], "nodeName": "node1", "targetRef": {"name": "a"}, "conditions": {"ready": True}},
        {"addresses": ["10.2.1.3"], "conditions": {"ready": False, "serving": True, "terminating": True}},
    ]
    slices = [
        {"ports": targets, "endpoints": endpoints},
        {"ports": targets, "endpoints": endpoints[:1]},
        {"ports": targets, "endpoints": [{"addresses": ["fd00:2::2"]}]},
        {"ports": targets, "endpoints": [{"addresses": ["dns.example.org"]}], "addressType": "FQDN"},
        {"ports": None, "endpoints": None},
    ]
    pods = (Server("10.2.1.2", 5353, "a", "node1"), Server("fd00:2::2", 5353))
    assert read_service(service, slices) == DnsService("kube-dns", (VIP, VIP6), pods)
