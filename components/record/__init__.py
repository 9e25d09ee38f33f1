"""The record of the last rollout that finished. The guard judges the next change against it."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="rollout",
        title="the rollout record",
        runner="ours",
        builder=f"{__name__}.build",
        component=None,
        after=(*outline.WORKING_NETWORK, outline.HANDOVERS),
    )
