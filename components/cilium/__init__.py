"""Cilium: agents, operator, Envoy, ConfigMap, rights and custom resources."""

from eyewall.changes import outline
from eyewall.components.part import NODE_HEALTH, OpenPort, Part
from eyewall.config import ClusterConfig, constants
from eyewall.config.names import selector_in_any_naming


def part(config: ClusterConfig) -> Part:
    return Part(
        key="cilium",
        title="Cilium",
        runner="ours" if config.uses_cilium else "off",
        builder=f"{__name__}.build",
        component="Cilium",
        # A kube-proxy that is being added must serve Services before the agents stop doing so. One that is being
        # removed outlasts their update anyway, since Pulumi deletes at the end of a run.
        after=(*outline.HOST_NETWORK, outline.SERVICE_PROXY, outline.HUBBLE_CERTIFICATES),
        provides=outline.POD_NETWORK,
        protected_from="cni",
        outage="every node would lose its network agent at once",
        how_to_leave="set networking to none",
        ports=_ports(config),
        daemon_set=config.names.cilium.daemon_set,
        companion=config.names.envoy.name,
        workloads=_workloads(config),
        serves_services=True,
    )


def _workloads(config: ClusterConfig) -> list[outline.Workload]:
    return [
        outline.Workload(
            "Cilium",
            "DaemonSet",
            config.names.cilium.daemon_set,
            config.image("cilium_agent"),
            selector_in_any_naming(lambda names: names.cilium.agent_selector),
            container=config.names.cilium.agent_container,
        ),
        outline.Workload(
            "Envoy",
            "DaemonSet",
            config.names.envoy.name,
            config.image("cilium_envoy"),
            selector_in_any_naming(lambda names: names.envoy.selector),
            is_declared=config.runs_envoy_daemon_set,
        ),
        outline.Workload(
            "Cilium operator",
            "Deployment",
            config.names.cilium.operator,
            config.image("cilium_operator"),
            selector_in_any_naming(lambda names: names.cilium.operator_selector),
            same_version_as=config.names.cilium.daemon_set,
        ),
    ]


def _ports(config: ClusterConfig) -> list[OpenPort]:
    cilium = config.cilium
    tunnel = {"vxlan": "VXLAN tunnel", "geneve": "Geneve tunnel"}[cilium.tunnel_protocol]
    wanted = {
        OpenPort("UDP", cilium.tunnel_port, tunnel): cilium.routing_mode == "tunnel" or cilium.dsr_over_geneve,
        OpenPort("UDP", constants.WIREGUARD_PORT, "WireGuard"): cilium.encryption == "wireguard",
        OpenPort("TCP", constants.CILIUM_CLUSTER_HEALTH_PORT, "Cilium's health checks"): True,
        OpenPort("ICMP", None, "Cilium's health checks"): True,
        OpenPort("TCP", config.names.hubble.port, "Hubble, for Relay"): cilium.hubble.relay.enable,
        OpenPort("TCP", constants.BGP_PORT, "BGP, towards the peers"): cilium.bgp_control_plane,
        NODE_HEALTH: config.cilium_serves_node_health,
    }
    return [port for port, needed in wanted.items() if needed]
