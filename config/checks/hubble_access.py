"""Hubble UI needs Relay, and whatever opens either to the outside must be complete and known to have no login."""

from collections.abc import Iterator

from eyewall.config import base
from eyewall.config.cilium_options.config_map import is_on
from eyewall.config.model import ClusterSettings
from eyewall.config.names import Labels
from eyewall.config.problems import Problem, error, warning

_RELAY, _UI = "cilium.hubble.relay", "cilium.hubble.ui"
_SHOWS_FLOWS = "so whoever reaches it sees the flows of every namespace"
# Limits of the HTTPRoute's CRD.
_MOST = {"parents": 32, "hostnames": 16}


def check(config: ClusterSettings) -> Iterator[Problem]:
    relay, ui = config.cilium.hubble.relay, config.cilium.hubble.ui
    if relay.enable:
        yield from _relay(config)
        yield from _labels(config, f"{_RELAY}.service", config.names.hubble.relay_labels)
    if ui.enable:
        for problem in (*_ui(config), *_ingress(config), *_route(config)):
            yield problem._replace(related=(*problem.related, f"{_UI}.enable"))
        for group in ("service", "ingress", "route"):
            yield from _labels(config, f"{_UI}.{group}", config.names.hubble_ui.labels)


def _relay(config: ClusterSettings) -> Iterator[Problem]:
    relay = config.cilium.hubble.relay
    if relay.tls.mutual and not relay.tls.enable:
        yield error(
            f"{_RELAY}.tls.mutual",
            f"is true while TLS is off, so Relay would still admit every client. Set {_RELAY}.tls.enable.",
            _RELAY,
        )
    else:
        yield from _unused(config, f"{_RELAY}.tls")
    if relay.service.is_open_to_the_outside and not relay.tls.mutual:
        yield warning(
            f"{_RELAY}.service.type",
            f"is {relay.service.type}, and Relay has no login, {_SHOWS_FLOWS}. Set {_RELAY}.tls.enable and "
            f"{_RELAY}.tls.mutual, or keep others out with a firewall.",
            _RELAY,
        )


def _ui(config: ClusterSettings) -> Iterator[Problem]:
    relay, service = config.cilium.hubble.relay, config.cilium.hubble.ui.service
    if not relay.enable:
        message = f"is true while Relay is off, so the UI would have nothing to show. Set {_RELAY}.enable."
        yield error(f"{_UI}.enable", message, f"{_RELAY}.enable")
    if service.is_open_to_the_outside:
        yield warning(
            f"{_UI}.service.type",
            f"is {service.type}, and Hubble UI has no login, {_SHOWS_FLOWS}. Keep others out with a firewall, or use "
            "an Ingress that asks for one.",
        )
    if service.node_port and service.node_port == relay.service.node_port:
        message = f"is {service.node_port}, as is Relay's, and the API server refuses the second. Pick another."
        yield error(f"{_UI}.service.nodePort", message, f"{_RELAY}.service.nodePort")


def _ingress(config: ClusterSettings) -> Iterator[Problem]:
    ingress, group = config.cilium.hubble.ui.ingress, f"{_UI}.ingress"
    yield from _unused(config, group)
    if not ingress.enable:
        return
    if not ingress.hosts:
        message = "is empty, so the Ingress would lead nowhere. Name the UI's host, such as hubble.example.com."
        yield error(f"{group}.hosts", message, group)
    if ingress.class_name == config.names.routes.ingress_class and not is_on(config, "enable-ingress-controller"):
        yield error(
            f"{group}.enable",
            f"is true with the class {ingress.class_name}, which nothing serves. Set cilium.ingress.enable, or name "
            "another class.",
            group,
            "cilium.ingress",
        )
    older_class = ingress.annotations.get("kubernetes.io/ingress.class")
    if ingress.class_name and older_class not in (None, ingress.class_name):
        yield error(
            f"{group}.className",
            f"is {ingress.class_name}, and the annotation kubernetes.io/ingress.class names another, which the API "
            "server refuses. Remove the annotation.",
            group,
        )


def _route(config: ClusterSettings) -> Iterator[Problem]:
    route, group = config.cilium.hubble.ui.route, f"{_UI}.route"
    yield from _unused(config, group)
    if not route.enable:
        return
    if not route.parents:
        yield error(f"{group}.parents", "is empty, so no Gateway would serve the route. Name one.", group)
    for name, most in _MOST.items():
        if (count := len(getattr(route, name))) > most:
            yield error(f"{group}.{name}", f"lists {count}, which the API server refuses. List {most} at most.", group)
    listeners: dict[tuple[str | None, str], list[str | None]] = {}
    for parent in route.parents:
        listeners.setdefault((parent.namespace, parent.name), []).append(parent.section_name)
    for (_, name), sections in listeners.items():
        if len(sections) > 1 and (None in sections or len(set(sections)) < len(sections)):
            message = f"lists {name} twice, which the API server refuses. Give each entry a sectionName of its own."
            yield error(f"{group}.parents", message, group)


def _labels(config: ClusterSettings, group: str, ours: Labels) -> Iterator[Problem]:
    for key, value in config.setting(f"{group}.labels").value.items():
        if ours.get(key, value) != value:
            yield error(f"{group}.labels", f"sets {key}, by which tools find the object. Use another label.")


def _unused(config: ClusterSettings, group: str) -> Iterator[Problem]:
    settings = config.setting(group).value
    for key in () if settings.enable else map(base.camel, type(settings).model_fields):
        if not settings.setting(key).is_default:
            yield warning(f"{group}.{key}", f"has no effect, since {group}.enable is false. Remove it.", group)
