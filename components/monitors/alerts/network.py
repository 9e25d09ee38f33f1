"""The alerts on what Cilium, kube-proxy and kube-state-metrics export."""

import math
from collections.abc import Iterator

from eyewall.components.monitors import queries
from eyewall.components.monitors.alerts import paths
from eyewall.components.monitors.alerts.alert import Alert, merged
from eyewall.config import constants, scraping
from eyewall.config.model import ClusterSettings

_PAST_A_BURST = "5m"
# As long as a rollout gives a pod to start, by default.
_PAST_A_RESTART = "10m"
_WHEN_SETTLED = "15m"
_PROGRESS_WINDOW = "15m"


def of_the_network(config: ClusterSettings) -> Iterator[Alert]:
    scraped = scraping.scraped(config)
    if "agent" in scraped:
        yield from _agents(config)
        if queries.allocates_addresses(config):
            yield from _addresses(config)
    if "operator" in scraped:
        yield Alert(
            "EyewallCiliumOperatorDown",
            "warning",
            f"absent({_up('operator')} == 1)",
            "No Cilium operator answers, or Prometheus does not scrape it.",
            _PAST_A_RESTART,
        )
    if "kubeProxy" in scraped:
        yield Alert(
            "EyewallKubeProxyStale",
            "warning",
            f"{merged(queries.kube_proxy_lag())} > {queries.LONGEST_LAG_SECONDS}",
            "kube-proxy on {{ $labels.node }} does not write the latest Services.",
            _PAST_A_BURST,
        )


def _up(target: scraping.Target) -> str:
    """By Service and port, since `jobLabel` can change the job."""
    monitor = scraping.MONITORS[target]
    matchers = (f'namespace="{constants.NAMESPACE}"', f'service="{monitor.name}"', f'endpoint="{monitor.port}"')
    return queries.series("up", *matchers)


def _agents(config: ClusterSettings) -> Iterator[Alert]:
    yield Alert(
        "EyewallCiliumAgentDown",
        "warning",
        f"{merged(_up('agent'))} == 0",
        "The Cilium agent on {{ $labels.node }} does not answer.",
        _PAST_A_RESTART,
    )
    yield Alert(
        "EyewallCiliumUnscraped",
        "warning",
        f"absent({_up('agent')})",
        "Prometheus scrapes no Cilium agent, so the alerts on them cannot fire.",
        _PAST_A_RESTART,
    )
    yield Alert(
        "EyewallBPFMapNearlyFull",
        "critical",
        f"{merged('cilium_bpf_map_pressure')} > {queries.NEARLY_FULL}",
        "The BPF map {{ $labels.map_name }} on {{ $labels.node }} is {{ $value | humanizePercentage }} full.",
        _PAST_A_BURST,
    )
    if queries.probes_pod_network(config):
        # Every agent sees a node that is cut off, so they share one alert.
        unreachable = f"{merged('cilium_unreachable_health_endpoints', 'node')} > 0"
        if queries.probes_paths(config):
            # The detectors' alert names that node, which leaves this one nothing to add.
            unreachable += f" unless ignoring (job, service, k8s_app) {paths.any_node_cut_off()}"
        yield Alert(
            "EyewallPodNetworkUnreachable",
            "warning",
            unreachable,
            "A Cilium agent cannot reach the pod network of {{ $value }} nodes.",
            _WHEN_SETTLED,
        )


def _addresses(config: ClusterSettings) -> Iterator[Alert]:
    # From Cilium 1.20, the capacity also names the node's block.
    used = f"{merged('cilium_ip_addresses')} / {merged('cilium_ipam_capacity', 'cidr')}"
    yield Alert(
        "EyewallPodAddressesExhausted",
        "critical",
        f"{used} >= 1",
        "{{ $labels.node }} has no {{ $labels.family }} address left, so no new pod starts there.",
        _PAST_A_BURST,
    )
    yield Alert(
        "EyewallPodAddressesLow",
        "warning",
        f"{used} > {queries.NEARLY_FULL} < 1",
        "{{ $labels.node }} uses {{ $value | humanizePercentage }} of its {{ $labels.family }} pod addresses.",
        _WHEN_SETTLED,
    )
    yield Alert(
        "EyewallPodRangesNearlyFull",
        "warning",
        f"count without (node) ({merged(_up('agent'))}) >= {math.ceil(config.node_capacity * queries.NEARLY_FULL)}",
        f"podCidr has blocks for {config.node_capacity} nodes, and there are {{{{ $value }}}}.",
        _WHEN_SETTLED,
    )


def of_rollouts(config: ClusterSettings) -> Iterator[Alert]:
    """A large cluster's rollout can take hours, so what counts is that it has stopped moving."""
    if not (scraping.scraped(config) and queries.daemon_sets(config)):
        return
    outdated = merged(queries.outdated_pods(config))
    is_moving = merged(f"{outdated} < max_over_time(({outdated})[{_PROGRESS_WINDOW}:1m])", "daemonset")
    record = merged(queries.of_config_map(constants.UNFINISHED_ROLLOUT), "configmap")
    yield Alert(
        "EyewallRolloutUnfinished",
        "warning",
        f"{record} unless {is_moving}",
        "An update of the network has not finished, and has stopped moving.",
        "30m",
    )
    yield Alert(
        "EyewallPodsOutdated",
        "warning",
        f"{outdated} > 0 unless ignoring (daemonset) ({record} or {is_moving})",
        "{{ $value }} pods of {{ $labels.daemonset }} stay on an old template.",
        "30m",
    )
    sources = (queries.of_config_map(constants.ROLLOUT), queries.of_daemon_sets(config, "updated_number_scheduled"))
    yield Alert(
        "EyewallRolloutsUnseen",
        "warning",
        f"max({' or '.join(f'absent({source})' for source in sources)})",
        "Prometheus has no ConfigMaps or DaemonSets from kube-state-metrics, so the alerts on rollouts cannot fire.",
        _WHEN_SETTLED,
    )
