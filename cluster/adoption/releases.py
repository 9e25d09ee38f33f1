"""Finds the Helm release that installed an object, and moves its records out of Helm's sight and back."""

import contextlib
from collections.abc import Iterator, Sequence

from eyewall.changes.adoption import marks, release, revisions
from eyewall.changes.adoption.history import History
from eyewall.changes.adoption.release import DamagedRecordError, Release
from eyewall.changes.adoption.revisions import SAVED_LABEL, Revision
from eyewall.changes.facts import Json, ObjectRef
from eyewall.cluster import errors
from eyewall.cluster.client import Client, path_of
from eyewall.config import constants


def release_of(client: Client, live: Json) -> Release | None:
    """None where Helm did not install the object, or no record of it is left, not even a saved one."""
    history = history_of(client, live)
    return history.release if history and history.has_the_agents else None


def history_of(client: Client, agents: Json) -> History | None:
    """Raises `ClusterError` for a record that cannot be read."""
    named = marks.release_on(agents)
    with_helm = _with_helm(client, *named) if named else []
    saved = _saved(client, named[1] if named else None)
    if not (with_helm or saved):
        return None
    lineage = _unpacked(with_helm[-1]).first_deployed if with_helm else max(each.about.first_deployed for each in saved)
    outdated = [each for each in saved if each.about.first_deployed != lineage]
    saved = [each for each in saved if each not in outdated]
    # An interrupted run leaves some revisions here and some there.
    every = sorted({each.number: each for each in (*saved, *with_helm)}.values(), key=lambda each: each.number)
    start = max((index for index, each in enumerate(every) if each.status == "deployed"), default=len(every) - 1)
    recent = list(map(_unpacked, every[start:]))
    return History(recent[0], [each for revision in recent for each in revision.objects], with_helm, saved, outdated)


def _unpacked(revision: Revision) -> Release:
    try:
        return release.unpack(revision.payload)
    except DamagedRecordError as damage:
        raise _unreadable(revision.ref, damage) from None


def _unreadable(ref: ObjectRef, damage: DamagedRecordError) -> errors.ClusterError:
    return errors.ClusterError(
        f"The record of a Helm release in {ref} {damage}. Restore it from a backup, or delete it to go on without it."
    )


def _with_helm(client: Client, namespace: str, name: str) -> list[Revision]:
    selector = f"owner=helm,name={name}"
    if found := list(_records(client, namespace, selector)):
        return sorted(found, key=lambda each: each.number)
    # Flux keeps the records beside its HelmRelease.
    by_namespace: dict[str | None, list[Revision]] = {}
    with contextlib.suppress(errors.ForbiddenError):
        for each in sorted(_records(client, None, selector), key=lambda each: each.number):
            by_namespace.setdefault(each.ref.namespace, []).append(each)
    return next((found for found in by_namespace.values() if _unpacked(found[-1]).namespace == namespace), [])


def _records(client: Client, namespace: str | None, selector: str) -> Iterator[Revision]:
    for kind in ("Secret", "ConfigMap"):
        for live in client.items(path_of("v1", kind, namespace), labelSelector=selector):
            yield revisions.in_helms_record(live | {"apiVersion": "v1", "kind": kind})


def _saved(client: Client, name: str | None) -> list[Revision]:
    found, selector = [], f"{SAVED_LABEL}={name}" if name else SAVED_LABEL
    for live in client.items(path_of("v1", "Secret", constants.NAMESPACE), labelSelector=selector):
        live |= {"apiVersion": "v1", "kind": "Secret"}
        try:
            found.append(revisions.in_saved_secret(live))
        except DamagedRecordError as damage:
            raise _unreadable(ObjectRef.of(live), damage) from None
    return sorted(found, key=lambda each: each.number)


def take_from_helm(client: Client, history: History) -> None:
    """Save every revision, and only then delete Helm's, the newest last. It can be repeated after any write."""
    if not history.with_helm:
        return
    _require_unchanged(client, history, history.with_helm)
    for revision in history.outdated:
        _delete(client, revision)
    for revision in history.with_helm:
        secret = revisions.saved_secret(revision, history.release)
        client.patch(
            path_of(*ObjectRef.of(secret)), secret, "apply", fieldManager=constants.FIELD_MANAGER, force="true"
        )
    for revision in history.with_helm:
        _delete(client, revision)
    _require_unchanged(client, history, [])


def _require_unchanged(client: Client, history: History, expected: Sequence[Revision]) -> None:
    found = _records(client, history.with_helm[0].ref.namespace, f"owner=helm,name={history.release.name}")
    if {each[:2] for each in found} != {each[:2] for each in expected}:
        raise errors.ConflictError(409, f"Helm has changed {history.release} since it was read")


def give_to_helm(client: Client, history: History) -> None:
    """Into the release's own namespace, where the `helm` command looks. It can be repeated after any write."""
    present = {each.number for each in history.with_helm}
    for revision in (each for each in reversed(history.saved) if each.number not in present):
        record = revisions.helms_record(revision, history.release.namespace)
        client.request("POST", path_of("v1", record["kind"], history.release.namespace), record)
    for revision in history.saved:
        _delete(client, revision)


def _delete(client: Client, revision: Revision) -> None:
    with contextlib.suppress(errors.NotFoundError):
        client.request(
            "DELETE", path_of(*revision.ref), {"preconditions": {"resourceVersion": revision.resource_version}}
        )
