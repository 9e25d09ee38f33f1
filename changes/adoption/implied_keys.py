"""What some keys of Cilium mean for others: they turn those on, choose their value, or leave them with no effect."""

import fnmatch
from collections.abc import Iterator, Mapping

from eyewall.config import cilium_keys
from eyewall.config.cilium import TUNNEL_PORTS
from eyewall.config.versions import Version

IDLE = "(no effect)"

_PARTS_OF_REPLACEMENT = (
    "bpf-lb-sock",
    "enable-external-ips",
    "enable-host-port",
    "enable-node-port",
    "enable-session-affinity",
)
_HEALTH_ADDRESS = "kube-proxy-replacement-healthz-bind-address"
_IF_EMPTY = {"bpf-root": "/sys/fs/bpf", "cgroup-root": "/run/cilium/cgroupv2"}
_OF_NODE_PORTS = (
    "bpf-lb-algorithm",
    "bpf-lb-mode",
    "enable-external-ips",
    "enable-health-check-nodeport",
    "enable-host-port",
)


def with_implications(values: Mapping[str, Mapping[str, str]], version: Version) -> dict[str, dict[str, str]]:
    """`values` are by program, and in one spelling."""
    known = {**values["operator"], **values["agent"]}
    implied = dict(_implied(known))
    keys = cilium_keys.keys_of(version.series)
    implied |= {key: IDLE for pattern in _idle(known | implied, version) for key in fnmatch.filter(keys, pattern)}
    return {
        program: {
            **own,
            **{key: text for key, text in implied.items() if key in keys and program in keys[key].programs},
        }
        for program, own in values.items()
    }


def _implied(known: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    if known.get("kube-proxy-replacement") == "true":
        yield from dict.fromkeys(_PARTS_OF_REPLACEMENT, "true").items()
    if known.get("tunnel-port") == "0" and (port := TUNNEL_PORTS.get(known.get("tunnel-protocol") or "vxlan")):
        yield "tunnel-port", str(port)
    yield from ((key, folder) for key, folder in _IF_EMPTY.items() if known.get(key) == "")
    # Go listens on both families for either spelling.
    if (address := known.get(_HEALTH_ADDRESS, "")).startswith(("0.0.0.0:", "[::]:")):
        yield _HEALTH_ADDRESS, f":{address.rpartition(':')[2]}"
    if known.get("underlay-protocol") == "auto":
        yield "underlay-protocol", "ipv6" if known.get("enable-ipv4") == "false" else "ipv4"
    if known.get("identity-allocation-mode") == "kvstore" and not known.get("kvstore"):
        yield "identity-allocation-mode", "crd"
    if known.get("ipam") in ("cluster-pool", "kubernetes"):
        for family in (4, 6):
            yield f"k8s-require-ipv{family}-pod-cidr", "true"


def _idle(known: Mapping[str, str], version: Version) -> Iterator[str]:
    """Patterns for the keys that have no effect."""

    def is_off(key: str) -> bool:
        return known.get(key) == "false"

    for family in (4, 6):
        if is_off(f"enable-ipv{family}"):
            yield from (f"cluster-pool-ipv{family}-*", f"enable-ipv{family}-masquerade")
            yield from (f"ipv{family}-native-routing-cidr", f"k8s-require-ipv{family}-pod-cidr")
    if all(is_off(f"enable-ipv{family}") or is_off(f"enable-ipv{family}-masquerade") for family in (4, 6)):
        yield "enable-bpf-masquerade"
    if known.get("ipam", "cluster-pool") != "cluster-pool":
        yield "cluster-pool-*"
    if is_off("kube-proxy-replacement"):
        yield _HEALTH_ADDRESS
        if version >= (1, 18):
            yield "enable-health-check-nodeport"
        if known.get("enable-node-port") != "true":
            yield from _OF_NODE_PORTS
    if is_off("enable-hubble"):
        yield from ("hubble-*", "enable-hubble-*")
    elif known.get("hubble-metrics-server") == "":
        yield from ("hubble-metrics*", "enable-hubble-open-metrics")
    if is_off("enable-vtep"):
        yield "vtep-*"
    if all(known.get(key, "false") == "false" for key in ("enable-egress-gateway", "enable-ipv4-egress-gateway")):
        yield "egress-gateway-*"
    if known.get("cluster-id") == "0":
        yield "clustermesh-config"
