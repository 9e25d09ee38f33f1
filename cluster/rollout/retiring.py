"""Takes Envoy's DaemonSet off the nodes one by one, as their agents take its host port back.

Deleting it would stop all its pods at once, and leaving it would keep each new agent from being scheduled.
"""

import time

from eyewall.changes.facts import ObjectRef, listed
from eyewall.cluster import waiting
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.rollout import workloads
from eyewall.cluster.rollout.node_pods import NodePods


def retire(api: PatientClient, ref: ObjectRef, timeout: float) -> NodePods:
    """The pods that run stay. One that is deleted gets a successor that is never scheduled, and so holds no port."""
    workloads.retire(api, ref)
    pods = NodePods(api, ref, timeout)
    pods.delete([pod for pod in pods.on().values() if not pod["spec"].get("nodeName") and not pods.is_current(pod)])
    return pods


def make_way(retired: NodePods, successor: NodePods, timeout: float) -> None:
    """In a plain rolling update, delete each pod once Kubernetes has reached its node. Raises `NotReadyError`."""
    deadline = time.monotonic() + timeout
    while True:
        reachable = {name for name, node in successor.staying().items() if node.reachable}
        left = {node: pod for node, pod in retired.on().items() if node in reachable and not retired.is_current(pod)}
        if not left:
            return
        if time.monotonic() > deadline:
            nodes = listed(sorted(left), 10)
            raise waiting.NotReadyError(f"{successor.ref} had not reached {nodes} after {timeout:g} s")
        retired.delete([left[node] for node, pod in successor.on(left).items() if successor.is_current(pod)])
        time.sleep(waiting.POLL_SECONDS)
