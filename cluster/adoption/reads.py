"""The configuration that a cluster's network runs with."""

import contextlib

from eyewall.changes.adoption import containers, corefile, proxy_config
from eyewall.changes.adoption.corefile_files import Mounted, mounted_in
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.live_settings import Running, snapshot_of
from eyewall.changes.facts import Json
from eyewall.changes.snapshot import Snapshot
from eyewall.cluster import errors
from eyewall.cluster.client import Client, path_of
from eyewall.config import constants, kubeadm
from eyewall.config.model import ClusterSettings


def read_running(client: Client, config: ClusterSettings) -> Running:
    names = config.names
    kube_proxy = _find(client, "DaemonSet", names.kube_proxy.name)
    dns = _find(client, "Deployment", names.coredns.name)
    # kubeadm's pods mount another ConfigMap than ours, so the live workload says which one is in force.
    dns_source = corefile.source_of(dns) if dns else None
    kubeadm_config = None
    # It only decides whether to print advice.
    with contextlib.suppress(errors.ForbiddenError):
        kubeadm_config = _find(client, "ConfigMap", kubeadm.CLUSTER_CONFIG_MAP)
    return Running(
        cilium=_find(client, "DaemonSet", names.cilium.daemon_set),
        cilium_config=_find(client, "ConfigMap", names.cilium.config_map),
        flannel=_find(client, "DaemonSet", names.flannel.name),
        flannel_config=_find(client, "ConfigMap", names.flannel.config_map),
        kube_proxy=kube_proxy,
        kube_proxy_config=proxy_config_map_of(client, kube_proxy) if kube_proxy else None,
        dns=dns,
        dns_service=_find(client, "Service", config.coredns.service_name)
        or _find(client, "Service", names.coredns.name),
        dns_config=_find(client, "ConfigMap", dns_source.config_map if dns_source else names.coredns.name),
        kubeadm_config=kubeadm_config,
        dns_files=mounted_in(dns, lambda name: _data_of(client, name)) if dns else Mounted(),
    )


def running_snapshot(client: Client, config: ClusterSettings, finished: Snapshot | None = None) -> Snapshot:
    return snapshot_of(read_running(client, config), config, finished)


def corefile_of(client: Client, deployment: Json) -> str | None:
    source = corefile.source_of(deployment)
    text: str | None = dig(_config_map(client, source), "data", source.key) if source else None
    return text


def proxy_config_map_of(client: Client, daemon_set: Json) -> Json | None:
    return _config_map(client, proxy_config.source_of(daemon_set))


def _config_map(client: Client, source: containers.Source | None) -> Json | None:
    return _find(client, "ConfigMap", source.config_map) if source else None


def _data_of(client: Client, config_map: str) -> dict[str, str]:
    return dig(_find(client, "ConfigMap", config_map), "data") or {}


def _find(client: Client, kind: str, name: str) -> Json | None:
    version = "apps/v1" if kind in ("DaemonSet", "Deployment") else "v1"
    return client.find(path_of(version, kind, constants.NAMESPACE, name))
