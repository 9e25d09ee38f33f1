"""Public reports of an update that broke a network: the guard's judgement, and what is registered with Pulumi.

Mocks do not plan. tests/engine shows the same updates with the real engine and provider.
"""

import pytest

from eyewall import testing
from eyewall.changes import effective, facts, preflight
from eyewall.changes.adoption.existing import Existing, reference
from eyewall.changes.adoption.obstacles import obstacles
from eyewall.cluster.ownership import is_ours
from eyewall.config.problems import errors_in
from tests.installs import others
from tests.unit.support import config, inventory, judge, objects

POOL = {"ipPools": {"lan": {"blocks": "192.0.2.64/28"}}, "bgpControlPlane": True}


def refusals(old, new):
    problems = judge(effective.snapshot_of(config(**old)), effective.snapshot_of(config(**new)))
    return "\n".join(map(str, errors_in(problems)))


def refused_by_preflight(node, **settings):
    found = facts.Facts("uid", "v1.36.2", nodes=[node])
    return "\n".join(map(str, errors_in(preflight.check_cluster(config(**settings), found))))


def registered(**settings):
    """Each object's registration, by `Kind/name`."""
    found = (each for each in testing.record_stack(config(**settings)).resources if each.is_object)
    return {f"{each.inputs['kind']}/{each.inputs['metadata']['name']}": each for each in found}


def waits_for(registration, other):
    return other.urn in registration.dependencies


def provider_options():
    return next(each.inputs for each in testing.record_stack(config()).resources if "providers:kubernetes" in each.type)


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ({"cilium": {"nodeMaskSize": 27}}, {}, "from 27 to 24"),
        ({}, {"podCidr": "10.64.0.0/14"}, "from 10.20.0.0/14 to 10.64.0.0/14"),
        ({}, {"cilium": {"ipam": "kubernetes"}}, "from cluster-pool to kubernetes"),
    ],
)
def test_a_range_or_mask_changed_on_a_live_cluster(old, new, change):
    """https://github.com/kubernetes/kubernetes/issues/70957"""
    assert change in refusals(old, new)


def test_a_pod_pool_over_nodes_that_nobody_declared():
    """https://github.com/cilium/cilium/issues/20733"""
    assert "10.20.0.4" in refused_by_preflight(facts.Node("a", addresses=["10.20.0.4"]))


def test_flannels_network_differs_from_the_clusters():
    """https://github.com/flannel-io/flannel/issues/1428"""
    node = facts.Node("a", pod_cidrs=["10.224.0.0/24"])
    assert "10.224.0.0/24" in refused_by_preflight(node, networking="flannel", podCidr="10.244.0.0/16")
    assert not refused_by_preflight(node, networking="flannel", podCidr="10.224.0.0/16")


@pytest.mark.parametrize(("old", "new"), [("flannel", "cilium"), ("cilium", "flannel")])
def test_another_cni_on_the_same_port(old, new):
    """https://github.com/cilium/cilium/issues/8990 and https://github.com/tkestack/tke/issues/1279"""
    message = refusals({"networking": old}, {"networking": new})
    assert f"from {old} to {new}" in message
    assert "reboot" in message.lower()


def test_the_tunnel_port_changed_afterwards():
    """https://github.com/cilium/cilium/issues/38581"""
    assert "from 8472 to 8473" in refusals({}, {"cilium": {"tunnelPort": 8473}})


def test_a_skipped_minor():
    """https://github.com/cilium/cilium/pull/34213"""
    assert "from 1.16.19 to 1.18.17" in refusals({"cilium": {"version": "1.16.19"}}, {"cilium": {"version": "1.18.17"}})


def test_config_rolls_the_operator_and_then_the_agents_one_at_a_time():
    """https://github.com/cilium/cilium/issues/48534"""
    before, after = registered(), registered(cilium={"extraConfig": {"enable-sctp": True}})
    agent, operator = "DaemonSet/cilium", "Deployment/cilium-operator"
    for name in (agent, operator):
        assert before[name].inputs["spec"]["template"] != after[name].inputs["spec"]["template"]
    assert waits_for(after[agent], after[operator])
    assert after[agent].inputs["spec"]["updateStrategy"]["rollingUpdate"]["maxUnavailable"] == 1


def test_taking_over_an_install_with_another_selector():
    """https://github.com/kubernetes-sigs/kubespray/issues/12252"""
    wanted = {reference(each): each for each in objects().values()}
    live = [Existing(wanted[reference(each)], each) for each in others.cilium_chart() if reference(each) in wanted]
    assert objects()["DaemonSet/cilium"]["spec"]["selector"] == {"matchLabels": {"k8s-app": "cilium-agent"}}
    assert any("selects k8s-app=cilium," in str(problem) for problem in obstacles(inventory(), live, is_ours))


def test_a_config_map_edit_does_not_replace_its_readers():
    """https://github.com/pulumi/pulumi-kubernetes/issues/1568"""
    assert provider_options()["enableConfigMapMutable"] == "true"


def test_nothing_waits_for_a_service_that_cannot_have_pods_yet():
    """https://github.com/pulumi/pulumi-kubernetes/issues/2372"""
    found = registered()
    assert not any(waits_for(each, found["Service/coredns"]) for each in found.values())
    for name, each in registered(wait=False).items():
        if name.startswith(("Service/", "Deployment/", "DaemonSet/")):
            assert each.inputs["metadata"]["annotations"]["pulumi.com/skipAwait"] == "true", name


def test_a_custom_resource_comes_after_its_definition():
    """https://github.com/pulumi/pulumi-kubernetes/issues/1446"""
    found = registered(cilium=POOL)
    custom = [each for name, each in found.items() if name.startswith("Cilium")]
    assert {each.inputs["kind"] for each in custom} == {"CiliumLoadBalancerIPPool", "CiliumNetworkPolicy"}
    assert all(waits_for(each, found["DaemonSet/cilium"]) for each in custom)
    assert not [name for name in objects(networking="flannel", cilium=POOL) if name.startswith("Cilium")]


def test_another_field_manager_owns_the_object():
    """https://github.com/pulumi/pulumi-kubernetes/issues/2750 and https://github.com/pulumi/pulumi-kubernetes/issues/2491"""
    assert provider_options()["upsertExistingObjects"] == "false"
    assert "ConfigMap/in-cluster" not in objects(apiserver={"configMaps": "existing"})
    assert "replicas" not in objects(coredns={"autoscaled": True})["Deployment/coredns"]["spec"]


def test_a_rename_or_a_new_kubeconfig_deletes_nothing():
    """https://github.com/pulumi/pulumi-kubernetes/issues/2948 and https://github.com/pulumi/pulumi-kubernetes/issues/4019"""
    plain = registered()
    changed = registered(clusterName="other", apiserver={"host": "other.example.com"}, protect="cni")
    assert [each.urn for each in plain.values()] == [each.urn for each in changed.values()]
    assert changed["DaemonSet/cilium"].protect
    assert provider_options()["clusterIdentifier"]
