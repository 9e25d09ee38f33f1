"""Hands an adopted release back to Helm. Of its objects only the metadata changes, so no pod restarts."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from eyewall.changes.adoption import managers, marks
from eyewall.changes.adoption.existing import Existing
from eyewall.changes.adoption.history import History
from eyewall.changes.adoption.leftovers import Leftover
from eyewall.changes.adoption.release import Release
from eyewall.changes.claim import CLAIM
from eyewall.changes.facts import Json, ObjectRef
from eyewall.cluster import errors, ownership
from eyewall.cluster.adoption import chart_objects, releases
from eyewall.cluster.adoption.writes import ATTEMPTS
from eyewall.cluster.client import Client, path_of
from eyewall.config import constants
from eyewall.config.names import UPSTREAM

AGENTS = ObjectRef("apps/v1", "DaemonSet", constants.NAMESPACE, UPSTREAM.cilium.daemon_set)
# Left in place, they would give a later takeover old settings to guard, and an old rollout to resume.
_RECORDS = (CLAIM, *(CLAIM._replace(name=name) for name in (constants.ROLLOUT, constants.UNFINISHED_ROLLOUT)))
_HELM = "helm"
_OURS = ("pulumi.com/", "eyewall.io/")


class WayBack(NamedTuple):
    history: History
    agents: Json
    objects: Sequence[Leftover]
    """The release's own."""
    only_prepared: Sequence[ObjectRef]
    """Others that `eyewall adopt` prepared, and no `pulumi up` has written."""
    eyewalls: Sequence[ObjectRef]
    """Others that a stack has written."""


def find(client: Client, declared: Iterable[ObjectRef]) -> WayBack | None:
    """None if no release is saved."""
    agents = client.find(path_of(*AGENTS))
    history = releases.history_of(client, agents) if agents else None
    if not (agents and history and history.saved):
        return None
    objects = chart_objects.of_release(client, history)
    apart = {*_RECORDS, *(each.ref for each in objects)}
    others = {ref: client.find(path_of(*ref), metadata_only=True) for ref in declared if ref not in apart}
    ours = {ref: live for ref, live in others.items() if live and ownership.is_ours(live)}
    marked = [ref for ref, live in ours.items() if ownership.is_marked(live)]
    return WayBack(history, agents, objects, marked, [ref for ref in ours if ref not in marked])


def take(client: Client, way: WayBack) -> None:
    """The agents go first, so that `pulumi up` refuses from then on. It can be repeated after any write."""
    for each in sorted(way.objects, key=lambda each: each.ref != AGENTS):
        _hand_back(client, each.path, way.history.release)
    for ref in way.only_prepared:
        annotations = dict.fromkeys((constants.OWNER_ANNOTATION, ownership.ADOPTION_MARK))
        client.patch(path_of(*ref), {"metadata": {"annotations": annotations}})
    for ref in _RECORDS:
        with contextlib.suppress(errors.NotFoundError):
            client.request("DELETE", path_of(*ref))
    releases.give_to_helm(client, way.history)


def _hand_back(client: Client, path: str, release: Release) -> None:
    """Helm's server-side apply then removes what the chart does not have, as Eyewall's did the other way."""
    for _ in range(ATTEMPTS):
        live = client.get(path)
        ours = [key for key in live["metadata"].get("annotations") or () if key.startswith(_OURS)]
        helms = {marks.RELEASE_NAME: release.name, marks.RELEASE_NAMESPACE: release.namespace}
        metadata = {
            "resourceVersion": live["metadata"]["resourceVersion"],
            "managedFields": managers.managed_fields_after_takeover(Existing(live, live), _HELM),
            "labels": {marks.MANAGED_BY: "Helm"},
            "annotations": dict.fromkeys(ours) | helms,
        }
        with contextlib.suppress(errors.ConflictError):
            client.patch(path, {"metadata": metadata}, fieldManager=_HELM)
            return
    raise errors.ConflictError(409, f"someone keeps changing {ObjectRef.of(live)}")
