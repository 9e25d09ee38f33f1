"""Which nodes can run a pod, and which would lose one."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes import coverage, placement, requests, rules
from eyewall.changes.facts import DaemonSet, Node, ObjectRef, Orphan
from eyewall.changes.snapshot import Snapshot
from eyewall.config import values
from tests.unit.changes.test_preflight import FLANNEL, OURS, PROXY, facts, tainted
from tests.unit.support import config, objects, pods_in, seeded

LINUX = {"kubernetes.io/os": "linux"}
SMALL = Node("small", labels=LINUX, allocatable={"cpu": "1900m", "memory": "4194304Ki"})
LARGE = Node("large", labels=LINUX | {"pool": "big"}, allocatable={"cpu": "8", "memory": "32Gi"})
ANYWHERE = {"tolerations": [{"operator": "Exists"}]}


def container(side="requests", **more):
    return {"resources": {side: {"cpu": more.pop("cpu")}}, **more}


def asking(**amounts):
    return {"containers": [{"resources": {"requests": amounts}}]}


@pytest.mark.parametrize(
    ("text", "value"),
    [("100m", Fraction(1, 10)), ("1.5Gi", 3 << 29), ("12e2", 1200), ("1E", 10**18), (".5", 0.5), ("2Pi", 2 << 50)],
)
def test_quantities(text, value):
    assert requests.amount(text) == value


@seeded(200)
@given(
    st.integers(0, 10**6), st.sampled_from(["", "m", "k", "M", "G", "Ki", "Mi", "Gi"]), st.text("019.e-Kim", max_size=6)
)
def test_a_quantity_means_what_it_does_in_the_settings_and_other_text_does_no_harm(number, suffix, other):
    assert float(requests.amount(f"{number}{suffix}")) == pytest.approx(values.amount_of(f"{number}{suffix}"))
    assert (requests.amount(other) or 0) >= 0


@pytest.mark.parametrize(
    ("pod", "cpu"),
    [
        ({"containers": [container(cpu="1"), container("limits", cpu=2)]}, 3),
        ({"containers": [{"resources": {"requests": {"cpu": "1"}, "limits": {"cpu": "9"}}}]}, 1),
        ({"containers": [container(cpu="1")], "initContainers": [container(cpu="3"), container(cpu="2")]}, 3),
        ({"containers": [container(cpu="2")], "initContainers": [container(cpu="1", restartPolicy="Always")]}, 3),
        ({"initContainers": [container(cpu="1", restartPolicy="Always"), container(cpu="3")]}, 4),
        ({"initContainers": [container(cpu="3"), container(cpu="1", restartPolicy="Always")]}, 3),
        ({"containers": [container(cpu="1")], "overhead": {"cpu": "1"}}, 2),
        ({"containers": [container(cpu="1")], "resources": {"requests": {"cpu": "5"}}}, 5),
        ({"containers": [container(cpu="1")], "resources": {"limits": {"cpu": "5"}}}, 1),
        ({"containers": [{"resources": {"requests": {"cpu": "unknown"}, "limits": {"cpu": "9"}}}]}, None),
        ({"containers": "unknown", "initContainers": ["unknown", {"resources": "unknown"}]}, None),
    ],
)
def test_what_a_pod_reserves(pod, cpu):
    assert requests.of_pod(pod).get("cpu") == cpu


def lost(live, wanted, *nodes):
    return [each.change for each in placement.lost_nodes(PROXY, live, wanted, nodes or (SMALL, LARGE))]


def with_taint(key, effect="NoSchedule"):
    return SMALL._replace(taints=[{"key": key, "effect": effect}])


@pytest.mark.parametrize(
    ("live", "wanted", "nodes", "cause"),
    [
        ({}, {"nodeSelector": LINUX | {"pool": "big"}}, (), 'kubeProxy.nodeSelector {"pool": "big"}'),
        ({}, {"nodeName": "large"}, (), "the node name from a transformation"),
        ({}, asking(cpu="2"), (), "kubeProxy.resources.requests.cpu (2 for the pod"),
        (asking(memory="1Gi"), asking(memory="4100Mi"), (), "kubeProxy.resources.requests.memory (4100Mi for"),
        ({}, {"initContainers": [container("limits", cpu="1901m")]}, (), "kubeProxy.resources.requests.cpu (1901m"),
        ({}, asking(**{"example.com/gpu": 1}), [SMALL], "the request for example.com/gpu"),
        (ANYWHERE, {}, [with_taint("gpu")], "the lack of gpu:NoSchedule in kubeProxy.tolerations"),
        (ANYWHERE, {}, [with_taint("gpu", "NoExecute")], "the lack of gpu:NoExecute"),
        (ANYWHERE, {}, [with_taint("node.kubernetes.io/not-ready")], "the lack of node.kubernetes.io/not-ready"),
        (ANYWHERE, {}, [with_taint("node.kubernetes.io/lifecycle")], "the lack of node.kubernetes.io/lifecycle"),
        ({}, asking(cpu="1"), [with_taint("gpu")._replace(misplaced=["kube-proxy"])], "the lack of gpu"),
    ],
)
def test_a_refusal_names_the_setting_and_the_nodes(live, wanted, nodes, cause):
    (change,) = lost(live, wanted, *nodes)
    assert change.startswith(cause) and change.endswith("would take DaemonSet kube-system/kube-proxy from small.")


@pytest.mark.parametrize(
    ("live", "wanted", "node"),
    [
        ({}, asking(cpu="1900m", memory="4Gi"), SMALL),
        (asking(cpu="3"), asking(cpu="4"), SMALL),
        ({}, asking(cpu="100"), Node("has yet to report")),
        ({}, asking(cpu="4"), with_taint("gpu")),
        ({}, {}, with_taint("gpu")._replace(misplaced=["kube-proxy"])),
        (ANYWHERE, {}, with_taint("node.kubernetes.io/unschedulable")),
        (ANYWHERE, {}, with_taint("node.kubernetes.io/unreachable")),
        (ANYWHERE, {}, with_taint("node.kubernetes.io/not-ready", "NoExecute")),
        (ANYWHERE, {}, with_taint("node.kubernetes.io/disk-pressure")),
    ],
)
def test_what_takes_no_pod_away(live, wanted, node):
    assert lost(live, wanted, node) == []


def test_only_other_critical_pods_on_that_node_take_room():
    def beside(ref, pod):
        return SMALL._replace(critical=[DaemonSet(ref, pod=pod, requests={"cpu": Fraction(1)})])

    disks = ObjectRef("apps/v1", "DaemonSet", "storage", "disks")
    assert lost({}, asking(cpu="1"), beside(disks, {}))
    assert not lost({}, asking(cpu="1"), beside(disks, {"nodeSelector": {"pool": "big"}}))
    assert not lost({}, asking(cpu="1"), beside(PROXY, {}))


def remarks(settings, nodes=(SMALL, LARGE), **fields):
    given = config(**settings), facts(nodes=nodes, **fields)
    refused = rules.apply_allowances(coverage.refusals(*given), given[0].allow_changes, Snapshot({}))
    return [f"{each.severity}: {each}" for each in (*coverage.check(*given), *refused)]


TYPO, BIG = {"nodeSelector": {"pool": "typo"}}, {"nodeSelector": {"pool": "big"}}
HUGE = {"resources": {"requests": {"cpu": "12"}}}


@pytest.mark.parametrize(
    ("settings", "start"),
    [
        ({"kubeProxy": TYPO}, 'error: leaveNodes: kubeProxy.nodeSelector {"pool": "typo"} would keep DaemonSet'),
        ({"cilium": {"agent": HUGE}}, "error: leaveNodes: cilium.agent.resources.requests.cpu (12 for the pod"),
        (FLANNEL | {"flannel": TYPO, "allowChanges": "leaveNodes=flannel"}, "warning: leaveNodes: flannel.nodeSel"),
        ({"kubeProxy": TYPO, "wait": False}, "warning: kubeProxy.nodeSelector"),
        ({"cilium": {"agent": BIG}}, 'warning: cilium.agent.nodeSelector {"pool": "big"} would keep DaemonSet kube-sy'),
        ({"coredns": TYPO}, "warning: coredns: Deployment kube-system/coredns fits no node: coredns.nodeSelector"),
        ({"cilium": {"operator": HUGE}}, "warning: cilium.operator: Deployment kube-system/cilium-operator fits no"),
        ({"cilium": {"operator": BIG, "operatorReplicas": 2}}, "warning: cilium.operator: Deployment kube-system/ci"),
        ({"monitors": {"dns": TYPO}}, "warning: monitors.dns: DaemonSet"),
    ],
)
def test_a_new_workload_that_the_nodes_cannot_run(settings, start):
    (remark,) = remarks(settings)
    assert remark.startswith(start)


def test_a_daemon_set_that_is_created_again_must_keep_its_orphans_nodes():
    orphans = [Orphan("kube-system", "cilium-x", "small", ["cilium"], {"k8s-app": "cilium-agent"})]
    (remark,) = remarks({"cilium": {"agent": BIG}, "wait": False}, orphans=orphans)
    assert remark.startswith("error: leaveNodes:") and "`leaveNodes=cilium`" in remark


def test_what_draws_no_remark():
    new = [
        each._replace(taints=tainted("node.kubernetes.io/not-ready", "node.cilium.io/agent-not-ready"))
        for each in (SMALL, LARGE)
    ]
    assert remarks({"cilium": {"hubble": {"relay": {"enable": True}}}}, new) == []
    assert remarks({}, [LARGE, Node("w", labels={"kubernetes.io/os": "windows"}, taints=tainted("os"))]) == []
    assert remarks({"kubeProxy": BIG}, objects={PROXY: OURS}) == []
    assert remarks({"kubeProxy": TYPO, "coredns": TYPO}, []) == []


def test_a_cordon_keeps_only_deployments_off():
    found = remarks(FLANNEL, [with_taint("node.kubernetes.io/unschedulable")])
    assert [each.partition(". ")[0] for each in found] == [
        "warning: coredns: Deployment kube-system/coredns fits no node: a cordon keeps it off small"
    ]


@pytest.mark.parametrize("key", ["gpu", "listed", "own", "node-role.kubernetes.io/control-plane"])
@pytest.mark.parametrize(
    "settings",
    [
        FLANNEL | {"flannel": {"tolerations": [{"key": "own"}]}},
        {"cilium": {"agent": {"tolerations": [{"key": "own"}]}, "hubble": {"relay": {"enable": True}}}},
        {"monitors": {"serviceMap": {"source": "socket"}}, "coredns": {"tolerations": [{"key": "own"}]}},
    ],
)
def test_the_taints_that_draw_a_remark_are_those_that_the_rendered_pods_do_not_tolerate(settings, key):
    settings, node = settings | {"daemonsetTolerations": ["listed"]}, with_taint(key)
    barred = [name for name, pod in pods_in(objects(**settings)).items() if not placement.admits(pod, node)]
    found = remarks(settings, [node])
    assert len(found) == len(barred) and all(name.partition("/")[2] in " ".join(found) for name in barred)
