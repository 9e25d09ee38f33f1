"""flannel."""

from eyewall.changes import outline
from eyewall.components.part import OpenPort, Part
from eyewall.config import ClusterConfig
from eyewall.config.names import selector_in_any_naming


def part(config: ClusterConfig) -> Part:
    return Part(
        key="flannel",
        title="flannel",
        runner="ours" if config.networking == "flannel" else "off",
        builder=f"{__name__}.build",
        component="Flannel",
        # One staged rollout at a time, so that a fault has one cause.
        after=(*outline.HOST_NETWORK, outline.SERVICE_PROXY),
        provides=outline.POD_NETWORK,
        protected_from="cni",
        outage="every node would lose its network agent at once",
        how_to_leave="set networking to none",
        ports=[OpenPort("UDP", config.flannel.tunnel_port, "VXLAN tunnel")],
        workloads=[
            outline.Workload(
                "flannel",
                "DaemonSet",
                config.names.flannel.name,
                config.image("flannel"),
                selector_in_any_naming(lambda names: names.flannel.selector),
            )
        ],
        daemon_set=config.names.flannel.name,
    )
