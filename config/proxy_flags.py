"""kube-proxy's flags on Linux, and the field of its configuration file that each stands for."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from eyewall.config import addresses, values
from eyewall.config.problems import show

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_SPAN = r"([0-9]{1,12}(?:\.[0-9]{1,9})?)(ns|us|µs|ms|s|m|h)"
_ALL_MODES = ("iptables", "nftables", "ipvs")
_IPVS = ("ipvs",)
# What Go's durations can hold is a little over 290 years.
_MOST_SECONDS = 1e9


def seconds_in(duration: str) -> float:
    """For a duration as Go writes it, such as `1h0m0s`. Raises ValueError."""
    is_duration = re.fullmatch(f"(?:{_SPAN}){{1,6}}|0", duration)
    spans = re.findall(_SPAN, duration) if is_duration else ()
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in spans)
    if not is_duration or seconds > _MOST_SECONDS:
        raise ValueError(f"{show(duration)} is not a duration. Write one such as 500ms, 30s or 1h30m.")
    return seconds


class Kind(NamedTuple):
    parse: Callable[[str], Any]
    """From a flag's text to the value in the file. Raises ValueError for what kube-proxy would refuse."""
    meaning: Callable[[str], object] | None = None
    """Where two texts can mean the same, and `parse` does not show it."""


def _duration(text: str) -> str:
    seconds_in(text)
    return text


def _period(text: str) -> str:
    if not seconds_in(text):
        raise ValueError(f"{show(text)} is no time at all, and kube-proxy would exit. Write a longer one, such as 30s.")
    return text


def _switch(text: str) -> bool:
    if text not in ("true", "false"):
        raise ValueError(f"{show(text)} is neither true nor false.")
    return text == "true"


def _rate(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,6})?", text) or not float(text):
        raise ValueError(f"{show(text)} is not a number above 0.")
    return float(text)


def _number(low: int, high: int = 2**31 - 1) -> Kind:
    return Kind(values.whole_number(low, high).parse)


def _matching(pattern: str, noun: str, hint: str) -> Kind:
    return Kind(values.text(pattern, noun, hint).parse)


def _one_of(*words: str) -> Kind:
    return _matching("|".join(map(re.escape, words)), "known to kube-proxy", f"Use one of {', '.join(words)}.")


def _gates(text: str) -> dict[str, bool]:
    pairs = (pair.partition("=") for pair in text.split(",") if pair.strip())
    return {name.strip(): _switch(state.strip().lower()) for name, _, state in pairs}


DURATION, PERIOD, SWITCH, TEXT = Kind(_duration, seconds_in), Kind(_period, seconds_in), Kind(_switch), Kind(str)
_LIST = Kind(lambda text: [item.strip() for item in text.split(",") if item.strip()])
_RANGES = Kind(lambda text: [str(addresses.parse_network(item)) for item in text.split(",")])
_INTERFACE = _matching(r"[-A-Za-z0-9_.]{1,15}", "the name of an interface", "Use up to 15 letters, digits and -_.")
_CONTENT_TYPES = ("application/vnd.kubernetes.protobuf", "application/json")


class Flag(NamedTuple):
    field: str
    """Its dotted path in the file."""
    kind: Kind
    default: str = ""
    setting: str = ""
    """The key under `kubeProxy` that writes it. The others are for `extraFlags`."""
    modes: tuple[str, ...] = _ALL_MODES
    """Those in which it has an effect."""
    since: tuple[int, int] = (1, 0)
    zero_is_unset: bool = True
    """Whether 0 or false in the file means the default. Some fields tell that from `null`."""
    in_nftables: str = ""
    """Its field in that mode, where that is another."""

    def field_in(self, mode: str) -> str:
        return self.in_nftables if mode == "nftables" and self.in_nftables else self.field

    def is_default(self, text: str) -> bool:
        meaning = self.kind.meaning or self.kind.parse
        return text == self.default or bool(self.default and meaning(text) == meaning(self.default))


_NOT_IPVS = ("iptables", "nftables")

