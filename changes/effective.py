"""The effective values of settings: defaults included, and Cilium's read back from the ConfigMap that it gets."""

import json
from collections.abc import Iterator, Mapping

from eyewall.changes import naming
from eyewall.changes.effects import kinds
from eyewall.changes.snapshot import DEFAULT, Snapshot, fingerprint, joined
from eyewall.changes.written import written_settings
from eyewall.config import base, cilium_keys, versions
from eyewall.config.addon import Addon
from eyewall.config.cilium import TUNNEL_PORTS
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.cilium_options.table import OPTIONS
from eyewall.config.envoy_options import envoy_options
from eyewall.config.model import ClusterSettings

_MASKS = {4: ("cilium.nodeMaskSize", "24"), 6: ("cilium.nodeMaskSizeIpv6", "112")}


def snapshot_of(config: ClusterSettings) -> Snapshot:
    values = {
        "networking": config.networking,
        "serviceCidr": joined(config.service_cidr),
        "clusterDomainSuffix": config.cluster_domain_suffix,
        **{path: group.runner for path, group in config.groups() if isinstance(group, Addon)},
        "coredns.serviceIp": joined(config.dns_service_ips),
        "apiserver.configMaps": config.apiserver.config_maps_runner,
        "protect": config.protect,
        **naming.recorded(config),
        "bootstrap.enable": str(config.bootstrap.enable).lower(),
    }
    origins = {} if config.coredns.service_ip else {"coredns.serviceIp": "serviceCidr"}
    if config.bootstrap.enable:
        generations = config.bootstrap.model_dump().get("keyGenerations", {})
        values |= {f"bootstrap.keyGenerations.{key}": str(number) for key, number in generations.items()}
    if config.coredns.declared:
        values["coredns.serviceName"] = config.coredns.service_name
    if config.kube_proxy.declared:
        values["kubeProxy.mode"] = config.kube_proxy.mode
    if config.kube_proxy.declared or config.bootstrap.enable:
        values["kubernetesVersion"] = str(config.kubernetes_version)
        if "kubernetes_version" not in config.model_fields_set:
            origins["kubernetesVersion"] = DEFAULT
    if config.networking == "flannel":
        values["flannel.tunnelPort"] = str(config.flannel.tunnel_port)
        values["flannel.mtu"] = str(config.flannel.mtu or "detected")
    used: dict[versions.ImageName, bool] = {
        "coredns": config.coredns.declared,
        "flannel": config.networking == "flannel",
    }
    for image in (image for image, is_used in used.items() if is_used):
        setting = f"images.{base.camel(image)}"
        values[setting] = config.image(image).rpartition("/")[2]
        if not getattr(config.images, image):
            origins[setting] = DEFAULT
    options = cilium_options(config) if config.uses_cilium else {}
    cilium = _cilium(config, options) if config.uses_cilium else Snapshot({})
    workloads = _workloads(config)
    return Snapshot(
        {"podCidr": joined(config.pod_cidr), **values, **cilium.values},
        {**origins, **cilium.origins},
        *written_settings(config),
        sources={
            source.name: fingerprint(text)
            for source, text in _sources(config, options)
            if not set(source.readers).isdisjoint(workloads)
        },
        workloads=workloads,
    )


def _workloads(config: ClusterSettings) -> tuple[str, ...]:
    runs = {
        kinds.KUBE_PROXY: config.kube_proxy.declared,
        kinds.OPERATOR: config.uses_cilium,
        kinds.AGENTS: config.uses_cilium,
        kinds.ENVOY: config.runs_envoy_daemon_set,
        kinds.FLANNEL: config.networking == "flannel",
        kinds.COREDNS: config.coredns.declared,
        kinds.RELAY: config.runs_hubble_relay,
        kinds.UI: config.runs_hubble_ui,
        kinds.SERVICE_MAP: config.runs_service_map_monitor,
        kinds.DNS_DETECTOR: config.monitors.dns.enable,
    }
    return tuple(workload for workload, does in runs.items() if does)


