"""The monitors of the whole network: what each reaches, with which labels, and what is refused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes import prometheus as preflight
from eyewall.changes.effective import snapshot_of
from eyewall.changes.facts import Facts
from eyewall.changes.statements import statements
from eyewall.components.rendering import render
from eyewall.config import ConfigError, go_patterns, scraping
from eyewall.config.relabeling import Relabeling
from tests.unit.monitoring import discovery
from tests.unit.support import config, errors, objects, seeded, warnings

RELAY = {"relay": {"enable": True, "metrics": True}}
SERVING = {"cilium": {"envoy": {"daemonSet": True}, "hubble": RELAY}, "kubeProxy": {"metricsAddress": "0.0.0.0"}}
ON_A_NODE = {"node": discovery.NODE}
# Each monitor's workload and port, and the labels that tell its series apart.
EXPECTED = {
    "cilium-agent": ("cilium", 9962, {"job": "cilium-agent", "k8s_app": "cilium", **ON_A_NODE}),
    "cilium-operator": ("cilium-operator", 9963, {"job": "cilium-operator", "io_cilium_app": "operator"}),
    "cilium-envoy": ("cilium-envoy", 9964, {"job": "cilium-envoy", "k8s_app": "cilium-envoy", **ON_A_NODE}),
    "hubble": ("cilium", 9965, {"job": "hubble-metrics", **ON_A_NODE}),
    "hubble-relay": ("hubble-relay", 9966, {"job": "hubble-relay-metrics"}),
    "coredns": ("coredns", 9153, {"job": "coredns", **ON_A_NODE}),
    "kube-proxy": ("kube-proxy", 10249, {"job": "kube-proxy", **ON_A_NODE}),
}
namings = pytest.mark.parametrize("naming", ["typhoon", "upstream"])


def scraping_of(**prometheus):
    return {"monitors": {"prometheus": prometheus}}


def reached(manifests):
    found = {}
    for name, (target,) in discovery.targets(manifests).items():
        telling = {key: value for key, value in target.labels.items() if key in ("job", "node") or "_app" in key}
        found[name] = (target.workload, target.port, telling)
    return found


def annotated_ports(manifests):
    holders = [*manifests, *(each["spec"]["template"] for each in manifests if "template" in each.get("spec", ()))]
    found = (each["metadata"].get("annotations", {}).get("prometheus.io/port") for each in holders)
    return set(map(int, filter(None, found)))


@namings
def test_each_monitor_reaches_one_port_with_the_labels_that_ciliums_dashboards_query(naming):
    manifests = render(config(naming=naming, **SERVING, **scraping_of(network=True)))
    assert reached(manifests) == EXPECTED
    assert annotated_ports(manifests) == {8081}


@seeded(8)
@given(st.sets(st.sampled_from(scraping.TARGETS), max_size=3), st.sampled_from(["typhoon", "upstream"]))
def test_any_choice_is_scraped_once_and_the_rest_keeps_its_annotations(chosen, naming):
    before = render(config(naming=naming, **SERVING))
    after = render(config(naming=naming, **SERVING, **scraping_of(**{each: {"enable": True} for each in chosen})))
    expected = {name: EXPECTED[name] for name in (scraping.MONITORS[each].name for each in chosen)}
    assert reached(after) == expected
    assert annotated_ports(after) == annotated_ports(before) - {port for _, port, _ in expected.values()}


@namings
def test_envoy_inside_the_agent_is_scraped_only_on_request(naming):
    inside = {"naming": naming, "cilium": {"envoy": {"daemonSet": False, "metrics": {"port": 9970}}}}
    assert "cilium-envoy" not in reached(render(config(**inside, **scraping_of(network=True))))
    labels = {"job": "cilium-agent", "k8s_app": "cilium", **ON_A_NODE}
    assert reached(render(config(**inside, **scraping_of(envoy={"enable": True})))) == {
        "cilium-envoy": ("cilium", 9970, labels)
    }
    assert 9970 in annotated_ports(render(config(**inside, **scraping_of(envoy={"service": True}))))


def test_the_alerts_alone_add_no_monitor_of_the_network_and_touch_no_pod():
    before, after = objects(), objects(**scraping_of(enable=True))
    assert {name.partition("/")[0] for name in after.keys() - before.keys()} == {"PodMonitor", "PrometheusRule"}
    assert set(discovery.targets(list(after.values()))).isdisjoint(EXPECTED)
    assert [name for name in before if before[name] != after[name]] == ["ConfigMap/eyewall-rollout"]
    groups = after["PrometheusRule/eyewall-monitors"]["spec"]["groups"]
    assert [group["name"] for group in groups] == ["eyewall-dns", "eyewall-paths", "eyewall-service-map"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"network": True}, {}),
        ({"network": True}, {"agent": {"enable": False}, "network": True}),
        ({"agent": {"enable": True}}, {}),
    ],
)
def test_turning_a_monitor_off_gets_a_warning(before, after):
    old, new = (snapshot_of(config(**scraping_of(**each))) for each in (before, after))
    (harm,) = (harm for each in statements(old, new) for harm in each.harms)
    assert "their alerts cannot fire" in harm
    assert not any(each.harms for each in statements(new, old))


def test_a_service_alone_needs_no_crd():
    settings = scraping_of(agent={"service": True}, operator={"service": True})
    assert objects(**settings).keys() - objects().keys() == {"Service/cilium-agent", "Service/cilium-operator"}
    assert scraping.needed_kinds(config(**settings)) == {}


def test_every_detail_reaches_the_monitor():
    emptied = {"action": "replace", "targetLabel": "id", "replacement": ""}
    agent = {
        "enable": True,
        "namespace": "monitoring",
        "labels": {"team": "net"},
        "annotations": {"example.com/note": "a, b"},
        "interval": "1m",
        "scrapeTimeout": "59s999ms",
        "jobLabel": "k8s-app",
        "relabelings": [{"targetLabel": "site", "replacement": 1}],
        "metricRelabelings": [emptied],
    }
    settings = config(**scraping_of(labels={"release": "x", "team": "all"}, agent=agent)).derive(clusterName="prod")
    (monitor,) = (each for each in render(settings) if each["kind"] == "ServiceMonitor")
    (endpoint,), metadata = monitor["spec"]["endpoints"], monitor["metadata"]
    assert (metadata["namespace"], metadata["annotations"]["example.com/note"]) == ("monitoring", "a, b")
    assert {"release": "x", "team": "net"}.items() <= metadata["labels"].items()
    assert (endpoint["interval"], endpoint["scrapeTimeout"], monitor["spec"]["jobLabel"]) == (
        "1m",
        "59s999ms",
        "k8s-app",
    )
    assert endpoint["metricRelabelings"] == [emptied]
    (target,) = discovery.targets(render(settings))["cilium-agent"]
    assert {"site": "1", **ON_A_NODE}.items() <= target.labels.items()


@pytest.mark.parametrize(
    ("target", "settings", "fix"),
    [
        ("kubeProxy", {"naming": "upstream"}, 'Set kubeProxy.metricsAddress to "0.0.0.0"'),
        ("kubeProxy", {"kubeProxy": {"metricsAddress": "::1"}}, "on ::1 only"),
        ("hubble", {"cilium": {"hubble": {"metrics": []}}}, "List some in cilium.hubble.metrics"),
        ("relay", {"cilium": {"hubble": {"relay": {"enable": True}}}}, "Set cilium.hubble.relay.metrics to true"),
        ("envoy", {"cilium": {"envoy": {"daemonSet": True, "metrics": {"enable": False}}}}, "metrics.enable to true"),
    ],
)
def test_a_monitor_that_cannot_scrape_is_refused_or_left_out_with_a_warning(target, settings, fix):
    (refusal,) = errors(**settings, **scraping_of(**{target: {"enable": True}}))
    assert f"monitors.prometheus.{target}.enable" in refusal
    assert fix.replace('"', "") in refusal.replace('"', "").replace("'", "")
    (warning,) = warnings(**settings, **scraping_of(network=True))
    assert f"set monitors.prometheus.{target}.enable to false" in warning
    assert target not in scraping.scraped(config(**settings, **scraping_of(network=True)))
    assert warnings(**settings, **scraping_of(network=True, **{target: {"enable": False}})) == []


@pytest.mark.parametrize(
    ("scrape", "reason"),
    [
        ({"interval": "0s"}, "not a duration"),
        ({"interval": "1.5s"}, "not a duration"),
        ({"interval": 30}, "not a duration"),
        ({"scrapeTimeout": "11s"}, "longer than the interval 10s"),
        ({"annotations": {"pulumi.com/skipAwait": "true"}}, "reserved"),
        ({"relabelings": [{"sourceLabels": ["pod"]}]}, "has no targetLabel"),
        ({"relabelings": [{"action": "hashmod", "targetLabel": "shard"}]}, "has no modulus"),
        ({"relabelings": [{"action": "labeldrop", "sourceLabels": ["pod"]}]}, "takes no sourceLabels"),
        ({"relabelings": [{"action": "keep", "regex": "(?!a)"}]}, "not one that Go reads"),
        ({"relabelings": [{"targetLabel": "a-b"}]}, "not a label name"),
        ({"relabelings": [{"action": "lowercase", "targetLabel": "$1"}]}, "not a label name"),
        ({"relabelings": [{"action": "labelmap", "replacement": "1a"}]}, "not a label name"),
    ],
)
def test_what_the_operator_would_skip_is_refused(scrape, reason):
    (refusal,) = errors(**scraping_of(agent={"enable": True, **scrape}))
    assert reason in refusal


@pytest.mark.parametrize("pattern", [r"a(?i)b", r"(?<zone>\pL+)\z", r"\Q(\E", r"[[:^alpha:]]", r"a\\1"])
def test_what_only_go_reads_is_a_valid_pattern(pattern):
    assert go_patterns.is_valid(pattern)


@seeded(60)
@given(st.dictionaries(st.sampled_from(list(Relabeling.model_fields)), st.text("a$1({?\\-", max_size=5) | st.none()))
def test_any_rule_is_refused_or_written_so_that_it_reads_back(fields):
    try:
        (rule,) = config(**scraping_of(agent={"relabelings": [fields]})).monitors.prometheus.agent.relabelings
    except ConfigError:
        return
    assert Relabeling(**rule.written).written == rule.written


@pytest.mark.parametrize(
    ("settings", "idle"),
    [
        (scraping_of(agent={"interval": "1m"}), "agent.interval"),
        (scraping_of(relay={"enable": True}), "relay.enable"),
        (scraping_of(coredns={"enable": True}) | {"coredns": {"external": True}}, "coredns.enable"),
        (scraping_of(agent={"enable": True, "jobLabel": "cilium"}), "agent.jobLabel"),
        (scraping_of(envoy={"service": True}) | {"naming": "upstream"}, "envoy.service"),
        ({"monitors": {"dashboard": {"label": "board"}}}, "dashboard.label"),
        (
            {"monitors": {"dashboard": {"enable": True}}, "cilium": {"extraConfig": {"metrics": "-cilium_version"}}},
            "turns off cilium_version",
        ),
    ],
)
def test_a_setting_with_no_effect_gets_a_warning(settings, idle):
    (warning,) = warnings(**settings)
    assert idle in warning


@pytest.mark.parametrize(
    ("monitors", "kinds", "refused"),
    [
        ({"prometheus": {"agent": {"enable": True}}}, ["ServiceMonitor"], []),
        ({"prometheus": {"agent": {"enable": True}}}, ["PodMonitor", "PrometheusRule"], ["prometheus.agent.enable"]),
        ({"prometheus": {"network": True}}, ["ServiceMonitor"], ["prometheus.network"]),
        ({"prometheus": {"enable": True}}, ["PodMonitor", "PrometheusRule"], []),
        ({"dashboard": {"enable": True}}, [], []),
        ({"dashboard": {"enable": True, "namespace": "gone"}}, [], ["dashboard.namespace"]),
        (
            {"prometheus": {"coredns": {"enable": True, "namespace": "gone"}}},
            ["PodMonitor"],
            ["prometheus.coredns.namespace"],
        ),
    ],
)
def test_preflight_asks_for_exactly_the_crds_and_namespaces_in_use(monitors, kinds, refused):
    facts = Facts("id", "v1.33.5", custom_kinds=kinds, missing_monitoring_namespaces=["gone"])
    found = [problem.setting for problem in preflight.check(config(monitors=monitors), facts)]
    assert found == [f"monitors.{setting}" for setting in refused]
