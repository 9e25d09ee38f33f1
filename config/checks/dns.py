"""The DNS Service's address, and where CoreDNS sends queries."""

import collections
from collections.abc import Iterator

from eyewall.config import addresses, constants, corefile
from eyewall.config.model import DNS_ADDRESS_INDEX, ClusterSettings
from eyewall.config.problems import Problem, error, warning
from eyewall.config.spans import SpanIndex

_MOST_RESOLVERS = 15


def check(config: ClusterSettings) -> Iterator[Problem]:
    coredns = config.coredns
    yield from _service_addresses(config)
    if coredns.service_name.startswith("hubble-"):
        yield error("coredns.serviceName", f"{coredns.service_name} may be one of Hubble's Services. Pick another.")
    if not coredns.runs:
        yield warning(
            "coredns.enable",
            "is false, so nothing answers the pods' DNS queries. If someone else runs the cluster's DNS, "
            "set coredns.external.",
            "coredns.external",
        )
    if config.cluster_domain_suffix.rpartition(".")[2] == "arpa" and not config.cluster_domain_suffix.endswith(
        "home.arpa"
    ):
        yield error(
            "clusterDomainSuffix",
            f"{config.cluster_domain_suffix} lies among the reverse zones, where no name is served. Use cluster.local.",
        )
    if not coredns.declared:
        return
    lists = {"coredns.upstreams": coredns.upstreams or ()}
    lists |= {f"coredns.stubZones.{zone}": resolvers for zone, resolvers in coredns.stub_zones.items()}
    for setting, resolvers in lists.items():
        if not resolvers and setting != "coredns.upstreams":
            yield error(setting, "has no resolver, so CoreDNS would not start. Add one.")
        if len(resolvers) > _MOST_RESOLVERS:
            yield error(
                setting, f"lists {len(resolvers)} resolvers; CoreDNS stops above {_MOST_RESOLVERS}. List fewer."
            )
    in_blocks = (resolver for block in coredns.extra_server_blocks for resolver in corefile.resolvers_of(block))
    lists["coredns.extraServerBlocks"] = tuple(in_blocks)
    yield from _resolvers(config, [(setting, each) for setting, resolvers in lists.items() for each in resolvers])
    yield from _zones(config)
    yield from _plugins(config)


def _service_addresses(config: ClusterSettings) -> Iterator[Problem]:
    chosen = config.coredns.service_ip
    if len({address.version for address in chosen}) < len(chosen):
        yield error("coredns.serviceIp", "has two addresses of one IP family, and a Service takes one. Keep one.")
    for address in chosen:
        network = next((network for network in config.service_cidr if address in network), None)
        if network is None:
            ranges = ", ".join(map(str, config.service_cidr))
            yield error(
                "coredns.serviceIp",
                f"{address} is outside serviceCidr {ranges}, so the API server would refuse the Service. Pick an "
                "address inside it.",
                "serviceCidr",
            )
        elif int(address) - int(network[0]) < 2 or (address.version == 4 and address == network[-1]):
            yield error(
                "coredns.serviceIp",
                f"{address} is reserved in {network}: the first address is the API server's, and the ends are not "
                "handed out. Pick another, or leave it out for the tenth.",
                "serviceCidr",
            )
    served_families = {address.version for address in config.dns_service_ips}
    for network in config.service_cidr:
        if network.version not in served_families:
            yield error(
                "serviceCidr",
                f"{network} has no address number {DNS_ADDRESS_INDEX} for the DNS Service. Use a larger range, or set "
                "coredns.serviceIp.",
                "coredns.serviceIp",
            )


def _resolvers(config: ClusterSettings, resolvers: list[tuple[str, addresses.Resolver]]) -> Iterator[Problem]:
    own_addresses, families = set(config.dns_service_ips), config.families
    api_services = {network[1] for network in config.service_cidr if network.num_addresses > 1}
    pod_ranges = SpanIndex.of_ranges(config.routed_pod_cidr)
    for setting, resolver in resolvers:
        address = resolver.address
        if address.is_loopback or address.is_unspecified or address in own_addresses:
            yield error(
                setting,
                f"{resolver} is CoreDNS itself when seen from its pod, so queries would loop and CoreDNS would exit. "
                "Use the resolver's own address.",
                "serviceCidr",
                "coredns.serviceIp",
            )
        elif address in api_services:
            yield error(setting, f"{resolver} is the API server's Service, not DNS. Use a resolver.", "serviceCidr")
        elif address.is_multicast or (address.version == 6 and address.is_link_local):
            yield error(setting, f"{resolver} cannot be reached from a pod. Use the resolver's own address.")
        elif families and address.version not in families:
            yield error(
                setting,
                f"{resolver} is IPv{address.version} and pods have no such address, so it cannot be reached. Use a "
                "resolver of the pods' family.",
                "podCidr",
            )
        if network := pod_ranges.holding(address):
            yield error(
                setting,
                f"{resolver} lies in podCidr {network}, so queries would go to whichever pod has that address. "
                "Move podCidr, or use the address of the resolver's Service.",
                "podCidr",
            )


def _zones(config: ClusterSettings) -> Iterator[Problem]:
    domain, names = config.cluster_domain_suffix, config.names.coredns
    zones = [("coredns.stubZones", corefile.Zone(zone.removesuffix("."))) for zone in config.coredns.stub_zones]
    for block in config.coredns.extra_server_blocks:
        zones += [("coredns.extraServerBlocks", zone) for zone in corefile.zones_of(block)]
    counts = collections.Counter(zone for _, zone in [*zones, ("", corefile.Zone("."))])
    for setting, zone in zones:
        if counts[zone] > 1:
            yield error(setting, f"the zone {zone.name} is served twice, so CoreDNS would not start. Keep one.")
        elif zone.port in (names.health_port, names.ready_port, names.metrics_port):
            yield error(setting, f"port {zone.port} is CoreDNS's own, so it would not start. Use port 53.")
        elif zone.port != constants.DNS_PORT:
            yield warning(setting, f"{zone.name} is served on port {zone.port}, which the DNS Service does not expose.")
        elif zone.name in (domain, f"svc.{domain}") or zone.name.endswith(f".svc.{domain}"):
            yield error(
                setting,
                f"the zone {zone.name} would take queries for Services in {domain} away from Kubernetes. Use a zone "
                "beside the cluster's domain.",
                "clusterDomainSuffix",
            )


def _plugins(config: ClusterSettings) -> Iterator[Problem]:
    release = config.coredns_release
    used = {plugin for block in config.coredns.extra_server_blocks for plugin in corefile.plugins_of(block)}
    for plugin in sorted(used):
        if release and release < (since := corefile.PLUGINS_SINCE[plugin]):
            yield error(
                "coredns.extraServerBlocks",
                f"CoreDNS {release} has no plugin {plugin}, and would refuse to start. Remove that line, or set "
                f"images.coredns to {'.'.join(map(str, since))} or later.",
                "images.coredns",
            )
