"""The record of an update that has not finished, kept in the cluster so that it outlasts a killed run."""

import base64
import gzip
import secrets
import zlib
from collections.abc import Iterable
from typing import Any, Literal

from eyewall.changes.adoption.existing import dig
from eyewall.changes.details import Details, Stored
from eyewall.changes.facts import Json, ObjectRef
from eyewall.changes.faults import Fault
from eyewall.cluster import errors
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient
from eyewall.config import constants

FORMAT = 1
RECORD = ObjectRef("v1", "ConfigMap", constants.NAMESPACE, constants.UNFINISHED_ROLLOUT)
_PROGRESS_KEY = "progress.json"
_CHECKPOINT_KEY = "checkpoint.json.gz"
_RUN_ANNOTATION = "eyewall.io/run"

# staged: under way, or killed.  stopped: it failed, and was not undone.  plain: nothing is held or saved.
State = Literal["staged", "stopped", "undone", "plain"]


class _Versioned(Stored):
    format: int


class Progress(Stored):
    format: Literal[1] = 1
    state: State
    failure: str = ""


class Checkpoint(Stored):
    """The cluster before the first write."""

    taken_at: str
    objects: tuple[tuple[ObjectRef, Any], ...]
    """The part of each that an undo puts back."""
    witnesses: tuple[str, ...]
    """The nodes that all others probe."""
    probed: tuple[str, ...]
    faults: tuple[Fault, ...]
    adopted: tuple[tuple[ObjectRef, Any], ...] = ()
    """In a takeover: the whole of each object, apart from Secrets."""
    running: str | None = None
    """In a takeover: the settings that ran, as a snapshot's JSON."""
    stub_zones: tuple[str, ...] | None = None
    """In a takeover: those of the stub zones that the running Corefile names."""


class SupersededError(errors.ClusterError):
    """Another run has taken the rollout over."""


def progress_in(live: Json) -> Progress:
    text = dig(live, "data", _PROGRESS_KEY) or ""
    if (stored := _Versioned.parse(text)) and stored.format > FORMAT:
        raise errors.ClusterError(
            f"{RECORD} has format {stored.format}, from a newer Eyewall than this one, which reads format {FORMAT}. "
            "Upgrade Eyewall"
        )
    return Progress.parse(text) or Progress(state="plain")


def checkpoint_in(live: Json) -> Checkpoint | None:
    try:
        return Checkpoint.parse(gzip.decompress(base64.b64decode(dig(live, "binaryData", _CHECKPOINT_KEY) or "")))
    except (ValueError, OSError, EOFError, zlib.error):
        return None


def finished_details(api: PatientClient) -> Details | None:
    live = api.find(path_of("v1", "ConfigMap", constants.NAMESPACE, constants.ROLLOUT))
    return Details.parse(dig(live, "data", constants.ROLLOUT_DETAILS_KEY) or "")


class Record:
    """One run's hold on the record."""

    def __init__(self, api: PatientClient, owners: Iterable[Json]) -> None:
        self._api, self._run = api, secrets.token_hex(8)
        self.is_written = False
        # It is in no stack, so it goes when `pulumi destroy` deletes these.
        self._owners = [
            {"apiVersion": each["apiVersion"], "kind": each["kind"]}
            | {key: each["metadata"][key] for key in ("name", "uid")}
            for each in owners
        ]

    def read(self) -> tuple[Progress, Checkpoint | None] | None:
        live = self._api.find(path_of(*RECORD))
        return (progress_in(live), checkpoint_in(live)) if live else None

    def write(self, state: State, checkpoint: Checkpoint | None = None, failure: str = "") -> None:
        metadata = {"annotations": {_RUN_ANNOTATION: self._run}, "ownerReferences": self._owners}
        packed = checkpoint and base64.b64encode(gzip.compress(checkpoint.model_dump_json().encode())).decode()
        content = {
            "data": {_PROGRESS_KEY: Progress(state=state, failure=failure).model_dump_json()},
            "binaryData": {_CHECKPOINT_KEY: packed} if packed else None,
        }
        try:
            self._api.patch(path_of(*RECORD), {"metadata": metadata, **content})
        except errors.NotFoundError:
            identity = {"name": RECORD.name, "namespace": RECORD.namespace}
            self._api.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata | identity, **content})
        self.is_written = True

    def require_ours(self) -> None:
        """A killed `pulumi` can leave its program running, which must then give way to the next run."""
        live = self._api.find(path_of(*RECORD), metadata_only=True)
        if dig(live, "metadata", "annotations", _RUN_ANNOTATION) != self._run:
            raise SupersededError(f"another run has taken over {RECORD}, or someone deleted it")

    def delete(self) -> None:
        if self.is_written:
            self._api.delete(path_of(*RECORD))
