"""Hubble UI: a map of Services and their flows, in a browser."""

from eyewall.changes import outline
from eyewall.components.part import Part
from eyewall.config import ClusterConfig
from eyewall.config.names import selector_in_any_naming


def part(config: ClusterConfig) -> Part:
    return Part(
        key="cilium.hubble.ui",
        title="Hubble UI",
        runner="ours" if config.runs_hubble_ui else "off",
        builder=f"{__name__}.build",
        component="HubbleUi",
        workloads=[
            outline.Workload(
                "Hubble UI",
                "Deployment",
                config.names.hubble_ui.name,
                config.image("hubble_ui"),
                selector_in_any_naming(lambda names: names.hubble_ui.selector),
                container=config.names.hubble_ui.frontend,
            )
        ],
        after=outline.WORKING_NETWORK,
        how_to_leave="set cilium.hubble.ui.enable to false",
    )
