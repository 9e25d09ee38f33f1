"""Relay's objects."""

import json

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta

from eyewall.components import objects, pods
from eyewall.components.declared import Declared
from eyewall.components.hubble_certificates.build import certificate_volume
from eyewall.components.hubble_services.build import client_service, peer_service
from eyewall.components.inputs import Inputs
from eyewall.components.monitors.scraping.annotations import unless_monitored
from eyewall.config import ClusterConfig, constants

_CONFIG_DIR = "/etc/hubble-relay"
_TLS_DIR = "/var/lib/hubble-relay/tls"
# By their keys in the Secret. A pod of the chart's that restarts during a takeover reads our options with these files.
_CHART_FILES = {"tls.crt": "client.crt", "tls.key": "client.key", "ca.crt": "hubble-server-ca.crt"}
_SERVER_FILES = {"tls.crt": "server.crt", "tls.key": "server.key"}
_USER = 65532


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    config_map = objects.config_map(config.names.hubble.relay_config_map, config_files(config))
    # With the chart's names, the peer Service is there without Relay, so it is another part's.
    other = _account(config) if _is_as_in_the_chart(config) else peer_service(config)
    needs = [Declared(config_map), Declared(other)]
    metrics = [Declared(_metrics_service(config))] if config.cilium.hubble.relay.metrics else []
    return [*needs, Declared(deployment(config), after=needs), Declared(service(config)), *metrics]


def _is_as_in_the_chart(config: ClusterConfig) -> bool:
    return config.cilium_naming == "upstream"


def _account(config: ClusterConfig) -> core.ServiceAccountInitArgs:
    """It has no rights. Network policies can select Relay by it."""
    metadata = objects.metadata(config.names.hubble.relay)
    return core.ServiceAccountInitArgs(metadata=metadata, automount_service_account_token=False)


def service(config: ClusterConfig) -> core.ServiceInitArgs:
    names = config.names.hubble
    port = core.ServicePortArgs(port=service_port(config), target_port="grpc", protocol="TCP")
    return client_service(
        config,
        config.cilium.hubble.relay.service,
        names.relay,
        labels=names.relay_labels,
        selector=names.relay_selector,
        port=port,
        annotations=_scrape_annotations(config),
    )


def _scrape_annotations(config: ClusterConfig) -> dict[str, str]:
    port = config.names.hubble.relay_metrics_port
    return unless_monitored(config, "relay", port) if config.cilium.hubble.relay.metrics else {}


def service_port(config: ClusterConfig) -> int:
    return 443 if config.cilium.hubble.relay.tls.enable else 80


def _metrics_service(config: ClusterConfig) -> core.ServiceInitArgs:
    """Apart from Relay's own Service, which may be open to the outside."""
    names = config.names.hubble
    port = core.ServicePortArgs(
        name="metrics", port=names.relay_metrics_port, target_port=names.relay_metrics_port_name, protocol="TCP"
    )
    return core.ServiceInitArgs(
        metadata=objects.metadata(names.relay_metrics_service, names.relay_selector),
        spec=core.ServiceSpecArgs(cluster_ip="None", selector=names.relay_selector, ports=[port]),
    )


def _file_name(config: ClusterConfig, key: str) -> str:
    return _CHART_FILES[key] if _is_as_in_the_chart(config) else key


def _tls_file(config: ClusterConfig, key: str) -> str:
    return f"{_TLS_DIR}/{_file_name(config, key)}"


def _tls_volume(config: ClusterConfig) -> core.VolumeArgs:
    name, serves_tls = config.names.hubble.relay_secret, config.cilium.hubble.relay.tls.enable
    if not (_is_as_in_the_chart(config) or serves_tls):
        return core.VolumeArgs(name="tls", secret=core.SecretVolumeSourceArgs(secret_name=name, default_mode=0o440))
    secrets = {name: {key: _file_name(config, key) for key in _CHART_FILES}}
    if serves_tls:
        secrets[config.names.hubble.relay_server_secret] = _SERVER_FILES
    return certificate_volume("tls", secrets)


def _server_options(config: ClusterConfig) -> dict[str, object]:
    tls = config.cilium.hubble.relay.tls
    if not tls.enable:
        return {"disable-server-tls": True}
    return {
        "tls-relay-server-cert-file": f"{_TLS_DIR}/{_SERVER_FILES['tls.crt']}",
        "tls-relay-server-key-file": f"{_TLS_DIR}/{_SERVER_FILES['tls.key']}",
        **({"tls-relay-client-ca-files": _tls_file(config, "ca.crt")} if tls.mutual else {}),
    }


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
        **_server_options(config),
    }
    if config.cilium.hubble.relay.metrics:
        options["metrics-listen-address"] = f":{config.names.hubble.relay_metrics_port}"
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
    annotations = {
        constants.CONFIG_HASH_ANNOTATION: objects.digest(config_files(config)),
        **_scrape_annotations(config),
    }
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
    names = config.names.hubble
    metrics = pods.port(names.relay_metrics_port_name, names.relay_metrics_port)
    # Relay is healthy while it is connected to at least one agent. This port never speaks TLS.
    health = core.GRPCActionArgs(port=config.names.hubble.relay_health_port)
    return core.ContainerArgs(
        name=config.names.hubble.relay,
        image=config.image("hubble_relay"),
        command=["hubble-relay"],
        args=["serve"],
        ports=[pods.port("grpc", names.relay_port), *([metrics] if config.cilium.hubble.relay.metrics else [])],
        # A kubelet can take a minute and a half to show a new Secret to an agent that is already running.
        startup_probe=core.ProbeArgs(grpc=health, period_seconds=3, timeout_seconds=3, failure_threshold=60),
        liveness_probe=core.ProbeArgs(grpc=health, period_seconds=10, timeout_seconds=10, failure_threshold=12),
        readiness_probe=core.ProbeArgs(grpc=health, timeout_seconds=3),
        resources=pods.resources(config.cilium.hubble.relay, cpu="10m", memory="64Mi"),
        security_context=pods.unprivileged(user=_USER),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[pods.mount("config", _CONFIG_DIR, read_only=True), pods.mount("tls", _TLS_DIR, read_only=True)],
    )