FLAGS = {
    "proxy-mode": Flag("mode", TEXT, "iptables", "mode"),
    "cluster-cidr": Flag("clusterCIDR", TEXT, setting="clusterCidr"),
    "healthz-bind-address": Flag("healthzBindAddress", TEXT, setting="healthAddress"),
    "metrics-bind-address": Flag("metricsBindAddress", TEXT, setting="metricsAddress"),
    "nodeport-addresses": Flag("nodePortAddresses", _LIST, setting="nodePortAddresses"),
    "feature-gates": Flag("featureGates", Kind(_gates), setting="featureGates"),
    "masquerade-all": Flag(
        "iptables.masqueradeAll", SWITCH, "false", "masqueradeAll", in_nftables="nftables.masqueradeAll"
    ),
    "iptables-sync-period": Flag(
        "iptables.syncPeriod", PERIOD, "30s", "syncPeriod", _NOT_IPVS, in_nftables="nftables.syncPeriod"
    ),
    "iptables-min-sync-period": Flag(
        "iptables.minSyncPeriod", DURATION, "1s", "minSyncPeriod", _NOT_IPVS, in_nftables="nftables.minSyncPeriod"
    ),
    "ipvs-sync-period": Flag("ipvs.syncPeriod", PERIOD, "30s", "syncPeriod", _IPVS),
    # Its default is 0s in the file, and 1s as a flag in newer releases. So whatever is written is carried.
    "ipvs-min-sync-period": Flag("ipvs.minSyncPeriod", DURATION, "", "minSyncPeriod", _IPVS, zero_is_unset=False),
    "ipvs-scheduler": Flag("ipvs.scheduler", TEXT, "rr", "ipvsScheduler", _IPVS),
    "ipvs-strict-arp": Flag("ipvs.strictARP", SWITCH, "false", "strictArp", _IPVS),
    "conntrack-max-per-core": Flag(
        "conntrack.maxPerCore", _number(0), "32768", "conntrackMaxPerCore", zero_is_unset=False
    ),
    "conntrack-min": Flag("conntrack.min", _number(0), "131072", "conntrackMin", zero_is_unset=False),
    "conntrack-tcp-timeout-established": Flag("conntrack.tcpEstablishedTimeout", DURATION, "24h", zero_is_unset=False),
    "conntrack-tcp-timeout-close-wait": Flag("conntrack.tcpCloseWaitTimeout", DURATION, "1h", zero_is_unset=False),
    "conntrack-tcp-be-liberal": Flag("conntrack.tcpBeLiberal", SWITCH, "false", since=(1, 29)),
    "conntrack-udp-timeout": Flag("conntrack.udpTimeout", DURATION, "0s", since=(1, 29)),
    "conntrack-udp-timeout-stream": Flag("conntrack.udpStreamTimeout", DURATION, "0s", since=(1, 29)),
    "iptables-localhost-nodeports": Flag(
        "iptables.localhostNodePorts", SWITCH, "true", modes=("iptables",), zero_is_unset=False
    ),
    "iptables-masquerade-bit": Flag(
        "iptables.masqueradeBit", _number(0, 31), "14", modes=("iptables", "ipvs"), zero_is_unset=False
    ),
    "ipvs-exclude-cidrs": Flag("ipvs.excludeCIDRs", _RANGES, modes=_IPVS),
    "ipvs-tcp-timeout": Flag("ipvs.tcpTimeout", DURATION, "0s", modes=_IPVS),
    "ipvs-tcpfin-timeout": Flag("ipvs.tcpFinTimeout", DURATION, "0s", modes=_IPVS),
    "ipvs-udp-timeout": Flag("ipvs.udpTimeout", DURATION, "0s", modes=_IPVS),
    "detect-local-mode": Flag(
        "detectLocalMode", _one_of("ClusterCIDR", "NodeCIDR", "BridgeInterface", "InterfaceNamePrefix"), "ClusterCIDR"
    ),
    "pod-bridge-interface": Flag("detectLocal.bridgeInterface", _INTERFACE),
    "pod-interface-name-prefix": Flag("detectLocal.interfaceNamePrefix", _INTERFACE),
    "config-sync-period": Flag("configSyncPeriod", PERIOD, "15m"),
    "kube-api-qps": Flag("clientConnection.qps", Kind(_rate), "5"),
    "kube-api-burst": Flag("clientConnection.burst", _number(1), "10"),
    "kube-api-content-type": Flag("clientConnection.contentType", _one_of(*_CONTENT_TYPES), _CONTENT_TYPES[0]),
    "bind-address-hard-fail": Flag("bindAddressHardFail", SWITCH, "false"),
    "oom-score-adj": Flag("oomScoreAdj", _number(-1000, 1000), "-999", zero_is_unset=False),
    "profiling": Flag("enableProfiling", SWITCH, "false"),
    "show-hidden-metrics-for-version": Flag(
        "showHiddenMetricsForVersion", _matching(r"1\.[0-9]{1,3}", "a minor version", 'Write one such as "1.33".')
    ),
    "v": Flag("logging.verbosity", _number(0, 100), "0"),
    "logging-format": Flag("logging.format", _one_of("text", "json"), "text", since=(1, 28)),
    "log-flush-frequency": Flag("logging.flushFrequency", PERIOD, "5s"),
}
# The flag that each way of telling pods' traffic needs beside it.
DETECTED_BY = {"BridgeInterface": "pod-bridge-interface", "InterfaceNamePrefix": "pod-interface-name-prefix"}
# They name the node, its IP family and the API server, which follow from the pod and from other settings.
OWN_FLAGS = ("hostname-override", "kubeconfig", "master", "bind-address", "config")


def text_of(value: object) -> str:
    """A setting's or a field's value as a flag takes it."""
    if isinstance(value, Mapping):
        return ",".join(f"{key}={text_of(value[key])}" for key in sorted(value, key=str))
    # Not its subclasses: an address is a named tuple that prints itself.
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return ",".join(map(text_of, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def check_extra(flags: dict[str, str]) -> dict[str, str]:
    for name, text in flags.items():
        if name in OWN_FLAGS:
            raise ValueError(f"{name} is written by Eyewall, for each node and from `apiserver`. Remove it.")
        if not (flag := FLAGS.get(name)):
            raise ValueError(
                f"{show(name)} is no flag that Eyewall can check, and kube-proxy exits on one that it does not know. "
                "Write a name from docs/kubeadm.md, without dashes in front."
            )
        if flag.setting:
            raise ValueError(f"{name} has a setting of its own. Set kubeProxy.{flag.setting}.")
        try:
            flag.kind.parse(text)
        except ValueError as refusal:
            raise ValueError(f"{name}: {refusal}") from None
    return flags
