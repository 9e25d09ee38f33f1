"""`eyewall status`, on a cluster in memory."""

import json

import pytest

from eyewall.changes.snapshot import Snapshot
from eyewall.cli.main import main
from eyewall.config import constants
from eyewall.config.names import TYPHOON
from tests.unit.status.support import (
    DEFAULTS,
    DEGRADED,
    KUBERNETES,
    TYPE,
    agent,
    daemon_set,
    dns_lease,
    node,
    row,
    with_envoy,
)


def test_a_healthy_cluster(status):
    assert status({}) == (
        0,
        "Cluster prod at https://api.example.com:6443: healthy\n"
        f"{TYPE}=True (Ready nodes: 2)\n\n"
        "COMPONENT        READY  VERSION\n"
        f"API server       -      {KUBERNETES}\n"
        f"kube-proxy       2/2    {KUBERNETES}\n"
        f"Cilium           2/2    v{DEFAULTS.cilium.version}\n"
        f"Cilium operator  2/2    v{DEFAULTS.cilium.version}\n"
        f"CoreDNS          2/2    v{DEFAULTS.coredns_release}\n\n"
        "Nodes: 2 healthy\n",
    )


def second_node(*arguments, **options):
    return {"nodes": [node("a"), node("b", *arguments, **options)]}


CRASHING = {"containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (lambda: second_node("False", message="CoreDNS: no ready pod"), "ok failing ok CoreDNS: no ready pod"),
        (lambda: second_node(reason=DEGRADED, message="Upstream: x\x1b[2J"), "ok degraded ok Upstream: x [2J"),
        (lambda: second_node(None), "ok unknown ok the DNS detector has not reported"),
        (lambda: second_node(age=100), "ok unknown ok the DNS detector last reported 1"),
        (lambda: second_node(ready="Unknown"), "ok ok ok the node is not Ready"),
        (lambda: {"cilium pods": [agent("a")]}, "missing ok ok no CNI pod runs here"),
        (
            lambda: {"cilium pods": [agent("a"), agent("b", "False", **CRASHING)]},
            "not-ready ok ok cilium-b is not ready (Crash",
        ),
        (lambda: with_envoy(agent("a")), "missing ok ok no Envoy pod runs here"),
        (lambda: with_envoy(agent("a"), agent("b", "False", **CRASHING)), "not-ready ok ok cilium-b is not ready"),
    ],
)
def test_a_node_that_is_unhealthy_or_unknown_fails_with_its_cause(status, changes, expected):
    code, table = status(changes(), "--all")
    assert (code, row(table, "a")) == (1, "ok ok ok -")
    assert row(table, "b").startswith(expected)


@pytest.mark.parametrize(
    ("changes", "code", "line"),
    [
        (lambda: {"nodes": []}, 1, "problem: The cluster has no nodes."),
        (lambda: {"cilium": None}, 1, "problem: kube-system has no DaemonSet named cilium or flannel."),
        (lambda: {TYPHOON.dns_detector.name: None}, 1, "problem: Eyewall's DNS detector is not installed."),
        (lambda: {TYPHOON.dns_detector.lease: dns_lease(age=200)}, 1, "problem: No DNS detector has published"),
        (lambda: {TYPHOON.dns_detector.lease: dns_lease(error="it is blind")}, 1, "no verdict, since it is blind"),
        (lambda: {TYPHOON.dns_detector.lease: dns_lease(karmada={"error": "HTTP 403"})}, 1, "Karmada: HTTP 403"),
        (lambda: {TYPHOON.dns_detector.lease: dns_lease(onlyCoreDnsNode="a")}, 0, "warning: Every ready CoreDNS pod"),
    ],
)
def test_what_concerns_the_whole_cluster_is_printed_below(status, changes, code, line):
    found, table = status(changes())
    assert found == code
    assert line in table


