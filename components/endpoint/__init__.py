"""The two ConfigMaps that tell pods where the API server is before Services work."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="apiserver.configMaps",
        title="the endpoint ConfigMaps",
        runner=config.apiserver.config_maps_runner,
        builder=f"{__name__}.build",
        component=None,
        provides=outline.ENDPOINT,
        after=(outline.NODE_ACCESS,),
        protected_from="cni",
        outage="pods that start meanwhile would fail",
        how_to_leave="set apiserver.configMaps to existing",
    )
