"""Names that the cluster's DNS would deny to pods, and zones that would take the cluster's own names from it."""

from collections.abc import Iterator

from eyewall.config import addresses, constants, corefile, reverse_zones
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning


def check(config: ClusterSettings) -> Iterator[Problem]:
    # The other sources of an endpoint are not used, except that the detector also dials the control-plane nodes.
    hosts = {server.host: "apiserver.controlPlane" for server in config.apiserver.control_plane}
    hosts = hosts if config.monitors.dns.enable else {}
    if config.endpoint:
        hosts[config.endpoint.host] = config.endpoint.source
    zones = {zone for _, zone in own_zones(config)}
    for host, setting in hosts.items():
        yield from _check_host(config, host, setting, zones)
    yield from _takeovers(config)


def check_host(config: ClusterSettings, host: str, setting: str) -> Iterator[Problem]:
    """Warn about a name of the API server that nodes can resolve and pods cannot."""
    return _check_host(config, host, setting, {zone for _, zone in own_zones(config)})


def _check_host(config: ClusterSettings, host: str, setting: str, zones: set[str]) -> Iterator[Problem]:
    coredns, detector, domain = config.coredns, config.monitors.dns, config.cluster_domain_suffix
    if not coredns.runs or addresses.as_address(host) or host == "localhost" or zones & zones_above(host):
        return
    is_listed = host in coredns.hosts.entries or f"{host}." in coredns.hosts.entries
    if coredns.declared and (is_listed or any(rule.applies_to(host) for rule in coredns.rewrites)):
        return
    if domain in zones_above(host):
        way = f"give {host} a resolver in coredns.stubZones" if coredns.declared else "add a zone for it to that DNS"
        yield warning(
            setting,
            f"{host} is in clusterDomainSuffix {domain}, where the cluster's DNS knows only Services and pods, so it "
            f"denies that name to every pod that asks. Use a name outside {domain}"
            + ("." if host == domain else f", or {way}."),
            "clusterDomainSuffix",
            "coredns",
        )
    elif coredns.declared and coredns.upstreams == () and detector.enable and not detector.fallback_resolvers:
        yield warning(
            setting,
            f"{host} does not resolve in pods, since coredns.upstreams is empty, so the DNS detector cannot report by "
            "that name while Services are down. Use an address, or give the name a resolver in coredns.stubZones.",
            "coredns",
            "monitors.dns",
        )


def zones_above(name: str) -> set[str]:
    """The name itself, and each zone but the root that holds it."""
    labels = name.lower().removesuffix(".").split(".")
    return {".".join(labels[start:]) for start in range(len(labels))}


def own_zones(config: ClusterSettings) -> Iterator[tuple[str, str]]:
    """Each zone that the user has pods' queries answered for by something other than Kubernetes, with its setting."""
    if not config.coredns.declared:
        return
    yield from (("coredns.stubZones", zone.removesuffix(".")) for zone in config.coredns.stub_zones)
    for block in config.coredns.extra_server_blocks:
        if "kubernetes" not in corefile.plugins_of(block):
            zones = (zone for zone in corefile.zones_of(block) if zone.port == constants.DNS_PORT)
            yield from (("coredns.extraServerBlocks", zone.name) for zone in zones)


def _takeovers(config: ClusterSettings) -> Iterator[Problem]:
    """CoreDNS gives a query to the block with the longest matching zone, and ours is the root."""
    domain = config.cluster_domain_suffix
    parents = zones_above(domain) - {domain}
    service_zones = {zone for net in config.service_cidr for zone in zones_above(reverse_zones.holding(net))}
    for setting, zone in own_zones(config):
        if zone in parents:
            yield error(
                setting,
                f"the zone {zone} holds clusterDomainSuffix {domain}, so it would take every query for a Service away "
                "from Kubernetes. List the zones beside the cluster's domain, or use coredns.upstreams.",
                "clusterDomainSuffix",
            )
        elif zone in service_zones:
            yield warning(
                setting,
                f"the zone {zone} holds the Services' addresses, so reverse lookups no longer give their names. List "
                "narrower zones.",
                "serviceCidr",
            )
