"""Reads a running install of Cilium's chart."""

from eyewall.changes.adoption import features, hubble
from eyewall.changes.adoption.install import Install
from eyewall.changes.facts import Json
from eyewall.cluster.client import Client, path_of
from eyewall.config import constants, ip_masq
from eyewall.config.names import UPSTREAM

_HUBBLE = UPSTREAM.hubble
_BY_NAME = (
    ("apps/v1", "DaemonSet", (UPSTREAM.envoy.name, "cilium-node-init")),
    (
        "apps/v1",
        "Deployment",
        (UPSTREAM.cilium.operator, _HUBBLE.relay, UPSTREAM.hubble_ui.name, "clustermesh-apiserver"),
    ),
    ("batch/v1", "CronJob", ("hubble-generate-certs",)),
    ("v1", "ConfigMap", (UPSTREAM.cilium.config_map, ip_masq.CONFIG_MAP, _HUBBLE.relay_config_map)),
    ("v1", "Service", (_HUBBLE.relay, UPSTREAM.hubble_ui.name)),
    (
        "v1",
        "Secret",
        (_HUBBLE.authority_secret, *hubble.CERTIFICATES, features.CLUSTER_MESH_SECRET),
    ),
)


def read_install(client: Client, namespace: str = constants.NAMESPACE) -> Install:
    """Of a Secret, only the metadata is read. Of an install that is not the chart's, only the agents' DaemonSet."""

    def find(api_version: str, kind: str, name: str, within: str | None = namespace) -> list[Json]:
        live = client.find(path_of(api_version, kind, within, name), metadata_only=kind == "Secret")
        return [live | {"apiVersion": api_version, "kind": kind}] if live else []

    objects = find("apps/v1", "DaemonSet", UPSTREAM.cilium.daemon_set)
    if Install(objects).is_from_the_chart:
        objects += (live for version, kind, names in _BY_NAME for name in names for live in find(version, kind, name))
        objects += find(constants.RBAC_API_VERSION, "ClusterRole", UPSTREAM.cilium.agent_account, None)
    return Install(objects)
