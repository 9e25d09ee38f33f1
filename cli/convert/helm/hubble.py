"""Turns the chart's values for Hubble's Relay and UI into settings."""

from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.values import Outcome, Value, as_text
from eyewall.config.names import UPSTREAM

_RELAY, _UI = "cilium.hubble.relay", "cilium.hubble.ui"
_NODE_PORTS = {"hubble.relay": 31234, "hubble.ui": 31235}
_CHARTS_HOSTS = ["chart-example.local"]
# For a value that is an expression, such as a host under ${DOMAIN}. The stack file then asks for the real one.
_INGRESS_STAND_INS = {"className": "unknown", "hosts": _CHARTS_HOSTS, "tls": [{"hosts": _CHARTS_HOSTS}]}
_SAME_IN_THE_UI = {
    "frontend.server.ipv6.enabled": "the UI listens on the IP families of podCidr",
    "rollOutPods": "pods always restart when their configuration changes",
    "securityContext": "the UI runs unprivileged, as user 1001",
    "frontend.securityContext": "the UI runs unprivileged, with a read-only root",
    "backend.securityContext": "the UI runs unprivileged, with a read-only root",
    "backend.livenessProbe": "Eyewall probes the backend's port",
    "backend.readinessProbe": "Eyewall probes the backend's port",
}


def convert(chart: Chart) -> None:
    if chart.flag("hubble.relay.enabled"):
        _relay(chart)
    if (standalone := chart.get("hubble.ui.standalone.enabled")).flag():
        for value in (standalone, chart.get("hubble.ui.enabled")):
            value.refuse("these values install Hubble UI alone. Keep that release with Helm, and convert Cilium's")
    elif chart.flag("hubble.ui.enabled"):
        _ui(chart)


def _relay(chart: Chart) -> None:
    _service(chart, "hubble.relay", f"{_RELAY}.service")
    _entries(chart, f"{_RELAY}.service.annotations", "hubble.relay.annotations")
    if chart.flag("hubble.relay.prometheus.enabled"):
        chart.write(f"{_RELAY}.metrics", True, "hubble.relay.prometheus.enabled")
        port, ours = chart.get("hubble.relay.prometheus.port"), UPSTREAM.hubble.relay_metrics_port
        is_ours = as_text(port.data) == str(ours)
        port.settle(Outcome.BUILT_IN if is_ours else Outcome.DROPPED, f"Relay serves its metrics on port {ours}")
    server = "hubble.relay.tls.server"
    if chart.flag(f"{server}.enabled"):
        chart.write(f"{_RELAY}.tls.enable", True, f"{server}.enabled")
        if chart.flag(f"{server}.mtls"):
            chart.write(f"{_RELAY}.tls.mutual", True, f"{server}.mtls")
        for name in ("extraDnsNames", "extraIpAddresses"):
            if words := chart.get(f"{server}.{name}").words():
                chart.write(f"{_RELAY}.tls.{name}", words, f"{server}.{name}")
        chart.get(f"{server}.relayName").settle(Outcome.BUILT_IN, "the UI expects a name that Relay's certificate has")


def _ui(chart: Chart) -> None:
    chart.write(f"{_UI}.enable", True, "hubble.ui.enabled")
    for name in ("replicas", "baseUrl"):
        chart.carry(f"{_UI}.{name}", f"hubble.ui.{name}")
    for path, reason in _SAME_IN_THE_UI.items():
        for value in chart.tree(f"hubble.ui.{path}")[1]:
            value.settle(Outcome.BUILT_IN, reason)
    _service(chart, "hubble.ui", f"{_UI}.service")
    _entries(chart, f"{_UI}.service.annotations", "hubble.ui.annotations", "hubble.ui.service.annotations")
    _entries(chart, f"{_UI}.service.labels", "hubble.ui.service.labels")
    ingress = "hubble.ui.ingress"
    if chart.flag(f"{ingress}.enabled"):
        chart.write(f"{_UI}.ingress.enable", True, f"{ingress}.enabled")
        for name, stand_in in _INGRESS_STAND_INS.items():
            value = chart.get(f"{ingress}.{name}", stand_in)
            if (value.file and value.data) or value.doubtful or name == "hosts":
                chart.draft.set(f"{_UI}.ingress.{name}", value.data, value)
        _entries(chart, f"{_UI}.ingress.annotations", "hubble.ui.annotations", f"{ingress}.annotations")
        _entries(chart, f"{_UI}.ingress.labels", f"{ingress}.labels")


def _service(chart: Chart, section: str, setting: str) -> None:
    kind, port = chart.get(f"{section}.service.type"), chart.get(f"{section}.service.nodePort", _NODE_PORTS[section])
    chart.draft.carry(f"{setting}.type", kind)
    if kind.data == "NodePort" and port.data:
        chart.draft.carry(f"{setting}.nodePort", port)
    port.settle(Outcome.BUILT_IN, "the chart uses it only for a NodePort Service")


def _entries(chart: Chart, setting: str, *paths: str) -> None:
    """Labels or annotations. Of two with one key, the later path's wins, as in the chart."""
    for path in paths:
        section = tuple(path.split("."))
        for keys, value in chart.values:
            if keys[:-1] == section and value.data is not None:
                source = Value("", hides=value) if value.is_hidden else value
                chart.draft.set((*setting.split("."), keys[-1]), as_text(source.data), source)
