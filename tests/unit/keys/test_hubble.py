"""Relay's objects, and how they find each other and the agents."""

import yaml

from eyewall import testing
from tests.unit.support import config, containers, objects, pod

RELAY = {"cilium": {"hubble": {"relay": {"enable": True}}}}


def test_relay_is_off_unless_asked_for_and_leaves_the_agents_alone():
    without, with_relay = objects(), objects(**RELAY)
    assert with_relay.keys() - without.keys() == {
        "Secret/hubble-server-certs",
        "Secret/hubble-relay-client-certs",
        "ConfigMap/hubble-relay-config",
        "Service/hubble-peer",
        "Service/hubble-relay",
        "Deployment/hubble-relay",
    }
    assert with_relay["DaemonSet/cilium"] == without["DaemonSet/cilium"]


def test_relay_dials_the_agent_on_its_node_under_the_clusters_own_names():
    rendered = objects(**RELAY, clusterName="1e3", clusterDomainSuffix="prod.internal")
    text = rendered["ConfigMap/hubble-relay-config"]["data"]["config.yaml"]
    peer, agents = rendered["Service/hubble-peer"]["spec"], rendered["DaemonSet/cilium"]["spec"]["selector"]
    assert 'cluster-name: "1e3"\n' in text
    assert (
        yaml.safe_load(text)["peer-service"] == f"hubble-peer.kube-system.svc.prod.internal.:{peer['ports'][0]['port']}"
    )
    assert rendered["ConfigMap/cilium"]["data"]["hubble-listen-address"] == f":{peer['ports'][0]['targetPort']}"
    assert (peer["selector"], peer["internalTrafficPolicy"]) == (agents["matchLabels"], "Local")
    affinity = pod(rendered["Deployment/hubble-relay"])["affinity"]["podAffinity"]
    assert affinity["requiredDuringSchedulingIgnoredDuringExecution"][0]["labelSelector"] == agents
    hashes = [
        found["Deployment/hubble-relay"]["spec"]["template"]["metadata"] for found in (rendered, objects(**RELAY))
    ]
    assert hashes[0]["annotations"] != hashes[1]["annotations"]


def test_relay_takes_its_own_settings_and_no_token():
    relay = {"enable": True, "replicas": 3, "nodeSelector": {"a": "b"}, "resources": {"limits": {"memory": "1Gi"}}}
    deployment = objects(cilium={"version": "1.20.5", "hubble": {"relay": relay}})["Deployment/hubble-relay"]
    container = containers(pod(deployment))["hubble-relay"]
    assert (deployment["spec"]["replicas"], pod(deployment)["nodeSelector"]["a"]) == (3, "b")
    assert container["image"] == "quay.io/cilium/hubble-relay:v1.20.5"
    assert container["resources"]["limits"] == {"memory": "1Gi"}
    assert pod(deployment)["automountServiceAccountToken"] is False


def test_the_certificates_come_before_the_agents_and_relay_after_agents_and_dns():
    recorded = {item.urn.rpartition("$")[2]: item for item in testing.record_stack(config(**RELAY)).resources}

    def needs(name):
        return {urn.rpartition("$")[2] for urn in recorded[name].dependencies}

    agents, dns = "kubernetes:apps/v1:DaemonSet::network-cilium", "kubernetes:apps/v1:Deployment::network-coredns"
    assert "kubernetes:core/v1:Secret::network-hubble-server-certs" in needs(agents)
    assert {agents, dns} <= needs("kubernetes:apps/v1:Deployment::network-hubble-relay")
    keys = sorted(name.rpartition("::")[2] for name in recorded if "eyewall:Key" in name)
    assert keys == ["network-hubble-ca", "network-hubble-relay-client-certs", "network-hubble-server-certs"]
