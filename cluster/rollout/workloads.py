"""A rollout's writes to declared objects: holding a workload still, letting it go, and putting an earlier part back."""

import contextlib
from collections.abc import Iterator
from typing import Any

from eyewall.changes import drift
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.managers import managed_fields_without
from eyewall.changes.facts import RESTORED_FIELDS, Json, ObjectRef
from eyewall.cluster import errors
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient
from eyewall.config import constants

_MANAGER = "eyewall-rollout"
# A busy workload's status changes under us, and every change counts as a conflict.
_ATTEMPTS = 20
# Nothing ever lifts it.
_RETIRED = {"name": "eyewall.io/retired"}


def is_held(live: Json) -> bool:
    return bool(dig(live, "spec", "paused")) or dig(live, "spec", "updateStrategy", "type") == "OnDelete"


def _holding(ref: ObjectRef, held: bool) -> Json:
    """The JSON patch that keeps a controller from acting on a new template, or lets it."""
    if ref.kind == "Deployment":
        return {"op": "add", "path": "/spec/paused", "value": held}
    return {"op": "add", "path": "/spec/updateStrategy/type", "value": "OnDelete" if held else "RollingUpdate"}


def hold(api: PatientClient, ref: ObjectRef) -> None:
    """An apply owns the field even where it is already set, so a write of Pulumi's that omits it cannot remove it."""
    spec = {"paused": True} if ref.kind == "Deployment" else {"updateStrategy": {"type": "OnDelete"}}
    body = {"apiVersion": ref.api_version, "kind": ref.kind, "metadata": {"name": ref.name}, "spec": spec}
    api.call(lambda client: client.patch(path_of(*ref), body, "apply", fieldManager=_MANAGER, force="true"))


def release(api: PatientClient, ref: ObjectRef) -> None:
    if is_held(api.find(path_of(*ref)) or {}):
        api.patch(path_of(*ref), [_holding(ref, False)], "json", fieldManager=_MANAGER)
        pass_to_pulumi(api, ref)


def restorable_part(ref: ObjectRef, live: Json | None) -> Any:
    return dig(live, *RESTORED_FIELDS[ref.kind])


def restore(api: PatientClient, ref: ObjectRef, part: Any) -> None:
    """A DaemonSet is left held, so that we choose which nodes go back first. A Deployment goes back by itself."""
    patch = [{"op": "add", "path": "/" + "/".join(RESTORED_FIELDS[ref.kind]), "value": part}]
    if ref.is_workload:
        patch.append(_holding(ref, ref.kind == "DaemonSet"))
    write_back(api, ref, patch)


def retire(api: PatientClient, ref: ObjectRef) -> None:
    """Hold a DaemonSet, and keep its new pods from being scheduled. Pulumi's next write of it takes the gate away."""
    gate = {"op": "add", "path": "/spec/template/spec/schedulingGates", "value": [_RETIRED]}
    write_back(api, ref, [gate, _holding(ref, True)])


def is_retired(live: Json) -> bool:
    return _RETIRED in live["spec"]["template"]["spec"].get("schedulingGates", ())


def write_back(api: PatientClient, ref: ObjectRef, patch: list[Json]) -> None:
    api.patch(path_of(*ref), patch, "json", fieldManager=_MANAGER)
    pass_to_pulumi(api, ref)


def pass_to_pulumi(api: PatientClient, ref: ObjectRef, manager: str = _MANAGER) -> None:
    """Pulumi's next write removes only the fields that it owns, so it must own those that `manager` wrote."""
    for _ in range(_ATTEMPTS):
        live = api.find(path_of(*ref))
        if not live or all(each.get("manager") != manager for each in live["metadata"].get("managedFields", ())):
            return
        metadata = {"resourceVersion": live["metadata"]["resourceVersion"]}
        with contextlib.suppress(errors.ConflictError):
            api.patch(path_of(*ref), {"metadata": metadata | {"managedFields": managed_fields_without(live, manager)}})


def would_restart(api: PatientClient, live: Json, template: Json) -> bool:
    """Whether Pulumi's write of this template changes the live one. A dry run of the same kind of write tells."""
    ref, running = ObjectRef.of(live), live["spec"]["template"]
    spec = {"selector": live["spec"]["selector"], "template": template}
    body = {"apiVersion": ref.api_version, "kind": ref.kind, "metadata": {"name": ref.name}, "spec": spec}
    options = {"fieldManager": constants.FIELD_MANAGER, "force": "true", "dryRun": "All"}
    try:
        applied = api.call(lambda client: client.patch(path_of(*ref), body, "apply", **options))
        return bool(applied["spec"]["template"] != running)
    except errors.ApiError:
        # Pulumi's own write will name the cause.
        return True


def has_kubectls_edits(live: Json) -> bool:
    """Any write of the provider's drops what kubectl added to the template, as `kubectl rollout restart` does."""
    return any(each["manager"].startswith("kubectl") for each in drift.editors_of(live, "f:spec", "f:template"))


def config_maps_in(template: Json) -> set[str]:
    return {reference["name"] for reference in config_map_references(template)}


def config_map_references(part: object) -> Iterator[Json]:
    """Each place in a pod template that names a ConfigMap."""
    if isinstance(part, list):
        for item in part:
            yield from config_map_references(item)
    elif isinstance(part, dict):
        for key, value in part.items():
            is_reference = key in ("configMap", "configMapRef", "configMapKeyRef") and dig(value, "name")
            yield from [value] if is_reference else config_map_references(value)
