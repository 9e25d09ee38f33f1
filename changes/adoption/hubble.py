"""A running Hubble Relay and UI: what they are set to, and what a takeover must not change about who reaches them."""

import re
from collections.abc import Iterator

from eyewall.changes.adoption import marks
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.install import Install
from eyewall.changes.facts import Json
from eyewall.config import constants
from eyewall.config.model import ClusterSettings
from eyewall.config.names import UPSTREAM
from eyewall.config.problems import Problem, error, show

_RELAY, _UI = "cilium.hubble.relay", "cilium.hubble.ui"
# The Secrets that the chart signs with its CA.
CERTIFICATES = (
    UPSTREAM.hubble.server_secret,
    UPSTREAM.hubble.relay_secret,
    UPSTREAM.hubble.relay_server_secret,
    UPSTREAM.hubble_ui.secret,
)


def relay_option(install: Install, key: str) -> str:
    text = dig(install.find("ConfigMap", UPSTREAM.hubble.relay_config_map), "data", "config.yaml") or ""
    found = re.search(rf"^{key}:(.*)", text, re.MULTILINE)
    return found[1].strip().strip('"') if found else ""


def is_installed_with(live: Json | None, other: Json | None) -> bool:
    """Whether the same release or Argo CD application, or none, names both objects as its own.

    An adoption that was cut short has made some objects Eyewall's, and taken those names off them.
    """

    def installer(each: Json | None) -> tuple[object, str]:
        tracking = dig(each, "metadata", "annotations", marks.ARGO_TRACKING) or ""
        return dig(each, "metadata", "annotations", marks.RELEASE_NAME), tracking.partition(":")[0]

    is_ours = dig(live, "metadata", "annotations", constants.OWNER_ANNOTATION) == constants.FIELD_MANAGER
    return is_ours or installer(live) == installer(other)


def own_ui(install: Install) -> Json | None:
    """The chart can also install Hubble UI as a release of its own, which is no part of this install."""
    ui = install.find("Deployment", UPSTREAM.hubble_ui.name)
    return ui if ui and is_installed_with(ui, install.agents) else None


def access(install: Install) -> dict[str, object]:
    """The running values of the settings that decide who reaches Relay and the UI."""
    found: dict[str, object] = {}
    if install.find("Deployment", UPSTREAM.hubble.relay):
        serves_tls = bool(relay_option(install, "tls-relay-server-cert-file"))
        found[f"{_RELAY}.tls.enable"] = serves_tls
        found[f"{_RELAY}.tls.mutual"] = serves_tls and bool(relay_option(install, "tls-relay-client-ca-files"))
        found |= _of_a_service(f"{_RELAY}.service", install.find("Service", UPSTREAM.hubble.relay))
    if own_ui(install):
        found |= _of_a_service(f"{_UI}.service", install.find("Service", UPSTREAM.hubble_ui.name))
    return found


def _of_a_service(group: str, service: Json | None) -> dict[str, object]:
    kind, ports = dig(service, "spec", "type") or "ClusterIP", dig(service, "spec", "ports") or [{}]
    # A load balancer's node port is Kubernetes's own choice, which an update keeps.
    port = {f"{group}.nodePort": ports[0].get("nodePort")} if kind == "NodePort" else {}
    return {f"{group}.type": kind, **port}


def check(install: Install, config: ClusterSettings) -> Iterator[Problem]:
    name = UPSTREAM.hubble_ui.name
    if own_ui(install) and not config.runs_hubble_ui:
        yield error(
            f"{_UI}.enable",
            f"is false, but the chart's Deployment {name} runs, and would be left with nothing to update it. Set "
            f"{_UI}.enable to true for the takeover. A later update can turn it off.",
        )
    elif config.runs_hubble_ui and install.find("Deployment", name) and not own_ui(install):
        yield error(
            f"{_UI}.enable",
            f"is true, and the Deployment {name} was installed apart from Cilium, so its installer and Eyewall would "
            f"undo each other's changes. Set {_UI}.enable to false to keep it, or uninstall it first.",
        )
    for setting, running in access(install).items():
        wanted = config.setting(setting).value
        # Opening more is the user's own request, and shows among the differences.
        is_lost = running not in (False, "ClusterIP", None) and wanted != running
        if is_lost and config.declares(_UI if setting.startswith(_UI) else _RELAY):
            yield error(
                setting,
                f"is {'unset' if wanted is None else show(wanted)}, and what runs has {show(running)}, so a takeover "
                f"would change who can connect. Set it to {show(running)}. A later update can change it.",
            )
