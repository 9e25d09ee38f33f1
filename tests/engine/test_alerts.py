"""The alert rules under promtool: they load, each fires on its fault, and none fires on a healthy cluster."""

import re

import pytest
import yaml

from eyewall.components.monitors.alerts.rules import rule_groups
from eyewall.config import ClusterConfig, constants
from sandbox import REPOSITORY
from sandbox.processes import run
from sandbox.toolchain import program
from tests.engine import test_path_alerts as path_alerts

CONFIG = ClusterConfig(
    apiserver={"host": "api.example.com"},
    monitors={
        "dns": {"karmada": {"enable": True}},
        "prometheus": {"enable": True, "network": True, "alertLabels": {"team": "net"}},
    },
    # Blocks for four nodes.
    podCidr="10.20.0.0/22",
)
RULES = {rule["alert"]: rule for group in rule_groups(CONFIG) for rule in group["rules"]}

# One sample a minute, for an hour.
OFF, ON, CLOCK, ABSENT = "0x60", "1x60", "0+60x60", "_x60"
READY = 'eyewall_dns_resolution_ready{node="a"}'
FAULT = 'eyewall_dns_fault{node="a",cause="CoreDNS"}'
UNKNOWN = 'eyewall_dns_cluster_nodes{state="unknown"}'
UNREPORTED = 'eyewall_dns_report_failed{node="a"}'
DRIFT = 'eyewall_service_map_drift{node="a",step="agent-to-kernel"}'
UNREAD = 'eyewall_service_map_check_failed{node="a"}'
BLIND = 'eyewall_service_map_blind{reason="no-agents"}'
UNUSED = 'eyewall_service_map_unused_backends{service="shop/db"}'
SWEPT = "eyewall_service_map_last_sweep_timestamp_seconds{}"
CLUSTER, CROWDED, KARMADA = (
    f"eyewall_dns_{name}{{}}" for name in ("cluster_ready", "pods_on_one_node", "karmada_report_failed")
)
IN_KUBE_SYSTEM = {"namespace": "kube-system"}
AGENTS = IN_KUBE_SYSTEM | {"service": "cilium-agent"}
UP = 'up{{namespace="kube-system",service="cilium-{}",endpoint="{}",node="{}"}}'
AGENT, *MORE_AGENTS = (UP.format("agent", "metrics", node) for node in "abcd")
# It shares the agents' Service, and is down until a layer 7 rule needs it.
ENVOY = UP.format("agent", "envoy-metrics", "a")
OPERATOR, STANDBY = (UP.format("operator", "metrics", node) for node in "ab")
PRESSURE = 'cilium_bpf_map_pressure{node="a",map_name="lb4_services_v2"}'
CUT_OFF, CUT_OFF_TOO = (f'cilium_unreachable_health_endpoints{{node="{node}"}}' for node in "ab")
ADDRESSES, IPV4_OF_A = 'cilium_ip_addresses{node="a",family="ipv4"}', {"node": "a", "family": "ipv4"}
CAPACITY = 'cilium_ipam_capacity{node="a",family="ipv4"}'
CAPACITY_FROM_1_20 = 'cilium_ipam_capacity{node="a",family="ipv4",cidr="10.20.0.0/24"}'
QUEUED, WRITTEN = (
    f'kubeproxy_sync_proxy_rules_{name}_timestamp_seconds{{node="a"}}' for name in ("last_queued", "last")
)
FINISHED, UNFINISHED = (
    f'kube_configmap_info{{namespace="kube-system",configmap="{name}"}}'
    for name in (constants.ROLLOUT, constants.UNFINISHED_ROLLOUT)
)
CURRENT, UPDATED, OF_ANOTHER = (
    f'kube_daemonset_status_{field}_number_scheduled{{namespace="kube-system",daemonset="{name}"}}'
    for field, name in (("current", "cilium"), ("updated", "cilium"), ("current", "logs"))
)
CANNOT_PROBE = 'eyewall_path_blind{node="a"}'
HEALTHY = {
    CANNOT_PROBE: OFF,
    **dict.fromkeys([FAULT, UNKNOWN, UNREPORTED, DRIFT, UNREAD, BLIND, UNUSED, CROWDED, KARMADA], OFF),
    **dict.fromkeys([ENVOY, STANDBY, CUT_OFF, CUT_OFF_TOO, OF_ANOTHER.replace("current", "updated")], OFF),
    **dict.fromkeys([READY, CLUSTER, AGENT, *MORE_AGENTS[:2], OPERATOR, FINISHED, OF_ANOTHER], ON),
    **dict.fromkeys([SWEPT, QUEUED, WRITTEN], CLOCK),
    **dict.fromkeys([CURRENT, UPDATED], "100x60"),
    PRESSURE: "0.9x60",
    ADDRESSES: "228x60",
    CAPACITY: "254x60",
}

