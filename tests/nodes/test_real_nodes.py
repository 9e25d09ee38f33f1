"""The nodes themselves: they leave the machine alone, and go away."""

import errno
import os
import socket
from pathlib import Path

import pytest

from sandbox import SandboxError
from sandbox.nodes.hub import OUTSIDE_ADDRESS, Hub


@pytest.fixture(scope="module")
def cluster_options():
    return {"nodes": 1}


def test_the_hub_has_no_way_out(cluster):
    assert {name for _, name in socket.if_nameindex()} == {"lo", "hub", "node1"}
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        assert probe.connect_ex((OUTSIDE_ADDRESS, 53)) == errno.ENETUNREACH


def test_a_node_keeps_its_files_and_kernel_settings_to_itself(cluster):
    node = cluster.nodes[0]
    for folder in ("/etc", "/usr", "/opt", "/run", "/var/lib", "/var/log"):
        node.write(f"{folder}/written-by-a-node", "text")
        assert not Path(folder, "written-by-a-node").exists()
    # What the kubelet set is a plain file, and the rest cannot be written.
    assert node.run("cat", "/proc/sys/kernel/panic").strip() == "10"
    assert node.run("stat", "--file-system", "--format=%T", "/proc/sys/kernel/panic").strip() != "proc"
    for tree in ("kernel", "vm", "fs"):
        assert node.run("findmnt", "--noheadings", "--output=VFS-OPTIONS", f"/proc/sys/{tree}").startswith("ro,")


def test_a_node_leaves_nothing_behind(tmp_path):
    def cgroups():
        return {folder for folder, _, _ in os.walk("/sys/fs/cgroup") if f"eyewall-node-{os.getpid()}-" in folder}

    before = cgroups()
    with Hub(tmp_path) as hub:
        node = hub.add_node()
        assert cgroups() > before
        with pytest.raises(SandboxError, match="status 3"):
            node.run("sh", "-c", "exit 3")
    assert not Path("/proc", str(node.pid)).exists()
    assert cgroups() <= before
    assert not (node.directory / "root").exists()
