"""kubespray installs Cilium's chart, so its variables are first turned into the values that it passes."""

from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.helm.pools import block_text
from eyewall.cli.convert.helm.settings import convert_chart
from eyewall.cli.convert.values import Outcome, Value, Values, as_text
from eyewall.config import ip_masq

# Each variable's chart value, and kubespray's default where it is not the chart's.
CHART_VALUES: dict[str, tuple[str, object]] = {
    "cilium_agent_extra_args": ("extraArgs", None),
    "cilium_agent_extra_env_vars": ("extraEnv", None),
    "cilium_agent_extra_volume_mounts": ("extraVolumeMounts", None),
    "cilium_agent_extra_volumes": ("extraVolumes", None),
    "cilium_agent_health_port": ("healthPort", None),
    "cilium_agent_scrape_port": ("prometheus.port", None),
    "cilium_auto_direct_node_routes": ("autoDirectNodeRoutes", None),
    "cilium_bpf_map_dynamic_size_ratio": ("bpf.mapDynamicSizeRatio", None),
    "cilium_cgroup_auto_mount": ("cgroup.autoMount.enabled", None),
    "cilium_cgroup_host_root": ("cgroup.hostRoot", None),
    "cilium_cluster_id": ("cluster.id", None),
    "cilium_cluster_name": ("cluster.name", None),
    "cilium_cni_exclusive": ("cni.exclusive", None),
    "cilium_cni_log_file": ("cni.logFile", None),
    "cilium_cpu_limit": ("resources.limits.cpu", "500m"),
    "cilium_cpu_requests": ("resources.requests.cpu", "100m"),
    "cilium_debug": ("debug.enabled", None),
    "cilium_dns_proxy_enable_transparent_mode": ("dnsProxy.enableTransparentMode", None),
    "cilium_enable_bandwidth_manager": ("bandwidthManager.enabled", None),
    "cilium_enable_bandwidth_manager_bbr": ("bandwidthManager.bbr", None),
    "cilium_enable_bgp_control_plane": ("bgpControlPlane.enabled", None),
    "cilium_enable_bpf_masquerade": ("bpf.masquerade", None),
    "cilium_enable_host_firewall": ("hostFirewall.enabled", None),
    "cilium_enable_host_legacy_routing": ("bpf.hostLegacyRouting", False),
    "cilium_enable_hubble": ("hubble.enabled", False),
    "cilium_enable_hubble_ui": ("hubble.ui.enabled", None),
    "cilium_enable_ipv4": ("ipv4.enabled", None),
    "cilium_enable_ipv4_masquerade": ("enableIPv4Masquerade", None),
    "cilium_enable_ipv6": ("ipv6.enabled", None),
    "cilium_enable_ipv6_masquerade": ("enableIPv6Masquerade", None),
    "cilium_enable_prometheus": ("prometheus.enabled", None),
    "cilium_encryption_enabled": ("encryption.enabled", None),
    "cilium_encryption_node_encryption": ("encryption.nodeEncryption", None),
    "cilium_encryption_type": ("encryption.type", None),
    "cilium_gateway_api_enabled": ("gatewayAPI.enabled", None),
    "cilium_hubble_metrics": ("hubble.metrics.enabled", None),
    "cilium_hubble_relay_image_repo": ("hubble.relay.image.repository", None),
    "cilium_hubble_scrape_port": ("hubble.metrics.port", None),
    "cilium_hubble_ui_backend_image_repo": ("hubble.ui.backend.image.repository", None),
    "cilium_hubble_ui_backend_image_tag": ("hubble.ui.backend.image.tag", None),
    "cilium_hubble_ui_image_repo": ("hubble.ui.frontend.image.repository", None),
    "cilium_hubble_ui_image_tag": ("hubble.ui.frontend.image.tag", None),
    "cilium_identity_allocation_mode": ("identityAllocationMode", None),
    "cilium_image_repo": ("image.repository", None),
    "cilium_image_tag": ("image.tag", None),
    "cilium_ip_masq_agent_enable": ("ipMasqAgent.enabled", None),
    "cilium_ipam_mode": ("ipam.mode", None),
    "cilium_kube_proxy_replacement": ("kubeProxyReplacement", None),
    "cilium_l2announcements": ("l2announcements.enabled", None),
    "cilium_loadbalancer_mode": ("loadBalancer.mode", None),
    "cilium_masq_link_local": ("ipMasqAgent.config.masqLinkLocal", None),
    "cilium_masq_link_local_ipv6": ("ipMasqAgent.config.masqLinkLocalIPv6", None),
    "cilium_memory_limit": ("resources.limits.memory", "500M"),
    "cilium_memory_requests": ("resources.requests.memory", "64M"),
    "cilium_monitor_aggregation": ("bpf.monitorAggregation", None),
    "cilium_mtu": ("MTU", None),
    "cilium_native_routing_cidr": ("ipv4NativeRoutingCIDR", None),
    "cilium_native_routing_cidr_ipv6": ("ipv6NativeRoutingCIDR", None),
    "cilium_non_masquerade_cidrs": ("ipMasqAgent.config.nonMasqueradeCIDRs", list(map(str, ip_masq.DEFAULT_RANGES))),
    "cilium_operator_extra_args": ("operator.extraArgs", None),
    "cilium_operator_extra_volume_mounts": ("operator.extraVolumeMounts", None),
    "cilium_operator_extra_volumes": ("operator.extraVolumes", None),
    "cilium_operator_image_repo": ("operator.image.repository", None),
    "cilium_operator_replicas": ("operator.replicas", None),
    "cilium_operator_scrape_port": ("operator.prometheus.port", None),
    "cilium_operator_tolerations": ("operator.tolerations", [{"operator": "Exists"}]),
    "cilium_policy_audit_mode": ("policyAuditMode", None),
    "cilium_pool_cidr": ("ipam.operator.clusterPoolIPv4PodCIDRList", None),
    "cilium_pool_cidr_ipv6": ("ipam.operator.clusterPoolIPv6PodCIDRList", None),
    "cilium_pool_mask_size": ("ipam.operator.clusterPoolIPv4MaskSize", None),
    "cilium_pool_mask_size_ipv6": ("ipam.operator.clusterPoolIPv6MaskSize", None),
    "cilium_preallocate_bpf_maps": ("bpf.preallocateMaps", None),
    "cilium_tunnel_mode": ("tunnel", None),
}
_NODE_MASKS = {4: ("kube_network_node_prefix", 24), 6: ("kube_network_node_prefix_ipv6", 120)}


