"""A control plane, simulated nodes and a stack, shared by the tests of one file.

Override a fixture in a test file to change its options.
"""

import pytest

from sandbox import provider
from sandbox.control_plane import ControlPlane
from sandbox.simulated_nodes import SimulatedNodes
from sandbox.stack import Stack
from tests.support import NO_SOAK


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    provider.built()  # before anything runs, since an idle control plane would slow the build down
    with ControlPlane(tmp_path_factory.mktemp("plane")) as plane:
        yield plane


@pytest.fixture(scope="module")
def api(plane):
    return plane.api


@pytest.fixture(scope="module")
def nodes(api):
    with SimulatedNodes(api) as nodes:
        yield nodes


@pytest.fixture(scope="module")
def base_settings(plane):
    """The least that a stack needs on this control plane, and no wait that a simulated node has no use for."""
    return {"apiserver": {"host": plane.host, "port": plane.port}, "kubernetesVersion": "1.34.3", **NO_SOAK}


@pytest.fixture(scope="module")
def stack(plane, nodes, base_settings, tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("stack"), plane.kubeconfig)
    stack.configure(base_settings)
    return stack
