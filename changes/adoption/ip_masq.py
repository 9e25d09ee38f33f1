"""Reads the file of a running ip-masq-agent, and says what a takeover would do to it."""

import ipaddress
from collections.abc import Iterator, Mapping
from typing import Any

from eyewall.changes.adoption import proxy_config
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.install import Install, pod_of
from eyewall.changes.facts import Json
from eyewall.config import cilium_keys, ip_masq
from eyewall.config.ip_masq import IpMasqAgent
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show

GROUP = "cilium.ipMasqAgent"
# The file's keys, which Cilium reads in any case, with their settings.
SETTINGS = {
    "nonmasqueradecidrs": "nonMasqueradeCidrs",
    "masqlinklocal": "masqueradeLinkLocal",
    "masqlinklocalipv6": "masqueradeLinkLocalIpv6",
}
_RANGES = "nonMasqueradeCidrs"


def is_mounted(agents: Json | None) -> bool:
    """Whether the agents read the usual key of the usual ConfigMap."""
    for volume in pod_of(agents).get("volumes") or ():
        if volume["name"] == dig(volume, "configMap", "name") == ip_masq.CONFIG_MAP:
            return all(item["key"] == ip_masq.CONFIG_KEY for item in volume["configMap"].get("items", ()))
    return False


def settings_of(content: Mapping[Any, object]) -> dict[str, object]:
    """For a file that exists. Raises ValueError for one that Cilium cannot read."""
    found = {SETTINGS[name]: data for key, data in content.items() if (name := str(key).lower()) in SETTINGS}
    listed = found.pop(_RANGES, None) or []
    is_typed = isinstance(listed, list) and all(isinstance(each, bool | None) for each in found.values())
    if not (is_typed and isinstance(listed, list) and all(isinstance(each, str) and "/" in each for each in listed)):
        raise ValueError
    # Cilium drops a range's host bits.
    ranges = [ipaddress.ip_network(each, strict=False) for each in listed]
    switches: dict[str, object] = {name: True for name, is_on in found.items() if is_on}
    return switches if set(ranges) == set(ip_masq.DEFAULT_RANGES) else {_RANGES: list(map(str, ranges)), **switches}


def read(data: Mapping[str, str]) -> dict[str, object]:
    """`data` is the ConfigMap's. Without a file, or with an empty one, Cilium has its defaults."""
    text = data.get(ip_masq.CONFIG_KEY)
    return settings_of(proxy_config.load(text)) if text else {}


def check(install: Install, config: ClusterSettings) -> Iterator[Problem]:
    """The chart's agents reload the ConfigMap as soon as it is written, so a takeover must leave its meaning alone."""
    is_on = install.settings.get("enable-ip-masq-agent", "").strip() in cilium_keys.TRUE_WORDS
    if not (install.is_from_the_chart and is_on and is_mounted(install.agents)):
        return
    wanted, later = config.cilium.ip_masq_agent, "A later update can change it, one node first."
    if not wanted.enable:
        yield error(
            f"{GROUP}.enable",
            f"is not true, but the running agents leave some destinations unmasqueraded. Set it to true for the "
            f"takeover. {later}",
        )
        return
    try:
        settings = read(dig(install.find("ConfigMap", ip_masq.CONFIG_MAP), "data") or {})
    except ValueError:
        yield error(
            GROUP,
            f"cannot be compared with ConfigMap {ip_masq.CONFIG_MAP}, which Cilium cannot read either, so nobody knows "
            "which ranges the agents hold. Mend that ConfigMap first.",
        )
        return
    live = IpMasqAgent.model_validate(settings)
    for name in SETTINGS.values():
        before, after = (set(each.ranges) if name == _RANGES else each.setting(name).value for each in (live, wanted))
        if before != after:
            fix = f"Set it to {show(settings[name])}" if name in settings else "Leave it out"
            yield error(
                f"{GROUP}.{name}",
                f"differs from ConfigMap {ip_masq.CONFIG_MAP}, which every running agent would reload at once. {fix} "
                f"for the takeover. {later}",
            )
