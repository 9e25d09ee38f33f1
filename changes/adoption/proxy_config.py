"""Reads a running kube-proxy's configuration file, or its flags, into settings."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from eyewall.changes.adoption import containers
from eyewall.changes.adoption.carried import Carried, checked
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.config import addresses, constants, kubeadm, proxy_flags
from eyewall.config.names import UPSTREAM
from eyewall.config.pods.flags import FLAGS as EXTRA_ARGS
from eyewall.config.proxy_flags import FLAGS, Flag

_MOST_VALUES = 5000
# Beside `--config`, kube-proxy ignores every other flag in `FLAGS`.
_LOGGING = ("v", "logging-format", "log-flush-frequency")
_FIELDS = {field for flag in FLAGS.values() for field in (flag.field, flag.in_nftables) if field}
# Read one by one below, or without effect since the userspace proxy was removed.
_OTHER_FIELDS = ("bindAddress", "hostnameOverride", "clientConnection.kubeconfig", "portRange", "udpIdleTimeout")
_ZEROS: tuple[object, ...] = (None, "", "0", "0s", 0, [], {})


def source_of(daemon_set: Json) -> containers.Source | None:
    """The ConfigMap that the pods get their `--config` from."""
    file = containers.flags_of(containers.main_container(daemon_set)).get("config")
    return containers.source_of(daemon_set, file) if file else None


def server_of(config_map: Json | None) -> str | None:
    """The API server's URL in kubeadm's ConfigMap."""
    with contextlib.suppress(ValueError, LookupError, TypeError):
        kubeconfig = load(dig(config_map, "data", kubeadm.PROXY_KUBECONFIG_KEY) or "")
        return str(kubeconfig["clusters"][0]["cluster"]["server"])
    return None


def pod_ranges(daemon_set: Json, config_map: Json | None) -> list[str]:
    return ranges_in(flags_in_force(daemon_set, config_map)[0] or {})


def read(daemon_set: Json, config_map: Json | None, pod_cidr: Sequence[str] = ()) -> Carried:
    """`config_map` is the one that `source_of` names. kube-proxy's own ranges are left out if they are `pod_cidr`."""
    flags, lost = flags_in_force(daemon_set, config_map)
    if flags is None:
        return Carried({}, lost)
    mode = flags.get("proxy-mode", "iptables")
    settings: dict[str, object] = {"kubeProxy.mode": mode}
    extra = {}
    for name, text in flags.items():
        flag = FLAGS[name]
        try:
            if mode not in flag.modes or flag.is_default(text) or _is_unused_interface(name, flags):
                continue
            value = flag.kind.parse(text)
        except ValueError:
            lost.append(f"the value of --{name}, or of {flag.field_in(mode)}")
            continue
        if flag.setting:
            settings[f"kubeProxy.{flag.setting}"] = value
        else:
            extra[name] = text
    ranges = ranges_in(flags)
    by_ranges = flags.get("detect-local-mode", "ClusterCIDR") == "ClusterCIDR"
    is_pod_cidr = bool(ranges) and set(ranges) == set(pod_cidr)
    settings |= {
        "kubeProxy.clusterCidr": ranges if by_ranges and not is_pod_cidr else None,
        "kubeProxy.healthAddress": _listener(flags["healthz-bind-address"], constants.NODE_HEALTH_PORT),
        # Never left out: our own default follows the naming, and can open them to the network.
        "kubeProxy.metricsAddress": _listener(flags["metrics-bind-address"], UPSTREAM.kube_proxy.metrics_port),
        "kubeProxy.extraFlags": extra,
    }
    if settings["kubeProxy.healthAddress"] in ("0.0.0.0", "::"):
        del settings["kubeProxy.healthAddress"]
    return checked(settings, lost)


def ranges_in(flags: dict[str, str]) -> list[str]:
    return [each.strip() for each in flags.get("cluster-cidr", "").split(",") if each.strip()]


def _is_unused_interface(name: str, flags: dict[str, str]) -> bool:
    needed = proxy_flags.DETECTED_BY.get(flags.get("detect-local-mode", ""))
    return name in proxy_flags.DETECTED_BY.values() and name != needed


