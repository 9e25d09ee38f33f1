"""The init container that lays a node's `CiliumNodeConfig` objects over the ConfigMap, and the folder that it fills."""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.components.cilium import shared
from eyewall.config import ClusterConfig, constants

_VOLUME = "node-settings"
_DESTINATION = "/node-settings"
# Init containers run again after a reboot. By then the endpoint may be one that the rollout has not brought here.
_ONCE_FOR_EACH_POD = f"""\
if [ ! -d {_DESTINATION}/..complete ]; then
  "$@"
  mkdir {_DESTINATION}/..complete
fi
"""


def init_container(config: ClusterConfig) -> core.ContainerArgs:
    """`build-config` takes a missing CRD to mean no overrides, so a first install does not wait for one."""
    sources = (
        f"config-map:{constants.NAMESPACE}/{config.names.cilium.config_map},cilium-node-config:{constants.NAMESPACE}"
    )
    arguments = [f"--source={sources}", f"--dest={_DESTINATION}"]
    if urls := config.cilium.failover_urls:
        arguments.append(f"--k8s-api-server-urls={','.join(urls)}")
    return core.ContainerArgs(
        name="config",
        image=config.image("cilium_agent"),
        command=["sh", "-ec", _ONCE_FOR_EACH_POD, "sh", "cilium-dbg", "build-config"],
        args=arguments,
        env=shared.environment(config),
        resources=pods.init_resources(),
        # Newer releases mark their connections so that these pass the host firewall, and stop if they may not.
        security_context=pods.unprivileged("NET_ADMIN"),
        termination_message_policy="FallbackToLogsOnError",
        # It asks the API server for the ConfigMap, and would go on without one. The mount makes the pod wait instead.
        volume_mounts=[shared.config_mount(), pods.mount(_VOLUME, _DESTINATION)],
    )


def volume() -> core.VolumeArgs:
    return core.VolumeArgs(name=_VOLUME, empty_dir=core.EmptyDirVolumeSourceArgs())


def mount() -> core.VolumeMountArgs:
    """The agent's, in place of the ConfigMap."""
    return pods.mount(_VOLUME, constants.CILIUM_CONFIG_DIR, read_only=True)
