"""The changes that cut off Gateways or Ingresses. Each is refused while there is one that it would cut off.

They are found in the live objects, not in the last run's settings, so they count for raw keys and in a takeover too.
"""

import ipaddress
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Facts, Json, ObjectRef, listed
from eyewall.changes.guarded import Refusal
from eyewall.changes.route_facts import Route
from eyewall.config import cilium_keys, constants
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.cilium_options.routes import BY_SETTING, GATEWAY_API, INGRESS
from eyewall.config.model import ClusterSettings

Live = Mapping[ObjectRef, Json]
_KINDS = {GATEWAY_API: "Gateways", INGRESS: "Ingresses"}
# What the operator does without the key. The other keys that are read here are switches, and off.
_DEFAULTS = {"mode": "dedicated", "service.name": "cilium-ingress", "hostNetwork.port": "8080"}
_OWN_PORTS = ("hostNetwork.httpPort", "hostNetwork.httpsPort", "hostNetwork.tlsPassthroughPort")
# The annotations with which a Service asks Cilium, MetalLB or kube-vip for its addresses.
_ADDRESS_ANNOTATIONS = (
    "lbipam.cilium.io/ips",
    "io.cilium/lb-ipam-ips",
    "metallb.io/loadBalancerIPs",
    "metallb.universe.tf/loadBalancerIPs",
    "kube-vip.io/loadbalancerIPs",
)
_MOVE_CLIENTS = "Change it in a maintenance window, and point DNS and clients at the new place."


class Cut(NamedTuple):
    feature: str
    name: str
    before: str
    after: str
    harm: str
    safe_way: str = _MOVE_CLIENTS
    hits: Callable[[Route], bool] = lambda route: True


class _Keys(NamedTuple):
    """One feature's keys, by the names of their settings."""

    data: Mapping[str, str]
    feature: str

    def text(self, name: str) -> str:
        text = self.data.get(BY_SETTING[f"{self.feature}.{name}"].key, "").strip()
        if name in _OWN_PORTS:
            return self.text("hostNetwork.port") if text in ("", "0") else text
        if name in _DEFAULTS:
            return _DEFAULTS[name] if text in ("", "0") else text
        return str(text in cilium_keys.TRUE_WORDS).lower()

    def is_on(self, name: str = "enable") -> bool:
        return self.text(name) == "true"


def refusals(config: ClusterSettings, facts: Facts) -> Iterator[Refusal]:
    found = {GATEWAY_API: facts.routes.gateways, INGRESS: facts.routes.ingresses}
    for cut in cuts(config, facts.live, holds_gateway_class=facts.routes.holds_gateway_class):
        routes, kind = found[cut.feature], _KINDS[cut.feature]
        if routes is None:
            users = f"and the {kind} cannot be read to see whether any is in use"
        elif hit := [route.name for route in routes if cut.hits(route)]:
            users = f"while these {kind} use it: {listed(hit)}"
        else:
            continue
        change = f"changes from {cut.before} to {cut.after}, {users}."
        yield Refusal(f"{cut.feature}.{cut.name}", cut.after, change, cut.harm, cut.safe_way)


def runs_now(config: ClusterSettings, live: Live, feature: str) -> bool:
    return _Keys(_live_keys(config, live), feature).is_on()


def _live_keys(config: ClusterSettings, live: Live) -> Mapping[str, str]:
    config_map = live.get(ObjectRef("v1", "ConfigMap", constants.NAMESPACE, config.names.cilium.config_map))
    return (config.uses_cilium and dig(config_map, "data")) or {}


def cuts(config: ClusterSettings, live: Live, *, holds_gateway_class: bool = False) -> Iterator[Cut]:
    for feature in (feature for feature in _KINDS if runs_now(config, live, feature)):
        old, new = _Keys(_live_keys(config, live), feature), _Keys(cilium_options(config), feature)
        if not new.is_on():
            safe_way = "Move them to another controller, or delete them, first."
            yield Cut(feature, "enable", "true", "false", "They would stop answering.", safe_way)
            continue
        yield from _changed(old, new, "hostNetwork.enable", "They would stop answering at their present addresses.")
        harm = "Every connection fails while the load balancer in front disagrees about the PROXY protocol."
        for cut in _changed(old, new, "proxyProtocol", harm):
            yield cut._replace(safe_way="Change both together, in a maintenance window.")
        if feature == INGRESS:
            yield from _of_ingresses(config, live, old, new)
        elif holds_gateway_class:
            harm, name = "Their class would be deleted.", config.names.routes.gateway_class
            safe_way = "Move them to a class of your own first."
            yield Cut(feature, "gatewayClass", "true", "false", harm, safe_way, _is_of_class(name))


