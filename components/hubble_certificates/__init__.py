"""The certificates with which Hubble Relay and the agents recognise each other."""

from eyewall.changes import outline
from eyewall.components.part import Authority, Certificate, Part
from eyewall.config import ClusterConfig

AUTHORITY = "hubble-ca"


def part(config: ClusterConfig) -> Part:
    names = config.names.hubble
    authority = Authority(
        name=AUTHORITY,
        setting="hubbleCa",
        common_name="Hubble CA",
        title="Hubble's CA",
        how_to_replace="For a new one, turn cilium.hubble.relay.enable off for one update, then on again.",
        certificates=[
            # Relay expects NODE.CLUSTER.hubble-grpc.cilium.io of each agent.
            Certificate(names.server_secret, f"*.{config.cluster_name}.hubble-grpc.cilium.io", "server"),
            Certificate(names.relay_secret, "*.hubble-relay.cilium.io", "client"),
        ],
        # Only `pulumi up` renews them, and a network may go a long time without one.
        days=3 * 365,
        renew_before_days=2 * 365,
    )
    return Part(
        key="cilium.hubble",
        title="Hubble's certificates",
        runner="ours" if config.runs_hubble_relay else "off",
        builder=f"{__name__}.build",
        component="HubbleCertificates",
        provides=outline.HUBBLE_CERTIFICATES,
        authority=authority,
    )