def test_a_stack_file_says_what_is_off_on_purpose(status):
    bare = {
        "cilium": None,
        "flannel": daemon_set("flannel", {"of": "cilium"}),
        "reports": [],
        TYPHOON.dns_detector.name: None,
    }
    code, table = status(bare, "--all", file={"networking": "flannel", "monitors": {"dns": {"enable": False}}})
    assert (code, row(table, "a")) == (0, "ok off off -")
    assert status(bare)[0] == 1


def test_a_missing_kube_proxy_is_a_problem_where_it_is_known_to_be_wanted(status):
    gone, line = {"kube-proxy": None}, "problem: kube-system has no DaemonSet named kube-proxy. `pulumi up` creates it."
    record = {constants.ROLLOUT: {"data": {constants.ROLLOUT_KEY: Snapshot({"kubeProxy": "ours"}).to_json()}}}
    for code, table in (status(gone, file={"wait": True}), status(gone | record)):
        assert code == 1 and line in table
    assert status(gone)[0] == status(gone, file={"kubeProxy": {"enable": False}})[0] == 0


def test_agents_that_select_no_node_are_a_problem(status):
    code, table = status({"cilium": daemon_set("cilium", nodeSelector={"pool": "typo"}), "cilium pods": []})
    assert code == 1 and "problem: The node selector or affinity of DaemonSet cilium matches no node." in table


def test_a_node_outside_the_detectors_selector_is_not_unknown(status):
    elsewhere = {TYPHOON.dns_detector.name: daemon_set(TYPHOON.dns_detector.name, nodeSelector={"pool": "x"})}
    code, table = status(elsewhere | second_node(None), "--all")
    assert (code, row(table, "b")) == (0, "ok off ok -")


def test_naming_no_cluster_is_a_wrong_call(capsys):
    assert main(["status"]) == 2
    assert "--context" in capsys.readouterr().err


def test_a_stack_file_says_whether_envoy_has_pods_of_its_own(status):
    assert status(with_envoy(agent("a"), agent("b")), file={"naming": "upstream"})[0] == 0
    assert status(with_envoy(), file={"naming": "typhoon"})[0] == 0
    code, table = status({}, file={"naming": "upstream"})
    assert (code, "has no DaemonSet named cilium-envoy" in table) == (1, True)


def test_json_keeps_its_fields_and_every_node(status):
    code, printed = status({"nodes": [node("b", "False", message="CoreDNS: no ready pod"), node("a")]}, "--json")
    document = json.loads(printed)
    assert (code, document["format"], document["healthy"], document["paths"]) == (1, 1, False, None)
    assert document.keys() >= {"context", "server", "unfinishedRollout", "problems", "warnings"}
    counts = {"nodes", "failing", "degraded", "unknown", "error"}
    assert document["dns"].keys() == counts | {
        "time",
        "type",
        "status",
        "reason",
        "message",
        "onlyCoreDnsNode",
        "karmada",
    }
    assert document["nodes"][0]["healthy"]
    assert document["nodes"][1] == {
        "name": "b",
        "healthy": False,
        "ready": True,
        "agent": "ok",
        "proxy": "ok",
        "paths": "off",
        "dns": "failing",
        "drift": "ok",
        "driftSteps": [],
        "kernelChecked": True,
        "causes": ["CoreDNS: no ready pod"],
        "followsFrom": [],
    }
    proxy = {"name": "kube-proxy", "kind": "DaemonSet", "external": False, "ready": 2, "wanted": 2}
    assert document["components"][0] == proxy | {"versions": {KUBERNETES: 2}}


@pytest.mark.parametrize(
    ("refused", "words"),
    [("nodes", "/nodes"), ("heartbeats", "/leases"), ("kube-proxy pods", "/pods"), ("cilium", "/daemonsets/cilium")],
)
def test_a_read_that_is_refused_is_named(status, refused, words):
    code, printed = status({refused: 403})
    assert code == 1 and printed.startswith("error: ") and words in printed
