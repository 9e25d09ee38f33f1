"""What the dashboard shows, for the systems that run.

No query names a job or a Service, so they work however Prometheus finds the pods, provided that it adds `node`.
"""

from collections.abc import Iterator

from eyewall.components.monitors import queries
from eyewall.components.monitors.dashboard.grafana import IN_CLUSTER, ON_NODE, Column, Graph, Rows, Table
from eyewall.config import constants
from eyewall.config.model import ClusterSettings

_SHARE = "percentunit"
_FROM_STATE_METRICS = "From kube-state-metrics."


def rows(config: ClusterSettings) -> Rows:
    columns = list(_health(config))
    description = "Zero is well. A value is unknown where its source is not scraped, or its series have no `node`."
    return {
        "Health by node": [Table("Nodes", description, columns)] if columns else [],
        "Faults": [*(_paths() if queries.probes_paths(config) else ()), *_dns_faults(config), *_traffic_faults(config)],
        "Rollouts": list(_rollouts(config)),
        "Map pressure": list(_maps()) if config.uses_cilium else [],
    }


def list_of_nodes(config: ClusterSettings) -> str:
    if config.monitors.dns.enable:
        return queries.series("eyewall_dns_report_failed", IN_CLUSTER)
    return queries.series("cilium_version" if config.uses_cilium else "up", IN_CLUSTER)


def _chosen(metric: str, *matchers: str) -> str:
    return queries.series(metric, *matchers, IN_CLUSTER, ON_NODE)


def _rate(metric: str, *matchers: str) -> str:
    return f"rate({_chosen(metric, *matchers)}[$__rate_interval])"


def _by_node(metric: str) -> str:
    return f"max by (node) ({_chosen(metric)})"


def _health(config: ClusterSettings) -> Iterator[Column]:
    if config.monitors.dns.enable:
        yield Column("DNS failing", f"1 - {_by_node('eyewall_dns_resolution_ready')}", unit="bool_yes_no")
    if queries.probes_paths(config):
        yield Column("Path faults", _path_faults_by_node())
        yield Column("Cannot probe", _by_node("eyewall_path_blind"), unit="bool_yes_no")
    if config.runs_service_map_monitor:
        yield Column("Drifting frontends", _by_node("eyewall_service_map_drift"))
        yield Column("Agent unreadable", _by_node("eyewall_service_map_check_failed"), unit="bool_yes_no")
    if queries.probes_pod_network(config):
        yield Column("Unreachable peers", _by_node("cilium_unreachable_health_endpoints"))
    if config.uses_cilium:
        yield Column("Failing controllers", _by_node("cilium_controllers_failing"))
        yield Column("Fullest BPF map", _by_node("cilium_bpf_map_pressure"), queries.NEARLY_FULL, _SHARE)
    if queries.allocates_addresses(config):
        sides = (f"max by (node, family) ({_chosen(each)})" for each in ("cilium_ip_addresses", "cilium_ipam_capacity"))
        yield Column("Pod addresses used", f"max by (node) ({' / '.join(sides)})", queries.NEARLY_FULL, _SHARE)
    if config.kube_proxy.declared:
        lag = f"max by (node) (clamp_min({queries.kube_proxy_lag(IN_CLUSTER, ON_NODE)}, 0))"
        yield Column("kube-proxy's lag", lag, queries.LONGEST_LAG_SECONDS, "s")


def _path_faults_by_node() -> str:
    """Those that name the node at either end. A pair that was never in touch may be meant so."""
    faults = _chosen("eyewall_path_fault", 'kind!="NeverInTouch"')
    as_peer = queries.series("eyewall_path_fault", 'kind!="NeverInTouch"', IN_CLUSTER, 'peer=~"$node"', 'peer!=""')
    ends = f'count by (node) ({faults}) or label_replace(count by (peer) ({as_peer}), "node", "$1", "peer", "(.+)")'
    # Zero only while a leader judges the paths.
    leader = f"max({queries.series('eyewall_path_nodes', IN_CLUSTER)})"
    return f"sum by (node) ({ends}) or 0 * {_by_node('eyewall_path_blind')} and ignoring (node) {leader}"


