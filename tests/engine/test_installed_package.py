"""Eyewall as a user gets it: installed by pip, far from the checkout, in a program with a `config.py` of its own."""

import importlib.metadata
import shutil
import sys

import pytest

from sandbox import REPOSITORY
from sandbox.api import path
from sandbox.control_plane import ControlPlane
from sandbox.processes import clean_environment, run
from sandbox.simulated_nodes import SimulatedNodes
from sandbox.stack import Stack

OWN_LINES = """
import config
import eyewall

pulumi.export("owner", config.OWNER)
pulumi.export("library", eyewall.__file__)
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the working tree, so that a build leaves nothing in the checkout."""
    copy = tmp_path_factory.mktemp("source")
    for name in run(["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=REPOSITORY).splitlines():
        if (REPOSITORY / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, copy / name, follow_symlinks=False)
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


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_runs_pulumi_up(origin, source, venv, tmp_path):
    # The sandbox's provider is installed under the version of this SDK.
    sdks = [f"{name}=={importlib.metadata.version(name)}" for name in ("pulumi", "pulumi-kubernetes")]
    (tmp_path / "constraints.txt").write_text("\n".join(sdks))
    pip = [venv / "bin" / "pip", "--disable-pip-version-check"]
    run([*pip, "uninstall", "--yes", "eyewall"], cwd=tmp_path)
    run([*pip, "install", "--no-compile", "--constraint=constraints.txt", origin(source, tmp_path)], cwd=tmp_path)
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
    (site_packages,) = venv.glob("lib/python*/site-packages")
    (installed,) = importlib.metadata.distributions(name="eyewall", path=[str(site_packages)])
    assert installed.read_text("top_level.txt").split() == ["eyewall"]
