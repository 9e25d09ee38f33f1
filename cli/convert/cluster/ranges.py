"""The ranges of Services and pods, and the size of a node's block."""

import contextlib
import ipaddress
from collections.abc import Iterable, Iterator

from eyewall.changes.adoption import proxy_config
from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.cluster import addons, flannel, live, pool
from eyewall.cli.convert.cluster.cilium import LiveCilium
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cluster.installation import Installation
from eyewall.config import addresses, chaining_modes, distributions
from eyewall.config.names import UPSTREAM

_MASKS = {4: "cilium.nodeMaskSize", 6: "cilium.nodeMaskSizeIpv6"}
# A source's name, and ranges with commas or spaces between them.
Sources = Iterator[tuple[str, str]]


def convert(conversion: Conversion, cilium: LiveCilium | None) -> None:
    source, services = _first(_service_sources(conversion))
    if cilium and (unserved := [network for network in services if network.version not in cilium.families]):
        conversion.note(f"The Service range {unserved[0]} is left out, since Cilium gives pods no such addresses.")
        services = [network for network in services if network not in unserved]
    if services:
        conversion.set("serviceCidr", list(map(str, services)), source)
        conversion.draft.knows_every_service_range = True
    uses_pool = cilium is not None and conversion.draft.get("cilium.ipam") == "cluster-pool"
    source, pods = _first(_pool_sources(cilium) if cilium and uses_pool else _pod_sources(conversion))
    families = cilium.families if cilium else [network.version for network in (*pods, *services)] or [4]
    # The first range sets the primary family, which is the API server's.
    order = [network.version for network in services]
    conversion.draft.families = [family for family in dict.fromkeys((*order, *families)) if family in families]
    pods = [network for family in conversion.draft.families for network in pods if network.version == family]
    if pods:
        conversion.set("podCidr", list(map(str, pods)), source)
    blocks = _networks(
        " ".join(block for node in conversion.found.nodes for block in dig(node, "spec", "podCIDRs") or ())
    )
    if cilium:
        _masks(conversion, cilium, None if uses_pool else blocks)
    if uses_pool and cilium and _is_routed(cilium):
        pool.keep_clear(conversion, pods, services)
    elif not (uses_pool or pods):
        conversion.draft.likely_ranges["podCidr"] = [
            str(_around(blocks, family)) for family in {b.version for b in blocks}
        ]


def _is_routed(cilium: LiveCilium) -> bool:
    """Where another CNI routes the pods, the pool may go on covering nodes and Services."""
    adds_routes = cilium.value("routing-mode", "tunnel") == "tunnel" or cilium.is_on("auto-direct-node-routes")
    return adds_routes or not chaining_modes.follows_another_cni(cilium.value(chaining_modes.MODE_KEY))


def _service_sources(conversion: Conversion) -> Sources:
    found = conversion.found
    yield "the ServiceCIDR kubernetes", " ".join(found.service_cidrs)
    yield "the API server's pod", live.control_plane_flag(found, "kube-apiserver", "service-cluster-ip-range")
    yield "kubeadm-config's serviceSubnet", live.kubeadm_setting(found, "networking", "serviceSubnet")
    yield "the nodes' --service-cidr", live.k3s_flag(found, "service-cidr")
    yield "Eyewall's record", conversion.recorded("serviceCidr")
    yield "the API server's refusal of a dry run", " ".join(found.refused_service_cidrs())
    yield from _default_of_k3s(conversion, "serviceCidr")


def _pool_sources(cilium: LiveCilium) -> Sources:
    yield "Cilium's pool", " ".join(cilium.value(f"cluster-pool-ipv{family}-cidr") for family in cilium.families)


def _pod_sources(conversion: Conversion) -> Sources:
    found = conversion.found
    if conversion.draft.get("networking") == "flannel":
        yield "flannel's network", " ".join(flannel.pod_ranges(found))
    pools = found.custom_objects.get("IPPool") or ()
    yield "Calico's pools", " ".join(each["spec"]["cidr"] for each in pools if not each["spec"].get("disabled"))
    yield "the controller manager's pod", live.control_plane_flag(found, "kube-controller-manager", "cluster-cidr")
    yield "kubeadm-config's podSubnet", live.kubeadm_setting(found, "networking", "podSubnet")
    yield "the nodes' --cluster-cidr", live.k3s_flag(found, "cluster-cidr")
    yield "Eyewall's record", conversion.recorded("podCidr")
    if proxy := found.find("DaemonSet", UPSTREAM.kube_proxy.name):
        yield "kube-proxy's clusterCIDR", " ".join(proxy_config.pod_ranges(proxy, addons.proxy_config_map(found)))
    yield "flannel's network", " ".join(flannel.pod_ranges(found))
    yield from _default_of_k3s(conversion, "podCidr")


def _default_of_k3s(conversion: Conversion, setting: str) -> Sources:
    """It holds only where a server's own arguments can be seen to say nothing else."""
    if any('"server"' in _arguments(node) for node in conversion.found.nodes):
        yield "the default of k3s and RKE2", distributions.PRESETS["k3s"][setting]


def _arguments(node: object) -> str:
    return "".join(dig(node, "metadata", "annotations", f"{name}.io/node-args") or "" for name in ("k3s", "rke2"))


def _masks(conversion: Conversion, cilium: LiveCilium, blocks: list[addresses.Network] | None) -> None:
    """`blocks` are the nodes' own, where the controller manager hands them out."""
    for family in cilium.families:
        key = f"cluster-pool-ipv{family}-mask-size"
        if blocks is None:
            source, mask = cilium.source(key), cilium.value(key, "24" if family == 4 else "112")
        else:
            source, mask = "the nodes' blocks", _node_mask(conversion.found, blocks, family)
        if mask:
            conversion.set(_MASKS[family], mask, source)


def _node_mask(found: Installation, blocks: list[addresses.Network], family: int) -> str:
    names = (f"node-cidr-mask-size-ipv{family}", "node-cidr-mask-size")
    flags = (live.control_plane_flag(found, "kube-controller-manager", name) for name in names)
    sizes = (str(block.prefixlen) for block in addresses.of_family(blocks, family))
    return next(filter(None, (*flags, *sizes)), "")


def _first(sources: Sources) -> tuple[str, list[addresses.Network]]:
    return next(((name, networks) for name, text in sources if (networks := _networks(text))), ("", []))


def _networks(text: str) -> list[addresses.Network]:
    with contextlib.suppress(ValueError):
        return [ipaddress.ip_network(word, strict=False) for word in text.replace(",", " ").split()]
    return []


def _around(blocks: Iterable[addresses.Network], family: int) -> addresses.Network:
    """A likely range for the nodes' blocks: it holds them all, and 256 at the least."""
    own = [block for block in blocks if block.version == family]
    network = own[0].supernet(min(8, own[0].prefixlen))
    while not all(block.network_address in network for block in own):
        network = network.supernet()
    return network
