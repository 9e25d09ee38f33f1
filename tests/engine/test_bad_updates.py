"""Staged rollouts with the real engine and controllers, on simulated nodes: order, kills, excuses and fallbacks.

A simulated node sends no packet. It reports the verdict that the test asks for.
"""

import json
import os
import signal
import socket

import pytest

from eyewall.config import constants
from sandbox.api import path
from sandbox.simulated_nodes import SimulatedNodes
from sandbox.stack import Stack
from sandbox.waiting import wait_for
from tests.engine import transformed
from tests.engine.changes import AGENTS, COREDNS, OPERATOR, cilium_options, objects
from tests.installs.checks import differing_fields
from tests.rollouts import (
    UNFINISHED,
    History,
    command,
    failure_of,
    held,
    kill_when,
    leftovers,
    pods_by_node,
    restarted,
)
from tests.support import NO_MONITORS, is_ready

AGENT, HASH = "cilium-agent", constants.CONFIG_HASH_ANNOTATION
NODES = ["node1", "node2", "node3"]
DENY = {"cilium": {"extraConfig": {"enable-policy": "always"}}}


@pytest.fixture(scope="module")
def nodes(api):
    with SimulatedNodes(api, 3) as nodes:
        yield nodes


@pytest.fixture(scope="module")
def stack(plane, nodes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    return Stack(folder, plane.kubeconfig, program=transformed.program(folder))


@pytest.fixture(scope="module")
def configure(stack, base_settings):
    def configure(program={}, rollout={}, **settings):  # noqa: B006
        ours = base_settings | NO_MONITORS | settings | {"rollout": base_settings["rollout"] | rollout}
        stack.configure({"settings": ours, **program})

    return configure


@pytest.fixture(autouse=True)
def at_rest(api, nodes, stack, configure):
    """Every test starts from the default settings, and the way back to them must work."""
    configure()
    if not api.find(AGENTS):
        stack.up()
    original = api.get(AGENTS)["spec"]["template"], cilium_options(api)
    before = objects(api)
    yield
    nodes.release()
    configure()
    if objects(api) != before:
        stack.up()
    assert (api.get(AGENTS)["spec"]["template"], cilium_options(api)) == original
    assert {pod["metadata"]["annotations"][HASH] for pod in agents(api)} == {
        original[0]["metadata"]["annotations"][HASH]
    }
    assert held(api) == [] and not api.find(UNFINISHED)


def agents(api):
    return api.items(path("pods"), f"k8s-app={AGENT}")


def agent_hash(api):
    return api.get(AGENTS)["spec"]["template"]["metadata"]["annotations"][HASH]


def new_agents_fail(api, nodes, step, only_on=NODES):
    good = agent_hash(api)

    def has_a_new_agent(node, pods):
        own = (pod for pod in pods if pod["metadata"]["labels"].get("k8s-app") == AGENT)
        return node in only_on and any(pod["metadata"]["annotations"][HASH] != good for pod in own)

    nodes.fail_step(step, has_a_new_agent)


def interval(minutes):
    return {"cilium": {"extraConfig": {"nodes-gc-interval": f"{minutes}m"}}}


def test_ciliums_order_and_its_undo_from_the_second_wave(api, plane, nodes, stack, configure, capsys):
    before = pods_by_node(api, AGENT), cilium_options(api), api.get(OPERATOR)["spec"]["template"]
    new_agents_fail(api, nodes, "cluster-dns", only_on=["node2"])
    history = History(api)
    configure(cilium={"mtu": 1400, "extraConfig": {"enable-policy": "always"}})

    output = failure_of(stack)

    assert "cilium: wave 1 of 3 (node1) passed." in output and "cilium: wave 2 of 3 (node2) FAILED" in output
    assert "step cluster-dns on node2" in output and "undone on node2, node1, and traffic is back" in output
    assert "Changed settings: cilium.extraConfig.enable-policy, cilium.mtu." in output
    stops = history.stops()
    assert stops[0][0] == "cilium-operator"
    assert [node for name, node in stops if name == "cilium"] == ["node1", "node2", "node2", "node1"]
    assert restarted(api, AGENT, before[0]) == ["node1", "node2"]
    assert (cilium_options(api), api.get(OPERATOR)["spec"]["template"]) == before[1:]
    assert (held(api), leftovers(api)) == ([], [])
    assert command(capsys, plane, "status")[1]["unfinishedRollout"]["state"] == "undone"

    # A waiver lets the same change through. A key that the undo put back must still go when it is dropped.
    configure(**DENY, allowChanges=["probe=cluster-dns"], kubeProxy={"mode": "nftables"})
    output = stack.up().output
    assert "lets an update break the step cluster-dns" in output and "with these unproven: cluster-dns on" in output
    assert output.index("kube-proxy: wave 3 of 3 (node3) passed") < output.index("cilium: wave 1 of 3: restarting")
    assert differing_fields(api, stack) == {}
    assert stack.up().changes == {}


def test_without_rollback_the_node_is_left_for_a_look(api, plane, nodes, stack, configure, capsys):
    good, before = agent_hash(api), pods_by_node(api, AGENT)
    new_agents_fail(api, nodes, "small-packets")
    configure(**DENY, rollout={"rollback": False})

    for _ in range(2):
        assert "not undone, since rollout.rollback is false" in failure_of(stack)
        assert restarted(api, AGENT, before) == ["node1"] and held(api) == ["cilium"]
    assert [pod["metadata"]["annotations"][HASH] == good for pod in agents(api)].count(False) == 1
    status, report = command(capsys, plane, "status")
    assert status == 1 and any("was stopped" in text and "run `pulumi up`" in text for text in report["problems"])


def test_a_fault_from_before_is_unproven_and_one_that_outlasts_the_undo_is_said_to(api, nodes, stack, configure):
    nodes.fail_step("outside-dns", lambda node, _: node == "node1")
    configure(**interval(6))
    output = stack.up().output
    assert "Unproven, since it fails or cannot run before this update: outside-dns on node1" in output
    assert "wave 1 of 3 (node2) passed." in output

    # Once, which is no fault. Then for good, from the moment that node3 is updated.
    flakes, before = ["once"], pods_by_node(api, AGENT)
    nodes.release()
    nodes.fail_step(
        "apiserver", lambda node, pods: node == "node1" and is_new(pods, before) and flakes and flakes.pop()
    )
    nodes.fail_step("new-service", lambda node, pods: node == "node3" and is_new(pods, before))
    configure(**interval(7))
    output = failure_of(stack)
    assert not flakes and "wave 1 of 3 (node1) passed." in output
    assert "traffic is NOT back" in output and "the update may not be its cause" in output


def is_new(pods, before):
    return not {pod["metadata"]["uid"] for pod in pods} & set(before.values())


def test_a_node_that_goes_silent_after_its_update_fails_the_rollout(api, nodes, stack, configure):
    before = pods_by_node(api, AGENT)
    configure(**interval(8), rollout={"soakSeconds": 600})
    run = stack.start("up")
    wait_for("the first wave", lambda: run.process.require_running() or restarted(api, AGENT, before))
    nodes.set_reachable("node1", False)
    result = run.wait()
    nodes.set_reachable("node1", True)

    assert not result.ok and "node-alive on node1 (the node went silent after its update)" in result.output
    assert restarted(api, AGENT, before) == ["node1"]


def test_an_operator_that_cannot_start_is_undone_before_any_agent_stops(api, nodes, stack, configure):
    image = "example.com/operator-generic:v1.18.17"
    nodes.lack_image(image)
    history = History(api)
    configure(images={"ciliumOperator": image})
    assert "step image on" in failure_of(stack)
    assert history.stops() == []

    before, history = cilium_options(api), History(api)
    nodes.hold("cilium-operator")
    configure(**DENY, rollout={"timeoutSeconds": 5})
    assert "Deployment kube-system/cilium-operator failed at the step pod-ready" in failure_of(stack)
    assert cilium_options(api) == before and {name for name, _ in history.stops()} == {"cilium-operator"}


def test_an_appended_range_that_is_in_use_stops_the_undo(api, nodes, stack, configure):
    new_agents_fail(api, nodes, "small-packets")
    block = {"apiVersion": "cilium.io/v2", "kind": "CiliumNode", "metadata": {"name": "node9"}}
    api.create(path("ciliumnodes"), block | {"spec": {"ipam": {"podCIDRs": ["10.40.0.0/24"]}}})
    configure(podCidr=["10.20.0.0/14", "10.40.0.0/16"])

    assert "not undone, since the guard refuses the way back: podCidr" in failure_of(stack)
    assert "10.40.0.0/16" in cilium_options(api)["cluster-pool-ipv4-cidr"]
    api.delete(path("ciliumnodes", "node9"))


def said(text):
    return lambda _, run: text in run.process.output()


MOMENTS = {
    "while probing before the first write": lambda api, _: leftovers(api),
    "once the workloads are held": lambda api, _: "cilium" in held(api),
    "during the operator's update": lambda api, _: held(api) == ["cilium", "coredns"],
    "in the second wave": said("cilium: wave 2 of 3: restarting"),
    "while CoreDNS is on trial": lambda api, _: api.items(path("pods"), f"k8s-app=coredns,{constants.PROBE_LABEL}"),
}


def test_killed_at_each_step_the_next_up_finishes(api, plane, nodes, stack, configure, capsys):
    for number, (moment, has_come) in enumerate(MOMENTS.items()):
        ttl = 11 + number
        configure(**interval(ttl), coredns={"cache": {"ttlSeconds": ttl}})
        history = History(api)
        kill_when(stack, moment, lambda run, has_come=has_come: has_come(api, run))
        if held(api):
            assert any("run `pulumi cancel" in text for text in command(capsys, plane, "status")[1]["problems"])

        stack.up()

        assert [node for name, node in history.stops() if name == "cilium"] == NODES, moment
        assert history.fewest_ready(AGENT) >= 2 and history.fewest_ready("coredns") >= 2, moment
        assert f"cache {ttl}" in api.get(path("configmaps", "coredns"))["data"]["Corefile"]
        assert held(api) == [] and api.get(COREDNS)["status"]["updatedReplicas"] == 2
    assert stack.up().changes == {}
    wait_for("the killed runs' probes to expire", lambda: not leftovers(api))


@pytest.mark.parametrize("moment", ["wave 1 of 3: restarting", "going back on node1"])
def test_what_a_killed_bad_update_broke_is_no_excuse_for_the_next(api, nodes, stack, configure, moment):
    before = pods_by_node(api, AGENT)
    new_agents_fail(api, nodes, "large-packets")
    configure(**DENY)
    kill_when(stack, moment, lambda run: moment in run.process.output() and restarted(api, AGENT, before))

    assert "step large-packets on node1" in failure_of(stack)
    assert restarted(api, AGENT, before) == ["node1"] and cilium_options(api)["enable-policy"] == "default"


@pytest.mark.parametrize("verify", ["auto", "off"])
def test_reverting_after_ctrl_c_takes_the_agents_back(api, nodes, stack, configure, verify):
    before = api.get(AGENTS)["spec"]["template"]
    configure(cilium={"version": "1.18.16"}, rollout={"verify": verify})
    nodes.hold("cilium")
    run = stack.start("up")
    wait_for("an agent of the new version", lambda: any("1.18.16" in json.dumps(pod["spec"]) for pod in agents(api)))
    os.kill(run.process.pid, signal.SIGINT)
    assert not run.wait().ok
    nodes.release()

    configure(rollout={"verify": verify})
    stack.up()
    assert api.get(AGENTS)["spec"]["template"] == before
    assert not any("1.18.16" in json.dumps(pod["spec"]) for pod in agents(api))


def test_a_plain_update_releases_an_earlier_hold(api, nodes, stack, configure):
    new_agents_fail(api, nodes, "small-packets")
    changed = DENY | {"coredns": {"cache": {"ttlSeconds": 9}}}
    configure(**changed, rollout={"rollback": False})
    failure_of(stack)
    assert held(api) == ["cilium", "coredns"]

    configure(**changed, rollout={"verify": "off"})
    assert "Probing" not in stack.up().output
    assert held(api) == []
    wait_for("every agent", lambda: {pod["metadata"]["annotations"][HASH] for pod in agents(api)} == {agent_hash(api)})
    wait_for("them to be ready", lambda: api.get(AGENTS)["status"]["numberReady"] == 3)


def test_where_no_probe_can_run_auto_warns_and_required_refuses(api, nodes, stack, configure):
    nodes.lack_image("example.com/python:3")
    before, of_killed_runs = objects(api), set(leftovers(api))
    configure(**interval(9), images={"python": "example.com/python:3"}, rollout={"verify": "required"})
    assert "rollout.verify: is required, but no probe starts: cannot pull example.com/python:3" in failure_of(stack)
    assert objects(api) == before and set(leftovers(api)) <= of_killed_runs

    # A namespace that admits nothing new of this kind.
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "none", "namespace": "kube-system"}}
    url = api.path_of(api.apply(quota | {"spec": {"hard": {"count/jobs.batch": "0"}}}))
    pods = pods_by_node(api, AGENT)
    configure(**interval(9))
    output = stack.up().output
    api.delete(url)
    assert "plain rolling one, with no proof and no undo, since the API server refuses a probe" in output
    assert restarted(api, AGENT, pods) == NODES


