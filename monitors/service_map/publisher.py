"""Writes the report into an annotation of a Lease that lives and dies with this pod."""

import json

from eyewall.monitors.runtime.kube import ApiError, Client, Json, unlogged
from eyewall.monitors.runtime.process import timestamp
from eyewall.monitors.service_map.failures import Failure
from eyewall.monitors.service_map.report import notice_of_refusal
from eyewall.monitors.service_map.settings import Settings

# `eyewall status` takes the report's age from the time that the API server notes for this manager.
FIELD_MANAGER = "service-map-monitor"


def publish(client: Client, settings: Settings, report: Json) -> list[Failure]:
    """Returns the writes that failed, for the caller to log: the report's, and then that of the notice in its place."""
    path = f"/apis/coordination.k8s.io/v1/namespaces/{settings.namespace}/leases/{settings.pod_name}"

    def write(content: Json) -> list[Failure]:
        try:
            with unlogged():
                client.patch(path, _lease(settings, content), "apply", fieldManager=FIELD_MANAGER, force="true")
        except ApiError as error:
            return [Failure(f"PATCH {path}", str(error))]
        return []

    if failures := write(report):
        failures += write(notice_of_refusal(report, settings, failures[0].error))
    return failures


def _lease(settings: Settings, report: Json) -> Json:
    return {
        "apiVersion": "coordination.k8s.io/v1",
        "kind": "Lease",
        "metadata": {
            "name": settings.pod_name,
            "labels": settings.report_labels,
            "annotations": {settings.report_annotation: json.dumps(report, separators=(",", ":"))},
            "ownerReferences": [
                {"apiVersion": "v1", "kind": "Pod", "name": settings.pod_name, "uid": settings.pod_uid}
            ],
        },
        "spec": {
            "holderIdentity": settings.pod_name,
            "renewTime": timestamp(micro=True),
            "leaseDurationSeconds": report["validSeconds"],
        },
    }
