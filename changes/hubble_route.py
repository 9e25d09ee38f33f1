"""The UI's route against the cluster: its kind must be served."""

from collections.abc import Iterator

from eyewall.changes.facts import Facts
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error


def check(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    is_declared = config.runs_hubble_ui and config.cilium.hubble.ui.route.enable
    if is_declared and facts.knows("route_kinds") and "HTTPRoute" not in facts.custom_kinds:
        yield error(
            "cilium.hubble.ui.route.enable",
            "is true, but the cluster lacks Gateway API's HTTPRoute in version v1, so the update would fail halfway. "
            "Install Gateway API's CRDs first, or turn this on in a later update.",
        )