def test_check_without_the_right_to_start_pods_passes_nothing(api, plane, tmp_path, capsys):
    api.kubectl("create", "clusterrole", "reader", "--verb=get,list", "--resource=nodes,configmaps")
    api.kubectl("create", "clusterrolebinding", "reader", "--clusterrole=reader", "--user=reader")
    reader = plane.write_kubeconfig(tmp_path / "kubeconfig", user="reader", groups=[])

    status, report = command(capsys, plane, "check", kubeconfig=reader)

    results = [result for node in report["nodes"] for result in node["steps"].values()]
    assert status == 1 and {result["state"] for result in results} == {"not-run"}
    assert "may not create pods" in results[0]["causes"][0]


@pytest.mark.parametrize("how", ["transformation", "transform"])
def test_an_image_that_the_program_swaps_is_the_one_that_is_pulled(api, nodes, stack, configure, how):
    nodes.lack_image("mirror.example.com/typo")
    history = History(api)
    configure({"image": "mirror.example.com/typo", "imageBy": how})
    assert "cannot pull mirror.example.com/typo" in failure_of(stack)
    assert history.stops() == []

    nodes.release()
    assert "kube-proxy: wave 3 of 3 (node3) passed" in stack.up().output
    again = stack.up()
    assert again.changes == {} and "Probing" not in again.output


