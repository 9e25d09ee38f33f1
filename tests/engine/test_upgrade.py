"""A stack that an earlier commit installed keeps working with the working tree, and across Python versions."""

import os
import sys

import pytest

from eyewall.config.names import TYPHOON
from sandbox import REPOSITORY, SandboxError
from sandbox.api import path
from sandbox.other_python import other_python
from sandbox.processes import run
from sandbox.stack import Stack
from tests.engine import transformed
from tests.engine.changes import AGENTS, COREDNS, refusal
from tests.installs.checks import differing_fields, objects_in_state
from tests.rollouts import History
from tests.support import NO_MONITORS, NO_SOAK

# The first release, so users' stacks are this old. Move it only to give up supporting their state.
EARLIER_COMMIT = "f9e3d73277a74482cea1bf53993d680595c63c10"
OVERRIDE = "EYEWALL_UPGRADE_FROM"

EVERYTHING = {
    "cilium": {"version": "1.18.17", "hubble": {"relay": {"enable": True}}},
    "bootstrap": {"enable": True, "etcdServers": ["etcd.example.com"]},
}
FLANNEL = {"networking": "flannel"}
DETECTOR = TYPHOON.dns_detector.name
NEW_OBJECTS = {
    ("CiliumNetworkPolicy", f"network-{DETECTOR}"),
    ("ValidatingAdmissionPolicy", f"network-{DETECTOR}-lease"),
    ("ValidatingAdmissionPolicyBinding", f"network-{DETECTOR}-lease"),
}


