"""Karmada's secret and the alerts and the dashboard under the real engine. The tests run in order, on one stack."""

import base64
import json

import pytest
import yaml

from eyewall.config.names import TYPHOON
from sandbox.api import path
from sandbox.crds import register_prometheus_crds
from sandbox.detectors import pod_token
from sandbox.waiting import wait_for
from tests.engine.changes import refusal
from tests.engine.detector_leases import write_heartbeat_and_roster

TOKEN = "a-secret-token"
SECRET = path("secrets", TYPHOON.dns_detector.karmada_secret)
DETECTOR = path("daemonsets", TYPHOON.dns_detector.name)
LEASE = path("leases", TYPHOON.dns_detector.lease)
DASHBOARD = path("configmaps", TYPHOON.dashboard, namespace="default")
MOVED_DASHBOARD = path("configmaps", TYPHOON.dashboard, namespace="kube-public")
RULES = f"/apis/monitoring.coreos.com/v1/namespaces/kube-system/prometheusrules/{TYPHOON.alert_rules}"


@pytest.fixture(scope="module")
def base_settings(base_settings, api):
    register_prometheus_crds(api)
    monitors = {"dns": {"karmada": {"enable": True}}, "prometheus": {"enable": True}}
    monitors["dashboard"] = {"enable": True, "namespace": "default"}
    others = {"networking": "none", "coredns": {"enable": False}, "kubeProxy": {"enable": False}}
    return base_settings | others | {"monitors": monitors, "wait": False}


@pytest.fixture
def set_kubeconfig(stack, plane):
    """The control plane's own kubeconfig will do, since no detector runs here."""

    def set_secret(server="https://karmada.example", user=None):
        content = yaml.safe_load(plane.kubeconfig.read_text())
        content["clusters"][0]["cluster"]["server"] = server
        content["users"][0]["user"] = user or content["users"][0]["user"]
        stack.pulumi("config", "set", "--secret", "karmadaKubeconfig", stdin=yaml.safe_dump(content))

    return set_secret


def test_a_kubeconfig_that_cannot_work_is_refused_before_anything_is_written(stack, api, set_kubeconfig):
    set_kubeconfig("https://127.0.0.1:5443", {"token": TOKEN})
    result = stack.up(check=False)
    assert not result.ok
    assert "karmadaKubeconfig: its server is 127.0.0.1" in result.output
    assert "Traceback" not in result.output
    assert TOKEN not in result.output
    assert api.find(path("configmaps", TYPHOON.endpoint.address_config_map)) is None


def test_the_lease_of_another_detector_is_refused_before_anything_is_written(stack, api, set_kubeconfig):
    set_kubeconfig()
    api.create(path("leases"), {"metadata": {"name": TYPHOON.dns_detector.lease}})
    assert f"Someone else owns Lease kube-system/{TYPHOON.dns_detector.lease}" in refusal(api, stack.up)
    api.delete(LEASE)


def test_new_credentials_replace_the_old_and_restart_nothing(stack, api, set_kubeconfig):
    stack.up()
    assert "client.pem" in api.get(SECRET)["data"]
    assert api.get(RULES)["spec"]["groups"][0]["name"] == "eyewall-dns"
    assert json.loads(api.get(DASHBOARD)["data"]["eyewall-network.json"])["panels"]
    # As the leader does. Pulumi must neither undo it nor see a change.
    api.patch(LEASE, {"spec": {"holderIdentity": "node1"}})
    set_kubeconfig(user={"token": TOKEN})
    changed = [step.type for step in stack.up("--refresh").steps if step.op not in ("same", "read", "refresh")]
    assert changed == ["kubernetes:core/v1:Secret"]
    ((name, content),) = api.get(SECRET)["data"].items()
    assert (name, json.loads(base64.b64decode(content))["token"]) == ("access.json", TOKEN)
    state = json.dumps(stack.state())
    assert TOKEN not in state
    assert content not in state


def test_the_policy_on_leases_passes_kubernetes_type_check(api):
    url = path("validatingadmissionpolicies", f"{TYPHOON.dns_detector.name}-lease")
    wait_for("the check", lambda: api.get(url)["status"].get("observedGeneration"))
    assert api.get(url)["status"]["typeChecking"] == {}


def test_a_lease_that_our_own_detectors_made_again_is_no_obstacle(stack, api):
    api.delete(LEASE)
    api.create(path("leases"), {"metadata": {"name": TYPHOON.dns_detector.lease}})
    assert stack.up().changes == {}


def test_an_object_that_moves_to_another_namespace_leaves_no_copy(stack, api):
    stack.config_set("monitors.dashboard.namespace", "kube-public")
    stack.up()
    assert (api.find(DASHBOARD), api.get(MOVED_DASHBOARD)["kind"]) == (None, "ConfigMap")


def test_destroy_leaves_no_verdict_no_heartbeat_and_no_credentials(stack, api, plane):
    leases = write_heartbeat_and_roster(plane, pod_token(api, "node1"), "node1")
    stack.destroy()
    wait_for("Kubernetes to delete the detectors' Leases", lambda: not any(map(api.find, leases)))
    assert [api.find(url) for url in (SECRET, DETECTOR, RULES, MOVED_DASHBOARD, LEASE)] == [None] * 5
