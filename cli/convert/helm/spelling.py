"""Finds the name that was meant by one which the chart does not read."""

import difflib
import functools

from eyewall.cli.convert.helm import defaults
from eyewall.cli.convert.values import KeyPath

# Names that charts before 1.16 took, with today's.
RENAMED = {
    "containerRuntime": "",
    "enableCnpStatusUpdates": "",
    "enableK8sEventHandover": "",
    "endpointStatus": "",
    "hostServices": "socketLB",
    "ipam.operator.clusterPoolIPv4PodCIDR": "ipam.operator.clusterPoolIPv4PodCIDRList",
    "ipam.operator.clusterPoolIPv6PodCIDR": "ipam.operator.clusterPoolIPv6PodCIDRList",
    "masquerade": "enableIPv4Masquerade",
    "nativeRoutingCIDR": "ipv4NativeRoutingCIDR",
    "proxy": "envoy",
    "remoteNodeIdentity": "",
    "tunnel": "routingMode and tunnelProtocol",
}


def removed(keys: KeyPath) -> str:
    """Say what became of a name that only older charts had. Empty for any other."""
    for size in range(1, len(keys) + 1):
        if (new := RENAMED.get(".".join(keys[:size]))) is not None:
            return "it was removed before 1.16" + (f", in favour of {new}" if new else "")
    return ""


def advice(keys: KeyPath) -> str:
    path = ".".join(keys)
    if keys != (nested := tuple(path.split("."))) and nested in defaults.every_path():
        return "write it as nested keys, without dots"
    if keys in defaults.sections():
        has_switch = (*keys, "enabled") in defaults.every_path()
        return f"did you mean {path}.enabled?" if has_switch else "it must be a mapping"
    name = _respelt(keys, 0.8) or _moved(keys) or _respelt(keys, 0.6)
    return f"did you mean {name}?" if name else ""


def is_a_slip(keys: KeyPath) -> bool:
    """Whether the path is so near one of the chart's that it can hardly be another chart's."""
    is_dotted = tuple(".".join(keys).split(".")) in defaults.every_path()
    return is_dotted or bool(_respelt(keys, 0.8) or (len(keys) == 1 and _moved(keys)))


@functools.cache
def _names_below() -> dict[KeyPath, dict[str, str]]:
    """Each section's names, by their lower-case spelling."""
    sections: dict[KeyPath, dict[str, str]] = {}
    for keys in sorted(defaults.every_path()):
        for depth, name in enumerate(keys):
            sections.setdefault(keys[:depth], {})[name.lower()] = name
    return sections


def _respelt(keys: KeyPath, cutoff: float) -> str | None:
    """Put the nearest of the chart's names at each level in the place of one that it does not have."""
    found: KeyPath = ()
    for key in keys:
        names = _names_below().get(found)
        if names is None or found in defaults.open_mappings():
            found += (key,)
        elif close := difflib.get_close_matches(key.lower(), names, n=1, cutoff=cutoff):
            found += (names[close[0]],)
        else:
            return None
    return ".".join(found) if found != keys and found not in defaults.sections() else None


def _moved(keys: KeyPath) -> str | None:
    """Find the right name in another section."""
    tail = tuple(key.lower() for key in (keys[-2:] if keys[-1] == "enabled" else keys[-1:]))
    namesakes = [known for known in _paths_by_last_name().get(tail[-1], ()) if _ends_with(known, tail)]
    places = [".".join(known) for known in namesakes if known[0] in keys or keys[0] in known or len(keys) == 1]
    return next(iter(difflib.get_close_matches(".".join(keys), places, n=1, cutoff=0.5)), None)


def _ends_with(keys: KeyPath, tail: KeyPath) -> bool:
    return tuple(key.lower() for key in keys[-len(tail) :]) == tail


@functools.cache
def _paths_by_last_name() -> dict[str, list[KeyPath]]:
    paths: dict[str, list[KeyPath]] = {}
    for keys in sorted(defaults.every_path()):
        paths.setdefault(keys[-1].lower(), []).append(keys)
    return paths
