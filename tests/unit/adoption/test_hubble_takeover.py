"""A takeover keeps who can reach Relay and the UI, and leaves a UI of another release alone."""

import pytest

from eyewall.changes.adoption import features, hubble
from eyewall.changes.adoption.install import Install, pod_of
from eyewall.changes.adoption.marks import ARGO_TRACKING, RELEASE_NAME
from eyewall.config import constants
from tests.installs import others
from tests.installs.typhoon import manifest
from tests.unit.objects.test_hubble_ui import hubble as settings
from tests.unit.support import config, objects

MUTUAL = {"tls": {"enable": True, "mutual": True}}
NODE_PORT = {"service": {"type": "NodePort", "nodePort": 30080}}


def running(ui=(), relay=(), ui_marks=None):
    """The chart's agents, with a Relay and a UI of the same release."""
    found = [
        each for name, each in objects(naming="upstream", cilium=settings(ui, relay)).items() if "/hubble-" in name
    ]
    for each in found:
        is_apart = ui_marks and each["metadata"]["name"] == "hubble-ui"
        each["metadata"]["annotations"] = ui_marks if is_apart else {RELEASE_NAME: "cilium"}
    return Install([*others.cilium_chart(), manifest("Secret", "cilium-ca"), *found])


def refused(install, ui=(), relay=()):
    problems = hubble.check(install, config(naming="upstream", cilium=settings(ui, relay)))
    return [each.setting.removeprefix("cilium.hubble.") for each in problems]


def test_the_ui_and_relays_tls_metrics_and_address_can_be_carried():
    install = running(NODE_PORT, MUTUAL | {"metrics": True, "service": {"type": "LoadBalancer"}})
    assert constants.CONFIG_HASH_ANNOTATION not in str(install.agents)
    assert features.unsupported(install) == []


@pytest.mark.parametrize(
    ("ui", "relay", "lost"),
    [
        ({}, MUTUAL, ["relay.tls.enable", "relay.tls.mutual"]),
        ({}, {"service": {"type": "LoadBalancer"}}, ["relay.service.type"]),
        (NODE_PORT, {}, ["ui.service.type", "ui.service.nodePort"]),
    ],
)
def test_a_file_that_lacks_what_runs_is_refused(ui, relay, lost):
    assert refused(running(ui, relay)) == lost
    assert refused(running(ui, relay), ui, relay) == []
    assert refused(running(), ui, relay) == []


def test_the_charts_own_ui_is_not_left_behind():
    assert refused(running(), {"enable": False}) == ["ui.enable"]


@pytest.mark.parametrize("marks", [{RELEASE_NAME: "ui"}, {ARGO_TRACKING: "ui:apps/Deployment:kube-system/hubble-ui"}])
def test_a_ui_that_was_installed_apart_is_not_written_over(marks):
    install = running(NODE_PORT, ui_marks=marks)
    pod_of(install.find("Deployment", "hubble-ui"))["containers"].append({"name": "login"})
    assert refused(install) == ["ui.enable"]
    assert refused(install, {"enable": False}) == []
    assert features.unsupported(install) == []


def test_a_ui_that_an_interrupted_adoption_prepared_is_still_the_installs_own():
    assert refused(running(ui_marks={constants.OWNER_ANNOTATION: constants.FIELD_MANAGER})) == []


def test_a_variant_that_cannot_be_carried_is_named():
    install = running(relay=MUTUAL)
    spec = pod_of(install.find("Deployment", "hubble-ui"))
    spec["containers"].append({"name": "login"})
    spec["volumes"][-1]["projected"]["sources"][0]["secret"]["name"] = "mine"
    names = {each.name for each in features.unsupported(install)}
    assert names == {"a sidecar", "certificates of your own"}
