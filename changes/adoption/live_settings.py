"""Reads effective settings back from running objects, so that the guard can judge a stack that has no history."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from eyewall.changes.adoption import containers, corefile, proxy_config
from eyewall.changes.adoption.corefile_files import Mounted
from eyewall.changes.adoption.existing import dig
from eyewall.changes.effective import cilium_values
from eyewall.changes.facts import Json
from eyewall.changes.snapshot import OFF, Snapshot, joined
from eyewall.config import constants, kubeadm, versions
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, warning

_FLANNEL_DEFAULT_VNI = 1


class Running(NamedTuple):
    """The objects that hold a network's configuration. None: absent."""

    cilium: Json | None = None
    cilium_config: Json | None = None
    flannel: Json | None = None
    flannel_config: Json | None = None
    kube_proxy: Json | None = None
    dns_service: Json | None = None
    dns_config: Json | None = None
    """The ConfigMap that the pods of `dns` mount."""
    dns: Json | None = None
    kube_proxy_config: Json | None = None
    kubeadm_config: Json | None = None
    dns_files: Mounted = Mounted()

    @property
    def corefile(self) -> str | None:
        source = corefile.source_of(self.dns) if self.dns else None
        text: str | None = dig(self.dns_config, "data", source.key if source else kubeadm.COREFILE_KEY)
        return text


def snapshot_of(running: Running, config: ClusterSettings, finished: Snapshot | None = None) -> Snapshot:
    """The settings that the running objects show.

    `finished` is Eyewall's record of its last finished rollout here. A value in the record is preferred to the
    objects' own, because they may be halfway through an update.
    """
    values = _kube_proxy(running, config) | _dns(running, config)
    if running.flannel:
        values |= {"networking": "flannel", **_flannel(dig(running.flannel_config, "data", "net-conf.json") or "")}
    if running.cilium:
        values |= {"networking": "cilium", **_cilium(running.cilium, dig(running.cilium_config, "data"))}
    if config.networking == "none":
        # `none` leaves someone else's CNI running, which the guard must not see as removing it.
        values.pop("networking", None)
    recorded = dict(finished.values) if finished else {}
    if recorded.get("networking") == "none" and "networking" in values:
        del recorded["networking"]
    return Snapshot(values | recorded)


def unverified(running: Running, config: ClusterSettings) -> Iterator[Problem]:
    """Say which of the guard's main rules had nothing to compare with."""
    known = snapshot_of(running, config).values
    sources = {
        "cilium.version": (config.uses_cilium and running.cilium, "the agent's image tag"),
        "podCidr": (known.get("networking") == config.networking, "the CNI's ConfigMap"),
        "clusterDomainSuffix": (config.coredns.declared and running.dns_config, "the Corefile"),
    }
    for setting, (is_running, source) in sources.items():
        if is_running and setting not in known:
            yield warning(
                setting, f"cannot be read from {source}, so an unsafe change would pass. Compare it yourself."
            )


def _cilium(daemon_set: Json, data: dict[str, str] | None) -> dict[str, str]:
    agent = containers.main_container(daemon_set)
    version = versions.version_in_tag(agent["image"])
    if data is None:
        return {"cilium.version": str(version)} if version else {}
    # The agent prefers a flag to a variable, and both to its ConfigMap.
    variables = {
        variable["name"].removeprefix("CILIUM_").lower().replace("_", "-"): variable["value"]
        for variable in agent.get("env", [])
        if variable["name"].startswith("CILIUM_") and "value" in variable
    }
    return cilium_values(data | variables | containers.flags_of(agent), version)


def _flannel(text: str) -> dict[str, str]:
    try:
        # flanneld matches these keys in any case.
        network = json.loads(text, object_hook=lambda fields: {key.lower(): value for key, value in fields.items()})
    except (ValueError, RecursionError):
        return {}
    backend = dig(network, "backend", "type") or "udp"
    tunnel = str(dig(network, "backend", "port") or constants.VXLAN_PORT)
    if backend != "vxlan":
        tunnel = f"the {backend} backend"
    elif (vni := dig(network, "backend", "vni")) not in (None, _FLANNEL_DEFAULT_VNI):
        tunnel += f" with VNI {vni}"
    values = {"flannel.tunnelPort": tunnel, "flannel.mtu": str(dig(network, "backend", "mtu") or "detected")}
    ranges = joined(filter(None, (dig(network, "network"), dig(network, "ipv6network"))))
    return values | {"podCidr": ranges} if ranges else values


def _kube_proxy(running: Running, config: ClusterSettings) -> dict[str, str]:
    if running.kube_proxy is None:
        return {"kubeProxy": OFF}
    flags, _ = proxy_config.flags_in_force(running.kube_proxy, running.kube_proxy_config)
    if flags is None:
        return {}
    values = {"kubeProxy.mode": flags.get("proxy-mode", "iptables")}
    # With `clusterCidr`, the settings say that kube-proxy's ranges are not those of the pods.
    ranges = proxy_config.ranges_in(flags) if config.kube_proxy.cluster_cidr is None else []
    return values | {"podCidr": joined(ranges)} if ranges else values


def _dns(running: Running, config: ClusterSettings) -> dict[str, str]:
    if running.dns_service is None:
        values = {"coredns": OFF}
    else:
        spec = running.dns_service["spec"]
        live, wanted = spec.get("clusterIPs") or [spec.get("clusterIP", "")], list(map(str, config.dns_service_ips))
        # kubeadm's Service has one address even in a dual-stack cluster. It gains the second in place.
        gains_one = config.coredns_naming == "upstream" and live == wanted[:1]
        values = {
            "coredns.serviceName": running.dns_service["metadata"]["name"],
            "coredns.serviceIp": joined(wanted if gains_one else live),
        }
    if domains := cluster_domains(running.corefile or ""):
        served = config.cluster_domain_suffix in domains
        values["clusterDomainSuffix"] = config.cluster_domain_suffix if served else domains[0]
    return values


def cluster_domains(text: str) -> list[str]:
    """The forward zones of a Corefile's `kubernetes` lines."""
    zones: list[str] = []
    for line in text.split("\n"):
        words = re.split(r"[#{}]", line)[0].split()
        if words[:1] == ["kubernetes"]:
            zones += (word.strip('"').lower().removesuffix(".") for word in words[1:])
    return [zone for zone in zones if zone and "/" not in zone and not zone.endswith(("in-addr.arpa", "ip6.arpa"))]
