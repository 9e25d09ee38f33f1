"""Envoy's settings that are no key of Cilium's ConfigMap, from its bootstrap and its pods."""

from eyewall.changes.adoption.containers import words_of
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.cilium import LiveCilium
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome
from eyewall.config import envoy
from eyewall.config.names import UPSTREAM

_ENVOY = "cilium.envoy"
_METRICS_KEY = "proxy-prometheus-port"
_LOG_FORMAT_FLAG = "--log-format "


def convert(conversion: Conversion, cilium: LiveCilium) -> None:
    daemon_set = conversion.found.of_cilium("DaemonSet", UPSTREAM.envoy.name)
    if daemon_set is None:
        _metrics(conversion, cilium.value(_METRICS_KEY), cilium.source(_METRICS_KEY))
        return
    container, source = live.main_container(daemon_set), live.title(daemon_set)
    ports = {each.get("name"): each["containerPort"] for each in container.get("ports") or ()}
    _metrics(conversion, str(ports.get("envoy-metrics", "")), source)
    _log_format(conversion, container)
    if dig(container, "securityContext", "privileged"):
        conversion.set(f"{_ENVOY}.privileged", True, source)
    elif own := envoy.capabilities_in(dig(container, "securityContext", "capabilities", "add") or ()):
        conversion.set(f"{_ENVOY}.capabilities", own, source)


def _metrics(conversion: Conversion, port: str, source: str) -> None:
    if port in ("", "0"):
        conversion.set(f"{_ENVOY}.metrics.enable", False, source)
    else:
        conversion.set(f"{_ENVOY}.metrics.port", int(port) if port.isdecimal() else port, source)


def _log_format(conversion: Conversion, container: Json) -> None:
    """Chart 1.16 passes it as an argument, and later ones in the bootstrap."""
    data = conversion.found.data(UPSTREAM.envoy.config_map, conversion.found.cilium_namespace)
    log = dig(live.parsed(data.get("bootstrap-config.json", "")), "applicationLogConfig", "logFormat")
    flags = (word.removeprefix(_LOG_FORMAT_FLAG) for word in words_of(container) if word.startswith(_LOG_FORMAT_FLAG))
    source, fields = "Envoy's log format", dig(log, "jsonFormat")
    if isinstance(fields, dict) and all(isinstance(each, str) for each in fields.values()):
        conversion.set(f"{_ENVOY}.logFormatJson", fields, source)
    elif fields:
        conversion.report(Outcome.DROPPED, source, "cilium.envoy.logFormatJson takes only text fields")
    elif text := dig(log, "textFormat") or next(flags, ""):
        conversion.set(f"{_ENVOY}.logFormat", text, source)
