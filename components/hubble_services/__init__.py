"""The Services in front of the agents' Hubble, which Cilium's chart has with or without Relay."""

from eyewall.components.part import Part
from eyewall.config import ClusterConfig


def part(config: ClusterConfig) -> Part:
    return Part(
        key="cilium.hubble.enable",
        title="Hubble's Services",
        runner="ours" if config.serves_hubble_peers and config.cilium_naming == "upstream" else "off",
        builder=f"{__name__}.build",
        component="HubbleServices",
    )
