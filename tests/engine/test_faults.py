"""Things go wrong around a real `pulumi up`. No object may be lost, and the recovery in docs/recovery.md must work.

The first test installs the network, and each later one starts from a finished update.
"""

import contextlib
import json

import pytest

from eyewall.cli.main import main
from eyewall.config.names import TYPHOON
from sandbox import SandboxError
from sandbox.api import path
from sandbox.detectors import pod_name, pod_token
from sandbox.stack import NAME
from sandbox.waiting import wait_for
from tests.engine.changes import AGENTS, OPERATOR
from tests.engine.detector_leases import write_heartbeat_and_roster
from tests.installs import typhoon
from tests.installs.checks import differing_fields, objects_in_state, provider_upserts
from tests.support import QUIET, load_balancer

IMPATIENT = {"rollout": {"timeoutSeconds": 10, "soakSeconds": 0}}


@pytest.fixture(scope="module")
def settings(base_settings):
    return base_settings | {"protect": "cni", "monitors": QUIET}


@pytest.fixture
def installed(api, nodes, stack, settings):
    """The UID of each object, by its path. A test removes those that it deletes itself."""
    stack.configure(settings)
    if not api.find(path("deployments", "coredns")):
        stack.up()
    uids = {url: api.get(url)["metadata"]["uid"] for url in map(api.path_of, objects_in_state(stack))}
    yield uids
    nodes.release()
    assert {url: api.get(url)["metadata"]["uid"] for url in uids} == uids
    assert differing_fields(api, stack) == {}
    assert set(uids) <= set(map(api.path_of, objects_in_state(stack)))
    assert is_rolled_out(api)


def with_cilium_change(settings, interval):
    return settings | {"cilium": {"extraConfig": {"nodes-gc-interval": interval}}}


def template(api, url):
    return api.get(url)["spec"]["template"]


def is_rolled_out(api):
    agents = api.get(AGENTS)
    counts = (agents["status"].get(key) for key in ("numberReady", "updatedNumberScheduled"))
    return agents["status"]["observedGeneration"] == agents["metadata"]["generation"] and set(counts) == {2}


def kill_when(stack, what, probe):
    run = stack.start("up")
    try:
        wait_for(what, lambda: run.process.require_running() or probe(), timeout=600)
    finally:
        run.kill()


def recover_from_a_kill(stack):
    stack.pulumi("cancel", "--yes")
    return stack.up(preview=True)


def test_a_killed_install(api, nodes, stack, settings):
    # The provider then waits inside its create, which is the moment that the state knows nothing of.
    stack.configure(settings | {"rollout": {"verify": "off"}})
    nodes.hold("cilium")
    kill_when(stack, "the agents' DaemonSet", lambda: api.find(AGENTS))
    nodes.release()
    unrecorded = api.get(AGENTS)["metadata"]["uid"]
    assert AGENTS not in map(api.path_of, objects_in_state(stack))

    recovery = recover_from_a_kill(stack)
    assert set(recovery.changes) <= {"create", "update"}
    # A released provider fails with AlreadyExists otherwise. The one built for these tests would not.
    assert provider_upserts(stack)
    assert "takes over DaemonSet kube-system/cilium, which an interrupted run created" in recovery.output
    assert api.get(AGENTS)["metadata"]["uid"] == unrecorded
    assert is_rolled_out(api)

    stack.up()
    assert not provider_upserts(stack)
    # Pulumi keeps these, and only warns of them.
    assert {each["type"] for each in stack.state()["pending_operations"]} == {"creating"}


def test_a_killed_update_that_is_then_taken_back(api, nodes, stack, settings, installed):
    before = template(api, AGENTS)
    stack.configure(with_cilium_change(settings, "6m"))
    nodes.hold("cilium")
    kill_when(stack, "the agents' update", lambda: template(api, AGENTS) != before)
    nodes.release()

    stack.configure(settings)
    recover_from_a_kill(stack)
    assert template(api, AGENTS) == before
    assert api.get(AGENTS)["spec"]["updateStrategy"]["type"] == "RollingUpdate"
    assert not provider_upserts(stack)


def test_a_killed_toggle_that_is_then_taken_back(plane, api, nodes, stack, settings, installed):
    detector = path("daemonsets", TYPHOON.dns_detector.name)
    stack.configure(settings | {"monitors": QUIET | {"dns": {"enable": True}}})
    nodes.hold(TYPHOON.dns_detector.name)
    kill_when(stack, "the detector's DaemonSet", lambda: api.find(detector))
    nodes.release()
    assert detector not in map(api.path_of, objects_in_state(stack))
    leases = write_heartbeat_and_roster(plane, pod_token(api, "node1"), "node1")
    api.delete(path("pods", pod_name("node1")))

    stack.configure(settings)
    assert f"deletes DaemonSet kube-system/{TYPHOON.dns_detector.name}" in recover_from_a_kill(stack).output
    assert not api.find(detector) and not api.find(path("serviceaccounts", TYPHOON.dns_detector.name))
    assert not api.find(path("ciliumnetworkpolicies", TYPHOON.dns_detector.name))
    wait_for("Kubernetes to delete the detectors' Leases", lambda: not any(map(api.find, leases)))


