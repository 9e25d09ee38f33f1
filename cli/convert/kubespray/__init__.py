"""Converts a kubespray inventory's group_vars."""

from eyewall.cli.convert import kinds
from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.kubespray import api_address, cilium, dns, root_block, stock
from eyewall.cli.convert.kubespray.variables import read_variables, settle_unused
from eyewall.cli.convert.values import Ledger, Outcome, Value, Values, as_text
from eyewall.cli.documents import refusal
from eyewall.config import versions

_POD_RANGES = {4: ("kube_pods_subnet", "10.233.64.0/18"), 6: ("kube_pods_subnet_ipv6", "fd85:ee78:d8a6:8607::1:0/112")}
_SERVICE_RANGES = {
    4: ("kube_service_addresses", "10.233.0.0/18"),
    6: ("kube_service_addresses_ipv6", "fd85:ee78:d8a6:8607::1000/116"),
}
_OTHER_PLUGINS = "calico canal cloud cni custom_cni kube-ovn kube-router macvlan none weave"
_MIRRORS = {"kube_image_repo": "registry.k8s.io", "quay_image_repo": "quay.io", "docker_image_repo": "docker.io"}
_FLANNEL = {
    "flannel_vxlan_port": "flannel.tunnelPort",
    "flannel_cpu_requests": "flannel.resources.requests.cpu",
    "flannel_cpu_limit": "flannel.resources.limits.cpu",
    "flannel_memory_requests": "flannel.resources.requests.memory",
    "flannel_memory_limit": "flannel.resources.limits.memory",
}
_READ = """cilium_config_extra_vars cilium_enable_portmap cilium_extra_values cilium_loadbalancer_ip_pools
    cilium_version cluster_name coredns_external_zones coredns_replicas deploy_coredns dns_domain dns_min_replicas
    dns_mode enable_dns_autoscaler enable_dual_stack_networks ipv4_stack ipv6_stack kube_network_node_prefix
    kube_network_node_prefix_ipv6 kube_network_plugin kube_pods_subnet kube_pods_subnet_ipv6 kube_proxy_mode
    kube_proxy_remove kube_proxy_strict_arp kube_service_addresses kube_service_addresses_ipv6 kube_version
    skydns_server upstream_dns_servers"""
_VARIABLES = frozenset(
    (*_READ.split(), *cilium.CHART_VALUES, *api_address.VARIABLES, *root_block.VARIABLES, *_FLANNEL, *_MIRRORS)
)
_FOLLOW_HUBBLE = ("cilium_enable_hubble_metrics", "cilium_hubble_install", "cilium_hubble_tls_generate")
_OUR_SUBJECTS = ("cilium_", "flannel_", "coredns_", "enable_coredns_", "dns_", "kube_proxy_")


def convert(files: list[str], ledger: Ledger, draft: Draft) -> None:
    variables = read_variables(files, ledger)
    if not any(keys[0] in _VARIABLES for keys, _ in variables):
        if any(keys[0] in ("replicaCount", "image", "nameOverride") for keys, _ in variables):
            raise kinds.refusal_of(", ".join(files), "kubespray", kinds.OTHER_CHART)
        raise refusal(", ".join(files), "found none of kubespray's network variables. Give the group_vars files.")
    stock.take_out_expressions(variables)
    draft.set("distribution", "kubeadm", comment="kubespray builds on kubeadm")
    draft.set("naming", "upstream", comment="the names of Cilium's chart and of kubeadm")
    draft.carry("kubernetesVersion", variables.get("kube_version"))
    api_address.convert(variables, draft)
    _families(variables, draft)
    draft.set_ranges("serviceCidr", _ranges(variables, _SERVICE_RANGES, draft).values())
    pod_ranges = _ranges(variables, _POD_RANGES, draft)

    networking = _networking(variables, draft)
    if networking == "cilium":
        cilium.convert(variables, draft, pod_ranges)
    else:
        settle_unused(variables, ("cilium_",), "kube_network_plugin is not cilium")
        draft.set_ranges("podCidr", pod_ranges.values())
        draft.set("cilium.version", str(versions.DEFAULT_CILIUM))
    if networking == "flannel":
        _flannel(variables, draft)
    else:
        settle_unused(variables, ("flannel_",), "kube_network_plugin is not flannel")
    _kube_proxy(variables, draft)
    dns.convert(variables, draft)
    if draft.get("coredns.enable") or draft.get("kubeProxy.enable"):
        draft.notes.append(
            "The file has Eyewall run what kubespray ran. Where kubespray's CoreDNS or kube-proxy is to stay, set "
            "coredns.external or kubeProxy.external."
        )
    _mirror(variables, draft)
    _settle_rest(variables)


