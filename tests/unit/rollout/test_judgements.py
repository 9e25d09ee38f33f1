"""The pure decisions of a staged rollout: its waves, its excuses, where pods go, and what it records."""

import base64
import collections
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall import components, testing
from eyewall.changes import effective, placement, waves
from eyewall.changes.details import Details, details_of, probe_settings
from eyewall.changes.facts import Node, ObjectRef
from eyewall.changes.faults import Excuses, Fault
from eyewall.cluster import errors
from eyewall.cluster.probes import manifests
from eyewall.cluster.rollout import record
from eyewall.config import ConfigError, allowances, probe_steps
from tests.unit.support import config, seeded

KINDS = st.lists(st.integers(0, 8), max_size=120)


@seeded(200)
@given(KINDS, st.integers(1, 40))
def test_waves_reach_each_node_once_within_the_pace_and_common_kinds_first(kinds, pace):
    nodes = {f"n{number}": Node(f"n{number}", kind=(str(kind),)) for number, kind in enumerate(kinds)}
    planned = waves.waves(waves.in_order(list(nodes.values())), pace)
    order = [name for wave in planned for name in wave]

    assert sorted(order) == sorted(nodes)
    assert all(1 <= len(wave) <= pace for wave in planned) and all(len(wave) == 1 for wave in planned[:1])
    counts = collections.Counter(node.kind for node in nodes.values())
    tried_first = [nodes[name].kind for name in order[: min(5, len(counts))]]
    assert len(set(tried_first)) == len(tried_first)
    assert [counts[kind] for kind in tried_first] == sorted(counts.values(), reverse=True)[:5]


def test_the_first_node_is_a_healthy_worker():
    nodes = [Node("a", labels={"node-role.kubernetes.io/control-plane": ""}), Node("b"), Node("c")]
    assert [node.name for node in waves.in_order(nodes, doubtful={"b"})] == ["c", "a", "b"]


@pytest.mark.parametrize(
    ("change", "splits"),
    [
        ({"tunnelPort": 4789}, True),
        ({"tunnelProtocol": "geneve"}, True),
        ({"encryption": "wireguard"}, True),
        ({"mtu": 1400}, False),
    ],
)
def test_which_changes_split_the_cluster(change, splits):
    assert (
        waves.splits_the_cluster(effective.snapshot_of(config()), effective.snapshot_of(config(cilium=change)))
        == splits
    )


def fault(step, subject="", node="a", was_tried=True):
    return Fault(node, step, "", subject, was_tried)


@pytest.mark.parametrize(
    ("before", "after", "is_harm"),
    [
        (fault("stub-dns", "corp"), fault("stub-dns", "corp"), False),
        (fault("stub-dns", "corp"), fault("stub-dns", "lab"), True),
        (fault("apiserver", node="b"), fault("apiserver"), True),
        (fault("small-packets", "b"), fault("large-packets", "b"), False),
        (fault("large-packets", "b"), fault("small-packets", "b"), True),
        (fault("small-packets", "b over IPv6"), fault("small-packets", "b"), True),
        (fault("new-pod"), fault("cluster-dns"), False),
        (fault("new-pod", was_tried=False), fault("cluster-dns"), True),
        (fault("new-pod"), fault("node-alive"), True),
        (fault("pod-ready", "cilium"), fault("pod-ready", "cilium"), False),
        (fault("pod-ready", "kube-proxy"), fault("pod-ready", "cilium"), True),
    ],
)
def test_only_a_fault_that_was_there_before_is_excused(before, after, is_harm):
    assert bool(Excuses([before]).harm_in([after])) == is_harm


@pytest.mark.parametrize(
    ("cut_pairs", "is_harm"),
    [(["ab", "ac"], False), (["ab"], True), (["ab", "ac", "ba", "bc", "ca", "cb"], True)],
    ids=["it alone was cut off", "it reached a peer", "no probe reached another"],
)
def test_dns_is_excused_only_on_a_node_that_alone_was_cut_off(cut_pairs, is_harm):
    excuses = Excuses([fault("small-packets", peer, node) for node, peer in cut_pairs], peers=["a", "b", "c"])
    assert bool(excuses.harm_in([fault("cluster-dns")])) == is_harm
    assert excuses.harm_in([fault("apiserver")])


def test_a_service_that_small_packets_hid_may_have_failed_before():
    hidden = fault("new-service", was_tried=False)
    assert Excuses([fault("small-packets", "b"), hidden]).cover(fault("new-service"))
    assert not Excuses([hidden]).cover(fault("new-service"))


def test_a_waiver_covers_one_step():
    excuses = Excuses(waived=allowances.waived_steps(config(allowChanges=["probe=outside-dns"]).allow_changes))
    assert excuses.harm_in([fault("outside-dns"), fault("cluster-dns")]) == [fault("cluster-dns")]


@pytest.mark.parametrize("entry", ["probe", "probe=", "probe=dns", "probe=pod-ready"])
def test_a_waiver_must_name_a_step(entry):
    with pytest.raises(ConfigError, match=r"names no step.*new-pod, small-packets"):
        config(allowChanges=[entry])


@pytest.mark.parametrize(
    ("settings", "idle"),
    [
        ({"rollout": {"verify": "off", "soakSeconds": 5}}, "rollout.soakSeconds: has no effect, since verify is off"),
        ({"rollout": {"verify": "required"}, "wait": False}, "rollout.verify: has no effect, since wait is false"),
    ],
)
def test_a_staging_setting_without_staging_gets_a_warning(settings, idle):
    assert any(idle in str(problem) for problem in config(**settings).warnings)


