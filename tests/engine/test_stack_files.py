"""The commands see the settings that the real `pulumi` hands to the program."""

import json

import pytest

from eyewall.cli import files
from sandbox.stack import Stack

PROJECT = """\
name: eyewall
runtime: python
config:
  maxNodes: {default: 7}
  clusterName: from-the-project
  coredns: {value: {replicas: 5, upstreams: [192.0.2.53]}}
"""
PROGRAM = """\
import pulumi
from eyewall.components import program

pulumi.export("settings", program.read_stack()[0].model_dump_json())
"""
WRITTEN = """\
x-range: &range 10.8.0.0/16
config:
  eyewall:apiserver: {host: api.example.com}
  eyewall:podCidr: [*range]
  eyewall:maxNodes: 12
  eyewall:registry:
  eyewall:coredns: {replicas: "3"}
  eyewall:cilium:
    kubeProxyReplacement: off
    nativeRoutingCidr: *range
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    program = tmp_path_factory.mktemp("program")
    (program / "Pulumi.yaml").write_text(PROJECT)
    (program / "__main__.py").write_text(PROGRAM)
    stack = Stack(tmp_path_factory.mktemp("stack"), program=program)
    [salt] = [line for line in stack.file.read_text().splitlines() if line.startswith("encryptionsalt")]
    stack.file.write_text(f"{salt}\n{WRITTEN}")
    return stack


def test_file_listing_and_program_agree(stack, tmp_path):
    from_file = files.load_config(stack.file)
    listing = tmp_path / "listing.json"
    listing.write_text(stack.pulumi("config", "--json"))
    stack.up()
    assert json.loads(stack.outputs()["settings"]) == from_file.model_dump(mode="json")
    assert files.load_config(listing) == from_file
    assert (from_file.cluster_name, from_file.max_nodes, from_file.kube_proxy_replacement) == (
        "from-the-project",
        12,
        "off",
    )
