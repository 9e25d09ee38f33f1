"""The configuration that a cluster's network runs with."""

from eyewall.changes.adoption.live_settings import Running, snapshot_of
from eyewall.changes.facts import Json
from eyewall.changes.snapshot import Snapshot
from eyewall.cluster.client import Client, path_of
from eyewall.config import constants
from eyewall.config.model import ClusterSettings


def read_running(client: Client, config: ClusterSettings) -> Running:
    def find(kind: str, name: str) -> Json | None:
        return client.find(path_of("apps/v1" if kind == "DaemonSet" else "v1", kind, constants.NAMESPACE, name))

    return Running(
        cilium=find("DaemonSet", config.names.cilium.daemon_set),
        cilium_config=find("ConfigMap", config.names.cilium.config_map),
        flannel=find("DaemonSet", config.names.flannel.name),
        flannel_config=find("ConfigMap", config.names.flannel.config_map),
        kube_proxy=find("DaemonSet", config.names.kube_proxy.name),
        dns_service=find("Service", config.coredns.service_name) or find("Service", config.names.coredns.name),
        dns_config=find("ConfigMap", config.names.coredns.name),
    )


def running_snapshot(client: Client, config: ClusterSettings, finished: Snapshot | None = None) -> Snapshot:
    return snapshot_of(read_running(client, config), config, finished)
