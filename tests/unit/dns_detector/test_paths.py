"""What whole detectors make of a fault of the pod network, with default settings, on a simulated clock."""

import itertools
import json

import pytest

from eyewall.monitors.dns import census
from eyewall.monitors.paths.alarms import MOST_LISTED
from tests.unit.dns_detector.memory_api import LEASES, NODES
from tests.unit.dns_detector.simulation import MTU

CUT_OFF = "cut off from the pod network over IPv4"
# One group, and several.
SIZES = [3, 30]


def cutting(*nodes, to=0, only=None):
    def limit(sender, receiver, family):
        return to if {sender, receiver} & set(nodes) and only in (None, family) else MTU

    return limit


def dropping(*ways):
    return lambda sender, receiver, _: 0 if (sender, receiver) in ways else MTU


def mend(cluster):
    cluster.limit = cutting()
    return cluster.run(60)


@pytest.mark.parametrize("reaches_the_api_server", [True, False])
@pytest.mark.parametrize("nodes", SIZES)
def test_a_node_that_is_cut_off_is_blamed_once(settled, nodes, reaches_the_api_server):
    cluster = settled(nodes)
    victim = cluster.followers[-1]
    cluster.limit, cluster.api.down = cutting(victim), set() if reaches_the_api_server else {victim}
    assert cluster.run(50).findings == [("CutOff", victim, CUT_OFF)]
    assert cluster.run(40).verdict["status"] == ("True" if reaches_the_api_server else "Unknown")
    cluster.api.down = set()
    assert mend(cluster).findings == []
    assert cluster.reasons == [(victim, "NodeCutOff"), (victim, "PodPathRecovered")]


def test_two_nodes_that_are_cut_off_do_not_make_the_others_look_so(settled):
    cluster = settled(4)
    cluster.limit = cutting("n2", "n3")
    assert cluster.run(50).findings == [("CutOff", "n2", CUT_OFF), ("CutOff", "n3", CUT_OFF)]


@pytest.mark.parametrize("nodes", [2, 10])
@pytest.mark.parametrize(
    ("ways", "node", "message"),
    [
        ([("n0", "n1")], "n0", "IPv4 packets from n0 do not reach n1"),
        ([("n1", "n0")], "n1", "IPv4 packets from n1 do not reach n0"),
        ([("n0", "n1"), ("n1", "n0")], "n0", "IPv4 packets pass neither way between n0 and n1"),
    ],
)
def test_a_pair_has_both_names_and_the_direction(settled, nodes, ways, node, message):
    cluster = settled(nodes)
    cluster.limit = dropping(*ways)
    assert cluster.run(55).findings == [("Pair", node, message)]
    mend(cluster)
    assert cluster.api.events == [
        (node, "PodPathBroken", message),
        (node, "PodPathRecovered", f"This is over: {message}"),
    ]


@pytest.mark.parametrize("nodes", SIZES)
def test_lost_large_packets_have_the_node_and_the_size(settled, nodes):
    cluster = settled(nodes)
    cluster.limit = cutting("n2", to=1304)
    message = "MTU: IPv4 packets over 1304 bytes are lost, and its pods send up to 1450"
    assert cluster.run(50).findings == [("MTU", "n2", message)]
    sizes = [each for each in cluster.samples(cluster.leader) if each.name == "eyewall_path_largest_packet_bytes"]
    assert [(each.labels["node"], each.value) for each in sizes] == [("n2", 1304)]
    assert mend(cluster).reasons == [("n2", "PodPathLosesLargePackets"), ("n2", "PodPathRecovered")]


def test_each_family_is_judged_alone(settled):
    cluster = settled(3, families=("IPv4", "IPv6"))
    cluster.limit = cutting("n2", only="IPv6")
    assert cluster.run(50).findings == [("CutOff", "n2", "cut off from the pod network over IPv6")]


