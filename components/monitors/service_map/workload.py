"""The monitor's pods: one for the cluster with `source: exec`, one for each node with `source: socket`."""

from typing import Any

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.components.monitors import pod
from eyewall.components.monitors.service_map import program
from eyewall.config import ClusterConfig, constants


def deployment(config: ClusterConfig) -> apps.DeploymentInitArgs:
    spec = _spec(
        config,
        memory="64Mi",
        priority_class="system-cluster-critical",
        tolerations=pods.tolerate(*constants.CONTROL_PLANE_TAINTS, *config.daemonset_tolerations),
    )
    return pods.deployment(
        config.names.service_map.name,
        selector=config.names.service_map.selector,
        annotations=pod.annotations(program.code(), config.names.service_map.port),
        spec=spec,
        replicas=1,
    )


def daemon_set(config: ClusterConfig) -> apps.DaemonSetInitArgs:
    # The socket belongs to root, and to a group whose id depends on the agent's image.
    as_root = pods.unprivileged(user=0)
    as_root.se_linux_options = pods.host_access()
    spec = _spec(
        config,
        memory="48Mi",
        priority_class="system-node-critical",
        tolerations=pods.tolerate_all(),
        # The folder, since an agent makes a new socket each time that it starts.
        volumes=[pods.host_volume("cilium-run", constants.CILIUM_RUN_DIR, "DirectoryOrCreate")],
        mounts=[pods.mount("cilium-run", constants.CILIUM_RUN_DIR, read_only=True)],
        security_context=as_root,
    )
    return pods.daemon_set(
        config,
        config.names.service_map.name,
        selector=config.names.service_map.selector,
        annotations=pod.annotations(program.code(), config.names.service_map.port),
        spec=spec,
    )


def _spec(config: ClusterConfig, *, memory: str, **placement: Any) -> core.PodSpecArgs:
    monitor = config.monitors.service_map
    return pod.spec(
        config,
        monitor,
        name=config.names.service_map.name,
        port=config.names.service_map.port,
        env=[pods.env(name, value) for name, value in program.environment(config).items()],
        resources=pods.resources(monitor, cpu="10m", memory=memory, memory_limit="256Mi"),
        **placement,
    )
