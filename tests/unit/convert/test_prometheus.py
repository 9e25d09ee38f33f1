"""The chart's ServiceMonitors, metrics Services and dashboards, from values and from a cluster."""

import pytest

from eyewall.components.rendering import render
from eyewall.config import constants, scraping
from tests.unit.convert.installs import chart, platform
from tests.unit.convert.stored_cluster import released
from tests.unit.convert.support import VERSION, tree
from tests.unit.support import config

NODE = {"sourceLabels": ["__meta_kubernetes_pod_node_name"], "targetLabel": "node", "replacement": "$1"}
INSTANCE = {"sourceLabels": ["__meta_kubernetes_pod_node_name"], "targetLabel": "instance", "action": "replace"}
DROP = {"action": "drop", "sourceLabels": ["__name__"], "regex": "a{1,2}_.*"}
AGENT = {"prometheus.enabled": True, "prometheus.serviceMonitor.enabled": True}
HUBBLE = {"hubble.metrics.enabled": ["drop"], "hubble.metrics.serviceMonitor.enabled": True}
ENVOY = {"envoy.prometheus.serviceMonitor.enabled": True}
RELAY = {"hubble.relay.enabled": True, "hubble.relay.prometheus.serviceMonitor.enabled": True}
PART_OF = {"app.kubernetes.io/part-of": "cilium"}


@pytest.fixture
def from_values(convert):
    return lambda flat, version=VERSION: convert("helm", tree(flat), answers=[version])


def written(rules):
    return [rule.written for rule in rules]


def test_each_monitor_is_carried_with_its_details(from_values):
    details = {
        "namespace": "monitoring",
        "labels": {"example.com/release": "metrics"},
        "annotations": {"owner": "net"},
        "jobLabel": "k8s-app",
        "interval": "30s",
        "relabelings": [NODE, INSTANCE],
        "metricRelabelings": [DROP | {"action": "Drop"}],
        "trustCRDsExist": True,
    }
    result = from_values(
        {f"prometheus.serviceMonitor.{name}": data for name, data in details.items()}
        | {"operator.prometheus.serviceMonitor": {"enabled": True, "scrapeTimeout": "5s"}}
        | {**AGENT, **HUBBLE, **ENVOY, **RELAY, "hubble.relay.prometheus.enabled": True}
    )
    assert result.status == 0, result.report
    assert scraping.scraped(result.config) == ["agent", "operator", "envoy", "hubble", "relay"]
    assert list(scraping.needed_kinds(result.config)) == ["ServiceMonitor"]
    found = result.config.monitors.prometheus
    assert (found.agent.labels, found.agent.annotations) == (details["labels"], details["annotations"])
    assert (found.agent.job_label, found.agent.interval, found.operator.scrape_timeout) == ("k8s-app", "30s", "5s")
    assert (written(found.agent.relabelings), written(found.agent.metric_relabelings)) == ([INSTANCE], [DROP])
    # The chart puts Hubble's beside the agents'.
    assert [each.namespace for each in (found.agent, found.hubble, found.envoy)] == ["monitoring"] * 2 + ["kube-system"]
    assert not any(word in result.report for word in ("unsupported", "dropped", "monitors.prometheus"))


@pytest.mark.parametrize(
    "values",
    [
        {"prometheus.serviceMonitor.enabled": True},
        {"operator.prometheus.enabled": False, "operator.prometheus.serviceMonitor.enabled": True},
        {"hubble.metrics.serviceMonitor.enabled": True},
        RELAY,
        ENVOY | {"envoy.prometheus.enabled": False},
        ENVOY | {"envoy.enabled": False},
    ],
)
def test_a_monitor_that_the_chart_would_not_make_is_not_made(from_values, values):
    result = from_values(values)
    assert (result.status, "monitors" in result.text) == (0, False), result.report


def test_a_monitor_of_hubbles_dynamic_metrics_is_reported(from_values):
    result = from_values({"hubble.metrics.dynamic.enabled": True, "hubble.metrics.serviceMonitor.enabled": True})
    assert result.about("hubble.metrics.serviceMonitor.enabled").startswith("dropped")


def test_chart_1_16_scrapes_envoy_inside_the_agent_with_the_agents_labels(from_values):
    values = AGENT | ENVOY | {"envoy.enabled": False, "prometheus.serviceMonitor.labels.release": "x"}
    envoy = from_values(values, "cilium.version=1.16.19").config.monitors.prometheus.envoy
    assert (envoy.enable, envoy.labels) == (True, {"release": "x"})


