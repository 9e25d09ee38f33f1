"""Scraping, the alerts and the dashboard."""

import re
from collections.abc import Iterator

from eyewall.config import base, scraping
from eyewall.config.cilium_options.config_map import value_of
from eyewall.config.model import ClusterSettings
from eyewall.config.names import UPSTREAM
from eyewall.config.problems import Problem, error, warning
from eyewall.config.scraping import GROUP, Target

_LABELS_OF_ALERTS = ("alertname", "cause", "node", "reason", "service", "step")
_LABELS_OF_NETWORK_ALERTS = ("daemonset", "family", "map_name")
# Those that the alerts or the dashboard read, and that the agent's key `metrics` can turn off.
OPTIONAL_METRICS = (
    "cilium_bpf_map_ops_total",
    "cilium_errors_warnings_total",
    "cilium_ipam_capacity",
    "cilium_version",
)
_RELATED = ("networking", "naming", "cilium", "coredns", "kubeProxy", GROUP)


def check(config: ClusterSettings) -> Iterator[Problem]:
    monitors = config.monitors
    if "prometheus" in monitors.model_fields_set:
        for target in scraping.TARGETS:
            yield from _target(config, target)
        yield from _switches(config)
        yield from _alert_labels(config)
    if not monitors.dashboard.enable:
        yield from _idle("monitors.dashboard", monitors.dashboard, "monitors.dashboard.enable is false")
    yield from _metrics_turned_off(config)


def _target(config: ClusterSettings, target: Target) -> Iterator[Problem]:
    group, scrape = f"{GROUP}.{target}", scraping.settings_of(config, target)
    if not scraping.runs(config, target):
        yield from _idle(group, scrape, "Eyewall does not run that here", but=() if scrape.enable else ("enable",))
        return
    obstacle = scraping.obstacle(config, target)
    if not scraping.is_wanted(config, target):
        yield from _idle(group, scrape, f"{group}.enable is not true", but=("enable", "service"))
    elif obstacle and scrape.enable:
        message = f"is true, but {obstacle.what}, so every scrape would fail. {obstacle.fix}, or turn this off."
        yield error(f"{group}.enable", message, obstacle.setting, *_RELATED)
    elif obstacle:
        message = (
            f"is true, but {obstacle.what}, so it gets no monitor. {obstacle.fix}, or set {group}.enable to false."
        )
        yield warning(f"{GROUP}.network", message, obstacle.setting, *_RELATED)
    elif scrape.job_label and scrape.job_label not in (labels := _labels_of_the_target(config, target)):
        message = f"has no effect, since what is scraped has no such label. Use one of {', '.join(labels)}."
        yield warning(f"{group}.jobLabel", message, *_RELATED)
    if target == "envoy" and config.monitors.prometheus.envoy.service and (obstacle or config.runs_envoy_daemon_set):
        reason = obstacle.what if obstacle else "Envoy's DaemonSet has its Service in any case"
        yield warning(f"{group}.service", f"has no effect, since {reason}. Remove it.", *_RELATED)


def _labels_of_the_target(config: ClusterSettings, target: Target) -> list[str]:
    """Of the Service behind a ServiceMonitor, or the pods behind a PodMonitor."""
    names, agents = config.names, UPSTREAM.cilium.agent_labels
    found = {
        "agent": agents,
        "operator": UPSTREAM.cilium.operator_labels,
        "envoy": names.envoy.service_labels if config.runs_envoy_daemon_set else agents,
        "hubble": names.hubble.metrics_service_labels,
        "relay": names.hubble.relay_selector,
        "coredns": {**names.coredns.selector, **config.coredns.pod_labels},
        "kubeProxy": {**names.kube_proxy.selector, **config.kube_proxy.pod_labels},
    }
    return sorted({*found[target], *config.common_labels})


def _idle(group: str, settings: base.Settings, reason: str, but: tuple[str, ...] = ()) -> Iterator[Problem]:
    for key in map(base.camel, sorted(settings.model_fields_set)):
        if key not in but and not settings.setting(key).is_default:
            yield warning(f"{group}.{key}", f"has no effect, since {reason}. Remove it.", group, *_RELATED)


def _switches(config: ClusterSettings) -> Iterator[Problem]:
    prometheus, scrapes_the_network = config.monitors.prometheus, bool(scraping.scraped(config))
    if not prometheus.enable and (prometheus.alert_labels or (prometheus.labels and not scrapes_the_network)):
        yield warning(f"{GROUP}.enable", "is false, so the labels have no effect. Turn it on, or remove them.")
    if prometheus.enable and not (config.monitors.dns.enable or config.runs_service_map_monitor or scrapes_the_network):
        yield warning(
            f"{GROUP}.enable",
            "is true, but no monitor runs, so no alert can fire. Turn a monitor on, or this off.",
            "monitors.dns.enable",
            "monitors.serviceMap.enable",
            "networking",
        )
    if prometheus.network and not any(scraping.runs(config, target) for target in scraping.TARGETS):
        message = "has no effect, since Eyewall runs none of Cilium, CoreDNS and kube-proxy here. Remove it."
        yield warning(f"{GROUP}.network", message, *_RELATED)


def _alert_labels(config: ClusterSettings) -> Iterator[Problem]:
    taken = (*_LABELS_OF_ALERTS, *(_LABELS_OF_NETWORK_ALERTS if scraping.scraped(config) else ()))
    for name in config.monitors.prometheus.alert_labels:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            harm = "is not a Prometheus label name, so the rules would not load. Use letters, digits and _."
        elif name in taken:
            harm = "would overwrite the label that says where the fault is. Use another name."
        else:
            continue
        yield error(f"{GROUP}.alertLabels", f"{name} {harm}")


def _metrics_turned_off(config: ClusterSettings) -> Iterator[Problem]:
    has_alerts = config.monitors.prometheus.enable and scraping.is_scraped(config, "agent")
    if not (has_alerts or (config.monitors.dashboard.enable and config.uses_cilium)):
        return
    words = value_of(config, "metrics").replace(",", " ").split()
    if lost := [name for name in OPTIONAL_METRICS if f"-{name}" in words]:
        yield warning(
            "cilium.extraConfig.metrics",
            f"turns off {', '.join(lost)}, so the alerts and panels that read it stay empty. Take that entry out.",
            "monitors",
        )
