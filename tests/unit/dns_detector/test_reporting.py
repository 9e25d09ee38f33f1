"""The node's condition, the election and the leader's verdict, against an API server in memory."""

import itertools
import json
import ssl
import types

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.monitors.dns import leader as leader_module
from eyewall.monitors.dns.addresses import AddressMemory
from eyewall.monitors.dns.diagnosis import Cause, DnsService, Fault, Server
from eyewall.monitors.dns.election import LEASE_SECONDS, RENEW_DEADLINE_SECONDS, Election
from eyewall.monitors.dns.health import Health, State
from eyewall.monitors.dns.karmada import with_condition
from eyewall.monitors.dns.leader import Leader, read_verdict
from eyewall.monitors.dns.reporter import NodeReporter
from eyewall.monitors.runtime.kube import Address, Client
from tests.unit.dns_detector.support import TYPE, FakeApi, FakeEvents, node, settings
from tests.unit.support import seeded

OK = Health(State.OK)
FAILING = Health(State.FAILING, Fault(Cause.COREDNS, "no ready pod"))
LEASE = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/lock"


def written(api):
    return [body["status"]["conditions"][0] for _, body in api.writes]


def test_a_steady_node_writes_at_most_twice_in_any_minute_and_never_goes_stale():
    api, times = FakeApi(), []
    reporter = NodeReporter(settings(), api, FakeEvents(), "node1")
    for now in range(0, 600, 5):
        reporter.write(Health(State.FAILING, Fault(Cause.COREDNS, f"a detail that changes: {now}")), now)
        times += [now] * (len(api.writes) - len(times))
    assert min(third - first for first, third in zip(times, times[2:], strict=False)) > 60
    assert max(second - first for first, second in itertools.pairwise(times)) <= 40


def test_a_change_is_written_at_once_and_again_after_an_outage(capsys):
    api = FakeApi()
    reporter = NodeReporter(settings(condition_type="Other"), api, FakeEvents(), "node1")
    reporter.write(OK, 0)
    api.down = True
    reporter.write(FAILING, 5)
    reporter.write(FAILING, 10)
    api.down = False
    reporter.write(FAILING, 15)
    assert [(one["type"], one["status"]) for one in written(api)] == [("Other", "True"), ("Other", "False")]
    assert written(api)[1]["message"] == "CoreDNS: no ready pod"
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == [
        "DNS_REPORT_FAILED",
        "DNS_REPORT_RECOVERED",
    ]


def test_a_restart_keeps_the_transition_time_and_repeats_no_alarm():
    api = FakeApi({"/api/v1/nodes/node1": node("node1", "False", message=str(FAILING.fault))})
    events = FakeEvents()
    reporter = NodeReporter(settings(), api, events, "node1")
    assert reporter.recall() == FAILING
    reporter.announce(FAILING)
    reporter.write(FAILING, 0)
    assert written(api)[0]["lastTransitionTime"] == "1970-01-01T00:00:00Z"
    assert events.reasons == []


def test_a_stale_condition_is_not_carried_on():
    api = FakeApi({"/api/v1/nodes/node1": node("node1", heartbeat=0)})
    assert NodeReporter(settings(), api, FakeEvents(), "node1").recall().state is State.UNKNOWN


def test_each_change_is_announced_once():
    events = FakeEvents()
    reporter = NodeReporter(settings(), FakeApi(), events, "node1")
    for health in (OK, OK, FAILING, FAILING, Health(State.DEGRADED, FAILING.fault), OK, OK):
        reporter.announce(health)
    assert events.reasons == ["DNSResolutionFailed", "DNSResolutionDegraded", "DNSResolutionRecovered"]


class Candidates:
    def __init__(self, names="ab"):
        self.api, self.now = FakeApi(), 0.0
        self.all = [Election(self.api, "kube-system", "lock", name, lambda: self.now) for name in names]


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
    assert group.api.objects[LEASE]["spec"]["leaseTransitions"] == 1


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
    group.api.down, group.now = True, RENEW_DEADLINE_SECONDS
    only.step()
    assert not only.leading
    group.api.down = False
    only.step()
    assert only.leading


@seeded(100)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 16), st.booleans()), max_size=40))
def test_there_are_never_two_leaders(steps):
    group = Candidates("abc")
    for who, wait, down in steps:
        group.now += wait
        group.api.down = down
        group.all[who].step()
        assert sum(candidate.leading for candidate in group.all) <= 1


class Cluster:
    def __init__(self):
        self.group, self.events = Candidates(), FakeEvents()
        self.service = DnsService("coredns", pods=(Server("10.2.1.2", node="a"), Server("10.2.2.2", node="b")))
        instant = settings(failure_threshold_seconds=0, success_threshold_seconds=0)
        self.leaders = [
            Leader(instant, "kube-system", self.group.api, self.events, election, self, None)
            for election in self.group.all
        ]

    def round(self, *statuses):
        self.group.api.objects["/api/v1/nodes"] = [node(f"n{n}", status) for n, status in enumerate(statuses)]
        for election, leader in zip(self.group.all, self.leaders, strict=True):
            election.step()
            leader.judge()
            election.step()
        return json.loads(self.group.api.objects[LEASE]["metadata"]["annotations"]["verdict"])


def test_only_the_leader_lists_nodes_and_it_publishes_every_verdict():
    cluster = Cluster()
    published = cluster.round("True", "False", None)
    assert cluster.group.api.lists == ["/api/v1/nodes"]
    assert [published[key] for key in ("status", "nodes", "failing", "unknown")] == ["Unknown", 3, 1, 1]
    assert cluster.round("True", "False")["status"] == "True"


def test_a_new_leader_carries_on_the_alarms_of_the_old():
    cluster = Cluster()
    cluster.service = DnsService("coredns", pods=(Server("10.2.1.2", node="a"),))
    assert cluster.round("False", "False")["onlyCoreDnsNode"] == "a"
    cluster.group.all[0].resign()
    cluster.round("False", "False")
    assert cluster.events.reasons == ["ClusterDNSFailed", "DNSPodsOnOneNode"]
    cluster.service = DnsService("coredns", pods=(Server("10.2.1.2", node="a"), Server("10.2.2.2", node="b")))
    assert cluster.round("True", "False")["onlyCoreDnsNode"] is None
    assert cluster.events.reasons[2:] == ["ClusterDNSRecovered", "DNSPodsSpread"]


def test_the_leader_of_a_large_cluster_cuts_its_rest_short_when_its_own_node_changes(monkeypatch):
    naps = []
    monkeypatch.setattr(leader_module, "time", types.SimpleNamespace(sleep=naps.append, monotonic=lambda: sum(naps)))
    leader = Cluster().leaders[0]
    leader.rest(30)
    assert sum(naps) == 30
    leader.hurry()
    leader.rest(30)
    assert sum(naps) == 35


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