def _listener(address: str, usual_port: int) -> str:
    with contextlib.suppress(ValueError):
        host, port = addresses.split_host_port(address)
        return str(addresses.Server(host or "0.0.0.0", None if port == usual_port else port))
    return address


def flags_in_force(daemon_set: Json, config_map: Json | None) -> tuple[dict[str, str] | None, list[str]]:
    """Its options by their names in `FLAGS`, or None if they cannot be read. Then what those do not cover."""
    container = containers.main_container(daemon_set)
    if not (container.get("command") or ["kube-proxy"])[0].endswith("kube-proxy"):
        return None, ["kube-proxy's options, since another program starts it"]
    given = containers.flags_of(container)
    known = (*FLAGS, *proxy_flags.OWN_FLAGS, *EXTRA_ARGS["kubeProxy"])
    lost = [f"the flag --{_named(name)}" for name in given if name not in known]
    node, family = given.get("hostname-override"), given.get("bind-address")
    flags = {name: text for name, text in given.items() if name in FLAGS}
    if "config" in given:
        source = source_of(daemon_set)
        try:
            file = load((dig(config_map, "data", source.key) if source else None) or "")
        except ValueError:
            return None, ["kube-proxy's configuration file, which cannot be read from a ConfigMap"]
        flags = _flags_in(file) | {name: flags[name] for name in _LOGGING if name in flags}
        lost += (f"the field {_named(field)}" for field in _fields_without_a_flag(file))
        node, family = node or file.get("hostnameOverride"), file.get("bindAddress")
    else:
        lost += (f"an empty --{name}" for name, text in flags.items() if not text and name.endswith("bind-address"))
    if node and not str(node).startswith("$("):
        lost.append("one hostnameOverride for all nodes")
    if family not in (None, "", "0.0.0.0", "::"):
        lost.append("a bindAddress that names one address")
    by_default = {"healthz-bind-address": "0.0.0.0", "metrics-bind-address": "127.0.0.1"}
    if family == "::" and "config" in given:
        by_default["metrics-bind-address"] = "::1"
    return by_default | {name: text for name, text in flags.items() if text}, lost


def load(text: str) -> Json:
    """A small YAML mapping, as Kubernetes reads one. Raises ValueError."""
    try:
        for count, event in enumerate(yaml.parse(text, yaml.SafeLoader)):
            if count > _MOST_VALUES or isinstance(event, yaml.AliasEvent):
                raise ValueError("too large, or with aliases")
        found = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError) as failure:
        raise ValueError("not YAML") from failure
    if not isinstance(found, dict):
        raise ValueError("not a mapping")
    return found


def _flags_in(file: Json) -> dict[str, str]:
    mode = str(file.get("mode") or "iptables")
    found = {name: dig(file, *flag.field_in(mode).split(".")) for name, flag in FLAGS.items()}
    if mode == "ipvs":
        # The file's default, which is not the flag's.
        found["ipvs-min-sync-period"] = found["ipvs-min-sync-period"] or "0s"
    if type(nanoseconds := found["log-flush-frequency"]) is int:
        found["log-flush-frequency"] = nanoseconds and f"{nanoseconds / 1e9:g}s"
    return {name: proxy_flags.text_of(value) for name, value in found.items() if _is_set(FLAGS[name], value)}


def _is_set(flag: Flag, value: object) -> bool:
    return value not in _ZEROS if flag.zero_is_unset else value is not None


def _fields_without_a_flag(file: Json) -> Iterator[str]:
    is_nftables = file.get("mode") == "nftables"
    for field, value in _leaves(file):
        if field == "nftables.masqueradeBit":
            if is_nftables and value is not None and str(value) != FLAGS["iptables-masquerade-bit"].default:
                yield field
        elif value not in _ZEROS and field not in (*_FIELDS, *_OTHER_FIELDS, "apiVersion", "kind"):
            yield field
    if any(file.get(key) != value for key, value in kubeadm.PROXY_CONFIG_TYPE):
        yield "apiVersion"


def _leaves(group: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in group.items():
        if isinstance(value, dict) and f"{prefix}{key}" not in _FIELDS:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _named(word: str) -> str:
    return word if re.fullmatch(r"[-\w.]{1,80}", word, re.ASCII) else "with an unusual name"
