"""Hubble Relay: one API for the flows of every node."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig
from eyewall.config.names import selector_in_any_naming


def part(config: ClusterConfig) -> Part:
    return Part(
        key="cilium.hubble.relay",
        title="Hubble Relay",
        runner="ours" if config.runs_hubble_relay else "off",
        builder=f"{__name__}.build",
        component="HubbleRelay",
        workloads=[
            outline.Workload(
                "Hubble Relay",
                "Deployment",
                config.names.hubble.relay,
                config.image("hubble_relay"),
                selector_in_any_naming(lambda names: names.hubble.relay_selector),
            )
        ],
        after=outline.WORKING_NETWORK,
    )
