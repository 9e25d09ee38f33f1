"""The ip-masq-agent, a part of Cilium's agent that lets pods keep their own address towards chosen ranges."""

import ipaddress
from typing import TYPE_CHECKING, Unpack

from pydantic import Field

from eyewall.config import addresses
from eyewall.config.base import Settings

if TYPE_CHECKING:
    from eyewall.config import typed

CONFIG_MAP = "ip-masq-agent"
CONFIG_KEY = "config"
# The private and reserved ranges, which Cilium uses where it finds no file.
_RESERVED = """10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16
    198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4"""
DEFAULT_RANGES = tuple(map(ipaddress.ip_network, _RESERVED.split()))


class IpMasqAgent(Settings):
    enable: bool | None = Field(None, description="Leave chosen destinations unmasqueraded. Needs `masquerade: bpf`.")
    non_masquerade_cidrs: addresses.Cidrs | None = Field(
        None, description="Those destinations. Unset: IPv4's private and reserved ranges. An empty list: none."
    )
    masquerade_link_local: bool = Field(False, description="Masquerade traffic to 169.254.0.0/16 too.")
    masquerade_link_local_ipv6: bool = Field(False, description="Masquerade traffic to fe80::/10 too.")

    if TYPE_CHECKING:

        def __init__(self, **settings: Unpack[typed.IpMasqAgentDict]) -> None: ...

    @property
    def ranges(self) -> tuple[addresses.Network, ...]:
        return DEFAULT_RANGES if self.non_masquerade_cidrs is None else self.non_masquerade_cidrs
