"""The certificates with which Hubble Relay and the agents recognise each other."""

from eyewall.changes import outline
from eyewall.components.part import Authority, Certificate, Part
from eyewall.config import ClusterConfig, allowances


def part(config: ClusterConfig) -> Part:
    return Part(
        key="cilium.hubble",
        title="Hubble's certificates",
        runner="ours" if config.serves_hubble_peers else "off",
        builder=f"{__name__}.build",
        component="HubbleCertificates",
        provides=outline.HUBBLE_CERTIFICATES,
        authority=authority(config),
    )


def authority(config: ClusterConfig) -> Authority:
    names, is_upstream = config.names.hubble, config.cilium_naming == "upstream"
    # Relay expects NODE.CLUSTER.hubble-grpc.cilium.io of each agent.
    agents = Certificate(names.server_secret, f"*.{config.cluster_name}.hubble-grpc.cilium.io", "server")
    relay = Certificate(names.relay_secret, "*.hubble-relay.cilium.io", "client")
    return Authority(
        name="hubble-ca",
        setting=allowances.HUBBLE_CA,
        common_name="Hubble CA",
        title="Hubble's CA",
        how_to_replace="For a new one, run `pulumi up --replace '**::{resource}'`."
        if is_upstream
        else "For a new one, turn cilium.hubble.relay.enable off for one update, then on again.",
        certificates=[agents, relay] if config.runs_hubble_relay else [agents],
        # Only `pulumi up` renews them, and a network may go a long time without one.
        days=3 * 365,
        renew_before_days=2 * 365,
        # The chart and Cilium's tools sign with what they find there, so Helm can take the install back.
        secret=names.authority_secret if is_upstream else None,
    )
