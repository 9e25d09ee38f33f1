"""Envoy in pods of its own, beside each agent."""

import json
from collections.abc import Sequence

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects, pods
from eyewall.components.cilium import envoy_bootstrap
from eyewall.components.declared import Declared
from eyewall.components.monitors.scraping.annotations import unless_monitored
from eyewall.config import ClusterConfig, constants
from eyewall.config.envoy_options import EnvoyOptions, envoy_options

_BOOTSTRAP_KEY = "bootstrap-config.json"
_FIRST_SETTINGS = pods.FirstSettings("/etc/cilium-envoy", f"--config-path {{}}/{_BOOTSTRAP_KEY}")
_ARTIFACTS_DIR = f"{constants.CILIUM_RUN_DIR}/envoy/artifacts"
_BPF = "/sys/fs/bpf"
_METRICS = "envoy-metrics"
_APP_ARMOR_FIELD_SINCE = (1, 30)


def declared(config: ClusterConfig, *, after: Sequence[Declared]) -> list[Declared]:
    """The DaemonSet is the last."""
    names, options = config.names.envoy, envoy_options(config)
    data = {_BOOTSTRAP_KEY: json.dumps(envoy_bootstrap.bootstrap(config, options), indent=1) + "\n"}
    needs = [Declared(objects.config_map(names.config_map, data)), Declared(objects.service_account(names.name))]
    daemon_set = Declared(_daemon_set(config, options, objects.digest(data)), after=[*needs, *after])
    service = [Declared(_service(config))] if config.cilium.envoy.metrics.enable else []
    return [*needs, *service, daemon_set]


def metrics_ports(config: ClusterConfig) -> list[core.ContainerPortArgs]:
    """For whichever container Envoy runs in."""
    port = config.cilium.envoy.metrics.open_port
    return [pods.port(_METRICS, port)] if port else []


def agent_capabilities(config: ClusterConfig) -> list[str]:
    """What an agent needs in order to pass it on to an Envoy that it starts itself."""
    is_needed = config.cilium.envoy.keep_net_bind_service and not config.runs_envoy_daemon_set
    return ["NET_BIND_SERVICE"] if is_needed else []


def _service(config: ClusterConfig) -> core.ServiceInitArgs:
    names, port = config.names.envoy, config.cilium.envoy.metrics.port
    return core.ServiceInitArgs(
        metadata=objects.metadata(names.name, names.service_labels, unless_monitored(config, "envoy", port)),
        spec=core.ServiceSpecArgs(
            cluster_ip="None",
            selector=names.selector,
            ports=[core.ServicePortArgs(name=_METRICS, port=port, protocol="TCP", target_port=port)],
        ),
    )


def _daemon_set(config: ClusterConfig, options: EnvoyOptions, bootstrap_hash: str) -> apps.DaemonSetInitArgs:
    names, placed = config.names.envoy, config.cilium.envoy.beside(config.cilium.agent)
    everywhere = [*pods.tolerate_all(), *pods.tolerate(*config.daemonset_tolerations)]
    # AppArmor's default profile denies the BPF file system.
    has_app_armor_field = config.kubernetes_version >= _APP_ARMOR_FIELD_SINCE
    annotations = {constants.CONFIG_HASH_ANNOTATION: bootstrap_hash}
    if not has_app_armor_field:
        annotations[f"container.apparmor.security.beta.kubernetes.io/{names.name}"] = "unconfined"
    spec = pods.pod_spec(
        config,
        placed,
        account=names.name,
        containers=[_container(config, options)],
        volumes=[
            pods.host_volume("envoy-sockets", envoy_bootstrap.SOCKETS_DIR, "DirectoryOrCreate"),
            pods.host_volume("envoy-artifacts", _ARTIFACTS_DIR, "DirectoryOrCreate"),
            pods.host_volume("bpf-maps", _BPF, "DirectoryOrCreate"),
            pods.config_map_volume("envoy-config", names.config_map),
            _FIRST_SETTINGS.volume(),
        ],
        tolerations=pods.tolerate_bootstrap(config) if placed.tolerations else everywhere,
        security_context=core.PodSecurityContextArgs(
            seccomp_profile=pods.default_seccomp(),
            app_armor_profile=core.AppArmorProfileArgs(type="Unconfined") if has_app_armor_field else None,
        ),
        host_network=True,
        priority_class_name="system-node-critical",
        # Its successor cannot listen until it is gone.
        termination_grace_period_seconds=1,
    )
    # It talks only to its agent.
    spec.automount_service_account_token = False
    return pods.daemon_set(
        config,
        names.name,
        labels=names.labels,
        pod_labels=names.labels,
        selector=names.selector,
        annotations=annotations,
        spec=spec,
    )


def _container(config: ClusterConfig, options: EnvoyOptions) -> core.ContainerArgs:
    return core.ContainerArgs(
        name=config.names.envoy.name,
        image=config.image("cilium_envoy"),
        command=_FIRST_SETTINGS.command("/usr/bin/cilium-envoy-starter"),
        args=[
            *(["--keep-cap-net-bind-service"] if options.binds_low_ports else []),
            *("--", "--base-id", str(options.base_id), "--log-level", options.log_level),
            # Kubernetes would expand $(NAME).
            *(["--log-path", options.log_path.replace("$", "$$")] if options.log_path else []),
        ],
        ports=metrics_ports(config) or None,
        # As patient as the agent's, since Envoy waits for that to send its listeners.
        startup_probe=_probe(config, period=2, failures=300),
        liveness_probe=_probe(config, period=30, failures=10),
        readiness_probe=_probe(config, period=10, failures=6),
        resources=pods.resources(config.cilium.envoy, cpu="10m", memory="64Mi"),
        security_context=_privileges(config, options),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[
            pods.mount("envoy-sockets", envoy_bootstrap.SOCKETS_DIR),
            # Files that the agent's image brings for Envoy's filters.
            pods.mount("envoy-artifacts", _ARTIFACTS_DIR, read_only=True),
            # The agent may mount the file system after this pod has started.
            pods.mount("bpf-maps", _BPF, propagation="HostToContainer"),
            pods.mount("envoy-config", _FIRST_SETTINGS.config_dir, read_only=True),
            _FIRST_SETTINGS.mount(),
        ],
    )


def _privileges(config: ClusterConfig, options: EnvoyOptions) -> core.SecurityContextArgs:
    if config.cilium.envoy.privileged:
        return core.SecurityContextArgs(privileged=True)
    capabilities = {*config.cilium.envoy.capabilities, *(["NET_BIND_SERVICE"] if options.binds_low_ports else [])}
    return core.SecurityContextArgs(
        capabilities=core.CapabilitiesArgs(add=sorted(capabilities), drop=["ALL"]), se_linux_options=pods.host_access()
    )


def _probe(config: ClusterConfig, *, period: int, failures: int) -> core.ProbeArgs:
    request = core.HTTPGetActionArgs(host=config.loopback, port=config.names.envoy.health_port, path="/healthz")
    return core.ProbeArgs(http_get=request, period_seconds=period, failure_threshold=failures, timeout_seconds=5)
