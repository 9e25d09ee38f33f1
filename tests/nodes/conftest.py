"""Real nodes, one cluster for each test file."""

import pytest

from sandbox import provider
from sandbox.nodes.cluster import RealCluster

pytest.register_assert_rewrite("tests.nodes.detector")


@pytest.fixture(scope="module")
def cluster_options():
    """Override this in a test file to pass options to `RealCluster`."""
    return {}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, cluster_options):
    """While it runs, the test process is inside the cluster's network and can reach nothing else."""
    provider.built()  # may download, so it comes first
    with RealCluster(tmp_path_factory.mktemp("cluster"), **cluster_options) as running, running.hub.inhabited():
        yield running


@pytest.fixture(scope="module")
def api(cluster):
    return cluster.api
