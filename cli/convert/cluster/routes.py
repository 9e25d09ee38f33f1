"""Gateway API, Ingress and the other users of Envoy, from their keys, their classes and the shared Service."""

from eyewall.changes import route_preflight
from eyewall.changes.adoption import marks
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.install import Install
from eyewall.changes.facts import Json
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.cilium import LiveCilium
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.key_text import parsed
from eyewall.cli.convert.values import Outcome
from eyewall.cluster import ownership
from eyewall.config import cilium_keys
from eyewall.config.cilium_options import routes
from eyewall.config.cilium_options.routes import ENVOY_CONFIG, GATEWAY_API, INGRESS, L7_BALANCER
from eyewall.config.names import UPSTREAM

_NAMES = UPSTREAM.routes
# What tools and load balancers note on a Service for themselves.
_NOT_THE_USERS = (
    "argocd.argoproj.io/",
    "cloud.google.com/neg-status",
    "eyewall.io/",
    "kube-vip.io/vipHost",
    "kubectl.kubernetes.io/",
    "metallb.io/ip-allocated-from-pool",
    "metallb.universe.tf/ip-allocated-from-pool",
    "pulumi.com/",
)
_FIELDS = {
    "type": "type",
    "loadBalancerIP": "address",
    "loadBalancerClass": "loadBalancerClass",
    "externalTrafficPolicy": "externalTrafficPolicy",
    "allocateLoadBalancerNodePorts": "allocateNodePorts",
}


def convert(conversion: Conversion, cilium: LiveCilium) -> None:
    for feature in (feature for feature in routes.FEATURES if _is_typed(conversion, cilium, feature)):
        conversion.set(f"{feature}.enable", True, f"Cilium's {feature.removeprefix('cilium.')}")
        for key in (key for key in routes.KEYS if key.feature == feature and key.name != "enable"):
            _carry(conversion, cilium, key)
        if feature == GATEWAY_API:
            _gateway_class(conversion, cilium)
        if feature == INGRESS:
            _ingress_class(conversion)
            _shared_service(conversion, cilium)


def _is_typed(conversion: Conversion, cilium: LiveCilium, feature: str) -> bool:
    """Outside the chart, whoever turned a feature on by its raw key has objects of their own for it, and keeps it."""
    written = conversion.record.written.values if conversion.record and conversion.record.written else {}
    if not Install([cilium.agents]).is_from_the_chart and written.get(f"{feature}.enable") != "true":
        return False
    if feature == ENVOY_CONFIG:
        return cilium.is_on(routes.ENVOY_CONFIG_KEY) and bool(cilium.text("envoy-secrets-namespace"))
    text = cilium.text(routes.BY_SETTING[f"{feature}.enable"].key)
    return text == "envoy" if feature == L7_BALANCER else text in cilium_keys.TRUE_WORDS


def _carry(conversion: Conversion, cilium: LiveCilium, key: routes.Key) -> None:
    text = cilium.text(key.key)
    is_left_to_cilium = text is None or (text == "0" and key.name.lower().endswith("port"))
    is_implied = key.name == "appProtocol" and cilium.text("enable-gateway-api-alpn") in cilium_keys.TRUE_WORDS
    if text is not None and not (is_left_to_cilium or is_implied):
        conversion.set(key.setting, parsed(key.setting, text), cilium.source(key.key))


def _class(conversion: Conversion, kind: str, name: str) -> Json | None:
    found = conversion.found.custom_objects.get(kind) or ()
    return next((each for each in found if each["metadata"]["name"] == name), None)


def _gateway_class(conversion: Conversion, cilium: LiveCilium) -> None:
    """A class that the user made, or gave parameters, stays theirs."""
    if conversion.found.custom_objects.get("GatewayClass") is None:
        return
    found = _class(conversion, "GatewayClass", _NAMES.gateway_class)
    # Without Helm's marks, only its description shows that the chart made it.
    is_the_charts = marks.release_on(found) == marks.release_on(cilium.agents) and "default" in (
        dig(found, "spec", "description") or ""
    )
    if not (found and (ownership.is_ours(found) or (is_the_charts and not dig(found, "spec", "parametersRef")))):
        conversion.set(f"{GATEWAY_API}.gatewayClass", False, "the GatewayClasses", "your own classes stay as they are")


def _ingress_class(conversion: Conversion) -> None:
    found = _class(conversion, "IngressClass", _NAMES.ingress_class)
    if found and dig(found, "metadata", "annotations", _NAMES.default_class_annotation) in cilium_keys.TRUE_WORDS:
        conversion.set(f"{INGRESS}.defaultClass", True, live.title(found))


def _shared_service(conversion: Conversion, cilium: LiveCilium) -> None:
    name = cilium.text(routes.BY_SETTING[f"{INGRESS}.service.name"].key) or "cilium-ingress"
    if not (service := conversion.found.of_cilium("Service", name)):
        return
    source, group = live.title(service), f"{INGRESS}.service"
    is_on_hosts = conversion.draft.get(f"{INGRESS}.hostNetwork.enable")
    for field, setting in () if is_on_hosts else _FIELDS.items():
        if field in service["spec"]:
            conversion.set(f"{group}.{setting}", service["spec"][field], source)
    for port in service["spec"].get("ports", ()):
        if port.get("name") in ("http", "https") and _was_chosen(service, port):
            conversion.set(f"{group}.{port['name']}NodePort", port["nodePort"], source)
    metadata = marks.without(service, of_helm=True)["metadata"]
    common = conversion.draft.get("commonLabels")
    given_anyway = {*_NAMES.service_labels, *(common if isinstance(common, dict) else ())}
    for field in ("labels", "annotations"):
        for key, text in metadata[field].items():
            if key not in given_anyway and not key.startswith(_NOT_THE_USERS):
                conversion.set((*group.split("."), field, key), text, f"{key} on {source}")
    for field in () if ownership.is_ours(service) else route_preflight.undeclared_fields(service):
        conversion.report(Outcome.REFUSED, f"{field} of {source}", "Eyewall has no setting for it")


def _was_chosen(service: Json, port: Json) -> bool:
    """No writer owns a NodePort that the API server picked, and an update keeps that one anyway."""
    item = f'k:{{"port":{port["port"]},"protocol":"TCP"}}'
    writers = dig(service, "metadata", "managedFields") or ()
    is_owned = any(dig(each, "fieldsV1", "f:spec", "f:ports", item, "f:nodePort") is not None for each in writers)
    return is_owned and bool(port.get("nodePort"))