# The series that change, the one alert that then fires, and the labels that say where.
FAULTS = [
    ({CLUSTER: OFF}, "EyewallClusterDNSFailing", {}),
    ({FAULT: ON, READY: OFF}, "EyewallNodeDNSFailing", {"node": "a", "cause": "CoreDNS"}),
    ({FAULT: ON}, "EyewallNodeDNSDegraded", {"node": "a", "cause": "CoreDNS"}),
    ({UNKNOWN: ON}, "EyewallNodeDNSUnknown", {"state": "unknown"}),
    ({UNREPORTED: ON}, "EyewallDNSDetectorCannotReport", {"node": "a"}),
    ({UNKNOWN: ABSENT}, "EyewallDNSDetectorDown", {}),
    ({CROWDED: ON}, "EyewallDNSPodsOnOneNode", {}),
    ({KARMADA: ON}, "EyewallKarmadaReportFailing", {}),
    ({CANNOT_PROBE: ON}, "EyewallPathProbesBlind", {"node": "a"}),
    ({DRIFT: ON}, "EyewallServiceMapDrift", {"node": "a", "step": "agent-to-kernel"}),
    ({UNREAD: ON}, "EyewallServiceMapCheckFailed", {"node": "a"}),
    ({BLIND: ON}, "EyewallServiceMapBlind", {"reason": "no-agents"}),
    ({UNUSED: ON}, "EyewallServiceMapUnusedBackends", {"service": "shop/db"}),
    ({SWEPT: ABSENT}, "EyewallServiceMapMonitorDown", {}),
    ({SWEPT: OFF}, "EyewallServiceMapMonitorDown", {"pod": "p", "instance": "i"}),
    # Its clock is ahead.
    ({SWEPT: "7200x60"}, "EyewallServiceMapMonitorDown", {"pod": "p", "instance": "i"}),
    ({AGENT: OFF}, "EyewallCiliumAgentDown", AGENTS | {"node": "a"}),
    (dict.fromkeys([AGENT, *MORE_AGENTS], ABSENT), "EyewallCiliumUnscraped", AGENTS | {"endpoint": "metrics"}),
    ({PRESSURE: "0.91x60"}, "EyewallBPFMapNearlyFull", {"node": "a", "map_name": "lb4_services_v2"}),
    ({CUT_OFF: ON, CUT_OFF_TOO: ON}, "EyewallPodNetworkUnreachable", {}),
    ({ADDRESSES: "254x60"}, "EyewallPodAddressesExhausted", IPV4_OF_A),
    ({ADDRESSES: "229x60"}, "EyewallPodAddressesLow", IPV4_OF_A),
    ({ADDRESSES: "253x60", CAPACITY: ABSENT, CAPACITY_FROM_1_20: "254x60"}, "EyewallPodAddressesLow", IPV4_OF_A),
    ({MORE_AGENTS[2]: ON}, "EyewallPodRangesNearlyFull", AGENTS),
    ({OPERATOR: OFF}, "EyewallCiliumOperatorDown", {}),
    ({WRITTEN: OFF}, "EyewallKubeProxyStale", {"node": "a"}),
    # Killed after three nodes, and undone.
    ({UNFINISHED: ON, UPDATED: "0 1 2 3x57"}, "EyewallRolloutUnfinished", IN_KUBE_SYSTEM),
    ({UNFINISHED: ON}, "EyewallRolloutUnfinished", IN_KUBE_SYSTEM),
    ({UPDATED: "97x60"}, "EyewallPodsOutdated", IN_KUBE_SYSTEM | {"daemonset": "cilium"}),
    ({FINISHED: ABSENT}, "EyewallRolloutsUnseen", {}),
    ({CURRENT: ABSENT, UPDATED: ABSENT}, "EyewallRolloutsUnseen", {}),
]


