"""Which parts of the network Prometheus is told to scrape, and what keeps it from the others."""

import typing
from typing import Literal, NamedTuple

from eyewall.config import addresses, base, constants, proxy_options
from eyewall.config.cilium_options.config_map import is_on
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import show
from eyewall.config.scrape import Scrape, ServiceScrape

GROUP = "monitors.prometheus"
Target = Literal["agent", "operator", "envoy", "hubble", "relay", "coredns", "kubeProxy"]
TARGETS: tuple[Target, ...] = typing.get_args(Target)


class Monitor(NamedTuple):
    kind: Literal["ServiceMonitor", "PodMonitor"]
    name: str
    port: str
    """The name of the Service's or the pod's port."""
    adds_node: bool


# Cilium's are the chart's under either naming, so that a takeover keeps them and every series keeps its labels.
MONITORS: dict[Target, Monitor] = {
    "agent": Monitor("ServiceMonitor", "cilium-agent", "metrics", adds_node=True),
    "operator": Monitor("ServiceMonitor", "cilium-operator", "metrics", adds_node=False),
    "envoy": Monitor("ServiceMonitor", "cilium-envoy", "envoy-metrics", adds_node=True),
    "hubble": Monitor("ServiceMonitor", "hubble", "hubble-metrics", adds_node=True),
    "relay": Monitor("ServiceMonitor", "hubble-relay", "metrics", adds_node=False),
    "coredns": Monitor("PodMonitor", "coredns", "metrics", adds_node=True),
    "kubeProxy": Monitor("PodMonitor", "kube-proxy", "metrics", adds_node=True),
}
_NODE_RULE: dict[str, object] = {
    "action": "replace",
    "sourceLabels": ["__meta_kubernetes_pod_node_name"],
    "targetLabel": "node",
    "replacement": "${1}",
}


class Obstacle(NamedTuple):
    setting: str
    what: str
    fix: str


def settings_of(config: ClusterSettings, target: Target) -> Scrape:
    scrape: Scrape = getattr(config.monitors.prometheus, base.snake(target))
    return scrape


def is_wanted(config: ClusterSettings, target: Target) -> bool:
    chosen = settings_of(config, target).enable
    if chosen is not None:
        return chosen
    # The agent starts its own Envoy for the first layer 7 rule. Until then, that target would be down.
    return config.monitors.prometheus.network and (target != "envoy" or config.runs_envoy_daemon_set)


def runs(config: ClusterSettings, target: Target) -> bool:
    """Whether Eyewall runs it. The labels and ports of someone else's pods are unknown."""
    match target:
        case "hubble":
            return config.uses_cilium and config.cilium.hubble.enable
        case "relay":
            return config.runs_hubble_relay
        case "coredns" | "kubeProxy":
            return config.declares(target)
    return config.uses_cilium


def obstacle(config: ClusterSettings, target: Target) -> Obstacle | None:
    """What would make every scrape of something that runs fail."""
    match target:
        case "kubeProxy" if addresses.is_loopback(host := proxy_options.metrics_listener(config)[0]):
            fix = f"Set kubeProxy.metricsAddress to {show(proxy_options.any_address(config))}"
            return Obstacle("kubeProxy.metricsAddress", f"kube-proxy serves its metrics on {host} only", fix)
        case "hubble" if not config.cilium.hubble.metrics:
            return Obstacle("cilium.hubble.metrics", "Hubble serves no metrics", "List some in cilium.hubble.metrics")
        case "relay" if not config.cilium.hubble.relay.metrics:
            setting = "cilium.hubble.relay.metrics"
            return Obstacle(setting, "Relay serves no metrics", f"Set {setting} to true")
        case "envoy" if not config.cilium.envoy.metrics.enable:
            setting = "cilium.envoy.metrics.enable"
            return Obstacle(setting, "Envoy serves no metrics", f"Set {setting} to true")
        case "envoy" if not (config.runs_envoy_daemon_set or is_on(config, "enable-l7-proxy")):
            return Obstacle("cilium.extraConfig", "the agents never start Envoy", "Turn enable-l7-proxy on")
    return None


def is_scraped(config: ClusterSettings, target: Target) -> bool:
    return is_wanted(config, target) and runs(config, target) and not obstacle(config, target)


def scraped(config: ClusterSettings) -> list[Target]:
    return [target for target in TARGETS if is_scraped(config, target)]


def needed_kinds(config: ClusterSettings) -> dict[str, str]:
    """Each of the Prometheus operator's kinds that is declared, with a setting that asks for it."""
    kinds: dict[str, str] = {}
    if config.monitors.prometheus.enable:
        kinds = dict.fromkeys(("PodMonitor", "PrometheusRule"), f"{GROUP}.enable")
    for target in scraped(config):
        kinds.setdefault(MONITORS[target].kind, switch_of(config, target))
    return kinds


def switch_of(config: ClusterSettings, target: Target) -> str:
    return f"{GROUP}.{target}.enable" if settings_of(config, target).enable else f"{GROUP}.network"


def other_namespaces(config: ClusterSettings) -> dict[str, str]:
    """Each namespace besides Eyewall's own that a monitor or the dashboard goes to, by the setting that names it."""
    chosen = {f"{GROUP}.{target}.namespace": settings_of(config, target).namespace for target in scraped(config)}
    if config.monitors.dashboard.enable:
        chosen["monitors.dashboard.namespace"] = config.monitors.dashboard.namespace
    return {setting: namespace for setting, namespace in chosen.items() if namespace != constants.NAMESPACE}


def has_service(config: ClusterSettings, target: Target) -> bool:
    """Whether it needs a port on the Service `cilium-agent` or `cilium-operator`. The others have their own."""
    scrape = settings_of(config, target)
    if not isinstance(scrape, ServiceScrape) or (target == "envoy" and config.runs_envoy_daemon_set):
        return False
    return (scrape.service or is_wanted(config, target)) and runs(config, target) and not obstacle(config, target)


def own_labels(target: Target) -> dict[str, str]:
    """The labels that a monitor has without being given any."""
    kind, name, *_ = MONITORS[target]
    return {"app.kubernetes.io/name": name, "app.kubernetes.io/part-of": "cilium"} if kind == "ServiceMonitor" else {}


def own_rules(target: Target, *, has_job_label: bool) -> list[dict[str, object]]:
    """The relabeling that comes before the user's."""
    monitor = MONITORS[target]
    rules = [dict(_NODE_RULE)] if monitor.adds_node else []
    if monitor.kind == "PodMonitor" and not has_job_label:
        # The job would be `namespace/name`, and common dashboards look for the name alone.
        rules.append({"action": "replace", "targetLabel": "job", "replacement": monitor.name})
    return rules
