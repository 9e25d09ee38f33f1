"""The changes that the guard refuses, each with its harm and the safe way to make it."""

import ipaddress
import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from eyewall.config.changes.snapshot import Snapshot, split

CILIUM_VERSION = "cilium.version"


class Refusal(NamedTuple):
    """A change that `setting=value` in allowChanges lets through."""

    setting: str
    value: str
    change: str
    harm: str
    procedure: str


class Rule(NamedTuple):
    harm: str
    procedure: str
    is_unsafe: Callable[[str, str], bool] = operator.ne


def _loses_an_item(old: str, new: str) -> bool:
    return not set(split(old)) <= set(split(new))


def _turns_off(old: str, new: str) -> bool:
    return (old, new) == ("true", "false")


def _loses_an_address(old: str, new: str) -> bool:
    """Whether the spans in `new` leave out an address of those in `old`, however they are cut."""
    kept = _networks(new)
    return any(not any(lost.network_address in net and lost[-1] in net for net in kept) for lost in _networks(old))


def _networks(spans: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    by_family: dict[int, list[ipaddress.IPv4Network]] = {4: [], 6: []}
    for span in split(spans):
        first, last = map(ipaddress.ip_address, span.split("-"))
        by_family[first.version] += ipaddress.summarize_address_range(first, last)  # type: ignore[arg-type]
    return [network for networks in by_family.values() for network in ipaddress.collapse_addresses(networks)]


_NEW_CLUSTER = "Build a new cluster and move the workloads."
_MASK = Rule("Nodes keep the blocks that they have, and new blocks can overlap them.", _NEW_CLUSTER)
_MIXED_NODES = Rule(
    "Updated nodes cannot exchange pod traffic with the others until the rollout ends.",
    "Open the firewall for the new setting, and change it in a maintenance window with rollout.maxUnavailable: 100%.",
)
_IDENTITY = Rule(
    "Running pods keep their old security identities, and policies drop their traffic.",
    "Change it in a maintenance window, then restart every pod.",
)
_NODE_RANGE = Rule("Running pods keep addresses that their node no longer routes.", "Drain each node as it updates.")
_KEY = Rule(
    "Every certificate or token that the old key signed stops working.",
    "Plan to place the new assets on every control-plane node, and to give nodes and clients new credentials.",
)

RULES = {
    "networking": Rule(
        "Running pods lose their network, and the old CNI's tunnel device keeps the new one from starting.",
        "In a maintenance window set networking to none, remove the old CNI's file from /etc/cni/net.d and reboot "
        "each node, then set the new CNI.",
    ),
    "podCidr": Rule(
        "Nodes keep their blocks from the old range, and the pods in them lose their routes.",
        "Keep every range as it is and append a new one.",
        _loses_an_item,
    ),
    "serviceCidr": Rule(
        "The API server decides this range and Services keep their addresses. A DNS address that follows the range "
        "moves too, which replaces the DNS Service.",
        "Change the API server's range and every kubelet's clusterDNS first, then recreate the Services.",
    ),
    "coredns.serviceIp": Rule(
        "The DNS Service is deleted and made anew, while running pods keep asking the old address.",
        "In a maintenance window change every kubelet's clusterDNS, update, and restart every pod.",
    ),
    "coredns.serviceName": Rule(
        "Two Services cannot hold one address, so the new one cannot be made while the old one exists.",
        "Keep the name. Otherwise delete the old Service just before the update, and expect a gap in DNS.",
    ),
    "clusterDomainSuffix": Rule(
        "Running pods keep searching the old domain, so their Service names stop resolving.",
        "In a maintenance window change every kubelet's clusterDomain, update, and restart every pod.",
    ),
    "clusterName": _IDENTITY,
    "cilium.clusterId": _IDENTITY,
    "cilium.ipam": Rule(
        "Nodes get other blocks than their pods use, which can break workloads for good.", _NEW_CLUSTER
    ),
    "cilium.nodeMaskSize": _MASK,
    "cilium.nodeMaskSizeIpv6": _MASK,
    "cilium.routingMode": _MIXED_NODES,
    "cilium.tunnelProtocol": _MIXED_NODES,
    "cilium.tunnelPort": _MIXED_NODES,
    "flannel.tunnelPort": _MIXED_NODES,
    "cilium.autoDirectNodeRoutes": Rule(
        "Nodes stop keeping routes to each other's pods.",
        "Have the network or BGP route every node's block first.",
        _turns_off,
    ),
    "cilium.ipPools": Rule(
        "A LoadBalancer Service with an address that leaves the pools loses it.",
        "Add the new addresses and move those Services first.",
        _loses_an_address,
    ),
    "cilium.extraConfig.identity-allocation-mode": Rule(
        "Updated agents do not know the other agents' identities, and policies drop traffic.",
        "Migrate through Cilium's double-write modes, one step an update.",
    ),
    "cilium.extraConfig.max-connected-clusters": Rule(
        "It sets the layout of every security identity, and Cilium supports it only at install.", _NEW_CLUSTER
    ),
    "cilium.extraConfig.underlay-protocol": _MIXED_NODES,
    "cilium.extraConfig.ipv4-range": _NODE_RANGE,
    "cilium.extraConfig.ipv6-range": _NODE_RANGE,
    "bootstrap.enable": Rule(
        "The cluster's keys are dropped from the stack, and its bootstrap token and node bindings are deleted.",
        "Save the assets, run `pulumi up` with the allowance alone, which unprotects the keys, then turn it off.",
        _turns_off,
    ),
    "bootstrap.keyGenerations.kubernetesCa": _KEY,
    "bootstrap.keyGenerations.etcdCa": _KEY,
    "bootstrap.keyGenerations.aggregationCa": _KEY,
    "bootstrap.keyGenerations.serviceAccountKey": _KEY,
}


def refusals(old: Snapshot, new: Snapshot) -> Iterator[Refusal]:
    unsafe = [name for name in RULES if name in old.values and name in new.values and _is_unsafe(name, old, new)]
    for name in unsafe:
        # A value that merely follows another refused one is part of that change, not a second one.
        if new.origins.get(name) not in unsafe:
            rule = RULES[name]
            yield Refusal(name, new.values[name], describe(name, old, new), rule.harm, rule.procedure)
    yield from _cilium_upgrade(old, new)


def _is_unsafe(name: str, old: Snapshot, new: Snapshot) -> bool:
    try:
        return RULES[name].is_unsafe(old.values[name], new.values[name])
    except (ValueError, TypeError):
        # The old value comes from storage, which someone may have edited.
        return True


def describe(name: str, old: Snapshot, new: Snapshot) -> str:
    origin = new.origins.get(name, "")
    through = f" through {origin}" if origin.startswith("images.") else ""
    return f"changes from {old.values[name] or 'none'} to {new.values[name] or 'none'}{through}."


def cilium_minor(snapshot: Snapshot) -> int | None:
    found = re.match(r"1\.([0-9]{1,3})\.", snapshot.values.get(CILIUM_VERSION, ""))
    return int(found[1]) if found else None


def _cilium_upgrade(old: Snapshot, new: Snapshot) -> Iterator[Refusal]:
    before, after = cilium_minor(old), cilium_minor(new)
    if before is None or after is None:
        return
    change = (CILIUM_VERSION, new.values[CILIUM_VERSION], describe(CILIUM_VERSION, old, new))
    if abs(after - before) > 1:
        step = before + (1 if after > before else -1)
        yield Refusal(
            *change,
            "That skips a minor release, and agents can only take over the state of a neighbouring one.",
            f"Go to the newest 1.{step} first, and let each rollout finish.",
        )
    mode = "cilium.kubeProxyReplacement"
    if before < 19 <= after and new.values.get(mode) == "hybrid" and old.values.get(mode) in ("hybrid", "full"):
        yield Refusal(
            *change,
            "Hybrid mode in 1.19 is socket load balancing only: every hostPort stops working, and NodePort and "
            "external IPs fall to kube-proxy.",
            f"Set {mode} to full first, or chain the portmap plugin.",
        )
