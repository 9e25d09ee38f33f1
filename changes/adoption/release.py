"""One revision of a Helm release, as Helm records it in the cluster."""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import NamedTuple

import yaml

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json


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


def release_in(record: Json) -> Release:
    """`record` is the Secret that Helm keeps for the revision."""
    stored = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(record["data"]["release"]))))
    return Release(
        name=stored["name"],
        namespace=stored["namespace"],
        revision=stored["version"],
        status=dig(stored, "info", "status"),
        chart=dig(stored, "chart", "metadata", "name"),
        chart_version=dig(stored, "chart", "metadata", "version"),
        values=stored.get("config") or {},
        objects=[each for each in yaml.safe_load_all(stored.get("manifest", "")) if each],
    )
