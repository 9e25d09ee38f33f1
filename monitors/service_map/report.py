"""The verdict that `eyewall status` reads: JSON in an annotation of a Lease that lives and dies with this pod."""

import json
import math

from eyewall.monitors.runtime.kube import ApiError, Client, Json
from eyewall.monitors.runtime.process import log, timestamp
from eyewall.monitors.service_map.alarms import CHECK_FAILED, RECOVERED, AgentState, Alarms, describe_unused, summary
from eyewall.monitors.service_map.findings import STEPS
from eyewall.monitors.service_map.settings import Settings
from eyewall.monitors.service_map.sweep import FURTHER_LOOKS

FORMAT = 1
# An object's annotations may hold 256 KiB in all.
_CAUSE_LENGTH = 300
_CAUSES_AT_MOST = 200
_WARNINGS_AT_MOST = 20


def build_report(alarms: Alarms, settings: Settings, sweep_seconds: float) -> Json:
    nodes = {node: _verdict(states) for node, states in alarms.by_node().items()}
    for verdict in [each for each in nodes.values() if "cause" in each][_CAUSES_AT_MOST:]:
        verdict["cause"] = "see the log"
    # The next sweep may meet a hung agent at every look, and one report may be lost.
    slowest = (FURTHER_LOOKS + 1) * settings.timeout_seconds + FURTHER_LOOKS * settings.confirm_seconds
    return {
        "format": FORMAT,
        "time": timestamp(),
        "validSeconds": math.ceil(2 * settings.interval_seconds + slowest + 2 * sweep_seconds),
        "source": settings.source,
        "kernelChecked": settings.check_kernel,
        "problems": sorted(alarms.blindness.values()),
        "warnings": [
            describe_unused(*each)[:_CAUSE_LENGTH] for each in sorted(alarms.unused.items())[:_WARNINGS_AT_MOST]
        ],
        "nodes": nodes,
    }


def _verdict(states: list[AgentState]) -> Json:
    state = max(states, key=lambda each: (bool(each.drift), bool(each.failure)))
    if drift := state.drift:
        steps = [step for step in STEPS if any(subject.step == step for subject in drift)]
        cause = "; now ".join(filter(None, [summary(drift), state.failure]))
        return {"state": "drift", "steps": steps, "cause": cause[:_CAUSE_LENGTH]}
    if state.failure:
        return {"state": "unknown", "cause": state.failure[:_CAUSE_LENGTH]}
    return {"state": "ok"}


class Publisher:
    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._refused = False

    def publish(self, report: Json) -> None:
        settings = self._settings
        lease = {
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
        path = f"/apis/coordination.k8s.io/v1/namespaces/{settings.namespace}/leases/{settings.pod_name}"
        try:
            self._client.patch(path, lease, "apply", fieldManager="service-map-monitor", force="true")
        except ApiError as error:
            # An outage is the sweep's to report.
            if 400 <= error.status < 500 and not self._refused:
                self._refused = True
                log(CHECK_FAILED, reason="report", error=f"cannot publish the verdict: {error}")
        else:
            if self._refused:
                self._refused = False
                log(RECOVERED, reason="report")
