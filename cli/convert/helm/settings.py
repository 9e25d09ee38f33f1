"""Turns chart values into typed settings."""

import typing

from eyewall.cli.convert.helm import (
    additions,
    chaining,
    envoy,
    extra_config,
    hubble,
    leftovers,
    pods,
    prometheus,
    routes,
    workloads,
)
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.values import Outcome, as_text
from eyewall.config import base, constants
from eyewall.config.cilium_options import table
from eyewall.config.hubble import Hubble
from eyewall.config.model import ClusterSettings

# Chart values that are a setting as they stand, besides those that Cilium's table of options names.
_SAME_MEANING = {
    "k8sClientRateLimit.burst": "cilium.apiClientBurst",
    "cni.binPath": "cilium.cniBinDir",
    "cni.confPath": "cilium.cniConfDir",
    "hubble.relay.replicas": "cilium.hubble.relay.replicas",
    "hubble.peerService.clusterDomain": "clusterDomainSuffix",
    "hubble.relay.enabled": "cilium.hubble.relay.enable",
}
# These depend on other values, so a step of their own converts each.
_CONVERTED_LATER = ("ipam.mode", "cgroup.hostRoot", "bpf.hostLegacyRouting")
_ZERO_IS_AUTOMATIC = ("MTU", "tunnelPort")
_SETTING_TYPES = {path: field.annotation for path, field in base.walk(ClusterSettings)}
_RETIRED_MODES = {"strict": True, "partial": False, "probe": False, "disabled": False}
_SINGLE_FEATURES = (
    "socketLB.enabled",
    "nodePort.enabled",
    "hostPort.enabled",
    "externalIPs.enabled",
    "sessionAffinity",
)


def convert_chart(chart: Chart) -> None:
    pods.lift_keys(chart)
    chaining.convert(chart)
    copied = (option for option in table.OPTIONS if option.copies_its_setting and option.is_known_to(chart.version))
    for path, setting in ({path: option.name for option in copied for path in option.chart} | _SAME_MEANING).items():
        if path not in _CONVERTED_LATER:
            _copy(chart, path, setting)
    if chart.values.is_unreadable("cluster.name"):
        chart.draft.guess("clusterName", "unnamed", "Cilium's name for the cluster")
    if chart.flag("l2announcements.enabled"):
        chart.draft.set("cilium.l2Announcements.policy", False, comment="the chart has none; your own stays in force")
    for step in (_endpoint, _addresses, _services, _masquerade, _encryption, _hubble_metrics):
        step(chart)
    additions.convert(chart)
    envoy.convert(chart)
    hubble.convert(chart)
    routes.convert(chart)
    workloads.convert(chart)
    prometheus.convert(chart)
    extra_config.convert(chart)
    leftovers.settle_leftovers(chart)


def _copy(chart: Chart, path: str, setting: str) -> None:
    value, kind = chart.get(path), _SETTING_TYPES[setting]
    if path in _ZERO_IS_AUTOMATIC and as_text(value.data) == "0":
        value.settle(Outcome.BUILT_IN, "0 leaves the choice to Cilium")
    elif typing.get_origin(kind) is tuple:
        if value.words():
            chart.write(setting, value.words(), path)
    elif kind not in (bool, bool | None):
        chart.carry(setting, path)
    elif chart.values.get(path).known:
        chart.write(setting, chart.flag(path), path)
    chart.draft.stands_in_for(setting, value)


def _endpoint(chart: Chart) -> None:
    host, port = chart.get("k8sServiceHost"), chart.get("k8sServicePort")
    if host.data == "auto":
        host.settle(Outcome.UNRESOLVED, "the chart looks the address up in the cluster", is_grave=False)
    elif reference := chart.values.under("k8sServiceHostRef"):
        for value in (host, *reference.values()):
            value.settle(Outcome.UNRESOLVED, "the address is in a ConfigMap of the cluster", is_grave=False)
    else:
        chart.draft.carry("apiserver.host", host)
    chart.draft.carry("apiserver.port", port)
    if port.doubtful:
        chart.draft.guess("apiserver.port", 6443, "the API server's port")
    urls = chart.get("k8s.apiServerURLs")
    if chart.version < (1, 18):
        urls.settle(Outcome.IGNORED, "the chart ignores it too, before 1.18")
    elif urls.words():
        chart.write("cilium.apiServerUrls", urls.words(), "k8s.apiServerURLs")


