"""What agent and operator both read: one ConfigMap, and the API server's own address."""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.config import ClusterConfig, constants

CONFIG_FLAG = f"--config-dir={constants.CILIUM_CONFIG_DIR}"


def config_volume(config: ClusterConfig) -> core.VolumeArgs:
    return pods.config_map_volume("config", config.names.cilium.config_map)


def config_mount() -> core.VolumeMountArgs:
    return pods.mount("config", constants.CILIUM_CONFIG_DIR, read_only=True)


def environment(config: ClusterConfig) -> list[core.EnvVarArgs]:
    return [
        pods.field_env("K8S_NODE_NAME", "spec.nodeName"),
        pods.field_env("CILIUM_K8S_NAMESPACE", "metadata.namespace"),
        *pods.apiserver_env(config),
    ]
