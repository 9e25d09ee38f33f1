"""A takeover of the chart's ServiceMonitors and metrics Services: nothing is then scraped twice, or no longer."""

from collections.abc import Iterable, Iterator

from eyewall.changes.adoption import marks
from eyewall.changes.adoption.existing import Existing, dig
from eyewall.changes.facts import Json, ObjectRef
from eyewall.config import scraping
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error
from eyewall.config.scraping import GROUP, MONITORS, Target

_OF_MANAGERS = ("pulumi.com/", "eyewall.io/", "kubectl.kubernetes.io/", "argocd.argoproj.io/")


def target_of(ref: ObjectRef) -> Target | None:
    return next((target for target, each in MONITORS.items() if (each.kind, each.name) == (ref.kind, ref.name)), None)


def users_marks(live: Json, field: str) -> dict[str, str]:
    """The `labels` or `annotations`, without those that say who manages the object."""
    found = marks.without(live, of_helm=True)["metadata"][field]
    return {key: value for key, value in found.items() if not key.startswith(_OF_MANAGERS)}


def check(config: ClusterSettings, taken: Iterable[Existing], left: Iterable[ObjectRef]) -> Iterator[Problem]:
    """`taken` are not yet Eyewall's, and `left` are the chart's objects that it does not declare."""
    for ref in left:
        if (target := target_of(ref)) and scraping.is_scraped(config, target):
            yield error(
                f"{GROUP}.{target}.namespace",
                f"is {scraping.settings_of(config, target).namespace}, but the chart's {ref} would stay, so the same "
                f"pods would be scraped twice. Set it to {ref.namespace}. A later update can move it.",
            )
    for each in taken:
        ref = ObjectRef.of(each.wanted)
        if target := target_of(ref):
            yield from _lost_labels(each, target)
        if ref.name == MONITORS["agent"].name and ref.kind in ("Service", "ServiceMonitor"):
            yield from _lost_ports(config, each)


def _lost_labels(monitor: Existing, target: Target) -> Iterator[Problem]:
    wanted = dig(monitor.wanted, "metadata", "labels") or {}
    lost = [f"{key}: {value}" for key, value in users_marks(monitor.live, "labels").items() if wanted.get(key) != value]
    if lost:
        yield error(
            f"{GROUP}.{target}.labels",
            f"lacks {', '.join(lost)}, which {monitor} has now. A Prometheus that selects it by that would stop "
            "scraping. Add it for the takeover. A later update can remove it.",
        )


def _lost_ports(config: ClusterSettings, existing: Existing) -> Iterator[Problem]:
    """The agents' Service and monitor can have a second port, for the Envoy inside them."""
    is_service = existing.kind == "Service"
    listed, key, switch = ("ports", "name", "service") if is_service else ("endpoints", "port", "enable")
    live = {each.get(key) for each in dig(existing.live, "spec", listed) or ()}
    if is_service and MONITORS["agent"].port in live and not scraping.has_service(config, "agent"):
        yield _would_stop(existing, "agent", switch)
    if not is_service and MONITORS["envoy"].port in live and _drops_envoy(config):
        yield _would_stop(existing, "envoy", switch)


def _drops_envoy(config: ClusterSettings) -> bool:
    is_inside = not (config.runs_envoy_daemon_set or scraping.obstacle(config, "envoy"))
    return is_inside and not scraping.is_scraped(config, "envoy")


def _would_stop(existing: Existing, target: Target, switch: str) -> Problem:
    return error(
        f"{GROUP}.{target}.{switch}",
        f"is not true, so {existing} would lose its port {MONITORS[target].port}, and what is scraped through that "
        "would stop. Set it to true for the takeover. A later update can turn it off.",
    )