def _addresses(chart: Chart) -> None:
    draft = chart.draft
    draft.families = [family for family in (4, 6) if chart.flag(f"ipv{family}.enabled")] or [4]
    for family in (4, 6):
        switch = chart.get(f"ipv{family}.enabled")
        if chart.flag(f"ipv{family}.enabled") != (family in draft.families):
            switch.refuse("Cilium does not start with both IP families off")
        switch.settle(Outcome.CARRIED)
    mode = chart.get("ipam.mode")
    if mode.file or draft.get("distribution") == "talos":
        chart.write("cilium.ipam", mode.data, "ipam.mode")

    pools, routed = [], []
    for family, mask_setting in ((4, "cilium.nodeMaskSize"), (6, "cilium.nodeMaskSizeIpv6")):
        pool_path, mask_path = (f"ipam.operator.clusterPoolIPv{family}{name}" for name in ("PodCIDRList", "MaskSize"))
        pool, mask, native = chart.get(pool_path), chart.get(mask_path), chart.get(f"ipv{family}NativeRoutingCIDR")
        required = chart.get(f"k8s.requireIPv{family}PodCIDR")
        if family not in draft.families:
            for value in (pool, mask, native, required):
                value.settle(Outcome.FOLDED, f"it has no effect while IPv{family} is off")
            continue
        routed += [native] if native.file else []
        draft.stands_in_for("podCidr", pool)
        draft.stands_in_for("cilium.nativeRoutingCidr", native)
        if mode.data != "cluster-pool":
            draft.likely_ranges.setdefault("podCidr", []).extend(pool.words() if pool.file else [])
            for value in (pool, mask):
                value.settle(Outcome.IGNORED, "the chart ignores it too, since ipam.mode is not cluster-pool")
            required.settle(Outcome.BUILT_IN, "with Kubernetes IPAM the agent always waits for its node's range")
            continue
        if not chart.values.is_unreadable(pool_path):
            pools.append(pool)
        if mask.file or family == 6:
            chart.write(mask_setting, mask.data, mask_path)
    draft.set_ranges("podCidr", pools)
    if not routed and chart.flag("nativeRoutingCIDRFromClusterPool") and pools:
        chart.write("cilium.nativeRoutingCidr", draft.get("podCidr"), "nativeRoutingCIDRFromClusterPool")
    elif routed:
        draft.set("cilium.nativeRoutingCidr", [as_text(value.data) for value in routed], *routed)


