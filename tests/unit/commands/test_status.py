"""`eyewall status`, on a cluster in memory."""

import contextlib
import datetime
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.snapshot import Snapshot
from eyewall.cli import connection
from eyewall.cli.main import main
from eyewall.cluster import status_reports
from eyewall.config import constants
from eyewall.config.names import TYPHOON
from eyewall.monitors.dns import verdict
from eyewall.monitors.dns.health import REASON_DEGRADED
from eyewall.monitors.runtime.process import timestamp
from tests.unit.dns_detector.support import TYPE, node
from tests.unit.support import seeded

SETTINGS = {"condition_type": TYPE, "stale_threshold_seconds": 60}


def lease(annotation, age=0, **fields):
    report = {"format": 1, "time": timestamp(time.time() - age), "validSeconds": 100, **fields}
    return {"metadata": {"annotations": {annotation: json.dumps(report)}}}


def dns_lease(**fields):
    counts = {"nodes": 2, "failing": 0, "degraded": 0, "unknown": 0}
    condition = {"type": TYPE, "status": "True", "reason": TYPE, "message": "Ready nodes: 2"}
    return lease(constants.DNS_VERDICT_ANNOTATION, **counts | condition | fields)


def map_lease(b=None, **fields):
    nodes = {"a": {"state": "ok"}, "b": b or {"state": "ok"}}
    return lease(constants.SERVICE_MAP_REPORT_ANNOTATION, **{"kernelChecked": True, "nodes": nodes} | fields)


def daemon_set(name, selector=None, **pod):
    containers = [{"env": [{"name": "SETTINGS", "value": json.dumps(SETTINGS)}]}]
    template = {"spec": {"containers": containers, **pod}}
    spec = {"selector": {"matchLabels": selector or {"a": "b"}}, "template": template}
    return {"metadata": {"name": name}, "spec": spec}


def with_envoy(*pods):
    return {"cilium-envoy": daemon_set("cilium-envoy", {"k8s-app": "cilium-envoy"}), "envoys": pods}


def agent(on, ready="True", **status):
    status["conditions"] = [{"type": "Ready", "status": ready}]
    return {"metadata": {"name": f"cilium-{on}"}, "spec": {"nodeName": on}, "status": status}


class Cluster:
    """Healthy, until `changes` replace objects or lists, named by the last part of their path."""

    context, server = "prod", "https://api.example.com:6443"

    def __init__(self, changes):
        self.objects = {
            "nodes": [node("a"), node("b")],
            "pods": [agent("a"), agent("b")],
            "leases": [map_lease()],
            "daemonsets": [],
            "cilium": daemon_set("cilium"),
            "kube-proxy": daemon_set("kube-proxy"),
            TYPHOON.dns_detector.name: daemon_set(TYPHOON.dns_detector.name),
            TYPHOON.dns_detector.lease: dns_lease(),
        } | changes

    def find(self, path, **query):
        # The search for orphans needs a server that applies selectors, so the engine's tests cover it.
        name = "envoys" if query.get("labelSelector") == "k8s-app=cilium-envoy" else path.rpartition("/")[2]
        return [] if path == "/api/v1/pods" else self.objects.get(name)

    items = find


@pytest.fixture
def status(monkeypatch, capsys, tmp_path):
    def run(changes, *flags, file=None):
        monkeypatch.setattr(connection, "connect", lambda *_: contextlib.nullcontext(Cluster(changes)))
        if file:
            (tmp_path / "stack.json").write_text(json.dumps({"apiserver": {"host": "api.example.com"}} | file))
            flags = (str(tmp_path / "stack.json"), *flags)
        return main(["status", "--context", "prod", *flags]), capsys.readouterr().out

    return run


def row(table, name):
    return " ".join(next(line for line in table.splitlines() if line.startswith(f"{name} ")).split()[1:])


