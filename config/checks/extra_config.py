"""Raw keys for Cilium's ConfigMap. Cilium skips a key that it does not know, without a word."""

import difflib
from collections.abc import Iterator, Mapping

import pydantic

from eyewall.config import cilium_keys, constants, values, versions
from eyewall.config.cilium_options import config_map
from eyewall.config.cilium_options.option import Option
from eyewall.config.cilium_options.table import BY_KEY
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, errors_in, show, warning

# Keys that were removed before 1.16 and still appear in old guides, with what replaced them.
_LONG_GONE = {
    "tunnel": "Set cilium.routingMode and cilium.tunnelProtocol.",
    "masquerade": "Set cilium.masquerade.",
    "native-routing-cidr": "Set cilium.nativeRoutingCidr.",
    "enable-host-reachable-services": "Set cilium.kubeProxyReplacement.",
    "disable-cnp-status-updates": "Remove it.",
    "enable-remote-node-identity": "Remove it; it is always on.",
}
# Features that start, and then lack something that Cilium's chart would add.
_ENVOY_ROUTES = "rights, a class and a namespace for its secrets"
_NEEDS = {
    "enable-gateway-api": f"{_ENVOY_ROUTES}, which cilium.gatewayApi.enable gives you",
    "enable-ingress-controller": f"{_ENVOY_ROUTES}, which cilium.ingress.enable gives you",
    "enable-k8s-cluster-network-policy": "rights to read those policies",
    "enable-policy-secrets-sync": "rights and a namespace for its secrets, which cilium.policySecrets gives you",
    "enable-standalone-dns-proxy": "the DNS proxy's DaemonSet",
    "enable-ztunnel": "ztunnel's DaemonSet and rights",
    "external-envoy-proxy": "Envoy's DaemonSet, which cilium.envoy.daemonSet gives you",
    "mesh-auth-mutual-enabled": "a SPIRE server",
    "skip-crd-creation": "Cilium's CRDs",
}
_WIPE_STATE = ("clean-cilium-bpf-state", "clean-cilium-state")
_ENDPOINT_LOOKALIKES = ("k8s-service-host", "k8s-service-port", "k8sServiceHost", "k8sServicePort")


def check(config: ClusterSettings) -> Iterator[Problem]:
    provided = {
        "enable-gateway-api": config.cilium.gateway_api.enable,
        "enable-ingress-controller": config.cilium.ingress.enable,
        "enable-ip-masq-agent": bool(config.cilium.ip_masq_agent.enable),
        "enable-k8s-cluster-network-policy": config.cilium_naming == "upstream",
        "enable-policy-secrets-sync": config.syncs_policy_secrets,
        "external-envoy-proxy": config.runs_envoy_daemon_set,
    }
    for key, value in config.cilium.extra_config.items():
        problems = list(_against_settings(BY_KEY[key], value, config)) if key in BY_KEY else []
        problems = problems or list(_check_key(key, value, config.cilium.version))
        yield from problems
        if not errors_in(problems) and not provided.get(key):
            yield from _check_effect(key, value.strip(), config.cilium.extra_config)
    yield from _bbr(config)
    yield from _against_objects(config)


def _against_objects(config: ClusterSettings) -> Iterator[Problem]:
    raw, namespace = config.cilium.extra_config, config.names.policy_secrets.namespace
    if config.syncs_policy_secrets and (other := raw.get("policy-secrets-namespace", namespace).strip()) != namespace:
        yield error(
            "cilium.extraConfig.policy-secrets-namespace",
            f"is {show(other)}, and Cilium has rights to Secrets only in {namespace}, so policies that use one would "
            "drop their traffic. Remove it, or set cilium.policySecrets to false and grant the rights yourself.",
            "cilium.policySecrets",
            "cilium.naming",
            "naming",
        )
    try:
        if taint := raw.get("agent-not-ready-taint-key", "").strip():
            pydantic.TypeAdapter(values.LabelKey).validate_python(taint)
    except pydantic.ValidationError:
        yield error(
            "cilium.extraConfig.agent-not-ready-taint-key",
            f"is {show(taint)}, which no taint or toleration can have as its key. Write a label key, such as "
            "example.com/not-ready.",
        )


def _against_settings(option: Option, value: str, config: ClusterSettings) -> Iterator[Problem]:
    """A raw key may stand beside its typed setting, or in place of it, as long as the two do not contradict."""
    if option.raw == "refused":
        yield error(
            option.raw_name, "must match the pods' ports, mounts and rights, so it cannot be changed. Remove it."
        )
    if option.setting is None:
        return
    setting = config.setting(option.setting)
    typed = config_map.as_text(setting.value) if option.copies_its_setting else config_map.text_of(option, config)
    if _as_cilium_reads(value, typed) == _as_cilium_reads(typed, typed):
        return
    if setting.is_given and typed:
        message = f"is {show(value)}, while {option.setting} makes it {show(typed)}. Keep {option.setting} alone."
        yield error(option.raw_name, message, option.setting)
    elif option.raw == "must-agree":
        message = f"belongs to {option.setting}, whose checks {show(value)} would bypass. Set that instead."
        yield error(option.raw_name, message, option.setting)


