"""Cilium's typed settings, from what its agent and operator run with."""

import typing
from typing import NamedTuple

from eyewall.changes.adoption import agent_settings, features
from eyewall.changes.adoption.agent_settings import Effective
from eyewall.changes.adoption.containers import words_of
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.implied_keys import IDLE
from eyewall.changes.adoption.install import Install
from eyewall.changes.facts import Json
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome, as_text
from eyewall.config import base, constants, versions
from eyewall.config.cilium_options import envoy
from eyewall.config.cilium_options.option import Option
from eyewall.config.cilium_options.table import OPTIONS
from eyewall.config.model import ClusterSettings
from eyewall.config.names import NAMINGS, UPSTREAM

_SETTING_TYPES = {path: field.annotation for path, field in base.walk(ClusterSettings)}
_ZERO_IS_AUTOMATIC = ("mtu", "tunnel-port", "k8s-client-qps")


class LiveCilium(NamedTuple):
    agents: Json
    config_map: str
    data: dict[str, str]
    settings: Effective

    def value(self, key: str, if_unknown: str = "") -> str:
        """Empty for a key that has no effect."""
        value = self.settings.values["agent"].get(key, self.settings.values["operator"].get(key, if_unknown))
        return "" if value == IDLE else value

    def text(self, key: str) -> str | None:
        """The key as it is written. The agent's spelling wins over the operator's."""
        return self.settings.written["agent"].get(key, self.settings.written["operator"].get(key))

    def is_on(self, key: str, if_unknown: str = "false") -> bool:
        return self.value(key, if_unknown) == "true"

    def source(self, key: str) -> str:
        return f"Cilium's key {key}"

    @property
    def families(self) -> list[int]:
        return [family for family in (4, 6) if self.is_on(f"enable-ipv{family}", "true")] or [4]


def convert(conversion: Conversion) -> LiveCilium | None:
    found = conversion.found
    agents = found.of_cilium("DaemonSet", UPSTREAM.cilium.daemon_set)
    if agents is None:
        return None
    conversion.set("networking", "cilium", live.title(agents))
    _refuse_what_cannot_be_carried(conversion)
    naming = live.naming_of(agents, {naming: names.cilium.agent_selector for naming, names in NAMINGS.items()})
    if naming is None:
        reason = "it is neither the chart's nor Typhoon's, and a selector cannot change"
        conversion.report(Outcome.REFUSED, f"the selector of {live.title(agents)}", reason)
    conversion.set("naming", naming or "upstream", f"the selector of {live.title(agents)}")
    names = NAMINGS[naming or "upstream"].cilium
    data, operator = found.data(names.config_map, found.cilium_namespace), found.of_cilium("Deployment", names.operator)
    if not data:
        conversion.report(
            Outcome.REFUSED, f"ConfigMap {names.config_map}", "it is missing, so the settings are unknown"
        )
    settings = agent_settings.effective(
        data,
        _pin_version(conversion, agents),
        agent=live.main_container(agents),
        operator=live.main_container(operator) if operator else None,
    )
    cilium = LiveCilium(agents, names.config_map, data, settings)
    conversion.draft.families = cilium.families
    for option in OPTIONS:
        if option.copies_its_setting:
            _copy(conversion, cilium, option)
    for step in (_services, _masquerade, _features, _host):
        step(conversion, cilium)
    return cilium


def _refuse_what_cannot_be_carried(conversion: Conversion) -> None:
    found, namespace = conversion.found, conversion.found.cilium_namespace
    if namespace != constants.NAMESPACE:
        reason = f"Eyewall runs it in {constants.NAMESPACE}, and an object cannot move between namespaces"
        conversion.report(Outcome.REFUSED, f"Cilium in the namespace {namespace}", reason)
    install = found.install or Install([each for each in found.objects if each["metadata"]["namespace"] == namespace])
    for feature in features.unsupported(install):
        reason = f"Eyewall cannot carry it ({feature.evidence}; the chart's {feature.chart_value})"
        conversion.report(Outcome.REFUSED, feature.name, reason)


def _pin_version(conversion: Conversion, agents: Json) -> versions.Version:
    release, labels = conversion.found.release, agents["metadata"].get("labels", {})
    named = (
        versions.version_in_tag(live.main_container(agents)["image"]),
        versions.leading_version(conversion.recorded("cilium.version")),
        versions.leading_version(release.chart_version) if release else None,
        versions.leading_version(labels.get("helm.sh/chart", "").removeprefix("cilium-")),
    )
    # A builder's own numbering can look like a release.
    running = next((each for each in named if each and each.major == 1), None)
    if running and running.series not in versions.CILIUM_SERIES:
        reason = f"Eyewall runs {', '.join(versions.CILIUM_SERIES)}. Move to one of those first"
        conversion.report(Outcome.REFUSED, f"Cilium {running}", reason)
    return conversion.draft.pin_cilium(running and str(running))


