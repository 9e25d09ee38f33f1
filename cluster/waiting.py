"""Polls a cluster in the place of Pulumi's provider: for a booting API server, and for a workload's pods."""

import time
from collections.abc import Collection, Iterable

from eyewall.changes.facts import Json, ObjectRef, listed
from eyewall.cluster import errors, pod_states
from eyewall.cluster.client import connect, path_of
from eyewall.cluster.patient import PatientClient
from eyewall.config import constants
from eyewall.config.names import selector_of

POLL_SECONDS = 0.5


class NotReadyError(errors.ClusterError):
    """A wait ran out of time."""


def wait_for_apiserver(kubeconfig: str, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    with connect(kubeconfig, None, timeout=10) as api:
        while True:
            try:
                # The API server creates this Service and its own roles only as it starts to serve.
                api.get(path_of("v1", "Service", "default", "kubernetes"))
                api.get(path_of(constants.RBAC_API_VERSION, "ClusterRole", None, "system:node-bootstrapper"))
                return
            except errors.ClusterError as error:
                if time.monotonic() > deadline:
                    raise NotReadyError(
                        f"The API server at {api.server} was not ready after {timeout:g} seconds: {error}\n"
                        "The keys are saved. Check etcd and the kubelet on a controller, then run `pulumi up` again."
                    ) from None
            time.sleep(POLL_SECONDS)


def wait_for_pods(api: PatientClient, workload: ObjectRef, skipped: Collection[str], timeout: float) -> None:
    """Return once the workload's new pods are ready, apart from those that only the `skipped` nodes could run."""
    deadline = time.monotonic() + timeout
    while True:
        expired = time.monotonic() >= deadline
        if not (lacking := _lacking(api, workload, skipped, name_causes=expired)):
            return
        if expired:
            raise NotReadyError(f"{workload} was not ready after {timeout:g} s: {lacking}")
        time.sleep(POLL_SECONDS)


def pods_of(api: PatientClient, live: Json, **query: str) -> list[Json]:
    query["labelSelector"], pods = (
        selector_of(live["spec"]["selector"]["matchLabels"]),
        path_of("v1", "Pod", constants.NAMESPACE),
    )
    return api.call(lambda client: list(map(pod_states.trimmed, client.items(pods, metadata_only=False, **query))))


def current_revision(api: PatientClient, daemon_set: Json) -> str | None:
    """The revision of the template that the DaemonSet's controller has last seen."""
    selector = selector_of(daemon_set["spec"]["selector"]["matchLabels"])
    found = api.items(path_of("apps/v1", "ControllerRevision", constants.NAMESPACE), labelSelector=selector)
    own = (each for each in found if is_owned_by(each, daemon_set))
    newest = max(own, key=lambda each: each["revision"], default=None)
    return pod_states.revision_of(newest) if newest else None


def is_owned_by(found: Json, owner: Json) -> bool:
    return any(each["uid"] == owner["metadata"]["uid"] for each in found["metadata"].get("ownerReferences", ()))


def is_observed(live: Json) -> bool:
    return bool(live.get("status", {}).get("observedGeneration", 0) >= live["metadata"]["generation"])


def _lacking(api: PatientClient, workload: ObjectRef, skipped: Collection[str], *, name_causes: bool) -> str | None:
    live = api.get(path_of(*workload))
    status = live.get("status", {})
    if not is_observed(live):
        return "its controller has not seen the change"
    if workload.kind == "Deployment":
        replicas = live["spec"]["replicas"]
        wanted = min(replicas, max(1, replicas - len(skipped)))
        if status.get("updatedReplicas") == status.get("replicas") and status.get("availableReplicas", 0) >= wanted:
            return None
        stuck = (pod for pod in (pods_of(api, live) if name_causes else ()) if not pod_states.is_ready(pod))
        return f"fewer than {wanted} new pods are ready{_first_cause(stuck)}"
    desired = status.get("desiredNumberScheduled", 0)
    done = min(status.get("updatedNumberScheduled", 0), status.get("numberAvailable", 0))
    # The counts are cheap, and thousands of pods are not, so pods are read only to skip some or to name them.
    if not skipped and done >= desired and not status.get("numberMisscheduled"):
        return None
    if not name_causes and (not skipped or done + len(skipped) < desired):
        return "pods are still updating"
    revision, pods = current_revision(api, live), pods_of(api, live)
    awaited = (pod for pod in pods if pod_states.node_of(pod) not in skipped)
    lagging = [pod for pod in awaited if not pod_states.is_ready(pod) or pod_states.revision_of(pod) != revision]
    if lagging:
        stuck = (pod for pod in lagging if not pod_states.is_ready(pod))
        return (
            f"no new pod is ready on {listed(sorted(set(map(pod_states.node_of, lagging))), 10)}{_first_cause(stuck)}"
        )
    # Between an old pod and its successor, a node has none.
    is_complete = len(set(map(pod_states.node_of, pods))) >= desired + status.get("numberMisscheduled", 0)
    return None if is_complete else "a node has no pod"


def _first_cause(stuck: Iterable[Json]) -> str:
    return next((f" ({pod['metadata']['name']}: {pod_states.why_not_ready(pod)})" for pod in stuck), "")
