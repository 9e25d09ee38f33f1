"""The alerts as a Prometheus rule file, and those of both monitors. docs/alerts.md has a section for each."""

from collections.abc import Iterator
from typing import Any

from eyewall.components.monitors import queries
from eyewall.components.monitors.alerts import network, paths
from eyewall.components.monitors.alerts.alert import RENAMED_NODE, Alert, merged, of_the_cluster
from eyewall.config.checks.paths import PATH_ALERT_LABELS
from eyewall.config.model import ClusterSettings

# The monitors have confirmed a fault before they export it. These waits only cover restarts and changes of leader.
_BRIEFLY = "2m"
_AFTER_A_ROLLOUT = "5m"
_WHEN_SETTLED = "15m"
# A detector exports its own DNS fault at once, while a node that is cut off is named later, by the leader.
_UNTIL_THE_LEADER_SPEAKS = "45s"

_PATHS = "eyewall-paths"
# Prometheus's own interval is up to a minute, which is all the time that a path fault's alert has.
_PATHS_INTERVAL = "5s"


def rule_groups(config: ClusterSettings) -> list[dict[str, Any]]:
    monitors = config.monitors
    groups = {
        "eyewall-dns": list(_dns_alerts(config)) if monitors.dns.enable else [],
        _PATHS: list(paths.of_paths()) if queries.probes_paths(config) else [],
        "eyewall-service-map": list(_service_map_alerts(config)) if config.runs_service_map_monitor else [],
        "eyewall-network": list(network.of_the_network(config)),
        "eyewall-rollouts": list(network.of_rollouts(config)),
    }
    return [_group(name, alerts, monitors.prometheus.alert_labels) for name, alerts in groups.items() if alerts]


def _group(name: str, alerts: list[Alert], labels: dict[str, str]) -> dict[str, Any]:
    head = {"name": name}
    if name == _PATHS:
        head["interval"] = _PATHS_INTERVAL
        labels = {key: value for key, value in labels.items() if key not in PATH_ALERT_LABELS}
    return {**head, "rules": [_rule(alert, labels) for alert in alerts]}


def _rule(alert: Alert, labels: dict[str, str]) -> dict[str, Any]:
    return {
        "alert": alert.name,
        "expr": alert.expression,
        **({"for": alert.wait} if alert.wait else {}),
        "labels": {"severity": alert.severity, **labels},
        "annotations": {"summary": alert.summary},
    }


def _dns_fault(config: ClusterSettings, *, resolves: bool) -> str:
    """By node and cause. A node that is cut off has one alert, so the queries that are lost with it raise none."""
    fault = f"eyewall_dns_fault == 1 and ignoring (cause) eyewall_dns_resolution_ready == {int(resolves)}"
    if not queries.probes_paths(config):
        return merged(fault)
    lost = 'eyewall_dns_fault{cause="PodNetwork"}'
    is_new = f"min_over_time({lost}[{_UNTIL_THE_LEADER_SPEAKS}]) == 0"
    is_explained = f"{merged(lost)} and ignoring (cause, node, {RENAMED_NODE}) {paths.any_node_cut_off()}"
    return f"{merged(f'{fault} unless {is_new}')} unless ({is_explained})"


def _dns_alerts(config: ClusterSettings) -> Iterator[Alert]:
    yield Alert(
        "EyewallClusterDNSFailing",
        "critical",
        f"{of_the_cluster('eyewall_dns_cluster_ready')} == 0",
        "Service names resolve on no node.",
    )
    yield Alert(
        "EyewallNodeDNSFailing",
        "critical",
        _dns_fault(config, resolves=False),
        "Service names do not resolve on {{ $labels.node }}. Cause: {{ $labels.cause }}.",
    )
    yield Alert(
        "EyewallNodeDNSDegraded",
        "warning",
        _dns_fault(config, resolves=True),
        "Some DNS queries fail on {{ $labels.node }}. Cause: {{ $labels.cause }}.",
    )
    yield Alert(
        "EyewallNodeDNSUnknown",
        "warning",
        of_the_cluster('eyewall_dns_cluster_nodes{state="unknown"}') + " > 0",
        "{{ $value }} Ready nodes have no current word from their DNS detector.",
        _AFTER_A_ROLLOUT,
    )
    yield Alert(
        "EyewallDNSDetectorCannotReport",
        "warning",
        f"{merged('eyewall_dns_report_failed')} == 1",
        "The DNS detector on {{ $labels.node }} cannot write its node's condition or its heartbeat.",
        _BRIEFLY,
    )
    yield Alert(
        "EyewallDNSDetectorDown",
        "warning",
        "absent(eyewall_dns_cluster_nodes)",
        "No DNS detector judges the cluster, or Prometheus does not scrape it.",
        _AFTER_A_ROLLOUT,
    )
    yield Alert(
        "EyewallDNSPodsOnOneNode",
        "warning",
        f"{of_the_cluster('eyewall_dns_pods_on_one_node')} == 1",
        "Every ready CoreDNS pod runs on the same node.",
        _WHEN_SETTLED,
    )
    if config.monitors.dns.karmada.enable:
        yield Alert(
            "EyewallKarmadaReportFailing",
            "warning",
            f"{of_the_cluster('eyewall_dns_karmada_report_failed')} == 1",
            "The cluster's DNS condition does not reach Karmada.",
            _AFTER_A_ROLLOUT,
        )


def _service_map_alerts(config: ClusterSettings) -> Iterator[Alert]:
    last_sweep = "eyewall_service_map_last_sweep_timestamp_seconds"
    longest_gap = 3 * config.monitors.service_map.interval_seconds + 120
    yield Alert(
        "EyewallServiceMapDrift",
        "critical",
        f"{merged('eyewall_service_map_drift')} > 0",
        "Cilium on {{ $labels.node }} has wrong backends for {{ $value }} frontends. Step: {{ $labels.step }}.",
    )
    yield Alert(
        "EyewallServiceMapCheckFailed",
        "warning",
        f"{merged('eyewall_service_map_check_failed')} == 1",
        "The Cilium agent on {{ $labels.node }} cannot be read.",
        _AFTER_A_ROLLOUT,
    )
    yield Alert(
        "EyewallServiceMapBlind",
        "warning",
        f"{merged('eyewall_service_map_blind')} == 1",
        "The service-map monitor cannot compare or report. Reason: {{ $labels.reason }}.",
        _BRIEFLY,
    )
    yield Alert(
        "EyewallServiceMapUnusedBackends",
        "warning",
        f"{merged('eyewall_service_map_unused_backends')} > 0",
        "Cilium will never use {{ $value }} ready backends of {{ $labels.service }}.",
        _WHEN_SETTLED,
    )
    yield Alert(
        "EyewallServiceMapMonitorDown",
        "warning",
        # The stamp is of the monitor's clock, so it is compared with an earlier one, and not with Prometheus's time.
        f"absent({last_sweep}) or {last_sweep} == {last_sweep} offset {longest_gap}s",
        "The service-map monitor finishes no sweep, or Prometheus does not scrape it.",
        _AFTER_A_ROLLOUT,
    )
