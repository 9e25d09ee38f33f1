"""A staged rollout over 100 simulated nodes: its waves, and nodes that are gone or silent. The tests run in order."""

import re

import pytest

from eyewall.config import constants
from sandbox.api import path
from sandbox.simulated_nodes import SimulatedNodes
from sandbox.waiting import wait_for
from tests.rollouts import History, held, pods_by_node, restarted
from tests.support import NO_MONITORS

# Six kinds beside the commonest. The last two are too rare for a node of their own.
KERNELS = {
    f"6.{kind}": range(start, start + size)
    for kind, (start, size) in enumerate([(50, 9), (60, 8), (70, 7), (80, 6), (90, 2), (95, 1)])
}


@pytest.fixture(scope="module")
def nodes(api):
    with SimulatedNodes(api, 100) as nodes:
        for kernel, numbers in KERNELS.items():
            for number in numbers:
                api.patch(path("nodes", f"node{number}/status"), {"status": {"nodeInfo": {"kernelVersion": kernel}}})
        yield nodes


@pytest.fixture(scope="module")
def configure(stack, base_settings):
    fixed = base_settings | NO_MONITORS | {"networking": "flannel", "kubeProxy": {"external": True}}
    return lambda pace, **settings: stack.configure(
        fixed | settings | {"rollout": base_settings["rollout"] | {"maxUnavailable": pace}}
    )


@pytest.fixture(scope="module", autouse=True)
def installed(stack, configure):
    configure(1)
    stack.up()


def waves_in(output):
    """The size of each, and its first nodes."""
    lines = dict(re.findall(r"wave (\d+) of \d+: restarting on (.*)\.", output)).values()
    return [(line.count("node") + int((re.findall(r"(\d+) more", line) or [0])[0]), line) for line in lines]


def test_one_node_then_one_of_each_kind_then_the_users_pace(api, nodes, stack, configure):
    nodes.set_reachable("node98", False)
    before, history = pods_by_node(api, "flannel"), History(api)
    configure("30%", flannel={"mtu": 1400})
    run = stack.start("up")
    wait_for("the first wave", lambda: run.process.require_running() or restarted(api, "flannel", before))
    api.delete(path("nodes", "node96"))
    output = run.wait(check=True).output

    waves = waves_in(output)
    assert waves[:2] == [(1, "node1"), (4, "node50, node60, node70, node80")]
    assert [size for size, _ in waves[2:]] == [30, 30, 29, 4]
    assert "skips node96" in output and "unproven" not in output.lower()
    assert set(before) - set(restarted(api, "flannel", before)) == {"node96", "node98"}
    assert history.fewest_ready("flannel") >= 98 - 30
    probers = [pod for pod in history.created() if constants.PROBE_LABEL in pod["metadata"]["labels"]]
    # One for each node before and one after, and a few for each wave.
    assert 2 * 98 < len(probers) < 2 * 98 + 6 * len(waves)
    assert held(api) == []


def test_a_change_that_splits_the_cluster_keeps_the_users_pace(api, nodes, stack, configure):
    before = pods_by_node(api, "flannel")
    # CoreDNS may run on a node that is not updated yet.
    nodes.fail_step("cluster-dns", lambda *_: 0 < len(restarted(api, "flannel", before)) <= 50)
    history = History(api)
    configure(50, flannel={"mtu": 1400, "tunnelPort": 4789}, allowChanges=["flannel.tunnelPort"])
    output = stack.up().output

    assert [size for size, _ in waves_in(output)] == [50, 48]
    # No prober was given a peer with the old port.
    stopped, responders = set(), {}
    for kind, pod in history.events():
        node, labels = pod["spec"].get("nodeName"), pod["metadata"]["labels"]
        if labels.get("k8s-app") == "flannel" and kind == "DELETED":
            stopped.add(node)
        elif "eyewall.io/responder" in labels and "podIP" in pod["status"]:
            responders[pod["status"]["podIP"]] = node
        elif (
            stopped and kind == "ADDED" and '"steps"' in (task := "".join(pod["spec"]["containers"][0].get("args", "")))
        ):
            peers = {peer for address, peer in responders.items() if f'"{address}"' in task}
            assert peers and peers <= stopped
