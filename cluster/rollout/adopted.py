"""Saves and restores the whole of an adopted object, since a takeover changes more than settings and pod templates.

The mark of `eyewall adopt` comes back with the rest, so the next run is again a takeover: staged, and guarded against
what runs.
"""

from eyewall.changes import drift
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, ObjectRef
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.rollout import workloads

_NO_CONTENT = ("apiVersion", "kind", "metadata", "status")
# Controllers count up in these.
_COUNTERS = ("deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation")


def content_of(live: Json) -> Json:
    content = {key: value for key, value in live.items() if key not in _NO_CONTENT}
    annotations = {key: text for key, text in _annotations(live).items() if key not in _COUNTERS}
    return content | {"metadata": {"labels": dig(live, "metadata", "labels") or {}, "annotations": annotations}}


def restore(api: PatientClient, ref: ObjectRef, saved: Json, *, keeps_pace: bool = False) -> None:
    """`keeps_pace` leaves a DaemonSet's strategy, and so its hold, as it is."""
    if not (live := api.find(path_of(*ref))):
        return
    wanted, present = dict(saved), content_of(live)
    if ref.kind == "DaemonSet" and keeps_pace:
        wanted["spec"] = saved["spec"] | {"updateStrategy": live["spec"]["updateStrategy"]}
    elif ref.kind == "Deployment" and drift.autoscaler_of(live):
        wanted["spec"] = saved["spec"] | {"replicas": live["spec"]["replicas"]}
    if wanted == present:
        return
    metadata = wanted.pop("metadata")
    counters = {key: text for key, text in _annotations(live).items() if key in _COUNTERS}
    patch: list[Json] = [
        {"op": "add", "path": "/metadata/labels", "value": metadata["labels"]},
        {"op": "add", "path": "/metadata/annotations", "value": metadata["annotations"] | counters},
        *({"op": "add", "path": f"/{key}", "value": value} for key, value in wanted.items()),
        *({"op": "remove", "path": f"/{key}"} for key in present if key not in saved),
    ]
    workloads.write_back(api, ref, patch)


def _annotations(live: Json) -> Json:
    return dig(live, "metadata", "annotations") or {}
