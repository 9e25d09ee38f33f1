"""flannel, the other choice for `networking`."""

from typing import TYPE_CHECKING, Unpack

from pydantic import Field

from eyewall.config import constants, values
from eyewall.config.workload import Workload

if TYPE_CHECKING:
    from eyewall.config import typed


class FlannelSettings(Workload):
    tunnel_port: values.Port = Field(constants.VXLAN_PORT, description="The VXLAN tunnel's UDP port.")
    mtu: values.Mtu | None = Field(None, description="The MTU of the network under the tunnel. Unset: detected.")
    cni_bin_dir: values.HostPath = Field(
        constants.CNI_BIN_DIR, description="Where the container runtime looks for plugins."
    )
    cni_conf_dir: values.HostPath = Field(constants.CNI_CONF_DIR, description="Where it looks for CNI configuration.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.FlannelSettingsDict]) -> None: ...
