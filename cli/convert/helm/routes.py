"""The chart's Gateway API, Ingress, `envoyConfig` and layer 7 load balancer."""

from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.key_text import DEFAULTS, parsed
from eyewall.cli.convert.values import Outcome, Value, as_text
from eyewall.config.cilium_options import routes
from eyewall.config.cilium_options.routes import ENVOY_CONFIG, GATEWAY_API, INGRESS, L7_BALANCER
from eyewall.config.names import UPSTREAM

_SECTIONS = {
    GATEWAY_API: "gatewayAPI",
    INGRESS: "ingressController",
    ENVOY_CONFIG: "envoyConfig",
    L7_BALANCER: "loadBalancer.l7",
}
# The values that reach an object, and no key of the ConfigMap.
_OF_THE_INGRESS = {
    "default": "defaultClass",
    "service.type": "service.type",
    "service.loadBalancerIP": "service.address",
    "service.loadBalancerClass": "service.loadBalancerClass",
    "service.externalTrafficPolicy": "service.externalTrafficPolicy",
    "service.insecureNodePort": "service.httpNodePort",
    "service.secureNodePort": "service.httpsNodePort",
    "service.allocateLoadBalancerNodePorts": "service.allocateNodePorts",
    "service.labels": "service.labels",
    "service.annotations": "service.annotations",
}
# For the values that files often take from a variable. The stack file then asks for them.
_STAND_INS = {
    f"{INGRESS}.service.address": "192.0.2.1",
    f"{INGRESS}.defaultSecret.name": "unknown",
    f"{INGRESS}.defaultSecret.namespace": "unknown",
}


def convert(chart: Chart) -> None:
    for feature, section in _SECTIONS.items():
        if _turn_on(chart, feature, section):
            for key in (key for key in routes.KEYS if key.feature == feature and key.name != "enable"):
                _carry_key(chart, key)
            _secrets_namespace(chart, feature, section)
            if feature == GATEWAY_API:
                _gateways(chart)
            for path, name in _OF_THE_INGRESS.items() if feature == INGRESS else ():
                _carry(chart, f"{INGRESS}.{name}", f"{section}.{path}")


def _turn_on(chart: Chart, feature: str, section: str) -> bool:
    if feature == L7_BALANCER:
        switch = chart.get(f"{section}.backend")
        is_on = switch.data == "envoy"
        for value in () if is_on else chart.values.under(section).values():
            value.settle(Outcome.FOLDED, "it has no effect unless loadBalancer.l7.backend is envoy")
    else:
        switch = chart.get(f"{section}.enabled")
        is_on = switch.flag()
    if is_on:
        chart.draft.set(f"{feature}.enable", True, switch)
    return is_on


def _carry_key(chart: Chart, key: routes.Key) -> None:
    raw = chart.values.get(f"extraConfig.{key.key}")
    is_new_to_the_chart = key.since >= (1, 20) or key.chart == "ingressController.xffNumTrustedHops"
    if raw.known and chart.version >= key.since:
        # The chart writes the raw key last, so it wins.
        for value in (chart.get(key.chart), *chart.values.under(key.chart).values()):
            value.settle(Outcome.OVERRIDDEN, f"{raw.path} wins")
        chart.values.remove(("extraConfig", key.key))
        _write(chart, key.setting, raw)
    elif is_new_to_the_chart and chart.version < (1, 20):
        chart.get(key.chart).settle(Outcome.IGNORED, "the chart ignores it too, before 1.20")
    else:
        _carry(chart, key.setting, key.chart)


def _carry(chart: Chart, setting: str, path: str) -> None:
    if not isinstance(DEFAULTS[setting], dict):
        _write(chart, setting, chart.values.get(path))
        return
    prefix = tuple(path.split("."))
    for keys, value in chart.values:
        # An empty label is a label, as a node's role is.
        if keys[:-1] == prefix and (value.known or value.data == ""):
            chart.draft.set((*setting.split("."), keys[-1]), as_text(value.data), value)
        elif keys[:-1] == prefix and value.is_hidden:
            chart.draft.set((*setting.split("."), keys[-1]), "unknown", Value(None, hides=value))


def _write(chart: Chart, setting: str, value: Value) -> None:
    if value.doubtful and setting in _STAND_INS:
        chart.draft.set(setting, _STAND_INS[setting], value)
    elif not value.known:
        chart.draft.stands_in_for(setting, value)
    elif setting.lower().endswith("port") and as_text(value.data) == "0":
        value.settle(Outcome.BUILT_IN, "0 leaves the choice to Cilium")
    elif (
        setting.endswith(".ports")
        and isinstance(value.data, list)
        and all(isinstance(each, dict) for each in value.data)
    ):
        value.settle(Outcome.IGNORED, "Cilium ignores it too, since it wants a list of numbers")
    elif isinstance(DEFAULTS[setting], bool):
        chart.draft.set(setting, value.flag(DEFAULTS[setting]), value)
    else:
        is_a_list_or_map = isinstance(DEFAULTS[setting], tuple | dict)
        chart.draft.set(setting, parsed(setting, as_text(value.data)) if is_a_list_or_map else value.data, value)


def _secrets_namespace(chart: Chart, feature: str, section: str) -> None:
    ours = UPSTREAM.policy_secrets.namespace
    chart.get(f"{section}.secretsNamespace.create").settle(Outcome.BUILT_IN, f"Eyewall makes {ours}, and no other")
    if (namespace := chart.draft.get(f"{feature}.{routes.SECRETS_NAMESPACE}")) not in (None, ours):
        chart.draft.notes.append(f"Eyewall does not make the namespace {namespace}. A takeover leaves it in place.")


def _gateways(chart: Chart) -> None:
    create = chart.get("gatewayAPI.gatewayClass.create")
    if create.known:
        chart.draft.set(f"{GATEWAY_API}.gatewayClass", as_text(create.data) in ("true", "auto"), create)
    if chart.version >= (1, 20):
        comment = "the chart turns it on with Gateway API, for the weights of TCP and UDP routes"
        for path in ("socketLB.hostNamespaceOnly", "bpf.lbAlgorithmAnnotation"):
            chart.get(path).settle(Outcome.BUILT_IN, comment)
        chart.draft.set("cilium.socketLbHostNamespaceOnly", True, comment=comment)
        chart.draft.set(("cilium", "extraConfig", "bpf-lb-algorithm-annotation"), "true", comment=comment)