@contextlib.contextmanager
def outage(plane):
    plane.stop_apiserver()
    try:
        yield
    finally:
        plane.start_apiserver()


def test_the_api_server_goes_down_midway(api, plane, nodes, stack, settings, installed):
    before = template(api, OPERATOR)
    changed = with_cilium_change(settings, "7m")
    stack.configure(changed | IMPATIENT)
    nodes.hold("cilium-operator")
    run = stack.start("up")
    wait_for("the operator's update", lambda: template(api, OPERATOR) != before, timeout=600)
    # The wait usually runs out. If the provider had yet to start its watches, it stays until the server is back.
    with outage(plane), contextlib.suppress(SandboxError):
        wait_for("the update to fail", lambda: not run.process.running, timeout=15)
    assert not run.wait().ok
    with outage(plane):
        assert not stack.refresh(check=False).ok
        assert not stack.up(check=False).ok
    nodes.release()

    stack.configure(changed)
    assert set(stack.up().changes) == {"update"}
    assert api.get(path("configmaps", "cilium"))["data"]["nodes-gc-interval"] == "7m"


def test_a_plain_rollout_never_becomes_ready(api, nodes, stack, settings, installed):
    before = template(api, AGENTS)
    stack.configure(with_cilium_change(settings, "8m") | {"rollout": {"timeoutSeconds": 10, "verify": "off"}})
    nodes.hold("cilium-operator")
    assert not stack.up(check=False).ok
    assert template(api, AGENTS) == before

    nodes.release()
    nodes.hold("cilium")
    wait_for("the operator", lambda: api.get(OPERATOR)["status"].get("unavailableReplicas") is None)
    assert not stack.up(check=False).ok
    assert template(api, AGENTS) != before
    assert not stack.up(check=False).ok
    assert api.get(AGENTS)["status"]["numberReady"] == 1

    stack.configure(settings)
    stuck = template(api, AGENTS)
    run = stack.start("up")
    wait_for("the way back", lambda: run.process.require_running() or template(api, AGENTS) != stuck, timeout=600)
    nodes.release()
    assert set(run.wait(check=True).changes) == {"update"}


def test_objects_are_edited_and_deleted_by_hand(api, stack, installed):
    before = template(api, AGENTS)
    api.kubectl("-n", "kube-system", "patch", "configmap/cilium", "-p", json.dumps({"data": {"debug": "true"}}))
    api.kubectl("-n", "kube-system", "set", "image", "daemonset/cilium", "cilium-agent=example.com/cilium:patched")
    api.kubectl("-n", "kube-system", "scale", "deployment/coredns", "--replicas=1")
    api.patch(path("clusterroles", "cilium-agent"), {"rules": []})
    deleted = [path("services", "coredns"), path("configmaps", "in-cluster"), OPERATOR]
    for url in deleted:
        api.delete(url)
        del installed[url]

    stack.refresh()
    assert stack.up(preview=True).changes == {"create": 3, "update": 4}
    assert template(api, AGENTS) == before
    assert api.get(path("configmaps", "cilium"))["data"]["debug"] == "false"
    assert api.get(path("services", "coredns"))["spec"]["clusterIP"] == typhoon.DNS_ADDRESS


def test_the_server_moves_behind_a_load_balancer(plane, stack, settings, installed, tmp_path):
    with load_balancer(plane.host, plane.port) as (port, connections):
        moved = plane.write_kubeconfig(tmp_path / "kubeconfig", server=f"https://localhost:{port}")
        stack.configure(settings | {"kubernetes:kubeconfig": moved.read_text(), "protect": "none"})
        assert set(stack.up(preview=True).changes) == {"update"}
        assert connections
    # And back, with the address in the state gone for good.
    stack.configure(settings)
    assert set(stack.up().changes) == {"update"}


def test_credentials_are_rotated(api, plane, stack, settings, installed, tmp_path):
    def issue(name):
        for each in typhoon.account(name, "cluster-admin"):
            api.apply(each)
        return {"kubernetes:kubeconfig": plane.token_kubeconfig(tmp_path / name, "kube-system", name).read_text()}

    old, scaled = issue("last-year"), settings | {"coredns": {"replicas": 3}}
    stack.configure(settings | old)
    stack.up()
    api.delete(path("clusterrolebindings", "last-year"))
    api.delete(path("serviceaccounts", "last-year"))
    stack.configure(scaled | old)
    assert not stack.up(check=False).ok

    stack.configure(scaled | issue("this-year"))
    # A refresh does not run the program, so it still has the old credentials.
    assert not stack.refresh(check=False).ok
    assert set(stack.up().changes) == {"update"}
    assert api.get(path("deployments", "coredns"))["spec"]["replicas"] == 3


def test_the_state_is_lost(stack, installed):
    stack.pulumi("stack", "rm", "--force", "--preserve-config", "--yes")
    stack.pulumi("stack", "init", NAME)
    assert "not from this stack" in stack.up(check=False).output

    assert main(["adopt", str(stack.file), "--yes"]) == 0
    assert set(stack.up().changes) == {"create"}
    assert provider_upserts(stack)