def _as_cilium_reads(text: str, example: str) -> object:
    if example in ("true", "false") and text.strip() in (*cilium_keys.TRUE_WORDS, *cilium_keys.FALSE_WORDS):
        return text.strip() in cilium_keys.TRUE_WORDS
    return text.replace(",", " ").split()


def _check_key(key: str, value: str, version: versions.Version) -> Iterator[Problem]:
    setting, known = f"cilium.extraConfig.{key}", cilium_keys.keys_of(version.series)
    others = (
        [series for series in versions.CILIUM_SERIES if key in cilium_keys.keys_of(series)] if key not in known else []
    )
    if key in _ENDPOINT_LOOKALIKES:
        yield error(
            setting, "is not read from the ConfigMap, so pods would keep the old endpoint. Set apiserver instead."
        )
    elif key in _LONG_GONE:
        yield error(setting, f"was removed from Cilium, which would ignore it. {_LONG_GONE[key]}")
    elif others:
        yield error(
            setting,
            f"is a key of Cilium {', '.join(others)} only, and {version.series} would ignore it. Remove it, or change "
            "cilium.version.",
        )
    elif key not in known:
        nearest = difflib.get_close_matches(key, known, n=1, cutoff=0.7)
        hint = f"Did you mean {nearest[0]}?" if nearest else "Check its name."
        yield warning(setting, f"is not a known key of Cilium {version.series}, which would ignore it. {hint}")
    elif wanted := cilium_keys.unmet_type(known[key], value):
        yield error(
            setting, f"is {show(value)}, which Cilium {version.series} would stop at or misread. Write {wanted}."
        )
    elif known[key].deprecated:
        yield warning(setting, f"is deprecated in Cilium {version.series}, and will block a later upgrade. Remove it.")


def _check_effect(key: str, value: str, others: Mapping[str, str]) -> Iterator[Problem]:
    setting, on = f"cilium.extraConfig.{key}", value in cilium_keys.TRUE_WORDS
    if key == "enable-ipsec" and on:
        yield error(
            setting, "is true, and the agents have no IPsec key to start with. Set cilium.encryption to wireguard."
        )
    elif key == "enable-ip-masq-agent" and on and "ip-masq-agent-config-path" not in others:
        yield error(
            setting,
            "is true, and fails as the agent starts, since the folder of its configuration is not mounted. Set "
            "cilium.ipMasqAgent.enable instead.",
        )
    elif key in _NEEDS and on:
        yield warning(setting, f"is true, and works only with {_NEEDS[key]}. Declare that yourself, or remove the key.")
    elif key in _WIPE_STATE and on:
        yield warning(
            setting, "is true, so every restart of an agent wipes its state and cuts connections. Remove it soon."
        )
    elif key == "enable-policy" and value.lower() == "always":
        yield warning(setting, "is always, which denies all traffic, DNS included. Declare your policies first.")
    elif key == "enable-policy" and value.lower() not in ("default", "never"):
        yield error(setting, f"is {show(value)}, which Cilium would not understand. Use default, always or never.")
    elif key == "write-cni-conf-when-ready" and value and not value.startswith(f"{constants.CILIUM_CNI_CONF_MOUNT}/"):
        yield error(
            setting,
            f"is {show(value)}, which the node does not see, so it would never get a pod network. Use a file in "
            f"{constants.CILIUM_CNI_CONF_MOUNT}, which is cilium.cniConfDir on the node.",
        )


def _bbr(config: ClusterSettings) -> Iterator[Problem]:
    """Only a warning: the agent skips this check where it cannot manage bandwidth, as on the test nodes."""
    options = config_map.cilium_options(config)

    def on(key: str) -> bool:
        return options.get(key, "").strip() in cilium_keys.TRUE_WORDS

    bypasses_host = config.kube_proxy_replacement == "full" and config.masquerade != "iptables"
    routed = (bypasses_host and not config.cilium.legacy_host_routing) or on("enable-bbr-hostns-only")
    if on("enable-bbr") and not (routed and on("enable-bandwidth-manager")):
        yield warning(
            "cilium.extraConfig.enable-bbr",
            "is ignored without enable-bandwidth-manager, and with it needs BPF host routing or the agent may not "
            "start. Use full replacement and BPF masquerade, without legacyHostRouting.",
            "cilium.kubeProxyReplacement",
            "cilium.masquerade",
            "cilium.legacyHostRouting",
            "kubeProxy",
        )
