"""The write that hands an object to Pulumi. It changes metadata only, so no pod restarts."""

import contextlib
from collections.abc import Callable

from eyewall.changes.adoption import marks
from eyewall.changes.adoption.differences import declared_part
from eyewall.changes.adoption.existing import Existing, reference
from eyewall.changes.adoption.leftovers import Leftover
from eyewall.changes.adoption.managers import managed_fields_after_takeover
from eyewall.changes.facts import Json
from eyewall.cluster import errors, ownership
from eyewall.cluster.client import Client, path_of
from eyewall.config import constants

# A busy workload's status changes under us, and every change counts as a conflict.
ATTEMPTS = 8


def prepare(client: Client, existing: Existing) -> None:
    """Give our field manager the object's fields and mark it, in one request: it is either prepared or untouched."""
    path = path_to(existing.wanted)

    def hand_over(live: Json) -> Json:
        version = {"resourceVersion": live["metadata"]["resourceVersion"]}
        if not live["metadata"].get("managedFields"):
            # Some backup tools drop `managedFields`. An apply, even an empty one, makes the server rebuild it.
            nothing = {key: live[key] for key in ("apiVersion", "kind")} | {"metadata": version}
            live = client.patch(path, nothing, "apply", fieldManager=constants.FIELD_MANAGER)
        gone = marks.removal(existing.live, of_helm=True)
        ours = {constants.OWNER_ANNOTATION: constants.FIELD_MANAGER, ownership.ADOPTION_MARK: "pending"}
        metadata = {
            "resourceVersion": live["metadata"]["resourceVersion"],
            "managedFields": managed_fields_after_takeover(existing._replace(live=live)),
            "labels": gone["labels"],
            "annotations": gone["annotations"] | ours,
        }
        return client.patch(path, {"metadata": metadata}, fieldManager=constants.FIELD_MANAGER)

    with_latest(client, existing, hand_over)


def unmark(client: Client, leftover: Leftover) -> None:
    """With its marks, it would seem to have an owner still."""
    gone = marks.removal(leftover.live, of_helm=True)
    if any(gone.values()):
        with contextlib.suppress(errors.NotFoundError):
            client.patch(leftover.path, {"metadata": gone})


def with_latest(client: Client, existing: Existing, write: Callable[[Json], Json]) -> Json:
    """Call `write` with the object's current version, provided that it still is what the user was shown."""
    live = existing.live
    for _ in range(ATTEMPTS):
        with contextlib.suppress(errors.ConflictError):
            return write(live)
        live = client.get(path_to(existing.wanted))
        is_same_object = live["metadata"]["uid"] == existing.live["metadata"]["uid"]
        if not is_same_object or comparable(existing, live) != comparable(existing, existing.live):
            break
    raise errors.ConflictError(409, f"someone changed {existing} after it was read. Stop whatever still writes to it.")


def comparable(existing: Existing, version: Json) -> Json:
    part = declared_part(version, ownership.ADOPTION_MARK)
    return part | {"spec": part["spec"] | {"replicas": None}} if existing.is_autoscaled else part


def path_to(manifest: Json) -> str:
    return path_of(*reference(manifest))
