"""Hands an object's fields to Eyewall's field manager.

Server-side apply removes a field only if the applying manager alone owned it. Forcing is not enough: the old owner's
keys and hooks would stay, and its `exec` probe merged with our `httpGet` is invalid.
"""

import functools

from eyewall.changes.adoption.existing import Existing
from eyewall.changes.facts import Json
from eyewall.config import constants

_CONTROL_PLANE = ("kube-controller-manager", "kube-apiserver")


def managed_fields_after_takeover(existing: Existing, manager: str = constants.FIELD_MANAGER) -> list[Json]:
    """The object's `managedFields`, with everything that a person or tool has set folded into one of `manager`."""
    kept, fields = [], Json()
    for entry in _entries(existing):
        if _stays(existing, entry):
            kept.append(entry)
        else:
            fields = _union(fields, entry.get("fieldsV1") or {})
    if existing.is_autoscaled and "f:spec" in fields:
        # If we owned `replicas` and then left it out of an apply, the API server would reset it to 1.
        fields["f:spec"] = {key: value for key, value in fields["f:spec"].items() if key != "f:replicas"}
    return [_entry_of(manager, existing.wanted["apiVersion"], fields), *kept]


def managed_fields_without(live: Json, manager: str) -> list[Json]:
    """The object's `managedFields`, with what `manager` has set passed to the manager that Pulumi applies with."""
    entries = live["metadata"].get("managedFields") or []
    passed = [each for each in entries if each.get("manager") in (manager, constants.FIELD_MANAGER)]
    fields = functools.reduce(_union, (each.get("fieldsV1") or {} for each in passed), Json())
    return [
        _entry_of(constants.FIELD_MANAGER, live["apiVersion"], fields),
        *(each for each in entries if each not in passed),
    ]


def _entry_of(manager: str, api_version: str, fields: Json) -> Json:
    return {
        "manager": manager,
        "operation": "Apply",
        "apiVersion": api_version,
        "fieldsType": "FieldsV1",
        "fieldsV1": fields,
    }


def former_managers(existing: Existing) -> list[str]:
    """Who loses fields to the takeover."""
    managers = {entry.get("manager", "unknown") for entry in _entries(existing) if not _stays(existing, entry)}
    return sorted(managers - {constants.FIELD_MANAGER})


def _entries(existing: Existing) -> list[Json]:
    return existing.live["metadata"].get("managedFields") or []


def _stays(existing: Existing, entry: Json) -> bool:
    subresource = entry.get("subresource")
    if subresource == "scale" and existing.is_autoscaled:
        return True
    return subresource == "status" or entry.get("manager") in _CONTROL_PLANE


def _union(first: Json, second: Json) -> Json:
    merged = dict(first)
    for key, theirs in second.items():
        if key not in merged:
            merged[key] = theirs
        elif bool(merged[key]) == bool(theirs):
            merged[key] = _union(merged[key], theirs)
        else:
            # In `fieldsV1`, {} claims a field itself. Where children are listed too, the key "." does that.
            merged[key] = {".": {}, **merged[key], **theirs}
    return merged
