"""What is refused or warned of in the settings of Hubble's Relay and UI, in a stack file and on a live cluster."""

import pytest

from eyewall.changes import hubble_route
from eyewall.changes.effective import snapshot_of
from eyewall.changes.facts import Facts, Unread
from tests.unit.objects.test_hubble_ui import hubble
from tests.unit.support import config, errors, judge, warnings

INGRESS = {"enable": True, "hosts": "a.example.com"}
ROUTE = {"enable": True, "parents": [{"name": "inner"}]}
NODE_PORT = {"type": "NodePort", "nodePort": 30080}
MUTUAL = {"enable": True, "mutual": True}


def settings_in(lines):
    return [line.partition(":")[0].removeprefix("cilium.hubble.") for line in lines]


@pytest.mark.parametrize(
    ("ui", "relay", "setting"),
    [
        ({}, {"enable": False}, "ui.enable"),
        ({"baseUrl": "/hubble"}, {}, "ui.baseUrl"),
        ({"service": {"nodePort": 30080}}, {}, "ui.service"),
        ({"service": NODE_PORT}, {"service": NODE_PORT}, "ui.service.nodePort"),
        ({"service": {"labels": {"k8s-app": "other"}}}, {}, "ui.service.labels"),
        ({"ingress": {"enable": True}}, {}, "ui.ingress.hosts"),
        ({"ingress": INGRESS | {"hosts": "192.0.2.1"}}, {}, "ui.ingress.hosts"),
        (
            {"ingress": INGRESS | {"className": "a", "annotations": {"kubernetes.io/ingress.class": "b"}}},
            {},
            "ui.ingress.className",
        ),
        ({"ingress": INGRESS | {"className": "cilium"}}, {}, "ui.ingress.enable"),
        ({"route": {"enable": True}}, {}, "ui.route.parents"),
        ({"route": ROUTE | {"parents": [{"name": "a"}, {"name": "a", "sectionName": "b"}]}}, {}, "ui.route.parents"),
        ({"route": ROUTE | {"hostnames": [f"h{n}.example.com" for n in range(17)]}}, {}, "ui.route.hostnames"),
        ({"backend": {"resources": {"limits": {"memory": "8Mi"}}}}, {}, "ui.backend.resources.limits.memory"),
        ({}, {"tls": {"mutual": True}}, "relay.tls.mutual"),
    ],
)
def test_what_would_not_work_is_refused(ui, relay, setting):
    assert settings_in(errors(cilium=hubble(ui, relay))) == [setting]


@pytest.mark.parametrize(
    ("ui", "relay", "warned", "words"),
    [
        ({"service": {"type": "LoadBalancer"}}, {}, ["ui.service.type"], "no login"),
        ({}, {"service": NODE_PORT}, ["relay.service.type"], "no login"),
        ({"ingress": INGRESS, "route": ROUTE}, {"service": NODE_PORT, "tls": MUTUAL}, [], ""),
        ({"enable": False, "replicas": 2}, {}, ["ui.replicas"], "no effect"),
        ({"ingress": {"hosts": "a.example.com"}}, {}, ["ui.ingress.hosts"], "no effect"),
        ({}, {"tls": {"extraDnsNames": "a.example.com"}}, ["relay.tls.extraDnsNames"], "no effect"),
    ],
)
def test_an_open_door_and_an_idle_setting_get_a_warning(ui, relay, warned, words):
    found = warnings(cilium=hubble(ui, relay))
    assert settings_in(found) == warned
    assert all(words in line for line in found)


@pytest.mark.parametrize(
    ("before", "after", "setting"),
    [
        (hubble(), hubble({"enable": False}), "ui.enable"),
        (hubble({"ingress": INGRESS}), hubble(), "ui.ingress.enable"),
        (
            hubble({"ingress": INGRESS | {"annotations": {"login": "on"}}}),
            hubble({"ingress": INGRESS}),
            "ui.ingress.annotations",
        ),
        (hubble({"route": ROUTE}), hubble(), "ui.route.enable"),
        (hubble({"service": {"type": "LoadBalancer"}}), hubble(), "ui.service.type"),
        (hubble(relay={"tls": {"enable": True}}), hubble(), "relay.tls.enable"),
        (hubble(relay={"tls": MUTUAL}), hubble(relay={"tls": {"enable": True}}), "relay.tls.mutual"),
        (hubble(relay={"metrics": True}), hubble(), "relay.metrics"),
    ],
)
def test_turning_it_off_gets_a_warning(before, after, setting):
    found = judge(*(snapshot_of(config(cilium=each)) for each in (before, after)))
    assert [(each.severity, each.setting) for each in found] == [("warning", f"cilium.hubble.{setting}")]


@pytest.mark.parametrize(
    ("facts", "is_refused"),
    [
        ({"custom_kinds": ["Gateway"]}, True),
        ({"custom_kinds": ["Gateway", "HTTPRoute"]}, False),
        ({"unread": [Unread("route_kinds", "the kinds", "a timeout")]}, False),
    ],
)
def test_preflight_refuses_a_route_whose_kind_is_not_served(facts, is_refused):
    cluster = Facts("id", "v1.34.3", **facts)
    assert bool(list(hubble_route.check(config(cilium=hubble({"route": ROUTE})), cluster))) == is_refused
    assert not list(hubble_route.check(config(cilium=hubble()), cluster))
