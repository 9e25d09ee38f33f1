"""One stack's life, from `up` to `destroy`. The tests run in order, and each leaves a working network."""

import json
import sys
from pathlib import Path

import pytest
import yaml

from sandbox.api import path
from sandbox.processes import run
from sandbox.waiting import wait_for
from tests.engine.changes import AGENTS, COREDNS, KUBE_PROXY, OPERATOR, cilium_options
from tests.engine.changes import objects as versions_of_objects
from tests.installs.checks import objects_in_state
from tests.rollouts import History

PLURALS = (
    "clusterrolebindings clusterroles configmaps daemonsets deployments poddisruptionbudgets rolebindings roles "
    "secrets serviceaccounts services validatingadmissionpolicies validatingadmissionpolicybindings"
).split()
WORKLOADS = (AGENTS, OPERATOR, KUBE_PROXY, COREDNS)


def inventory(api):
    """The UID of every object of a kind that Eyewall installs, by URL path."""
    return {
        path(plural, item["metadata"]["name"]): item["metadata"]["uid"]
        for plural in PLURALS
        for item in api.items(path(plural))
    }


def rendered(stack):
    return list(yaml.safe_load_all(run([Path(sys.executable).with_name("eyewall"), "render", stack.file])))


def pods_of(api, workload):
    labels = api.get(workload)["spec"]["selector"]["matchLabels"]
    pods = api.items(path("pods"), ",".join(f"{key}={value}" for key, value in labels.items()))
    return [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]


def running_pods(api, workloads=WORKLOADS):
    return {workload: {pod["metadata"]["uid"] for pod in pods_of(api, workload)} for workload in workloads}


def rolled(before, after):
    """The workloads whose pods were all replaced. No workload may be left half way."""
    changed = {workload for workload in before if before[workload] != after[workload]}
    for workload in changed:
        assert len(after[workload]) == len(before[workload]) and not before[workload] & after[workload]
    return changed


def object_steps(result):
    return {
        (step.op, step.inputs["kind"], step.inputs["metadata"]["name"])
        for step in result.steps
        if step.type.startswith("kubernetes:") and step.op not in ("same", "read")
    }


@pytest.fixture(scope="module")
def bare_cluster(api, nodes):
    return inventory(api)


@pytest.fixture(scope="module", autouse=True)
def first_up(stack, bare_cluster):
    return stack.up(preview=True)


def test_up_returns_with_every_workload_ready_on_nodes_that_had_no_cni(api, first_up):
    assert set(first_up.changes) == {"create"}
    for workload, count in {AGENTS: 2, OPERATOR: 1, KUBE_PROXY: 2, COREDNS: 2}.items():
        assert [pod["status"]["phase"] for pod in pods_of(api, workload)] == ["Running"] * count
    assert len({pod["spec"]["nodeName"] for pod in pods_of(api, COREDNS)}) == 2


def test_no_object_was_there_before(api, stack, bare_cluster):
    assert not {api.path_of(manifest) for manifest in rendered(stack)} & bare_cluster.keys()


def test_outputs_describe_what_runs(api, plane, stack):
    outputs = stack.outputs()

    assert outputs["clusterDnsIp"] == api.get(path("services", "coredns"))["spec"]["clusterIP"] == "10.3.0.10"
    assert outputs["clusterDomain"] == "cluster.local"
    assert (outputs["apiserverEndpoint"], outputs["apiserverEndpointSource"]) == (plane.url, "apiserver.host")
    assert outputs["kubeProxyReplacement"] == "hybrid"
    assert outputs["nodeCapacity"] == 1024
    assert int(cilium_options(api).get("tunnel-port")) in [port.get("port") for port in outputs["firewallPorts"]]


def test_a_second_up_changes_nothing(api, stack):
    before, history = versions_of_objects(api), History(api)
    assert stack.up("--expect-no-changes").changes == {}
    assert versions_of_objects(api) == before and history.created() == []


def test_render_is_what_was_applied(api, stack, bare_cluster):
    manifests = {api.path_of(manifest): manifest for manifest in rendered(stack)}
    declared = objects_in_state(stack)

    assert manifests == {api.path_of(inputs): inputs for inputs in declared}
    assert inventory(api).keys() - bare_cluster.keys() - manifests.keys() == {path("configmaps", "eyewall-owner")}
    for url, manifest in manifests.items():
        # Under the same manager, the server would add, change or drop any field that differed.
        reapplied, live = api.apply(manifest, manager="eyewall", dry_run=True), api.get(url)
        del reapplied["metadata"]["managedFields"], live["metadata"]["managedFields"]  # They hold the time.
        assert reapplied == live


def test_coredns_goes_off_and_on_with_one_setting_and_one_up(api, stack):
    pods = running_pods(api)

    stack.config_set("coredns.enable", "false")
    off = object_steps(stack.up())
    assert {("delete", "Deployment", "coredns"), ("delete", "Service", "coredns")} <= off
    assert [url for url in inventory(api) if "coredns" in url] == []

    stack.config_set("coredns.enable", "true")
    on = object_steps(stack.up())
    assert {step[1:] for step in on if step[0] == "create"} == {step[1:] for step in off if step[0] == "delete"}
    assert api.get(path("services", "coredns"))["spec"]["clusterIP"] == "10.3.0.10"
    assert rolled(pods, running_pods(api)) == {COREDNS}


def test_a_cilium_setting_updates_in_place_and_rolls_agents_and_operator(api, stack):
    objects, pods = inventory(api), running_pods(api)

    stack.config_set("cilium.mtu", "1400")
    result = stack.up()

    assert cilium_options(api).get("mtu") == "1400"
    assert object_steps(result) - {("update", "ConfigMap", "eyewall-rollout")} == {
        ("update", "ConfigMap", "cilium"),
        ("update", "Deployment", "cilium-operator"),
        ("update", "DaemonSet", "cilium"),
    }
    assert inventory(api) == objects
    assert rolled(pods, running_pods(api)) == {AGENTS, OPERATOR}


def test_a_changed_endpoint_rolls_its_readers_and_nothing_else(api, stack):
    objects = inventory(api)
    workloads = [url for url in objects if url.startswith("/apis/apps/")]
    readers = {url for url in workloads if 'in-cluster"' in json.dumps(api.get(url)["spec"]["template"])}
    pods = running_pods(api, workloads)

    stack.config_set("apiserver.host", "localhost")
    stack.up()

    assert api.get(path("configmaps", "in-cluster"))["data"]["apiserver-host"] == "localhost"
    assert "https://localhost:" in api.get(path("configmaps", "kubeconfig-in-cluster"))["data"]["kubeconfig"]
    assert inventory(api) == objects
    assert rolled(pods, running_pods(api, workloads)) == readers
    assert readers >= {AGENTS, OPERATOR, KUBE_PROXY} and COREDNS not in readers


def test_a_misspelt_stack_key_is_refused_with_nothing_written(stack):
    settings = stack.file.read_text()
    stack.config_set("corednss.enable", "false")

    result = stack.up(check=False)
    stack.file.write_text(settings)

    assert not result.ok and result.changes == {}
    assert "corednss" in result.output and "coredns?" in result.output.replace("`", "")
    assert "Traceback" not in result.output


def test_destroy_leaves_the_cluster_as_it_was(api, stack, bare_cluster):
    assert set(stack.destroy().changes) <= {"delete", "discard"}
    assert inventory(api) == bare_cluster
    assert api.items(path("ciliumnetworkpolicies")) == []
    wait_for("the pods to go", lambda: not api.items(path("pods")))