def _services(chart: Chart) -> None:
    replacement, word = chart.get("kubeProxyReplacement"), as_text(chart.get("kubeProxyReplacement").data)
    full = _RETIRED_MODES[word] if word in _RETIRED_MODES else replacement.flag()
    live = _SINGLE_FEATURES[: 1 if chart.version >= (1, 19) else 2]
    mode = "full" if full else "hybrid" if any(map(chart.flag, live)) else "off"
    chart.write("cilium.kubeProxyReplacement", mode, "kubeProxyReplacement")
    for path in _SINGLE_FEATURES:
        value = chart.get(path)
        if mode == "full":
            value.settle(Outcome.BUILT_IN, "full replacement turns it on in any case")
        elif path != "socketLB.enabled" and chart.version >= (1, 19):
            value.settle(Outcome.IGNORED, "the chart ignores it too, from 1.19")
        elif chart.flag(path) == (mode == "hybrid"):
            value.settle(Outcome.CARRIED)
        else:
            value.settle(Outcome.UNSUPPORTED, "hybrid replacement turns these features on together")
    if mode == "hybrid" and chart.version < (1, 19) and not all(map(chart.flag, _SINGLE_FEATURES[:4])):
        chart.draft.notes.append("Hybrid replacement turns on socket LB, NodePort, HostPort and external IPs together.")

    health_address = chart.get("kubeProxyReplacementHealthzBindAddr")
    if as_text(health_address.data).endswith(f":{constants.NODE_HEALTH_PORT}"):
        health_address.settle(
            Outcome.BUILT_IN, f"Cilium serves port {constants.NODE_HEALTH_PORT} where kube-proxy does not"
        )
    if chart.flag("nodePort.enableHealthCheck"):
        chart.get("nodePort.enableHealthCheck").settle(Outcome.BUILT_IN, "Cilium does so where kube-proxy does not")
    dispatch = chart.get("loadBalancer.dsrDispatch")
    protocol = chart.get("tunnelProtocol")
    if dispatch.data == "geneve" and not protocol.file and chart.get("routingMode").data == "native":
        chart.write("cilium.tunnelProtocol", "geneve", "loadBalancer.dsrDispatch")
    elif dispatch.data == "geneve" == protocol.data:
        dispatch.settle(Outcome.BUILT_IN, "it follows from Geneve")


def _masquerade(chart: Chart) -> None:
    paths = {family: f"enableIPv{family}Masquerade" for family in (4, 6)}
    on = {family: chart.flag(paths[family]) for family in chart.draft.families}
    for family in paths.keys() - on.keys():
        chart.get(paths[family]).settle(Outcome.FOLDED, f"it has no effect while IPv{family} is off")
    if on.get(6) and on.get(4) is False:
        chart.get(paths[6]).settle(Outcome.UNSUPPORTED, "IPv6 cannot be masqueraded without IPv4")
        chart.draft.notes.append("IPv6 was masqueraded and IPv4 was not. Eyewall masquerades neither.")
        on[6] = False
    mode = "off" if not any(on.values()) else "bpf" if chart.flag("bpf.masquerade") else "iptables"
    chart.write("cilium.masquerade", mode, "bpf.masquerade", paths[chart.draft.families[0]])
    if 6 in on:
        chart.write("cilium.masqueradeIpv6", on[6], paths[6])
    legacy = chart.get("bpf.hostLegacyRouting")
    chained = chart.get("cni.chainingMode").data != "none"
    if legacy.file or chained or chart.draft.get("distribution") == "talos":
        chart.write("cilium.legacyHostRouting", legacy.flag(chained), "bpf.hostLegacyRouting")


def _encryption(chart: Chart) -> None:
    switch, kind = chart.get("encryption.enabled"), chart.get("encryption.type", "ipsec")
    if switch.flag() and kind.data == "wireguard":
        chart.write("cilium.encryption", "wireguard", "encryption.enabled", "encryption.type")
    elif switch.flag():
        for value in (switch, kind):
            value.refuse("WireGuard is the only encryption, so this file would send pod traffic in the clear")


def _hubble_metrics(chart: Chart) -> None:
    metrics = chart.get("hubble.metrics.enabled")
    if chart.flag("hubble.enabled"):
        # A metric's options may hold commas, so only spaces part them.
        listed = as_text(metrics.data).split() if metrics.known and metrics.data is not False else []
        # From 1.18 the agent passes over a name that it does not know, and serves the rest.
        unknown = [each for each in listed if chart.version >= (1, 18) and not _is_a_metric(each.partition(":")[0])]
        if unknown:
            chart.draft.notes.append(
                f"Cilium skips these unknown Hubble metrics, as the file does: {' '.join(unknown)}"
            )
        chart.write("cilium.hubble.metrics", [each for each in listed if each not in unknown], "hubble.metrics.enabled")


def _is_a_metric(name: str) -> bool:
    try:
        Hubble(metrics=(name,))
    except ValueError:
        return False
    return True
