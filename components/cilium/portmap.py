"""The init container that puts the portmap plugin on a node that comes without it."""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import pods
from eyewall.config import ClusterConfig
from eyewall.config.chaining import PORTMAP_INSTALLER

_BIN_DIR = "/host/opt/cni/bin"
# It is renamed into place, since the container runtime may run it at any moment.
_SCRIPT = f"cp /opt/cni/bin/portmap {_BIN_DIR}/.portmap-new\nmv {_BIN_DIR}/.portmap-new {_BIN_DIR}/portmap\n"


def installers(config: ClusterConfig) -> list[core.ContainerArgs]:
    if config.cilium.chaining_mode != "portmap" or not config.cilium.chaining.portmap_image:
        return []
    security = core.SecurityContextArgs(
        allow_privilege_escalation=False,
        # The plugin folder does not belong to root on every node.
        capabilities=core.CapabilitiesArgs(add=["DAC_OVERRIDE"], drop=["ALL"]),
        se_linux_options=pods.host_access(),
    )
    installer = core.ContainerArgs(
        name=PORTMAP_INSTALLER,
        image=config.cilium.chaining.portmap_image,
        command=["sh", "-ec", _SCRIPT],
        resources=pods.init_resources(),
        security_context=security,
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[pods.mount("cni-bin-dir", _BIN_DIR)],
    )
    return [installer]