def test_depending_on_a_workload_lasts_until_its_rollout_ends(stack, configure):
    configure({"dependent": True}, **interval(10))
    output = stack.up().output
    assert output.index("cilium: wave 3 of 3 (node3) passed") < output.index("my-app creat")


def test_old_coredns_pods_never_see_a_corefile_that_fails_its_trial(api, nodes, stack, configure):
    corefile, history = api.get(path("configmaps", "coredns"))["data"], History(api)
    nodes.fail_step("stub-dns", lambda *_: True)
    configure(coredns={"stubZones": {"corp": ["192.0.2.1"]}}, rollout={"rollback": False})

    assert "coredns: a pod on trial FAILED: stub-dns" in failure_of(stack)
    assert api.get(path("configmaps", "coredns"))["data"] == corefile and history.stops() == []
    on_trial = [pods for pods in history if any(pod["spec"].get("readinessGates") for pod in pods)]
    assert on_trial and not any(is_ready(pod) for pods in on_trial for pod in pods if pod["spec"].get("readinessGates"))


def test_a_webhook_that_never_answers_is_no_outage(api, stack, configure):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hook = {
            "name": "silent.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,
            "clientConfig": {"url": f"https://127.0.0.1:{silent.getsockname()[1]}"},
            "objectSelector": {"matchExpressions": [{"key": constants.PROBE_LABEL, "operator": "Exists"}]},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
        }
        kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
        url = api.path_of(api.apply(kind | {"metadata": {"name": "silent"}, "webhooks": [hook]}))
        configure(**interval(9), rollout={"verify": "required"})
        output = failure_of(stack)
        api.delete(url)
    assert "is required, but the API server refuses a probe" in output
