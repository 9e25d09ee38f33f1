"""Finds Cilium's values and the chart's version: in files of values, and in the objects of deployment tools."""

import re
from collections.abc import Callable

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.helm.wrappers import argo, flux, helmfile, k3s, kustomize
from eyewall.cli.convert.helm.wrappers.fields import Fields, chart_in, members, without
from eyewall.cli.convert.helm.wrappers.layers import Found, Inline
from eyewall.cli.convert.values import Ledger, Outcome, as_text
from eyewall.cli.convert.yaml_files import Document

# Each says whether the object was about Cilium's release.
_READERS: dict[str, Callable[[Fields, Found], bool]] = {
    "Application": argo.read_application,
    "ApplicationSet": argo.read_application_set,
    "HelmChart": k3s.read_chart,
    "HelmChartConfig": k3s.read_chart_config,
    "HelmChartInflationGenerator": kustomize.read_generator_object,
    "HelmRelease": flux.read_release,
    "Kustomization": flux.read_kustomization,
    "OCIRepository": flux.read_repository,
}
_NAMES_THE_CHART = re.compile(r"['/](rke2-)?cilium'")
_HOLDS_VALUES = re.compile(r"'\w*[vV]alues\w*': [{'\"]")


def read(file: str, document: Document, ledger: Ledger, found: Found) -> None:
    fields = Fields(ledger, file, document)
    if kustomize.is_kustomization(file, document):
        kustomize.read(fields, found)
    elif "apiVersion" in document and "kind" in document:
        _read_object(document, fields, found)
    elif helmfile.is_helmfile(document):
        helmfile.read(fields, found)
    elif isinstance(document.get("dependencies"), list) or {"apiVersion", "name", "version"} <= document.keys():
        _read_chart_description(fields, found)
    else:
        found.sources.append(Inline(file, "", document))


def _read_object(document: Document, fields: Fields, found: Found) -> None:
    kind, name = as_text(document["kind"]), dig(document, "metadata", "name")
    title = f"{kind}/{name}" if name else kind
    if kind == "List":
        for item in members(document.get("items")):
            if isinstance(item, dict):
                read(fields.file, item, fields.ledger, found)
    elif kind == "CiliumLoadBalancerIPPool":
        body = without(without(document, ("apiVersion",)), ("kind",))
        found.pools.append(fields.ledger.read(fields.file, body, f"{title}."))
    elif kind == "ConfigMap":
        flux.read_config_map(fields, found)
    elif kind == "Secret":
        fields.record(title).settle(Outcome.SECRET, "a Secret is not read")
    elif kind in _READERS and _READERS[kind](fields, found):
        fields.finish()
    elif not kind.startswith("Cilium") and _may_hold_the_values(document):
        reason = "it seems to hold values of Cilium's chart, in a form that is not read; pass them as a file instead"
        fields.record(title).settle(Outcome.UNRESOLVED, reason)
    else:
        fields.record(title).settle(
            Outcome.UNRELATED, "it holds no values of Cilium's chart; keep applying it as before"
        )


def _may_hold_the_values(document: Document) -> bool:
    spec = str(document.get("spec"))
    return bool(_NAMES_THE_CHART.search(spec) and _HOLDS_VALUES.search(spec))


def _read_chart_description(fields: Fields, found: Found) -> None:
    """A Chart.yaml: that of a parent chart, or that of a copy of Cilium's own."""
    if chart_in(fields.peek("name")) and fields.peek("appVersion") and not fields.peek("dependencies"):
        found.set_chart(fields, "name")
        found.set_version(fields.pop_value("version"))
    for path, dependency in fields.pop_each("dependencies"):
        inner = fields.inner(path, dependency if isinstance(dependency, dict) else {})
        if chart_in(inner.peek("name")):
            found.parent_key = as_text(inner.peek("alias") or inner.peek("name"))
            found.set_chart(inner, "name")
            found.set_version(inner.pop_value("version"))
        inner.finish()
    fields.finish()
