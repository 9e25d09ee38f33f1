"""What agent and operator share: one ConfigMap, the API server's own address, and the taints of a new node."""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.config import ClusterConfig, constants
from eyewall.config.cilium_options.config_map import value_of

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


def tolerations(config: ClusterConfig) -> list[core.TolerationArgs]:
    """Under upstream naming the operator taints each node that has no agent, with a key that the user may choose."""
    chosen = value_of(config, "agent-not-ready-taint-key") if config.cilium_naming == "upstream" else ""
    return pods.tolerate(*constants.BOOTSTRAP_TAINTS, *config.daemonset_tolerations, *filter(None, [chosen]))
