"""One revision of a Helm release, as Helm records it in the cluster."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json

# Cilium's own record unpacks to about 3 MiB, and its manifest has a few thousand values.
MOST_BYTES = 32 << 20
MOST_VALUES = 500_000
MOST_DEPTH = 64
CILIUM_CHARTS = ("cilium", "rke2-cilium")
_GZIP = b"\x1f\x8b"


class DamagedRecordError(ValueError):
    """The message completes "The record ...", and quotes nothing of it."""


class Release(NamedTuple):
    name: str
    namespace: str
    revision: int
    status: str
    chart: str
    chart_version: str
    values: Json
    """The user's own, without the chart's defaults. They can hold secrets."""
    objects: Sequence[Json]
    """As the chart rendered them, Secrets included."""
    parent_chart: str = ""
    """The chart that has Cilium's as a dependency. The chart, version and values above are still Cilium's."""
    first_deployed: str = ""
    """The same in every revision, so it tells a release from an earlier one of its name."""

    def __str__(self) -> str:
        return f"Helm release {self.namespace}/{self.name}"


def release_in(record: Json) -> Release:
    """`record` is the Secret or ConfigMap that Helm keeps for the revision."""
    return unpack(payload_of(record))


def payload_of(record: Json) -> bytes:
    try:
        text = record["data"]["release"]
        return base64.b64decode(text if record.get("kind") == "ConfigMap" else base64.b64decode(text))
    except (KeyError, TypeError, ValueError):
        raise DamagedRecordError("holds no release in base64") from None


def unpack(payload: bytes) -> Release:
    try:
        stored = json.loads(_inflated(payload) if payload.startswith(_GZIP) else payload)
    except DamagedRecordError:
        raise
    except (ValueError, RecursionError, zlib.error):
        raise DamagedRecordError("is not packed JSON") from None
    chart, values = _field(stored, str, "chart", "metadata", "name"), _values(dig(stored, "config"))
    release = Release(
        name=_field(stored, str, "name"),
        namespace=_field(stored, str, "namespace"),
        revision=_field(stored, int, "version"),
        status=_field(stored, str, "info", "status"),
        chart=chart,
        chart_version=_field(stored, str, "chart", "metadata", "version"),
        values=values,
        objects=_objects(_field(stored, str, "manifest") if "manifest" in stored else ""),
        first_deployed=_field(stored, str, "info", "first_deployed") if dig(stored, "info", "first_deployed") else "",
    )
    if chart in CILIUM_CHARTS and not _cilium_among(dig(stored, "chart", "metadata", "dependencies")):
        return release
    return _of_the_dependency(release, stored["chart"])


def _inflated(payload: bytes) -> bytes:
    unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    content = unpacker.decompress(payload, MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise DamagedRecordError(f"unpacks to more than {MOST_BYTES >> 20} MiB")
    if not unpacker.eof:
        raise DamagedRecordError("is cut short")
    return content


def _field(stored: object, kind: type, *keys: str) -> Any:
    value = dig(stored, *keys)
    # Names reach the terminal. The manifest does not, and has lines.
    if type(value) is not kind or (isinstance(value, str) and keys != ("manifest",) and not value.isprintable()):
        raise DamagedRecordError(f"has no proper {'.'.join(keys)}")
    return value


def _values(tree: object) -> Json:
    if not isinstance(tree, dict | None):
        raise DamagedRecordError("has values that are no mapping")
    level: list[Any] = [tree]
    for _ in range(MOST_DEPTH):
        nested = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [child for children in nested for child in children]
    if level:
        raise DamagedRecordError(f"has values that are nested more than {MOST_DEPTH} deep")
    return tree or {}


def _objects(manifest: str) -> list[Json]:
    try:
        _check_size(manifest)
        documents = [each for each in yaml.load_all(manifest, yaml.CSafeLoader) if each]
    except DamagedRecordError:
        raise
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError):
        raise DamagedRecordError("has a manifest that is not YAML") from None
    objects = []
    for document in documents:
        items = document.get("items") if dig(document, "kind") == "List" else None
        objects += items if isinstance(items, list) else [document]
    for each in objects:
        identity = (dig(each, "apiVersion"), dig(each, "kind"), dig(each, "metadata", "name"))
        if not all(isinstance(part, str) for part in (*identity, dig(each, "metadata", "namespace") or "")):
            raise DamagedRecordError("has an object without a kind or a name")
    return objects


def _check_size(manifest: str) -> None:
    """Before loading it: the loader recurses in C, and expands aliases without limit."""
    total, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(manifest, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            # An alias inside its own anchor has no end.
            sizes[event.anchor] = MOST_VALUES
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if total > MOST_VALUES or len(opened) > MOST_DEPTH:
            raise DamagedRecordError(f"has a manifest of more than {MOST_VALUES} values, or {MOST_DEPTH} levels")


def _cilium_among(dependencies: object) -> Json | None:
    listed = dependencies if isinstance(dependencies, list) else ()
    return next((each for each in listed if dig(each, "name") == "cilium" or dig(each, "alias") == "cilium"), None)


def _of_the_dependency(release: Release, chart: Json) -> Release:
    """A parent chart gives Cilium its values under one key, in its own defaults and in the user's values."""
    dependency = _cilium_among(dig(chart, "metadata", "dependencies")) or {}
    locked = _cilium_among(dig(chart, "lock", "dependencies")) or dependency
    key = str(dependency.get("alias") or "cilium")
    defaults, given = (_values(dig(tree, key)) for tree in (chart.get("values"), release.values))
    return release._replace(
        chart="cilium",
        chart_version=_field(locked, str, "version") if locked.get("version") else "",
        values=_merged(defaults, given),
        parent_chart=release.chart,
    )


def _merged(defaults: Json, given: Json) -> Json:
    both = (key for key in given if isinstance(given[key], dict) and isinstance(defaults.get(key), dict))
    return defaults | given | {key: _merged(defaults[key], given[key]) for key in both}
