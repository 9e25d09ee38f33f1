"""A stack that an earlier commit installed keeps working with the working tree, and across Python versions."""

import os
import sys

import pytest

from sandbox import REPOSITORY, SandboxError
from sandbox.api import path
from sandbox.other_python import other_python
from sandbox.processes import run
from sandbox.stack import Stack
from tests.installs.checks import differing_fields, objects_in_state

# Users' stacks are this old. Move it only to give up supporting their state.
EARLIER_COMMIT = "6e2a311fb7bfb98c3834fc692c9f8e4b01f41f99"
OVERRIDE = "EYEWALL_UPGRADE_FROM"

EVERYTHING = {
    "cilium": {"version": "1.18.17", "hubble": {"relay": {"enable": True}}},
    "bootstrap": {"enable": True, "etcdServers": ["etcd.example.com"]},
}
FLANNEL = {"networking": "flannel"}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    commit = os.environ.get(OVERRIDE) or EARLIER_COMMIT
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


@pytest.fixture
def stack(plane, nodes, tmp_path):
    return Stack(tmp_path, plane.kubeconfig)


def switch(stack, tree, python):
    """Run the program, and the process that loads the guard and the keys from the state, from `tree`."""
    stack.program, stack.python, stack.env = tree, python, {"PYTHONPATH": str(tree)}
    where = "import os, eyewall.components as c; print(os.path.realpath(c.__file__))"
    assert run([python, "-c", where], cwd=stack.directory, env=stack.environment()).startswith(str(tree.resolve()))


def assert_nothing_is_replaced(result):
    assert set(result.changes) <= {"create", "update"}
    assert any(step.op == "same" for step in result.steps)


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
    assert_nothing_is_replaced(stack.preview())
    stack.config_set("podCidr", "10.24.0.0/14")
    assert "changes from 10.20.0.0/14 to 10.24.0.0/14" in stack.preview(check=False).output
    stack.configure(base_settings | EVERYTHING)

    assert_nothing_is_replaced(stack.up())
    assert {url: api.get(url)["metadata"]["uid"] for url in uids} == uids
    assert {name: api.get(path("secrets", name))["data"] for name in secrets} == secrets
    assert differing_fields(api, stack) == {}

    switch(stack, REPOSITORY, other_python())
    assert stack.preview().changes == {}
    destroy(api, stack)


def test_state_from_an_earlier_commit_on_another_python_previews_and_destroys(earlier, api, stack, base_settings):
    switch(stack, earlier, other_python())
    stack.configure(base_settings | EVERYTHING | FLANNEL | {"cilium": {}})
    stack.up()

    switch(stack, REPOSITORY, sys.executable)
    assert_nothing_is_replaced(stack.preview())
    destroy(api, stack)
