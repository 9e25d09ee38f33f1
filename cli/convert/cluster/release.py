"""What Helm's record adds to the live objects: the edits made since, and the values that have no setting."""

from collections.abc import Iterator

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.draft import Draft
from eyewall.cli.convert.helm import loss_classes
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.helm.settings import convert_chart
from eyewall.cli.convert.values import Ledger, Value, as_text

_NOT_READ_FROM_PODS = (loss_classes.FIXED_IN_PODS, loss_classes.NO_OTHER_CONTAINERS)
_READ_FROM_PODS = ("securityContext", "updateStrategy", "resources")


def explain(conversion: Conversion) -> None:
    found, release = conversion.found, conversion.found.release
    if release is None:
        return
    for rendered in release.objects:
        running = found.of_cilium(rendered.get("kind", ""), dig(rendered, "metadata", "name"))
        if running and (edits := list(_edits(rendered, running))):
            conversion.note(
                f"{live.title(running)} was edited after revision {release.revision} of the release {release.name}, "
                f"and the file follows what runs: {', '.join(edits)}."
            )
    values = Ledger().read("values", dict(release.values.items()))
    # Converted as a file would be, only to learn what no setting takes.
    convert_chart(Chart(values, Draft({("naming",): "upstream"}), Value(release.chart_version)))
    for _, value in values:
        if value.outcome and value.reason in _NOT_READ_FROM_PODS and not value.path.startswith(_READ_FROM_PODS):
            conversion.report(value.outcome, f"the release's value {value.path}", value.reason)


def _edits(rendered: Json, running: Json) -> Iterator[str]:
    """By name only, since a value can be a secret."""
    if running["kind"] == "ConfigMap":
        before, after = (
            {key: as_text("" if value is None else value) for key, value in (each.get("data") or {}).items()}
            for each in (rendered, running)
        )
        yield from (key for key in sorted(before | after) if before.get(key) != after.get(key))
    elif running["kind"] in ("DaemonSet", "Deployment"):
        sent, stored = _fields(rendered), _fields(running)
        yield from (name for name in sent if (sent[name] or None) != (stored[name] or None))


def _fields(workload: Json) -> dict[str, object]:
    """Those that the API server stores as they were sent."""
    pod, container = live.pod_of(workload), live.main_container(workload)
    variables = {each["name"]: each.get("value") or None for each in container.get("env") or ()}
    amounts = {kind: sorted(each) for kind, each in (container.get("resources") or {}).items() if each}
    return {
        "replicas": workload["spec"].get("replicas", 1),
        "image": container["image"],
        "arguments": container.get("args"),
        "variables": variables,
        "resources": amounts,
        **{name: pod.get(name) for name in ("nodeSelector", "tolerations")},
    }
