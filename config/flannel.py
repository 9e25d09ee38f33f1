"""flannel, the other choice for `networking`."""

from typing import Annotated

from pydantic import Field

from eyewall.config import names, values
from eyewall.config.workload import Workload


class FlannelSettings(Workload):
    tunnel_port: values.Port = Field(names.VXLAN_PORT, description="The VXLAN tunnel's UDP port.")
    mtu: Annotated[int, values.whole_number(576, 65535)] | None = Field(
        None, description="The MTU of the network under the tunnel. Unset: detected."
    )
    cni_bin_dir: values.HostPath = Field("/opt/cni/bin", description="Where the container runtime looks for plugins.")
    cni_conf_dir: values.HostPath = Field("/etc/cni/net.d", description="Where it looks for CNI configuration.")
