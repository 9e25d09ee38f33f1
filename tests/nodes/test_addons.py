"""Real CoreDNS and kube-proxy take every option that we render, on one node."""

import pytest

from sandbox.api import path
from sandbox.nodes import images
from sandbox.nodes.hub import HUB_ADDRESS, OUTSIDE_ADDRESS, OUTSIDE_NAME
from sandbox.waiting import wait_for

EXTRA_BLOCK = "lab.example {\n    hosts {\n        192.0.2.77 printer.lab.example\n    }\n}"


@pytest.fixture(scope="module")
def cluster_options():
    return {"nodes": 1}


@pytest.fixture(scope="module")
def resolve(cluster, api):
    """Install with no upstream, so that an outside name can only come from its stub zone."""
    coredns = {
        "upstreams": [],
        "stubZones": {OUTSIDE_NAME: [f"{HUB_ADDRESS}:53"]},
        "cache": {"ttlSeconds": 20, "capacity": 2048, "prefetch": 5, "serveStaleSeconds": 60},
        "extraServerBlocks": [EXTRA_BLOCK],
    }
    monitors = {"dns": {"enable": False}}
    cluster.stack(coredns=coredns, kubeProxy={"mode": "nftables"}, monitors=monitors).up()
    container = {"name": "client", "image": images.python().reference, "args": ["python", "-m", "http.server"]}
    api.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "client"}, "spec": {"containers": [container]}})
    wait_for("the client", lambda: api.get(path("pods", "client", "default"))["status"]["phase"] == "Running")
    script = "import socket, sys\ntry: print(socket.gethostbyname(sys.argv[1]))\nexcept OSError: pass"
    return lambda name: api.kubectl("exec", "client", "--", "python3", "-c", script, name).strip()


@pytest.mark.parametrize(
    ("name", "address"),
    [("kubernetes.default", "10.3.0.1"), (OUTSIDE_NAME, OUTSIDE_ADDRESS), ("printer.lab.example", "192.0.2.77")],
)
def test_a_pod_resolves_through_the_service(resolve, name, address):
    assert wait_for(name, lambda: resolve(name)) == address


def test_both_replicas_run_on_the_only_node_under_nftables(resolve, cluster, api):
    assert api.get(path("deployments", "coredns"))["status"]["readyReplicas"] == 2
    assert "10.3.0.10" in cluster.nodes[0].run("nft", "list", "table", "ip", "kube-proxy")
