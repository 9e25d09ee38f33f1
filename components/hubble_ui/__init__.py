"""Hubble UI: a map of Services and their flows, in a browser."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="cilium.hubble.ui",
        title="Hubble UI",
        runner="ours" if config.runs_hubble_ui else "off",
        builder=f"{__name__}.build",
        component="HubbleUi",
        after=outline.WORKING_NETWORK,
        how_to_leave="set cilium.hubble.ui.enable to false",
    )
