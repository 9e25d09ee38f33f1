"""Eyewall as a user gets it: installed by pip, far from the checkout, in a program with a `config.py` of its own."""

import importlib.metadata
import re
import shutil
import subprocess
import sys

import pytest

from sandbox import REPOSITORY
from sandbox.api import path
from sandbox.control_plane import ControlPlane
from sandbox.processes import clean_environment, run
from sandbox.simulated_nodes import SimulatedNodes
from sandbox.stack import Stack
from tests.engine.working_tree import copy_working_tree

OWN_LINES = """
import config
import eyewall

pulumi.export("owner", config.OWNER)
pulumi.export("library", eyewall.__file__)
"""

# mypy must reject exactly the lines that say so.
TYPED_CALLS = """
import ipaddress

import pulumi

from eyewall import testing
from eyewall.components import ClusterNetwork
from eyewall.config import CiliumSettings, CiliumSettingsDict, ClusterConfig, CoreDnsSettings, IpPool, Toleration

ranges: list[str] = ["10.20.0.0/14"]
kept: CiliumSettingsDict = {"mtu": 1400, "loadBalancer": {"mode": "dsr"}}
base = ClusterConfig(pod_cidr=ranges, serviceCidr="10.3.0.0/16", cilium=kept, node_cidrs=[ipaddress.ip_network("::/8")])
ClusterConfig(cilium=CiliumSettings(mtu=1400, hubble={"metrics": ["dns"]}), coredns=CoreDnsSettings(replicas=3))
ClusterConfig(cilium={"ipPools": {"a": {"blocks": "192.0.2.1"}, "b": IpPool(blocks=["192.0.2.2"])}})
ClusterConfig(cilium={"kube_proxy_replacement": True, "extraConfig": {"debug": True, "a": 1}, "apiServerUrls": ranges})
ClusterConfig(kube_proxy={"tolerations": [{"key": "a"}, Toleration(key="b")], "resources": {"limits": {"cpu": 0.5}}})
ClusterConfig(rollout={"maxUnavailable": "10%"}, coredns={"stubZones": {"a.example": ["192.0.2.1"]}, "upstreams": []})
network = ClusterNetwork("a", base.derive(apiserver={"host": "a.example"}, cilium={"mtu": None}))
address: str = network.cluster_dns_ip
url: pulumi.Output[str | None] = network.apiserver_endpoint
pulumi.ResourceOptions(depends_on=network.parts["coredns"].ready)
pulumi.ResourceOptions(depends_on=[network.cilium.agent] if network.cilium else [])
mtu: int | None = base.cilium.mtu
testing.objects(base)["ConfigMap/cilium"]["data"]

ClusterConfig(pod_cdir="10.20.0.0/14")  # wrong
ClusterConfig(max_nodes="many")  # wrong
ClusterConfig(networking="calico")  # wrong
ClusterConfig(cilium={"mtuu": 1400})  # wrong
ClusterConfig(cilium={"mtu": "1400"})  # wrong
ClusterConfig(cilium=CoreDnsSettings())  # wrong
ClusterConfig(cilium={"hubble": {"relay": {"resources": {"limits": {"memry": "1Gi"}}}}})  # wrong
ClusterConfig(cilium={"hubble": {"metrics": "dns"}})  # wrong
ClusterConfig(cilium={"ipPools": {"a": {"block": "192.0.2.1"}}})  # wrong
ClusterConfig(kube_proxy={"tolerations": [{"efect": "NoSchedule"}]})  # wrong
CiliumSettings(mtuu=1400)  # wrong
CiliumSettings(hubble={"enable": "yes"})  # wrong
base.derive(cilium={"version": 1.19})  # wrong
number: int = network.cluster_domain  # wrong
network.flannel.daemon_set  # wrong
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the working tree, so that a build leaves nothing in the checkout."""
    copy = copy_working_tree(tmp_path_factory.mktemp("source"))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--message=Working tree"]):
        run([*git, *arguments], cwd=copy, env=clean_environment(copy))
    return copy


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """Starts empty, so the package's own metadata must bring in all that it needs."""
    folder = tmp_path_factory.mktemp("venv")
    run([sys.executable, "-m", "venv", folder])
    return folder


def wheel(source, folder):
    run([sys.executable, "-m", "build", "--outdir", folder, source])  # By way of the sdist.
    (built,) = folder.glob("*.whl")
    return built


def git_url(source, folder):
    return f"git+{source.as_uri()}"


def install(origin, source, venv, tmp_path):
    # The sandbox's provider is installed under the version of this SDK.
    sdks = [f"{name}=={importlib.metadata.version(name)}" for name in ("pulumi", "pulumi-kubernetes")]
    (tmp_path / "constraints.txt").write_text("\n".join(sdks))
    pip = [venv / "bin" / "pip", "--disable-pip-version-check"]
    run([*pip, "uninstall", "--yes", "eyewall"], cwd=tmp_path)
    run([*pip, "install", "--no-compile", "--constraint=constraints.txt", origin(source, tmp_path)], cwd=tmp_path)
    (site_packages,) = venv.glob("lib/python*/site-packages")
    (installed,) = importlib.metadata.distributions(name="eyewall", path=[str(site_packages)])
    assert installed.read_text("top_level.txt").split() == ["eyewall"]
    return {str(file): file.hash.value for file in installed.files if file.parts[0] == "eyewall"}


def test_git_and_the_wheel_install_the_same_files_which_run_pulumi_up(source, venv, tmp_path):
    assert install(git_url, source, venv, tmp_path) == install(wheel, source, venv, tmp_path)
    program = shutil.copytree(REPOSITORY / "examples" / "own-program", tmp_path / "program")
    (program / "config.py").write_text('OWNER = "the user"\n')
    with (program / "__main__.py").open("a") as main:
        main.write(OWN_LINES)

    with ControlPlane(tmp_path / "plane") as plane, SimulatedNodes(plane.api):
        stack = Stack(tmp_path / "stack", program=program, python=venv / "bin" / "python")
        stack.configure({"apiserverHost": plane.url})
        stack.config_set("kubeconfig", plane.kubeconfig.read_text(), "--secret")
        stack.up()

        assert plane.api.get(path("daemonsets", "cilium"))["status"]["numberReady"] == 2
        assert plane.api.get(path("deployments", "coredns"))["status"]["readyReplicas"] == 3
    outputs = stack.outputs()
    assert outputs["owner"] == "the user"
    assert outputs["library"].startswith(str(venv))
    assert "kind: DaemonSet" in run([venv / "bin/eyewall", "render", REPOSITORY / "examples/minimal.yaml"], cwd=program)


def test_a_callers_type_checker_knows_the_settings(venv, tmp_path):
    """It uses the install that the test above leaves."""
    project = shutil.copytree(REPOSITORY / "examples" / "fleet", tmp_path / "fleet")
    (project / "calls.py").write_text(TYPED_CALLS)
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        f"--python-executable={venv}/bin/python",
        "calls.py",
        "fleet.py",
    ]
    output = subprocess.run(command, cwd=project, capture_output=True, text=True).stdout
    wrong = {f"calls.py:{number}" for number, line in enumerate(TYPED_CALLS.split("\n"), 1) if line.endswith("# wrong")}
    assert set(re.findall(r"^(\S+:\d+): error", output, re.MULTILINE)) == wrong, output
