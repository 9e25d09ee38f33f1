"""The Deployment of Cilium's operator, which registers the CRDs and gives each node its pod block."""

from collections.abc import Mapping

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.policy import v1 as policy

from eyewall.components import pods
from eyewall.components.cilium import shared
from eyewall.components.monitors.scraping.annotations import unless_monitored
from eyewall.config import ClusterConfig


def deployment(config: ClusterConfig, annotations: Mapping[str, pulumi.Input[str]]) -> apps.DeploymentInitArgs:
    spec = pods.pod_spec(
        config,
        config.cilium.operator,
        account=config.names.cilium.operator,
        containers=[_operator(config)],
        volumes=[shared.config_volume(config)],
        # Agents wait for the operator, so it must start on a node that has no network yet.
        tolerations=shared.tolerations(config),
        host_network=True,
        priority_class_name="system-cluster-critical",
    )
    return pods.deployment(
        config.names.cilium.operator,
        labels=config.names.cilium.operator_labels,
        pod_labels=config.names.cilium.operator_labels,
        selector=config.names.cilium.operator_selector,
        annotations={**annotations, **unless_monitored(config, "operator", config.names.cilium.operator_metrics_port)},
        spec=spec,
        replicas=config.cilium.operator_replicas,
        # Its host ports keep replicas on different nodes, and there may be no spare node for one more.
        surge=False,
    )


def disruption_budget(config: ClusterConfig) -> policy.PodDisruptionBudgetInitArgs:
    names = config.names.cilium
    return pods.disruption_budget(names.operator, labels=names.operator_labels, selector=names.operator_selector)


def _operator(config: ClusterConfig) -> core.ContainerArgs:
    health = core.HTTPGetActionArgs(
        host=config.loopback, port=config.names.cilium.operator_health_port, path="/healthz"
    )
    return core.ContainerArgs(
        name=config.names.cilium.operator,
        image=config.image("cilium_operator"),
        command=["cilium-operator-generic"],
        args=[shared.CONFIG_FLAG, "--debug=$(CILIUM_DEBUG)"],
        env=[*shared.environment(config), pods.config_map_env("CILIUM_DEBUG", config.names.cilium.config_map, "debug")],
        ports=[
            pods.port(config.names.cilium.metrics_port_name, config.names.cilium.operator_metrics_port),
            pods.port("health", config.names.cilium.operator_health_port),
        ],
        liveness_probe=core.ProbeArgs(http_get=health, initial_delay_seconds=60, period_seconds=10, timeout_seconds=3),
        readiness_probe=core.ProbeArgs(http_get=health, period_seconds=5, failure_threshold=5, timeout_seconds=3),
        resources=pods.resources(config.cilium.operator, cpu="25m", memory="64Mi"),
        security_context=core.SecurityContextArgs(
            allow_privilege_escalation=False, capabilities=core.CapabilitiesArgs(drop=["ALL"])
        ),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[shared.config_mount()],
    )
