"""The sections of the chart's values that it reads only while a feature is on."""

from eyewall.cli.convert.values import KeyPath, Values, as_text

_OFF_BY_DEFAULT = """aksbyocni alibabacloud authentication.mutual.spire azure bandwidthManager bgp bgpControlPlane
    ciliumEndpointSlice clustermesh.config dashboards datapathPlugins egressGateway encryption eni
    envoy.debug.admin envoy.nodeLocality envoy.prometheus.serviceMonitor envoyConfig etcd externalWorkloads gatewayAPI
    gatewayAPI.hostNetwork gke hubble.dropEventEmitter hubble.export.dynamic hubble.export.static
    hubble.metrics.dashboards hubble.metrics.dynamic hubble.metrics.serviceMonitor hubble.metrics.tls hubble.redact
    hubble.relay hubble.relay.podDisruptionBudget hubble.relay.pprof hubble.relay.prometheus
    hubble.relay.prometheus.serviceMonitor hubble.relay.tls.server hubble.ui hubble.ui.ingress
    hubble.ui.podDisruptionBudget hubble.ui.standalone ingressController ingressController.hostNetwork ipMasqAgent
    l2announcements l2podAnnouncements monitor nodeinit operator.dashboards operator.podDisruptionBudget operator.pprof
    operator.prometheus.serviceMonitor operator.prometheus.tls pprof preflight prometheus.serviceMonitor resourceQuotas
    standaloneDnsProxy tls.caBundle vtep"""
# Each section with the default of its own `enabled`.
SWITCHES = dict.fromkeys(_OFF_BY_DEFAULT.split(), False) | {"hubble": True, "hubble.tls": True, "hubble.tls.auto": True}
# The other switches that make the chart read a section.
_ALSO_ON_WITH = {
    "ciliumEndpointSlice": ("enableCiliumEndpointSlice",),
    "envoyConfig": ("ingressController.enabled", "gatewayAPI.enabled", "loadBalancer.l7.backend"),
    "resourceQuotas": ("gke.enabled",),
}
# Sections without an `enabled` of their own, with the switches of which one must be on.
_ONLY_WITH = {
    "authentication.mutual": ("authentication.mutual.spire.enabled",),
    "clustermesh.apiserver": ("clustermesh.useAPIServer", "clustermesh.config.enabled", "externalWorkloads.enabled"),
}
# Hubble's ServiceMonitor takes its namespace from the agent's, and strict mode is written even without encryption.
_ALWAYS_READ = ("prometheus.serviceMonitor.namespace", "encryption.strictMode.")


def why_idle(values: Values, keys: KeyPath) -> str:
    """Name the switch that leaves this value without effect. Empty if there is none."""
    path = ".".join(keys)
    if path.startswith(_ALWAYS_READ):
        return ""
    for size in range(1, len(keys)):
        section = ".".join(keys[:size])
        switch = f"{section}.enabled"
        if section in SWITCHES and path != switch and not _is_read(values, section, path):
            return f"it has no effect while {switch} is false"
        needed = _ONLY_WITH.get(section, ())
        if needed and path not in needed and not any(_may_be_on(values, each) for each in needed):
            return f"it has no effect while {needed[0]} is false"
    kind = values.get("encryption.type", "ipsec")
    is_of_one_kind = keys[:-1] and keys[:2] in (("encryption", "ipsec"), ("encryption", "ztunnel"))
    if is_of_one_kind and not kind.doubtful and kind.data != keys[1]:
        return f"it has no effect while encryption.type is not {keys[1]}"
    return ""


def _is_read(values: Values, section: str, path: str) -> bool:
    others = _ALSO_ON_WITH.get(section, ())
    if section == "hubble" and path.startswith("hubble.ui."):
        others = ("hubble.ui.standalone.enabled",)
    is_on = _may_be_on(values, f"{section}.enabled", SWITCHES[section])
    return is_on or any(_may_be_on(values, other) for other in others)


def _may_be_on(values: Values, path: str, default: bool = False) -> bool:
    """A switch that cannot be read may be on."""
    switch = values.get(path, default)
    return switch.doubtful or as_text(switch.data).lower() not in ("false", "no", "off", "disabled")
