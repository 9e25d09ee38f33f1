"""The Deployment of Cilium's operator, which registers the CRDs and gives each node its pod block."""

from collections.abc import Mapping

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.components.cilium import shared
from eyewall.config import ClusterConfig, cilium_options, names


def deployment(config: ClusterConfig, annotations: Mapping[str, pulumi.Input[str]]) -> apps.DeploymentInitArgs:
    spec = pods.pod_spec(
        config,
        config.cilium.operator,
        account=names.CILIUM_OPERATOR,
        containers=[_operator(config)],
        volumes=[shared.config_volume()],
        # Agents wait for the operator, so it must start on a node that has no network yet.
        tolerations=pods.tolerate_bootstrap(config),
        host_network=True,
        priority_class_name="system-cluster-critical",
    )
    return pods.deployment(
        names.CILIUM_OPERATOR,
        selector=names.CILIUM_OPERATOR_SELECTOR,
        annotations={**annotations, **pods.scrape_annotations(names.CILIUM_OPERATOR_METRICS_PORT)},
        spec=spec,
        replicas=config.cilium.operator_replicas,
        # Its host ports keep replicas on different nodes, and there may be no spare node for one more.
        surge=False,
    )


def _operator(config: ClusterConfig) -> core.ContainerArgs:
    health = core.HTTPGetActionArgs(
        host=cilium_options.loopback(config), port=names.CILIUM_OPERATOR_HEALTH_PORT, path="/healthz"
    )
    return core.ContainerArgs(
        name=names.CILIUM_OPERATOR,
        image=config.image("cilium_operator"),
        command=["cilium-operator-generic"],
        args=[shared.CONFIG_FLAG, "--debug=$(CILIUM_DEBUG)"],
        env=[*shared.environment(), pods.config_map_env("CILIUM_DEBUG", names.CILIUM, "debug")],
        ports=[
            pods.port("metrics", names.CILIUM_OPERATOR_METRICS_PORT),
            pods.port("health", names.CILIUM_OPERATOR_HEALTH_PORT),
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