def test_a_pair_that_grows_into_a_node_is_replaced_and_has_not_recovered(settled):
    cluster = settled(4)
    cluster.limit = dropping(("n1", "n2"))
    cluster.run(50).limit = cutting("n2")
    assert cluster.run(90).findings == [("CutOff", "n2", CUT_OFF)]
    assert cluster.reasons == [("n1", "PodPathBroken"), ("n2", "NodeCutOff")]


def test_a_fault_shorter_than_the_threshold_raises_nothing(settled):
    cluster = settled(3)
    cluster.limit = cutting("n2")
    assert mend(cluster.run(25)).reasons == []


def test_a_rollout_with_slow_starts_raises_nothing(settled):
    cluster = settled(5)
    for name in cluster.names:
        cluster.stop(name)
        assert cluster.run(45).verdict["status"] == "True"
        cluster.start(name).run(5)
    assert cluster.run(60).reasons == []


@pytest.mark.parametrize("how", ["crash", "freeze"])
def test_a_detector_that_stops_is_no_fault_of_the_network(settled, how):
    cluster = settled(3)
    cluster.kill("n2") if how == "crash" else cluster.frozen.add("n2")
    assert cluster.run(90).verdict["unknown"] == 1
    cluster.start("n2") if how == "crash" else cluster.frozen.clear()
    assert (cluster.run(60).reasons, cluster.verdict["unknown"]) == ([], 0)


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_node_that_is_drained_or_deleted_and_then_switched_off_raises_nothing(settled, is_deleted):
    cluster = settled(4)
    cluster.api.edit(NODES, "n3", lambda node: node.update(spec={"unschedulable": not is_deleted}))
    cluster.limit = cutting("n3")
    cluster.kill("n3")
    if is_deleted:
        cluster.run(20).api.remove(NODES, "n3")
    assert cluster.run(120).reasons == []
    assert ("node-n3" in cluster.api.folders[LEASES]) != is_deleted


def take_out(cluster, node, how, *, is_out):
    if how == "cordoned":
        cluster.api.edit(NODES, node, lambda found: found.update(spec={"unschedulable": is_out}))
    else:
        cluster.api.set_condition(node, {"type": "Ready", "status": str(not is_out)})


@pytest.mark.parametrize("how", ["cordoned", "not Ready"])
@pytest.mark.parametrize("is_mended", [True, False])
@pytest.mark.parametrize("size", [0, 1304])
def test_a_node_that_comes_back_is_judged_only_by_what_follows(settled, how, is_mended, size):
    cluster = settled(4)
    cluster.limit = cutting("n3", to=size)
    take_out(cluster.run(20), "n3", how, is_out=True)
    take_out(cluster.run(90), "n3", how, is_out=False)
    if is_mended:
        cluster.limit = cutting()
    assert [node for node, _ in cluster.run(55).reasons] == ([] if is_mended else ["n3"])


@pytest.mark.parametrize("seconds_without_leader", [0, 14])
def test_a_new_leader_raises_nothing_of_a_node_that_came_back_just_before(settled, seconds_without_leader):
    cluster = settled(4)
    take_out(cluster, "n3", "cordoned", is_out=True)
    cluster.limit = cutting("n3")
    cluster.run(90).kill(cluster.leader)
    cluster.run(seconds_without_leader).limit = cutting()
    take_out(cluster, "n3", "cordoned", is_out=False)
    assert cluster.run(90).reasons == []


def test_a_node_that_answers_again_before_its_detector_is_back_raises_nothing(settled):
    cluster = settled(4)
    take_out(cluster, "n3", "cordoned", is_out=True)
    cluster.limit = cutting("n3")
    cluster.run(40).kill("n3")
    cluster.run(60).limit = cutting()
    take_out(cluster, "n3", "cordoned", is_out=False)
    assert cluster.run(90).reasons == []


def test_a_fault_outlasts_new_detectors_and_a_new_leader(settled):
    cluster = settled(3)
    cluster.limit = dropping(("n1", "n2"))
    found = cluster.run(50).findings
    for name in cluster.names:
        cluster.stop(name)
        cluster.run(10).start(name).run(10)
    assert cluster.run(150).findings == found != []
    assert cluster.reasons == [("n1", "PodPathBroken")]


