"""Detectors in real pods, deployed by `pulumi up` beside flannel, kube-proxy and CoreDNS on three dual-stack nodes.

The tests are in detector/, one file for each subject. They are gathered here so that they share one cluster. They run
in order, and each ends healthy.
"""

import contextlib
import types

import pytest

from sandbox import flannel
from sandbox.api import path
from sandbox.control_plane import ControlPlane
from sandbox.crds import register_crd
from sandbox.nodes import faults
from sandbox.nodes.hub import OUTSIDE_ADDRESS, OUTSIDE_NAME
from sandbox.waiting import wait_for
from tests.nodes.detector import at_rest, lookups, paths, routine
from tests.nodes.detector.installed import DETECTOR, KARMADAS_OWN, MEMBER, NAMES, Installed

TestAtRest = at_rest.TestAtRest
TestLookups = lookups.TestLookups
TestPaths = paths.TestPaths
TestRoutine = routine.TestRoutine


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    # Nodes stay Ready while a test holds their kubelet or the API server down.
    options = {"dual_stack": True, "audit": True, "controller_flags": ["--node-monitor-grace-period=20m"]}
    with flannel.cluster(tmp_path_factory.mktemp("cluster"), **options) as running, running.hub.inhabited():
        yield running


@pytest.fixture(scope="module")
def karmada(cluster):
    """A second API server that serves Cluster objects, known to the detectors by a host name only."""
    cluster.hub.run("ip", "addr", "add", OUTSIDE_ADDRESS, "dev", "lo")
    network = types.SimpleNamespace(address=OUTSIDE_ADDRESS, entered=cluster.hub.entered)
    directory = cluster.directory / "karmada"
    with ControlPlane(directory, network=network, extra_sans=[OUTSIDE_NAME], controllers=False) as plane:
        register_crd(plane.api, "cluster.karmada.io/v1alpha1", "Cluster", "clusters", namespaced=False)
        plane.api.apply(
            {"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": {"name": "member1"}}
        )
        plane.api.patch(f"{MEMBER}/status", {"status": {"conditions": [KARMADAS_OWN]}})
        # The rights that docs/dns-detector.md asks for.
        for verb, resource in (("get", "clusters"), ("update", "clusters/status")):
            rule = {"apiGroups": ["cluster.karmada.io"], "resources": [resource], "verbs": [verb]}
            role = {"metadata": {"name": verb}, "rules": [rule | {"resourceNames": ["member1"]}]}
            plane.api.create(path("clusterroles"), role)
            plane.api.kubectl("create", "clusterrolebinding", verb, f"--clusterrole={verb}", "--user=detector")
        yield plane


@pytest.fixture(scope="module")
def first_split(cluster):
    """Until this is closed, the detectors of node1 and node2 are kept apart, as by a policy that leaves DNS alone."""
    block = wait_for("node1's block", lambda: cluster.api.get(path("nodes", "node1"))["spec"].get("podCIDR"))
    with contextlib.ExitStack() as split:
        for end in ("saddr", "daddr"):
            match = f"ip {end} {block} th dport {NAMES.path_port}"
            split.enter_context(faults.dropping(cluster.nodes[1], forward=match))
        yield split


@pytest.fixture(scope="module")
def just_installed(cluster, karmada, first_split):
    cluster.api.kubectl("taint", "node", "node1", "CriticalAddonsOnly:NoSchedule")
    stack = cluster.stack(**flannel.settings(cluster, monitors={"dns": DETECTOR}))
    server = f"https://{OUTSIDE_NAME}:{karmada.port}"
    kubeconfig = karmada.write_kubeconfig(karmada.directory / "detector", user="detector", groups=[], server=server)
    stack.pulumi("config", "set", "--secret", "karmadaKubeconfig", stdin=kubeconfig.read_text())
    stack.up()
    flannel.route_from_hub(cluster)
    return Installed(cluster, stack, karmada.api)


@pytest.fixture
def installed(just_installed, first_split):
    """Healthy, even if the test before has failed."""
    first_split.close()
    just_installed.await_health()
    wait_for("every node's probes", lambda: just_installed.verdict()["paths"]["nodes"] == 3)
    wait_for("earlier findings to end", lambda: not just_installed.verdict()["paths"]["findings"])
    return just_installed


@pytest.fixture(autouse=True)
def _evidence(just_installed):
    """pytest shows it if the test has failed."""
    yield
    print(just_installed.evidence())
