"""Settings that have no effect beside the others. They get a warning, since nothing is ignored in silence."""

from collections.abc import Iterator

from eyewall.config import distributions
from eyewall.config.addon import Addon
from eyewall.config.base import Settings, camel
from eyewall.config.cilium_options.table import OPTIONS
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, warning

_LEAST_CONNECTIONS = 131072
# Even 256 cores would not reach that.
_FEW_CONNECTIONS = _LEAST_CONNECTIONS // 256
# The section whose pods run each image. Python's is missing since probes run it too, and they can always be started.
_IMAGE_USERS = {
    "ciliumAgent": "cilium.agent",
    "ciliumOperator": "cilium.operator",
    "ciliumEnvoy": "cilium.envoy",
    "hubbleRelay": "cilium.hubble.relay",
    "hubbleUi": "cilium.hubble.ui",
    "hubbleUiBackend": "cilium.hubble.ui",
    "coredns": "coredns",
    "flannel": "flannel",
    "flannelCni": "flannel",
    "kubeProxy": "kubeProxy",
}
_CONTROL_PLANE_IMAGES = ("kubeApiserver", "kubeControllerManager", "kubeScheduler")


def check(config: ClusterSettings) -> Iterator[Problem]:
    if not config.uses_cilium:
        # A pinned version gets no warning, since stack files have one whichever CNI they use.
        own = _changed(config, "cilium", but=("version",))
        yield from _idle("cilium", own, f"networking is {config.networking}", "networking")
    if config.networking != "flannel":
        yield from _idle("flannel", _changed(config, "flannel"), f"networking is {config.networking}", "networking")
    for group, addon in config.groups():
        if isinstance(addon, Addon) and addon.external:
            own = _changed(config, group, but=("enable", "external", *addon.USED_WHILE_EXTERNAL))
            yield from _idle(group, own, f"{group}.external says that someone else runs it")
        elif isinstance(addon, Addon) and not addon.enable:
            own = _changed(config, group, but=("enable", *addon.USED_WHILE_EXTERNAL))
            yield from _idle(group, own, f"{group}.enable is false")
    yield from _switched_off(config)
    yield from _images(config)
    if config.kube_proxy.declared and config.kube_proxy.mode != "ipvs":
        own = _changed(config, "kubeProxy", only=("strictArp",))
        yield from _idle("kubeProxy", own, f"mode is {config.kube_proxy.mode}, and only ipvs holds Service addresses")
    if (
        config.kube_proxy.declared
        and config.kube_proxy.conntrack_min is None
        and 0 < (per_core := config.kube_proxy.conntrack_max_per_core or 0) <= _FEW_CONNECTIONS
    ):
        reason = f"{per_core} a core stays below the {_LEAST_CONNECTIONS} connections that kube-proxy always allows"
        yield from _idle("kubeProxy", ["conntrackMaxPerCore"], reason)
    # Under upstream naming, kube-proxy tolerates every taint.
    lists_taints = config.kube_proxy.declared and config.kube_proxy_naming != "upstream"
    if config.daemonset_tolerations and config.networking == "none" and not lists_taints:
        message = "has no effect, since Eyewall runs neither a CNI nor a kube-proxy that lists taints. Remove it."
        yield warning("daemonsetTolerations", message, "networking", "kubeProxy", "naming")
    if config.coredns.autoscaled:
        yield from _idle("coredns", _changed(config, "coredns", only=("replicas",)), "autoscaled is true")
    if config.coredns.cache.ttl_seconds == 0:
        yield from _idle("coredns.cache", _changed(config, "coredns.cache", but=("ttlSeconds",)), "ttlSeconds is 0")
    if not config.stages_updates:
        own = _changed(config, "rollout", only=("rollback", "soakSeconds"))
        own += ["verify"] if config.rollout.verify == "required" else []
        yield from _idle("rollout", own, "verify is off" if config.wait else "wait is false", "wait")
    if config.uses_cilium and config.cilium.model_fields_set:
        yield from _within_cilium(config)


def _switched_off(config: ClusterSettings) -> Iterator[Problem]:
    of_hubble = ["cilium.hubble.relay", "cilium.hubble.ui"] if config.uses_cilium else []
    for group in ("monitors.dns", "monitors.serviceMap", *of_hubble):
        if not config.setting(f"{group}.enable").value:
            # Karmada's settings have a warning of their own.
            yield from _idle(group, _changed(config, group, but=("enable", "karmada")), f"{group}.enable is false")


def _images(config: ClusterSettings) -> Iterator[Problem]:
    for key in _changed(config, "images"):
        if (user := _IMAGE_USERS.get(key)) and not config.declares(user):
            yield from _idle("images", [key], f"Eyewall runs no pods of {user} here", user, "networking")
        elif key in _CONTROL_PLANE_IMAGES and not config.bootstrap.enable:
            yield from _idle("images", [key], "bootstrap.enable is false", "bootstrap.enable")


def _within_cilium(config: ClusterSettings) -> Iterator[Problem]:
    cilium = config.cilium
    # The keys, whether they are idle, why, and the settings that decide it.
    rules = [
        (
            ("tunnelProtocol", "tunnelPort"),
            cilium.routing_mode == "native" and not cilium.dsr_over_geneve,
            "routingMode is native",
            (),
        ),
        (("nodeMaskSize",), 4 not in config.families, "podCidr has no IPv4 range", ("podCidr",)),
        (("nodeMaskSizeIpv6", "masqueradeIpv6"), 6 not in config.families, "podCidr has no IPv6 range", ("podCidr",)),
        (("masqueradeIpv6",), config.masquerade == "off", "masquerade is off", ()),
        (("loadKernelModules",), cilium.privileged, "a privileged agent has every capability", ()),
    ]
    changed = _changed(config, "cilium")
    for keys, idle, reason, related in rules:
        if idle:
            yield from _idle("cilium", [key for key in keys if key in changed], reason, "networking", *related)
    for option in OPTIONS:
        if option.needs and not option.needs.is_met(config) and not config.setting(option.name).is_default:
            group, _, key = option.name.rpartition(".")
            yield from _idle(group, [key], option.needs.otherwise, "networking", *option.needs.related)
    if not config.runs_envoy_daemon_set:
        own = _changed(config, "cilium.envoy", but=cilium.envoy.USED_INSIDE_THE_AGENT)
        yield from _idle("cilium.envoy", own, "Envoy has no pods of its own", "naming", "cilium.naming")
    if not cilium.hubble.enable and cilium.hubble.metrics:
        yield from _idle("cilium.hubble", _changed(config, "cilium.hubble", only=("metrics",)), "Hubble is off")
    if not (cilium.l2_announcements.enable and cilium.l2_announcements.policy):
        own = _changed(config, "cilium.l2Announcements", but=("enable", "policy"))
        yield from _idle("cilium.l2Announcements", own, "they belong to a policy that is not declared")


def _idle(group: str, keys: list[str], reason: str, *related: str) -> Iterator[Problem]:
    for key in keys:
        yield warning(f"{group}.{key}", f"has no effect, since {reason}. Remove it.", group, *related)


def _changed(
    config: ClusterSettings, group: str, *, only: tuple[str, ...] = (), but: tuple[str, ...] = ()
) -> list[str]:
    """The keys of a group whose values are neither the default nor the preset's."""
    settings: Settings = config.setting(group).value
    preset = distributions.PRESETS[config.distribution].get(group, {})
    found = {key: settings.setting(key) for key in map(camel, type(settings).model_fields)}
    keys = [key for key, setting in found.items() if not setting.is_default and setting.value != preset.get(key)]
    return [key for key in keys if key not in but and (not only or key in only)]
