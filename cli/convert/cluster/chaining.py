"""CNI chaining, the ip-masq-agent and the restart of unmanaged pods, after the plain copies of their keys.

What a setting cannot say exactly is taken out of the draft, and so left to `extraConfig`.
"""

import contextlib

from eyewall.changes.adoption import ip_masq, portmap
from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.cilium import LiveCilium
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome
from eyewall.cluster import ownership
from eyewall.config import chaining_modes, cilium_keys, unmanaged_pods
from eyewall.config.chaining import PORTMAP_IMAGE
from eyewall.config.chaining_modes import MODE, MODE_KEY
from eyewall.config.cilium_options.chaining import EVERY_POD, INTERVAL_KEY, SELECTOR_KEY
from eyewall.config.ip_masq import CONFIG_MAP

_TARGET_KEY, _PATH_KEY = "cni-chaining-target", "ip-masq-agent-config-path"
_USUAL_PATH = "/etc/config/ip-masq-agent"
_SWITCHES = {"externalRouting": "cni-external-routing", "routeMtu": "enable-route-mtu-for-cni-chaining"}


def convert(conversion: Conversion, cilium: LiveCilium) -> None:
    for step in (_chaining, _aws_rules, _ip_masq_agent, _unmanaged_pods):
        step(conversion, cilium)


def _leave_out(conversion: Conversion, setting: str) -> None:
    conversion.draft.entries.pop(tuple(setting.split(".")), None)


def _chaining(conversion: Conversion, cilium: LiveCilium) -> None:
    mode, target = cilium.value(MODE_KEY, "none"), cilium.value(_TARGET_KEY)
    for name, key in _SWITCHES.items():
        _leave_out(conversion, f"cilium.chaining.{name}")
        if cilium.is_on(key):
            conversion.set(f"cilium.chaining.{name}", True, cilium.source(key))
    if mode == "portmap" and (image := portmap.image_of(cilium.agents)):
        conversion.set(PORTMAP_IMAGE, image, live.title(cilium.agents))
    if chaining_modes.follows_another_cni(mode):
        has_a_network = mode in ("aws-cni", "flannel") or (mode == "generic-veth" and bool(target))
        # The chart turns this off in a chain, so where it is on, someone chose each key.
        is_typed = has_a_network and not cilium.is_on("enable-local-node-route", "true")
    else:
        is_typed = not target
    if not is_typed or not chaining_modes.is_chained(mode):
        _leave_out(conversion, MODE)
        _leave_out(conversion, "cilium.chaining.target")
    if not is_typed:
        # At once, since it decides which ranges may overlap.
        conversion.set(("cilium", "extraConfig", MODE_KEY), mode, cilium.source(MODE_KEY))
    elif chaining_modes.follows_another_cni(mode):
        _leave_out(conversion, "cilium.cniExclusive")


def _aws_rules(conversion: Conversion, cilium: LiveCilium) -> None:
    """The chart has this hook on every cluster, and it matters only on AWS."""
    hook = dig(live.main_container(cilium.agents), "lifecycle", "postStart", "exec", "command") or ()
    on_aws = any(str(dig(node, "spec", "providerID")).startswith("aws://") for node in conversion.found.nodes)
    if "AWS-" in " ".join(hook) and (on_aws or ownership.is_ours(cilium.agents)):
        conversion.set("cilium.removeAwsRules", True, live.title(cilium.agents))


def _ip_masq_agent(conversion: Conversion, cilium: LiveCilium) -> None:
    _leave_out(conversion, f"{ip_masq.GROUP}.enable")
    has_usual_file = ip_masq.is_mounted(cilium.agents) and cilium.value(_PATH_KEY, _USUAL_PATH) == _USUAL_PATH
    if not (cilium.is_on("enable-ip-masq-agent") and has_usual_file):
        return
    source = f"ConfigMap {CONFIG_MAP}"
    conversion.set(f"{ip_masq.GROUP}.enable", True, cilium.source("enable-ip-masq-agent"))
    try:
        for name, data in ip_masq.read(conversion.found.data(CONFIG_MAP, conversion.found.cilium_namespace)).items():
            conversion.set(f"{ip_masq.GROUP}.{name}", data, source)
    except ValueError:
        conversion.report(Outcome.REFUSED, source, "Cilium cannot read it either, so the agents' ranges are unknown")


def _unmanaged_pods(conversion: Conversion, cilium: LiveCilium) -> None:
    interval, source = cilium.value(INTERVAL_KEY, "15"), cilium.source(INTERVAL_KEY)
    is_duration = not interval.isdigit()
    seconds = (cilium_keys.nanoseconds(interval) or 0) / 10**9 if is_duration else float(interval)
    if seconds == 0:
        conversion.set("cilium.unmanagedPods.restart", False, source)
        return
    if seconds.is_integer() and seconds != unmanaged_pods.DEFAULT_INTERVAL_SECONDS and seconds <= 86400:
        conversion.set("cilium.unmanagedPods.intervalSeconds", int(seconds), source)
    selector = cilium.value(SELECTOR_KEY, unmanaged_pods.DEFAULT_SELECTOR) or EVERY_POD
    if selector != unmanaged_pods.DEFAULT_SELECTOR:
        with contextlib.suppress(ValueError):
            chosen = unmanaged_pods.parse_selector(selector)
            conversion.set("cilium.unmanagedPods.selector", chosen, cilium.source(SELECTOR_KEY))
