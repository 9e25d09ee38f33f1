"""What the real API server lets a detector do, with the rendered rights and a token bound to its pod."""

import pytest
import yaml

from eyewall.config import ClusterConfig, constants
from eyewall.config.names import TYPHOON
from sandbox.api import ApiError, KubeApi, path
from sandbox.control_plane import ControlPlane
from sandbox.detectors import add_node, install_detector, node_condition, pod_token
from sandbox.waiting import wait_for
from tests.engine.detector_leases import ELECTION, NAMES, write_heartbeat_and_roster

TYPE = "ServiceDomainNameResolutionReady"
OWN, OTHER = path("nodes", "node1/status"), path("nodes", "node2/status")
NOT_ITS_LEASE = "may write no Lease but its own"
TAKEN = {"spec": {"holderIdentity": "node1"}}


def conditions(*entries):
    return {"status": {"conditions": list(entries)}}


OURS = conditions({"type": TYPE, "status": "True"})


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("plane"), controllers=False) as plane:
        yield plane


def refusal(call, *arguments):
    try:
        call(*arguments)
    except ApiError as error:
        assert error.status == 403, error
        return error.message
    return ""


def lease(name, namespace="kube-system"):
    return {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": name, "namespace": namespace}}


@pytest.fixture(scope="module")
def token(api):
    install_detector(api, ClusterConfig(apiserver={"host": "api.example.com"}))
    for name in ("node1", "node2"):
        add_node(api, name, capacity={"cpu": "2"}, addresses=[{"type": "InternalIP", "address": "192.0.2.11"}])
    return pod_token(api, "node1")


@pytest.fixture(scope="module")
def detector(plane, token):
    content = yaml.safe_load(plane.kubeconfig.read_text())
    content["users"][0]["user"] = {"token": token}
    file = plane.directory / "detector"
    file.write_text(yaml.safe_dump(content))
    detector = KubeApi(file)
    wait_for("the policy", lambda: "DNS detector" in refusal(detector.patch, f"{OTHER}?dryRun=All", OURS, "strategic"))
    trial = f"{path('leases')}?dryRun=All"
    wait_for("the policy on Leases", lambda: "DNS detector" in refusal(detector.create, trial, lease("other")))
    return detector


def test_it_adds_and_changes_its_own_condition(detector, api):
    for status in ("True", "False"):
        detector.patch(OWN, conditions({"type": TYPE, "status": status}), "strategic")
        assert node_condition(api, "node1", TYPE)["status"] == status
    assert node_condition(api, "node1", "Ready")["status"] == "True"


def test_it_cannot_set_that_condition_on_another_node(detector):
    assert "only to the node that it runs on" in refusal(detector.patch, OTHER, OURS, "strategic")


def test_a_token_without_a_pod_has_no_node(detector, plane):
    unbound = KubeApi(
        plane.token_kubeconfig(plane.directory / "unbound", constants.NAMESPACE, TYPHOON.dns_detector.name)
    )
    assert "only to the node that it runs on" in refusal(unbound.patch, OWN, OURS, "strategic")
    assert NOT_ITS_LEASE in refusal(unbound.create, path("leases"), lease(f"{NAMES.heartbeat_prefix}node1"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (conditions({"type": "Ready", "status": "False"}), "no condition but"),
        (conditions({"type": "Ready", "$patch": "delete"}), "no condition but"),
        (conditions({"type": TYPE, "status": "True"}, {"type": "DiskPressure", "status": "True"}), "no condition but"),
        ({"status": {"conditions": None}}, "no condition but"),
        ({"status": {"capacity": {"cpu": "64"}}}, "nothing in a node's status"),
        ({"status": {"addresses": None}}, "nothing in a node's status"),
        ({"status": {"volumesInUse": ["disk"]}}, "nothing in a node's status"),
        ({"metadata": {"labels": {"role": "controller"}}}, "metadata"),
        ({"metadata": {"labels": None}}, "metadata"),
        ({"metadata": {"annotations": {"a": "b"}}}, "metadata"),
        ({"metadata": {"finalizers": ["example.com/hold"]}}, "metadata"),
    ],
)
def test_it_can_change_nothing_else_on_its_own_node(detector, change, words):
    assert words in refusal(detector.patch, OWN, change, "strategic")


def test_it_cannot_change_its_nodes_spec(detector, api):
    cordon = {"spec": {"unschedulable": True}}
    assert refusal(detector.patch, path("nodes", "node1"), cordon)
    refusal(detector.patch, OWN, cordon)
    assert "unschedulable" not in api.get(path("nodes", "node1"))["spec"]


def test_it_can_write_the_elections_lease_and_create_it_again_but_not_delete_it(detector, api):
    api.delete(ELECTION)
    created = detector.request("PUT", ELECTION, lease(NAMES.lease))
    detector.request("PUT", ELECTION, created | TAKEN)
    assert "may delete no Lease but" in refusal(detector.delete, ELECTION)
    assert api.get(ELECTION)["spec"]["holderIdentity"] == "node1"


def test_it_can_create_change_and_delete_its_heartbeat_and_a_roster(detector, plane, token, api):
    for url in write_heartbeat_and_roster(plane, token, "node1"):
        detector.patch(url, {"spec": {"leaseDurationSeconds": 7}})
        assert api.get(url)["spec"] == {"holderIdentity": "node1", "leaseDurationSeconds": 7}
        detector.delete(url)
        assert api.find(url) is None


@pytest.mark.parametrize("metadata", [{"finalizers": ["example.com/hold"]}, {"labels": {"team": "net"}}])
def test_it_cannot_add_a_finalizer_or_a_label_and_can_write_beside_those_of_others(
    detector, plane, token, api, metadata
):
    words, roster = "no finalizer, and no label but its own", lease(f"{NAMES.roster_prefix}9")
    assert words in refusal(detector.create, path("leases"), roster | {"metadata": roster["metadata"] | metadata})
    urls = [ELECTION, *write_heartbeat_and_roster(plane, token, "node1")]
    for url in urls:
        assert words in refusal(detector.patch, url, {"metadata": metadata})
        api.patch(url, {"metadata": metadata})
    write_heartbeat_and_roster(plane, token, "node1")
    detector.request("PUT", ELECTION, api.get(ELECTION) | TAKEN)
    for url in urls:
        api.patch(url, {"metadata": dict.fromkeys(metadata)})


def assert_cannot_be_created_or_changed(detector, api, name):
    url, applied = path("leases", name), lease(name) | TAKEN
    assert NOT_ITS_LEASE in refusal(detector.create, path("leases"), lease(name))
    assert NOT_ITS_LEASE in refusal(detector.apply, applied)
    assert refusal(detector.request, "PUT", url, lease(name))
    before = api.create(path("leases"), lease(name))
    assert NOT_ITS_LEASE in refusal(detector.patch, url, TAKEN)
    assert NOT_ITS_LEASE in refusal(detector.apply, applied)
    assert refusal(detector.request, "PUT", url, before | TAKEN)
    assert api.get(url) == before


@pytest.mark.parametrize(
    "name",
    [
        "kube-scheduler",
        "kube-controller-manager",
        "cilium-operator-resource-lock",
        f"{NAMES.lease}-2",
        f"{NAMES.roster_prefix}0a",
        f"a-{NAMES.roster_prefix}0",
        f"a-{NAMES.heartbeat_prefix}node1",
    ],
)
def test_it_cannot_create_change_or_delete_another_lease(detector, api, name):
    assert_cannot_be_created_or_changed(detector, api, name)
    assert "may delete no Lease but" in refusal(detector.delete, path("leases", name))


@pytest.mark.parametrize("node", ["node2", "node10"])
def test_it_cannot_write_another_nodes_heartbeat_and_can_delete_it_as_a_leader_must(detector, api, node):
    name = NAMES.heartbeat_prefix + node
    assert_cannot_be_created_or_changed(detector, api, name)
    detector.delete(path("leases", name))
    assert api.find(path("leases", name)) is None


def test_it_cannot_delete_all_leases_at_once_or_reach_another_namespace_or_a_secret(detector):
    assert refusal(detector.delete, path("leases"))
    for name in ("node2", f"{NAMES.heartbeat_prefix}node1"):
        assert refusal(detector.create, path("leases", namespace="kube-node-lease"), lease(name, "kube-node-lease"))
    assert refusal(detector.get, path("secrets"))


def test_the_policy_binds_nobody_else(detector, api):
    api.patch(OTHER, conditions({"type": "Ready", "status": "False"}), "strategic")
    assert node_condition(api, "node2", "Ready")["status"] == "False"
    api.delete(api.path_of(api.create(path("leases"), lease("of-an-admin"))))
