"""CoreDNS and kube-proxy under upstream naming: kubeadm's names, and its ConfigMaps, which none of our pods reads."""

import pytest
import yaml

from eyewall.cluster.rollout.workloads import config_maps_in
from tests.unit.support import objects, pod

DNS, PROXY = {"k8s-app": "kube-dns"}, {"k8s-app": "kube-proxy"}


@pytest.fixture(scope="module")
def rendered():
    return objects(naming="upstream", kubeProxy={"mode": "nftables", "minSyncPeriod": "5s"})


@pytest.mark.parametrize(("name", "labels"), [("Deployment/coredns", DNS), ("DaemonSet/kube-proxy", PROXY)])
def test_selectors_and_labels(rendered, name, labels):
    workload = rendered[name]
    assert workload["spec"]["selector"] == {"matchLabels": labels}
    for metadata in (workload["metadata"], workload["spec"]["template"]["metadata"]):
        assert labels.items() <= metadata["labels"].items()


def test_the_service(rendered):
    service = rendered["Service/kube-dns"]
    labels = DNS | {"kubernetes.io/cluster-service": "true", "kubernetes.io/name": "CoreDNS"}
    assert service["spec"]["selector"] == DNS and labels.items() <= service["metadata"]["labels"].items()
    ports = {each["name"]: (each["port"], each["protocol"]) for each in service["spec"]["ports"]}
    assert ports == {"dns": (53, "UDP"), "dns-tcp": (53, "TCP"), "metrics": (9153, "TCP")}


def test_kube_proxy_tolerates_every_taint(rendered):
    assert pod(rendered["DaemonSet/kube-proxy"])["tolerations"] == [{"operator": "Exists"}]
    assert rendered["ClusterRoleBinding/kubeadm:node-proxier"]["roleRef"]["name"] == "system:node-proxier"


def test_pods_mount_no_original(rendered):
    assert config_maps_in(pod(rendered["Deployment/coredns"])) == {"eyewall-coredns"}
    assert config_maps_in(pod(rendered["DaemonSet/kube-proxy"])) == {"kubeconfig-in-cluster"}


def test_the_originals_hold_the_settings_in_force(rendered):
    assert rendered["ConfigMap/coredns"]["data"] == rendered["ConfigMap/eyewall-coredns"]["data"]
    data = rendered["ConfigMap/kube-proxy"]["data"]
    file = yaml.safe_load(data["config.conf"])
    assert (file["mode"], file["nftables"], file["clusterCIDR"]) == (
        "nftables",
        {"minSyncPeriod": "5s"},
        "10.20.0.0/14",
    )
    assert data["kubeconfig.conf"] == rendered["ConfigMap/kubeconfig-in-cluster"]["data"]["kubeconfig"]


@pytest.mark.parametrize(
    ("group", "own"),
    [
        ("coredns", {"ConfigMap/eyewall-coredns", "Service/kube-dns"}),
        (
            "kubeProxy",
            {"ConfigMap/kube-proxy", "Role/kube-proxy", "RoleBinding/kube-proxy"}
            | {"ClusterRoleBinding/kubeadm:node-proxier"},
        ),
    ],
)
def test_each_naming_can_be_set_alone(group, own):
    assert objects(**{group: {"naming": "upstream"}}).keys() - objects().keys() == own
