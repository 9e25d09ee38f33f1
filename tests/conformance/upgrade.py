"""From 1.18 through 1.19 to 1.20 with `pulumi up`. It needs a third build, so it runs only when named."""

from sandbox.api import path
from sandbox.cilium import images, programs
from sandbox.nodes.images import pause
from sandbox.waiting import wait_for
from tests.conformance.installation import (
    complaints,
    container_statuses,
    installation,
    invalid_resources,
    log_of,
)
from tests.support import is_ready

FIRST, *LATER = map(programs.pinned, ("1.18", "1.19", "1.20"))


def _start_a_users_pod(api, node):
    spec = {"nodeName": node.name, "containers": [{"name": "idle", "image": pause().reference}]}
    api.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": node.name}, "spec": spec})
    wait_for("a user's pod", lambda: is_ready(api.get(path("pods", node.name, "default"))))


def _what_must_stay(api):
    workloads = [found for plural in ("daemonsets", "deployments", "services") for found in api.items(path(plural))]
    # These read the version, so they are meant to restart: agents, operator and the service-map monitor.
    pods = [pod for pod in api.items(path("pods", namespace=None)) if not pod["metadata"]["name"].startswith("cilium-")]
    return {
        "workloads": {found["metadata"]["uid"]: found["metadata"]["name"] for found in workloads},
        "other pods": {pod["metadata"]["uid"]: pod["metadata"]["name"] for pod in pods},
        "pod ranges": {
            node["metadata"]["name"]: node["spec"]["ipam"]["podCIDRs"] for node in api.items(path("ciliumnodes"))
        },
    }


def test_each_upgrade_keeps_workloads_and_pod_ranges(tmp_path):
    for version in LATER:
        programs.build(version)
    with installation(tmp_path, FIRST) as installed:
        api = installed.api
        for node in installed.cluster.nodes:
            _start_a_users_pod(api, node)
        before = _what_must_stay(api)
        assert len(before["pod ranges"]) == 2
        for version in LATER:
            images.load(installed.cluster, version)
            # Hybrid mode loses features in 1.19, so the guard asks for consent to that step.
            consent = {"allowChanges": [f"cilium.version={version}"]} if version.startswith("1.19.") else {}
            installed.stack.configure({**installed.settings, "cilium": {"version": version}, **consent})
            assert set(installed.stack.up().changes) <= {"update", "create"}
            assert _what_must_stay(api) == before
            for pod in installed.agents() + installed.operators():
                assert is_ready(pod)
                assert not any(status["restartCount"] for status in container_statuses(pod))
                assert version in log_of(api, pod)
                assert complaints(log_of(api, pod)) == []
            assert invalid_resources(api) == {}
