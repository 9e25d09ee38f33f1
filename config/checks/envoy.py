"""Envoy must run beside every agent, with values that it starts with."""

from collections.abc import Iterator

from eyewall.config import cilium_keys, constants, envoy_options
from eyewall.config.envoy import CAPABILITIES
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import selection
from eyewall.config.problems import Problem, error, show, warning
from eyewall.config.workload import Toleration

_SWITCH = ("cilium.envoy.daemonSet", "cilium.naming", "naming")
_FIRST_UNPRIVILEGED_PORT = 1024
_ALONE = "An agent with no Envoy beside it drops the traffic that layer 7 policies select."


def check(config: ClusterSettings) -> Iterator[Problem]:
    yield from _metrics(config)
    if config.runs_envoy_daemon_set:
        for problem in (*_placement(config), *_numbers(config), *_capabilities(config), *_other_keys(config)):
            yield problem._replace(related=(*problem.related, *_SWITCH))


def _metrics(config: ClusterSettings) -> Iterator[Problem]:
    metrics, names = config.cilium.envoy.metrics, config.names
    setting, cilium = "cilium.envoy.metrics.port", names.cilium
    ports = [cilium.agent_health_port, cilium.agent_metrics_port, names.envoy.health_port]
    ports += [cilium.operator_health_port, cilium.operator_metrics_port, constants.CILIUM_CLUSTER_HEALTH_PORT]
    taken = {
        **dict.fromkeys([*ports, names.hubble.port, names.hubble.metrics_port], "Cilium"),
        names.kube_proxy.metrics_port: "kube-proxy",
        constants.NODE_HEALTH_PORT: "the node's health check",
        constants.KUBELET_PORT: "the kubelet",
        constants.APISERVER_PORT: "the API server",
    }
    if not metrics.enable:
        if not config.setting(setting).is_default:
            yield warning(setting, "has no effect, since enable is false. Remove it.", "cilium.envoy.metrics")
    elif metrics.port in taken:
        message = f"port {metrics.port} belongs to {taken[metrics.port]}, so one of the two would not start."
        yield error(setting, f"{message} Pick another.", *_SWITCH)
    elif metrics.port < _FIRST_UNPRIVILEGED_PORT and not envoy_options.envoy_options(config).binds_low_ports:
        yield error(
            setting,
            f"is {metrics.port}, on which Envoy may not listen, so it would not start. Use "
            f"{_FIRST_UNPRIVILEGED_PORT} or more, or set cilium.envoy.keepNetBindService.",
            "cilium.envoy.keepNetBindService",
        )


def _capabilities(config: ClusterSettings) -> Iterator[Problem]:
    envoy, setting = config.cilium.envoy, "cilium.envoy.capabilities"
    granted = set(envoy.capabilities)
    if envoy.privileged:
        if envoy.capabilities != CAPABILITIES:
            message = "has no effect, since a privileged Envoy has every capability. Remove it."
            yield warning(setting, message, "cilium.envoy.privileged")
    elif "ALL" not in granted and ("NET_ADMIN" not in granted or granted.isdisjoint({"SYS_ADMIN", "BPF"})):
        yield error(
            setting,
            f"is {show(list(envoy.capabilities))}, with which Envoy does not start. List NET_ADMIN, and "
            "SYS_ADMIN or BPF.",
        )
    elif "NET_BIND_SERVICE" in granted and not envoy_options.envoy_options(config).binds_low_ports:
        yield warning(
            setting,
            "lists NET_BIND_SERVICE, which Envoy drops as it starts. Set cilium.envoy.keepNetBindService instead.",
            "cilium.envoy.keepNetBindService",
        )


