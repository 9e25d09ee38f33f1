"""Flux's objects. It merges `valuesFrom` in order, then `values`, and last the references with a `targetPath`."""

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.helm.wrappers.fields import Fields, chart_in
from eyewall.cli.convert.helm.wrappers.layers import FileReference, Found, Inline, ObjectReference
from eyewall.cli.convert.values import Outcome, as_text

_NAMES = ("spec.chartRef.name", "spec.releaseName", "metadata.name")


def read_release(fields: Fields, found: Found) -> bool:
    chart = fields.peek("spec.chart.spec.chart")
    names = [chart] if isinstance(chart, str) and "$" not in chart else map(fields.peek, _NAMES)
    if not any(map(chart_in, names)):
        return False
    release = found.deployment(fields)
    found.set_chart(fields, "spec.chart.spec.chart")
    found.set_version(fields.pop_value("spec.chart.spec.version"))
    for path, name in fields.pop_each("spec.chart.spec.valuesFiles"):
        release.layers.append(FileReference(fields.record(path), name, is_optional=name == "values.yaml"))
    references = [_reference(fields, path, member) for path, member in fields.pop_each("spec.valuesFrom")]
    release.layers += [each for each in references if not each.target]
    release.add_inline(fields, "spec.values")
    release.layers += [each for each in references if each.target]
    fields.pop_patches("spec.postRenderers")
    fields.pop_namespace("spec.targetNamespace", "metadata.namespace")
    return True


def _reference(fields: Fields, path: str, member: object) -> ObjectReference:
    kind, name, key, target = (as_text(dig(member, each) or "") for each in ("kind", "name", "valuesKey", "targetPath"))
    return ObjectReference(fields.record(path), kind, name, key or "values.yaml", target)


def read_repository(fields: Fields, found: Found) -> bool:
    if not chart_in(fields.peek("spec.url")):
        return False
    found.set_chart(fields, "spec.url")
    # A range wins over a tag.
    found.set_version(fields.pop_value("spec.ref.semver") or fields.pop_value("spec.ref.tag"))
    return True


def read_config_map(fields: Fields, found: Found) -> None:
    """Whether its text is Cilium's values is known once the release has been read."""
    name, data = as_text(fields.peek("metadata.name")), fields.peek("data")
    for key, text in data.items() if isinstance(data, dict) else ():
        found.config_maps[name, as_text(key)] = source = Inline(fields.file, f"data.{as_text(key)}", text)
        if "cilium" in name and key == "values.yaml":
            found.sources.append(source)
    whole = fields.record(f"ConfigMap/{name}")
    whole.settle(Outcome.UNRELATED, "only the keys that hold values of Cilium's chart are read")


def read_kustomization(fields: Fields, found: Found) -> bool:
    """Flux's own Kustomization can patch the HelmRelease that it applies."""
    if "cilium" not in f"{fields.peek('metadata.name')} {fields.peek('spec.path')} {fields.peek('spec.patches')}":
        return False
    fields.pop_patches("spec.patches", "spec.components", "spec.images")
    return True
