"""flannel, the other choice for `networking`."""

from pydantic import Field

from eyewall.config import names, values
from eyewall.config.workload import Workload


class FlannelSettings(Workload):
    tunnel_port: values.Port = Field(names.VXLAN_PORT, description="The VXLAN tunnel's UDP port.")
    mtu: values.Mtu | None = Field(None, description="The MTU of the network under the tunnel. Unset: detected.")
    cni_bin_dir: values.HostPath = Field(
        names.CNI_BIN_DIR, description="Where the container runtime looks for plugins."
    )
    cni_conf_dir: values.HostPath = Field(names.CNI_CONF_DIR, description="Where it looks for CNI configuration.")
