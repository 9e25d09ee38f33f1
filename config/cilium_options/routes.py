"""The keys of Gateway API, Ingress, `CiliumEnvoyConfig` and the layer 7 load balancer.

A feature that is on writes all its keys, and one that is off writes none. A stack may also turn one on with raw keys,
and declare its objects itself. Those keys stay raw keys, so these rows of the table name no setting.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from eyewall.config.cilium_options.option import Option
from eyewall.config.names import selector_of

if TYPE_CHECKING:
    from eyewall.config.model import ClusterSettings

GATEWAY_API = "cilium.gatewayApi"
INGRESS = "cilium.ingress"
ENVOY_CONFIG = "cilium.envoyConfig"
L7_BALANCER = "cilium.loadBalancer.l7"
FEATURES = (GATEWAY_API, INGRESS, ENVOY_CONFIG, L7_BALANCER)
ENVOY_CONFIG_KEY = "enable-envoy-config"
SECRETS_NAMESPACE = "secretsNamespace"


class Key(NamedTuple):
    key: str
    feature: str
    name: str
    """The setting, below the feature's own path."""
    chart: str
    """The chart's value for it."""
    since: tuple[int, int] = (0, 0)

    @property
    def setting(self) -> str:
        return f"{self.feature}.{self.name}"


def _of(feature: str, section: str, keys: Mapping[str, tuple[str, str]], since: tuple[int, int] = (0, 0)) -> list[Key]:
    return [Key(key, feature, name, f"{section}.{path}", since) for key, (name, path) in keys.items()]


KEYS = (
    *_of(
        GATEWAY_API,
        "gatewayAPI",
        {
            "enable-gateway-api": ("enable", "enabled"),
            "enable-gateway-api-alpn": ("alpn", "enableAlpn"),
            "enable-gateway-api-app-protocol": ("appProtocol", "enableAppProtocol"),
            "enable-gateway-api-proxy-protocol": ("proxyProtocol", "enableProxyProtocol"),
            "enable-gateway-api-secrets-sync": ("secretSync", "secretsNamespace.sync"),
            "gateway-api-hostnetwork-enabled": ("hostNetwork.enable", "hostNetwork.enabled"),
            "gateway-api-hostnetwork-nodelabelselector": ("hostNetwork.nodeSelector", "hostNetwork.nodes.matchLabels"),
            "gateway-api-secrets-namespace": (SECRETS_NAMESPACE, "secretsNamespace.name"),
            "gateway-api-service-externaltrafficpolicy": ("externalTrafficPolicy", "externalTrafficPolicy"),
            "gateway-api-xff-num-trusted-hops": ("trustedHops", "xffNumTrustedHops"),
        },
    ),
    *_of(
        INGRESS,
        "ingressController",
        {
            "enable-ingress-controller": ("enable", "enabled"),
            "enable-ingress-proxy-protocol": ("proxyProtocol", "enableProxyProtocol"),
            "enable-ingress-secrets-sync": ("secretSync", "secretsNamespace.sync"),
            "enforce-ingress-https": ("enforceHttps", "enforceHttps"),
            "ingress-default-lb-mode": ("mode", "loadbalancerMode"),
            "ingress-default-secret-name": ("defaultSecret.name", "defaultSecretName"),
            "ingress-default-secret-namespace": ("defaultSecret.namespace", "defaultSecretNamespace"),
            "ingress-default-xff-num-trusted-hops": ("trustedHops", "xffNumTrustedHops"),
            "ingress-hostnetwork-enabled": ("hostNetwork.enable", "hostNetwork.enabled"),
            "ingress-hostnetwork-nodelabelselector": ("hostNetwork.nodeSelector", "hostNetwork.nodes.matchLabels"),
            "ingress-hostnetwork-shared-listener-port": ("hostNetwork.port", "hostNetwork.sharedListenerPort"),
            "ingress-lb-annotation-prefixes": ("annotationPrefixes", "ingressLBAnnotationPrefixes"),
            "ingress-secrets-namespace": (SECRETS_NAMESPACE, "secretsNamespace.name"),
            "ingress-shared-lb-service-name": ("service.name", "service.name"),
        },
    ),
    *_of(
        INGRESS,
        "ingressController.hostNetwork",
        {
            "ingress-hostnetwork-http-listener-port": ("hostNetwork.httpPort", "httpPort"),
            "ingress-hostnetwork-https-listener-port": ("hostNetwork.httpsPort", "httpsPort"),
            "ingress-hostnetwork-tls-passthrough-listener-port": (
                "hostNetwork.tlsPassthroughPort",
                "tlsPassthroughPort",
            ),
        },
        since=(1, 20),
    ),
    *_of(ENVOY_CONFIG, "envoyConfig", {"envoy-secrets-namespace": (SECRETS_NAMESPACE, "secretsNamespace.name")}),
    *_of(
        L7_BALANCER,
        "loadBalancer.l7",
        {
            "loadbalancer-l7": ("enable", "backend"),
            "loadbalancer-l7-algorithm": ("algorithm", "algorithm"),
            "loadbalancer-l7-ports": ("ports", "ports"),
        },
    ),
)
BY_SETTING = {each.setting: each for each in KEYS}


def turned_on(config: "ClusterSettings") -> list[str]:
    """The features that their typed settings turn on."""
    return [feature for feature in FEATURES if config.uses_cilium and config.setting(f"{feature}.enable").value]


def secrets_namespaces(config: "ClusterSettings") -> dict[str, str]:
    """Where each feature that is on has its Secrets."""
    with_secrets = (feature for feature in turned_on(config) if feature != L7_BALANCER)
    return {feature: config.setting(f"{feature}.{SECRETS_NAMESPACE}").value for feature in with_secrets}


def _value(each: Key, config: "ClusterSettings") -> object:
    if not config.setting(f"{each.feature}.enable").value:
        return None
    value = config.setting(each.setting).value
    if each.key == "enable-gateway-api-app-protocol":
        # A client that picks HTTP/2 may need it all the way to the backend, as gRPC does.
        return value or config.cilium.gateway_api.alpn
    if each.key == "loadbalancer-l7":
        return "envoy"
    if each.key == "ingress-lb-annotation-prefixes" and not value:
        # Without the key the operator would use its own list. It reads a blank as an empty one.
        return " "
    return selector_of(dict(sorted(value.items()))) if isinstance(value, Mapping) else value


def _option(each: Key) -> Option:
    return Option(each.key, value=lambda config: _value(each, config), since=each.since)


OPTIONS = (
    *map(_option, KEYS),
    # The operator turns each Gateway, Ingress and balanced Service into a CiliumEnvoyConfig.
    Option(ENVOY_CONFIG_KEY, value=lambda config: bool(turned_on(config)) or None),
    Option("envoy-config-retry-interval", chart={"envoyConfig.retryInterval": "15s"}),
    Option("gateway-api-use-remote-address", chart={"gatewayAPI.useRemoteAddress": True}),
    Option("ingress-use-remote-address", chart={"ingressController.useRemoteAddress": True}),
)
