"""What the monitors, the alerts and the dashboard need of a cluster."""

from collections.abc import Iterator

from eyewall.changes.facts import Facts
from eyewall.config import scraping
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error


def check(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    missing: dict[str, list[str]] = {}
    for kind, setting in scraping.needed_kinds(config).items():
        if facts.knows("prometheus_kinds") and kind not in facts.custom_kinds:
            missing.setdefault(setting, []).append(kind)
    for setting, kinds in missing.items():
        yield error(
            setting,
            f"is true, but the cluster lacks the Prometheus operator's CRDs for {' and '.join(kinds)}, so the update "
            "would fail halfway. Install them first, or turn this on in a later update.",
        )
    for setting, namespace in scraping.other_namespaces(config).items():
        if namespace in facts.missing_monitoring_namespaces:
            yield error(
                setting,
                f"is {namespace}, but the cluster has no such namespace, so the update would fail halfway. Create it "
                "first.",
            )