def test_a_leader_that_is_cut_off_leaves_the_metrics_to_another(settled):
    cluster = settled(3)
    old = cluster.leader
    cluster.limit = cutting(old)
    assert cluster.run(50).leader != old
    assert [each.labels["node"] for each in cluster.samples(cluster.leader) if each.name == "eyewall_path_fault"] == [
        old
    ]
    assert cluster.run(60).reasons == [(old, "NodeCutOff")]


@pytest.mark.parametrize("seconds", range(0, 40, 5))
def test_a_fault_is_found_although_the_leader_is_replaced_meanwhile(settled, seconds):
    cluster = settled(4)
    cluster.limit = cutting("n3")
    cluster.run(seconds).stop(old := cluster.leader)
    assert cluster.run(2).start(old).run(58 - seconds).reasons == [("n3", "NodeCutOff")]


def test_a_pair_that_has_never_been_in_touch_only_warns(simulate):
    cluster = simulate(3)
    cluster.limit = dropping(("n1", "n2"))
    assert cluster.start().run(70).findings == [("NeverInTouch", "n1", "n1 and n2 have never been in touch over IPv4")]


def test_a_new_node_that_reaches_nobody_is_one_warning(settled):
    cluster = settled(3)
    cluster.limit = cutting("new")
    cluster.add_node("new")
    cluster.start("new").run(200)
    assert cluster.reasons == [("new", "PodPathNeverInTouch")]


def test_a_large_cluster_that_is_split_on_purpose_comes_to_rest_and_still_sees_a_fault(simulate):
    cluster = simulate(28)
    cluster.limit = split = lambda sender, receiver, _: MTU if int(sender[1:]) % 2 == int(receiver[1:]) % 2 else 0
    events, since = len(cluster.start().run(200).reasons), cluster.now
    assert {kind for kind, *_ in cluster.run(200).findings} == {"NeverInTouch"}
    assert len(cluster.reasons) == events
    followers = [user for at, user, *_ in cluster.api.requests if at > since and user != cluster.leader]
    assert len(followers) / 27 <= 4 * 200 / 60
    cluster.limit = lambda *path: min(split(*path), cutting("n7")(*path))
    assert cluster.run(55).findings[0] == ("CutOff", "n7", CUT_OFF)


def test_every_pair_is_tried_in_time(simulate):
    cluster = simulate(37).start().run(400)
    assert {(sender, receiver) for _, sender, receiver in cluster.probes} == set(
        itertools.permutations(cluster.names, 2)
    )


def test_the_verdict_stays_small_when_every_node_is_at_fault(settled):
    cluster = settled(55)
    cluster.limit = cutting(*cluster.names, to=1304)
    paths = cluster.run(60).verdict["paths"]
    assert (paths["counts"]["MTU"], len(paths["findings"]), len(cluster.reasons)) == (55, MOST_LISTED, MOST_LISTED)
    assert len(json.dumps(cluster.verdict)) < 16_000


def test_with_the_paths_off_nothing_is_probed(settled):
    cluster = settled(3, path_port=None)
    assert (cluster.probes, cluster.verdict["paths"], cluster.verdict["status"]) == ([], None, "True")
    assert "peers-0" not in cluster.api.folders[LEASES]


def test_reports_that_the_leader_cuts_short_still_blame_the_right_nodes(settled, monkeypatch):
    monkeypatch.setattr(census, "_DETAILS_KEPT", 0)
    cluster = settled(10, families=("IPv4", "IPv6"))
    cluster.limit = cutting("n7")
    assert [each[:2] for each in cluster.run(50).findings] == [("CutOff", "n7")] * 2
    heard = cluster.running[cluster.leader][0]._leader._term.census.heartbeats.digests
    assert len(heard["n7"].heartbeat.paths.losses) == 2
