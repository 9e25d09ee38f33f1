"""The settings of Hubble's Relay and UI, from their running objects."""

import re

from eyewall.changes.adoption import hubble, marks
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.install import Install
from eyewall.changes.facts import Json
from eyewall.changes.snapshot import split
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome
from eyewall.cluster import ownership
from eyewall.config.names import UPSTREAM, Labels

_RELAY, _UI = "cilium.hubble.relay", "cilium.hubble.ui"
# Written by installers, by controllers about what they did, and by Eyewall itself.
_NOT_THE_USERS = re.compile(
    r"(eyewall\.io|pulumi\.com|kubectl\.kubernetes\.io|prometheus\.io|field\.cattle\.io)/.*|metallb\..*/ip-allocated-.*"
)


def convert(conversion: Conversion) -> None:
    found = conversion.found
    install = Install([each for each in found.objects if each["metadata"]["namespace"] == found.cilium_namespace])
    if ui := hubble.own_ui(install):
        _ui(conversion, install, ui)
    elif apart := install.find("Deployment", UPSTREAM.hubble_ui.name):
        conversion.report(Outcome.EXTERNAL, live.title(apart), "it was installed apart from Cilium, and stays as it is")
    for setting, value in hubble.access(install).items():
        conversion.set(setting, value, f"the running {setting.removeprefix('cilium.')}")
    if install.find("Deployment", UPSTREAM.hubble.relay):
        _relay(conversion, install)


def _relay(conversion: Conversion, install: Install) -> None:
    names = UPSTREAM.hubble
    if address := hubble.relay_option(install, "metrics-listen-address"):
        conversion.set(f"{_RELAY}.metrics", True, "Relay's metrics")
        if address != f":{names.relay_metrics_port}":
            conversion.report(Outcome.CHANGES, "Relay's metrics", f"they move to port {names.relay_metrics_port}")
    if service := install.find("Service", names.relay):
        _metadata(conversion, f"{_RELAY}.service", service, names.relay_labels)
    if conversion.draft.get(f"{_RELAY}.tls.enable"):
        for name in ("extraDnsNames", "extraIpAddresses"):
            conversion.set(f"{_RELAY}.tls.{name}", _in_relays_certificate(conversion, name), f"Relay's {name}")


def _in_relays_certificate(conversion: Conversion, name: str) -> object:
    """No Secret's content is read here. `eyewall adopt` reads the certificate, and warns of a name that this missed."""
    if conversion.record:
        return split(conversion.record.unless_default(f"{_RELAY}.tls.{name}") or "")
    values = conversion.found.release.values if conversion.found.release else {}
    return dig(values, "hubble", "relay", "tls", "server", name) or []


def _ui(conversion: Conversion, install: Install, deployment: Json) -> None:
    names = UPSTREAM.hubble_ui
    conversion.set(f"{_UI}.enable", True, live.title(deployment))
    nginx = dig(install.find("ConfigMap", names.config_map), "data", "nginx.conf") or ""
    if api := re.search(r"^\s*location (/\S*)api/? \{", nginx, re.MULTILINE):
        conversion.set(f"{_UI}.baseUrl", api[1], f"ConfigMap {names.config_map}")
    if service := install.find("Service", names.name):
        _metadata(conversion, f"{_UI}.service", service, names.labels)
    # People write an Ingress or a route of this name themselves, and that stays theirs.
    ingress, route = install.find("Ingress", names.name), install.find("HTTPRoute", names.name)
    if (
        ingress
        and hubble.is_installed_with(ingress, install.agents)
        and names.labels.items() <= marks.of(ingress).items()
    ):
        _ingress(conversion, ingress)
    if route and ownership.is_ours(route):
        _route(conversion, route)


def _ingress(conversion: Conversion, ingress: Json) -> None:
    spec = ingress["spec"]
    fields = {
        "enable": True,
        "className": spec.get("ingressClassName"),
        "hosts": [rule.get("host", "") for rule in spec.get("rules") or ()],
        "tls": spec.get("tls"),
    }
    _set_all(conversion, f"{_UI}.ingress", fields, ingress)


def _route(conversion: Conversion, route: Json) -> None:
    parents = []
    for parent in route["spec"].get("parentRefs") or ():
        parents.append({key: parent[key] for key in ("name", "namespace", "sectionName") if key in parent})
    fields = {"enable": True, "parents": parents, "hostnames": route["spec"].get("hostnames")}
    _set_all(conversion, f"{_UI}.route", fields, route)


def _set_all(conversion: Conversion, group: str, fields: Json, source: Json) -> None:
    for name, value in fields.items():
        if value:
            conversion.set(f"{group}.{name}", value, live.title(source))
    _metadata(conversion, group, source, UPSTREAM.hubble_ui.labels)


def _metadata(conversion: Conversion, group: str, source: Json, our_labels: Labels) -> None:
    metadata = marks.without(source, of_helm=True)["metadata"]
    for field in ("labels", "annotations"):
        for key, value in metadata[field].items():
            if key not in our_labels and not _NOT_THE_USERS.fullmatch(key):
                conversion.set((*group.split("."), field, key), value, f"{key} on {live.title(source)}")
