"""Addresses in one spelling, whoever wrote them."""

import contextlib
import ipaddress
from typing import NamedTuple

# Cilium 1.16 keeps no protocol, nor does a later agent for a Service that it inherited from one.
ANY = "ANY"

CLUSTER_IP = "ClusterIP"
NODE_PORT = "NodePort"
LOAD_BALANCER = "LoadBalancer"
EXTERNAL_IP = "ExternalIPs"
LOCAL_REDIRECT = "LocalRedirect"


class Frontend(NamedTuple):
    ip: str
    port: int
    protocol: str
    # A second entry, for traffic from inside the cluster when only one of the two traffic policies is Local.
    internal: bool = False

    def __str__(self) -> str:
        return self.qualified(host_port(self.ip, self.port)) + ("/i" if self.internal else "")

    def qualified(self, address: str) -> str:
        return address if self.protocol == ANY else f"{address}/{self.protocol}"

    def without_protocol(self) -> "Frontend":
        return Frontend(self.ip, self.port, ANY, self.internal)

    def on_every_address(self) -> "Frontend":
        """The entry that stands for a node port on all of a node's addresses."""
        return Frontend("::" if ":" in self.ip else "0.0.0.0", self.port, self.protocol, self.internal)


def canonical_ip(text: str) -> str:
    if ":" in text:
        with contextlib.suppress(ValueError):
            return str(ipaddress.IPv6Address(text.strip("[]")))
    return text


def canonical_protocol(text: str | None) -> str:
    protocol = (text or ANY).upper()
    return ANY if protocol == "NONE" else protocol


def host_port(ip: str, port: int) -> str:
    return f"[{ip}]:{port}" if ":" in ip else f"{ip}:{port}"
