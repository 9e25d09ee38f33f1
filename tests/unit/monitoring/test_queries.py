"""Every query of the alerts and the dashboard reads only metrics and labels that exist."""

import json
import re
from types import SimpleNamespace
from unittest import mock

import pytest
from prometheus_client import CollectorRegistry

from eyewall.components.monitors.alerts.rules import rule_groups
from eyewall.components.rendering import render
from eyewall.config import constants, versions
from eyewall.config.checks.prometheus import OPTIONAL_METRICS
from eyewall.monitors.dns import metrics as dns_metrics
from eyewall.monitors.dns.health import Health, State, Tracker
from eyewall.monitors.dns.verdict import Verdict
from eyewall.monitors.paths.finding import Finding, Kind
from eyewall.monitors.paths.losses import Result
from eyewall.monitors.paths.metrics import PathMetrics, PathVerdict
from eyewall.monitors.service_map import metrics as service_map_metrics
from eyewall.monitors.service_map.alarms import AgentState, Alarms
from eyewall.monitors.service_map.findings import UNUSED, Subject
from tests import exported_metrics
from tests.unit.monitoring import discovery, promql
from tests.unit.support import config, objects

ALL_ON = {
    "prometheus": {"enable": True, "network": True},
    "dashboard": {"enable": True},
    "dns": {"karmada": {"enable": True}},
}
RELEASES = [str(series.newest) for series in versions.CILIUM_SERIES.values()]
# What a Prometheus that follows the pods' annotations adds.
WITHOUT_THE_OPERATOR = {"job", "instance", "node"}
STATE_METRICS_TARGET = {"job", "instance"}


def of_the_detector():
    registry, untroubled = CollectorRegistry(), SimpleNamespace(trouble=SimpleNamespace(error=""))
    verdict = Verdict(dict.fromkeys(State, 0) | {State.FAILING: 1})
    leader = SimpleNamespace(verdict=verdict, only_node="", karmada=untroubled)
    dns_metrics.Metrics(registry, "node1", Tracker(1, 1, Health(State.FAILING)), lambda: False, leader)
    paths = PathVerdict(2, 1, {Kind.MTU: 1}, [Finding(Kind.MTU, "IPv4", "node1", "node2", size=1300)])
    PathMetrics(registry, "node1", str, lambda: paths).count([Result(mock.Mock(), "IPv4")])
    return exported_metrics.labels_by_metric(registry.collect())


def of_the_service_map_monitor():
    settings = mock.Mock(check_kernel=True)
    alarms, metrics = Alarms(settings, mock.Mock()), service_map_metrics.Metrics(settings)
    alarms.agents["cilium-a"] = AgentState(SimpleNamespace(node="node1"))
    alarms.unused[Subject(UNUSED, "shop/db", "10.20.0.5:80")] = None
    metrics.update(alarms, 1)
    return exported_metrics.labels_by_metric(metrics.collect())


def stored(settings, target_labels, *, everywhere=()):
    """Each metric with its labels in Prometheus. `target_labels` gives those that a monitor's name stands for."""
    by_monitor = {
        "cilium-agent": exported_metrics.of_the_agent(settings.cilium.version) | {"up": set()},
        "coredns": exported_metrics.OF_COREDNS,
        "kube-proxy": exported_metrics.OF_KUBE_PROXY,
        settings.names.dns_detector.name: of_the_detector(),
        settings.names.service_map.name: of_the_service_map_monitor(),
    }
    found = {name: own | STATE_METRICS_TARGET for name, own in exported_metrics.OF_KUBE_STATE_METRICS.items()}
    for monitor, metrics in by_monitor.items():
        found |= {name: own | target_labels(monitor) for name, own in metrics.items()}
    return {name: labels | set(everywhere) for name, labels in found.items()}


def through_monitors(manifests):
    targets = discovery.targets(manifests)
    return lambda monitor: set(targets[monitor][0].labels)


def dashboard_in(manifests):
    (found,) = (each for each in manifests if each["metadata"]["name"] == "eyewall-dashboard")
    return json.loads(found["data"]["eyewall-network.json"])


