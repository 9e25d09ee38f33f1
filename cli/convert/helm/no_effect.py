"""Takes out the values that change nothing: the chart's defaults, and those of features that are off.

No setting is made from them, so `helm get values --all` converts as the user's own values do.
"""

from typing import NamedTuple

from eyewall.cli.convert.helm import defaults, switches
from eyewall.cli.convert.values import KeyPath, Outcome, Secret, Value, Values, as_text
from eyewall.config import envoy_tags, versions

EMPTY: tuple[object, ...] = (None, "", [], {})
# The chart tells "" from no value here, and takes it for every pod.
_EMPTY_IS_A_CHOICE = ("operator", "unmanagedPodWatcher", "selector")
# Hardly anyone sets these, so they mark a copy of all the chart's values, and name its release.
_TAGS_OF_A_COPY = ("preflight.image.tag", "clustermesh.apiserver.image.tag")


class _Input(NamedTuple):
    values: Values
    # The pinned release of Cilium, and whether it is only a stand-in.
    version: versions.Version
    is_version_guessed: bool
    # The release of the chart whose defaults the values may repeat. The agent's image can be another.
    release: versions.Version | None


def _release_of_a_copy(values: Values) -> versions.Version | None:
    tags = [versions.leading_version(as_text(values.get(path).data)) for path in _TAGS_OF_A_COPY]
    return tags[-1] if all(tags) else None


def fold(
    values: Values, version: versions.Version, chart_version: Value, *, is_guessed: bool, notes: list[str]
) -> None:
    release = _release_of_a_copy(values) or versions.leading_version(as_text(chart_version.data))
    chart = _Input(values, version, is_guessed, release)
    values.sort()
    for _, value in values:
        value.data = _as_helm_stores(value.data)
    images = _image_defaults(chart, notes)
    idle = {keys: "it is the chart's default" for keys, value in values if _is_default(chart, keys, value, images)}
    for keys, _ in values:
        if keys not in idle and (reason := switches.why_idle(values, keys)) and _is_read(keys):
            idle[keys] = reason
    for keys, value in values:
        if keys in idle:
            value.settle(Outcome.FOLDED, idle[keys])
            values.remove(keys)


def _is_read(keys: KeyPath) -> bool:
    """A misspelt name stays, so that it is reported."""
    return any(defaults.reads(release, keys) for release in defaults.releases())


def _as_helm_stores(data: object) -> object:
    """Helm keeps values as JSON, which sorts keys and has one kind of number."""
    if isinstance(data, dict):
        return {key: _as_helm_stores(data[key]) for key in sorted(data, key=as_text)}
    if isinstance(data, list):
        return list(map(_as_helm_stores, data))
    return int(data) if isinstance(data, float) and data.is_integer() else data


def _is_default(chart: _Input, keys: KeyPath, value: Value, images: dict[KeyPath, object]) -> bool:
    if keys in images:
        return _is_same(value.data, images[keys])
    if keys == _EMPTY_IS_A_CHOICE and value.data == "":
        return False
    if value.data == {}:
        # Merging an empty mapping changes nothing.
        return _is_read(keys) or keys in defaults.sections()
    # A path that this minor lacks is compared with the minors that have it, and so is any if the minor is a guess.
    is_certain = keys in defaults.of(chart.version) and not (chart.is_version_guessed and chart.release is None)
    tables = [defaults.of(release) for release in ([chart.version] if is_certain else defaults.releases())]
    usual = [table[keys] for table in tables if keys in table]
    return bool(usual) and all(_is_same(value.data, each) for each in usual)


def _is_same(data: object, default: object) -> bool:
    if isinstance(data, Secret):
        # The name of a Secret, such as `secretName`, is hidden like a secret.
        return isinstance(default, str) and data == Secret.of(default)
    if data in EMPTY or default in EMPTY:
        return data in EMPTY and default in EMPTY
    if isinstance(data, list | dict) or isinstance(default, list | dict):
        return data == default
    return as_text(data) == as_text(default)


def _image_defaults(chart: _Input, notes: list[str]) -> dict[KeyPath, object]:
    """Tags and digests move with every patch release, and the table holds one patch of each minor."""
    values, release = chart.values, chart.release or chart.version
    table, in_table = defaults.of(chart.version), defaults.nearest_release(chart.version)
    found: dict[KeyPath, object] = {keys: f"v{release}" for keys, tag in table.items() if tag == f"v{in_table}"}
    envoy = envoy_tags.TAGS.get(tuple(release))
    if envoy:
        found["envoy", "image", "tag"] = envoy
    if release == in_table or _release_of_a_copy(values) is None:
        return found

    found["image", "digest"] = values.get("preflight.image.digest").data
    stated = dict(values)
    for keys, value in values:
        is_pin = keys[-2:-1] == ("image",) and keys[-1].lower().endswith(("tag", "digest"))
        repository = stated.get((*keys[:-1], "repository"), Value(None))
        is_official = repository.data == table.get((*keys[:-1], "repository"))
        tag = stated.get((*keys[:-1], "tag"), Value(None))
        is_usual_tag = (*keys[:-1], "tag") in found and tag.data == found[*keys[:-1], "tag"]
        if is_pin and keys not in found and (is_official or is_usual_tag):
            found[keys] = value.data
    notes.append(
        f"The input repeats the defaults of chart {release}, and Eyewall knows those of {in_table}. The digests of "
        "the official images, and the tags that do not follow Cilium's release, were taken for defaults."
    )
    return found
