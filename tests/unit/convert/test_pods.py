"""`convert` and a takeover carry what was added to the pods, or name what they cannot."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.adoption import addon_extras, features, pod_extras, pod_settings
from eyewall.changes.adoption.install import Install
from eyewall.cli.files import load_config
from eyewall.components.rendering import render
from eyewall.config.pods.selection import REQUIRED
from sandbox import REPOSITORY
from tests.installs.typhoon import pick
from tests.unit.convert.installs import agent, chart, kubeadm, platform, pod
from tests.unit.convert.support import VERSION
from tests.unit.pods.support import among_pods, mounted, need, on_nodes, spread
from tests.unit.support import config, seeded

NOT_VIRTUAL = need("example.com/compute", "NotIn", "virtual")
TZ = {"name": "TZ", "value": "UTC"}


@pytest.fixture
def helm(convert):
    return lambda **values: convert("helm", {"k8sServiceHost": "192.0.2.10", **values}, answers=[VERSION])


def test_chart_values_become_pod_settings_without_the_charts_own_rules(helm):
    envoys = on_nodes([need("cilium.io/no-schedule", "NotIn", "true"), NOT_VIRTUAL])
    result = helm(
        commonLabels={"example.com/owner": "net"},
        podAnnotations={"example.com/parser": "logfmt"},
        affinity=on_nodes([NOT_VIRTUAL]),
        extraEnv=[{"name": "PRICE", "value": "$$5"}],
        extraHostPathMounts=[{"name": "logs", "hostPath": "/var/log/net", "mountPath": "/logs"}],
        envoy={"affinity": envoys, "extraArgs": ["--concurrency 2"]},
        operator={
            "topologySpreadConstraints": spread(),
            "dnsPolicy": "Default",
            "podDisruptionBudget": {"enabled": True},
            **mounted("/mine"),
        },
        hubble={
            "relay": {"enabled": True, "priorityClassName": "mine", "podLabels": {"team": "a"}},
            "ui": {"enabled": True, "frontend": {"extraEnv": [TZ]}, "backend": {"extraEnv": [TZ]}},
        },
    )
    cilium = result.config.cilium
    assert result.status == 0, result.report
    assert cilium.agent.affinity.data == cilium.envoy.affinity.data == on_nodes([NOT_VIRTUAL])
    assert (result.config.common_labels, cilium.agent.pod_annotations) == (
        {"example.com/owner": "net"},
        {"example.com/parser": "logfmt"},
    )
    assert (cilium.agent.extra_env[0].value, cilium.envoy.extra_args) == ("$5", ("--concurrency 2",))
    assert [each.mount_path for each in (*cilium.agent.mounts, *cilium.operator.mounts)] == ["/logs", "/mine"]
    assert [each.data for each in cilium.operator.topology_spread_constraints] == spread()
    assert cilium.operator.dns_policy == "Default" and cilium.operator_disruption_budget
    assert (cilium.hubble.relay.priority_class_name, cilium.hubble.relay.pod_labels) == ("mine", {"team": "a"})
    assert [each.data for each in cilium.hubble.ui.extra_env] == [TZ]


def test_a_flag_or_variable_that_sets_a_key_becomes_that_key_or_its_setting(helm):
    result = helm(
        MTU=1500,
        extraArgs=["--mtu", "1400", "--enable-sctp", "--devices=eth0", "--devices=eth1"],
        extraEnv=[
            {"name": "CILIUM_BPF_LB_MAP_MAX", "value": "131072"},
            {"name": "KUBERNETES_SERVICE_PORT", "value": "443"},
            TZ,
        ],
        operator={"extraArgs": ["--nodes-gc-interval=1m"]},
    )
    cilium = result.config.cilium
    assert result.status == 0, result.report
    assert (cilium.mtu, cilium.devices, result.config.apiserver.port) == (1400, ("eth0", "eth1"), 443)
    assert [result.options[key] for key in ("enable-sctp", "bpf-lb-map-max", "nodes-gc-interval")] == [
        "true",
        "131072",
        "1m",
    ]
    assert (cilium.agent.extra_args, [each.name for each in cilium.agent.extra_env]) == ((), ["TZ"])


@pytest.mark.parametrize(
    ("values", "path", "named", "status"),
    [
        ({"extraArgs": ["--enable-sctp", "--unheard-of=hunter2"]}, "extraArgs", "--unheard-of", 1),
        ({"extraArgs": ["--enable-sctp", "--agent-health-port=1"]}, "extraArgs", "--agent-health-port", 1),
        ({"extraEnv": [TZ, {"name": "DB_PASSWORD", "value": "hunter2"}]}, "extraEnv", "DB_PASSWORD", 1),
        ({"extraEnv": {"TZ": "UTC"}}, "extraEnv.TZ", "shape", 1),
        ({"extraVolumes": [{"name": "nas", "nfs": {"server": "nas"}}]}, "extraVolumes", "nfs", 1),
        (mounted("/tmp/cilium/config-map"), "extraVolumes", "overlaps", 1),
        ({"affinity": among_pods("podAffinity", {"a": "b"})}, f"affinity.podAffinity.{REQUIRED}", "podAffinity", 1),
        ({"extraArgs": ["--debug"], "operator": {"extraArgs": ["--debug=false"]}}, "operator.extraArgs", "share", 1),
        ({"podLabels": {"name": "cilium-operator", "team": "a"}}, "podLabels.name", "other pods are found", 0),
        ({"commonLabels": {"app": "cilium"}}, "commonLabels.app", "found by", 0),
    ],
)
def test_an_item_that_cannot_be_carried_is_named(helm, values, path, named, status):
    result = helm(**values)
    assert named in result.about(path) and result.status == status
    assert "hunter2" not in result.text + result.report


def test_kubesprays_variables_become_pod_settings(convert):
    variables = {"kube_network_plugin": "cilium", "cilium_agent_extra_env_vars": [TZ]}
    variables |= {
        "cilium_operator_extra_volumes": mounted("/mine")["extraVolumes"],
        "cilium_operator_extra_volume_mounts": mounted("/mine")["extraVolumeMounts"],
    }
    cilium = convert("kubespray", variables, answers=[VERSION]).config.cilium
    assert (cilium.agent.extra_env[0].name, cilium.operator.mounts[0].mount_path) == ("TZ", "/mine")

    flannel = convert("kubespray", {"kube_network_plugin": "flannel", "flannel_interface": "eth1"}).config.flannel
    assert flannel.extra_args == ("--iface=eth1",)


def chart_with_additions():
    objects = chart()
    template = pick(objects, "DaemonSet", "cilium")["spec"]["template"]
    template["metadata"]["labels"] = {**template["metadata"]["labels"], "team": "a"}
    template["spec"]["affinity"] = on_nodes([NOT_VIRTUAL]) | among_pods("podAntiAffinity", {"k8s-app": "cilium"})
    template["spec"].setdefault("volumes", []).append(
        {"name": "mine", "configMap": {"name": "mine", "defaultMode": 420}}
    )
    agent(objects).setdefault("volumeMounts", []).append({"name": "mine", "mountPath": "/mine"})
    agent(objects)["env"].append(TZ)
    return objects


def test_a_takeover_keeps_the_charts_additions_and_refuses_a_file_that_lacks_them(from_cluster):
    objects = chart_with_additions()
    install, result = Install(objects), from_cluster(platform(), objects)
    settings = result.config.cilium.agent
    assert result.status == 0 and features.unsupported(install) == []
    assert (settings.affinity.data, settings.pod_labels) == (on_nodes([NOT_VIRTUAL]), {"team": "a"})
    assert [each.data for each in settings.extra_volumes] == [{"name": "mine", "configMap": {"name": "mine"}}]
    assert list(pod_extras.not_kept(install, result.config, features.EXPLAINED)) == []

    found = pod_extras.not_kept(install, config(naming="upstream"), features.EXPLAINED)
    assert {each.setting.removeprefix("cilium.agent."): each.severity for each in found} == {
        "affinity": "error",
        "extraEnv": "error",
        "extraVolumes": "error",
        "podLabels": "warning",
    }


def test_kubeadms_add_ons_keep_their_additions(from_cluster):
    objects = kubeadm()
    proxy = pod(objects, "DaemonSet", "kube-proxy")
    proxy["affinity"] = on_nodes([NOT_VIRTUAL])
    proxy["containers"][0]["env"] = [TZ]
    converted = from_cluster(platform(), chart(), objects).config
    assert converted.kube_proxy.declared and converted.kube_proxy.affinity.data == on_nodes([NOT_VIRTUAL])
    assert (
        converted.coredns.affinity is None and not converted.coredns.extra_volumes + converted.kube_proxy.extra_volumes
    )

    live = pick(objects, "DaemonSet", "kube-proxy")
    assert list(addon_extras.not_kept(converted, "kubeProxy", live)) == []
    found = addon_extras.not_kept(config(naming="upstream"), "kubeProxy", live)
    assert [each.setting for each in found] == ["kubeProxy.extraEnv", "kubeProxy.affinity"]


def test_a_cluster_of_ours_converts_to_the_same_pods(from_cluster):
    original = list(render(load_config(REPOSITORY / "examples" / "pods.yaml")))
    result = from_cluster(platform(), original)
    again = list(render(result.config))
    assert result.status == 0, result.report
    for workload in (each for each in original if each["kind"] in ("DaemonSet", "Deployment")):
        other = pick(again, workload["kind"], workload["metadata"]["name"])
        assert other["spec"]["template"] == workload["spec"]["template"]
        assert other["metadata"] == workload["metadata"]


WORDS = ["name", "value", "valueFrom", "nodeAffinity", "podAntiAffinity", REQUIRED, "nodeSelectorTerms", "$(A)", "--v"]
anything = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2),
    max_leaves=6,
)
mappings, lists = st.dictionaries(st.sampled_from(WORDS), anything, max_size=2), st.lists(anything, max_size=2)
LISTS = (
    "topologySpreadConstraints",
    "extraEnv",
    "extraArgs",
    "extraVolumes",
    "extraVolumeMounts",
    "extraHostPathMounts",
)


@seeded(100)
@given(st.fixed_dictionaries({}, optional={"affinity": mappings, "podLabels": mappings, **dict.fromkeys(LISTS, lists)}))
def test_whatever_is_kept_of_any_input_is_accepted(additions):
    kept = pod_settings.sort(config(), "cilium.envoy", additions).kept
    assert config(cilium={"envoy": {"daemonSet": True, **kept}})
