"""The certificates with which the agents, Hubble Relay and its clients recognise each other."""

from collections.abc import Iterator

from eyewall.changes import outline
from eyewall.components.part import Authority, Certificate, Part
from eyewall.config import ClusterConfig, allowances

_RELAY = "*.hubble-relay.cilium.io"
# What the UI expects of Relay.
RELAY_SERVER_NAME = _RELAY.replace("*", "ui")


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
    return Authority(
        name="hubble-ca",
        setting=allowances.HUBBLE_CA,
        common_name="Hubble CA",
        title="Hubble's CA",
        how_to_replace="For a new one, run `pulumi up --replace '**::{resource}'`."
        if is_upstream
        else "For a new one, turn cilium.hubble.relay.enable off for one update, then on again.",
        certificates=list(_certificates(config)),
        # Only `pulumi up` renews them, and a network may go a long time without one.
        days=3 * 365,
        renew_before_days=2 * 365,
        # The chart and Cilium's tools sign with what they find there, so Helm can take the install back.
        secret=names.authority_secret if is_upstream else None,
    )


def _certificates(config: ClusterConfig) -> Iterator[Certificate]:
    names, tls = config.names.hubble, config.cilium.hubble.relay.tls
    # Relay expects NODE.CLUSTER.hubble-grpc.cilium.io of each agent.
    yield Certificate(names.server_secret, f"*.{config.cluster_name}.hubble-grpc.cilium.io", "server")
    if config.runs_hubble_relay:
        yield Certificate(names.relay_secret, _RELAY, "client")
    if config.runs_hubble_relay and tls.enable:
        others = (*tls.extra_dns_names, *map(str, tls.extra_ip_addresses))
        yield Certificate(names.relay_server_secret, _RELAY, "server", others)
    if config.runs_hubble_ui and tls.enable:
        yield Certificate(config.names.hubble_ui.secret, "*.hubble-ui.cilium.io", "client")
