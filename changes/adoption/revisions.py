"""A revision of a Helm release, in Helm's own record or in the Secret that `eyewall adopt` saves it in."""

import base64
from typing import Literal, NamedTuple

from eyewall.changes.adoption import release
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.release import DamagedRecordError
from eyewall.changes.details import Stored
from eyewall.changes.facts import Json, ObjectRef
from eyewall.config import constants

FORMAT = 1
# Helm lists what has the label `owner=helm`, which a saved revision lacks.
SAVED_LABEL = "eyewall.io/saved-release"
_ABOUT_KEY, _PAYLOAD_KEY = "record.json", "release"


class _Versioned(Stored):
    format: int


class About(Stored):
    """With the payload, all that it takes to make Helm's record again."""

    format: Literal[1] = 1
    kind: Literal["Secret", "ConfigMap"]
    name: str
    labels: dict[str, str]
    first_deployed: str = ""


class Revision(NamedTuple):
    ref: ObjectRef
    """Where it is kept."""
    resource_version: str
    about: About
    payload: bytes
    """Empty if it cannot be read."""

    @property
    def number(self) -> int:
        text = self.about.labels.get("version", "")
        return int(text) if text.isascii() and text.isdigit() else 0

    @property
    def status(self) -> str:
        return self.about.labels.get("status", "")


def in_helms_record(live: Json) -> Revision:
    metadata = live["metadata"]
    try:
        payload = release.payload_of(live)
    except DamagedRecordError:
        payload = b""
    about = About(kind=live["kind"], name=metadata["name"], labels=metadata.get("labels") or {})
    return Revision(ObjectRef.of(live), metadata["resourceVersion"], about, payload)


def in_saved_secret(live: Json) -> Revision:
    try:
        text, payload = (base64.b64decode(dig(live, "data", key) or "") for key in (_ABOUT_KEY, _PAYLOAD_KEY))
    except ValueError:
        text = payload = b""
    if (stored := _Versioned.parse(text)) and stored.format > FORMAT:
        raise DamagedRecordError(
            f"has format {stored.format}, from a newer Eyewall than this one, which reads {FORMAT}"
        )
    if not (about := About.parse(text)):
        raise DamagedRecordError(f"has no proper {_ABOUT_KEY}")
    return Revision(ObjectRef.of(live), live["metadata"]["resourceVersion"], about, payload)


def saved_secret(revision: Revision, of: release.Release) -> Json:
    """One for each revision, and without Helm's inner base64, so it fits wherever Helm's own record did."""
    about = revision.about.model_copy(update={"first_deployed": of.first_deployed})
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "type": "eyewall.io/helm-release",
        "metadata": {
            "name": f"eyewall-helm.{of.name}.v{revision.number}",
            "namespace": constants.NAMESPACE,
            "labels": {SAVED_LABEL: of.name},
        },
        "data": {_ABOUT_KEY: _base64(about.model_dump_json().encode()), _PAYLOAD_KEY: _base64(revision.payload)},
    }


def helms_record(revision: Revision, namespace: str) -> Json:
    about, text = revision.about, _base64(revision.payload)
    metadata = {"name": about.name, "namespace": namespace, "labels": about.labels}
    record = {"apiVersion": "v1", "kind": about.kind, "metadata": metadata}
    if about.kind == "ConfigMap":
        return record | {"data": {"release": text}}
    return record | {"type": "helm.sh/release.v1", "data": {"release": _base64(text.encode())}}


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
