"""The changes that the guard refuses, each with its harm and the safe way to make it."""

import bisect
import ipaddress
import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from eyewall.changes.snapshot import Snapshot, split
from eyewall.config.allowances import CILIUM_VERSION
from eyewall.config.cilium_options.option import Change, Refused
from eyewall.config.cilium_options.table import MIXED_NODES, OPTIONS


class Refusal(NamedTuple):
    """A change that `setting=value` in allowChanges lets through."""

    setting: str
    value: str
    change: str
    harm: str
    safe_way: str


def _loses_an_item(old: str, new: str) -> bool:
    return not set(split(old)) <= set(split(new))


def _turns_off(old: str, new: str) -> bool:
    return (old, new) == ("true", "false")


def _loses_an_address(old: str, new: str) -> bool:
    """Whether the spans in `new` leave out an address of those in `old`, however they are cut."""
    kept = _spans(new)
    for family, first, last in _spans(old):
        before = bisect.bisect_right(kept, (family, first), key=lambda span: span[:2])
        if not before or kept[before - 1][0] != family or kept[before - 1][2] < last:
            return True
    return False


def _spans(text: str) -> list[tuple[int, int, int]]:
    """Each span's IP family and its ends as numbers, in order, with neighbours joined."""
    ends = (map(ipaddress.ip_address, span.split("-")) for span in split(text))
    spans: list[tuple[int, int, int]] = []
    for family, first, last in sorted((first.version, int(first), int(last)) for first, last in ends):
        if spans and spans[-1][0] == family and first <= spans[-1][2] + 1:
            spans[-1] = (family, spans[-1][1], max(last, spans[-1][2]))
        else:
            spans.append((family, first, last))
    return spans


# Whether an old and a new value make each kind of change.
IS_CHANGE: dict[Change, Callable[[str, str], bool]] = {
    "changed": operator.ne,
    "turned-off": _turns_off,
    # For a switch that follows another while it is unset.
    "may-turn-off": lambda old, new: old != "false" and new != "true",
    "gains-an-item": lambda old, new: _loses_an_item(new, old),
    "loses-an-item": _loses_an_item,
    "loses-an-address": _loses_an_address,
}

_KEY = Refused(
    "Every certificate or token that the old key signed stops working.",
    "Plan to place the new assets on every control-plane node, and to give nodes and clients new credentials.",
)

RULES = {
    "networking": Refused(
        "Running pods lose their network, and the old CNI's tunnel device keeps the new one from starting.",
        "In a maintenance window set networking to none, remove the old CNI's file from /etc/cni/net.d and reboot "
        "each node, then set the new CNI.",
    ),
    "podCidr": Refused(
        "If a node has its block outside the new ranges, it keeps that block and its pods lose their routes.",
        "Keep every range as it is and append a new one.",
        when="loses-an-item",
    ),
    "serviceCidr": Refused(
        "The API server decides this range and Services keep their addresses. A DNS address that follows the range "
        "moves too, which replaces the DNS Service.",
        "Change the API server's range and every kubelet's clusterDNS first, then recreate the Services.",
    ),
    "coredns.serviceIp": Refused(
        "The DNS Service is deleted and made anew, while running pods keep asking the old address.",
        "In a maintenance window change every kubelet's clusterDNS, update, and restart every pod.",
    ),
    "coredns.serviceName": Refused(
        "Two Services cannot hold one address, so the new one cannot be made while the old one exists.",
        "Keep the name. Otherwise delete the old Service just before the update, and expect a gap in DNS.",
    ),
    "clusterDomainSuffix": Refused(
        "Running pods keep searching the old domain, so their Service names stop resolving.",
        "In a maintenance window change every kubelet's clusterDomain, update, and restart every pod.",
    ),
    **{option.name: option.change for option in OPTIONS if isinstance(option.change, Refused)},
    "flannel.tunnelPort": MIXED_NODES,
    "cilium.ipPools": Refused(
        "A LoadBalancer Service with an address that leaves the pools loses it.",
        "Add the new addresses and move those Services first.",
        when="loses-an-address",
    ),
    "bootstrap.enable": Refused(
        "The cluster's keys are dropped from the stack, and its bootstrap token and node bindings are deleted.",
        "Save the assets, run `pulumi up` with the allowance alone, which unprotects the keys, then turn it off.",
        when="turned-off",
    ),
    "bootstrap.keyGenerations.kubernetesCa": _KEY,
    "bootstrap.keyGenerations.etcdCa": _KEY,
    "bootstrap.keyGenerations.aggregationCa": _KEY,
    "bootstrap.keyGenerations.serviceAccountKey": _KEY,
}


def refusals(old: Snapshot, new: Snapshot) -> Iterator[Refusal]:
    unsafe = [name for name in RULES if name in old.values and name in new.values and _is_unsafe(name, old, new)]
    for name in unsafe:
        # A default that moves with a refused setting, as the DNS address does with serviceCidr, is not refused too.
        if new.origins.get(name) not in unsafe:
            rule = RULES[name]
            yield Refusal(name, new.values[name], _describe(name, old, new), rule.harm, rule.safe_way)
    yield from _cilium_upgrade(old, new)


def _is_unsafe(name: str, old: Snapshot, new: Snapshot) -> bool:
    try:
        return IS_CHANGE[RULES[name].when](old.values[name], new.values[name])
    except (ValueError, TypeError):
        # The old value comes from storage, which someone may have edited.
        return True


def _describe(name: str, old: Snapshot, new: Snapshot) -> str:
    origin = new.origins.get(name, "")
    through = f" through {origin}" if origin.startswith("images.") else ""
    return f"changes from {old.values[name] or 'none'} to {new.values[name] or 'none'}{through}."


def _cilium_minor(snapshot: Snapshot) -> int | None:
    found = re.match(r"1\.([0-9]{1,3})\.", snapshot.values.get(CILIUM_VERSION, ""))
    return int(found[1]) if found else None


def _cilium_upgrade(old: Snapshot, new: Snapshot) -> Iterator[Refusal]:
    before, after = _cilium_minor(old), _cilium_minor(new)
    if before is None or after is None:
        return
    change = (CILIUM_VERSION, new.values[CILIUM_VERSION], _describe(CILIUM_VERSION, old, new))
    if abs(after - before) > 1:
        step = before + (1 if after > before else -1)
        yield Refusal(
            *change,
            "That skips a minor release, and agents can only take over the state of a neighbouring one.",
            f"Go to the newest 1.{step} first, and let each rollout finish.",
        )
    mode = "cilium.kubeProxyReplacement"
    turns_hybrid = new.values.get(mode) == "hybrid" and old.values.get(mode) in ("hybrid", "full")
    has_portmap = all(each.values.get("cilium.chaining.mode") == "portmap" for each in (old, new))
    if before < 19 <= after and turns_hybrid and not has_portmap:
        yield Refusal(
            *change,
            "Hybrid mode in 1.19 is socket load balancing only: every hostPort stops working, and NodePort and "
            "external IPs fall to kube-proxy.",
            f"Set {mode} to full first, or set cilium.chaining.mode to portmap and restart the pods with a hostPort.",
        )