def _sources(config: ClusterSettings, options: Mapping[str, str]) -> Iterator[tuple[kinds.Source, str]]:
    yield kinds.CILIUM_CONFIG, json.dumps(options)
    if config.apiserver.config_maps == "managed":
        # A program may pass the host as an argument, which leaves only the port in the settings.
        yield kinds.ENDPOINT, config.endpoint.url if config.endpoint else str(config.apiserver.port)
    # Kubernetes 1.30 moved the profile from an annotation to a field.
    yield kinds.APP_ARMOR, str(not config.cilium.privileged and config.kubernetes_version < (1, 30))
    yield kinds.ENVOY_APP_ARMOR, str(config.kubernetes_version < (1, 30))
    yield kinds.ENVOY_SETTINGS, json.dumps([envoy_options(config), sorted(config.families)])
    placed = config.cilium.envoy.beside(config.cilium.agent)
    # An unset affinity is left out, so that the fingerprints of earlier releases still match.
    fields = {"tolerations", "node_selector", *(["affinity"] if placed.affinity else [])}
    yield kinds.ENVOY_PLACEMENT, json.dumps(placed.model_dump(include=fields), sort_keys=True)
    for image in versions.IMAGES:
        if source := kinds.IMAGES.get(base.camel(image)):
            yield source, config.image(image)


def _cilium(config: ClusterSettings, options: Mapping[str, str]) -> Snapshot:
    settings = config.cilium
    origins = {} if "version" in settings.model_fields_set else {"cilium.version": DEFAULT}
    version = versions.version_in_tag(config.image("cilium_agent")) or settings.version
    if version != settings.version:
        origins["cilium.version"] = "images.ciliumAgent"
    if settings.tunnel_port == TUNNEL_PORTS[settings.tunnel_protocol]:
        origins["cilium.tunnelPort"] = "cilium.tunnelProtocol"
    if settings.chaining.mode and "routing_mode" not in settings.model_fields_set:
        origins["cilium.routingMode"] = "cilium.chaining.mode"
    if settings.kube_proxy_replacement is None:
        origins["cilium.kubeProxyReplacement"] = "kubeProxy"
    if settings.node_mask_size_ipv6 is None:
        origins["cilium.nodeMaskSizeIpv6"] = "podCidr"
    values = cilium_values(options, version)
    spans = {f"{block.first}-{block.last}" for pool in settings.ip_pools.values() for block in pool.blocks}
    return Snapshot(values | {"cilium.ipPools": joined(sorted(spans))}, origins)


def cilium_values(data: Mapping[str, str], version: object) -> dict[str, str]:
    """Read the data of Cilium's ConfigMap, ours or someone else's. `version` is the agent's, or None if unknown."""
    # Cilium ignores the case of keys, so `Routing-Mode` in extraConfig can override our `routing-mode`.
    ordered = sorted(data.items(), key=lambda item: not item[0].islower())
    options = {key.lower(): value.strip() for key, value in ordered if value.strip()}

    def read(key: str, default: str) -> str:
        value = options.get(key, default)
        if default in ("true", "false"):
            return str(value in cilium_keys.TRUE_WORDS).lower()
        return joined(value.replace(",", " ").split())

    def is_on(key: str, default: str = "false") -> bool:
        return read(key, default) == "true"

    values = {each.name: read(each.key, each.agent_default) for each in OPTIONS if each.agent_default is not None}
    if version:
        values["cilium.version"] = str(version)
    families = [family for family in _MASKS if is_on(f"enable-ipv{family}", "true")]
    pools = {family: read(f"cluster-pool-ipv{family}-cidr", "") for family in families}
    if values["cilium.ipam"] == "cluster-pool" and any(pools.values()):
        values["podCidr"] = joined(filter(None, pools.values()))
        for family in families:
            setting, default = _MASKS[family]
            values[setting] = read(f"cluster-pool-ipv{family}-mask-size", default)
    if values["cilium.routingMode"] == "native":
        routed = (read(f"ipv{family}-native-routing-cidr", "") for family in families)
        values["cilium.nativeRoutingCidr"] = joined(filter(None, routed))
    else:
        del values["cilium.autoDirectNodeRoutes"]
        protocol = values["cilium.tunnelProtocol"] = read("tunnel-protocol", "vxlan")
        port = read("tunnel-port", "0")
        values["cilium.tunnelPort"] = str(TUNNEL_PORTS.get(protocol, 0)) if port == "0" else port
        underlay = read("underlay-protocol", "auto")
        by_default = "ipv4" if 4 in families else "ipv6"
        values["cilium.extraConfig.underlay-protocol"] = by_default if underlay == "auto" else underlay

    partly = "hybrid" if is_on("bpf-lb-sock") or is_on("enable-node-port") else "off"
    values["cilium.kubeProxyReplacement"] = "full" if is_on("kube-proxy-replacement") else partly
    values["cilium.encryption"] = "wireguard" if is_on("enable-wireguard") else "off"
    masquerades = any(is_on(f"enable-ipv{family}-masquerade", "true") for family in families)
    values["cilium.masquerade"] = ("bpf" if is_on("enable-bpf-masquerade") else "iptables") if masquerades else "off"
    return values
