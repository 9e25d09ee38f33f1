"""Silence, refusals and senseless answers, which must read as unknown, on a simulated clock."""

import json
import random

import pytest

from eyewall.monitors.runtime.kube import MANAGER
from eyewall.monitors.runtime.process import timestamp
from tests.unit.dns_detector.memory_api import LEASES, NODES
from tests.unit.dns_detector.support import TYPE

FUTURE = 4e9


def report_as_an_earlier_release(cluster, node, stamp):
    cluster.api.set_condition(node, {"type": TYPE, "status": "True", "lastHeartbeatTime": timestamp(stamp)}, MANAGER)


def markers(capsys):
    return [line.split(" ", 1)[1] for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize("who", ["follower", "leader"])
@pytest.mark.parametrize("offset", [0, 11, 22, 31])
def test_a_silent_detector_is_noticed_within_the_stale_threshold(settled, who, offset):
    cluster = settled(3).run(offset)
    cluster.kill(cluster.leader if who == "leader" else cluster.followers[0])
    assert (cluster.run(60).verdict["status"], cluster.verdict["unknown"]) == ("Unknown", 1)


@pytest.mark.parametrize(("other_nodes", "unknown"), [(0, 0), (5000, 1)])
def test_a_large_cluster_calls_a_silence_sooner_since_its_verdict_takes_longer(settled, other_nodes, unknown):
    cluster = settled(3)
    victim = cluster.followers[0]

    def version():
        return cluster.api.folders[LEASES][f"node-{victim}"]["metadata"]["resourceVersion"]

    earlier = version()
    while version() == earlier:
        cluster.run(1)
    cluster.kill(victim)
    cluster.run(49)
    for number in range(other_nodes):
        cluster.api.store(NODES, {"metadata": {"name": f"not-ready-{number}"}, "status": {"conditions": []}})
    assert cluster.run(4).verdict["unknown"] == unknown


def test_a_heartbeat_from_the_future_does_not_keep_a_dead_detector_alive(simulate):
    cluster = simulate(3).start("n0", "n1")
    cluster.dns_fails = {"n0", "n1"}
    report_as_an_earlier_release(cluster, "n2", FUTURE)
    assert cluster.run(45).verdict["status"] == "True"
    # Neither the kubelet's writes nor a new leader make it fresh again.
    cluster.api.set_condition("n2", {"type": "Ready", "status": "True"})
    assert cluster.run(15).verdict["status"] == "Unknown"
    cluster.stop(cluster.leader)
    assert cluster.run(10).verdict["status"] == "Unknown"


def test_a_detector_of_an_earlier_release_counts_whatever_its_clock_says_and_does_not_stay_leader(simulate):
    cluster = simulate(2)
    cluster.api.store(LEASES, {"metadata": {"name": "lock"}, "spec": {"holderIdentity": "n1"}})
    cluster.start("n0")
    for stamp in range(5):
        report_as_an_earlier_release(cluster, "n1", stamp)
        assert (cluster.run(10).leader, cluster.verdict["status"]) == ("n0", "True")
        cluster.run(25)


def test_followers_take_over_when_the_leader_and_every_standby_have_died(settled):
    cluster = settled(6)
    for name in [name for name, (it, _) in cluster.running.items() if it._election.standing_by or it._election.leading]:
        cluster.kill(name)
    assert cluster.run(400).leader in cluster.running
    assert cluster.verdict["unknown"] == 4


def test_a_condition_that_cannot_be_written_is_unknown_and_logged_once(settled, capsys):
    cluster = settled(2)
    markers(capsys)
    cluster.api.refuse = lambda user, method, path: (user, method) == ("n1", "PATCH") and path.startswith(NODES) and 403
    cluster.dns_fails = {"n1"}
    assert cluster.run(100).verdict["unknown"] == 1
    cluster.api.refuse = lambda *_: None
    assert (cluster.run(10).verdict["unknown"], cluster.verdict["failing"]) == (0, 1)
    assert [line for line in markers(capsys) if "RESOLUTION" not in line] == [
        'DNS_REPORT_FAILED to=node error="HTTP 403: refused"',
        "DNS_REPORT_RECOVERED to=node",
    ]


@pytest.mark.parametrize("status", [403, 500])
@pytest.mark.parametrize(
    ("method", "path"),
    [
        *((method, f"{LEASES}/lock") for method in ("GET", "PUT")),
        *((method, NODES) for method in ("GET", "WATCH")),
        *((method, f"{LEASES}/peers-0") for method in ("GET", "PATCH")),
        ("PATCH", f"{LEASES}/node-n0"),
        ("GET", f"{NODES}/n0"),
        ("GET", "/api/v1/namespaces/kube-system/services/coredns"),
    ],
)
def test_each_refused_request_is_logged_once(simulate, capsys, method, path, status):
    cluster = simulate(1)
    cluster.api.refuse = lambda _, *request: request == (method, path) and status
    cluster.start().run(100)
    assert len([line for line in markers(capsys) if f"HTTP {status}: refused" in line]) == 1


def test_a_leader_that_cannot_follow_the_nodes_says_so(settled):
    cluster = settled(2)
    cluster.api.refuse = lambda _, *request: request == ("WATCH", NODES) and 403
    verdict = cluster.run(20).verdict
    assert (verdict["status"], verdict["unknown"]) == ("Unknown", 2)
    assert "HTTP 403" in verdict["error"] == verdict["paths"]["error"]


def test_a_detector_without_its_roster_says_so(simulate):
    cluster = simulate(2)
    cluster.api.refuse = lambda _, *request: request == ("GET", f"{LEASES}/peers-0") and 403
    heartbeat = cluster.start().run(30).api.folders[LEASES]["node-n1"]["metadata"]["annotations"]["heartbeat"]
    assert json.loads(heartbeat)["paths"]["error"] == "cannot read its peers: HTTP 403: refused"
    assert [each.value for each in cluster.samples("n1") if each.name == "eyewall_path_blind"] == [1]


SENSELESS = [None, {}, [], "", "x", "\ud800", -1, 1e400, 10**30, True, [[]], [None], {"a": 1}]


def distorted(value, choose):
    """Replaces one part, at any depth, also of the JSON inside an annotation."""
    if isinstance(value, str) and value.startswith(("{", '["')) and choose.random() < 0.9:
        return json.dumps(distorted(json.loads(value), choose))
    if not isinstance(value, dict | list) or not value or choose.random() < 0.1:
        return choose.choice(SENSELESS)
    copy = value.copy()
    key = choose.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = distorted(value[key], choose)
    return copy


@pytest.mark.parametrize("seed", range(8))
def test_no_answer_crashes_a_detector(simulate, seed):
    cluster, choose = simulate(3), random.Random(seed)
    cluster.api.distort = lambda _, found: distorted(found, choose) if choose.random() < 0.3 else found
    cluster.start().run(60)
    for name in cluster.names:
        cluster.limit = lambda sender, *_: 0 if sender == "n1" else 1450
        cluster.run(45).stop(name)
        cluster.start(name)
        assert cluster.run(20).samples(name)
    cluster.api.distort = lambda _, found: found
    cluster.limit = lambda *_: 1450
    # A lie that makes sense, such as a node that does not exist, lasts until the next list.
    for name in cluster.names:
        cluster.stop(name)
    cluster.start()
    assert (cluster.run(120).verdict["status"], cluster.findings) == ("True", [])
