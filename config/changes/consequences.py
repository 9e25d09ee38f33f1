"""Changes that go ahead, with a warning about what they do to a running cluster."""

from collections.abc import Iterator

from eyewall.config import names
from eyewall.config.changes import guarded
from eyewall.config.changes.snapshot import DEFAULT, EXTERNAL, OFF, OURS, Snapshot, split
from eyewall.config.problems import Problem, warning

SECOND_RUN = warning(
    "kubeProxy.enable",
    f"takes a second `pulumi up` to finish. kube-proxy holds port {names.NODE_HEALTH_PORT} and the Services' health "
    "ports until this update removes it, and Cilium takes them in the next. Run it at once: in between, load "
    "balancers' health checks get no answer.",
)

_REPLACEMENT = "cilium.kubeProxyReplacement"
_CONNECTIONS = "Open connections through Services can break as each node updates."
_NEW_PODS = "Running pods keep the old behaviour until they are recreated."
_MTU = "Large packets can be dropped between nodes that disagree. Recreate pods that keep the old MTU."
_ENCRYPTION = "Traffic between an updated node and the others can drop until the rollout ends."
_OUTBOUND = "Open connections from pods to the outside can break as each node updates."

_CONSEQUENCES = {
    _REPLACEMENT: _CONNECTIONS,
    "kubeProxy.mode": f"{_CONNECTIONS} Reboot each node afterwards to be sure that the old mode's rules are gone.",
    "cilium.loadBalancer.mode": _CONNECTIONS,
    "cilium.loadBalancer.algorithm": _CONNECTIONS,
    "cilium.socketLbHostNamespaceOnly": _CONNECTIONS,
    "cilium.masquerade": _OUTBOUND,
    "cilium.nativeRoutingCidr": _OUTBOUND,
    "cilium.mtu": _MTU,
    "flannel.mtu": _MTU,
    "cilium.devices": "A device that is left out no longer serves NodePorts or masquerades.",
    "cilium.encryption": f"{_ENCRYPTION} WireGuard needs its UDP port open between all nodes.",
    "cilium.extraConfig.enable-ipsec": _ENCRYPTION,
    "cilium.extraConfig.enable-bpf-clock-probe": "Agents misread the age of tracked connections, and can drop them.",
    "cilium.extraConfig.datapath-mode": "Agents cannot manage the devices of running pods. Drain each node first.",
    "cilium.extraConfig.cni-chaining-mode": _NEW_PODS,
    "cilium.extraConfig.enable-bbr": _NEW_PODS,
    "cilium.extraConfig.enable-ipv4-big-tcp": _NEW_PODS,
    "cilium.extraConfig.enable-ipv6-big-tcp": _NEW_PODS,
}
_WHEN_TURNED_OFF = {
    "cilium.l2Announcements.enable": "Load-balancer addresses are no longer announced on the nodes' network.",
    "cilium.bgpControlPlane": "BGP sessions close, and the routes that they announced are withdrawn.",
}
_TITLES = {"kubeProxy": "kube-proxy", "coredns": "CoreDNS", "apiserver.configMaps": "the endpoint ConfigMaps"}


def consequences(old: Snapshot, new: Snapshot) -> Iterator[Problem]:
    for name, after in new.values.items():
        if old.values.get(name, after) == after:
            continue
        if name in _TITLES:
            yield from _toggle(name, old.values[name], after, new)
        elif text := _consequence(name, old, new):
            yield warning(name, f"{guarded.describe(name, old, new)} {text}")


def _consequence(name: str, old: Snapshot, new: Snapshot) -> str | None:
    before, after = old.values[name], new.values[name]
    if new.origins.get(name) == DEFAULT:
        return "It is not pinned, so it follows this release of Eyewall. Set it to stay in control."
    if name == guarded.CILIUM_VERSION:
        minors = (guarded.cilium_minor(old), guarded.cilium_minor(new))
        return _CONNECTIONS if minors == (17, 16) else "Connections through Cilium's L7 proxy drop as agents restart."
    if name == "podCidr" and _families(after) > _families(before):
        return "Running pods get no address of the new IP family until they are recreated."
    return _WHEN_TURNED_OFF.get(name) if after == "false" and name in _WHEN_TURNED_OFF else _CONSEQUENCES.get(name)


def _families(ranges: str) -> set[bool]:
    return {":" in cidr for cidr in split(ranges)}


def _toggle(name: str, before: str, after: str, new: Snapshot) -> Iterator[Problem]:
    if (before, after) == (OURS, EXTERNAL):
        yield warning(
            name, f"hands {_TITLES[name]} over. Nothing is deleted, and Eyewall makes no further update to it."
        )
    elif name == "coredns" and (before, after) == (OURS, OFF):
        yield warning("coredns.enable", "turns CoreDNS off. No pod resolves a name until something else serves DNS.")
    elif name == "coredns" and (before, after) == (OFF, OURS):
        address = new.values.get("coredns.serviceIp")
        yield warning(
            "coredns.enable", f"turns CoreDNS on. Pods use it only if their kubelet's clusterDNS is {address}."
        )
    elif name == "kubeProxy" and (before, after) == (OURS, OFF):
        replaced = new.values.get(_REPLACEMENT) == "full"
        heir = "It goes once Cilium serves Services on every node." if replaced else "Nothing takes over all its work."
        yield warning(
            "kubeProxy.enable",
            f"turns kube-proxy off. {heir} Its rules stay on each node, and go stale, until the node reboots or "
            "`kube-proxy --cleanup` runs there.",
        )
    elif name == "kubeProxy" and (before, after) == (OFF, OURS):
        order = "It starts on every node before Cilium changes. " if _REPLACEMENT in new.values else ""
        yield warning("kubeProxy.enable", f"turns kube-proxy on. {order}It programs every Service on every node.")
