"""Hubble Relay: one API for the flows of every node."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="cilium.hubble.relay",
        title="Hubble Relay",
        runner="ours" if config.runs_hubble_relay else "off",
        builder=f"{__name__}.build",
        component="HubbleRelay",
        after=outline.WORKING_NETWORK,
    )
