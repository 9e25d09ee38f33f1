"""The flags that `extraArgs` takes for each program.

Any other flag decides what a setting does, behind the guard's back, or stops a program that does not know it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple


class Value(NamedTuple):
    pattern: str
    example: str


# It needs no value, and takes one only after an equals sign.
SWITCH = Value("true|false", "true")
_COUNT = Value("[1-9][0-9]{0,5}", "4")
_LEVEL = Value("[0-9]{1,2}", "2")
_DURATION = Value("([1-9][0-9]{0,5}(ms|s|m|h)){1,3}", "30s")
_BY_FILE = Value(r"[-\w*]+=[0-9]{1,2}(,[-\w*]+=[0-9]{1,2})*", "main=4")
_CILIUM_LOG_OPTION = "(format=(text|text-ts|json|json-ts)|level=(debug|info|warn|error))"
_GROUP = "(flow|kvstore|envoy|datapath|policy)"
# Envoy exits on a component that it does not know. These are the long-standing ones of its core.
_ENVOY_COMPONENTS = (
    "admin|client|config|conn_handler|connection|filter|grpc|http|http2|init|main|misc|pool|router|secret|upstream"
)
_ENVOY_LEVEL = f"({_ENVOY_COMPONENTS}):(trace|debug|info|warning|error|critical|off)"
# These are keys too. They change only the log, and as flags they reach the agent or the operator alone.
_CILIUM_LOGS = {"debug": SWITCH, "log-opt": Value(f"{_CILIUM_LOG_OPTION}(,{_CILIUM_LOG_OPTION})?", "format=json")}

FLAGS: Mapping[str, Mapping[str, Value]] = {
    "cilium.agent": {
        **_CILIUM_LOGS,
        "debug-verbose": Value(f"{_GROUP}(,{_GROUP})*", "flow"),
        "log-system-load": SWITCH,
    },
    "cilium.operator": _CILIUM_LOGS,
    "cilium.envoy": {
        "component-log-level": Value(f"{_ENVOY_LEVEL}(,{_ENVOY_LEVEL})*", "http:debug"),
        "concurrency": _COUNT,
        "cpuset-threads": SWITCH,
        "disable-hot-restart": SWITCH,
        "drain-strategy": Value("gradual|immediate", "immediate"),
        "drain-time-s": _COUNT,
        "file-flush-interval-msec": _COUNT,
    },
    "cilium.hubble.relay": {
        "debug": SWITCH,
        "retry-timeout": _DURATION,
        "sort-buffer-drain-timeout": _DURATION,
        "sort-buffer-len-max": _COUNT,
    },
    "cilium.hubble.ui": {},
    "flannel": {
        "iface": Value("[-A-Za-z0-9_.]{1,15}", "eth1"),
        "ip-blackhole-route": SWITCH,
        "ip-masq-fully-random-disable": SWITCH,
        "iptables-resync": _COUNT,
        "v": _LEVEL,
        "vmodule": _BY_FILE,
    },
    "kubeProxy": {"vmodule": _BY_FILE},
    "coredns": {"quiet": SWITCH},
    "monitors.dns": {},
    "monitors.serviceMap": {},
}
# Variables of Cilium's that are not named after their key.
_OLDER_VARIABLES = {
    "CILIUM_GLOBAL_CT_MAX_ANY": "bpf-ct-global-any-max",
    "CILIUM_GLOBAL_CT_MAX_TCP": "bpf-ct-global-tcp-max",
    "CILIUM_MONITOR_AGGREGATION_LEVEL": "monitor-aggregation",
    "CILIUM_PREPEND_IPTABLES_CHAIN": "prepend-iptables-chains",
}


class Argument(NamedTuple):
    name: str
    """Without dashes. Empty for a word that belongs to no flag."""
    value: str | None
    words: tuple[str, ...]


def arguments(words: Sequence[str]) -> Iterator[Argument]:
    """Reads `--name`, `--name=value`, and `--name value` as one word or two."""
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        if not (flag := re.fullmatch(r"--?([A-Za-z][-\w.]*)(?:[= ](.*))?", word, re.DOTALL | re.ASCII)):
            yield Argument("", None, (word,))
        elif flag[2] is None and rest and not re.match("-[^0-9]", rest[-1]):
            yield Argument(flag[1], rest[-1], (word, rest.pop()))
        else:
            yield Argument(flag[1], flag[2], (word,))


def spellings(workload: str, name: str, value: str | None) -> list[tuple[str, ...]]:
    """The ways to write a flag that its program reads as meant, the usual one first."""
    # Only Go's own parser takes one dash for two.
    flags = [f"--{name}", f"-{name}"] if workload in ("flannel", "coredns") else [f"--{name}"]
    is_switch = FLAGS[workload][name] is SWITCH
    if value is None:
        return [(flag,) for flag in flags] if is_switch else []
    if workload == "cilium.envoy":
        return [] if is_switch else [(f"--{name} {value}",), (f"--{name}", value)]
    return [(f"{flag}={value}",) for flag in flags] + [(flag, value) for flag in flags if not is_switch]


def is_taken(workload: str, argument: Argument) -> bool:
    wanted = FLAGS.get(workload, {}).get(argument.name)
    return (
        wanted is not None
        and argument.words in spellings(workload, argument.name, argument.value)
        and (argument.value is None or bool(re.fullmatch(wanted.pattern, argument.value, re.ASCII)))
    )


def key_of_variable(name: str) -> str | None:
    """The key that Cilium reads from a variable of this name, if it has such a key."""
    if not name.startswith("CILIUM_"):
        return None
    return _OLDER_VARIABLES.get(name) or name.removeprefix("CILIUM_").lower().replace("_", "-")
