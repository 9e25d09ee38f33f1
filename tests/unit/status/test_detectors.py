"""How `eyewall status` reads the detectors: heartbeats, clocks and paths."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.cluster.status import clocks, reports
from eyewall.config import constants
from eyewall.config.names import TYPHOON
from eyewall.monitors.dns import diagnosis
from eyewall.monitors.dns.health import State
from eyewall.monitors.dns.heartbeat import Heartbeat
from eyewall.monitors.paths.finding import Finding, Kind
from eyewall.monitors.paths.report import Loss, PathReport, Size
from tests.unit.status.support import (
    DEGRADED,
    NOW,
    dns_lease,
    finding,
    heartbeat,
    json_values,
    node,
    pod,
    probing,
    row,
    stamp,
    written,
)
from tests.unit.support import seeded

VERDICT = TYPHOON.dns_detector.lease
ABC = ("a", "b", "c")
CUT_OFF = finding("CutOff", "b", "cut off from the pod network over IPv4")
LOSSES = {"losses": [{"peer": "b"}]}
HOUR = 3600


def with_b(its_node, *its_heartbeat):
    return probing() | {"nodes": [node("a", age=400), its_node], "heartbeats": [heartbeat("a"), *its_heartbeat]}


SELDOM, FAILING = node("b", age=400), node("b", "False", message="CoreDNS: down")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (with_b(SELDOM, heartbeat("b", 59)), "ok ok -"),
        (with_b(SELDOM, heartbeat("b", ahead=-HOUR)), "ok ok -"),
        (with_b(SELDOM, heartbeat("b", -3)), "ok ok -"),
        (with_b(SELDOM, heartbeat("b", stopping=True)), "ok off -"),
        (with_b(SELDOM, heartbeat("b", paths=None)), "ok off -"),
        (with_b(SELDOM | {"spec": {"unschedulable": True}}, heartbeat("b")), "ok off -"),
        (with_b(SELDOM, heartbeat("b", 61, ahead=HOUR)), "unknown unknown the DNS detector last reported 61 s ago"),
        (with_b(node("b", age=-HOUR), heartbeat("b", -HOUR)), "unknown unknown the DNS detector's last report has no"),
        (with_b(SELDOM, heartbeat("b", format=2)), "unknown unknown the DNS detector's heartbeat cannot be read"),
        (with_b(SELDOM, heartbeat("b", dns="unknown")), "unknown ok the DNS detector has not reported"),
        (with_b(SELDOM, heartbeat("b", dns="unknown", error="HTTP 403")), "unknown ok the DNS detector cannot write"),
        (
            with_b(SELDOM, heartbeat("b", paths={"error": "no port"})),
            "ok unknown the detector cannot probe its peers: no",
        ),
        (with_b(FAILING, heartbeat("b", dns="failing")), "failing ok CoreDNS: down"),
        # One of the two caches lags.
        (with_b(FAILING, heartbeat("b")), "failing ok CoreDNS: down"),
        (with_b(SELDOM, heartbeat("b", dns="failing")), "failing ok the DNS detector gives no cause"),
        # A detector of an earlier release, in an upgrade and after a downgrade.
        (with_b(node("b", ahead=-HOUR)), "ok off -"),
        (with_b(node("b"), heartbeat("b", HOUR, dns="failing")), "ok off -"),
        (with_b(node("b", age=100, ahead=HOUR)), "unknown unknown the DNS detector last reported 100 s ago"),
    ],
)
def test_a_node_is_judged_by_its_heartbeat_or_else_by_its_condition(status, changes, expected):
    code, table = status(changes, "--all")
    assert row(table, "b", ["DNS", "PATHS"]).startswith(expected)
    assert code == (not expected.endswith("-"))


def test_a_node_that_probes_no_paths_is_named(status):
    assert "warning: Paths are not probed on b:" in status(with_b(node("b")))[1]


def test_a_cache_that_lags_hides_no_fault_that_the_verdict_counts(status):
    code, table = status({VERDICT: dns_lease(failing=1)})
    assert code == 1 and "problem: The verdict counts a DNS fault on 1 of the nodes" in table
    assert "problem:" not in status({VERDICT: dns_lease(failing=1), "nodes": [node("a"), FAILING]})[1]


def test_only_the_detectors_own_writes_make_something_fresh():
    silent, labelled = node("a", age=100), dns_lease(age=100)
    labelled["metadata"]["managedFields"][0]["fieldsV1"] = {"f:spec": {"f:renewTime": {}}}
    for each in (silent, labelled):
        each["metadata"]["managedFields"] += written(0, "kubectl")["managedFields"]
    assert clocks.condition_age(silent, NOW) == clocks.lease_age(labelled, NOW) == 100


@pytest.mark.parametrize(
    ("lease", "now", "is_fresh"),
    [
        (dns_lease(age=99, ahead=-HOUR), NOW, True),
        (dns_lease(age=101, ahead=HOUR), NOW, False),
        (dns_lease(age=-HOUR), NOW, False),
        (dns_lease(time=stamp(101)), NOW, False),
        (dns_lease(time=stamp(-HOUR)), NOW, False),
        (dns_lease(age=-HOUR, validSeconds=float("inf")), NOW, False),
        (dns_lease() | {"spec": {}}, NOW, False),
        (dns_lease(), None, False),
    ],
)
def test_a_verdict_is_as_old_as_its_lease_and_what_it_lags_behind_that(lease, now, is_fresh):
    assert bool(reports.dns_verdict(lease, now)) == is_fresh


def losing_queries(name, *hosts, rest=""):
    lost = "; ".join(f"coredns-x (10.2.1.{number}) on {host}: timed out" for number, host in enumerate(hosts))
    return node(name, reason=DEGRADED, message=f"PodNetwork: 1 of 2 CoreDNS addresses are out of reach: {lost}{rest}")


def lines_about_nodes(table):
    return [" ".join(line.split()) for line in table.split("\n\n")[2].splitlines() if not line.startswith("NODES")]


def test_a_node_that_is_cut_off_is_blamed_once(status):
    changes = probing(CUT_OFF, names=ABC) | {
        "nodes": [losing_queries("a", "b"), losing_queries("b", "a"), losing_queries("c", "b")],
        "heartbeats": [heartbeat(name, dns="degraded", paths=LOSSES) for name in ABC],
    }
    code, table = status(changes)
    assert code == 1
    assert lines_about_nodes(table) == [
        "Nodes: 0 healthy, 1 not healthy, 2 affected by the path faults below",
        "b paths cut-off cut off from the pod network over IPv4",
    ]
    a = json.loads(status(changes, "--json")[1])["nodes"][0]
    assert (a["healthy"], a["dns"], a["paths"], a["followsFrom"]) == (False, "degraded", "ok", ["b"])


@pytest.mark.parametrize(
    ("a", "pods_on_b", "follows"),
    [
        (losing_queries("a", "b", "c"), 4, False),
        (losing_queries("a", "b", "b", "b", rest="; and 1 more"), 4, True),
        (losing_queries("a", "b", "b", "b", rest="; and 1 more"), 3, False),
        (node("a", reason=DEGRADED, message="CoreDNS: coredns-x (10.2.1.1) on b: REFUSED"), 1, False),
    ],
)
def test_a_dns_fault_that_the_cut_does_not_explain_keeps_its_line(status, a, pods_on_b, follows):
    others = {"nodes": [a, node("b"), node("c")], "coredns pods": [pod("coredns", "b", "x")] * pods_on_b}
    lines = lines_about_nodes(status(probing(CUT_OFF, names=ABC) | others)[1])
    assert any(line.startswith("a dns degraded") for line in lines) != follows


def test_a_pair_and_an_mtu_are_told_apart(status):
    pair = finding("Pair", "b", "IPv4 packets from b do not reach a", "a")
    mtu = finding("MTU", "c", "MTU: IPv4 packets over 1300 bytes are lost, and its pods send up to 1450")
    nodes = {"nodes": [losing_queries("a", "b"), node("b"), node("c")]}
    assert lines_about_nodes(status(probing(mtu, pair, names=ABC) | nodes)[1])[1:] == [
        f"c paths mtu {mtu['message']}",
        f"a, b paths broken {pair['message']}",
    ]


def test_paths_that_were_never_in_touch_only_warn(status):
    found = [
        finding("NeverInTouch", "a", "in touch with no peer"),
        finding("NeverInTouch", "b", "b and c never met", "c"),
    ]
    code, table = status(
        probing(*found, NeverInTouch=70) | {"heartbeats": [heartbeat(each, paths=LOSSES) for each in "ab"]}
    )
    assert code == 0
    assert table.splitlines()[-3:] == [
        "warning: 68 more paths than the verdict lists have never been in touch.",
        "warning: a: in touch with no peer",
        "warning: b and c never met",
    ]


def test_beyond_the_listed_faults_a_node_with_losses_or_no_heartbeat_is_unknown(status):
    changes = probing(CUT_OFF, names="abcd", CutOff=60)
    changes |= {"heartbeats": [heartbeat("a"), heartbeat("c", paths=LOSSES)], "nodes": list(map(node, "abcd"))}
    document = json.loads(status(changes, "--json")[1])
    assert [each["paths"] for each in document["nodes"]] == ["ok", "cut-off", "unknown", "unknown"]
    assert document["problems"] == ["The verdict lists only the worst path faults. There are more: 59 CutOff."]
    assert document["paths"]["counts"] == {"CutOff": 60}


def test_a_leader_from_before_the_rollout_of_the_probes_only_warns(status):
    code, text = status(probing() | {VERDICT: dns_lease()}, "--json")
    document = json.loads(text)
    assert (code, {each["paths"] for each in document["nodes"]}) == (0, {"off"})
    assert document["warnings"] == [
        "Paths are not watched yet: the detectors' leader is an old pod, without the probes."
    ]


@pytest.mark.parametrize("changes", [probing(error="HTTP 403"), probing() | {VERDICT: dns_lease(age=200)}])
def test_without_a_current_verdict_on_them_paths_are_unknown(status, changes):
    code, table = status(changes, "--all")
    assert (code, row(table, "a", ["DNS", "PATHS"])) == (1, "ok unknown there is no current verdict on the paths")


def test_the_command_reads_what_the_detectors_write(status):
    pods = tuple(diagnosis.Server(f"fd00::{number}", pod="coredns-x", node="b") for number in range(4))
    service = diagnosis.DnsService("coredns", (diagnosis.Server("fd01::a"),), pods)
    lost = tuple(diagnosis.Reply(each, "timed out", delivered=False) for each in pods)
    cause = str(diagnosis.locate(diagnosis.Observation("", (), service, (), lost)))
    report = PathReport("token", ("fd00::9",), losses=(Loss("b", "token", "IPv6", Size.SMALL, True, True),))
    beat = heartbeat("a", **json.loads(Heartbeat(State.DEGRADED, paths=report).as_text()))
    found = [Finding(kind, "IPv6", "b", size=1300, mtu=1450).as_json() for kind in Kind]
    changes = probing(*found) | {"heartbeats": [beat], "coredns pods": [pod("coredns", "b", "x")] * 4}
    changes["nodes"] = [node("a", age=400, reason=DEGRADED, message=cause), node("b")]

    document = json.loads(status(changes, "--json")[1])
    a, b = document["nodes"]
    assert (a["dns"], a["paths"], a["followsFrom"]) == ("degraded", "ok", ["b"])
    assert b["causes"] == [each["message"] for each in found[:3]] and document["paths"]["findings"] == found


@seeded(100)
@given(st.dictionaries(st.sampled_from(["format", "time", "validSeconds", "nodes", "dns", "paths"]), json_values))
def test_a_damaged_verdict_or_heartbeat_is_dropped_or_whole(damage):
    verdict = reports.dns_verdict(dns_lease(**damage), NOW)
    assert verdict is None or isinstance(verdict.nodes, int)
    said = reports.parse(
        reports.Heartbeat, reports.annotation(heartbeat("a", **damage), constants.DNS_HEARTBEAT_ANNOTATION)
    )
    assert said is None or said.dns == "ok"
