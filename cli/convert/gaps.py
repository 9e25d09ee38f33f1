"""Stand-ins for what Eyewall needs and the input lacks. Each fits the other settings, and is asked for."""

import contextlib
import ipaddress
import itertools
from collections.abc import Iterator

from eyewall.cli.convert.draft import Draft, Entry
from eyewall.cli.convert.values import KeyPath, Value
from eyewall.config import addresses, distributions, versions
from eyewall.config.model import ClusterSettings

PLACEHOLDER_HOST = "apiserver.invalid"

_QUESTIONS = {
    "podCidr": "the pods' range: Cilium's pool, or the controller manager's --cluster-cidr",
    "serviceCidr": "the API server's --service-cluster-ip-range",
}
_SPARE_RANGES = {
    "podCidr": ("10.244.0.0/16", "172.24.0.0/14", "100.64.0.0/14", "fd00:10:244::/104", "fd5e:244::/104"),
    "serviceCidr": ("10.96.0.0/12", "172.20.0.0/16", "100.96.0.0/16", "fd00:10:96::/112", "fd5e:96::/112"),
}
_HOLD_ADDRESSES = ("apiserver", "podCidr", "serviceCidr", "nodeCidrs", "ipPools", "upstreams", "stubZones")


def fill_gaps(draft: Draft) -> dict[KeyPath, Entry]:
    """Return every entry of the stack file: the draft's, the answers, and stand-ins for the rest."""
    entries = {**draft.entries, **{keys: Entry(data) for keys, data in draft.answers.items()}}
    entries.setdefault(
        ("kubernetesVersion",),
        Entry(str(versions.DEFAULT_KUBERNETES), question="the cluster's release, from `kubectl version`"),
    )
    preset = distributions.PRESETS.get(str(draft.get("distribution")), {})
    if not any(keys[0] == "apiserver" and keys != ("apiserver", "port") for keys in entries):
        question = "where nodes reach the API server without Services"
        if "apiserver" in preset and ("apiserver", "port") not in entries:
            entries["apiserver", "localProxy"] = Entry(preset["apiserver"]["localProxy"], question=question)
        else:
            entries["apiserver", "host"] = Entry(PLACEHOLDER_HOST, question=question)
    families = draft.families
    if ("podCidr",) in draft.answers:
        families = list(dict.fromkeys(block.first.version for block in _blocks(draft.get("podCidr"))))
    for setting, field in (("podCidr", "pod_cidr"), ("serviceCidr", "service_cidr")):
        is_whole = setting == "serviceCidr" and draft.knows_every_service_range and (setting,) in entries
        if (setting,) not in draft.answers and not is_whole:
            likely = [
                *draft.likely_ranges.get(setting, ()),
                preset.get(setting, str(ClusterSettings.model_fields[field].default[0])),
            ]
            _fill_range(entries, setting, families, likely)
    _fill_native_range(draft, entries)
    return entries


def _fill_native_range(draft: Draft, entries: dict[KeyPath, Entry]) -> None:
    keys = ("cilium", "nativeRoutingCidr")
    is_unread = keys not in draft.answers and any(setting == keys for setting, _ in draft.unread)
    is_needed = draft.get("cilium.routingMode") == "native" and draft.get("cilium.masquerade") != "off"
    if is_unread or (is_needed and keys not in entries):
        entry = entries.get(keys, Entry([]))
        pods = _by_family(entries["podCidr",].data)
        covering = [str(_cover(pods[family])) for family in pods if family not in _by_family(entry.data)]
        question = "the range that your network routes without masquerading"
        entries[keys] = Entry([*Value(entry.data).words(), *covering], entry.sources, question=question)


def _fill_range(entries: dict[KeyPath, Entry], setting: str, families: list[int], likely: list[str]) -> None:
    entry = entries.get((setting,), Entry([]))
    known = Value(entry.data).words()
    missing = [family for family in families if not any((":" in text) == (family == 6) for text in known)]
    if missing:
        found = [str(network) for family in missing if (network := _fitting(entries, setting, family, likely))]
        asked = " and ".join(f"IPv{family}" for family in missing)
        question = f"{_QUESTIONS[setting]} ({asked})" if families != [4] else _QUESTIONS[setting]
        entries[setting,] = Entry([*known, *found], entry.sources, question=question)


def _fitting(entries: dict[KeyPath, Entry], setting: str, family: int, likely: list[str]) -> addresses.Network | None:
    data = {keys: entry.data for keys, entry in entries.items()}
    taken = [block for keys, item in data.items() if set(keys) & set(_HOLD_ADDRESSES) for block in _blocks(item)]
    # Pods must lie inside the natively routed range, and the DNS address inside the Service range.
    routed = _by_family(data.get(("cilium", "nativeRoutingCidr"))).get(family, []) if setting == "podCidr" else []
    dns = _by_family(data.get(("coredns", "serviceIp"))).get(family, []) if setting == "serviceCidr" else []
    candidates = [block.network for block in _blocks([*likely, *_SPARE_RANGES[setting]]) if block.network]
    if routed:
        outer = _cover(routed)
        size = max(outer.prefixlen, 16 if family == 4 else 104)
        if family == 4 and outer.prefixlen >= 12:
            candidates.insert(len(likely) - 1, outer)
        candidates += map(ipaddress.ip_network, itertools.islice(map(str, outer.subnets(new_prefix=size)), 256))
        candidates = [network for network in candidates if addresses.contains(outer, network)] or candidates
    if dns:
        candidates.append(ipaddress.ip_network((dns[0].first, 16 if family == 4 else 112), strict=False))
        candidates = [network for network in candidates if dns[0].first in network]
    usable = [network for network in candidates if network.version == family]
    free = (network for network in usable if not any(map(addresses.Block.of(network).overlaps, taken)))
    return next(free, usable[0] if usable else None)


def _blocks(data: object) -> Iterator[addresses.Block]:
    """Yield the ranges and addresses anywhere in a setting's value."""
    if isinstance(data, dict | list):
        for member in data.values() if isinstance(data, dict) else data:
            yield from _blocks(member)
    elif isinstance(data, str):
        with contextlib.suppress(ValueError):
            yield addresses.parse_block(data)
            return
        with contextlib.suppress(ValueError):
            yield addresses.parse_block(addresses.parse_server(data).host)


def _by_family(data: object) -> dict[int, list[addresses.Block]]:
    groups: dict[int, list[addresses.Block]] = {}
    for block in _blocks(data):
        groups.setdefault(block.first.version, []).append(block)
    return groups


def _cover(blocks: list[addresses.Block]) -> addresses.Network:
    """Return the smallest range that holds all the blocks, which are of one family."""
    network = ipaddress.ip_network(blocks[0].first)
    while not all(block.first in network and block.last in network for block in blocks):
        network = network.supernet()
    return network
