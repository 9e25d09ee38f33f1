"""Polls a cluster for what Pulumi's provider cannot wait for: a booting API server, and pods on reachable nodes."""

import asyncio
import time
from collections.abc import Collection

from eyewall.changes.facts import Json, ObjectRef, listed
from eyewall.cluster import errors
from eyewall.cluster.client import Client, connect, path_of
from eyewall.config import constants
from eyewall.config.names import selector_of

POLL_SECONDS = 1
# An API server that is starting can refuse good credentials for a moment. Bad ones do not get better by waiting.
_MOST_REFUSALS = 10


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


async def wait_for_pods(client: Client, workload: ObjectRef, skipped: Collection[str], timeout: float) -> None:
    """Return once the workload's new pods are ready, apart from those that only the `skipped` nodes could run."""
    deadline, refusals = time.monotonic() + timeout, 0
    while True:
        expired = time.monotonic() >= deadline
        try:
            lacking = await asyncio.to_thread(_lacking, client, workload, skipped, expired)
        except errors.ClusterError as error:
            refusals = refusals + 1 if isinstance(error, errors.UnauthorizedError | errors.KubeconfigError) else 0
            if expired or refusals == _MOST_REFUSALS:
                raise NotReadyError(
                    f"Cannot tell whether {workload} is ready: {str(error).rstrip('.')}. Its update goes on in the "
                    "cluster. Restore access, then run `pulumi up` again."
                ) from None
        else:
            if not lacking:
                return
            if expired:
                raise NotReadyError(
                    f"{workload} was not ready after {timeout:g} s: {lacking}. Nothing was rolled back. Mend the pods "
                    "or raise rollout.timeoutSeconds, then run `pulumi up` again."
                )
            refusals = 0
        await asyncio.sleep(POLL_SECONDS)


def _lacking(client: Client, workload: ObjectRef, skipped: Collection[str], name_nodes: bool) -> str | None:
    live = client.get(path_of(*workload))
    status = live.get("status", {})
    if status.get("observedGeneration", 0) < live["metadata"]["generation"]:
        return "its controller has not seen the change"
    if workload.kind == "Deployment":
        wanted = max(1, live["spec"]["replicas"] - len(skipped))
        is_done = (
            status.get("updatedReplicas") == status.get("replicas") and status.get("availableReplicas", 0) >= wanted
        )
        return None if is_done else f"fewer than {wanted} new pods are ready"
    desired = status.get("desiredNumberScheduled", 0)
    done = min(status.get("updatedNumberScheduled", 0), status.get("numberAvailable", 0))
    # The counts are cheap, and thousands of pods are not, so pods are read only near the end.
    if done + len(skipped) < desired and not name_nodes:
        return "pods are still updating"
    generation = live["metadata"].get("annotations", {}).get("deprecated.daemonset.template.generation")
    selector = selector_of(live["spec"]["selector"]["matchLabels"])
    pods = client.items(path_of("v1", "Pod", workload.namespace), labelSelector=selector)
    states = [(_node_of(pod), _is_current(pod, generation)) for pod in pods]
    if lagging := sorted({node for node, is_current in states if not is_current and node not in skipped}):
        return f"no new pod is ready on {listed(lagging, 10)}"
    # Between an old pod and its successor, a node has none.
    return "a node has no pod" if len(dict(states)) < desired + status.get("numberMisscheduled", 0) else None


def _node_of(pod: Json) -> str:
    spec = pod["spec"]
    if node := spec.get("nodeName"):
        return str(node)
    # A DaemonSet's pod is tied to its node by name before it is scheduled.
    affinity = (
        spec.get("affinity", {}).get("nodeAffinity", {}).get("requiredDuringSchedulingIgnoredDuringExecution", {})
    )
    fields = (field for term in affinity.get("nodeSelectorTerms", []) for field in term.get("matchFields", []))
    return str(next((field["values"][0] for field in fields), pod["metadata"]["name"]))


def _is_current(pod: Json, generation: str | None) -> bool:
    metadata, conditions = pod["metadata"], pod.get("status", {}).get("conditions", [])
    is_ready = any((each["type"], each["status"]) == ("Ready", "True") for each in conditions)
    is_new: bool = metadata["labels"].get("pod-template-generation") == generation
    return is_ready and "deletionTimestamp" not in metadata and is_new
