"""The files that start a control plane."""

from pydantic import Field

from eyewall.config import addresses
from eyewall.config.base import Settings


class Bootstrap(Settings):
    enable: bool = Field(False, description="Generate the control plane's assets.")
    etcd_servers: tuple[addresses.ServerAddress, ...] = Field((), description="The etcd members.")
