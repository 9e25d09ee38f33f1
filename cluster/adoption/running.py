"""The configuration that a cluster's network runs with."""

from eyewall.cluster.client import Client, Json, path_of
from eyewall.config import names
from eyewall.config.adoption.running import Running, snapshot_of
from eyewall.config.changes.snapshot import Snapshot
from eyewall.config.model import ClusterSettings


def read_running(client: Client, config: ClusterSettings) -> Running:
    def find(kind: str, name: str) -> Json | None:
        return client.find(path_of("apps/v1" if kind == "DaemonSet" else "v1", kind, names.NAMESPACE, name))

    return Running(
        cilium=find("DaemonSet", names.CILIUM),
        cilium_config=find("ConfigMap", names.CILIUM),
        flannel=find("DaemonSet", names.FLANNEL),
        flannel_config=find("ConfigMap", names.FLANNEL_CONFIG),
        kube_proxy=find("DaemonSet", names.KUBE_PROXY),
        dns_service=find("Service", config.coredns.service_name) or find("Service", names.COREDNS),
        dns_config=find("ConfigMap", names.COREDNS),
    )


def running_snapshot(client: Client, config: ClusterSettings, finished: Snapshot | None = None) -> Snapshot:
    return snapshot_of(read_running(client, config), config, finished)