def _copy(conversion: Conversion, cilium: LiveCilium, option: Option) -> None:
    """For a setting whose value is the key's."""
    kind, value = _SETTING_TYPES[option.name], cilium.value(option.key, option.agent_default or "")
    data: object = value.removesuffix(".0")
    is_unwritten = cilium.text(option.key) is None and not option.write_default
    # The chart writes these keys even with the value that the agent has without them.
    is_usual = option in envoy.OPTIONS and value in map(as_text, option.chart.values())
    is_left_to_cilium = is_unwritten or is_usual or (data == "0" and option.key in _ZERO_IS_AUTOMATIC)
    if kind is bool or (kind == bool | None and not is_left_to_cilium):
        data = value == "true"
    elif is_left_to_cilium or not value:
        return
    elif typing.get_origin(kind) is tuple:
        data = value.split()
    elif option.key == "k8s-client-qps" and "." in str(data):
        # The setting takes whole numbers, so this one is left to `extraConfig`.
        return
    conversion.set(option.name, data, cilium.source(option.key))


def _services(conversion: Conversion, cilium: LiveCilium) -> None:
    partly = "hybrid" if cilium.is_on("bpf-lb-sock") or cilium.is_on("enable-node-port") else "off"
    mode = "full" if cilium.is_on("kube-proxy-replacement") else partly
    conversion.set("cilium.kubeProxyReplacement", mode, cilium.source("kube-proxy-replacement"))
    if urls := cilium.value("k8s-api-server-urls"):
        conversion.set("cilium.apiServerUrls", urls.split(), cilium.source("k8s-api-server-urls"))
    # Without its own setting, the burst follows the rate.
    burst, rate = cilium.value("k8s-client-burst"), conversion.draft.get("cilium.apiClientQps")
    follows = str(rate).isdigit() and burst == str(2 * int(str(rate)))
    if burst not in ("", "0") and not follows and (rate or cilium.text("k8s-client-burst")):
        conversion.set("cilium.apiClientBurst", burst, cilium.source("k8s-client-burst"))


def _masquerade(conversion: Conversion, cilium: LiveCilium) -> None:
    families = [family for family in cilium.families if cilium.is_on(f"enable-ipv{family}-masquerade", "true")]
    # IPv6 cannot be masqueraded without IPv4, where there is IPv4.
    is_on = cilium.families[0] in families
    mode = "off" if not is_on else "bpf" if cilium.is_on("enable-bpf-masquerade") else "iptables"
    conversion.set("cilium.masquerade", mode, cilium.source("enable-bpf-masquerade"))
    conversion.set("cilium.masqueradeIpv6", is_on and 6 in families, cilium.source("enable-ipv6-masquerade"))
    keys = [f"ipv{family}-native-routing-cidr" for family in cilium.families]
    if routed := [cilium.value(key) for key in keys if cilium.value(key)]:
        conversion.set("cilium.nativeRoutingCidr", routed, cilium.source(keys[0]))


def _features(conversion: Conversion, cilium: LiveCilium) -> None:
    found = conversion.found
    if cilium.is_on("enable-wireguard"):
        conversion.set("cilium.encryption", "wireguard", cilium.source("enable-wireguard"))
    if cilium.is_on("enable-l2-announcements"):
        source, comment = cilium.source("enable-l2-announcements"), "your own policies stay in force"
        conversion.set("cilium.l2Announcements.policy", False, source, comment)
    if cilium.is_on("enable-hubble"):
        # A metric's options may hold commas, so only spaces part them.
        metrics = (cilium.text("hubble-metrics") or "").split() if cilium.value("hubble-metrics-server") else []
        conversion.set("cilium.hubble.metrics", metrics, cilium.source("hubble-metrics"))
    if relay := found.of_cilium("Deployment", UPSTREAM.hubble.relay):
        conversion.set("cilium.hubble.relay.enable", True, live.title(relay))
    init_containers = live.pod_of(cilium.agents).get("initContainers", [])
    switches = {
        "envoy.daemonSet": bool(found.of_cilium("DaemonSet", UPSTREAM.envoy.name)),
        "policySecrets": cilium.is_on("enable-policy-secrets-sync"),
        "nodeConfigs": any("build-config" in " ".join(words_of(each)) for each in init_containers),
    }
    for name, is_on in switches.items():
        if is_on or conversion.draft.get("naming") == "upstream":
            conversion.set(f"cilium.{name}", is_on, f"Cilium's {name}")


def _host(conversion: Conversion, cilium: LiveCilium) -> None:
    agents, source = cilium.agents, live.title(cilium.agents)
    security = live.main_container(agents).get("securityContext", {})
    conversion.set("cilium.privileged", bool(security.get("privileged")), source)
    if not security.get("privileged"):
        granted = " ".join(dig(security, "capabilities", "add") or ())
        conversion.set("cilium.loadKernelModules", "SYS_MODULE" in granted, source)
    steps = {container["name"] for container in live.pod_of(agents).get("initContainers", [])}
    conversion.set("cilium.mountCgroup", "mount-cgroup" in steps, source)
    conversion.set("cilium.sysctlFix", "apply-sysctl-overwrites" in steps, source)
    for setting, mount in (("cniBinDir", "/host/opt/cni/bin"), ("cniConfDir", constants.CILIUM_CNI_CONF_MOUNT)):
        if folder := live.host_path(agents, mount):
            conversion.set(f"cilium.{setting}", folder, source)
