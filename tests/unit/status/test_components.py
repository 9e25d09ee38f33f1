"""The workloads that `eyewall status` shows, and their versions."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.snapshot import Snapshot
from eyewall.cluster.status import skew
from eyewall.cluster.status.pods import version_of
from eyewall.components.plan import plan
from eyewall.components.rendering import render
from eyewall.config import constants
from tests.unit.status.support import DEFAULTS, agent, daemon_set, deployment, node, pod, row
from tests.unit.support import config, seeded

FILE = {"wait": True}
DIGEST = f"sha256:{'ab' * 32}"
DNS_BY_LABELS = "k8s-app in (coredns,kube-dns) pods"


def running(name, *tags):
    return {f"{name} pods": [pod(name, on, f"mirror:5000/{name}{tag}") for on, tag in zip("ab", tags, strict=True)]}


def notes(status, changes, file=None):
    document = json.loads(status(changes, "--json", file=file)[1])
    return document["problems"], document["warnings"]


def test_kube_proxy_is_judged_on_each_node(status):
    code, table = status({"kube-proxy pods": [pod("kube-proxy", "a", "x")]}, "--all")
    assert (code, row(table, "a", ["PROXY"])) == (1, "ok -")
    assert row(table, "b", ["PROXY"]) == "missing no kube-proxy pod runs here"


@pytest.mark.parametrize("file", [None, FILE])
@pytest.mark.parametrize(("name", "title"), [("coredns", "CoreDNS"), ("cilium-operator", "Cilium operator")])
def test_a_deployment_warns_while_some_pods_are_ready_and_fails_with_none(status, name, title, file):
    assert notes(status, {name: deployment(name, 1)}, file) == ([], [f"{title} has 1 of 2 pods ready."])
    for wanted in (0, 2):
        assert notes(status, {name: deployment(name, 0, wanted)}, file) == ([f"{title} has no ready pod."], [])


def test_a_missing_deployment_is_a_problem_where_it_is_known_to_be_wanted(status):
    def missing(name):
        return [f"kube-system has no Deployment named {name}. `pulumi up` creates it."], []

    assert notes(status, {"coredns": None}, FILE) == missing("coredns")
    assert notes(status, {"cilium-operator": None}) == missing("cilium-operator")
    assert notes(status, {}, {"cilium": {"hubble": {"relay": {"enable": True}}}}) == missing("hubble-relay")
    assert notes(status, {"coredns": None}) == ([], [])


def test_without_a_file_what_is_left_of_another_cni_is_not_judged(status):
    assert notes(status, {"flannel": daemon_set("flannel", nodeSelector={"cni": "flannel"})}) == ([], [])
    flannel = {"cilium": None, "flannel": daemon_set("flannel", {"of": "cilium"})}
    assert notes(status, flannel | {"cilium-operator": deployment("cilium-operator", 0)}) == ([], [])


def test_what_someone_else_runs_only_warns(status):
    down = {"coredns": deployment("coredns", 0), "kube-proxy pods": [pod("kube-proxy", "a", "x:v1.36.0")]}
    record = Snapshot({"kubeProxy": "external", "coredns": "external"}).to_json()
    by_file = status(down, file={"kubeProxy": {"external": True}, "coredns": {"external": True}})
    assert by_file == status(down | {constants.ROLLOUT: {"data": {constants.ROLLOUT_KEY: record}}})
    assert by_file[0] == 0 and "CoreDNS (external)" in by_file[1]
    assert by_file[1].splitlines()[-2:] == [
        "warning: kube-proxy, which someone else runs, has no ready pod on b.",
        "warning: CoreDNS, which someone else runs, has no ready pod.",
    ]


def test_without_the_right_to_read_deployments_their_pods_tell(status):
    (problem,), (warning,) = notes(status, {"coredns": 403, DNS_BY_LABELS: [pod("dns", "a", "x", "False")]})
    assert problem == "CoreDNS has no ready pod." and "Deployments of kube-system may not be read" in warning
    code, table = status({"coredns": 403, DNS_BY_LABELS: [pod("dns", "a", "x:1.2.3")]})
    assert code == 0 and "CoreDNS 1/? 1.2.3" in " ".join(table.split())


def test_a_cache_that_lags_hides_no_pod_that_is_down(status):
    short = daemon_set("cilium") | {"status": {"desiredNumberScheduled": 2, "numberReady": 1}}
    assert notes(status, {"cilium": short}) == (["Cilium has 1 of 2 pods ready."], [])
    assert notes(status, {"cilium": short, "cilium pods": [agent("a")]}) == ([], [])


@pytest.mark.parametrize(
    ("changes", "file", "warning"),
    [
        (running("coredns", ":v1.12.0", f":v1.13.1@{DIGEST}"), None, "CoreDNS runs several versions: 1.12.0, 1.13.1."),
        (running("cilium-operator", ":v1.17.3", ":v1.17.3"), None, "Cilium operator runs 1.17.3, and Cilium 1.18."),
        (running("coredns", ":v1.12.0", ":v1.12.0"), FILE, "CoreDNS runs 1.12.0, and the stack file says 1.13.1."),
        (
            {"version": {"gitVersion": "v1.35.9-eks-1"}},
            None,
            "kube-proxy 1.36 is newer than the API server (1.35) on a, b",
        ),
        (
            {"nodes": [node("a"), node("b", kubelet="v1.32.0+k3s1")]},
            None,
            "kube-proxy 1.36 is over 3 minor versions from",
        ),
        ({"version": 403}, None, "The API server's version is unknown"),
    ],
)
def test_skew_warns(status, changes, file, warning):
    problems, (found,) = notes(status, changes, file)
    assert found.startswith(warning) and not problems


@pytest.mark.parametrize(
    ("proxy", "server", "kubelet", "breaches"),
    [
        ("1.33.0", "1.36.0", "1.36.0", 0),
        ("1.36.9", "1.36.0", "1.33.0", 0),
        ("1.32.0", "1.36.0", "1.33.0", 1),
        ("1.32.0", "1.36.0", "1.36.0", 2),
        ("1.25.0", "1.28.0", "1.28.0", 0),
        ("1.24.0", "1.27.0", "1.27.0", 2),
        ("1.0.3", "1.36.0", "1.36.0", 0),
        ("1.36.0", "", "unknown", 0),
    ],
)
def test_kube_proxy_follows_the_skew_policy(proxy, server, kubelet, breaches):
    assert len(list(skew.of_kube_proxy({"a": proxy}, {"a": kubelet}, server))) == breaches


@pytest.mark.parametrize("odd", [f"@{DIGEST}", "", ":latest", ":2026.01.15", ":{release}-eksbuild.2", ":v1.18"])
def test_a_tag_that_names_no_other_release_draws_no_warning(status, odd):
    changes = {}
    for name, image in (("kube-proxy", "kube_proxy"), ("cilium-operator", "cilium_operator")):
        release = version_of(DEFAULTS.image(image))
        changes |= running(name, f":{release}", odd.format(release=release))
    assert notes(status, changes, FILE) == ([], [])


def test_versions_are_those_of_the_main_container_in_pods_that_run(status):
    meshed = pod("coredns", "a", "sidecar:v9.0.0")
    meshed["spec"]["containers"].append({"name": "coredns", "image": f"mirror:5000/coredns@{DIGEST}"})
    pods = [meshed, pod("coredns", "b", "coredns:v1.1.1", "False", phase="Failed")]
    assert json.loads(status({"coredns pods": pods}, "--json")[1])["components"][-1]["versions"] == {DIGEST[:19]: 1}


@seeded(100)
@given(st.lists(st.text("v0123456789.:@/-a", max_size=14) | st.text(), min_size=3, max_size=3))
def test_any_image_has_a_version_that_can_be_compared(images):
    proxy, kubelet, server = map(version_of, images)
    assert proxy and len(list(skew.of_kube_proxy({"a": proxy}, {"a": kubelet}, server))) <= 2


@pytest.mark.parametrize(
    "settings",
    [
        {"networking": "flannel"},
        {"naming": "upstream", "cilium": {"hubble": {"relay": {"enable": True}, "ui": {"enable": True}}}},
    ],
)
def test_the_plan_names_every_workload_that_it_builds_but_the_monitors(settings):
    chosen = config(**settings, monitors={"dns": {"enable": False}, "serviceMap": {"enable": False}})
    built = {}
    for each in render(chosen):
        if each["kind"] in ("DaemonSet", "Deployment"):
            containers = each["spec"]["template"]["spec"]["containers"]
            built[each["kind"], each["metadata"]["name"]] = {one["name"]: one["image"] for one in containers}
    for part in plan(chosen).parts:
        for each in part.workloads:
            if part.runner == "ours" and each.is_declared:
                assert built.pop((each.kind, each.name))[each.container or each.name] == each.image
    assert not built
