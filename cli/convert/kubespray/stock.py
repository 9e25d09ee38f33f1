"""Folds away what every inventory inherits from kubespray's sample: its defaults, and the features that are off."""

import re

from eyewall.cli.convert.values import Expression, Outcome, Value, Values, as_text

# The defaults of variables that no setting takes.
_DEFAULTS = {
    "cilium_deploy_additionally": False,
    "cilium_disable_cnp_status_updates": True,
    "cilium_enable_remote_node_identity": True,
    "cilium_enable_well_known_identities": False,
    "cilium_hubble_export_dynamic_enabled": False,
    "cilium_monitor_aggregation_flags": "all",
    "cilium_operator_api_serve_addr": "127.0.0.1:9234",
    "cilium_wireguard_userspace_fallback": False,
    "coredns_deployment_nodeselector": "kubernetes.io/os: linux",
    "coredns_pod_disruption_budget": False,
    "enable_coredns_k8s_endpoint_pod_names": False,
    "enable_coredns_k8s_external": False,
    "enable_coredns_reverse_dns_lookups": True,
    "flannel_vxlan_direct_routing": False,
    "flannel_vxlan_vni": 1,
    "kube_proxy_bind_address": "0.0.0.0",
    "kube_proxy_client_burst": 10,
    "kube_proxy_client_content_type": "application/vnd.kubernetes.protobuf",
    "kube_proxy_client_qps": 5,
    "kube_proxy_config_sync_period": "15m0s",
    "kube_proxy_conntrack_min": 131072,
    "kube_proxy_conntrack_tcp_close_wait_timeout": "1h0m0s",
    "kube_proxy_conntrack_tcp_established_timeout": "24h0m0s",
    "kube_proxy_enable_profiling": False,
    "kube_proxy_healthz_bind_address": "0.0.0.0:10256",
    "kube_proxy_masquerade_all": False,
    "kube_proxy_masquerade_bit": 14,
    "kube_proxy_metrics_bind_address": "127.0.0.1:10249",
    "kube_proxy_min_sync_period": "0s",
    "kube_proxy_oom_score_adj": -999,
    "kube_proxy_scheduler": "rr",
    "kube_proxy_sync_period": "30s",
    "kube_proxy_tcp_fin_timeout": "0s",
    "kube_proxy_tcp_timeout": "0s",
    "kube_proxy_udp_timeout": "0s",
}
# Defaults that are expressions. Their spelling varies between releases, so each is known by its gist.
_EXPRESSIONS = {
    "cilium_enable_hubble_ui": r"^\{\{ *cilium_enable_hubble *\}\}$",
    "cilium_enable_ipv4": r"^\{\{ *ipv4_stack *\}\}$",
    "cilium_enable_ipv6": r"^\{\{ *ipv6_stack *\}\}$",
    "cilium_hubble_peer_service_cluster_domain": r"^\{\{ *dns_domain *\}\}$",
    "dns_domain": r"^\{\{ *cluster_name *\}\}$",
    "ipv6_stack": r"^\{\{ *enable_dual_stack_networks *(\| *default\(false\) *)?\}\}$",
    "kube_proxy_nodeport_addresses": r"^\{%-? *if kube_proxy_nodeport_addresses_cidr is defined.*else[-% }]*\[\]",
    "skydns_server": r"^\{\{ *kube_service_\w+.*ipaddr\(3\)",
}
# The start of the variables' names, with their switch and its default.
_FEATURES = {
    ("metallb_",): ("metallb_enabled", False),
    ("nodelocaldns_", "enable_nodelocaldns"): ("enable_nodelocaldns", True),
    ("nodelocaldns_second", "enable_nodelocaldns_secondary"): ("enable_nodelocaldns_secondary", False),
    ("coredns_k8s_external_",): ("enable_coredns_k8s_external", False),
    ("coredns_pod_disruption_budget_",): ("coredns_pod_disruption_budget", False),
    ("cilium_non_masquerade_", "cilium_masq_", "cilium_ip_masq_"): ("cilium_ip_masq_agent_enable", False),
    ("cilium_hubble_", "cilium_certgen_"): ("cilium_enable_hubble", False),
    ("cilium_hubble_export_",): ("cilium_hubble_export_dynamic_enabled", False),
    ("cilium_bgp_",): ("cilium_enable_bgp_control_plane", False),
    ("cilium_ipsec_", "cilium_wireguard_"): ("cilium_encryption_enabled", False),
}
_PLUGINS = {
    "calico": "calico_",
    "canal": "canal_",
    "kube-ovn": "kube_ovn_",
    "kube-router": "kube_router_",
    "macvlan": "macvlan_",
    "weave": "weave_",
}
_LEFT_TO_KUBESPRAY = (
    *_PLUGINS.values(),
    *"""cilium_bgp_ dns_autoscaler_ dns_cores_per_replica dns_nodes_per_replica dns_prevent_single_point_failure
    enable_nodelocaldns metallb_ nodelocaldns_""".split(),
)
# Losing these touches no traffic, policy or placement.
_HARMLESS = tuple(
    """cilium_certgen_ cilium_hubble_export_ cilium_min_version_required cilium_monitor_aggregation_flags
    cilium_operator_api_serve_addr cilium_rolling_restart_ coredns_pod_disruption_budget kube_proxy_client_
    kube_proxy_enable_profiling kube_proxy_metrics_bind_address kube_proxy_oom_score_adj""".split()
)


def take_out_expressions(variables: Values) -> None:
    """The conversion applies these defaults itself, so it must not take them for values that it cannot read."""
    for name, gist in _EXPRESSIONS.items():
        value = variables.stated(name)
        if value and isinstance(value.data, Expression) and re.search(gist, value.data.text.strip(), re.DOTALL):
            value.settle(Outcome.FOLDED, "it is kubespray's default")
            variables.remove((name,))


def settle(variables: Values, name: str, value: Value) -> None:
    """Class a variable that no setting took, if it is known."""
    if name in _DEFAULTS and as_text(value.data) == as_text(_DEFAULTS[name]):
        value.settle(Outcome.FOLDED, "it is kubespray's default")
    elif switch := _switch_that_is_off(variables, name):
        value.settle(Outcome.FOLDED, f"it has no effect with this {switch}")
    elif name.startswith(_LEFT_TO_KUBESPRAY):
        value.settle(Outcome.EXTERNAL, "it stays kubespray's")
    elif name.startswith(_HARMLESS):
        value.settle(Outcome.DROPPED, "Eyewall has no setting for it")


def _switch_that_is_off(variables: Values, name: str) -> str:
    plugin = variables.get("kube_network_plugin")
    # Canal is Calico on flannel.
    used = ("canal", "calico") if plugin.data == "canal" else (plugin.data,)
    if plugin.known and any(name.startswith(prefix) and each not in used for each, prefix in _PLUGINS.items()):
        return "kube_network_plugin"
    for prefixes, (switch, default) in _FEATURES.items():
        value = variables.get(switch, default)
        if name.startswith(prefixes) and not value.doubtful and as_text(value.data).lower() in ("false", "no", "off"):
            return switch
    return ""
