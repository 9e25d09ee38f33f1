"""The other engine tests lean on these properties of the sandbox."""

import time

import pytest

from sandbox import SandboxError
from sandbox.api import path
from sandbox.stack import Stack
from sandbox.waiting import wait_for

ONE_CONFIG_MAP = """
import pulumi
import pulumi_kubernetes as k8s

kubeconfig = pulumi.Config("kubernetes").require("kubeconfig")
provider = k8s.Provider("k8s", kubeconfig=kubeconfig, upsert_existing_objects=pulumi.Config().require_bool("upsert"))
name = pulumi.Config().require("name")
k8s.core.v1.ConfigMap(name, metadata={"name": name}, opts=pulumi.ResourceOptions(provider=provider))
"""


def daemon_set(name, **pod):
    template = {
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "main", "image": "none"}], "tolerations": [{"operator": "Exists"}], **pod},
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": name, "namespace": "kube-system"},
        "spec": {"selector": {"matchLabels": {"app": name}}, "template": template},
    }


def ready(api, name):
    return api.get(path("daemonsets", name))["status"]["numberReady"]


def assert_stays_unready(api, name):
    def bound():
        return [pod for pod in api.items(path("pods"), f"app={name}") if "nodeName" in pod["spec"]]

    wait_for(f"{name} to be scheduled", lambda: len(bound()) == 2)
    # The nodes take events in order, so once a later pod is ready they have looked at these.
    api.apply(daemon_set(f"after-{name}", hostNetwork=True))
    wait_for("a later pod", lambda: ready(api, f"after-{name}") == 2)
    assert [pod["status"]["phase"] for pod in bound()] == ["Pending", "Pending"]


def test_pods_wait_for_the_cni_and_the_agent_for_the_operator(api, nodes):
    api.apply(daemon_set("app"))
    api.apply(daemon_set("cilium", hostNetwork=True))
    assert_stays_unready(api, "cilium")
    assert_stays_unready(api, "app")
    assert not api.find(path("customresourcedefinitions", "ciliumnetworkpolicies.cilium.io"))

    api.apply(daemon_set("cilium-operator", hostNetwork=True))

    wait_for("the app", lambda: ready(api, "app") == 2)
    assert api.items(path("ciliumnetworkpolicies")) == []
    assert [node["spec"].get("taints") for node in api.items(path("nodes"))] == [None, None]


def test_a_pod_waits_for_a_config_map_unless_it_is_optional(api, nodes):
    volumes = [
        {"name": "a", "configMap": {"name": "late"}},
        {"name": "b", "secret": {"secretName": "no", "optional": True}},
    ]
    api.apply(daemon_set("reader", hostNetwork=True, volumes=volumes))
    assert_stays_unready(api, "reader")

    api.create(path("configmaps"), {"metadata": {"name": "late"}})

    wait_for("the reader", lambda: ready(api, "reader") == 2)


def test_held_pods_start_on_release_even_across_an_outage(plane, api, nodes):
    nodes.hold("held")
    api.apply(daemon_set("held", hostNetwork=True))
    assert_stays_unready(api, "held")

    plane.stop_apiserver()
    nodes.release()
    plane.start_apiserver()

    def running():
        return [pod["status"]["phase"] for pod in api.items(path("pods"), "app=held")] == ["Running", "Running"]

    wait_for("the held pods", running)


def test_a_node_turns_unreachable_although_one_of_its_pods_has_just_gone(api, nodes, monkeypatch):
    gone = {"metadata": {"name": "gone", "namespace": "kube-system"}}
    with monkeypatch.context() as patched:
        patched.setattr(api, "items", lambda _: [gone])
        nodes.set_reachable("node1", False)
    conditions = api.get(path("nodes", "node1"))["status"]["conditions"]
    nodes.set_reachable("node1", True)

    assert [(each["type"], each["status"]) for each in conditions] == [("Ready", "Unknown")]


@pytest.mark.parametrize("upsert", [False, True])
def test_taking_over_an_object_fails_as_with_a_released_provider(plane, api, tmp_path, upsert):
    name = f"upsert-{upsert}".lower()
    api.create(path("configmaps", namespace="default"), {"metadata": {"name": name}})
    time.sleep(1)  # An object's age is known to the second.
    (tmp_path / "program").mkdir()
    (tmp_path / "program" / "Pulumi.yaml").write_text("name: one\nruntime: python\n")
    (tmp_path / "program" / "__main__.py").write_text(ONE_CONFIG_MAP)
    stack = Stack(tmp_path / "stack", plane.kubeconfig, program=tmp_path / "program")
    stack.configure({"name": name, "upsert": upsert})

    if upsert:
        assert stack.up().changes == {"create": 3}
    else:
        with pytest.raises(SandboxError, match=f"AlreadyExists for ConfigMap {name}"):
            stack.up()
