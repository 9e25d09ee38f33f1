"""The pods of one DaemonSet, node by node: which run what, restarting some, and waiting for their successors."""

import time
from collections.abc import Collection, Sequence

from eyewall.changes import placement, waves
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, Node, ObjectRef
from eyewall.changes.faults import Fault
from eyewall.cluster import pod_states, waiting
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import FEW, PatientClient, for_each, pause_for
from eyewall.cluster.rollout import workloads
from eyewall.config import constants, probe_steps

_NODE_POLL_SECONDS = 2
# The scheduler may first have to evict another pod, and the kubelet retries a pull after 10 s.
_STUCK_SECONDS = 30
# A pod that was not ready before the update may never be.
_DOUBTFUL_SECONDS = 60
# An autoscaler sets these on a node that it is about to delete.
_LEAVING_TAINTS = {"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"}


class NodePods:
    """It waits until the controller has seen the live template, or it would replace a pod from the one before."""

    def __init__(self, api: PatientClient, ref: ObjectRef, timeout: float) -> None:
        self._api, self.ref, self._timeout = api, ref, timeout
        deadline = time.monotonic() + timeout
        while not waiting.is_observed(live := api.get(path_of(*ref))):
            if time.monotonic() > deadline:
                raise waiting.NotReadyError(f"the controller of {ref} has not seen its change after {timeout:g} s")
            pause_for([ref])
        self.live, self.template = live, live["spec"]["template"]
        self.is_retired = workloads.is_retired(live)
        self._revision = waiting.current_revision(api, live)

    def pace(self, widened_by: int) -> int:
        """The user's pace. It is read from the cluster, since a transformation may have set it."""
        pace = dig(self.live, "spec", "updateStrategy", "rollingUpdate", "maxUnavailable") or 1
        desired = self.live["status"].get("desiredNumberScheduled", 0)
        return waves.nodes_at_once(pace if isinstance(pace, str) else pace - widened_by, desired)

    def on(self, nodes: Collection[str] | None = None) -> dict[str, Json]:
        if nodes is not None and len(nodes) <= FEW:
            lists = for_each(lambda n: waiting.pods_of(self._api, self.live, fieldSelector=f"spec.nodeName={n}"), nodes)
            pods = [pod for found in lists for pod in found]
            # A pod that waits for the scheduler is not found by its node.
            if len(pods) < len(nodes):
                pods += waiting.pods_of(self._api, self.live, fieldSelector="spec.nodeName=")
        else:
            pods = waiting.pods_of(self._api, self.live)
        own = (pod for pod in pods if waiting.is_owned_by(pod, self.live))
        by_node = {pod_states.node_of(pod): pod for pod in sorted(own, key=pod_states.is_stopping, reverse=True)}
        return by_node if nodes is None else {node: by_node[node] for node in nodes if node in by_node}

    def is_current(self, pod: Json) -> bool:
        return pod_states.revision_of(pod) == self._revision and not pod_states.is_stopping(pod)

    def staying(self, names: Collection[str] | None = None) -> dict[str, Node]:
        """Those of the nodes that still exist, and are meant to have a pod."""
        nodes = (node for node in self._api.nodes(names).values() if _LEAVING_TAINTS.isdisjoint(node.taint_keys))
        return {node.name: node for node in nodes if placement.admits(self.template["spec"], node)}

    def delete(self, pods: Collection[Json]) -> None:
        for_each(lambda pod: self._api.delete(path_of("v1", "Pod", constants.NAMESPACE, pod["metadata"]["name"])), pods)

    def await_ready(self, nodes: Sequence[str], doubtful: Collection[str] = ()) -> list[Fault]:
        """Wait for a ready pod of the live template on each node. A node that is deleted meanwhile needs none."""
        started = time.monotonic()
        waiting_for, faults, next_look = list(nodes), list[Fault](), started + _NODE_POLL_SECONDS
        stuck_since: dict[str, float] = {}
        while waiting_for:
            now, pods = time.monotonic(), self.on(waiting_for)
            is_late = now - started >= self._timeout
            waiting_for = [node for node in waiting_for if not (node in pods and self._is_up(pods[node]))]
            if waiting_for and (is_late or now > next_look):
                staying, next_look = self.staying(waiting_for), now + _NODE_POLL_SECONDS
                faults += silence_of(staying.values())
                waiting_for = [node for node in waiting_for if node in staying and staying[node].reachable]
            for node in list(waiting_for):
                pod = pods.get(node)
                new = pod if pod and self.is_current(pod) else None
                is_stuck = new and (pod_states.missing_image(new) or _is_unschedulable(new))
                given_up = (
                    is_late
                    or (new and pod_states.crash_loop(new))
                    or (is_stuck and now - stuck_since.setdefault(node, now) > _STUCK_SECONDS)
                    or (node in doubtful and now - started > _DOUBTFUL_SECONDS)
                )
                if given_up:
                    waited = f" after {self._timeout:g} s" if is_late else ""
                    faults.append(self.not_ready(node, pod_states.why_not_ready(pod) + waited))
                    waiting_for.remove(node)
            if not waiting_for or any(fault.node not in doubtful for fault in faults):
                break
            pause_for(waiting_for)
        return faults

    def not_ready(self, node: str, cause: str) -> Fault:
        return Fault(node, probe_steps.POD_READY, cause, self.ref.name)

    def _is_up(self, pod: Json) -> bool:
        return self.is_current(pod) and pod_states.is_ready(pod)


def _is_unschedulable(pod: Json) -> bool:
    is_evicting = dig(pod, "status", "nominatedNodeName")
    return pod_states.condition(pod, "PodScheduled").get("status") == "False" and not is_evicting


def silence_of(nodes: Collection[Node]) -> list[Fault]:
    cause = "the node went silent after its update"
    return [Fault(node.name, probe_steps.NODE_ALIVE, cause) for node in nodes if not node.reachable]
