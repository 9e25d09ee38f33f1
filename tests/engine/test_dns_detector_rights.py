"""What the real API server lets a detector do, with the rendered rights and a token bound to its pod."""

import pytest
import yaml

from eyewall.config import ClusterConfig, constants
from eyewall.config.names import TYPHOON
from sandbox.api import ApiError, KubeApi, path
from sandbox.control_plane import ControlPlane
from sandbox.detectors import add_node, install_detector, node_condition, pod_token
from sandbox.waiting import wait_for

TYPE = "ServiceDomainNameResolutionReady"
OWN, OTHER = path("nodes", "node1/status"), path("nodes", "node2/status")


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


@pytest.fixture(scope="module")
def detector(plane, api):
    install_detector(api, ClusterConfig(apiserver={"host": "api.example.com"}))
    for name in ("node1", "node2"):
        add_node(api, name, capacity={"cpu": "2"}, addresses=[{"type": "InternalIP", "address": "192.0.2.11"}])
    content = yaml.safe_load(plane.kubeconfig.read_text())
    content["users"][0]["user"] = {"token": pod_token(api, "node1")}
    file = plane.directory / "detector"
    file.write_text(yaml.safe_dump(content))
    detector = KubeApi(file)
    wait_for("the policy", lambda: "DNS detector" in refusal(detector.patch, f"{OTHER}?dryRun=All", OURS, "strategic"))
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


def test_it_can_write_one_lease_and_create_it_again(detector, api):
    def put(name, namespace="kube-system"):
        return refusal(detector.request, "PUT", path("leases", name, namespace), {"metadata": {"name": name}})

    api.delete(path("leases", TYPHOON.dns_detector.lease))
    assert not put(TYPHOON.dns_detector.lease)
    assert put("kube-scheduler")
    assert put("node2", "kube-node-lease")
    assert refusal(detector.create, path("leases"), {"metadata": {"name": "kube-scheduler"}})
    assert refusal(detector.get, path("secrets"))


def test_the_policy_binds_nobody_else(detector, api):
    api.patch(OTHER, conditions({"type": "Ready", "status": "False"}), "strategic")
    assert node_condition(api, "node2", "Ready")["status"] == "False"