def dashboard_queries(dashboard):
    """Each query, with the labels that its result must have."""
    for variable in dashboard["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        yield selector, {label}
    for panel in dashboard["panels"]:
        for target in panel.get("targets", ()):
            shown = {"node"} if panel["type"] == "table" else set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
            yield target["expr"].replace("$__rate_interval", "5m"), shown


def alert_queries(settings):
    for group in rule_groups(settings):
        for rule in group["rules"]:
            yield rule["expr"], set(re.findall(r"\$labels\.(\w+)", rule["annotations"]["summary"]))


@pytest.mark.parametrize(("release", "naming"), [(RELEASES[0], "typhoon"), (RELEASES[-1], "upstream")])
def test_each_query_finds_its_metrics_and_labels(release, naming):
    settings = config(
        naming=naming, cilium={"version": release}, kubeProxy={"metricsAddress": "0.0.0.0"}, monitors=ALL_ON
    )
    manifests = render(settings)
    for query, shown in alert_queries(settings):
        assert shown <= promql.labels_of(query, stored(settings, through_monitors(manifests))), query
    for target_labels in (through_monitors(manifests), lambda _: WITHOUT_THE_OPERATOR):
        metrics = stored(settings, target_labels, everywhere=["cluster"])
        for query, shown in dashboard_queries(dashboard_in(manifests)):
            assert shown <= promql.labels_of(query, metrics), query


def metrics_read(**settings):
    chosen = config(monitors=ALL_ON, **settings)
    queries = [*alert_queries(chosen), *dashboard_queries(dashboard_in(render(chosen)))]
    return set().union(*(promql.read(query) for query, _ in queries))


def test_every_listed_metric_is_read():
    listed = (exported_metrics.OF_THE_AGENT, exported_metrics.OF_COREDNS, exported_metrics.OF_KUBE_PROXY)
    others = {name for name in metrics_read() if not name.startswith("eyewall_")}
    assert others == set().union(*listed, exported_metrics.OF_KUBE_STATE_METRICS, {"up"})
    assert set(OPTIONAL_METRICS) <= others


@pytest.mark.parametrize(
    ("settings", "absent"),
    [
        ({"networking": "flannel"}, ("cilium_", "eyewall_service_map")),
        ({"kubeProxy": {"enable": False}, "coredns": {"enable": False}}, ("kubeproxy_", "coredns_")),
        ({"cilium": {"extraConfig": {"enable-endpoint-health-checking": False}}}, ("cilium_unreachable",)),
    ],
)
def test_nothing_reads_what_does_not_run(settings, absent):
    assert [name for name in metrics_read() if name.startswith(absent)]
    assert [name for name in metrics_read(**settings) if name.startswith(absent)] == []


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ("rate(b[5m])", "no metric b"),
        ('a{zone="x"}', "no label {'zone'}"),
        ("sum by (zone) (a)", "no label {'zone'}"),
        ("sum by (node) (max without (node) (a))", "no label {'node'}"),
        ("a / sum(a)", "keeps the two sides"),
    ],
)
def test_a_wrong_query_would_be_noticed(query, complaint):
    with pytest.raises(AssertionError, match=complaint):
        promql.labels_of(query, {"a": {"node"}})


def test_the_dashboard_has_its_rows_and_no_panel_covers_another():
    panels = dashboard_in(render(config(monitors=ALL_ON)))["panels"]
    rows = [panel["title"] for panel in panels if panel["type"] == "row"]
    assert rows == ["Health by node", "Faults", "Rollouts", "Map pressure"]
    cells = []
    for place in (panel["gridPos"] for panel in panels):
        for x in range(place["x"], place["x"] + place["w"]):
            cells += [(x, y) for y in range(place["y"], place["y"] + place["h"])]
    assert len(cells) == len(set(cells)) == 24 * (max(y for _, y in cells) + 1)


def test_the_dashboard_alone_is_one_config_map_for_the_sidecar():
    chosen = {"namespace": "grafana", "label": "board", "labelValue": True, "annotations": {"folder": "Net, core"}}
    before, after = objects(), objects(monitors={"dashboard": {"enable": True, **chosen}})
    changed = {name for name in after if after[name] != before.get(name)}
    assert changed == {"ConfigMap/eyewall-dashboard", f"ConfigMap/{constants.ROLLOUT}"}
    metadata = after["ConfigMap/eyewall-dashboard"]["metadata"]
    assert (metadata["namespace"], metadata["labels"]) == ("grafana", {"board": "true"})
    assert metadata["annotations"]["folder"] == "Net, core"