def _families(variables: Values, draft: Draft) -> None:
    ipv4, ipv6, dual = map(variables.get, ("ipv4_stack", "ipv6_stack", "enable_dual_stack_networks"))
    draft.families = [family for family, on in ((4, ipv4.flag(True)), (6, ipv6.flag(dual.flag()))) if on]
    if not draft.families:
        ipv4.refuse("a cluster needs an IP family")
        draft.families = [4]
    if ipv6.file:
        dual.settle(Outcome.OVERRIDDEN, "ipv6_stack wins")
    for value in (ipv4, ipv6, dual):
        value.settle(Outcome.CARRIED)


def _ranges(variables: Values, defaults: dict[int, tuple[str, str]], draft: Draft) -> dict[int, Value]:
    """Return each family's range. One that an expression hides keeps its place, so that it is asked for."""
    ranges = {}
    for family, (name, default) in defaults.items():
        hidden = variables.stated(name) if variables.is_unreadable(name) else None
        if family in draft.families:
            ranges[family] = hidden or variables.get(name, default)
        else:
            variables.get(name).settle(Outcome.FOLDED, f"it has no effect while IPv{family} is off")
    return ranges


def _networking(variables: Values, draft: Draft) -> object:
    plugin = variables.get("kube_network_plugin")
    draft.stands_in_for("networking", plugin)
    configured = [cni for cni in ("cilium", "flannel") if any(keys[0].startswith(f"{cni}_") for keys, _ in variables)]
    if plugin.data in ("cilium", "flannel"):
        draft.carry("networking", plugin)
    elif not plugin.known:
        likely = configured[0] if configured else "none"
        draft.guess(
            "networking", likely, "kube_network_plugin: cilium, flannel, or none for another (Calico by default)"
        )
    else:
        draft.leave_cni_alone(plugin, _OTHER_PLUGINS.split())
    return draft.get("networking")


def _flannel(variables: Values, draft: Draft) -> None:
    for variable, setting in _FLANNEL.items():
        draft.carry(setting, variables.get(variable))
    if (interface := variables.get("flannel_interface")).known:
        draft.set("flannel.extraArgs", [f"--iface={interface.data}"], interface)
    backend = variables.get("flannel_backend_type", "vxlan")
    if backend.data != "vxlan":
        backend.refuse("Eyewall's flannel has only VXLAN, and nodes on two backends cannot reach each other's pods")
    backend.settle(Outcome.BUILT_IN, "Eyewall does the same")


def _kube_proxy(variables: Values, draft: Draft) -> None:
    removed, mode = variables.get("kube_proxy_remove"), variables.get("kube_proxy_mode", "ipvs")
    if removed.flag() or draft.get("cilium.kubeProxyReplacement") == "full":
        draft.set("kubeProxy.enable", False, removed)
        settle_unused(variables, ("kube_proxy_",), "it installs no kube-proxy here")
        return
    draft.set("kubeProxy.enable", True, removed, comment="to leave it to kubespray, write `external: true`")
    draft.carry("kubeProxy.mode", mode)
    draft.carry("kubeProxy.conntrackMaxPerCore", variables.get("kube_proxy_conntrack_max_per_core"))
    strict_arp = variables.get("kube_proxy_strict_arp")
    if strict_arp.flag() and draft.get("kubeProxy.mode") == "ipvs":
        draft.set("kubeProxy.strictArp", True, strict_arp)
    elif strict_arp.known:
        strict_arp.settle(Outcome.FOLDED, "it matters only with ipvs" if strict_arp.flag() else "it is the default")


def _mirror(variables: Values, draft: Draft) -> None:
    given = [(variables.get(name), usual) for name, usual in _MIRRORS.items()]
    mirrors = [value for value, usual in given if value.known and value.data != usual]
    if len({as_text(value.data) for value in mirrors}) == 1:
        draft.set("registry", mirrors[0].data, *mirrors, comment="now the mirror of every image")
    for value in mirrors:
        value.settle(Outcome.UNSUPPORTED, "`registry` is one mirror for every image; set `images` one by one")
    for value, _ in given:
        value.settle(Outcome.FOLDED, "it is the default")


def _settle_rest(variables: Values) -> None:
    for (name, *_), value in variables:
        stock.settle(variables, name, value)
        if name in _FOLLOW_HUBBLE:
            value.settle(Outcome.IGNORED, "kubespray's chart values ignore it too; cilium_enable_hubble decides")
        elif name.startswith("kube_network_node_prefix") and value.known:
            value.settle(Outcome.FOLDED, "nothing here depends on it")
        elif name == "the whole file":
            value.settle_hidden(is_grave=True)
        elif name not in _VARIABLES:
            value.settle_slip(name, _VARIABLES, "kubespray")
            if not name.startswith(_OUR_SUBJECTS):
                value.settle_unrelated()
