"""The API server against the agent's memory."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.unit.service_map.support import (
    DRAINING,
    IP,
    READY,
    STOPPING,
    UNREADY,
    VERSIONS,
    A,
    B,
    C,
    compare,
    endpoint,
    row,
    service,
    slice_of,
)
from tests.unit.support import seeded

DNS = ("api-to-agent", f"{IP}:53/UDP")
NO_ENTRY = "the agent has no entry for this frontend"
every_version = pytest.mark.parametrize("version", VERSIONS, ids=str)


def at(ip):
    return f"{ip}:1053/UDP"


@every_version
class TestEveryVersion:
    def test_two_healthy_backends_on_another_target_port_are_silent(self, version):
        assert compare([service()], [slice_of(A, B)], [row(A, B)], version) == {}

    def test_a_stale_second_backend_is_named(self, version):
        assert compare([service()], [slice_of(A)], [row(A, B)], version) == {DNS: f"unexpected {at(B)}"}

    def test_a_missing_backend_is_named(self, version):
        assert compare([service()], [slice_of(A, B)], [row(A)], version) == {DNS: f"missing {at(B)}"}

    def test_an_empty_entry_is_drift(self, version):
        assert compare([service()], [slice_of(A)], [row()], version) == {DNS: f"missing {at(A)}"}

    def test_an_absent_entry_is_drift_even_beside_a_longer_address(self, version):
        found = compare([service()], [slice_of(A)], [row(A, ip=f"1{IP}", kind="HostPort")], version)
        assert found == {DNS: f"{NO_ENTRY}; missing {at(A)}"}

    def test_a_service_without_backends_is_silent(self, version):
        assert compare([service()], [slice_of()], [row()], version) == {}

    @pytest.mark.parametrize("conditions", [UNREADY, DRAINING, STOPPING])
    def test_an_unready_backend_may_be_absent_but_not_active(self, version, conditions):
        slices = [slice_of(A, endpoint(B, conditions))]
        assert compare([service()], slices, [row(A)], version) == {}
        assert compare([service()], slices, [row(A, (B, "maintenance"))], version) == {}
        assert compare([service()], slices, [row(A, B)], version) == {DNS: f"unexpected {at(B)}"}

    @pytest.mark.parametrize("state", ["quarantined", "terminating", "maintenance"])
    def test_a_ready_backend_in_another_state_is_missing(self, version, state):
        assert compare([service()], [slice_of(A, B)], [row(A, (B, state))], version) == {DNS: f"missing {at(B)}"}

    def test_draining_backends_count_when_none_is_ready(self, version):
        slices = [slice_of(endpoint(A, DRAINING))]
        assert compare([service()], slices, [row((A, "terminating"))], version) == {}
        found = compare([service()], slices, [row((B, "terminating"))], version)
        assert found == {DNS: f"unexpected {at(B)}; missing {at(A)}"}

    def test_each_slice_has_its_own_target_port(self, version):
        slices = [slice_of(A), slice_of(B, name="dns-2", ports=[("dns", 2053, "UDP")])]
        assert compare([service()], slices, [row(A, (B, "active", 2053))], version) == {}
        assert compare([service()], slices, [row(A, B)], version) == {DNS: f"unexpected {at(B)}; missing {B}:2053/UDP"}

    def test_dual_stack_keeps_the_families_apart(self, version):
        services = [service(clusterIPs=[IP, "fd00:3::a"])]
        slices = [slice_of(A), slice_of("FD00:20:0::1", name="dns-6", kind="IPv6")]
        assert compare(services, slices, [row(A), row("fd00:20::1", ip="fd00:3::a")], version, ipv6=True) == {}
        found = compare(services, slices, [row(A), row("fd00:20::1", "fd00:20::2", ip="fd00:3::a")], version, ipv6=True)
        assert found == {("api-to-agent", "[fd00:3::a]:53/UDP"): "unexpected [fd00:20::2]:1053/UDP"}

    def test_internal_local_wants_this_nodes_backends_and_those_of_no_node(self, version):
        services = [service(internalTrafficPolicy="Local")]
        slices = [slice_of(A, endpoint(B, node="node2"), endpoint(C, node=None))]
        assert compare(services, slices, [row(A, C)], version) == {}
        assert compare(services, slices, [row(A, B, C)], version) == {DNS: f"unexpected {at(B)}"}

    def test_external_local_has_two_scopes(self, version):
        ports = [{"name": "dns", "port": 53, "protocol": "UDP", "nodePort": 30053}]
        services = [service(type="NodePort", externalTrafficPolicy="Local", ports=ports)]
        slices = [slice_of(A, endpoint(B, node="node2"))]
        node_port = {"ip": "0.0.0.0", "port": 30053, "kind": "NodePort"}
        rows = [row(A, B), row(A, **node_port), row(A, B, **node_port, scope="internal")]
        assert compare(services, slices, rows, version, kube_proxy_replacement=True) == {}
        found = compare(services, slices, rows[:2], version, kube_proxy_replacement=True)
        assert list(found) == [("api-to-agent", "0.0.0.0:30053/UDP/i")]
        assert compare(services, slices, rows[:1], version) == {}, "kube-proxy serves the node port"
        stale_on_one_address = row(A, C, **node_port | {"ip": "192.0.2.1"})
        found = compare(services, slices, [*rows, stale_on_one_address], version)
        assert found == {("api-to-agent", "192.0.2.1:30053/UDP"): f"unexpected {at(C)}"}

    def test_zone_hints_narrow_the_list_only_when_the_agent_follows_them(self, version):
        services = [service(trafficDistribution="PreferClose")]
        slices = [slice_of(endpoint(A, zone="a"), endpoint(B, zone="b"))]
        assert compare(services, slices, [row(A)], version, zone="a", topology=True) == {}
        assert compare(services, slices, [row(B)], version, zone="a", topology=True) != {}
        assert compare(services, slices, [row(A)], version, zone="a") == {DNS: f"missing {at(B)}"}
        assert compare(services, slices, [row(A, B)], version, zone="c", topology=True) == {}
        assert compare(services, slices, [row(A, B)], version, topology=True) == {}

    def test_a_frontend_that_is_gone_is_drift(self, version):
        assert compare([], [], [row(A)], version) == {
            DNS: f"the agent keeps a frontend that is gone; unexpected {at(A)}"
        }

    @pytest.mark.parametrize(
        "unserved",
        [
            service(ip="None"),
            service(ip=None, type="ExternalName"),
            service(labels={"service.kubernetes.io/service-proxy-name": "other"}),
            service(ip="fd00:3::a"),
            service(annotations={"service.cilium.io/node": "edge"}),
        ],
    )
    def test_a_service_that_cilium_leaves_out_is_silent(self, version, unserved):
        assert compare([unserved], [slice_of(A)], [], version) == {}

    def test_a_slice_port_of_another_name_is_an_unused_backend_and_no_drift(self, version):
        found = compare([service()], [slice_of(A, ports=[("other", 1053, "UDP")])], [row()], version)
        assert found == {("unused", A): "no port of slice dns-1 has the name and protocol of a Service port"}


def test_one_entry_without_a_protocol_stands_for_tcp_and_udp():
    ports = [{"name": "dns", "port": 53, "protocol": "UDP"}, {"name": "tcp", "port": 53, "protocol": "TCP"}]
    slices = [slice_of(A, B, ports=[("dns", 1053, "UDP"), ("tcp", 1053, "TCP")])]
    for protocol in (None, "ANY", "NONE"):
        assert compare([service(ports=ports)], slices, [row(A, B, protocol=protocol)], (16, 19)) == {}
        found = compare([service(ports=ports)], slices, [row(A, protocol=protocol)], (16, 19))
        assert found == {("api-to-agent", f"{IP}:53"): f"missing {B}:1053"}


@pytest.mark.parametrize(
    ("version", "may_be_active", "may_be_idle"), [((18, 3), True, False), ((18, 4), True, True), ((18, 5), False, True)]
)
def test_serving_but_not_ready_follows_the_version(version, may_be_active, may_be_idle):
    slices = [slice_of(A, endpoint(B, {"ready": False, "serving": True}))]
    assert (compare([service()], slices, [row(A, B)], version) == {}) == may_be_active
    assert (compare([service()], slices, [row(A, (B, "maintenance"))], version) == {}) == may_be_idle


def test_an_unnamed_slice_port_fits_from_1_18():
    slices = [slice_of(A, ports=[("", 1053, "UDP")])]
    assert compare([service()], slices, [row()], (18, 17)) == {DNS: f"missing {at(A)}"}
    assert list(compare([service()], slices, [row()], (17, 18))) == [("unused", A)]


def test_an_old_agent_lists_no_service_that_has_no_slice():
    assert compare([service()], [], [], (17, 18)) == {}
    assert compare([service()], [], [], (18, 17)) == {DNS: NO_ENTRY}


@pytest.mark.parametrize("distribution", ["PreferSameZone", "PreferSameNode"])
def test_the_newer_distributions_apply_from_1_20(distribution):
    services = [service(trafficDistribution=distribution)]
    slices = [slice_of(endpoint(A, zone="a"), endpoint(B, node="node2", zone="b"))]
    assert compare(services, slices, [row(A)], (20, 5), zone="a", topology=True) == {}
    assert compare(services, slices, [row(A, B)], (20, 5), zone="a", topology=True) == {DNS: f"unexpected {at(B)}"}
    assert compare(services, slices, [row(A)], (19, 11), zone="a", topology=True) == {DNS: f"missing {at(B)}"}


def test_an_unready_backend_without_hints_turns_them_off_before_1_20():
    services = [service(annotations={"service.kubernetes.io/topology-mode": "Auto"})]
    slices = [slice_of(endpoint(A, zone="a"), endpoint(B, zone="b"), endpoint(C, UNREADY))]
    assert compare(services, slices, [row(A)], (18, 17), zone="a", topology=True) == {DNS: f"missing {at(B)}"}
    assert compare(services, slices, [row(A)], (20, 5), zone="a", topology=True) == {}


@every_version
def test_an_address_in_two_slices_may_have_either_state(version):
    slices = [slice_of(A), slice_of(endpoint(A, STOPPING), name="dns-2")]
    assert compare([service()], slices, [row(A)], version) == {}
    found = compare([service()], slices, [row((A, "terminating-not-serving"))], version)
    assert list(found) == [("unused", A)]
    assert "dns-1:10.20.0.1(ready),dns-2:10.20.0.1(not-ready+terminating)" in found["unused", A]


@every_version
def test_an_address_that_is_ready_in_two_slices_must_be_used(version):
    assert compare([service()], [slice_of(A), slice_of(A, name="dns-2")], [row()], version) == {DNS: f"missing {at(A)}"}


def test_host_names_and_a_foreign_family_are_unused_backends():
    slices = [slice_of("db.example.com", kind="FQDN"), slice_of("fd00:20::1", name="dns-6", kind="IPv6")]
    found = compare([service()], slices, [row()])
    assert "host name" in found.pop(("unused", "db.example.com"))
    assert "IP family" in found.pop(("unused", "fd00:20::1"))
    assert found == {}


def test_what_the_agent_adds_by_itself_is_silent():
    assert compare([service()], [slice_of(A)], [row(A, ("127.0.0.1", "active", 15001))]) == {}
    assert compare([service()], [slice_of(A)], [row(C, kind="LocalRedirect")]) == {}
    assert compare([service(annotations={"service.cilium.io/global": "true"})], [slice_of(A)], [row(A, C)]) == {}
    assert compare([], [], [row(A, kind="LoadBalancer", name="dns:healthserver")]) == {}


def test_a_slice_of_weight_zero_is_idle_from_1_20():
    slices = [slice_of(A, annotations={"service.cilium.io/weight": "0"})]
    assert compare([service()], slices, [row((A, "maintenance"))], (20, 5)) == {}
    assert compare([service()], slices, [row((A, "maintenance"))], (19, 11)) == {DNS: f"missing {at(A)}"}


def test_an_address_given_to_another_service_says_so():
    found = compare([service()], [slice_of(A)], [row(B, name="thief")])
    assert found[DNS].startswith("the agent gives this frontend to ns/thief")


ips = st.integers(1, 12).map("10.20.0.{}".format)


@seeded(150)
@given(
    st.dictionaries(ips, st.sampled_from([READY, UNREADY, DRAINING, STOPPING]), min_size=1),
    st.sets(ips, min_size=1),
    st.sampled_from(VERSIONS),
)
def test_silent_exactly_when_the_active_backends_are_the_ready_ones(listed, active, version):
    slices = [slice_of(endpoint(ip, state), name=f"dns-{ip}") for ip, state in listed.items()]
    ready = {ip for ip, state in listed.items() if state["ready"]}
    assert (compare([service()], slices, [row(*active)], version) == {}) == (active == ready)
    if ready:
        assert compare([service()], slices, [row(*ready)], version) == {}
