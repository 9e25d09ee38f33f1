"""A first `up` on a cluster that has no nodes yet."""

from sandbox.api import path
from sandbox.stack import Stack


def test_without_waiting_a_cluster_needs_no_nodes(api, plane, base_settings, tmp_path):
    stack = Stack(tmp_path, plane.kubeconfig)
    stack.configure(base_settings | {"wait": False})
    stack.up()

    daemon_sets = {each["metadata"]["name"]: each["status"]["numberReady"] for each in api.items(path("daemonsets"))}
    deployments = api.items(path("deployments"))
    ready = daemon_sets | {each["metadata"]["name"]: each["status"].get("readyReplicas", 0) for each in deployments}
    assert {"cilium", "cilium-operator", "kube-proxy", "coredns"} <= ready.keys()
    assert not any(ready.values())
    assert stack.up().changes == {}
