"""Public reports of faults that only show at run time: what the monitors conclude from what they would observe.

tests/nodes and tests/conformance run the monitors themselves, in pods.
"""

import dataclasses

import pytest

from eyewall.monitors.dns import verdict
from eyewall.monitors.dns.diagnosis import Cause, DnsService, Observation, Reply, Server, locate
from eyewall.monitors.runtime.json_stream import JsonStream
from eyewall.monitors.service_map.kernel import compare_kernel, parse_kernel_maps
from tests.unit.dns_detector.support import lost
from tests.unit.service_map.support import (
    DRAINING,
    IP,
    VERSIONS,
    A,
    B,
    as_chunks,
    compare,
    endpoint,
    entries_of,
    kernel_rows,
    row,
    service,
    slice_of,
)
from tests.unit.support import objects

VIP, NEAR, FAR = Server(IP), Server(A, 53, "coredns-a", "node1"), Server(B, 53, "coredns-b", "node2")
HEALTHY = Observation("", (IP,), DnsService("coredns", (VIP,), (NEAR, FAR)), (Reply(VIP),), (Reply(NEAR), Reply(FAR)))


def fault(**observed):
    return locate(dataclasses.replace(HEALTHY, **observed))


def test_a_hypervisor_drops_the_tunnel():
    """https://github.com/flannel-io/flannel/issues/2388"""
    found = fault(pod_replies=(Reply(NEAR), lost(FAR)))
    assert found.cause is Cause.POD_NETWORK
    assert "node2" in found.detail


def test_every_replica_on_one_node():
    """https://github.com/caos/orbos/issues/273"""
    crowded = DnsService("coredns", (VIP,), (NEAR, Server(B, 53, "coredns-b", "node1")))
    assert verdict.only_node(crowded, 3) == "node1"
    assert not verdict.only_node(HEALTHY.service, 3)


def test_only_outside_names_fail():
    """https://github.com/cilium/cilium/issues/36737"""
    assert fault(outside_error="example.org: no answer").cause is Cause.UPSTREAM


@pytest.mark.parametrize("version", VERSIONS, ids=str)
def test_a_removed_backend_is_kept_on_a_service_that_is_not_dns(version):
    """https://github.com/cilium/cilium/issues/48050"""
    found = compare([service("db")], [slice_of(A, owner="db")], [row(A, B, name="db")], version)
    assert list(found.values()) == [f"unexpected {B}:1053/UDP"]


def test_the_monitor_can_be_told_to_watch_that_service():
    """https://github.com/cilium/cilium/issues/48050"""
    assert "shop/db" in str(objects(monitors={"serviceMap": {"services": ["shop/db"]}}))


def test_the_agents_view_differs_from_the_kernels():
    """https://github.com/cilium/cilium/issues/23551"""
    assert compare([service()], [slice_of(A)], [row(A)]) == {}
    entries = entries_of(row(A))
    maps = parse_kernel_maps(JsonStream(as_chunks(kernel_rows(None))), entries)
    (finding,) = compare_kernel(entries, maps, set()).values()
    assert f"missing {A}" in finding.cause
    by_pod_but_not_by_service = fault(lookup_error="no answer", service_replies=(lost(VIP),))
    assert by_pod_but_not_by_service.cause is Cause.SERVICE_ROUTING


@pytest.mark.parametrize("version", VERSIONS, ids=str)
def test_the_right_address_in_the_wrong_state(version):
    """https://github.com/cilium/cilium/issues/28094"""
    listed = [row(A, (B, "terminating"))]
    assert list(compare([service()], [slice_of(A, B)], listed, version).values()) == [f"missing {B}:1053/UDP"]
    assert compare([service()], [slice_of(A, endpoint(B, DRAINING))], listed, version) == {}
