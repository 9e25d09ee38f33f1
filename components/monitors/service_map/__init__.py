"""The service-map monitor, which finds agents and kernels whose Services have drifted."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="monitors.serviceMap",
        title="the service-map monitor",
        runner="ours" if config.runs_service_map_monitor else "off",
        builder=f"{__name__}.build",
        component="ServiceMapMonitor",
        provides=outline.SERVICE_MAP_REPORTS,
        after=outline.WORKING_NETWORK,
    )
