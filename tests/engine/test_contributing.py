"""docs/contributing.md: its patches, applied to a copy of the source, do what the page says."""

import json
import os
import re
import subprocess
import sys

import pytest
import yaml

from sandbox import REPOSITORY
from sandbox.api import path
from sandbox.processes import run
from sandbox.stack import Stack
from tests.engine.changes import refusal
from tests.engine.working_tree import copy_working_tree
from tests.support import NO_MONITORS

AUTOSCALER = path("deployments", "dns-autoscaler")


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = copy_working_tree(tmp_path_factory.mktemp("tree"))
    patch = "".join(re.findall(r"```diff\n(.*?)```", (REPOSITORY / "docs/contributing.md").read_text(), re.DOTALL))
    # The page leaves out line numbers, which git can work out.
    patch = re.sub(r"(/dev/null\n.*\n)@@ @@", r"\1@@ -0,0 +1 @@", patch).replace("@@ @@", "@@ -9 +9 @@")
    for one_file in re.split(r"^(?=--- )", patch, flags=re.MULTILINE)[1:]:
        subprocess.run(["git", "apply", "--recount"], input=one_file, text=True, cwd=tree, check=True)
    run([sys.executable, "-m", "sandbox.generate"], cwd=tree, env=os.environ | {"PYTHONPATH": str(tree)})
    return tree


@pytest.fixture
def eyewall(tree, tmp_path):
    def call(*words, **files):
        for name, content in files.items():
            (tmp_path / name).write_text(json.dumps(content))
        command = [sys.executable, "-m", "eyewall.cli.main", *words, *files]
        env = os.environ | {"PYTHONPATH": str(tree)}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return call


def cilium(**settings):
    return {"apiserver": {"host": "api.example.com"}, "cilium": settings}


def test_the_setting_is_written_converted_and_judged_and_its_raw_key_still_works(eyewall, tree):
    raw = {"extraConfig": {"enable-sctp": True}}
    assert eyewall("diff", old=cilium(**raw), new=cilium(sctp=True)).stdout == "No object changes.\n"
    assert (
        "cilium.sctp: changes from true to false. Open SCTP" in eyewall("diff", old=cilium(**raw), new=cilium()).stderr
    )
    assert eyewall("validate", both=cilium(sctp=True, **raw)).returncode == 0
    assert 'while cilium.sctp makes it "false"' in eyewall("validate", both=cilium(sctp=False, **raw)).stderr
    converted = eyewall("convert", "--from=helm", values={"sctp": {"enabled": True}, "ipam": {"mode": "kubernetes"}})
    assert yaml.safe_load(converted.stdout)["config"]["eyewall:cilium"]["sctp"] is True
    assert "    sctp: bool | None\n" in (tree / "config/typed.py").read_text()


def test_the_add_on_is_installed_protected_and_handed_over(api, nodes, plane, base_settings, tree, tmp_path):
    stack = Stack(tmp_path, plane.kubeconfig, program=tree, env={"PYTHONPATH": str(tree)})
    settings = base_settings | NO_MONITORS | {"protect": "all"}
    stack.configure(settings | {"dnsAutoscaler": {"enable": True}})
    stack.up()
    uid = api.get(AUTOSCALER)["metadata"]["uid"]

    stack.configure(settings)
    assert "removes dnsAutoscaler, which `protect: all` keeps" in refusal(api, stack.up)
    stack.configure(settings | {"dnsAutoscaler": {"external": True}})
    assert "hands the DNS autoscaler over" in stack.up().output
    assert api.get(AUTOSCALER)["metadata"]["uid"] == uid
    stack.configure(settings | {"dnsAutoscaler": {"enable": True}})
    assert "Someone else owns ServiceAccount kube-system/dns-autoscaler" in refusal(api, stack.up)
