"""The comparison behind `make chart-takeover` must see every difference, and only differences."""

import copy
import random

import pydantic
import pytest

from eyewall.components.rendering import render
from eyewall.config import ClusterConfig
from sandbox.cilium import programs
from tests.chart import intended
from tests.chart.comparison import compare
from tests.support import QUIET

CONFIG = ClusterConfig(
    naming="upstream",
    networking="cilium",
    apiserver={"host": "10.0.0.1"},
    cilium={"hubble": {"relay": {"enable": True}}},
    coredns={"enable": False},
    kubeProxy={"external": True},
    monitors=QUIET,
)


@pytest.fixture(scope="module")
def chart():
    """Our own render stands in for the chart's."""
    return render(CONFIG)


@pytest.fixture
def ours(chart):
    return copy.deepcopy(chart)


def differences(chart, ours):
    return compare(chart, ours, CONFIG.cilium.version).differences


def find(manifests, kind, name):
    return next(each for each in manifests if (each["kind"], each["metadata"]["name"]) == (kind, name))


def agents_pod(manifests):
    return find(manifests, "DaemonSet", "cilium")["spec"]["template"]["spec"]


def test_order_and_the_names_of_volumes_are_no_difference(chart, ours):
    pod = agents_pod(ours)
    for container in pod["initContainers"] + pod["containers"]:
        for items in ("env", "ports", "volumeMounts"):
            container.get(items, []).reverse()
        for mount in container.get("volumeMounts", []):
            mount["name"] += "-renamed"
    for volume in pod["volumes"]:
        volume["name"] += "-renamed"
    assert differences(chart, ours[::-1]) == []


def test_the_order_of_init_containers_is_a_difference(chart, ours):
    agents_pod(ours)["initContainers"].reverse()
    assert [each.split(": ")[1] for each in differences(chart, ours)] == ["pod.initOrder"]


def test_an_object_on_one_side_only(chart, ours):
    ours.remove(find(ours, "Service", "hubble-peer"))
    assert differences(chart, ours) == ["Service hubble-peer: object: exists -> (none)"]
    assert differences(ours, chart) == ["Service hubble-peer: object: (none) -> exists"]


def _leaves(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _leaves(item) if isinstance(item, dict | list) else [(value, key)]


def test_a_change_to_any_value_of_a_workload_or_service_is_seen(chart, ours):
    specs = [each["spec"] for each in ours if each["kind"] in ("DaemonSet", "Deployment", "Service")]
    # A name ties two fields together, and cannot change in one alone.
    leaves = [(holder, key) for holder, key in _leaves(specs) if key != "name"]
    for holder, key in random.Random(1).sample(leaves, 25):
        old = holder[key]
        holder[key] = not old if isinstance(old, bool) else old + (1 if isinstance(old, int) else "x")
        assert differences(chart, ours), (holder, key)
        holder[key] = old


def test_keys_are_compared_by_their_effect(chart, ours):
    data = find(ours, "ConfigMap", "cilium-config")["data"]
    assert "enable-sctp" not in data
    data["enable-sctp"] = "false"
    assert differences(chart, ours) == []
    data["enable-sctp"] = "true"
    assert differences(chart, ours) == ['Settings: enable-sctp: "false" -> "true"']


def test_a_secrets_files_are_compared_and_never_shown(chart, ours):
    files = find(ours, "Secret", "cilium-ca")["stringData"]
    files["ca.key"] = "another key"
    assert differences(chart, ours) == []
    files["more"] = "a third key"
    assert differences(chart, ours) == ["Secret cilium-ca: files.more: (none) -> true"]


def test_rights_are_compared_whichever_role_grants_them(chart, ours):
    everywhere, local = (
        find(ours, *role)["rules"] for role in (("ClusterRole", "cilium"), ("Role", "cilium-config-agent"))
    )
    local.append({"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]})
    assert differences(chart, ours) == []
    local.append({"apiGroups": [""], "resources": ["pods"], "verbs": ["delete"], "resourceNames": ["a"]})
    everywhere.append({"apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["list", "get"]})
    assert differences(chart, ours) == [
        "Rights of cilium: deployments.apps: (none) -> get list",
        "Rights of cilium: pods named a in kube-system: (none) -> delete",
    ]
    assert differences(ours, chart)[0] == "Rights of cilium: deployments.apps: get list -> (none)"


def judge(found, *lines, minors=("1.18",)):
    return intended.judge(found, [intended.Entry(reason="why", differences=lines, minors=minors)], "1.18")


def test_an_unlisted_difference_and_a_line_that_matches_nothing_are_both_reported():
    assert judge(["A: x: 1 -> 2", "A: y: 1 -> 2"], "A: x: * -> 2", "B: *") == (["A: y: 1 -> 2"], ["B: *"])


def test_each_choice_must_match():
    assert judge(["A: x", "A: y", "B: x"], "<A|B>: <x|y>") == ([], ["B: y"])


def test_a_line_of_another_minor_counts_neither_way():
    assert judge(["A: x"], "A: x", "B: x", minors=["1.20"]) == (["A: x"], [])


def test_a_line_matches_its_own_text_and_no_longer_one():
    chance = random.Random(1)
    for _ in range(200):
        line = "".join(chance.choices('ab.[]()+?\\{}"$^| ', k=8))
        assert judge([line, f"{line}z", f"z{line}"], line) == ([f"{line}z", f"z{line}"], [])


@pytest.mark.parametrize("entry", ["{differences: [a]}", "{reason: a, differences: [a], minors: ['1.2']}"])
def test_an_entry_needs_a_reason_and_a_supported_minor(entry):
    with pytest.raises(pydantic.ValidationError):
        intended.read(f"[{entry}]")


def test_the_list_can_be_read():
    minors = {minor for entry in intended.read(intended.LIST.read_text()) for minor in entry.minors}
    assert minors == set(programs.buildable())


def test_each_features_file_can_be_read():
    assert all(intended.read_feature(name).values for name in intended.FEATURES)
