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


def hubble_objects(**hubble):
    rendered = objects(naming="upstream", cilium={"hubble": hubble})
    return {name: found for name, found in rendered.items() if "hubble" in name or name == "Secret/cilium-ca"}


def test_with_the_charts_names_agents_serve_hubble_without_relay():
    always = {"Secret/cilium-ca", "Secret/hubble-server-certs", "Service/hubble-peer"}
    assert hubble_objects(metrics=[]).keys() == always
    assert hubble_objects().keys() == always | {"Service/hubble-metrics"}
    assert hubble_objects(enable=False) == {}
    agent = containers(pod(objects(naming="upstream")["DaemonSet/cilium"]))["cilium-agent"]
    metrics = hubble_objects()["Service/hubble-metrics"]["spec"]
    assert metrics["ports"][0]["targetPort"] in [port["name"] for port in agent["ports"]]
    assert metrics["selector"] == {"k8s-app": "cilium"}


def test_with_the_charts_names_relay_has_its_account_labels_and_files():
    rendered = hubble_objects(relay={"enable": True})
    template = rendered["Deployment/hubble-relay"]["spec"]["template"]
    assert template["metadata"]["labels"]["app.kubernetes.io/name"] == "hubble-relay"
    assert f"ServiceAccount/{template['spec']['serviceAccountName']}" in rendered
    assert template["spec"]["automountServiceAccountToken"] is False
    options = yaml.safe_load(rendered["ConfigMap/hubble-relay-config"]["data"]["config.yaml"])
    read = {path.rpartition("/")[2] for key, path in options.items() if key.startswith("tls-")}
    mounted = {item["path"] for item in template["spec"]["volumes"][1]["projected"]["sources"][0]["secret"]["items"]}
    assert read == mounted == {"client.crt", "client.key", "hubble-server-ca.crt"}