def _paths() -> Iterator[Graph]:
    yield Graph(
        "Path faults",
        "All that the DNS detectors' leader counts in the cluster, by kind.",
        f"max by (kind) ({queries.series('eyewall_path_faults', IN_CLUSTER)})",
        "{{kind}}",
    )
    yield Graph(
        "The worst path faults",
        "Each one that the leader lists. A one-way fault loses packets from the first node to the second.",
        f"max by (kind, family, node, peer, direction) ({_chosen('eyewall_path_fault')})",
        "{{kind}} {{family}} {{node}} {{peer}} {{direction}}",
    )
    lost, sent = (
        f"sum by (family, size) ({_rate('eyewall_path_probes_total', *only)})" for only in (['result="failure"'], [])
    )
    yield Graph(
        "Lost path probes",
        "Of those that the chosen nodes send. If only full-size ones are lost, an MTU is wrong.",
        f"{lost} / {sent}",
        "{{family}} {{size}}",
        _SHARE,
    )
    yield Graph(
        "Largest packet that passes",
        "In bytes, on each path that loses large packets. It is empty while none does.",
        f"min by (family, node, peer) ({_chosen('eyewall_path_largest_packet_bytes')})",
        "{{family}} {{node}} {{peer}}",
        "none",
    )


def _dns_faults(config: ClusterSettings) -> Iterator[Graph]:
    if config.monitors.dns.enable:
        yield Graph(
            "Nodes with a DNS fault",
            "By the place where the DNS detector finds the fault.",
            f"sum by (cause) (max by (node, cause) ({_chosen('eyewall_dns_fault')}))",
            "{{cause}}",
        )
    if config.coredns.declared:
        failures = queries.series("coredns_dns_responses_total", 'rcode!~"NOERROR|NXDOMAIN"', IN_CLUSTER)
        yield Graph(
            "CoreDNS's failed answers",
            "Answers of the whole cluster that are neither a result nor NXDOMAIN.",
            f"sum by (rcode) (rate({failures}[$__rate_interval]))",
            "{{rcode}}",
            "reqps",
        )


def _traffic_faults(config: ClusterSettings) -> Iterator[Graph]:
    if config.runs_service_map_monitor:
        yield Graph(
            "Frontends with wrong backends",
            "By the step at which Cilium's Services differ, over the chosen nodes.",
            f"sum by (step) ({_chosen('eyewall_service_map_drift')})",
            "{{step}}",
        )
    if config.uses_cilium:
        yield Graph(
            "Dropped packets",
            "By Cilium's reason. A network policy's denials count too.",
            f"sum by (reason) ({_rate('cilium_drop_count_total')})",
            "{{reason}}",
            "pps",
        )
        # Newer releases write the level in capitals.
        errors = _rate("cilium_errors_warnings_total", 'level=~"error|ERROR"')
        yield Graph(
            "Errors in the agents' logs",
            "The ten nodes with the most.",
            f"topk(10, sum by (node) ({errors}))",
            "{{node}}",
            "ops",
        )


def _rollouts(config: ClusterSettings) -> Iterator[Graph]:
    unfinished, finished = (
        f"count({queries.of_config_map(name, IN_CLUSTER)})"
        for name in (constants.UNFINISHED_ROLLOUT, constants.ROLLOUT)
    )
    yield Graph(
        "Unfinished updates",
        f"1 while an update is under way, and after one was killed, stopped or undone. {_FROM_STATE_METRICS}",
        # Zero only where the records can be seen at all.
        f"{unfinished} or 0 * {finished}",
        "unfinished",
    )
    if queries.daemon_sets(config):
        yield Graph(
            "Pods on an old template",
            f"It falls with each wave of a rollout. {_FROM_STATE_METRICS}",
            f"max by (daemonset) ({queries.outdated_pods(config, IN_CLUSTER)})",
            "{{daemonset}}",
        )
        yield Graph(
            "Nodes without a ready pod",
            f"A rollout keeps this within `rollout.maxUnavailable`. {_FROM_STATE_METRICS}",
            f"max by (daemonset) ({queries.of_daemon_sets(config, 'number_unavailable', IN_CLUSTER)})",
            "{{daemonset}}",
        )
    if config.uses_cilium:
        yield Graph(
            "Agents by version",
            "Two versions at once mean that an upgrade has not reached every node.",
            f"count by (version) (max by (node, version) ({_chosen('cilium_version')}))",
            "{{version}}",
        )


def _maps() -> Iterator[Graph]:
    pressure = _chosen("cilium_bpf_map_pressure")
    yield Graph(
        "Fullest maps",
        "The ten fullest, each on the node where it is fullest.",
        f"topk(10, max by (map_name) ({pressure}))",
        "{{map_name}}",
        _SHARE,
        queries.NEARLY_FULL,
    )
    yield Graph(
        "Nodes with the fullest maps",
        "The ten highest, each by its fullest map.",
        f"topk(10, max by (node) ({pressure}))",
        "{{node}}",
        _SHARE,
        queries.NEARLY_FULL,
    )
    failures = _rate("cilium_bpf_map_ops_total", 'operation="update"', 'outcome="fail"')
    yield Graph(
        "Failed writes to maps",
        "The agents' own writes, which fail once a map is full.",
        f"sum by (map_name) ({failures})",
        "{{map_name}}",
        "ops",
    )
