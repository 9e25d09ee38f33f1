"""Registers Hubble's certificates, which come before the agents, and Relay, which comes after."""

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.base import Component
from eyewall.components.hubble import relay
from eyewall.components.keys import resources as keys
from eyewall.config import ClusterConfig, names

_RELAY_NAME = "*.hubble-relay.cilium.io"
# Only `pulumi up` renews them, and a network may go a long time without one.
_DAYS, _RENEW_BEFORE_DAYS = 3 * 365, 2 * 365


class HubbleCertificates(Component):
    """A CA that never leaves Pulumi's state, and a Secret each for the agents and for Relay."""

    def __init__(self, name: str, config: ClusterConfig, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("HubbleCertificates", name, config, opts)
        child = pulumi.ResourceOptions(parent=self, depends_on=opts.depends_on if opts else None)
        authority = keys.root(f"{name}-hubble-ca", keys.Root("hubbleCa", "Hubble CA"), child)
        authority.warn_before_expiry(
            "Hubble's CA", "For a new one, turn cilium.hubble.relay.enable off for one update, then on again."
        )
        # Relay expects NODE.CLUSTER.hubble-grpc.cilium.io of each agent.
        agent_name = f"*.{config.cluster_name}.hubble-grpc.cilium.io"
        leaves = {
            names.HUBBLE_SERVER_CERTS: keys.Leaf(agent_name, ["server"], hosts=[agent_name]),
            names.HUBBLE_RELAY_CERTS: keys.Leaf(_RELAY_NAME, ["client"], hosts=[_RELAY_NAME]),
        }
        self.secrets = []
        for secret, spec in leaves.items():
            leaf = keys.certificate(
                f"{name}-{secret}", spec, authority, child, days=_DAYS, renew_before_days=_RENEW_BEFORE_DAYS
            )
            self.secrets.append(self.declare(core.Secret, relay.tls_secret(secret, authority.text, leaf.text)))
        self.register_outputs({})


class HubbleRelay(Component):
    """One API for the flows of every node. It needs `HubbleCertificates`, the agents and the cluster's DNS."""

    def __init__(self, name: str, config: ClusterConfig, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("HubbleRelay", name, config, opts)
        needs = [
            self.declare(core.ConfigMap, objects.config_map(names.HUBBLE_RELAY_CONFIG, relay.config_files(config))),
            self.declare(core.Service, relay.peer_service()),
        ]
        self.deployment = self.declare(apps.Deployment, relay.deployment(config), depends_on=needs)
        self.service = self.declare(core.Service, relay.service())
        self.register_outputs({})
