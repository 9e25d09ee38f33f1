"""A kustomization.yaml: the chart under `helmCharts`, and the ConfigMaps that it makes for Flux."""

from pathlib import PurePath

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.helm.wrappers.fields import Fields, chart_in, members
from eyewall.cli.convert.helm.wrappers.layers import FileReference, Found, Inline
from eyewall.cli.convert.values import Outcome, as_text
from eyewall.cli.convert.yaml_files import Document
from eyewall.cli.documents import refusal

_PATCHES = (
    "patches",
    "patchesStrategicMerge",
    "patchesJson6902",
    "replacements",
    "transformers",
    "components",
    "images",
)


def is_kustomization(file: str, document: Document) -> bool:
    """Kustomize asks for neither `apiVersion` nor `kind`."""
    if "kind" in document:
        is_of_flux = "fluxcd.io" in as_text(document.get("apiVersion"))
        return document["kind"] in ("Kustomization", "Component") and not is_of_flux
    lists = ("helmCharts", "configMapGenerator", "generators", "resources")
    return PurePath(file).stem.lower() == "kustomization" or any(isinstance(document.get(key), list) for key in lists)


def read(fields: Fields, found: Found) -> None:
    charts = list(fields.pop_each("helmCharts"))
    ours = [path for path, chart in charts if chart_in(dig(chart, "name"))]
    if ours[1:]:
        raise refusal(fields.file, "installs Cilium's chart more than once, and a stack has one. Keep one entry.")
    for path, chart in charts:
        if path in ours and isinstance(chart, dict):
            _read_chart(entry := fields.inner(path, chart), found)
            entry.finish()
        else:
            fields.record(path).settle(Outcome.UNRELATED, "it is not Cilium's chart")
    for path, generator in fields.pop_each("configMapGenerator"):
        _read_generator(fields, path, generator, found)
    if "cilium" in str(fields.peek("helmChartInflationGenerator")):
        fields.pop("helmChartInflationGenerator")
        fields.record("helmChartInflationGenerator").settle(Outcome.UNRESOLVED, "write it as helmCharts")
    # Without a chart here, one of the generators may hold it.
    for name in _PATCHES if ours else ("generators", *_PATCHES):
        for path, patch in fields.pop_each(name):
            _read_patch(fields, path, patch, found)
    fields.finish()


def read_generator_object(fields: Fields, found: Found) -> bool:
    """An entry of `helmCharts` as an object of its own."""
    if is_ours := bool(chart_in(fields.peek("name"))):
        _read_chart(fields, found)
    return is_ours


def _read_chart(chart: Fields, found: Found) -> None:
    release, merge = found.deployment(chart), chart.peek("valuesMerge") or "override"
    if merge not in ("override", "merge", "replace"):
        raise refusal(chart.file, f"{chart.prefix}valuesMerge is none of override, merge and replace.")
    found.set_chart(chart, "name")
    found.set_version(chart.pop_value("version"))
    is_replaced = merge == "replace" and chart.peek("valuesInline")
    if merge == "merge":
        # The file wins. Without one, that is the chart's own values.yaml.
        release.add_inline(chart, "valuesInline")
        if not chart.peek("valuesFile") and release.layers:
            reason = "without a valuesFile the chart's defaults win over valuesInline, which the stack file follows"
            chart.record("valuesMerge", chart.pop("valuesMerge")).settle(Outcome.UNSUPPORTED, reason)
    release.add_files(chart, "valuesFile", "valuesInline replaces it" if is_replaced else "")
    release.add_inline(chart, "valuesInline")
    release.add_files(chart, "additionalValuesFiles")
    chart.pop_namespace("namespace")


def _read_generator(fields: Fields, path: str, generator: object, found: Found) -> None:
    name, field = as_text(dig(generator, "name")), fields.record(path)
    field.settle(Outcome.UNRELATED, "it makes a ConfigMap, which is read if the release names it")
    for entry in map(as_text, members(dig(generator, "files"))):
        key, _, file = entry.rpartition("=")
        found.config_maps[name, key or file.rpartition("/")[2]] = FileReference(field, file)
    for entry in map(as_text, members(dig(generator, "literals"))):
        key, _, text = entry.partition("=")
        found.config_maps[name, key] = Inline(fields.file, f"{path}.literals.{key}", text)


def _read_patch(fields: Fields, path: str, patch: object, found: Found) -> None:
    kind = dig(patch, "target", "kind")
    if kind in ("Namespace", "CustomResourceDefinition", "HelmRepository"):
        fields.record(path).settle(Outcome.UNRELATED, f"it changes a {kind}")
    else:
        found.patches.append(
            FileReference(fields.record(path), patch if isinstance(patch, str) else dig(patch, "path"))
        )