@pytest.mark.parametrize(
    ("values", "services"),
    [
        ({"prometheus.enabled": True, "prometheus.metricsService": True}, ["agent"]),
        ({"prometheus.metricsService": True, "operator.prometheus.metricsService": True}, ["operator"]),
        ({"prometheus.enabled": True, "envoy.enabled": False}, ["envoy"]),
        ({"prometheus.enabled": True}, []),
    ],
)
def test_a_metrics_service_without_a_monitor_stays(from_values, values, services):
    result = from_values(values)
    assert [each for each in scraping.TARGETS if scraping.has_service(result.config, each)] == services


def test_a_bad_rule_is_refused_alone(from_values):
    result = from_values(AGENT | {"prometheus.serviceMonitor.relabelings": [{"action": "hashmod"}]})
    assert result.about("prometheus.serviceMonitor.relabelings").startswith("refused")
    assert (scraping.scraped(result.config), "turned off" in result.report) == (["agent"], False)


def test_the_agents_list_of_metrics_is_carried(from_values):
    result = from_values({"prometheus.enabled": True, "prometheus.metrics": ["+cilium_a", "-cilium_b"]})
    assert result.options["metrics"] == "+cilium_a -cilium_b"


@pytest.mark.parametrize("section", ["dashboards", "operator.dashboards", "hubble.metrics.dashboards"])
def test_dashboards_are_kept_and_the_report_says_where_to_get_them(from_values, section):
    result = from_values({f"{section}.enabled": True, f"{section}.annotations.folder": "Cilium"})
    assert result.status == 0
    assert f"--version 1.18.17 -n kube-system --set {section}.enabled=true" in result.about(f"{section}.enabled")
    assert result.about(f"{section}.annotations.folder").startswith("left in place")


def monitor(name, *endpoints, labels=PART_OF, namespace="monitoring", **spec):
    metadata = {"name": name, "namespace": namespace, "labels": dict(labels)}
    kind = {"apiVersion": constants.PROMETHEUS_API_VERSION, "kind": "ServiceMonitor"}
    return kind | {"metadata": metadata, "spec": {"endpoints": list(endpoints), **spec}}


def service(name, *ports):
    metadata = {"name": name, "namespace": "kube-system", "labels": dict(PART_OF)}
    spec = {"clusterIP": "None", "ports": [{"name": port, "port": 9962} for port in ports]}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}


def test_a_cluster_gives_the_releases_monitors_and_leaves_others_alone(from_cluster):
    endpoint = {"port": "metrics", "interval": "1m", "relabelings": [NODE, INSTANCE], "proxyUrl": "http://a.example"}
    labels = PART_OF | {"release": "x", "helm.sh/chart": "cilium-1.18.12", "app.kubernetes.io/managed-by": "Helm"}
    dashboard = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "hubble-dashboard", "namespace": "grafana"},
    }
    theirs = [monitor("cilium-agent", endpoint, labels=labels), service("cilium-operator", "metrics"), dashboard]
    result = from_cluster(
        platform(), released([*chart(), *theirs], {}, "1.18.12"), [monitor("cilium-operator", endpoint)]
    )

    found = result.config.monitors.prometheus
    assert (scraping.scraped(result.config), found.operator.service) == (["agent"], True)
    assert (found.agent.namespace, found.agent.interval, found.agent.labels) == ("monitoring", "1m", {"release": "x"})
    assert (found.agent.annotations, written(found.agent.relabelings)) == ({}, [INSTANCE])
    assert result.about("the proxyUrl of ServiceMonitor cilium-agent").startswith("dropped")
    assert "--version 1.18.12" in result.about("ConfigMap hubble-dashboard")


def test_a_cluster_with_envoy_inside_the_agent(from_cluster):
    both = monitor("cilium-agent", {"port": "metrics"}, {"port": "envoy-metrics", "interval": "1m"})
    inside, silent = (chart({"external-envoy-proxy": "false", "proxy-prometheus-port": port}) for port in ("9964", "0"))
    result = from_cluster(platform(), silent, [both])
    assert (result.status, scraping.scraped(result.config)) == (0, ["agent"]), result.report
    envoy = from_cluster(platform(), inside, [both]).config.monitors.prometheus.envoy
    assert (envoy.enable, envoy.interval, envoy.namespace) == (True, "1m", "monitoring")
    assert from_cluster(
        platform(), inside, [service("cilium-agent", "envoy-metrics")]
    ).config.monitors.prometheus.envoy.service


def test_eyewalls_own_monitors_read_back(from_cluster):
    details = {
        "annotations": {"note": "a, b"},
        "relabelings": [INSTANCE],
        "metricRelabelings": [DROP],
        "interval": "1m",
    }
    prometheus = {"network": True, "labels": {"release": "x"}, "agent": details, "coredns": details}
    settings = config(monitors={"prometheus": prometheus, "dashboard": {"enable": True, "label": "board"}})
    assert from_cluster(platform(), render(settings)).config.monitors.model_dump() == settings.monitors.model_dump()
