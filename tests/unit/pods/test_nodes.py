"""Pod settings against the cluster: which nodes get a pod, and what must exist first."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes import coverage, placement, pod_needs
from eyewall.changes.facts import DaemonSet, Facts, Node, ObjectRef, Owner
from eyewall.cluster.status import pods as status_pods
from eyewall.config.pods import flags, selection
from eyewall.config.pods.selection import HOSTNAME
from tests.unit.pods.support import AGENT, ENVOY, NAMES, OPERATOR, RELAY, ZONE, among_pods, need, on, on_nodes, spread
from tests.unit.support import config, objects, pod, seeded

GPU = {"key": "gpu", "effect": "NoSchedule"}


def node(name, zone=None, taints=()):
    labels = {"kubernetes.io/os": "linux", HOSTNAME: name, **({ZONE: zone} if zone else {})}
    return Node(name, labels=labels, taints=taints)


NODES = [node("a", "east"), node("b", "east"), node("c", "west")]


def facts(nodes=NODES, **more):
    return Facts("id", "v1.33.0", nodes=nodes, **more)


def lost(workload, before, after):
    kind, name = NAMES[workload].split("/")
    live, wanted = (pod(objects(**settings)[NAMES[workload]]) for settings in (before, after))
    return [
        each.change
        for each in placement.lost_nodes(ObjectRef("apps/v1", kind, "kube-system", name), live, wanted, NODES)
    ]


@pytest.mark.parametrize(("changed", "judged"), [(AGENT, AGENT), (AGENT, ENVOY), ("flannel",) * 2, ("kubeProxy",) * 2])
def test_an_affinity_that_narrows_is_refused_and_one_that_keeps_every_node_is_not(changed, judged):
    narrow = on(changed, affinity=on_nodes([need(ZONE, "In", "east"), need("metadata.name", "NotIn", "b")]))
    (change,) = lost(judged, on(changed), narrow)
    assert change.startswith("the node affinity in ") and change.endswith(" from b, c.")
    assert lost(judged, narrow, on(changed)) == []
    assert lost(judged, on(changed), on(changed, affinity=on_nodes([need(ZONE, "Exists")]))) == []


def test_the_charts_envoy_loses_nothing_on_a_node_where_it_waits_for_an_agent():
    east = {"affinity": on_nodes([need(ZONE, "In", "east")])}
    ref, live = (
        ObjectRef("apps/v1", "DaemonSet", "kube-system", "cilium-envoy"),
        {"affinity": among_pods("podAffinity", {"k8s-app": "cilium"})},
    )
    for agents, count in ((east, 0), ({}, 1)):
        critical = [DaemonSet(ref._replace(name="cilium"), selector={"k8s-app": "cilium"}, pod=agents)]
        assert (
            len(list(placement.lost_nodes(ref, live, east, [each._replace(critical=critical) for each in NODES])))
            == count
        )


def test_a_class_that_is_not_critical_is_refused_on_a_running_cni():
    (change,) = lost(AGENT, on(AGENT), on(AGENT, priorityClassName="mine"))
    assert change.startswith("cilium.agent.priorityClassName (mine)")
    assert lost(AGENT, on(AGENT), on(AGENT, priorityClassName="system-cluster-critical")) == []


def test_a_first_install_is_refused_where_no_node_matches_and_names_the_nodes_left_out():
    (refusal,) = coverage.refusals(config(**on(AGENT, affinity=on_nodes([need("a", "Exists")]))), facts())
    assert "cilium.agent.affinity would keep DaemonSet kube-system/cilium off a, b, c" in refusal.change
    (warning,) = coverage.check(config(**on(AGENT, affinity=on_nodes([need(ZONE, "In", "east")]))), facts())
    assert "off c." in warning.message


def test_a_taint_on_a_node_that_the_affinity_leaves_out_gets_no_warning():
    nodes, live = (
        [*NODES, node("d", taints=[GPU])],
        {ObjectRef("apps/v1", "DaemonSet", "kube-system", "kube-proxy"): Owner()},
    )
    for affinity, count in ((None, 1), (on_nodes([need(ZONE, "Exists")]), 0)):
        assert len(list(coverage.check(config(kubeProxy={"affinity": affinity}), facts(nodes, objects=live)))) == count


def test_status_expects_a_pod_only_where_the_affinity_puts_one():
    agents = objects(**on(AGENT, affinity=on_nodes([need("metadata.name", "In", "a")])))[NAMES[AGENT]]
    found = [status_pods.selects(agents, {"metadata": {"name": each.name, "labels": each.labels}}) for each in NODES]
    assert found == [True, False, False]


OWN_PODS = {"k8s-app": "coredns"}
TAINTED_ZONE = [*NODES[:2], node("c", "west", [GPU])]


@pytest.mark.parametrize(
    ("workload", "settings", "nodes", "said"),
    [
        ("coredns", {"affinity": among_pods("podAntiAffinity", OWN_PODS)}, NODES, None),
        ("coredns", {"affinity": among_pods("podAntiAffinity", OWN_PODS), "replicas": 4}, NODES, "3 of the 4 pods"),
        ("coredns", {"affinity": among_pods("podAntiAffinity", OWN_PODS, ZONE)}, NODES, "An update starts one more"),
        (
            "coredns",
            {"affinity": among_pods("podAntiAffinity", OWN_PODS, ZONE, matchLabelKeys=["pod-template-hash"])},
            NODES,
            None,
        ),
        ("coredns", {"affinity": among_pods("podAntiAffinity", OWN_PODS, "rack")}, NODES, None),
        ("coredns", {"topologySpreadConstraints": spread(), "replicas": 9}, NODES, None),
        ("coredns", {"topologySpreadConstraints": spread("rack")}, NODES, "0 of the 2 pods"),
        ("coredns", {"topologySpreadConstraints": spread()}, TAINTED_ZONE, "1 of the 2 pods"),
        ("coredns", {"topologySpreadConstraints": spread(nodeTaintsPolicy="Honor")}, TAINTED_ZONE, None),
        ("coredns", {"topologySpreadConstraints": spread(minDomains=3)}, NODES, "An update starts one more"),
        (OPERATOR, {"affinity": among_pods("podAntiAffinity", {"name": "cilium-operator"}, ZONE)}, NODES, None),
        (
            OPERATOR,
            {"affinity": among_pods("podAntiAffinity", {"name": "cilium-operator"}, ZONE)},
            NODES[:2],
            "1 of the 2",
        ),
        (
            RELAY,
            {"affinity": among_pods("podAntiAffinity", {"k8s-app": "hubble-relay"}, ZONE)},
            NODES[:2],
            "starts one more",
        ),
    ],
)
def test_required_rules_are_judged_against_the_nodes(workload, settings, nodes, said):
    more = {"cilium.operatorReplicas": 2, "daemonsetTolerations": "gpu"}
    found = list(coverage.check(config(**on(workload, more, **settings)), facts(nodes)))
    assert [(each.severity, each.setting, said in each.message) for each in found] == (
        [("error", f"{workload}.{next(iter(settings))}", True)] if said else []
    )


def from_key(kind, **more):
    return {"extraEnv": [{"name": "A", "valueFrom": {kind: {"name": "mine", "key": "a", **more}}}]}


def volume(**source):
    return {"extraVolumes": [{"name": "a", **source}]}


@pytest.mark.parametrize(
    ("settings", "live", "said"),
    [
        ({"priorityClassName": "mine"}, None, "error PriorityClass mine, which does not exist"),
        ({"priorityClassName": "mine"}, {}, None),
        ({"priorityClassName": "system-node-critical"}, None, None),
        ({"imagePullSecrets": "mine"}, None, "warning Secret kube-system/mine"),
        (from_key("secretKeyRef"), None, "error Secret kube-system/mine"),
        (from_key("secretKeyRef", optional=True), None, None),
        (from_key("configMapKeyRef"), {"data": {"b": ""}}, "error has no key a"),
        (from_key("configMapKeyRef"), {"data": {"a": ""}}, None),
        (volume(secret={"secretName": "mine"}), None, "error Secret kube-system/mine"),
        (volume(projected={"sources": [{"configMap": {"name": "mine"}}]}), None, "error ConfigMap kube-system/mine"),
        (
            volume(persistentVolumeClaim={"claimName": "mine"}),
            {"spec": {"accessModes": ["ReadWriteOnce"]}},
            "error only one node",
        ),
        (volume(persistentVolumeClaim={"claimName": "mine"}), {"spec": {"accessModes": ["ReadWriteMany"]}}, None),
    ],
)
def test_what_the_pods_name_must_exist(settings, live, said):
    checked = config(**on(RELAY, **settings))
    known = facts(named_by_pods={each.ref: live for each in pod_needs.needs(checked)})
    severity, _, words = (said or "").partition(" ")
    assert [(each.severity, words in each.message) for each in pod_needs.check(checked, known)] == [
        (severity, True)
    ] * bool(said)
    assert not list(pod_needs.check(checked, facts())), "What could not be read is not called missing."
    assert all(each.severity == "warning" for each in pod_needs.check(checked.derive(wait=False), known))


VALUES = ["1", "5", "x"]
requirements = st.one_of(
    st.builds(
        lambda key, operator, values: need(key, operator, *values),
        st.sampled_from("ab"),
        st.sampled_from(["In", "NotIn"]),
        st.lists(st.sampled_from(VALUES), min_size=1, max_size=2),
    ),
    st.builds(need, st.sampled_from("ab"), st.sampled_from(["Exists", "DoesNotExist"])),
    st.builds(need, st.sampled_from("ab"), st.sampled_from(["Gt", "Lt"]), st.sampled_from(["1", "3", "5"])),
    st.builds(need, st.just("metadata.name"), st.sampled_from(["In", "NotIn"]), st.sampled_from("mn")),
)
affinities = st.lists(st.lists(requirements, min_size=1, max_size=2), min_size=1, max_size=2).map(
    lambda terms: on_nodes(*terms)
)


@seeded(300)
@given(affinities, affinities)
def test_an_affinity_that_covers_another_selects_each_of_its_nodes(wide, narrow):
    assert selection.covers({"affinity": narrow}, {"affinity": narrow})
    if selection.covers({"affinity": wide}, {"affinity": narrow}):
        for name, a, b in itertools.product("mn", *[[None, "0", "2", "4", "6", *VALUES]] * 2):
            labels = {key: value for key, value in (("a", a), ("b", b)) if value}
            assert selection.allows_node(wide, name, labels) or not selection.allows_node(narrow, name, labels)


@seeded(200)
@given(st.lists(st.sampled_from(["--", "-", "--a", "-a", "--a=b", "--a b", "b", "-1", ""]) | st.text(max_size=4)))
def test_reading_arguments_loses_no_word(words):
    assert [word for each in flags.arguments(words) for word in each.words] == words
