"""Relay's objects."""

import json

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta

from eyewall.components import objects, pods
from eyewall.components.declared import Declared
from eyewall.components.hubble_services.build import family_policy, peer_service
from eyewall.components.inputs import Inputs
from eyewall.config import ClusterConfig, constants

_CONFIG_DIR = "/etc/hubble-relay"
_TLS_DIR = "/var/lib/hubble-relay/tls"
# By their keys in the Secret. A pod of the chart's that restarts during a takeover reads our options with these files.
_CHART_FILES = {"tls.crt": "client.crt", "tls.key": "client.key", "ca.crt": "hubble-server-ca.crt"}
_USER = 65532


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    config_map = objects.config_map(config.names.hubble.relay_config_map, config_files(config))
    # With the chart's names, the peer Service is there without Relay, so it is another part's.
    other = _account(config) if _is_as_in_the_chart(config) else peer_service(config)
    needs = [Declared(config_map), Declared(other)]
    return [*needs, Declared(deployment(config), after=needs), Declared(service(config))]


def _is_as_in_the_chart(config: ClusterConfig) -> bool:
    return config.cilium_naming == "upstream"


def _account(config: ClusterConfig) -> core.ServiceAccountInitArgs:
    """It has no rights. Network policies can select Relay by it."""
    metadata = objects.metadata(config.names.hubble.relay)
    return core.ServiceAccountInitArgs(metadata=metadata, automount_service_account_token=False)


def service(config: ClusterConfig) -> core.ServiceInitArgs:
    port = core.ServicePortArgs(port=80, target_port="grpc", protocol="TCP")
    return core.ServiceInitArgs(
        metadata=objects.metadata(config.names.hubble.relay, config.names.hubble.relay_labels),
        spec=core.ServiceSpecArgs(
            selector=config.names.hubble.relay_selector, ports=[port], ip_family_policy=family_policy(config)
        ),
    )


def _tls_file(config: ClusterConfig, key: str) -> str:
    return f"{_TLS_DIR}/{_CHART_FILES[key] if _is_as_in_the_chart(config) else key}"


def _tls_volume(config: ClusterConfig) -> core.VolumeArgs:
    name = config.names.hubble.relay_secret
    if not _is_as_in_the_chart(config):
        return core.VolumeArgs(name="tls", secret=core.SecretVolumeSourceArgs(secret_name=name, default_mode=0o440))
    items = [core.KeyToPathArgs(key=key, path=path) for key, path in _CHART_FILES.items()]
    source = core.VolumeProjectionArgs(secret=core.SecretProjectionArgs(name=name, items=items))
    return core.VolumeArgs(name="tls", projected=core.ProjectedVolumeSourceArgs(default_mode=0o400, sources=[source]))


def config_files(config: ClusterConfig) -> dict[str, str]:
    peer = f"{config.names.hubble.peer_service}.{constants.NAMESPACE}.svc.{config.cluster_domain_suffix}."
    options = {
        "cluster-name": config.cluster_name,
        "peer-service": f"{peer}:{config.names.hubble.peer_service_port}",
        "listen-address": f":{config.names.hubble.relay_port}",
        # Go's debugging agent needs a writable folder, and stops Relay without one.
        "gops": False,
        "tls-hubble-client-cert-file": _tls_file(config, "tls.crt"),
        "tls-hubble-client-key-file": _tls_file(config, "tls.key"),
        "tls-hubble-server-ca-files": _tls_file(config, "ca.crt"),
        "disable-server-tls": True,
    }
    return {"config.yaml": "".join(f"{key}: {json.dumps(value)}\n" for key, value in options.items())}


def deployment(config: ClusterConfig) -> apps.DeploymentInitArgs:
    relay = config.cilium.hubble.relay
    beside_an_agent = core.PodAffinityTermArgs(
        topology_key="kubernetes.io/hostname",
        label_selector=meta.LabelSelectorArgs(match_labels=config.names.cilium.agent_selector),
    )
    spec = pods.pod_spec(
        config,
        relay,
        account=None,
        containers=[_container(config)],
        security_context=core.PodSecurityContextArgs(fs_group=_USER, seccomp_profile=pods.default_seccomp()),
        affinity=core.AffinityArgs(
            pod_affinity=core.PodAffinityArgs(required_during_scheduling_ignored_during_execution=[beside_an_agent])
        ),
        # Clients stream flows without end, so waiting for them to finish would only delay the restart.
        termination_grace_period_seconds=1,
        volumes=[
            pods.config_map_volume("config", config.names.hubble.relay_config_map),
            _tls_volume(config),
        ],
    )
    if _is_as_in_the_chart(config):
        spec.service_account_name = config.names.hubble.relay
    # Relay reloads its certificates by itself, so they are no part of the hash.
    annotations = {constants.CONFIG_HASH_ANNOTATION: objects.digest(config_files(config))}
    return pods.deployment(
        config.names.hubble.relay,
        selector=config.names.hubble.relay_selector,
        labels=config.names.hubble.relay_labels,
        pod_labels=config.names.hubble.relay_labels,
        annotations=annotations,
        spec=spec,
        replicas=relay.replicas,
    )


def _container(config: ClusterConfig) -> core.ContainerArgs:
    # Relay is healthy while it is connected to at least one agent.
    health = core.GRPCActionArgs(port=config.names.hubble.relay_health_port)
    return core.ContainerArgs(
        name=config.names.hubble.relay,
        image=config.image("hubble_relay"),
        command=["hubble-relay"],
        args=["serve"],
        ports=[pods.port("grpc", config.names.hubble.relay_port)],
        # A kubelet can take a minute and a half to show a new Secret to an agent that is already running.
        startup_probe=core.ProbeArgs(grpc=health, period_seconds=3, timeout_seconds=3, failure_threshold=60),
        liveness_probe=core.ProbeArgs(grpc=health, period_seconds=10, timeout_seconds=10, failure_threshold=12),
        readiness_probe=core.ProbeArgs(grpc=health, timeout_seconds=3),
        resources=pods.resources(config.cilium.hubble.relay, cpu="10m", memory="64Mi"),
        security_context=pods.unprivileged(user=_USER),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[pods.mount("config", _CONFIG_DIR, read_only=True), pods.mount("tls", _TLS_DIR, read_only=True)],
    )
