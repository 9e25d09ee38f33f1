"""The ports that nodes must be able to reach on each other."""

from typing import Literal, NamedTuple

from eyewall.config import names
from eyewall.config.model import ClusterSettings


class OpenPort(NamedTuple):
    protocol: Literal["TCP", "UDP", "ICMP"]
    port: int | None
    purpose: str


def firewall_ports(config: ClusterSettings) -> list[OpenPort]:
    ports = []
    if config.networking == "flannel":
        ports.append(OpenPort("UDP", config.flannel.tunnel_port, "VXLAN tunnel"))
    if config.uses_cilium:
        ports += _cilium_ports(config)
    if config.kube_proxy.runs or config.cilium_serves_node_health:
        ports.append(OpenPort("TCP", names.NODE_HEALTH_PORT, "node health, for load balancers"))
    return ports


def _cilium_ports(config: ClusterSettings) -> list[OpenPort]:
    cilium = config.cilium
    tunnel = {"vxlan": "VXLAN tunnel", "geneve": "Geneve tunnel"}[cilium.tunnel_protocol]
    wanted = {
        OpenPort("UDP", cilium.tunnel_port, tunnel): cilium.routing_mode == "tunnel" or cilium.dsr_over_geneve,
        OpenPort("UDP", names.WIREGUARD_PORT, "WireGuard"): cilium.encryption == "wireguard",
        OpenPort("TCP", names.CILIUM_CLUSTER_HEALTH_PORT, "Cilium's health checks"): True,
        OpenPort("ICMP", None, "Cilium's health checks"): True,
        OpenPort("TCP", names.HUBBLE_PORT, "Hubble, for Relay"): cilium.hubble.relay.enable,
        OpenPort("TCP", names.BGP_PORT, "BGP, towards the peers"): cilium.bgp_control_plane,
    }
    return [port for port, needed in wanted.items() if needed]
