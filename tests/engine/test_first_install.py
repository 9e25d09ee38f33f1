"""A first `up` finishes on clusters where a careless order would wait for ever."""

import contextlib

import pytest

from sandbox.api import path
from sandbox.control_plane import ControlPlane
from sandbox.simulated_nodes import SimulatedNodes
from sandbox.stack import Stack

CONTROL_PLANE_TAINT = {"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}


@pytest.fixture
def install(tmp_path):
    """Run `up` on a new cluster with such nodes, and return the stack and the cluster's API."""
    with contextlib.ExitStack() as cleanup:

        def install(settings, **node_options):
            plane = cleanup.enter_context(ControlPlane(tmp_path / "plane"))
            cleanup.enter_context(SimulatedNodes(plane.api, **node_options))
            stack = Stack(tmp_path / "stack", plane.kubeconfig)
            base = {"apiserver": {"host": plane.url}, "kubernetesVersion": "1.34.3", "rollout": {"timeoutSeconds": 240}}
            stack.configure(base | settings)
            stack.up()
            return stack, plane.api

        yield install


def ready_pods(api):
    daemon_sets = {each["metadata"]["name"]: each["status"]["numberReady"] for each in api.items(path("daemonsets"))}
    deployments = api.items(path("deployments"))
    return daemon_sets | {each["metadata"]["name"]: each["status"].get("readyReplicas", 0) for each in deployments}


def test_cilium_on_a_single_control_plane_node(install):
    _, api = install({}, count=1, taints=[CONTROL_PLANE_TAINT])

    ready = ready_pods(api)
    assert {"cilium": 1, "cilium-operator": 1, "kube-proxy": 1, "coredns": 2}.items() <= ready.items()
    assert all(ready.values())


def test_without_waiting_a_cluster_needs_no_nodes(install):
    stack, api = install({"wait": False}, count=0)

    ready = ready_pods(api)
    assert {"cilium", "cilium-operator", "kube-proxy", "coredns"} <= ready.keys()
    assert not any(ready.values())
    assert stack.up().changes == {}
