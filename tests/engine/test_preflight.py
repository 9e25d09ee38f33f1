"""Preflight against a real API server. No pod runs here, so nothing is awaited."""

import textwrap

import pytest

from eyewall.config.names import TYPHOON
from sandbox.api import path
from sandbox.crds import register_cilium_crds
from sandbox.stack import Stack
from tests.engine.changes import AGENTS, refusal
from tests.support import NO_MONITORS

DETECTOR = TYPHOON.dns_detector.name
POLICY = path("ciliumnetworkpolicies")


@pytest.fixture(scope="module")
def nodes(api):
    status = {"addresses": [{"type": "InternalIP", "address": "10.99.0.11"}]}
    api.create(path("nodes"), {"metadata": {"name": "node1"}, "status": status})


@pytest.fixture(scope="module")
def configure(stack, base_settings):
    return lambda **settings: stack.configure(base_settings | NO_MONITORS | {"wait": False} | settings)


def daemon_set(name, image):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": name, "image": image}]}}
    return {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": {"app": name}}, "template": template}}


def own_program(tmp_path, body, kubeconfig=None):
    program = tmp_path / "program"
    program.mkdir()
    (program / "Pulumi.yaml").write_text("name: own\nruntime: python\n")
    head = """
        import pulumi, pulumi.dynamic, pulumi_kubernetes
        from eyewall.components import ClusterNetwork
        from eyewall.config import ClusterConfig
    """
    (program / "__main__.py").write_text(textwrap.dedent(head) + textwrap.dedent(body))
    return Stack(tmp_path / "stack", kubeconfig, program=program)


def test_everything_that_is_wrong_is_refused_at_once(api, stack, base_settings, configure):
    others = {
        path("daemonsets", namespace="default"): daemon_set("calico-node", "example.com/calico/node:v3"),
        path("daemonsets"): daemon_set("kube-proxy", "example.com/kube-proxy:v1"),
        path("services"): {"metadata": {"name": "kube-dns"}, "spec": {"ports": [{"port": 53}]}},
        path("configmaps"): {"metadata": {"name": "cilium"}},
    }
    for url, manifest in others.items():
        api.create(url, manifest)
    configure(
        podCidr="10.99.0.0/16",
        serviceCidr="10.3.0.0/17",
        apiserver=base_settings["apiserver"] | {"configMaps": "existing"},
        kubeProxy={"enable": False},
        cilium={"version": "1.19.2"},
    )
    for run in (stack.preview, stack.up):
        output = refusal(api, run)
        expected = [
            "10.99.0.0/16 holds the address of node1 (10.99.0.11)",
            "10.3.0.0/17 is not the API server's range, which is 10.3.0.0/16",
            "ConfigMap kube-system/in-cluster does not exist",
            "calico already runs here (DaemonSet default/calico-node)",
            "someone else's kube-proxy runs here",
            "someone else's cluster DNS runs here (Service kube-system/kube-dns",
            "Someone else owns ConfigMap kube-system/cilium",
            "`eyewall adopt FILE`",
            "1.19.2 can keep removed backends",
        ]
        assert [words for words in expected if words not in output] == []
    for url, manifest in others.items():
        api.delete(f"{url}/{manifest['metadata']['name']}")


def test_existing_config_maps_restart_their_readers(api, stack, configure):
    data = {"in-cluster": {"apiserver-host": "a.test", "apiserver-port": "6443"}}
    data["kubeconfig-in-cluster"] = {"kubeconfig": "clusters:\n- cluster:\n    server: https://a.test:6443\n"}
    for name, content in data.items():
        api.create(path("configmaps"), {"metadata": {"name": name}, "data": content})
    settings = {"apiserver": {"configMaps": "existing"}, "kubernetesVersion": "1.35.0"}
    settings["monitors"] = {}
    configure(**settings)
    first = stack.up()
    assert "gives kube-proxy 1.35.0" in first.output and "is tested with Kubernetes 1.30 to 1.33" in first.output
    assert "has yet to register its CRDs" in first.output
    assert f"CiliumNetworkPolicy kube-system/{DETECTOR} is left out" in first.output

    register_cilium_crds(api)
    api.patch(path("configmaps", "in-cluster"), {"data": {"apiserver-host": "b.test"}})
    steps = [step for step in stack.up().steps if step.op != "same"]
    readers = {"network-cilium", "network-cilium-operator", f"network-{DETECTOR}"}
    assert {step.name for step in steps if step.op == "update"} == readers
    assert len(api.items(POLICY)) == 2
    assert stack.outputs()["apiserverEndpoint"] == "https://b.test:6443"


def test_a_cluster_that_is_down_breaks_no_preview_but_stops_a_handover(api, plane, stack, configure):
    configure(apiserver={"configMaps": "existing"}, coredns={"external": True})
    plane.stop_apiserver()
    try:
        assert "Preflight is skipped: cannot reach" in stack.preview().output
        result = stack.up(check=False)
    finally:
        plane.start_apiserver()
    assert not result.ok and result.changes == {}
    assert "changes from ours to external" in result.output
    stack.destroy()
    for name in ("in-cluster", "kubeconfig-in-cluster"):
        api.delete(path("configmaps", name))


def test_a_cluster_that_the_same_run_creates(api, plane, nodes, tmp_path):
    body = f"""
        class Maker(pulumi.dynamic.ResourceProvider):
            def create(self, props):
                return pulumi.dynamic.CreateResult("it", {{"kubeconfig": open({str(plane.kubeconfig)!r}).read()}})

        class Cluster(pulumi.dynamic.Resource):
            pass

        cluster = Cluster(Maker(), "cluster", {{"kubeconfig": None}})
        config = ClusterConfig(podCidr="10.99.0.0/16", wait=False, **{NO_MONITORS})
        host = cluster.kubeconfig.apply(lambda _: "a.test")
        ClusterNetwork("prod", config, kubeconfig=pulumi.Output.secret(cluster.kubeconfig), apiserver_host=host)
    """
    stack = own_program(tmp_path, body)
    assert "prod-cilium" in {step.name for step in stack.preview().steps}

    result = stack.up(check=False)
    assert not result.ok and "holds the address of node1" in result.output
    assert not api.find(path("configmaps", "in-cluster"))


def test_a_passed_provider_is_used_and_guarded(api, plane, nodes, tmp_path):
    body = f"""
        settings = pulumi.Config()
        options = settings.get_object("options")
        mine = pulumi_kubernetes.Provider("mine", kubeconfig={str(plane.kubeconfig)!r}, **options)
        config = ClusterConfig(podCidr=settings.get("pods"), wait=False, **{NO_MONITORS})
        ClusterNetwork("prod", config, apiserver_host="a.test", opts=pulumi.ResourceOptions(provider=mine))
    """
    stack = own_program(tmp_path, body)
    stack.configure({"options": {"enable_secret_mutable": True}})
    output = stack.up().output
    assert "cluster_identifier: Without it" in output and "enable_config_map_mutable:" in output
    assert "enable_secret_mutable:" not in output and "Preflight is skipped" not in output
    assert api.find(AGENTS)
    used = {each["provider"] for each in stack.state()["resources"] if each["type"].startswith("kubernetes:")}
    assert ["::mine::" in reference for reference in used] == [True]

    safe = {"enable_secret_mutable": True, "enable_config_map_mutable": True, "cluster_identifier": "mine"}
    stack.configure({"options": safe, "pods": "10.99.0.0/16"})
    result = stack.preview(check=False)
    assert not result.ok and "`podCidr=10.99.0.0/16`" in result.output and "holds the address" in result.output
    assert "is not safe" not in result.output

    stack.configure({"options": {"enable_secret_mutable": True}})
    unchanged = stack.preview("--expect-no-changes")
    assert "is not safe" in unchanged.output and "is tested with Kubernetes" in unchanged.output
