"""Pod settings reach every workload's pods, and nothing else."""

import functools
import subprocess

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from pulumi_kubernetes.core import v1 as core

from eyewall.changes.adoption.existing import dig
from eyewall.cli.files import load_config
from eyewall.components import pods
from eyewall.components.coredns.deployment import deployment
from eyewall.components.rendering import render
from eyewall.config import ClusterConfig, ConfigError, base
from eyewall.config.checks.pods import programs, volumes
from eyewall.config.pods import flags, own, selection
from eyewall.config.pods.volumes import VolumeMount
from eyewall.config.workload import Workload
from sandbox import REPOSITORY
from tests.unit.pods.support import (
    AGENT,
    ENVOY,
    NAMES,
    RELAY,
    WORKLOADS,
    among_pods,
    mounted,
    need,
    on,
    on_nodes,
    spread,
    variable,
)
from tests.unit.support import config, objects, pod, seeded

EXAMPLE = REPOSITORY / "examples" / "pods.yaml"
AFFINITY = on_nodes([need("pool", "NotIn", "virtual")])


def test_every_workload_has_its_row():
    found = {path for path, group in config().groups() if isinstance(group, Workload)}
    assert found == own.OWN.keys() == flags.FLAGS.keys() == NAMES.keys()


@pytest.mark.parametrize("workload", WORKLOADS)
def test_the_settings_reach_the_pods_and_no_other_object(workload):
    agents = {f"{AGENT}.affinity": AFFINITY} if workload in (AGENT, ENVOY) else {}
    before = objects(**on(workload, agents))
    settings = {"podLabels": {"team": "a"}, "podAnnotations": {"note": "b"}, "annotations": {"own": "c"}}
    settings |= {"priorityClassName": "mine", "imagePullSecrets": [{"name": "login"}], "affinity": AFFINITY}
    after = objects(**on(workload, agents, **settings, **variable("TZ", "UTC"), **mounted("/mine")))

    assert {name for name in after if after[name] != before[name]} == {NAMES[workload], "ConfigMap/eyewall-rollout"}
    found, spec = after[NAMES[workload]], pod(after[NAMES[workload]])
    metadata = found["spec"]["template"]["metadata"]
    assert (metadata["labels"]["team"], metadata["annotations"]["note"]) == ("a", "b")
    assert found["metadata"]["annotations"]["own"] == "c"
    assert (spec["priorityClassName"], spec["imagePullSecrets"]) == ("mine", [{"name": "login"}])
    assert spec["affinity"]["nodeAffinity"] == AFFINITY["nodeAffinity"]
    assert spec["volumes"][-1] == {"name": "mine", "emptyDir": {}}
    for container in spec["containers"]:
        assert container["env"][-1] == {"name": "TZ", "value": "UTC"}
        assert container["volumeMounts"][-1] == {"name": "mine", "mountPath": "/mine"}
    assert spec.get("initContainers") == pod(before[NAMES[workload]]).get("initContainers")


def test_a_transformation_gets_the_sdks_own_classes():
    spec = deployment(load_config(EXAMPLE), "").spec.template.spec
    assert type(spec) is core.PodSpecArgs
    assert type(spec.volumes[-1].secret) is core.SecretVolumeSourceArgs


def test_the_example_uses_every_field():
    def used(value):
        if isinstance(value, base.Settings):
            for name in value.model_fields_set:
                yield name
                yield from used(getattr(value, name))
        elif isinstance(value, tuple):
            for item in value:
                yield from used(item)

    fields = {base.snake(path.rpartition(".")[2]) for path, _ in base.walk(Workload, into_shapes=True)}
    older = {
        base.snake(path.rpartition(".")[2])
        for path, _ in base.walk(Workload)
        if path.startswith(("res", "tol", "nodeS"))
    }
    assert fields - older - {"api_version"} <= set(used(load_config(EXAMPLE)))
    assert ClusterConfig(**load_config(EXAMPLE).model_dump(mode="json")) == load_config(EXAMPLE)


def test_rules_are_added_to_a_workloads_own_and_a_spread_of_the_same_kind_replaces_it():
    relay = pod(objects(**on(RELAY, affinity=among_pods("podAffinity", {"a": "b"})))[NAMES[RELAY]])
    terms = selection.pod_terms(relay["affinity"], "podAffinity")
    assert [term["labelSelector"]["matchLabels"] for term in terms] == [{"k8s-app": "cilium-agent"}, {"a": "b"}]

    for key, skews in (("zone", [1, 3]), (selection.HOSTNAME, [3])):
        coredns = objects(coredns={"topologySpreadConstraints": spread(key, maxSkew=3)})[NAMES["coredns"]]
        spreads = pod(coredns)["topologySpreadConstraints"]
        assert [each["maxSkew"] for each in spreads] == skews
        assert spreads[-1]["labelSelector"] == coredns["spec"]["selector"]


def test_envoy_and_the_detector_follow_a_node_affinity():
    assert pod(objects(**on(AGENT, affinity=AFFINITY))[NAMES[ENVOY]])["affinity"] == AFFINITY

    term = [
        need("a", "In", "1", "2"),
        need("b", "NotIn", "3"),
        need("c", "Exists"),
        need("d", "DoesNotExist"),
        need("e", "Gt", "4"),
    ]
    detector = pod(objects(**on("monitors.dns", affinity=on_nodes(term)))[NAMES["monitors.dns"]])
    assert '"kubernetes.io/os=linux,a in (1,2),b notin (3),c,!d,e>4"' in str(detector["containers"][0]["env"])


