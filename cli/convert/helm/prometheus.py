"""Turns the chart's ServiceMonitors and metrics Services into settings, and says what becomes of its dashboards."""

from eyewall.changes.adoption import dashboards
from eyewall.cli.convert import relabelings
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.values import Outcome, Value
from eyewall.config import scraping
from eyewall.config.names import UPSTREAM
from eyewall.config.scraping import GROUP, Target

_SECTIONS: dict[Target, str] = {
    "agent": "prometheus.serviceMonitor",
    "operator": "operator.prometheus.serviceMonitor",
    "envoy": "envoy.prometheus.serviceMonitor",
    "hubble": "hubble.metrics.serviceMonitor",
    "relay": "hubble.relay.prometheus.serviceMonitor",
}
_AGENTS_NAMESPACE = "prometheus.serviceMonitor.namespace"


def convert(chart: Chart) -> None:
    """After the steps that decide where Envoy runs, and Hubble's metrics."""
    for target, section in _SECTIONS.items():
        if not chart.flag(f"{section}.enabled"):
            continue
        if target == "hubble" and chart.flag("hubble.metrics.dynamic.enabled") and not _has_hubble_metrics(chart):
            _settle_under(
                chart, section, Outcome.DROPPED, "Hubble's dynamic metrics are not carried, so it serves none"
            )
        elif reason := _why_none(chart, target):
            _settle_under(chart, section, Outcome.FOLDED, reason)
        else:
            _monitor(chart, target, section)
    chart.get(_AGENTS_NAMESPACE).settle(Outcome.FOLDED, "no ServiceMonitor goes there")
    chart.get("prometheus.serviceMonitor.trustCRDsExist").settle(Outcome.BUILT_IN, "preflight looks for the CRDs")
    _services(chart)
    _switches(chart)
    for each in dashboards.OF_THE_CHART:
        if chart.flag(f"{each.section}.enabled"):
            chart.get(f"{each.section}.enabled").settle(Outcome.KEPT, each.where_to_get(chart.version))
            _settle_under(chart, each.section, Outcome.KEPT, "it stays on those dashboards")


def _settle_under(chart: Chart, section: str, outcome: Outcome, reason: str) -> None:
    prefix = tuple(section.split("."))
    for keys, value in chart.values:
        # Hubble's monitor may still need the agents' namespace.
        if keys[: len(prefix)] == prefix and ".".join(keys) != _AGENTS_NAMESPACE:
            value.settle(outcome, reason)


def _is_envoy_inside(chart: Chart) -> bool:
    chosen = chart.draft.get("cilium.envoy.daemonSet")
    return not (chart.is_upstream if chosen is None else chosen)


def _has_hubble_metrics(chart: Chart) -> bool:
    return bool(chart.draft.get("cilium.hubble.metrics"))


def _why_none(chart: Chart, target: Target) -> str:
    """Why the chart makes no monitor, although the values ask for one."""
    needs = {
        "agent": {"prometheus.enabled": False},
        "operator": {"operator.prometheus.enabled": True},
        "envoy": {"envoy.prometheus.enabled": True, "l7Proxy": True},
        "hubble": {"hubble.enabled": True},
        "relay": {"hubble.enabled": True, "hubble.relay.enabled": False, "hubble.relay.prometheus.enabled": False},
    }[target]
    if target == "envoy" and _is_envoy_inside(chart):
        if chart.version >= (1, 17):
            return "from 1.17, the chart scrapes no Envoy inside the agent"
        needs |= {"prometheus.enabled": False, "prometheus.serviceMonitor.enabled": False}
    if target == "hubble" and not _has_hubble_metrics(chart):
        return "hubble.metrics.enabled lists no metric"
    return next((f"{path} is false" for path, usual in needs.items() if not chart.flag(path, usual)), "")


def _monitor(chart: Chart, target: Target, section: str) -> None:
    group = f"{GROUP}.{target}"
    chart.write(f"{group}.enable", True, f"{section}.enabled")
    # The chart scrapes an Envoy inside the agent through the agents' own monitor.
    owner = _SECTIONS["agent"] if target == "envoy" and _is_envoy_inside(chart) else section
    chart.carry(f"{group}.namespace", _AGENTS_NAMESPACE if target == "hubble" else f"{owner}.namespace")
    chart.carry(f"{group}.jobLabel", f"{owner}.jobLabel")
    for name in ("interval", "scrapeTimeout"):
        chart.carry(f"{group}.{name}", f"{section}.{name}")
    for name in ("labels", "annotations"):
        for keys, value in chart.values.under(f"{owner}.{name}").items():
            chart.draft.set((*group.split("."), name, ".".join(keys)), value.data, value)
    own = scraping.own_rules(target, has_job_label=False)
    _rules(chart, f"{group}.relabelings", chart.get(f"{section}.relabelings"), own)
    _rules(chart, f"{group}.metricRelabelings", chart.get(f"{section}.metricRelabelings"), [])
    if (emptied := chart.values.stated(f"{section}.relabelings")) and emptied.data in (None, ""):
        emptied.settle(Outcome.CHANGES, "Eyewall always adds the label node")


def _rules(chart: Chart, setting: str, value: Value, own: list[dict[str, object]]) -> None:
    if not value.known:
        return
    if rules := relabelings.users_rules(value.data, own):
        chart.draft.set(setting, rules, value)
    value.settle(Outcome.BUILT_IN if value.data else Outcome.CHANGES, "Eyewall always adds the label node")


def _services(chart: Chart) -> None:
    served: dict[Target, tuple[str, bool]] = {"agent": ("prometheus", False), "operator": ("operator.prometheus", True)}
    for target, (section, usual) in served.items():
        switch = chart.get(f"{section}.metricsService")
        if chart.version < (1, 17):
            switch.settle(Outcome.IGNORED, "the chart ignores it too, before 1.17")
        elif switch.flag() and chart.flag(f"{section}.enabled", usual):
            chart.draft.set(f"{GROUP}.{target}.service", True, switch)
        switch.settle(Outcome.FOLDED, f"{section}.enabled is false")
    has_own_service = any(chart.draft.get(f"{GROUP}.agent.{name}") for name in ("enable", "service"))
    switches = {"prometheus.enabled": False, "envoy.prometheus.enabled": True, "l7Proxy": True}
    if _is_envoy_inside(chart) and not has_own_service and all(map(chart.flag, switches, switches.values())):
        chart.draft.set(f"{GROUP}.envoy.service", True, comment="as before: it leads Prometheus to Envoy's port")


def _switches(chart: Chart) -> None:
    names = UPSTREAM.cilium
    for section, port in (
        ("prometheus", names.agent_metrics_port),
        ("operator.prometheus", names.operator_metrics_port),
    ):
        switch = chart.get(f"{section}.enabled")
        switch.settle(Outcome.BUILT_IN if switch.flag() else Outcome.CHANGES, f"metrics are always served, on {port}")
