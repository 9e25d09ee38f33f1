"""Passes the chart values that have no typed setting on to `cilium.extraConfig`."""

from eyewall.cli.convert.helm import diagnostics
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.helm.options import OPTIONS
from eyewall.cli.convert.values import Outcome, Value, as_text
from eyewall.config import cilium_keys
from eyewall.config.cilium_options.option import Option
from eyewall.config.cilium_options.table import BY_KEY

_RENAMED_KEYS = {"enable-egress-gateway": "enable-ipv4-egress-gateway"}
_PARTED_BY_COMMAS = ("nodeport-addresses", "lrp-address-matcher-cidrs")


def _differing_defaults(chart: Chart) -> dict[str, object]:
    """The chart's defaults that neither Eyewall nor the agent has."""
    chained = chart.get("cni.chainingMode").data != "none"
    native = chart.get("routingMode").data == "native"
    # Chained, neither the chart nor Eyewall has a default for it, so any value is passed on.
    defaults: dict[str, object] = {"dnsProxy.enableTransparentMode": None} if chained else {}
    if chart.get("loadBalancer.mode").data != "snat" and chart.get("tunnelProtocol").data == "geneve" and native:
        defaults["loadBalancer.dsrDispatch"] = "opt"
    if chart.flag("hubble.redact.enabled"):
        defaults["hubble.redact.kafka.apiKey"] = chart.default("hubble.redact.kafka.apiKey")
    if chart.flag("l2podAnnouncements.enabled") and not chart.get("l2podAnnouncements.interfacePattern").known:
        defaults["l2podAnnouncements.interface"] = chart.default("l2podAnnouncements.interface")
    if chart.is_upstream:
        return defaults
    defaults.setdefault("dnsProxy.enableTransparentMode", True)
    defaults["bpf.lbExternalClusterIP"] = defaults["bpfClockProbe"] = False
    defaults["operator.setNodeTaints"] = chart.flag("operator.removeNodeTaints")
    if chart.version >= (1, 18):
        defaults["l2NeighDiscovery.enabled"] = False
    return defaults


def convert(chart: Chart) -> None:
    differing = _differing_defaults(chart)
    if not chart.flag("svcSourceRangeCheck"):
        reason = "the chart then writes no key, so Cilium goes on checking source ranges"
        chart.get("svcSourceRangeCheck").settle(Outcome.IGNORED, reason)
    for path, (key, default) in OPTIONS.items():
        value = chart.values.get(path, differing.get(path))
        chart.draft.stands_in_for(("cilium", "extraConfig", key), value)
        if value.outcome is not None or not value.known or value.data == []:
            continue
        if path not in differing and default is not None and as_text(value.data) == as_text(default):
            value.settle(Outcome.FOLDED, "it is the default")
        else:
            _pass_on(chart, key, value, f"the chart ignores it too in {chart.version.series}")
    for key, value in diagnostics.raw_keys(chart):
        _pass_on(chart, key, value, f"the chart ignores it too in {chart.version.series}")
    for keys, value in chart.values:
        if keys[0] == "extraConfig":
            chart.draft.stands_in_for(("cilium", *keys), value)
    for keys, value in chart.values.under("extraConfig").items():
        if len(keys) == 1:
            _pass_on(chart, keys[0], value, f"Cilium {chart.version.series} has no such key, and ignores it too")


def _pass_on(chart: Chart, key: str, value: Value, if_unknown: str) -> None:
    known = cilium_keys.keys_of(chart.version.series)
    key = key if key in known else _RENAMED_KEYS.get(key, key)
    option = BY_KEY.get(key, Option(key))
    if key not in known:
        value.settle(Outcome.IGNORED, if_unknown)
    elif option.setting:
        value.settle(Outcome.UNSUPPORTED, f"{option.setting} decides it")
    elif option.raw == "refused":
        value.settle(Outcome.UNSUPPORTED, "Eyewall's probes, mounts or monitors rely on its own value")
    else:
        text = ",".join(value.words()) if key in _PARTED_BY_COMMAS else as_text(value.data)
        chart.draft.set(("cilium", "extraConfig", key), text, value)