def convert(variables: Values, draft: Draft, pod_ranges: dict[int, Value]) -> None:
    values = _chart_values(variables, draft.families)
    uses_pool = values.get("ipam.mode", "cluster-pool").data == "cluster-pool"
    for family, pods in pod_ranges.items():
        pool_path, mask_path = (f"ipam.operator.clusterPoolIPv{family}{name}" for name in ("PodCIDRList", "MaskSize"))
        mask = variables.get(*_NODE_MASKS[family])
        if not uses_pool:
            draft.set(f"cilium.nodeMaskSize{'Ipv6' if family == 6 else ''}", mask.data, mask)
            continue
        for path, value in ((pool_path, pods), (mask_path, mask)):
            if own := values.stated(path):
                value.settle(Outcome.OVERRIDDEN, f"{own.path} wins")
            else:
                values.put(tuple(path.split(".")), value)
    convert_chart(Chart(values, draft, variables.get("cilium_version")))
    if not uses_pool:
        draft.set_ranges("podCidr", pod_ranges.values())
    _ip_pools(variables.get("cilium_loadbalancer_ip_pools"), draft)


def _chart_values(variables: Values, families: list[int]) -> Values:
    values = Values()
    for family in (4, 6):
        values.put((f"ipv{family}", "enabled"), Value(family in families))
    for variable, (path, default) in CHART_VALUES.items():
        keys, value = tuple(path.split(".")), variables.stated(variable)
        if value is not None and (value.known or values.stated(path) is None):
            values.put(keys, value)
        elif default is not None:
            values.put(keys, Value(default))
    hubble, portmap = variables.get("cilium_enable_hubble"), variables.get("cilium_enable_portmap")
    variables.get("cilium_ip_masq_resync_interval").settle(Outcome.IGNORED, "kubespray ignores it too")
    if hubble.flag():
        values.put(("hubble", "relay", "enabled"), hubble.standing_for(True))
        if values.stated("hubble.ui.enabled") is None:
            values.put(("hubble", "ui", "enabled"), hubble.standing_for(True))
    if portmap.known:
        values.put(("cni", "chainingMode"), portmap.standing_for("portmap" if portmap.flag() else "none"))
    for keys, value in variables:
        if len(keys) > 1 and value.outcome is None and keys[0] == "cilium_config_extra_vars":
            values.put(("extraConfig", *keys[1:]), value)
    for keys, value in variables:
        if len(keys) > 1 and value.outcome is None and keys[0] == "cilium_extra_values":
            values.put(keys[1:], value)
    return values


def _ip_pools(pools: Value, draft: Draft) -> None:
    for pool in pools.data if isinstance(pools.data, list) else ():
        if not (isinstance(pool, dict) and pool.keys() <= {"name", "cidrs", "ranges"} and "name" in pool):
            pools.refuse("each pool takes a name, cidrs and ranges")
            continue
        listed = [part if isinstance(part := pool.get(key) or [], list) else [part] for key in ("cidrs", "ranges")]
        blocks = [block_text(block) for part in listed for block in part]
        draft.set(("cilium", "ipPools", as_text(pool["name"])), {"blocks": blocks}, pools)
