"""The objects of k3s and RKE2. They merge the HelmChart's values, then the HelmChartConfig's, and last `set`."""

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.helm.wrappers.fields import Fields, chart_in, members
from eyewall.cli.convert.helm.wrappers.layers import Deployment, Found, ObjectReference
from eyewall.cli.convert.values import as_text

# RKE2 embeds its chart in the object, and notes here where it came from.
_CHART_ADDRESS = "helm.cattle.io/chart-url"


def read_chart(fields: Fields, found: Found) -> bool:
    named = fields.peek("spec.chart") or fields.peek("metadata.name")
    if not chart_in(named):
        return False
    chart, _, assignments = _stages(fields, found)
    found.set_chart(fields, "spec.chart" if fields.peek("spec.chart") else "metadata.name")
    if (packaged := chart_in(dig(fields.peek("metadata.annotations"), _CHART_ADDRESS))) and packaged["version"]:
        found.set_version(fields.record(f"the release in {_CHART_ADDRESS}", packaged["version"]))
    found.set_version(fields.pop_value("spec.version"))
    _add_values(fields, chart)
    stated = fields.pop("spec.set")
    for name in sorted(stated, key=as_text) if isinstance(stated, dict) else ():
        assignments.add_assignment(fields, f"spec.set.{name}", as_text(name), dig(stated, name))
    fields.pop_namespace("spec.targetNamespace")
    return True


def read_chart_config(fields: Fields, found: Found) -> bool:
    if not chart_in(fields.peek("metadata.name")):
        return False
    found.set_chart(fields, "metadata.name")
    _add_values(fields, _stages(fields, found)[1])
    return True


def _stages(fields: Fields, found: Found) -> list[Deployment]:
    if not found.k3s_stages:
        found.k3s_stages = [found.deployment(fields) for _ in range(3)]
    return found.k3s_stages


def _add_values(fields: Fields, stage: Deployment) -> None:
    stage.add_inline(fields, "spec.valuesContent")
    stage.add_inline(fields, "spec.values")
    for path, secret in fields.pop_each("spec.valuesSecrets"):
        for key in members(dig(secret, "keys")):
            name = as_text(dig(secret, "name"))
            stage.layers.append(ObjectReference(fields.record(path), "Secret", name, as_text(key)))
