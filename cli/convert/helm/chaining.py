"""Converts CNI chaining, the ip-masq-agent and the restart of unmanaged pods. It runs before the plain copies."""

from eyewall.changes.adoption import ip_masq
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.values import Outcome, as_text
from eyewall.config import chaining_modes
from eyewall.config.cilium_options.chaining import EVERY_POD, INTERVAL_KEY, SELECTOR_KEY
from eyewall.config.ip_masq import CONFIG_MAP

_WATCHER = "operator.unmanagedPodWatcher"
_EKS_HOST = ".eks.amazonaws.com"


def convert(chart: Chart) -> None:
    target = chart.values.get("cni.chainingTarget")
    if target.known and not chart.values.get("cni.chainingMode").known:
        chart.values.put(("cni", "chainingMode"), target.standing_for("generic-veth"))
    mode = as_text(chart.get("cni.chainingMode").data)
    if chaining_modes.is_chained(mode):
        chart.get("installNoConntrackIptablesRules").settle(Outcome.IGNORED, "the chart ignores it too in a chain")
    if chaining_modes.follows_another_cni(mode):
        _after_another_cni(chart, mode)
    _aws_rules(chart, mode)
    _ip_masq_agent(chart)
    _unmanaged_pods(chart)


def _after_another_cni(chart: Chart, mode: str) -> None:
    chart.get("endpointHealthChecking.enabled").settle(Outcome.BUILT_IN, f"it is off under {mode} in any case")
    # The chart stays with its tunnel, where Eyewall would turn to native routing.
    if chart.get("routingMode").data == "tunnel":
        chart.write("cilium.routingMode", "tunnel", "routingMode")
    if chart.flag("cni.exclusive"):
        reason = f"under {mode}, Eyewall leaves that CNI's file in place"
        if stated := chart.values.stated("cni.exclusive"):
            stated.settle(Outcome.DROPPED, reason)
            chart.values.remove(("cni", "exclusive"))
        chart.draft.notes.append(f"The chart's agents set other CNI files aside, but {reason}.")


def _aws_rules(chart: Chart, mode: str) -> None:
    """The chart removes them on every cluster, and they exist only where the AWS CNI once ran."""
    switch = chart.get("cni.iptablesRemoveAWSRules")
    if switch.flag(True) and mode != "aws-cni" and as_text(chart.get("k8sServiceHost").data).endswith(_EKS_HOST):
        chart.draft.set("cilium.removeAwsRules", True, switch, comment="as before: the cluster is on EKS")
    switch.settle(Outcome.BUILT_IN, "Eyewall removes them only with cilium.removeAwsRules")


def _ip_masq_agent(chart: Chart) -> None:
    if not chart.flag("ipMasqAgent.enabled"):
        _keep_raw(chart, "enable-ip-masq-agent")
        return
    chart.write(f"{ip_masq.GROUP}.enable", True, "ipMasqAgent.enabled")
    given = {keys[2:]: value for keys, value in chart.values if keys[:2] == ("ipMasqAgent", "config") and keys[2:]}
    if not given:
        chart.draft.notes.append(
            f"The ip-masq-agent gets Cilium's default ranges. If you keep a ConfigMap {CONFIG_MAP} of your own, copy "
            f"its ranges to {ip_masq.GROUP}.nonMasqueradeCidrs."
        )
        return
    read = {keys[0]: value for keys, value in given.items() if keys[0].lower() in ip_masq.SETTINGS}
    for value in (value for keys, value in given.items() if keys[0] not in read):
        value.settle(Outcome.IGNORED, "Cilium ignores it too")
    known = {key: value for key, value in read.items() if value.known}
    try:
        settings = ip_masq.settings_of({key: value.data for key, value in known.items()})
    except ValueError:
        for value in known.values():
            value.refuse("Cilium cannot read this file: it takes a list of ranges, and true or false")
        return
    for name, data in settings.items():
        sources = (value for key, value in known.items() if ip_masq.SETTINGS[key.lower()] == name)
        chart.draft.set(f"{ip_masq.GROUP}.{name}", data, *sources)
    for value in known.values():
        value.settle(Outcome.CARRIED)


def _unmanaged_pods(chart: Chart) -> None:
    restart, interval = chart.get(f"{_WATCHER}.restart"), chart.get(f"{_WATCHER}.intervalSeconds")
    selector = chart.values.stated(f"{_WATCHER}.selector") or chart.get(f"{_WATCHER}.selector")
    if chart.version < (1, 19):
        selector.settle(Outcome.IGNORED, "the chart ignores it too, before 1.19")
    if _keep_raw(chart, INTERVAL_KEY):
        for value in (restart, interval):
            value.settle(Outcome.OVERRIDDEN, "extraConfig wins")
    elif not restart.flag(True) or as_text(interval.data) == "0":
        chart.draft.set("cilium.unmanagedPods.restart", False, interval if restart.flag(True) else restart)
        for value in (restart, interval, selector):
            value.settle(Outcome.FOLDED, "it has no effect while no pod is restarted")
    else:
        chart.draft.carry("cilium.unmanagedPods.intervalSeconds", interval)
        restart.settle(Outcome.BUILT_IN, "the operator does so by default")
    if _keep_raw(chart, SELECTOR_KEY):
        selector.settle(Outcome.OVERRIDDEN, "extraConfig wins")
    elif selector.outcome is None and (selector.known or selector.data == ""):
        chart.draft.set("cilium.unmanagedPods.selector", selector.data or EVERY_POD, selector)


def _keep_raw(chart: Chart, key: str) -> bool:
    """A raw key of the input stays one: it may mean more than its setting, as with a file of the user's own."""
    value = chart.values.stated(f"extraConfig.{key}")
    if value is None or not (value.known or value.data == ""):
        return False
    chart.draft.set(("cilium", "extraConfig", key), as_text(value.data), value)
    return True