def test_text_stays_text_through_the_kubelet_and_the_shell(tmp_path):
    text = "$(PATH) $HOME `id` \"a\" 'b' * ; \\"
    settings = Workload(extraArgs=[text], **variable("A", text))
    spec = pods.pod_spec(config(), settings, account=None, containers=[core.ContainerArgs(name="main")])
    (container,) = pods.template({}, {}, spec).spec.containers
    assert container.args == [container.env[0].value] == [text.replace("$", "$$")]

    (tmp_path / "live").mkdir()
    (tmp_path / "live" / "key").write_text("value")
    command = pods.FirstSettings(str(tmp_path / "live"), "last").command("printf", "%s\\n")
    command[2] = command[2].replace("/first-settings", str(tmp_path / "kept"))
    printed = subprocess.run([*command, text], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == [text, "last"]


EVERYTHING = [
    *(
        on(AGENT, {"naming": naming, "cilium.privileged": privileged})
        for naming, privileged in (("typhoon", True), ("upstream", False))
    ),
    on(
        AGENT,
        {
            "cilium.ipMasqAgent.enable": True,
            "cilium.cgroupRoot": "/srv/cgroup",
            "cilium.hubble.relay.tls.enable": True,
            "monitors.serviceMap.source": "socket",
            "monitors.dns.karmada.enable": True,
        },
        resources={"limits": {"memory": "1Gi"}},
    ),
    on("flannel"),
]


@pytest.mark.parametrize("settings", EVERYTHING)
def test_whatever_our_pods_hold_is_refused_as_an_addition(settings):
    checked = config(**settings)
    by_name = {
        each["metadata"]["name"]: each for each in render(checked) if each["kind"] in ("DaemonSet", "Deployment")
    }
    for each in (each for each in own.every_workload(checked) if each.runs):
        workload = by_name[NAMES[each.setting].partition("/")[2]]
        spec = pod(workload)
        assert workload["spec"]["template"]["metadata"]["labels"] == each.own_labels
        assert (workload["kind"] == "DaemonSet", spec.get("hostNetwork", False)) == (
            each.own.is_daemon_set,
            each.own.builds_the_network,
        )
        assert spec.get("priorityClassName", "") == each.own.priority_class
        assert {volume["name"] for volume in spec["volumes"]} <= set(each.own.volumes.split())
        for container in spec["containers"]:
            assert [
                v["name"] for v in container.get("env", ()) if not programs.variable_fault(checked, each, v["name"])
            ] == []
            for mount in container.get("volumeMounts", ()):
                assert volumes.mount_fault(checked, each, VolumeMount(name="a", mountPath=mount["mountPath"])), mount


def selectors_in(rendered):
    """Whatever finds pods or Services by label, with the kind that it finds."""
    for name, found in rendered.items():
        selector = dig(found, "spec", "selector") or dig(found, "spec", "endpointSelector")
        if selector:
            selector = {"matchLabels": selector} if found["kind"] == "Service" else selector
            yield name, "Service" if found["kind"] == "ServiceMonitor" else "Pod", selector


def who_finds_whom(rendered):
    labels = {
        "Pod": {name: dig(each, "spec", "template", "metadata", "labels") for name, each in rendered.items()},
        "Service": {
            name: each["metadata"].get("labels") for name, each in rendered.items() if each["kind"] == "Service"
        },
    }
    return {
        name: (selector, [other for other, has in labels[kind].items() if has and selection.selects(selector, has)])
        for name, kind, selector in selectors_in(rendered)
    }


@functools.cache
def plain(workload_is_flannel, naming):
    more = {"naming": naming, "monitors.prometheus.enable": True}
    return more, who_finds_whom(objects(**on("flannel" if workload_is_flannel else AGENT, more)))


@st.composite
def labels_of(draw, found):
    """Mostly from the selectors themselves, since only those can do harm."""
    pairs = sorted({pair for selector, _ in found.values() for pair in selector.get("matchLabels", {}).items()})
    keys, values = (st.sampled_from([*side, "team"]) for side in zip(*pairs, strict=True))
    return dict(draw(st.lists(st.sampled_from(pairs) | st.tuples(keys, values), min_size=1, max_size=2)))


@seeded(40)
@given(st.sampled_from(WORKLOADS), st.sampled_from(["typhoon", "upstream"]), st.booleans(), st.data())
def test_accepted_settings_leave_every_selector_and_what_it_finds_alone(workload, naming, is_common, data):
    more, before = plain(workload == "flannel", naming)
    labels = data.draw(labels_of(before))
    others = {"podAnnotations": labels, "topologySpreadConstraints": spread(when="ScheduleAnyway"), **mounted("/mine")}
    more = more | ({"commonLabels": labels} if is_common else {f"{workload}.podLabels": labels})
    try:
        after = objects(**on(workload, more, **data.draw(st.sampled_from([{}, others]))))
    except ConfigError:
        reject()
    assert who_finds_whom(after) == before
    assert labels.items() <= after[NAMES[workload]]["spec"]["template"]["metadata"]["labels"].items()