def test_a_healthy_cluster(status):
    assert status({}) == (
        0,
        "Cluster prod at https://api.example.com:6443: healthy\n"
        f"{TYPE}=True (Ready nodes: 2)\n\n"
        "NODE  AGENT  DNS  DRIFT  CAUSE\n"
        "a     ok     ok   ok     -\n"
        "b     ok     ok   ok     -\n",
    )


def second_node(*arguments, **options):
    return {"nodes": [node("a"), node("b", *arguments, **options)]}


CRASHING = {"containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}
KERNEL_DRIFT = {"state": "drift", "steps": ["agent-to-kernel"], "cause": "10.3.0.10:53 lacks a backend"}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (lambda: second_node("False", message="CoreDNS: no ready pod"), "ok failing ok CoreDNS: no ready pod"),
        (lambda: second_node(reason=REASON_DEGRADED, message="Upstream: x\x1b[2J"), "ok degraded ok Upstream: x [2J"),
        (lambda: second_node(None), "ok unknown ok the DNS detector has not reported"),
        (lambda: second_node(heartbeat=time.time() - 100), "ok unknown ok the DNS detector last reported 1"),
        (lambda: second_node(ready="Unknown"), "ok ok ok the node is not Ready"),
        (lambda: {"pods": [agent("a")]}, "missing ok ok no CNI pod runs here"),
        (
            lambda: {"pods": [agent("a"), agent("b", "False", **CRASHING)]},
            "not-ready ok ok cilium-b is not ready (Crash",
        ),
        (lambda: with_envoy(agent("a")), "missing ok ok no Envoy pod runs here"),
        (lambda: with_envoy(agent("a"), agent("b", "False", **CRASHING)), "not-ready ok ok cilium-b is not ready"),
        (lambda: {"leases": [map_lease(KERNEL_DRIFT)]}, "ok ok agent-to-kernel 10.3.0.10:53 lacks a backend"),
        (lambda: {"leases": [map_lease({"state": "unknown"})]}, "ok ok unknown the service-map monitor gives no"),
        (lambda: {"leases": [map_lease(KERNEL_DRIFT), map_lease(age=50)]}, "ok ok agent-to-kernel"),
        (lambda: {"leases": [map_lease(nodes={"a": {"state": "ok"}}), map_lease(age=200)]}, "ok ok unknown"),
    ],
)
def test_a_node_that_is_unhealthy_or_unknown_fails_with_its_cause(status, changes, expected):
    code, table = status(changes())
    assert (code, row(table, "a")) == (1, "ok ok ok -")
    assert row(table, "b").startswith(expected)


@pytest.mark.parametrize(
    ("changes", "code", "line"),
    [
        (lambda: {"nodes": []}, 1, "problem: The cluster has no nodes."),
        (lambda: {"cilium": None}, 1, "problem: kube-system has no DaemonSet named cilium or flannel."),
        (lambda: {TYPHOON.dns_detector.name: None}, 1, "problem: Eyewall's DNS detector is not installed."),
        (lambda: {TYPHOON.dns_detector.lease: dns_lease(age=200)}, 1, "problem: No DNS detector has published"),
        (lambda: {TYPHOON.dns_detector.lease: dns_lease(karmada={"error": "HTTP 403"})}, 1, "Karmada: HTTP 403"),
        (lambda: {TYPHOON.dns_detector.lease: dns_lease(onlyCoreDnsNode="a")}, 0, "warning: Every ready CoreDNS pod"),
        (lambda: {"leases": [map_lease(format=2)]}, 1, "problem: The service-map monitor has published no"),
        (lambda: {"leases": [map_lease(problems=["No agents."])]}, 1, "problem: No agents."),
        (lambda: {"leases": [map_lease(warnings=["Unused."])]}, 0, "warning: Unused."),
        (lambda: {"leases": [map_lease(kernelChecked=False)]}, 0, "warning: The kernel is not checked"),
    ],
)
def test_what_concerns_the_whole_cluster_is_printed_below(status, changes, code, line):
    found, table = status(changes())
    assert found == code
    assert line in table