def test_a_component_alone_cannot_promise_proof():
    with pytest.raises(ConfigError, match="stands alone"):
        testing.record(lambda: components.Cilium("alone", config(rollout={"verify": "required"})))


def affinity(*terms):
    required = {"nodeSelectorTerms": list(terms)}
    return {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}}


def label(key, operator, *values):
    return {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}


GPU = {"key": "gpu", "value": "yes", "effect": "NoSchedule"}


@pytest.mark.parametrize(
    ("pod", "taints", "is_admitted"),
    [
        ({"nodeSelector": {"pool": "a"}}, [], True),
        ({"nodeSelector": {"pool": "b"}}, [], False),
        (affinity(label("pool", "NotIn", "a")), [], False),
        (affinity(label("zone", "NotIn", "a")), [], True),
        (affinity(label("zone", "Exists"), label("cores", "Gt", "4")), [], True),
        (affinity(label("pool", "DoesNotExist"), label("pool", "Lt", "4"), {}), [], False),
        (affinity({"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n"]}]}), [], True),
        ({}, [GPU], False),
        ({}, [{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}], True),
        ({"tolerations": [{"operator": "Exists"}]}, [GPU], True),
        ({"tolerations": [{"key": "gpu", "value": "yes"}]}, [GPU], True),
        ({"tolerations": [{"key": "gpu", "value": "no"}]}, [GPU], False),
        ({"tolerations": [{"key": "gpu", "operator": "Exists", "effect": "NoExecute"}]}, [GPU], False),
    ],
)
def test_where_a_daemon_set_runs(pod, taints, is_admitted):
    assert placement.admits(pod, Node("n", labels={"pool": "a", "cores": "8"}, taints=taints)) == is_admitted


@pytest.mark.parametrize(
    ("settings", "left_out"),
    [
        ({"coredns": {"stubZones": {"corp": ["192.0.2.1"]}}}, []),
        ({"coredns": {"upstreams": []}}, ["outside-dns", "stub-dns"]),
        ({"coredns": {"external": True}}, ["stub-dns"]),
        ({"coredns": {"enable": False}}, list(probe_steps.DNS)),
        ({"networking": "flannel", "kubeProxy": {"enable": False}}, ["new-service", "apiserver", *probe_steps.DNS]),
    ],
)
def test_steps_that_do_not_apply_are_left_out(settings, left_out):
    steps = probe_settings(config(**settings)).steps
    assert [step for step in probe_steps.WAIVABLE if step not in steps] == [*left_out, "endpoint"]


def test_a_probe_comes_from_the_registry_and_has_no_privilege():
    spec = manifests.probe_spec(probe_settings(config(registry="mirror.example.com", imagePullSecrets=["key"])), {})
    (container,) = spec["containers"]
    assert container["image"].startswith("mirror.example.com/") and spec["imagePullSecrets"] == [{"name": "key"}]
    assert container["securityContext"]["runAsNonRoot"] and container["securityContext"]["capabilities"] == {
        "drop": ["ALL"]
    }
    assert not spec["automountServiceAccountToken"] and not spec.keys() & {
        "hostNetwork",
        "volumes",
        "priorityClassName",
    }


def test_fingerprints_name_what_changed_and_nothing_that_only_steers_a_run():
    old = config(coredns={"upstreams": ["192.0.2.1"]}, cilium={"extraConfig": {"debug": "true"}, "mtu": 1400})
    new = config(
        coredns={"upstreams": [], "replicas": 2},
        cilium={"mtu": 1400, "agent": {"tolerations": [{"key": "gpu"}]}},
        rollout={"maxUnavailable": 5},
    )
    changed = details_of(new).changed_from(Details.parse(details_of(old).model_dump_json()))
    assert changed == ["cilium.agent.tolerations", "cilium.extraConfig.debug", "coredns.upstreams"]


# As the first release with a record wrote it. Later ones must read it, and only add to it.
FORMAT_1 = {
    "takenAt": "2026-01-01T00:00:00Z",
    "objects": [[["v1", "ConfigMap", "kube-system", "cilium"], {"mtu": "1400"}]],
    "witnesses": ["a"],
    "probed": ["a", "b"],
    "faults": [["b", "stub-dns", "no answer", "corp", True]],
}


def stored(progress, checkpoint):
    return {
        "data": {"progress.json": progress},
        "binaryData": {"checkpoint.json.gz": base64.b64encode(checkpoint).decode()},
    }


def test_a_record_of_format_1_opens():
    live = stored('{"format": 1, "state": "stopped", "failure": "x"}', gzip.compress(json.dumps(FORMAT_1).encode()))
    checkpoint = record.checkpoint_in(live)
    assert record.progress_in(live).state == "stopped"
    assert dict(checkpoint.objects) == {ObjectRef("v1", "ConfigMap", "kube-system", "cilium"): {"mtu": "1400"}}
    assert Excuses(checkpoint.faults).cover(fault("stub-dns", "corp", "b"))
    assert json.loads(checkpoint.model_dump_json()).items() >= FORMAT_1.items()
    assert (checkpoint.adopted, checkpoint.running, checkpoint.stub_zones) == ((), None, None)


def test_a_newer_record_is_refused():
    with pytest.raises(errors.ClusterError, match="has format 2, from a newer Eyewall"):
        record.progress_in(stored('{"format": 2}', b""))


@seeded(200)
@given(st.text(), st.binary() | st.binary().map(gzip.compress) | st.binary().map(lambda data: gzip.compress(data)[:-3]))
def test_a_damaged_record_still_marks_an_unfinished_update(progress, checkpoint):
    live = stored(progress, checkpoint)
    assert (record.progress_in(live).state, record.checkpoint_in(live)) == ("plain", None)
