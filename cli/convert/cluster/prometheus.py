"""The chart's ServiceMonitors, metrics Services and dashboards, or those that Eyewall declared itself."""

from collections.abc import Iterator

from eyewall.changes.adoption import dashboards, marks
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.scraping import target_of, users_marks
from eyewall.changes.facts import Json, ObjectRef
from eyewall.cli.convert import relabelings
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import NO_SETTING, Outcome
from eyewall.cluster import ownership
from eyewall.config import scraping
from eyewall.config.names import UPSTREAM
from eyewall.config.scraping import GROUP, MONITORS, Target

_KNOWN_IN_THE_SPEC = ("endpoints", "jobLabel", "namespaceSelector", "selector", "targetLabels")
_KNOWN_IN_AN_ENDPOINT = ("port", "interval", "scrapeTimeout", "relabelings", "metricRelabelings", "honorLabels")
_USUAL = {"path": "/metrics", "scheme": "http"}


def convert(conversion: Conversion) -> None:
    """After the record, which has the switches of Eyewall's own monitors but cannot hold their rules."""
    by_kind = conversion.found.custom_objects
    for monitor in (*(by_kind.get("ServiceMonitor") or ()), *(by_kind.get("PodMonitor") or ())):
        if not (target := target_of(ObjectRef.of(monitor))):
            continue
        if conversion.record and ownership.is_ours(monitor):
            _free_text(conversion, target, monitor, _endpoints(monitor)[0])
        elif not conversion.record and monitor["kind"] == "ServiceMonitor" and _is_the_charts(conversion, monitor):
            _monitor(conversion, target, monitor)
    if not conversion.record:
        _services(conversion)
    _dashboards(conversion)


def _is_the_charts(conversion: Conversion, found: Json) -> bool:
    """People give monitors of their own the same names."""
    agents = conversion.found.of_cilium("DaemonSet", UPSTREAM.cilium.daemon_set)
    if agents is None or conversion.draft.get("naming") != "upstream":
        return False
    if release := marks.release_on(agents):
        return marks.release_on(found) == release
    labels = dig(found, "metadata", "labels") or {}
    # Before 1.18, the chart gives Relay's monitor no label.
    is_relays = found["metadata"]["name"] == MONITORS["relay"].name
    has_its_selector = is_relays and dig(found, "spec", "selector") == {"matchLabels": UPSTREAM.hubble.relay_selector}
    return not marks.release_on(found) and (labels.get("app.kubernetes.io/part-of") == "cilium" or has_its_selector)


def _endpoints(monitor: Json) -> list[Json]:
    return dig(monitor, "spec", "endpoints") or dig(monitor, "spec", "podMetricsEndpoints") or [{}]


def _monitor(conversion: Conversion, owner: Target, monitor: Json) -> None:
    source, spec = live.title(monitor), monitor.get("spec") or {}
    # Chart 1.16 scrapes an Envoy inside the agent through the agents' own monitor.
    possible: tuple[Target, ...] = ("agent", "envoy") if owner == "agent" else (owner,)
    by_port = {MONITORS[target].port: target for target in possible}
    lost = [key for key in spec if key not in _KNOWN_IN_THE_SPEC]
    for endpoint in _endpoints(monitor):
        target = by_port.pop(endpoint.get("port", ""), None)
        if target is None:
            lost.append(f"port {endpoint.get('port') or endpoint.get('targetPort')}")
        elif target == owner or _has_envoys_port(conversion):
            _endpoint(conversion, target, monitor, endpoint)
            lost += (key for key in endpoint if key not in _KNOWN_IN_AN_ENDPOINT and endpoint[key] != _USUAL.get(key))
    for what in dict.fromkeys(lost):
        conversion.report(Outcome.DROPPED, f"the {what} of {source}", NO_SETTING)


def _has_envoys_port(conversion: Conversion) -> bool:
    """Chart 1.16 writes the endpoint even where the agents have no such port, and it then finds nothing."""
    draft = conversion.draft
    return not draft.get("cilium.envoy.daemonSet") and draft.get("cilium.envoy.metrics.enable") is not False


def _endpoint(conversion: Conversion, target: Target, monitor: Json, endpoint: Json) -> None:
    own = scraping.own_labels(target_of(ObjectRef.of(monitor)) or target)
    settings = {
        "enable": True,
        "namespace": monitor["metadata"]["namespace"],
        "labels": {key: value for key, value in users_marks(monitor, "labels").items() if own.get(key) != value},
        "interval": endpoint.get("interval"),
        "scrapeTimeout": endpoint.get("scrapeTimeout"),
        "jobLabel": monitor["spec"].get("jobLabel"),
    }
    _set(conversion, target, monitor, settings)
    _free_text(conversion, target, monitor, endpoint)


def _free_text(conversion: Conversion, target: Target, monitor: Json, endpoint: Json) -> None:
    own = scraping.own_rules(target, has_job_label=bool(dig(monitor, "spec", "jobLabel")))
    settings = {
        "annotations": users_marks(monitor, "annotations"),
        "relabelings": relabelings.users_rules(endpoint.get("relabelings"), own),
        "metricRelabelings": relabelings.users_rules(endpoint.get("metricRelabelings"), []),
    }
    _set(conversion, target, monitor, settings)


def _set(conversion: Conversion, target: Target, monitor: Json, settings: dict[str, object]) -> None:
    for name, data in settings.items():
        if data:
            conversion.set(f"{GROUP}.{target}.{name}", data, f"the {name} of {live.title(monitor)}")


def _services(conversion: Conversion) -> None:
    for owner in ("agent", "operator"):
        service = conversion.found.of_cilium("Service", MONITORS[owner].name)
        if service and _is_the_charts(conversion, service) and not conversion.draft.get(f"{GROUP}.{owner}.enable"):
            ports = {port.get("name") for port in service["spec"].get("ports") or ()}
            target = owner if MONITORS[owner].port in ports else "envoy"
            conversion.set(f"{GROUP}.{target}.service", True, live.title(service))


def _dashboards(conversion: Conversion) -> None:
    names = set(_config_maps(conversion))
    release = conversion.found.release
    version = release.chart_version if release else conversion.draft.get("cilium.version")
    for each in dashboards.OF_THE_CHART:
        if found := [name for name in each.config_maps if name in names]:
            conversion.report(Outcome.KEPT, f"ConfigMap {', '.join(found)}", each.where_to_get(version))


def _config_maps(conversion: Conversion) -> Iterator[str]:
    """The release's manifest also has those of other namespaces."""
    found = conversion.found
    for each in (*found.objects, *(found.release.objects if found.release else ())):
        if each.get("kind") == "ConfigMap":
            yield dig(each, "metadata", "name")