def test_a_stack_file_says_what_is_off_on_purpose(status):
    bare = {"cilium": None, "flannel": daemon_set("flannel"), "leases": [], TYPHOON.dns_detector.name: None}
    code, table = status(bare, file={"networking": "flannel", "monitors": {"dns": {"enable": False}}})
    assert (code, row(table, "a")) == (0, "ok off off -")
    assert status(bare)[0] == 1


def test_a_missing_kube_proxy_is_a_problem_where_it_is_known_to_be_wanted(status):
    gone, line = {"kube-proxy": None}, "problem: kube-system has no DaemonSet named kube-proxy. `pulumi up` creates it."
    record = {constants.ROLLOUT: {"data": {constants.ROLLOUT_KEY: Snapshot({"kubeProxy": "ours"}).to_json()}}}
    for code, table in (status(gone, file={"wait": True}), status(gone | record)):
        assert code == 1 and line in table
    assert status(gone)[0] == status(gone, file={"kubeProxy": {"enable": False}})[0] == 0


def test_agents_that_select_no_node_are_a_problem(status):
    code, table = status({"cilium": daemon_set("cilium", nodeSelector={"pool": "typo"}), "pods": []})
    assert code == 1 and "problem: The node selector or affinity of DaemonSet cilium matches no node." in table


def test_a_node_outside_the_detectors_selector_is_not_unknown(status):
    elsewhere = {TYPHOON.dns_detector.name: daemon_set(TYPHOON.dns_detector.name, nodeSelector={"pool": "x"})}
    code, table = status(elsewhere | second_node(None))
    assert (code, row(table, "b")) == (0, "ok off ok -")


def test_json_says_which_step_is_wrong(status):
    code, printed = status({"leases": [map_lease(KERNEL_DRIFT)]}, "--json")
    document = json.loads(printed)
    assert (code, document["format"], document["healthy"], document["dns"]["failing"]) == (1, 1, False, 0)
    assert document["nodes"][1] == {
        "name": "b",
        "healthy": False,
        "ready": True,
        "agent": "ok",
        "dns": "ok",
        "drift": "drift",
        "driftSteps": ["agent-to-kernel"],
        "kernelChecked": True,
        "causes": ["10.3.0.10:53 lacks a backend"],
    }


def test_naming_no_cluster_is_a_wrong_call(capsys):
    assert main(["status"]) == 2
    assert "--context" in capsys.readouterr().err


@pytest.mark.parametrize("age", [0, 100])
@pytest.mark.parametrize(("state", "reason"), [("True", ""), ("True", REASON_DEGRADED), ("False", ""), ("Unknown", "")])
def test_the_command_and_the_leader_read_a_condition_alike(state, reason, age):
    now = datetime.datetime.now(datetime.UTC)
    one = node("a", state, reason=reason, heartbeat=now.timestamp() - age)
    ours = status_reports.dns_of(one, status_reports.DetectorSettings(**SETTINGS), now)
    assert verdict.judge([one], TYPE, 60, now.timestamp()).counts[ours.state] == 1


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "state", "error"]), inner),
    max_leaves=4,
)


@seeded(100)
@given(
    st.dictionaries(st.sampled_from(["format", "time", "validSeconds", "nodes", "karmada", "problems"]), json_values)
)
def test_a_damaged_report_is_dropped_or_whole(damage):
    now = datetime.datetime.now(datetime.UTC)
    found = status_reports.dns_verdict(dns_lease(**damage), now)
    assert found is None or isinstance(found.nodes, int)
    for report in status_reports.service_map_reports([map_lease(**damage)], now):
        assert all(entry.state in ("ok", "drift", "unknown") for entry in report.nodes.values())


def test_a_stack_file_says_whether_envoy_has_pods_of_its_own(status):
    assert status(with_envoy(agent("a"), agent("b")), file={"naming": "upstream"})[0] == 0
    assert status(with_envoy(), file={"naming": "typhoon"})[0] == 0
    code, table = status({}, file={"naming": "upstream"})
    assert (code, "has no DaemonSet named cilium-envoy" in table) == (1, True)
