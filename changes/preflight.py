"""Settings against the cluster that they are about to be applied to."""

import ipaddress
import re
from collections.abc import Iterator

from eyewall.changes import (
    chained,
    coverage,
    hubble_route,
    node_configs,
    node_ranges,
    pod_needs,
    prometheus,
    route_preflight,
    unread,
)
from eyewall.changes.facts import Facts
from eyewall.changes.snapshot import joined
from eyewall.config import addresses, constants, versions
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

# Kubernetes supports a kube-proxy this many minor releases behind the API server, and none ahead.
_KUBE_PROXY_SKEW = 3


def check_cluster(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    yield from unread.check(config, facts)
    yield from node_ranges.check(config, facts)
    yield from chained.check(config, facts)
    yield from _service_range(config, facts)
    yield from _existing_config_maps(config, facts)
    yield from coverage.check(config, facts)
    yield from pod_needs.check(config, facts)
    yield from node_configs.check(config, facts)
    yield from hubble_route.check(config, facts)
    yield from route_preflight.check(config, facts)
    yield from _version_skew(config, facts)
    yield from prometheus.check(config, facts)
    if skipped := [node.name for node in facts.unreachable_nodes]:
        yield warning(
            "",
            f"Skipping unreachable nodes: {', '.join(sorted(skipped))}. They hold up neither this update nor its pace, "
            "and each takes the new pods when it returns.",
        )


def _service_range(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    served = [ipaddress.ip_network(text, strict=False) for text in facts.service_cidrs]
    first = [ipaddress.ip_address(text) for text in facts.apiserver_service_ips]
    harm = "The DNS Service would be rejected or misplaced. Use the API server's --service-cluster-ip-range."
    for wanted in config.service_cidr:
        if served and wanted not in served:
            yield error("serviceCidr", f"{wanted} is not the API server's range, which is {joined(served)}. {harm}")
        elif not served and any(address.version == wanted.version and address != wanted[1] for address in first):
            yield error("serviceCidr", f"{wanted} is not the API server's range, which starts at {first[0]}. {harm}")


def _existing_config_maps(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    if config.apiserver.config_maps != "existing" or not facts.knows("endpoint_config_maps"):
        return
    needed = {config.names.endpoint.address_config_map: [constants.IN_CLUSTER_HOST_KEY, constants.IN_CLUSTER_PORT_KEY]}
    if config.kube_proxy.declared:
        needed[config.names.endpoint.kubeconfig_config_map] = [constants.KUBECONFIG_KEY]
    for name, keys in needed.items():
        data = facts.endpoint_config_maps.get(name)
        if missing := [key for key in keys if not (data or {}).get(key)]:
            fault = "does not exist" if data is None else f"has no {' or '.join(missing)}"
            yield error(
                "apiserver.configMaps",
                f"is existing, but ConfigMap {constants.NAMESPACE}/{name} {fault}, so the pods that read it would "
                "never start. Provide it, or set this to managed.",
            )
    live = facts.endpoint_config_maps.get(config.names.endpoint.address_config_map, {})
    host, port = live.get(constants.IN_CLUSTER_HOST_KEY), live.get(constants.IN_CLUSTER_PORT_KEY)
    if config.endpoint and host and port and (host, port) != (config.endpoint.host, str(config.endpoint.port)):
        yield warning(
            config.endpoint.source,
            f"gives {config.endpoint.url}, but pods use {addresses.join_host_port(host, port)} from the existing "
            f"ConfigMap {config.names.endpoint.address_config_map}. Make the two agree.",
        )


def _version_skew(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    found = re.match(r"v?1\.([0-9]{1,3})", facts.server_version)
    if not found:
        return
    server = int(found[1])
    if config.kube_proxy.declared:
        proxy = versions.version_in_tag(config.image("kube_proxy")) or config.kubernetes_version
        if not server - _KUBE_PROXY_SKEW <= proxy.minor <= server:
            yield warning(
                "images.kubeProxy" if proxy != config.kubernetes_version else "kubernetesVersion",
                f"gives kube-proxy {proxy}, and the API server is {facts.server_version}. Kubernetes supports a "
                f"kube-proxy of the same minor release or up to {_KUBE_PROXY_SKEW} older. Use 1.{server}.",
            )
    if config.uses_cilium:
        series = versions.CILIUM_SERIES[config.cilium.version.series]
        oldest, newest = series.oldest_kubernetes[1], series.newest_kubernetes[1]
        # The settings' own checks have warned about the version that they name.
        if not oldest <= server <= newest and server != config.kubernetes_version.minor:
            yield warning(
                "cilium.version",
                f"{config.cilium.version} is tested with Kubernetes 1.{oldest} to 1.{newest}, and the API server is "
                f"{facts.server_version}. Move to a Cilium that covers it.",
            )
