"""Run `pytest` in this folder. It needs neither Pulumi's CLI nor a cluster."""

import itertools

import fleet
import pytest

from eyewall import testing

each_cluster = pytest.mark.parametrize("name", fleet.CLUSTERS)


@each_cluster
def test_a_cluster_has_no_warning_and_no_kube_proxy(name):
    recording = testing.record(lambda: fleet.declare(name))
    assert recording.warnings == []
    assert "DaemonSet/kube-proxy" not in recording.objects
    assert recording.registered["DaemonSet/cilium"].protect


@each_cluster
def test_the_agents_carry_the_teams_label_and_are_not_selected_by_it(name):
    spec = testing.record(lambda: fleet.declare(name)).objects["DaemonSet/cilium"]["spec"]
    assert spec["template"]["metadata"]["labels"]["example.com/team"] == "platform"
    assert "example.com/team" not in spec["selector"]["matchLabels"]


def test_only_eu_sets_an_mtu():
    data = {name: testing.objects(config)["ConfigMap/cilium"]["data"] for name, config in fleet.CLUSTERS.items()}
    assert {name: each.get("mtu") for name, each in data.items()} == {"eu": "1400", "us": None, "edge": None}


def test_edge_reaches_the_api_server_through_talos():
    endpoint = testing.objects(fleet.CLUSTERS["edge"])["ConfigMap/in-cluster"]["data"]
    assert endpoint == {"apiserver-host": "127.0.0.1", "apiserver-port": "7445"}


def test_no_two_clusters_share_pod_addresses():
    ranges = [network for config in fleet.CLUSTERS.values() for network in config.pod_cidr]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(ranges, 2))