def _placement(config: ClusterSettings) -> Iterator[Problem]:
    agent, envoy = config.cilium.agent, config.cilium.envoy
    selected = {"kubernetes.io/os": "linux", **agent.node_selector}
    if narrower := {key: value for key, value in envoy.node_selector.items() if selected.get(key) != value}:
        yield error(
            "cilium.envoy.nodeSelector",
            f"asks for {show(narrower)}, which cilium.agent.nodeSelector does not. {_ALONE} Remove it, and Envoy "
            "follows the agents.",
            "cilium.agent.nodeSelector",
        )
    if envoy.affinity and not selection.covers({"affinity": envoy.affinity.data}, agent.node_choice):
        yield error(
            "cilium.envoy.affinity",
            f"can leave out nodes that cilium.agent selects. {_ALONE} Remove its required node affinity, and Envoy "
            "follows the agents.",
            "cilium.agent.affinity",
            "cilium.agent.nodeSelector",
        )
    built_in = [Toleration(key=key) for key in (*constants.BOOTSTRAP_TAINTS, *config.daemonset_tolerations)]
    for needed in (agent.tolerations or [Toleration(operator="Exists")]) if envoy.tolerations else ():
        if not any(_covers(each, needed) for each in (*built_in, *envoy.tolerations)):
            yield error(
                "cilium.envoy.tolerations",
                f"tolerates less than the agents, which tolerate {needed.key or 'every taint'}. {_ALONE} Remove it, "
                "and Envoy follows the agents.",
                "cilium.agent.tolerations",
                "daemonsetTolerations",
            )


def _covers(wide: Toleration, narrow: Toleration) -> bool:
    seconds = (wide.toleration_seconds, narrow.toleration_seconds)
    return (
        wide.key in (None, narrow.key)
        and wide.effect in (None, narrow.effect)
        and _value_of(wide) in (None, _value_of(narrow))
        and (seconds[0] is None or (seconds[1] is not None and seconds[0] >= seconds[1]))
    )


def _value_of(toleration: Toleration) -> str | None:
    """None for any value."""
    return toleration.value or ("" if toleration.operator == "Equal" else None)


def _numbers(config: ClusterSettings) -> Iterator[Problem]:
    options, names = envoy_options.envoy_options(config), config.names
    for name, number in envoy_options.NUMBERS.items():
        if not number.least <= (value := getattr(options, name)) <= number.most:
            yield error(
                f"cilium.extraConfig.{number.key}",
                f"is {value}, with which Envoy does not start. Use {number.least} to {number.most}.",
            )
    if options.admin_port in (names.envoy.health_port, config.cilium.envoy.metrics.open_port):
        yield error(
            "cilium.extraConfig.proxy-admin-port",
            f"is {options.admin_port}, on which Envoy already listens, so it would not start. Use another, such as "
            "9901.",
            "cilium.envoy.metrics",
        )


def _other_keys(config: ClusterSettings) -> Iterator[Problem]:
    raw = {key: value.strip() for key, value in config.cilium.extra_config.items()}
    if raw.get("external-envoy-proxy") in cilium_keys.FALSE_WORDS:
        yield error(
            "cilium.extraConfig.external-envoy-proxy",
            "is false, so each agent would start an Envoy beside the one of the DaemonSet, and the two would fight "
            "over their sockets. Remove it, and set cilium.envoy.daemonSet to false.",
        )
    if (level := raw.get("envoy-default-log-level")) and level not in envoy_options.LOG_LEVELS:
        yield error(
            "cilium.extraConfig.envoy-default-log-level",
            f"is {show(level)}, with which Envoy does not start. Use one of {', '.join(envoy_options.LOG_LEVELS)}.",
        )
    if raw.get("envoy-node-locality-enabled") in cilium_keys.TRUE_WORDS:
        yield error(
            "cilium.extraConfig.envoy-node-locality-enabled",
            "is true, and Envoy's own pods are not told their zone, so they would ignore it. Remove it, or set "
            "cilium.envoy.daemonSet to false.",
        )
    if raw.get("enable-l7-proxy") in cilium_keys.FALSE_WORDS:
        yield warning(
            "cilium.extraConfig.enable-l7-proxy",
            "is false, so Envoy's pods get no work, and are slow to become ready. Set cilium.envoy.daemonSet to false.",
        )
