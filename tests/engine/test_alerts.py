"""The alert rules under promtool: they load, each fires on its fault, and none fires on a healthy cluster."""

import re

import pytest
import yaml

from eyewall.components.monitors.alerts.rules import rule_groups
from eyewall.config import ClusterConfig
from sandbox import REPOSITORY
from sandbox.processes import run
from sandbox.toolchain import program

CONFIG = ClusterConfig(
    apiserver={"host": "api.example.com"},
    monitors={"dns": {"karmada": {"enable": True}}, "prometheus": {"enable": True, "alertLabels": {"team": "net"}}},
)
RULES = {rule["alert"]: rule for group in rule_groups(CONFIG) for rule in group["rules"]}

# One sample a minute, for twenty minutes.
OFF, ON, CLOCK, ABSENT = "0x20", "1x20", "0+60x20", "_x20"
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
HEALTHY = dict.fromkeys([FAULT, UNKNOWN, UNREPORTED, DRIFT, UNREAD, BLIND, UNUSED, CROWDED, KARMADA], OFF) | {
    READY: ON,
    CLUSTER: ON,
    SWEPT: CLOCK,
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
    ({DRIFT: ON}, "EyewallServiceMapDrift", {"node": "a", "step": "agent-to-kernel"}),
    ({UNREAD: ON}, "EyewallServiceMapCheckFailed", {"node": "a"}),
    ({BLIND: ON}, "EyewallServiceMapBlind", {"reason": "no-agents"}),
    ({UNUSED: ON}, "EyewallServiceMapUnusedBackends", {"service": "shop/db"}),
    ({SWEPT: ABSENT}, "EyewallServiceMapMonitorDown", {}),
    ({SWEPT: OFF}, "EyewallServiceMapMonitorDown", {"pod": "p", "instance": "i"}),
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
        "eval_time": "20m",
        "exp_samples": samples,
    }
    case = {"interval": "1m", "input_series": series, "promql_expr_test": [query]}
    (folder / "test.yaml").write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": [case]}))
    assert "SUCCESS" in promtool("test", "rules", "test.yaml")


def test_the_rules_load(promtool):
    assert f"SUCCESS: {len(RULES)} rules found" in promtool("check", "rules", "--lint-fatal", "rules.yaml")


def test_a_healthy_cluster_is_silent(promtool, tmp_path):
    firing(promtool, tmp_path, {}, [])


def test_a_restart_or_a_new_leader_is_silent(promtool, tmp_path):
    briefly = "0x18 1 1"
    changes = dict.fromkeys([UNREPORTED, UNREAD, CROWDED, KARMADA], briefly) | {UNKNOWN: "0x18 stale _"}
    firing(promtool, tmp_path, changes, [])


@pytest.mark.parametrize(("changes", "alert", "where"), FAULTS, ids=[alert for _, alert, _ in FAULTS])
def test_each_fault_fires_its_own_alert(promtool, tmp_path, changes, alert, where):
    labels = {"alertname": alert, "severity": RULES[alert]["labels"]["severity"], "team": "net"}
    firing(promtool, tmp_path, changes, [labels | where])
    assert set(re.findall(r"\$labels\.(\w+)", RULES[alert]["annotations"]["summary"])) <= set(where)


def test_every_alert_is_tested_and_documented():
    assert {alert for _, alert, _ in FAULTS} == set(RULES)
    assert re.findall(r"^### (\w+)$", (REPOSITORY / "docs/alerts.md").read_text(), re.MULTILINE) == list(RULES)