def _is_of_class(name: str) -> Callable[[Route], bool]:
    return lambda route: route.class_name == name


def _changed(old: _Keys, new: _Keys, name: str, harm: str) -> Iterator[Cut]:
    if old.text(name) != new.text(name):
        yield Cut(old.feature, name, old.text(name), new.text(name), harm)


def _of_ingresses(config: ClusterSettings, live: Live, old: _Keys, new: _Keys) -> Iterator[Cut]:
    ingress, names = config.cilium.ingress, config.names.routes
    for cut in _changed(old, new, "mode", "Each would move to another Service, with another address."):
        safe_way = f"Annotate them with {names.mode_annotations[0]}: {cut.before} first, then move them one by one."
        yield cut._replace(safe_way=safe_way, hits=lambda route: not route.mode)
    ingress_class = live.get(ObjectRef("networking.k8s.io/v1", "IngressClass", None, names.ingress_class))
    if is_default_class(config, ingress_class) and not ingress.default_class:
        harm, safe_way = "They name no class, and would stop answering.", "Give each an ingressClassName first."
        yield Cut(INGRESS, "defaultClass", "true", "false", harm, safe_way, _is_of_class(""))

    shared = list(_changed(old, new, "service.name", "The shared Service would be deleted, with its address."))
    if old.is_on("hostNetwork.enable") and new.is_on("hostNetwork.enable"):
        harm = "The old port would stop answering."
        moved = [cut for name in _OWN_PORTS for cut in _changed(old, new, name, harm)]
        # A protocol without a port of its own moves with the common one.
        own = [cut for cut in moved if cut.after != new.text("hostNetwork.port")]
        shared += [*own, *[cut._replace(name="hostNetwork.port") for cut in moved if cut not in own][:1]]
    elif old.is_on("hostNetwork.enable") == new.is_on("hostNetwork.enable") and (service := live_service(config, live)):
        shared += _of_the_service(config, service)
    for cut in shared:
        yield cut._replace(hits=lambda route: (route.mode or old.text("mode")) != "dedicated")


def is_default_class(config: ClusterSettings, ingress_class: Json | None) -> bool:
    mark = dig(ingress_class, "metadata", "annotations", config.names.routes.default_class_annotation)
    return mark in cilium_keys.TRUE_WORDS


def live_service(config: ClusterSettings, live: Live) -> Json | None:
    ingress = config.cilium.ingress
    return live.get(ObjectRef("v1", "Service", constants.NAMESPACE, ingress.service.name)) if ingress.enable else None


def _of_the_service(config: ClusterSettings, live: Json) -> Iterator[Cut]:
    service, kind = config.cilium.ingress.service, dig(live, "spec", "type")
    held = [each["ip"] for each in dig(live, "status", "loadBalancer", "ingress") or () if each.get("ip")]
    if service.type != kind and (kind == "LoadBalancer" or service.type == "ClusterIP"):
        lost = "address" if kind == "LoadBalancer" else "NodePorts"
        yield Cut(INGRESS, "service.type", kind, service.type, f"The shared Service would lose its {lost}.")
        return
    asked = _asked_for(service.address, service.annotations)
    asked_before = _asked_for(dig(live, "spec", "loadBalancerIP"), dig(live, "metadata", "annotations") or {})
    # A Service that asks for none keeps the address that it has.
    if asked and asked != asked_before and not set(map(_one_spelling, held)) <= set(asked):
        harm = "The shared Service would lose its address."
        yield Cut(INGRESS, "service.address", ",".join(held), ",".join(asked), harm)
    node_ports = {port.get("name"): port.get("nodePort") for port in dig(live, "spec", "ports") or ()}
    for name, wanted in (("http", service.http_node_port), ("https", service.https_node_port)):
        if wanted and node_ports.get(name) not in (None, wanted):
            harm = "The old NodePort would stop answering."
            yield Cut(INGRESS, f"service.{name}NodePort", str(node_ports[name]), str(wanted), harm)


def _asked_for(address: object, annotations: Mapping[str, str]) -> list[str]:
    annotated = [word for key in _ADDRESS_ANNOTATIONS for word in annotations.get(key, "").split(",")]
    return [_one_spelling(text) for text in (str(address or ""), *annotated) if text.strip()]


def _one_spelling(text: str) -> str:
    try:
        return str(ipaddress.ip_address(text.strip()))
    except ValueError:
        return text.strip()
