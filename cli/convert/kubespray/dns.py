"""Turns kubespray's DNS variables into `coredns` settings."""

import contextlib

from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.kubespray import root_block
from eyewall.cli.convert.values import Outcome, Value, Values, as_text
from eyewall.config import addresses

_DNS_ADDRESS_INDEX = 3
_ZONE_CACHE_SECONDS = "5"


def convert(variables: Values, draft: Draft) -> None:
    domain, name = variables.get("dns_domain"), variables.get("cluster_name")
    draft.carry("clusterDomainSuffix", domain if domain.file else name)
    if domain.file and name.data != domain.data:
        name.settle(Outcome.OVERRIDDEN, "dns_domain wins")
    name.settle(Outcome.CARRIED)
    if variables.get("enable_nodelocaldns").flag(True):
        draft.notes.append("NodeLocal DNS stays kubespray's. The DNS detector probes the DNS Service, not that cache.")

    mode, deployed = variables.get("dns_mode", "coredns"), variables.get("deploy_coredns")
    if mode.data == "coredns_dual":
        mode.settle(Outcome.UNSUPPORTED, "Eyewall runs the first CoreDNS only")
    if mode.data in ("none", "manual") or not deployed.flag(True):
        draft.set("coredns.enable", False, mode, deployed)
        return
    draft.set("coredns.enable", True, mode, deployed, comment="to leave it to kubespray, write `external: true`")
    draft.carry("coredns.serviceName", variables.get("coredns_svc_name", "coredns"))
    _service_address(variables, draft)
    upstreams = variables.get("upstream_dns_servers")
    if upstreams.words():
        draft.set("coredns.upstreams", upstreams.words(), upstreams)
    _zones(variables.get("coredns_external_zones"), draft)
    root_block.convert(variables, draft)

    autoscaler = variables.get("enable_dns_autoscaler")
    comment = "kubespray's autoscaler sets the replicas" if autoscaler.flag(True) else ""
    draft.set("coredns.autoscaled", autoscaler.flag(True), autoscaler, comment=comment)
    if autoscaler.flag(True):
        for count in ("dns_min_replicas", "coredns_replicas"):
            variables.get(count).settle(Outcome.BUILT_IN, "kubespray's autoscaler sets the replicas")
    else:
        draft.carry("coredns.replicas", variables.get("coredns_replicas"))
    draft.carry("coredns.tolerations", variables.get("dns_extra_tolerations"))
    draft.carry("coredns.resources.requests.cpu", variables.get("dns_cpu_requests"))
    draft.carry("coredns.resources.requests.memory", variables.get("dns_memory_requests"))
    draft.carry("coredns.resources.limits.cpu", variables.get("dns_cpu_limit"))
    draft.carry("coredns.resources.limits.memory", variables.get("dns_memory_limit", "300Mi"))


def _service_address(variables: Values, draft: Draft) -> None:
    """kubespray gives DNS the third address, and every kubelet has been told so."""
    if (chosen := variables.get("skydns_server")).file:
        draft.carry("coredns.serviceIp", chosen)
        return
    for written in Value(draft.get("serviceCidr")).words()[:1]:
        with contextlib.suppress(ValueError, IndexError):
            third = addresses.parse_network(written)[_DNS_ADDRESS_INDEX]
            draft.set("coredns.serviceIp", str(third), comment="as before: the third address")
            return
    draft.notes.append("kubespray's DNS address is the third of the Service range. Set coredns.serviceIp to it.")


def _zones(value: Value, draft: Draft) -> None:
    blocks = []
    for block in value.data if isinstance(value.data, list) else ():
        if not (isinstance(block, dict) and {"zones", "nameservers"} <= block.keys()):
            value.refuse("each entry takes zones and nameservers")
            continue
        zones, servers = Value(block["zones"]).words(), Value(block["nameservers"]).words()
        cache, rewrites = as_text(block.get("cache", _ZONE_CACHE_SECONDS)), block.get("rewrite") or []
        if not rewrites and cache == _ZONE_CACHE_SECONDS and not any(":" in zone for zone in zones):
            for zone in zones:
                draft.set(("coredns", "stubZones", zone.removesuffix(".")), servers, value)
        else:
            rules = [f"rewrite {as_text(rule)}" for rule in (rewrites if isinstance(rewrites, list) else [rewrites])]
            plugins = ["errors", *rules, f"forward . {' '.join(servers)}", "loadbalance", f"cache {cache}"]
            blocks.append("\n    ".join([f"{' '.join(zones)} {{", *plugins]) + "\n}")
    if blocks:
        draft.set("coredns.extraServerBlocks", blocks, value)
