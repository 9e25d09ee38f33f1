"""`allowChanges`: entries are `name=value`, or a bare name for any value."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from eyewall.config import probe_steps
from eyewall.config.cilium_options.option import Refused
from eyewall.config.cilium_options.table import OPTIONS
from eyewall.config.problems import Problem, error, show

CILIUM_VERSION = "cilium.version"
CLUSTER = "cluster"
OTHER_CNI = "otherCni"
LEAVE_NODES = "leaveNodes"
PROBE = "probe"
# Lets a takeover give Hubble a new CA where the running one cannot be kept.
HUBBLE_CA = "hubbleCa"
# Lets Gateway API run on older CRDs than Cilium wants.
GATEWAY_CRDS = "gatewayApiCrds"
# These are refused only while a Gateway or an Ingress would be cut off: see `changes/route_cuts.py`.
WHILE_IN_USE = tuple(
    """cilium.gatewayApi.enable cilium.gatewayApi.gatewayClass cilium.gatewayApi.hostNetwork.enable
    cilium.gatewayApi.proxyProtocol cilium.ingress.enable cilium.ingress.defaultClass cilium.ingress.mode
    cilium.ingress.proxyProtocol cilium.ingress.hostNetwork.enable cilium.ingress.hostNetwork.port
    cilium.ingress.hostNetwork.httpPort cilium.ingress.hostNetwork.httpsPort
    cilium.ingress.hostNetwork.tlsPassthroughPort cilium.ingress.service.name cilium.ingress.service.type
    cilium.ingress.service.address cilium.ingress.service.httpNodePort cilium.ingress.service.httpsNodePort""".split()
)
# These are judged by each key's own Pulumi resource, not by the guard.
KEY_NAMES = ("kubernetesCa", "etcdCa", "aggregationCa", "serviceAccountKey")
# The guarded settings that are no key of Cilium's ConfigMap. `changes/guarded.py` has their harms.
GUARDED = (
    "networking",
    "podCidr",
    "serviceCidr",
    "coredns.serviceIp",
    "coredns.serviceName",
    "clusterDomainSuffix",
    "flannel.tunnelPort",
    "cilium.ipPools",
    "bootstrap.enable",
    *(f"bootstrap.keyGenerations.{key}" for key in KEY_NAMES),
)
# An entry that was written for a raw key stays valid once the key has a typed setting.
_GUARDED_OPTIONS = {option.raw_name: option.name for option in OPTIONS if isinstance(option.change, Refused)}
_NO_SETTINGS = (CLUSTER, OTHER_CNI, LEAVE_NODES, PROBE, HUBBLE_CA, GATEWAY_CRDS, *KEY_NAMES)
NAMES = (*GUARDED, *WHILE_IN_USE, *_GUARDED_OPTIONS.values(), CILIUM_VERSION, "images.ciliumAgent", *_NO_SETTINGS)


class _HasAllowances(Protocol):
    @property
    def allow_changes(self) -> Sequence[str]: ...


def _folded(name: str) -> str:
    """A name without the difference between camelCase and snake_case."""
    return name.strip().replace("_", "").lower()


def _name(entry: str) -> str:
    written = entry.partition("=")[0].strip()
    return _folded(_GUARDED_OPTIONS.get(written, written))


def is_about(entry: str, setting: str) -> bool:
    return _name(entry) == _folded(setting)


def _matches(entry: str, setting: str, value: str) -> bool:
    _, has_value, wanted = entry.partition("=")
    wanted = wanted.replace(" ", "")
    if setting == CILIUM_VERSION:
        wanted = wanted.removeprefix("v")
    return is_about(entry, setting) and (not has_value or wanted == value)


def allows(entries: Iterable[str], setting: str, value: object) -> bool:
    return any(_matches(entry, setting, str(value)) for entry in entries)


def waived_steps(entries: Iterable[str]) -> list[str]:
    """The steps of the probes that may fail."""
    named = [entry for entry in entries if "=" in entry]
    return [step for step in probe_steps.WAIVABLE if allows(named, PROBE, step)]


def how_to_allow(setting: str, value: object) -> str:
    return f"To go ahead, add `{setting}={value}` to allowChanges."


def check(config: _HasAllowances) -> Iterator[Problem]:
    known = {_folded(name): name for name in NAMES}
    for entry in config.allow_changes:
        if _name(entry) not in known:
            near = [name for name in known if name.endswith(f".{_name(entry)}")]
            near = near or difflib.get_close_matches(_name(entry)[:100], known, n=1, cutoff=0.7)
            fix = (
                f"Did you mean {known[near[0]]}?" if near else "Copy the entry from the guard's message, or remove it."
            )
            yield error("allowChanges", f"{show(entry)} names no guarded setting, so it allows nothing. {fix}")
        elif is_about(entry, PROBE) and not waived_steps([entry]):
            yield error(
                "allowChanges",
                f"{show(entry)} names no step, so it waives nothing. Write {PROBE}=STEP, with one of: "
                f"{', '.join(probe_steps.WAIVABLE)}.",
            )