@pytest.fixture
def promtool(tmp_path):
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": rule_groups(CONFIG)}))
    return lambda *arguments: run([program("promtool"), *arguments], cwd=tmp_path)


def firing(promtool, folder, changes, expected):
    """Fails unless exactly the `expected` label sets fire at the end."""
    series = [
        {"series": name.replace("{", '{pod="p",instance="i",'), "values": values}
        for name, values in (HEALTHY | changes).items()
    ]
    samples = [{"labels": "{" + ",".join(f'{k}="{v}"' for k, v in one.items()) + "}", "value": 1} for one in expected]
    query = {
        "expr": 'max without (alertstate) (ALERTS{alertstate="firing"})',
        "eval_time": "60m",
        "exp_samples": samples,
    }
    case = {"interval": "1m", "input_series": series, "promql_expr_test": [query]}
    (folder / "test.yaml").write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": [case]}))
    assert "SUCCESS" in promtool("test", "rules", "test.yaml")


def test_the_rules_load(promtool):
    assert f"SUCCESS: {len(RULES)} rules found" in promtool("check", "rules", "--lint-fatal", "rules.yaml")


def test_a_healthy_cluster_is_silent(promtool, tmp_path):
    firing(promtool, tmp_path, {}, [])


def test_a_monitor_whose_clock_is_an_hour_behind_is_silent(promtool, tmp_path):
    firing(promtool, tmp_path, {SWEPT: "-3600+60x60"}, [])


def test_a_restart_or_a_new_leader_is_silent(promtool, tmp_path):
    briefly = "0x58 1 1"
    changes = dict.fromkeys([UNREPORTED, CANNOT_PROBE, UNREAD, CROWDED, KARMADA], briefly) | {UNKNOWN: "0x58 stale _"}
    changes |= dict.fromkeys([AGENT, OPERATOR], "1x55 0x4") | {CUT_OFF: briefly, PRESSURE: briefly}
    firing(promtool, tmp_path, changes, [])


@pytest.mark.parametrize("record", [ON, ABSENT])
def test_a_long_rollout_that_moves_is_silent(promtool, tmp_path, record):
    a_node_in_ten_minutes = " ".join(f"{updated}x9" for updated in range(7))
    firing(promtool, tmp_path, {UNFINISHED: record, UPDATED: a_node_in_ten_minutes}, [])


@pytest.mark.parametrize(("changes", "alert", "where"), FAULTS, ids=[alert for _, alert, _ in FAULTS])
def test_each_fault_fires_its_own_alert(promtool, tmp_path, changes, alert, where):
    labels = {"alertname": alert, "severity": RULES[alert]["labels"]["severity"], "team": "net"}
    firing(promtool, tmp_path, changes, [labels | where])
    assert set(re.findall(r"\$labels\.(\w+)", RULES[alert]["annotations"]["summary"])) <= set(where)


def test_every_alert_is_tested_and_documented():
    assert {alert for _, alert, _ in FAULTS} | {case.alert for case in path_alerts.FINDINGS.values()} == set(RULES)
    assert re.findall(r"^### (\w+)$", (REPOSITORY / "docs/alerts.md").read_text(), re.MULTILINE) == list(RULES)
