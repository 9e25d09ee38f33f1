"""A helmfile. It merges `values` in order, then `secrets`, `set` and `setString`. No template is evaluated."""

from eyewall.changes.adoption.existing import dig
from eyewall.cli.convert.helm.wrappers.fields import Fields, chart_in
from eyewall.cli.convert.helm.wrappers.layers import FileReference, Found, Inline
from eyewall.cli.convert.values import Expression, Outcome, as_text, is_expression
from eyewall.cli.convert.yaml_files import Document
from eyewall.cli.documents import refusal

_PARTS = frozenset({"bases", "environments", "helmDefaults", "helmfiles", "releases", "repositories"})
_COMPUTED = ("valuesTemplate", "setTemplate", "env")
_PATCHES = ("postRenderer", "jsonPatches", "strategicMergePatches", "transformers")
_NOT_EVALUATED = "helmfile's templates are not evaluated; pass what `helmfile write-values` writes"


def is_helmfile(document: Document) -> bool:
    return "kind" not in document and not _PARTS.isdisjoint(document)


def read(fields: Fields, found: Found) -> None:
    releases = list(fields.pop_each("releases"))
    ours = [path for path, release in releases if _is_ours(release)]
    if ours[1:]:
        raise refusal(fields.file, "has more than one release of Cilium's chart, and a stack has one. Keep one.")
    for path, release in releases:
        if path in ours and isinstance(release, dict):
            _read_release(fields, fields.inner(path, release), found)
        else:
            fields.record(path).settle(Outcome.UNRELATED, "it installs no chart of Cilium")
    fields.pop_patches("helmDefaults.postRenderer")
    fields.finish()


def _is_ours(release: object) -> bool:
    chart = dig(release, "chart")
    named = dig(release, "name") if chart is None or is_expression(chart) else chart
    return bool(chart_in(named)) and dig(release, "installed") is not False


def _read_release(helmfile: Fields, fields: Fields, found: Found) -> None:
    release = found.deployment(fields)
    found.set_chart(fields, "chart")
    found.set_version(fields.pop_value("version"))
    for path, parent in fields.pop_each("inherit"):
        template = dig(helmfile.peek("templates"), as_text(dig(parent, "template")))
        lists_values = not isinstance(template, dict) or any(
            map(template.get, ("values", "secrets", "set", *_COMPUTED))
        )
        outcome = Outcome.UNRESOLVED if lists_values else Outcome.UNRELATED
        fields.record(path).settle(outcome, _NOT_EVALUATED if lists_values else "the template has no values")
    for path, entry in (*fields.pop_each("values"), *fields.pop_each("secrets")):
        if isinstance(entry, dict):
            release.layers.append(Inline(fields.file, fields.prefix + path, entry))
        elif is_expression(entry):
            fields.record(path).settle(Outcome.UNRESOLVED, _NOT_EVALUATED)
        else:
            release.layers.append(FileReference(fields.record(path), entry))
    for kind in ("set", "setString"):
        for _, entry in fields.pop_each(kind):
            name, data = as_text(dig(entry, "name")), dig(entry, "value")
            data = Expression() if dig(entry, "file") else dig(entry, "values") if data is None else data
            release.add_assignment(fields, f"{kind}.{name}", name, data)
    for path in _COMPUTED:
        if fields.pop(path):
            fields.record(path).settle(Outcome.UNRESOLVED, _NOT_EVALUATED)
    fields.pop_patches(*_PATCHES)
    fields.pop_namespace("namespace")
    fields.finish()
