"""Argo CD's Application. It merges `valueFiles` in order, then `valuesObject` or else `values`, then `parameters`."""

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.helm.wrappers.fields import Fields, chart_in, members
from eyewall.cli.convert.helm.wrappers.layers import Found, ParentChart
from eyewall.cli.convert.values import Outcome, as_text


def read_application(fields: Fields, found: Found, spec: str = "spec") -> bool:
    listed = {f"{spec}.sources[{index}]": each for index, each in enumerate(members(fields.peek(f"{spec}.sources")))}
    sources = listed or {f"{spec}.source": fields.peek(f"{spec}.source")}
    charts = [path for path, source in sources.items() if _is_the_chart(source)]
    # Beside the chart itself, a folder of that name holds plain objects.
    chosen = charts or [path for path, source in sources.items() if chart_in(dig(source, "path"))]
    if not chosen:
        return False
    fields.pop(f"{spec}.sources" if listed else f"{spec}.source")
    for path, source in sources.items():
        if path in chosen and isinstance(source, dict):
            _read_source(fields.inner(path, source), found, is_the_chart=bool(charts))
        else:
            fields.record(path).settle(Outcome.UNRELATED, "it is not Cilium's chart")
    fields.pop_namespace(f"{spec}.destination.namespace")
    return True


def read_application_set(fields: Fields, found: Found) -> bool:
    if is_ours := read_application(fields, found, "spec.template.spec"):
        fields.pop_patches("spec.templatePatch")
    return is_ours


def _is_the_chart(source: object) -> bool:
    address = dig(source, "repoURL")
    return bool(chart_in(dig(source, "chart")) or (as_text(address).startswith("oci://") and chart_in(address)))


def _read_source(source: Fields, found: Found, *, is_the_chart: bool) -> None:
    release = found.deployment(source)
    if is_the_chart:
        found.set_chart(source, "chart")
        found.set_version(source.pop_value("targetRevision"))
    else:
        release.layers.append(ParentChart(source.record("path", source.pop("path"))))
    release.add_files(source, "helm.valueFiles")
    ignored = "Argo CD reads valuesObject instead" if source.peek("helm.valuesObject") else ""
    release.add_inline(source, "helm.values", ignored)
    release.add_inline(source, "helm.valuesObject")
    for _, parameter in source.pop_each("helm.parameters"):
        name = as_text(dig(parameter, "name"))
        release.add_assignment(source, f"helm.parameters.{name}", name, dig(parameter, "value"))
    if source.pop("helm.fileParameters"):
        source.record("helm.fileParameters").settle(Outcome.UNRESOLVED, "write these values under valuesObject")
    source.pop_patches("kustomize", "plugin")
    source.finish()
