"""Turns the chart's values for Envoy into settings. Those that are one key each follow from the table of options."""

from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.values import Outcome, as_text
from eyewall.config import envoy

_ENVOY = "cilium.envoy"
_CAPABILITIES = "envoy.securityContext.capabilities.envoy"
_PRIVILEGED = "envoy.securityContext.privileged"


def convert(chart: Chart) -> None:
    if chart.flag("envoy.prometheus.enabled", True):
        chart.carry(f"{_ENVOY}.metrics.port", "envoy.prometheus.port")
    else:
        chart.write(f"{_ENVOY}.metrics.enable", False, "envoy.prometheus.enabled")
    if chart.draft.get(f"{_ENVOY}.daemonSet") is False:
        unused = [chart.get(path) for path in (_CAPABILITIES, _PRIVILEGED, "envoy.log.format")]
        for value in (*unused, *chart.values.under("envoy.log.format_json").values()):
            value.settle(Outcome.FOLDED, "it has no effect while Envoy runs inside the agent")
    else:
        _log_format(chart)
        _privileges(chart)


def _log_format(chart: Chart) -> None:
    fields = chart.values.under("envoy.log.format_json")
    for keys, value in fields.items():
        if len(keys) > 1:
            value.settle(Outcome.DROPPED, "cilium.envoy.logFormatJson has no nested fields")
        else:
            chart.draft.set((*_ENVOY.split("."), "logFormatJson", *keys), as_text(value.data), value)
    if fields:
        chart.get("envoy.log.format").settle(Outcome.FOLDED, "it has no effect beside format_json")
    else:
        chart.carry(f"{_ENVOY}.logFormat", "envoy.log.format")


def _privileges(chart: Chart) -> None:
    listed = chart.get(_CAPABILITIES)
    if chart.flag(_PRIVILEGED):
        chart.write(f"{_ENVOY}.privileged", True, _PRIVILEGED)
        listed.settle(Outcome.BUILT_IN, "a privileged Envoy has every capability")
    elif own := envoy.capabilities_in(listed.words()):
        chart.write(f"{_ENVOY}.capabilities", own, _CAPABILITIES)
    else:
        listed.settle(Outcome.BUILT_IN, "Envoy has these, and NET_BIND_SERVICE with cilium.envoy.keepNetBindService")
