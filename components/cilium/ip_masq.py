"""The ip-masq-agent's ConfigMap, and how it reaches an agent.

An agent reloads this file whenever it changes, and a ConfigMap changes on all nodes at once. So each pod copies the
file as it first starts, and new ranges reach a node only with its new pod.
"""

import json

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects, pods
from eyewall.components.declared import Declared
from eyewall.config import ClusterConfig, ip_masq

_HASH_ANNOTATION = "eyewall.io/ip-masq-hash"
_LIVE_DIR = "/var/lib/cilium/ip-masq-agent"
# Where Cilium looks by default.
_KEPT_DIR = "/etc/config"
_KEPT_VOLUME = "first-ip-masq-agent"
_KEEP_FILE = f"[ -s {_KEPT_DIR}/ip-masq-agent ] || cp -L {_LIVE_DIR}/{ip_masq.CONFIG_KEY} {_KEPT_DIR}/ip-masq-agent\n"


def _text(config: ClusterConfig) -> str:
    settings = config.cilium.ip_masq_agent
    content = {
        "masqLinkLocal": settings.masquerade_link_local,
        "masqLinkLocalIPv6": settings.masquerade_link_local_ipv6,
        "nonMasqueradeCIDRs": [str(network) for network in settings.ranges],
    }
    return json.dumps(content, separators=(",", ":"))


def declared(config: ClusterConfig) -> list[Declared]:
    if not config.cilium.ip_masq_agent.enable:
        return []
    return [Declared(objects.config_map(ip_masq.CONFIG_MAP, {ip_masq.CONFIG_KEY: _text(config)}))]


def annotations(config: ClusterConfig) -> dict[str, str]:
    return {_HASH_ANNOTATION: objects.digest(_text(config))} if config.cilium.ip_masq_agent.enable else {}


def prelude(config: ClusterConfig) -> str:
    return _KEEP_FILE if config.cilium.ip_masq_agent.enable else ""


def volumes(config: ClusterConfig) -> list[core.VolumeArgs]:
    if not config.cilium.ip_masq_agent.enable:
        return []
    kept = core.VolumeArgs(name=_KEPT_VOLUME, empty_dir=core.EmptyDirVolumeSourceArgs())
    return [pods.config_map_volume(ip_masq.CONFIG_MAP, ip_masq.CONFIG_MAP), kept]


def mounts(config: ClusterConfig) -> list[core.VolumeMountArgs]:
    if not config.cilium.ip_masq_agent.enable:
        return []
    return [pods.mount(ip_masq.CONFIG_MAP, _LIVE_DIR, read_only=True), pods.mount(_KEPT_VOLUME, _KEPT_DIR)]
