"""What Gateway API, Ingress and the other users of Envoy need of the other settings."""

from collections.abc import Iterator

from eyewall.config import base, cilium_keys
from eyewall.config.checks.agent_view import RAW
from eyewall.config.cilium_options import config_map, routes
from eyewall.config.cilium_options.routes import GATEWAY_API, INGRESS
from eyewall.config.cilium_options.table import BY_KEY, MODE_SETTINGS
from eyewall.config.constants import NAMESPACE
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show, warning


def check(config: ClusterSettings) -> Iterator[Problem]:
    turned_on = routes.turned_on(config)
    for feature in turned_on:
        yield from _needs(config, feature)
    yield from _raw_keys(config, turned_on)
    for feature, namespace in routes.secrets_namespaces(config).items():
        if namespace == NAMESPACE:
            yield warning(
                f"{feature}.{routes.SECRETS_NAMESPACE}",
                f"is {NAMESPACE}, so every node's agent may read every Secret there. Use a namespace with no others.",
                feature,
            )
    if config.cilium.ingress.enable:
        yield from _default_secret(config)
    for group, names, reason in _idle(config):
        for setting in _changed(config, group, names):
            feature = next(each for each in routes.FEATURES if setting.startswith(each))
            yield warning(setting, f"has no effect, since {reason}. Remove it.", feature)


def _needs(config: ClusterSettings, feature: str) -> Iterator[Problem]:
    setting = f"{feature}.enable"
    if feature in (GATEWAY_API, INGRESS) and not config.cilium_serves_node_ports:
        modes = "full or hybrid" if config.cilium.version < (1, 19) else "full"
        yield error(
            setting,
            f"is true while kube-proxy replacement is {config.kube_proxy_replacement}, with which the operator of "
            f"Cilium {config.cilium.version.series} does not start this controller. Set cilium.kubeProxyReplacement "
            f"to {modes}.",
            *MODE_SETTINGS,
        )
    if not config_map.is_on(config, "enable-l7-proxy"):
        yield error(
            setting,
            "is true while enable-l7-proxy is false, so no Envoy would answer its requests. Remove that key.",
            f"{RAW}.enable-l7-proxy",
        )


def _raw_keys(config: ClusterSettings, turned_on: list[str]) -> Iterator[Problem]:
    """Rights, objects and checks follow the settings, so a raw key may not say otherwise."""
    deciding = {each.key: each.setting for each in routes.KEYS if each.feature in turned_on}
    if turned_on:
        deciding[routes.ENVOY_CONFIG_KEY] = f"{turned_on[0]}.enable"
    for key, value in config.cilium.extra_config.items():
        if key in deciding and BY_KEY[key].is_known_to(config.cilium.version):
            typed = config_map.text_of(BY_KEY[key], config)
            if _meaning(value, typed) != _meaning(typed, typed):
                message = f"is {show(value)}, while {deciding[key]} makes it {show(typed)}. Set that, and remove this."
                yield error(f"{RAW}.{key}", message, deciding[key])


def _meaning(text: str, typed: str) -> object:
    if typed in ("true", "false"):
        return text.strip() in cilium_keys.TRUE_WORDS
    return sorted(set(text.replace(",", " ").split()) - {"0"})


def _default_secret(config: ClusterSettings) -> Iterator[Problem]:
    secret = config.cilium.ingress.default_secret
    if bool(secret.name) != bool(secret.namespace):
        given, missing = ("name", "namespace") if secret.name else ("namespace", "name")
        yield error(
            f"{INGRESS}.defaultSecret.{given}",
            f"is given without a {missing}, so hosts that name no Secret would have no certificate. Give both.",
            INGRESS,
        )


def _idle(config: ClusterSettings) -> Iterator[tuple[str, str, str]]:
    """Each group, the settings in it that have no effect, and why. No names: all but `enable`."""
    cilium = config.cilium
    for feature in routes.FEATURES:
        if not config.setting(f"{feature}.enable").value:
            yield feature, "", f"{feature}.enable is false"
        elif feature in (GATEWAY_API, INGRESS) and not config.setting(f"{feature}.hostNetwork.enable").value:
            yield f"{feature}.hostNetwork", "", f"{feature}.hostNetwork.enable is false"
    if cilium.gateway_api.enable and cilium.gateway_api.host_network.enable:
        yield GATEWAY_API, "externalTrafficPolicy", "Gateways are on the host's network"
    if not cilium.ingress.enable:
        return
    service, kind = f"{INGRESS}.service", cilium.ingress.service_type
    if cilium.ingress.host_network.enable and cilium.ingress.service.type != kind:
        yield service, "type", f"the Service is a {kind} in host-network mode"
    if kind != "LoadBalancer":
        yield service, "address loadBalancerClass allocateNodePorts", f"the Service is a {kind}"
    if kind == "ClusterIP":
        yield service, "httpNodePort httpsNodePort externalTrafficPolicy", f"the Service is a {kind}"


def _changed(config: ClusterSettings, group: str, names: str) -> list[str]:
    fields = type(config.setting(group).value).model_fields
    settings = (f"{group}.{name}" for name in names.split() or map(base.camel, fields) if name != "enable")
    return [setting for setting in settings if not config.setting(setting).is_default]
