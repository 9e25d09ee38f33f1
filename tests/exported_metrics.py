"""Other programs' metrics that the alerts and the dashboard read, each with the labels that the program gives it.

tests/unit/monitoring/test_queries.py holds every query against these, and the conformance tests hold these against what
the real programs serve.
"""

OF_THE_AGENT = {
    "cilium_bpf_map_ops_total": {"map_name", "operation", "outcome"},
    "cilium_bpf_map_pressure": {"map_name"},
    "cilium_controllers_failing": set(),
    "cilium_drop_count_total": {"direction", "reason"},
    "cilium_errors_warnings_total": {"level", "subsystem"},
    "cilium_ip_addresses": {"family"},
    "cilium_ipam_capacity": {"family"},
    "cilium_unreachable_health_endpoints": set(),
    "cilium_version": {"arch", "revision", "version"},
}
FROM_CILIUM_1_20 = {"cilium_ipam_capacity": {"cidr", "family"}}
# The tests' agents have no datapath, which these come from. They are as in the source of Cilium 1.16 to 1.20.
NEED_A_DATAPATH = {"cilium_drop_count_total", "cilium_unreachable_health_endpoints"}

# Newer releases of both have more labels.
OF_COREDNS = {"coredns_dns_responses_total": {"rcode", "server", "zone"}}
OF_KUBE_PROXY = {
    "kubeproxy_sync_proxy_rules_last_queued_timestamp_seconds": set(),
    "kubeproxy_sync_proxy_rules_last_timestamp_seconds": set(),
}
# It runs in no test. These are as in its documentation, which calls each stable.
OF_KUBE_STATE_METRICS = {
    "kube_configmap_info": {"configmap", "namespace"},
    "kube_daemonset_status_current_number_scheduled": {"daemonset", "namespace"},
    "kube_daemonset_status_number_unavailable": {"daemonset", "namespace"},
    "kube_daemonset_status_updated_number_scheduled": {"daemonset", "namespace"},
}


def of_the_agent(version):
    return OF_THE_AGENT | (FROM_CILIUM_1_20 if version >= (1, 20) else {})


def labels_by_metric(families):
    """From prometheus_client's families, collected or parsed."""
    found = {}
    for family in families:
        for sample in family.samples:
            found.setdefault(sample.name, set()).update(sample.labels)
    return found
