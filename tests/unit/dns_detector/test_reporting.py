"""The node's condition, the election and the leader's verdict, against an API server in memory."""

import ssl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.monitors.dns.addresses import AddressMemory
from eyewall.monitors.dns.election import LEASE_SECONDS, RENEW_DEADLINE_SECONDS, Election
from eyewall.monitors.dns.karmada import with_condition
from eyewall.monitors.dns.leader import read_verdict
from eyewall.monitors.runtime.kube import Address, Client
from tests.unit.dns_detector.memory_api import LEASES, NODES, MemoryApi
from tests.unit.dns_detector.support import TYPE
from tests.unit.support import seeded


def condition(cluster, node):
    return next(each for each in cluster.api.folders[NODES][node]["status"]["conditions"] if each["type"] == TYPE)


def test_a_change_reaches_the_node_after_an_outage_and_is_announced_once(settled):
    cluster = settled(2)
    cluster.dns_fails = cluster.api.down = {"n1"}
    cluster.run(40).api.down = set()
    cluster.run(5)
    assert (condition(cluster, "n1")["status"], condition(cluster, "n1")["message"]) == (
        "False",
        "CoreDNS: no ready pod",
    )
    cluster.dns_fails = set()
    assert cluster.run(45).reasons == [("n1", "DNSResolutionFailed"), ("n1", "DNSResolutionRecovered")]


@pytest.mark.parametrize(("pause", "alarms"), [(5, 1), (70, 2)])
def test_a_restart_carries_on_from_a_condition_whose_detector_was_alive(settled, pause, alarms):
    cluster = settled(2)
    cluster.dns_fails = {"n1"}
    cluster.run(200).api.set_condition("n1", condition(cluster, "n1") | {"lastTransitionTime": "1970-01-01T00:00:00Z"})
    cluster.stop("n1")
    cluster.run(pause).start("n1").run(45)
    assert cluster.reasons == [("n1", "DNSResolutionFailed")] * alarms
    assert condition(cluster, "n1")["lastTransitionTime"] == "1970-01-01T00:00:00Z"


class Candidates:
    def __init__(self, names="ab"):
        self.api, self.now = MemoryApi(), 0.0
        self.all = [Election(self.api.client(name), "kube-system", "lock", name, lambda: self.now) for name in names]


def test_a_follower_takes_over_only_when_the_lease_has_stood_still():
    group = Candidates()
    first, second = group.all
    first.step()
    second.step()
    group.now = LEASE_SECONDS - 1
    second.step()
    assert (first.leading, second.leading) == (False, False)
    group.now = LEASE_SECONDS
    second.step()
    first.step()
    assert (first.leading, second.leading) == (False, True)
    assert group.api.folders[LEASES]["lock"]["spec"]["leaseTransitions"] == 1


def test_a_leader_that_resigns_is_replaced_at_once():
    first, second = Candidates().all
    first.step()
    first.resign()
    first.step()
    second.step()
    assert (first.leading, second.leading) == (False, True)


def test_the_leader_stands_down_in_an_outage_and_resumes_after_it():
    group = Candidates("a")
    (only,) = group.all
    only.step()
    group.api.down, group.now = {"a"}, RENEW_DEADLINE_SECONDS
    only.step()
    assert not only.leading
    group.api.down = set()
    only.step()
    assert only.leading


@seeded(100)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 16), st.booleans()), max_size=40))
def test_there_are_never_two_leaders(steps):
    group = Candidates("abc")
    for who, wait, down in steps:
        group.now += wait
        group.api.down = set("abc" * down)
        group.all[who].step()
        assert sum(candidate.leading for candidate in group.all) <= 1


def test_the_verdict_counts_the_ready_nodes(simulate):
    cluster = simulate(4).start("n0", "n1")
    cluster.api.set_condition("n3", {"type": "Ready", "status": "False"})
    cluster.dns_fails = {"n1"}
    published = cluster.run(45).verdict
    assert [published[key] for key in ("status", "nodes", "failing", "unknown")] == ["Unknown", 3, 1, 1]
    assert cluster.start("n2").run(10).verdict["status"] == "True"


def test_a_new_leader_carries_on_the_alarms_of_the_old(settled):
    def of_the_cluster():
        return sorted(reason for _, reason in cluster.reasons if "Resolution" not in reason)

    cluster = settled(2)
    cluster.dns_fails = {"n0", "n1"}
    cluster.place_coredns("a")
    assert cluster.run(70).verdict["onlyCoreDnsNode"] == "a"
    cluster.stop(old := cluster.leader)
    cluster.run(5).start(old).run(60)
    assert of_the_cluster() == ["ClusterDNSFailed", "DNSPodsOnOneNode"]
    cluster.dns_fails = {"n0"}
    cluster.place_coredns("a", "b")
    assert cluster.run(70).verdict["onlyCoreDnsNode"] is None
    assert of_the_cluster() == ["ClusterDNSFailed", "ClusterDNSRecovered", "DNSPodsOnOneNode", "DNSPodsSpread"]


@pytest.mark.parametrize("text", ["", "[]", "{", '{"format": 2, "status": "False"}'])
def test_a_verdict_in_another_format_is_ignored(text):
    assert read_verdict(text) == {}


WANTED = {"type": TYPE, "status": "True", "reason": "Fine", "message": "failing: 0"}
KARMADAS_OWN = {"type": "Ready", "status": "True"}


def karmada_cluster(*conditions, **metadata):
    return {"metadata": metadata, "status": {"kubernetesVersion": "v1.34.3", "conditions": [KARMADAS_OWN, *conditions]}}


def test_karmadas_other_status_is_kept_and_the_transition_time_moves_with_the_status():
    old = WANTED | {"message": "failing: 1", "lastTransitionTime": "then"}
    assert with_condition(karmada_cluster(old), WANTED) == karmada_cluster(WANTED | {"lastTransitionTime": "then"})
    flipped = with_condition(karmada_cluster(old), WANTED | {"status": "False"})
    assert flipped["status"]["conditions"][1]["lastTransitionTime"] != "then"


def test_karmada_is_left_alone_when_unchanged_unknown_or_terminating():
    assert with_condition(karmada_cluster(WANTED | {"lastTransitionTime": "then"}), WANTED) is None
    assert with_condition(karmada_cluster(), WANTED | {"status": "Unknown"}) is None
    assert with_condition(karmada_cluster(deletionTimestamp="now"), WANTED) is None


def test_the_api_servers_addresses_outlive_the_container(tmp_path, monkeypatch):
    monkeypatch.setattr(Client, "learn_addresses", lambda client: client.remember([Address("192.0.2.11", 6443, "x")]))
    before, after = (Client([Address("10.3.0.1", 443)], ssl.create_default_context(), str) for _ in range(2))
    (tmp_path / "apiservers-1.json").write_text('[["torn')
    AddressMemory(before, tmp_path).learn()
    AddressMemory(after, tmp_path)
    assert Address("192.0.2.11", 6443, "x") in after.addresses
