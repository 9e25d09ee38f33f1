"""A takeover never has Prometheus scrape something twice, or no longer."""

import copy

import pytest

from eyewall.changes.adoption import scraping
from eyewall.changes.adoption.existing import Existing
from eyewall.changes.adoption.leftovers import Leftover
from eyewall.changes.facts import ObjectRef
from eyewall.components.rendering import render
from tests.unit.support import config, objects

INSIDE = {"naming": "upstream", "cilium": {"envoy": {"daemonSet": False}}}
ON = {"enable": True}
MONITOR, SERVICE = "ServiceMonitor/cilium-agent", "Service/cilium-agent"


def running(**agent):
    return copy.deepcopy(objects(**INSIDE, monitors={"prometheus": {"agent": ON | agent}}))


def refused(live, **prometheus):
    settings = config(**INSIDE, monitors={"prometheus": prometheus})
    wanted = {ObjectRef.of(each): each for each in render(settings)}
    by_ref = {ObjectRef.of(each): each for each in live.values()}
    taken = [Existing(wanted[ref], each) for ref, each in by_ref.items() if ref in wanted]
    return [
        problem.setting.removeprefix("monitors.prometheus.")
        for problem in scraping.check(settings, taken, by_ref.keys() - wanted.keys())
    ]


def test_a_monitor_in_another_namespace_would_scrape_twice():
    live = running(namespace="monitoring")
    assert refused(live, agent=ON) == ["agent.namespace"]
    assert refused(live, agent=ON | {"namespace": "monitoring"}) == refused(live) == []


def test_a_label_that_prometheus_may_select_by_must_stay():
    live = running(labels={"release": "x", "helm.sh/chart": "cilium-1.20.0", "app.kubernetes.io/managed-by": "Helm"})
    assert refused(live, agent=ON) == refused(live, agent=ON, labels={"release": "y"}) == ["agent.labels"]
    assert refused(live, agent=ON, labels={"release": "x"}) == []


def test_a_port_that_is_scraped_must_stay():
    live = running()
    assert refused({SERVICE: live[SERVICE]}, envoy=ON) == ["agent.service"]
    live[MONITOR]["spec"]["endpoints"].append({"port": "envoy-metrics"})
    assert refused(live, agent=ON) == ["envoy.enable"]
    assert refused(live, agent=ON, envoy=ON) == []


@pytest.mark.parametrize(
    ("kind", "name", "advice"),
    [
        ("ServiceMonitor", "hubble-relay", "set monitors.prometheus.relay.enable to true"),
        ("ConfigMap", "hubble-dns-namespace", "neither updates nor deletes it"),
    ],
)
def test_what_is_left_has_its_advice(kind, name, advice):
    assert advice in Leftover("", {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}}).advice
