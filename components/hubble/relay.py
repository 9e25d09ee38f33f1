"""Relay's objects, under the names that Cilium's chart and the `hubble` command use."""

import json

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta

from eyewall.components import objects, pods
from eyewall.components.keys import pem
from eyewall.config import ClusterConfig, names

_CONFIG_DIR = "/etc/hubble-relay"
_TLS_DIR = "/var/lib/hubble-relay/tls"
_USER = 65532


def tls_secret(name: str, authority: pulumi.Output[str], leaf: pulumi.Output[str]) -> core.SecretInitArgs:
    files = {
        "ca.crt": authority.apply(pem.certificate),
        "tls.crt": leaf.apply(pem.certificate),
        "tls.key": leaf.apply(pem.private_key),
    }
    return core.SecretInitArgs(metadata=objects.metadata(name), type="kubernetes.io/tls", string_data=files)


def peer_service() -> core.ServiceInitArgs:
    """Relay asks the agent on its own node for the list of all agents."""
    port = core.ServicePortArgs(
        name="peer-service", port=names.HUBBLE_PEER_PORT, target_port=names.HUBBLE_PORT, protocol="TCP"
    )
    return core.ServiceInitArgs(
        metadata=objects.metadata(names.HUBBLE_PEER, names.CILIUM_AGENT_SELECTOR),
        spec=core.ServiceSpecArgs(selector=names.CILIUM_AGENT_SELECTOR, ports=[port], internal_traffic_policy="Local"),
    )


def service() -> core.ServiceInitArgs:
    port = core.ServicePortArgs(port=80, target_port="grpc", protocol="TCP")
    return core.ServiceInitArgs(
        metadata=objects.metadata(names.HUBBLE_RELAY, names.HUBBLE_RELAY_SELECTOR),
        spec=core.ServiceSpecArgs(selector=names.HUBBLE_RELAY_SELECTOR, ports=[port]),
    )


def config_files(config: ClusterConfig) -> dict[str, str]:
    peer = f"{names.HUBBLE_PEER}.{names.NAMESPACE}.svc.{config.cluster_domain_suffix}."
    options = {
        "cluster-name": config.cluster_name,
        "peer-service": f"{peer}:{names.HUBBLE_PEER_PORT}",
        "listen-address": f":{names.HUBBLE_RELAY_PORT}",
        # Go's debugging agent needs a writable folder, and stops Relay without one.
        "gops": False,
        "tls-hubble-client-cert-file": f"{_TLS_DIR}/tls.crt",
        "tls-hubble-client-key-file": f"{_TLS_DIR}/tls.key",
        "tls-hubble-server-ca-files": f"{_TLS_DIR}/ca.crt",
        "disable-server-tls": True,
    }
    return {"config.yaml": "".join(f"{key}: {json.dumps(value)}\n" for key, value in options.items())}


def deployment(config: ClusterConfig) -> apps.DeploymentInitArgs:
    relay = config.cilium.hubble.relay
    beside_an_agent = core.PodAffinityTermArgs(
        topology_key="kubernetes.io/hostname",
        label_selector=meta.LabelSelectorArgs(match_labels=names.CILIUM_AGENT_SELECTOR),
    )
    certificates = core.SecretVolumeSourceArgs(secret_name=names.HUBBLE_RELAY_CERTS, default_mode=0o440)
    spec = pods.pod_spec(
        config,
        relay,
        account=None,
        containers=[_container(config)],
        security_context=core.PodSecurityContextArgs(fs_group=_USER, seccomp_profile=pods.default_seccomp()),
        affinity=core.AffinityArgs(
            pod_affinity=core.PodAffinityArgs(required_during_scheduling_ignored_during_execution=[beside_an_agent])
        ),
        # Clients follow flows for ever, so a longer wait would end no stream more gently.
        termination_grace_period_seconds=1,
        volumes=[
            pods.config_map_volume("config", names.HUBBLE_RELAY_CONFIG),
            core.VolumeArgs(name="tls", secret=certificates),
        ],
    )
    # Relay reloads its certificates by itself, so they are no part of the hash.
    annotations = {names.CONFIG_HASH_ANNOTATION: objects.digest(config_files(config))}
    return pods.deployment(
        names.HUBBLE_RELAY,
        selector=names.HUBBLE_RELAY_SELECTOR,
        annotations=annotations,
        spec=spec,
        replicas=relay.replicas,
    )


def _container(config: ClusterConfig) -> core.ContainerArgs:
    # Relay is healthy while it is connected to at least one agent.
    health = core.GRPCActionArgs(port=names.HUBBLE_RELAY_HEALTH_PORT)
    return core.ContainerArgs(
        name=names.HUBBLE_RELAY,
        image=config.image("hubble_relay"),
        command=["hubble-relay"],
        args=["serve"],
        ports=[pods.port("grpc", names.HUBBLE_RELAY_PORT)],
        # A kubelet can take a minute and a half to show a new Secret to an agent that is already running.
        startup_probe=core.ProbeArgs(grpc=health, period_seconds=3, timeout_seconds=3, failure_threshold=60),
        liveness_probe=core.ProbeArgs(grpc=health, period_seconds=10, timeout_seconds=10, failure_threshold=12),
        readiness_probe=core.ProbeArgs(grpc=health, timeout_seconds=3),
        resources=pods.resources(config.cilium.hubble.relay, cpu="10m", memory="64Mi"),
        security_context=pods.unprivileged(user=_USER),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[pods.mount("config", _CONFIG_DIR, read_only=True), pods.mount("tls", _TLS_DIR, read_only=True)],
    )
