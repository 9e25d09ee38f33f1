"""The PromQL that the alerts and the dashboard share."""

from eyewall.config import cilium_keys, constants
from eyewall.config.cilium_options.config_map import value_of
from eyewall.config.model import ClusterSettings

NEARLY_FULL = 0.9
# Twice kube-proxy's own period of 30 seconds.
LONGEST_LAG_SECONDS = 60


def series(metric: str, *matchers: str) -> str:
    return f"{metric}{{{','.join(matchers)}}}" if matchers else metric


def of_config_map(name: str, *matchers: str) -> str:
    """1 while the ConfigMap exists. It comes from kube-state-metrics, like the DaemonSets' figures."""
    return series("kube_configmap_info", f'namespace="{constants.NAMESPACE}"', f'configmap="{name}"', *matchers)


def daemon_sets(config: ClusterSettings) -> list[str]:
    """Those that carry traffic."""
    names = config.names
    declared = {
        names.cilium.daemon_set: config.uses_cilium,
        names.envoy.name: config.runs_envoy_daemon_set,
        names.flannel.name: config.networking == "flannel",
        names.kube_proxy.name: config.kube_proxy.declared,
    }
    return [name for name, is_declared in declared.items() if is_declared]


def of_daemon_sets(config: ClusterSettings, field: str, *matchers: str) -> str:
    ours = (f'namespace="{constants.NAMESPACE}"', f'daemonset=~"{"|".join(daemon_sets(config))}"')
    return series(f"kube_daemonset_status_{field}", *ours, *matchers)


def outdated_pods(config: ClusterSettings, *matchers: str) -> str:
    """By DaemonSet. Its controller counts them during a staged rollout too, while the strategy is `OnDelete`."""
    fields = ("current_number_scheduled", "updated_number_scheduled")
    return " - ".join(of_daemon_sets(config, field, *matchers) for field in fields)


def kube_proxy_lag(*matchers: str) -> str:
    """Seconds by which the newest change came after the last rules were written."""
    metrics = (f"kubeproxy_sync_proxy_rules_{name}_timestamp_seconds" for name in ("last_queued", "last"))
    return " - ".join(series(metric, *matchers) for metric in metrics)


def allocates_addresses(config: ClusterSettings) -> bool:
    return config.uses_cilium and not config.follows_another_cni


def probes_paths(config: ClusterSettings) -> bool:
    return config.monitors.dns.enable and config.monitors.dns.paths.enable


def probes_pod_network(config: ClusterSettings) -> bool:
    """Whether each agent sends probes to a health endpoint on every other node."""
    keys = ("enable-health-checking", "enable-endpoint-health-checking")
    return config.uses_cilium and all(value_of(config, key) in ("", *cilium_keys.TRUE_WORDS) for key in keys)
