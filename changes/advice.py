"""What one particular step, such as from one release to the next, does with the other settings."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from eyewall.changes.effects.kinds import RAW
from eyewall.changes.snapshot import Snapshot
from eyewall.config.allowances import CILIUM_VERSION
from eyewall.config.cilium_keys import FALSE_WORDS
from eyewall.config.cilium_options.table import CONNECTIONS

Step = Callable[[str, str], bool]


class Advice(NamedTuple):
    setting: str
    step: Step
    """Whether the setting's old and new value make this step."""
    text: str
    applies: Callable[[Snapshot], bool] = lambda new: True


def _minor(version: str) -> int:
    found = re.match(r"1\.([0-9]{1,3})\.", version)
    return int(found[1]) if found else 0


def _up_to(minor: int) -> Step:
    return lambda before, after: 0 < _minor(before) < minor <= _minor(after)


def _down_from(minor: int) -> Step:
    return lambda before, after: _up_to(minor)(after, before)


def _raw(new: Snapshot, key: str) -> str | None:
    return new.unless_default(RAW + key)


def _has(new: Snapshot, key: str) -> bool:
    return _raw(new, key) not in (None, "", *FALSE_WORDS)


def _detects_mtu(new: Snapshot) -> bool:
    return new.values.get("cilium.mtu") == "detected"


def _is_meshed(new: Snapshot) -> bool:
    return new.values.get("cilium.clusterId", "0") != "0" or _has(new, "clustermesh-config")


def _balances_outside_sockets(new: Snapshot) -> bool:
    wanted = {"cilium.kubeProxyReplacement": "full", "cilium.socketLbHostNamespaceOnly": "true"}
    return wanted.items() <= new.values.items()


ADVICE = (
    Advice(
        CILIUM_VERSION,
        _up_to(17),
        "From 1.17 the MTU follows the smallest of all outside devices. Set cilium.mtu to keep the present one.",
        _detects_mtu,
    ),
    Advice(
        CILIUM_VERSION,
        _up_to(17),
        "From 1.17 WireGuard works only where the kernel has it.",
        lambda new: new.values.get("cilium.encryption") == "wireguard",
    ),
    Advice(CILIUM_VERSION, _down_from(17), f"1.16 recreates its Services. {CONNECTIONS.harm}"),
    Advice(CILIUM_VERSION, _up_to(18), "1.18 needs Linux 5.10 or later on every node."),
    Advice(
        CILIUM_VERSION,
        _up_to(18),
        "Local redirect policies that match an address have lost their backends on 1.18. Check yours first.",
        lambda new: _has(new, "enable-local-redirect-policy"),
    ),
    Advice(
        CILIUM_VERSION,
        _up_to(19),
        "With WireGuard, 1.19 can detect a larger MTU than the nodes' own network carries, and large packets then "
        "vanish. Pin cilium.mtu to that network's MTU for this step.",
        lambda new: _detects_mtu(new) and new.values.get("cilium.encryption") == "wireguard",
    ),
    Advice(
        CILIUM_VERSION,
        _up_to(19),
        "1.19 ignores CiliumBGPPeeringPolicy, so its sessions close. Move to CiliumBGPClusterConfig first.",
        lambda new: new.values.get("cilium.bgpControlPlane") == "true",
    ),
    Advice(
        CILIUM_VERSION,
        _up_to(19),
        "From 1.19 a policy selects only this cluster's pods unless it names another, which cuts traffic across a "
        "mesh. Name the clusters first, or set the raw key policy-default-local-cluster to false.",
        lambda new: _is_meshed(new) and _raw(new, "policy-default-local-cluster") is None,
    ),
    Advice(
        CILIUM_VERSION,
        _down_from(19),
        "Before 1.19 a policy that names no cluster allows the pods of every cluster in a mesh. Set the raw key "
        "policy-default-local-cluster to true to keep them out.",
        lambda new: _is_meshed(new) and _raw(new, "policy-default-local-cluster") is None,
    ),
    Advice(
        CILIUM_VERSION,
        _up_to(19),
        "In Cilium's policies, 1.19 drops fromRequires and toRequires, and `**.` matches names at any depth.",
    ),
    Advice(
        CILIUM_VERSION,
        _up_to(19),
        "Strict encryption of incoming traffic drops packets if it starts with this upgrade. Turn it on afterwards.",
        lambda new: _has(new, "enable-encryption-strict-mode-ingress"),
    ),
    Advice(
        CILIUM_VERSION,
        _up_to(20),
        "From 1.20 a pod's connection to a NodePort is balanced as it leaves the pod, so policies must allow it "
        "between that pod and the backends.",
        _balances_outside_sockets,
    ),
    Advice(
        CILIUM_VERSION,
        _up_to(20),
        "1.20 needs Gateway API 1.6.1, whose standard CRDs hide older TLSRoutes. Install the experimental ones first.",
        lambda new: _has(new, "enable-gateway-api") or new.unless_default("cilium.gatewayApi.enable") == "true",
    ),
    Advice(
        CILIUM_VERSION,
        _up_to(20),
        "Mutual authentication is off by default in 1.20. Set the raw key mesh-auth-enabled to true to keep it.",
        lambda new: _has(new, "mesh-auth-mutual-enabled") and _raw(new, "mesh-auth-enabled") is None,
    ),
    Advice(CILIUM_VERSION, _up_to(20), "First remove kafka, l7 and l7proto rules from Cilium's policies."),
    Advice(
        "kubeProxy.mode",
        lambda before, after: before == "iptables",
        "NodePorts stop answering on loopback (127.0.0.1, localhost), where a node may reach a registry.",
    ),
    Advice(
        "kubeProxy.mode",
        lambda before, after: after == "nftables",
        "With nftables, NodePorts answer only on each node's primary address, kube-proxy no longer opens them in the "
        "node's firewall, and nodes need Linux 5.13 or later.",
    ),
    Advice(
        "kubeProxy.mode",
        lambda before, after: after == "ipvs",
        "With IPVS every node answers ARP for every Service address. Beside MetalLB, set kubeProxy.strictArp.",
        lambda new: not new.unless_default("kubeProxy.strictArp"),
    ),
    Advice(
        "kubernetesVersion",
        _up_to(35),
        "Kubernetes 1.35 deprecates kube-proxy's IPVS mode. Plan a move to nftables.",
        lambda new: new.values.get("kubeProxy.mode") == "ipvs",
    ),
    Advice(
        "podCidr",
        lambda before, after: _families(after) > _families(before),
        "Running pods get no address of the new IP family until they are recreated.",
    ),
)


def _families(ranges: str) -> set[bool]:
    return {":" in cidr for cidr in ranges.split(",")}


def advice_for(setting: str, before: str, after: str, new: Snapshot) -> Iterator[str]:
    return (each.text for each in ADVICE if each.setting == setting and each.step(before, after) and each.applies(new))