def checkout_of(commit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    archive = folder / ".tree.tar"
    try:
        run(["git", "archive", f"--output={archive}", "--end-of-options", commit], cwd=REPOSITORY)
    except SandboxError as failure:
        pytest.fail(
            f"Commit {commit} is not in this checkout, as in a shallow clone. Run `git fetch --unshallow`, or name "
            f"another commit in {OVERRIDE}.\n{failure}",
            pytrace=False,
        )
    run(["tar", "--extract", f"--file={archive}"], cwd=folder)
    return folder


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    return checkout_of(os.environ.get(OVERRIDE) or EARLIER_COMMIT, tmp_path_factory)


@pytest.fixture(scope="module")
def base_settings(base_settings):
    """The first release knows no soak."""
    return {key: value for key, value in base_settings.items() if key != "rollout"}


@pytest.fixture
def stack(plane, nodes, tmp_path):
    return Stack(tmp_path, plane.kubeconfig)


def switch(stack, tree, python):
    """Run the program, and the process that loads the guard and the keys from the state, from `tree`."""
    stack.program, stack.python, stack.env = tree, python, {"PYTHONPATH": str(tree)}
    where = "import os, eyewall.components as c; print(os.path.realpath(c.__file__))"
    assert run([python, "-c", where], cwd=stack.directory, env=stack.environment()).startswith(str(tree.resolve()))


def assert_only_workloads_and_our_own_records_change(result):
    assert set(result.changes) <= {"update", "create"}
    assert {(step.type.rpartition(":")[2], step.name) for step in result.steps if step.op == "create"} <= NEW_OBJECTS
    monitors = (TYPHOON.dns_detector.name, TYPHOON.service_map.name)
    may_change = {"network", "network-eyewall-rollout", *(f"network-{name}" for name in monitors)}
    updated = (step for step in result.steps if step.op == "update" and not step.type.startswith("kubernetes:apps/"))
    # Roles gain the rights of the neighbouring Cilium releases, and Services state their IP family policy.
    others = (step for step in updated if not step.type.endswith((":ClusterRole", ":Service")))
    assert {step.name for step in others} <= may_change
    assert any(step.op == "same" for step in result.steps)


def assert_the_detectors_rights_grew_after_the_policy_that_narrows_them(api):
    """With one etcd, versions give the order of writes across kinds."""
    binding, role = (
        int(api.get(url)["metadata"]["resourceVersion"])
        for url in (path("validatingadmissionpolicybindings", f"{DETECTOR}-lease"), path("roles", DETECTOR))
    )
    assert binding < role


def destroy(api, stack):
    urls = list(map(api.path_of, objects_in_state(stack)))
    # The keys are always protected.
    stack.pulumi("state", "unprotect", "--all", "--yes")
    stack.destroy()
    assert not stack.state().get("resources")
    assert urls and not any(map(api.find, urls))


def test_the_working_tree_updates_an_earlier_install_in_place(earlier, api, stack, base_settings):
    switch(stack, earlier, sys.executable)
    stack.configure(base_settings | EVERYTHING)
    stack.up()
    uids = {url: api.get(url)["metadata"]["uid"] for url in map(api.path_of, objects_in_state(stack))}
    secrets = {each["metadata"]["name"]: each["data"] for each in api.items(path("secrets"))}
    assert secrets

    switch(stack, REPOSITORY, sys.executable)
    previewed = stack.preview()
    assert_only_workloads_and_our_own_records_change(previewed)
    assert ": changes" not in previewed.output
    stack.config_set("podCidr", "10.24.0.0/14")
    assert "changes from 10.20.0.0/14 to 10.24.0.0/14" in stack.preview(check=False).output
    stack.configure(base_settings | EVERYTHING | NO_SOAK)

    history, updated = History(api), stack.up()
    assert_only_workloads_and_our_own_records_change(updated)
    stops = [stop for stop in history.stops() if stop[0] not in (TYPHOON.dns_detector.name, TYPHOON.service_map.name)]
    if (earlier / "cluster" / "rollout").is_dir():
        assert stops == []
    else:
        # A release without staged rollouts needs one restart, which lets a container keep its settings.
        assert stops == [(name, node) for name in ("kube-proxy", "cilium") for node in ("node1", "node2")]
        assert "cilium: wave 2 of 2 (node2) passed" in updated.output
    assert_the_detectors_rights_grew_after_the_policy_that_narrows_them(api)
    assert {url: api.get(url)["metadata"]["uid"] for url in uids} == uids
    assert {name: api.get(path("secrets", name))["data"] for name in secrets} == secrets
    assert differing_fields(api, stack) == {}
    stack.config_set("cilium.mtu", "1400")
    assert "cilium.routingMode" not in stack.preview("--diff").output
    stack.configure(base_settings | EVERYTHING)

    switch(stack, REPOSITORY, other_python())
    assert stack.preview().changes == {}
    destroy(api, stack)


def test_state_from_an_earlier_commit_on_another_python_previews_and_destroys(earlier, api, stack, base_settings):
    switch(stack, earlier, other_python())
    stack.configure(base_settings | EVERYTHING | FLANNEL | {"cilium": {}})
    stack.up()

    switch(stack, REPOSITORY, sys.executable)
    assert_only_workloads_and_our_own_records_change(stack.preview())
    destroy(api, stack)


def test_a_pod_label_that_the_first_release_put_in_selectors_stays_there(
    api, stack, base_settings, tmp_path, tmp_path_factory
):
    switch(stack, checkout_of(EARLIER_COMMIT, tmp_path_factory), sys.executable)
    stack.program = transformed.program(tmp_path)
    stack.configure({"settings": base_settings | NO_MONITORS, "podLabel": "a"})
    stack.up()
    before = transformed.identities(api)
    assert api.get(AGENTS)["spec"]["selector"]["matchLabels"] == {"k8s-app": "cilium-agent", "team": "a"}

    stack.env = {"PYTHONPATH": str(REPOSITORY)}
    stack.configure({"settings": base_settings | NO_MONITORS | NO_SOAK, "podLabel": "a"})
    assert set(stack.up(preview=True).changes) <= {"update"}
    assert transformed.identities(api) == before

    stack.config_set("podLabel", "b")
    assert "DaemonSet kube-system/cilium selects team=a, and a transformation gives" in refusal(api, stack.up)

    stack.configure({"settings": base_settings | NO_MONITORS})
    assert "keep the label team=a" in stack.up().output
    assert transformed.identities(api) == before
    assert api.get(COREDNS)["spec"]["template"]["metadata"]["labels"]["team"] == "a"
    destroy(api, stack)
