"""The DaemonSet of Cilium's agents."""

from collections.abc import Mapping

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.components.cilium import aws_rules, envoy, host, ip_masq, shared
from eyewall.components.monitors.scraping.annotations import unless_monitored
from eyewall.config import ClusterConfig, constants

# Of two such flags, the agent takes the last.
_FIRST_SETTINGS = pods.FirstSettings(constants.CILIUM_CONFIG_DIR, "--config-dir={}")
_APP_ARMOR_FIELD_SINCE = (1, 30)
_CAPABILITIES = (
    "CHOWN",  # its sockets' group
    "DAC_OVERRIDE",  # files on the host that root does not own
    "FOWNER",
    "IPC_LOCK",  # the monitor's ring buffer
    "KILL",  # its Envoy and health processes
    "NET_ADMIN",  # routes, devices and packet filters
    "NET_RAW",  # ARP and ICMP
    "SETGID",
    "SETUID",
    "SYS_ADMIN",  # BPF, and pods' network namespaces
    "SYS_RESOURCE",  # the limit on locked memory
    "SYSLOG",  # kernel symbols
)


def daemon_set(config: ClusterConfig, restart_on: Mapping[str, pulumi.Input[str]]) -> apps.DaemonSetInitArgs:
    workload = config.cilium.agent
    # A node without an agent has no pod network, whatever it is tainted for.
    everywhere = [*pods.tolerate_all(), *pods.tolerate(*config.daemonset_tolerations)]
    init_containers, agent = host.init_containers(config), _agent(config)
    spec = pods.pod_spec(
        config,
        workload,
        account=config.names.cilium.agent_account,
        init_containers=init_containers,
        containers=[agent],
        volumes=[*host.volumes(config), *ip_masq.volumes(config), _FIRST_SETTINGS.volume()],
        tolerations=shared.tolerations(config) if workload.tolerations else everywhere,
        security_context=_pod_security(config),
        host_network=True,
        priority_class_name="system-node-critical",
        # The datapath keeps forwarding without the agent, so the sooner its successor starts, the better.
        termination_grace_period_seconds=1,
    )
    annotations = {
        **restart_on,
        **ip_masq.annotations(config),
        **unless_monitored(config, "agent", config.names.cilium.agent_metrics_port),
        "kubectl.kubernetes.io/default-container": config.names.cilium.agent_container,
    }
    if not config.cilium.privileged and config.kubernetes_version < _APP_ARMOR_FIELD_SINCE:
        prefix = "container.apparmor.security.beta.kubernetes.io"
        annotations |= {f"{prefix}/{container.name}": "unconfined" for container in (*init_containers, agent)}
    return pods.daemon_set(
        config,
        config.names.cilium.daemon_set,
        labels=config.names.cilium.daemon_set_labels,
        pod_labels=config.names.cilium.agent_labels,
        selector=config.names.cilium.agent_selector,
        annotations=annotations,
        spec=spec,
    )


def _pod_security(config: ClusterConfig) -> core.PodSecurityContextArgs | None:
    if config.cilium.privileged:
        return None
    # The default profiles deny bpf(), mounts and entering namespaces. A privileged container skips them anyway.
    has_app_armor_field = config.kubernetes_version >= _APP_ARMOR_FIELD_SINCE
    return core.PodSecurityContextArgs(
        seccomp_profile=core.SeccompProfileArgs(type="Unconfined"),
        app_armor_profile=core.AppArmorProfileArgs(type="Unconfined") if has_app_armor_field else None,
    )


def _agent(config: ClusterConfig) -> core.ContainerArgs:
    ports = [
        pods.port("peer-service", config.names.hubble.port),
        pods.port(config.names.cilium.metrics_port_name, config.names.cilium.agent_metrics_port),
        *([] if config.runs_envoy_daemon_set else envoy.metrics_ports(config)),
        pods.port("hubble-metrics", config.names.hubble.metrics_port),
        pods.port("health", config.names.cilium.agent_health_port),
    ]
    # It removes the CNI configuration only where the key `cni-uninstall` is true.
    uninstall = core.LifecycleHandlerArgs(exec_=core.ExecActionArgs(command=["/cni-uninstall.sh"]))
    return core.ContainerArgs(
        name=config.names.cilium.agent_container,
        image=config.image("cilium_agent"),
        command=_FIRST_SETTINGS.command("cilium-agent", prelude=ip_masq.prelude(config)),
        args=[shared.CONFIG_FLAG],
        env=_environment(config),
        ports=ports,
        lifecycle=core.LifecycleArgs(post_start=aws_rules.hook(config), pre_stop=uninstall),
        startup_probe=_probe(config, period=2, failures=300),
        # Restarting every agent during an API server outage would turn it into a network outage.
        liveness_probe=_probe(config, period=30, failures=10, needs_apiserver=False),
        readiness_probe=_probe(config, period=10, failures=6),
        resources=pods.resources(config.cilium.agent, cpu="100m", memory="200Mi"),
        security_context=host.privileges(
            config, *_CAPABILITIES, *host.module_loading(config), *envoy.agent_capabilities(config)
        ),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[*host.agent_mounts(config), *ip_masq.mounts(config), _FIRST_SETTINGS.mount()],
    )


def _environment(config: ClusterConfig) -> list[core.EnvVarArgs]:
    env = shared.environment(config)
    if config.cilium.agent.resources.limits.memory:
        # Go then collects garbage before the limit is reached.
        limit = core.ResourceFieldSelectorArgs(resource="limits.memory", divisor="1")
        env.append(core.EnvVarArgs(name="GOMEMLIMIT", value_from=core.EnvVarSourceArgs(resource_field_ref=limit)))
    if config.cilium.version >= (1, 18):
        # Every agent retrying at once would keep a struggling API server down.
        env += [pods.env("KUBE_CLIENT_BACKOFF_BASE", "1"), pods.env("KUBE_CLIENT_BACKOFF_DURATION", "120")]
    return env


def _probe(config: ClusterConfig, *, period: int, failures: int, needs_apiserver: bool = True) -> core.ProbeArgs:
    headers = {"brief": "true"} if needs_apiserver else {"brief": "true", "require-k8s-connectivity": "false"}
    request = core.HTTPGetActionArgs(
        host=config.loopback,
        port=config.names.cilium.agent_health_port,
        path="/healthz",
        http_headers=[core.HTTPHeaderArgs(name=name, value=value) for name, value in headers.items()],
    )
    return core.ProbeArgs(http_get=request, period_seconds=period, failure_threshold=failures, timeout_seconds=5)
