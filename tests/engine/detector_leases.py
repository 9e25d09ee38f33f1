"""The DNS detector's own code for its Leases, with a detector's token, against a real API server."""

import ssl

from eyewall.components.monitors.dns_detector import workload
from eyewall.config import ClusterConfig, constants
from eyewall.config.names import TYPHOON
from eyewall.monitors.dns import leases
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.runtime.kube import Client
from eyewall.monitors.runtime.transport import Address
from sandbox.api import path

NAMES = TYPHOON.dns_detector
ELECTION = path("leases", NAMES.lease)


def write_heartbeat_and_roster(plane, token, node):
    """Returns their paths."""
    settings = Settings(**workload.settings(ClusterConfig(apiserver={"host": plane.host})))
    client = Client([Address(plane.host, plane.port)], ssl.create_default_context(cafile=plane.ca_file), lambda: token)
    owner = client.get(ELECTION)["metadata"]["uid"]
    store = leases.Leases(client, settings, constants.NAMESPACE, lambda: owner)
    kinds = {NAMES.heartbeat_prefix + node: leases.HEARTBEAT, f"{NAMES.roster_prefix}0": leases.ROSTER}
    for name, kind in kinds.items():
        store.apply(name, kind, {}, {"holderIdentity": node})
    return [path("leases", name) for name in kinds]
