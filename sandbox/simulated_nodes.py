"""Nodes that run no container, but report pods as a kubelet would, and in the same order.

A node is not ready until a CNI agent is ready on it. Until then it starts host-network pods only. Cilium's agent
waits for the operator, Envoy for its agent, and any pod for the ConfigMaps and Secrets that it needs. So an install
that would deadlock on real nodes deadlocks here.
"""

import datetime
import http
import ipaddress
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Self

from sandbox import SandboxError, simulated_probes
from sandbox.api import UNAVAILABLE, ApiError, Json, KubeApi, path
from sandbox.crds import register_cilium_crds

_ALL_PODS = path("pods", namespace=None)
_CONDITION_TAINTS = {"False": "node.kubernetes.io/not-ready", "Unknown": "node.kubernetes.io/unreachable"}


@dataclass
class SimulatedNodes:
    """Use it as a context manager, on a control plane without `real_nodes`."""

    api: KubeApi
    count: int = 2
    _: KW_ONLY
    has_cni: bool = False
    """True for nodes whose CNI was installed by someone else."""
    taints: Sequence[Json] = ()
    node_cidr: str = "10.99.0.0/24"
    pod_cidr: str = "10.20.0.0/14"
    kubelet_version: str = "v1.34.3"

    def __post_init__(self) -> None:
        self.names = [f"node{number}" for number in range(1, self.count + 1)]
        hosts = ipaddress.ip_network(self.node_cidr)
        self.addresses = {name: str(hosts[11 + index]) for index, name in enumerate(self.names)}
        self._with_cni = set(self.names if self.has_cni else ())
        self._unreachable: set[str] = set()
        self._held: set[str] = set()
        self._harms: list[simulated_probes.Harm] = []
        self._missing_images: set[str] = set()
        self._crashes: list[tuple[str, str | None]] = []
        self._pods: dict[str, Json] = {}
        self._pod_numbers: dict[str, int] = {}
        self._operator_ran = False
        self._lock = threading.RLock()
        self._stopping = threading.Event()
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="simulated-nodes", daemon=True)

    def __enter__(self) -> Self:
        for name in self.names:
            self._register(name)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        if self._failure:
            raise SandboxError("The simulated nodes stopped working.") from self._failure

    def hold(self, workload: str) -> None:
        """Keep a workload's new pods from becoming ready. Give its name, or its pods' `k8s-app` label."""
        with self._lock:
            self._held.add(workload)

    def fail_step(self, step: str, when: Callable[[str, list[Json]], bool]) -> None:
        """Have probes report `step` as failed where `when` holds for the node's name and its ready pods."""
        with self._lock:
            self._harms.append(simulated_probes.Harm(step, when))

    def lack_image(self, image: str) -> None:
        with self._lock:
            self._missing_images.add(image)

    def crash_image(self, image: str, node: str | None = None) -> None:
        """Have a workload's new pods of this image crash over and over, on one node or on all."""
        with self._lock:
            self._crashes.append((image, node))

    def release(self) -> None:
        """End every hold, failing step, crash and missing image."""
        with self._lock:
            self._held.clear()
            self._harms.clear()
            self._crashes.clear()
            self._missing_images.clear()

    def set_reachable(self, name: str, reachable: bool) -> None:
        """On an unreachable node no pod is ready, starts or finishes terminating."""
        with self._lock:
            if reachable:
                self._unreachable.discard(name)
            else:
                self._unreachable.add(name)
                for pod in self.api.items(f"{_ALL_PODS}?fieldSelector=spec.nodeName={name}"):
                    self._report(pod, {"conditions": [_condition("Ready", "False")]})
            self._report_node(name)

    def _register(self, name: str) -> None:
        labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
        resources = {"cpu": "8", "memory": "32Gi", "pods": "110"}
        status = {
            "addresses": [{"type": "InternalIP", "address": self.addresses[name]}],
            "allocatable": resources,
            "capacity": resources,
            "nodeInfo": {"kubeletVersion": self.kubelet_version, "operatingSystem": "linux"},
        }
        node = {"metadata": {"name": name, "labels": labels}, "spec": {"taints": list(self.taints)}, "status": status}
        self.api.create(path("nodes"), node)
        self._report_node(name)

    def _report_node(self, name: str) -> None:
        ready = "Unknown" if name in self._unreachable else str(name in self._with_cni)
        status = {"status": {"conditions": [_condition("Ready", ready)]}}
        node = self.api.patch(path("nodes", f"{name}/status"), status, "strategic")
        taints = [taint for taint in node["spec"].get("taints", []) if taint["key"] not in _CONDITION_TAINTS.values()]
        if ready in _CONDITION_TAINTS:
            taints.append({"key": _CONDITION_TAINTS[ready], "effect": "NoSchedule"})
        if ready == "Unknown":
            taints.append({"key": _CONDITION_TAINTS[ready], "effect": "NoExecute"})
        self.api.patch(path("nodes", name), {"spec": {"taints": taints}})

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._follow_pods()
            except UNAVAILABLE:  # An outage, or a pod that went away meanwhile: list again.
                self._stopping.wait(0.5)
            except Exception as error:
                self._failure = error
                raise

    def _follow_pods(self) -> None:
        listed = self.api.get(_ALL_PODS)
        version = listed["metadata"]["resourceVersion"]
        self._pods = {pod["metadata"]["uid"]: pod for pod in listed["items"]}
        while not self._stopping.is_set():
            self._advance_pods()
            for event in self.api.watch(_ALL_PODS, version, seconds=1):
                if event["type"] == "ERROR":
                    return
                metadata = event["object"]["metadata"]
                version = metadata["resourceVersion"]
                if event["type"] == "DELETED":
                    self._pods.pop(metadata["uid"], None)
                else:
                    self._remember(event["object"])
                self._advance_pods()

    def _remember(self, pod: Json) -> None:
        # The watch may bring a version that is older than the answer to our own write.
        uid, version = pod["metadata"]["uid"], int(pod["metadata"]["resourceVersion"])
        if uid not in self._pods or version > int(self._pods[uid]["metadata"]["resourceVersion"]):
            self._pods[uid] = pod

    def _advance_pods(self) -> None:
        with self._lock:
            for uid, pod in list(self._pods.items()):
                node = pod["spec"].get("nodeName")
                if node not in self.addresses or node in self._unreachable:
                    continue
                if "deletionTimestamp" in pod["metadata"]:
                    del self._pods[uid]
                    if self.api.find(_url(pod)):
                        self.api.delete(_url(pod), gracePeriodSeconds=0, preconditions={"uid": uid})
                elif not _has_started(pod) and self._can_start(pod):
                    self._start(pod)

    def _can_start(self, pod: Json) -> bool:
        if self._held & {workload_of(pod), pod["metadata"].get("labels", {}).get("k8s-app")}:
            return False
        if not pod["spec"].get("hostNetwork") and pod["spec"]["nodeName"] not in self._with_cni:
            return False
        if workload_of(pod) == "cilium" and not self._operator_ran:
            return False
        if workload_of(pod) == "cilium-envoy" and "cilium" not in map(workload_of, self._ready_beside(pod)):
            return False
        namespace = pod["metadata"]["namespace"]
        return all(self.api.find(path(plural, name, namespace)) for plural, name in set(_required(pod["spec"])))

    def _ready_beside(self, pod: Json) -> list[Json]:
        node = pod["spec"]["nodeName"]
        return [each for each in self._pods.values() if each["spec"].get("nodeName") == node and _is_ready(each)]

    def _start(self, pod: Json) -> None:
        node, spec = pod["spec"]["nodeName"], pod["spec"]
        if any(container["image"] in self._missing_images for container in spec["containers"]):
            if not pod["status"].get("containerStatuses"):
                waiting = {"state": {"waiting": {"reason": "ErrImagePull", "message": "simulated: not found"}}}
                self._report(pod, {"containerStatuses": _statuses(spec, ready=False, imageID="", **waiting)})
            return
        crashes = any((each["image"], where) in self._crashes for each in spec["containers"] for where in (node, None))
        if crashes and not simulated_probes.is_short_lived(pod):
            if not pod["status"].get("containerStatuses"):
                ended = {"terminated": {"exitCode": 1, "message": simulated_probes.CAUSE}}
                self._report(pod, {"containerStatuses": _statuses(spec, ready=False, restartCount=3, state=ended)})
            return
        if workload_of(pod) == "cilium-operator" and not self._operator_ran:
            register_cilium_crds(self.api)
            self._operator_ran = True
        if workload_of(pod) in ("cilium", "flannel", "kube-flannel-ds") and node not in self._with_cni:
            self._with_cni.add(node)
            self._report_node(node)
        number = self._pod_numbers.setdefault(pod["metadata"]["uid"], len(self._pod_numbers) + 2)
        address = self.addresses[node] if spec.get("hostNetwork") else str(ipaddress.ip_network(self.pod_cidr)[number])
        is_ready = str(not spec.get("readinessGates"))
        status = {
            "phase": "Running",
            "hostIP": self.addresses[node],
            "podIP": address,
            "podIPs": [{"ip": address}],
            "startTime": _now(),
            "conditions": [
                *(_condition(kind, "True") for kind in ("Initialized", "ContainersReady")),
                _condition("Ready", is_ready),
            ],
            "containerStatuses": _statuses(spec, ready=True, started=True, state={"running": {"startedAt": _now()}}),
        }
        if simulated_probes.is_short_lived(pod):
            beside = self._ready_beside(pod)
            ending = simulated_probes.ending(pod, (step for step, when in self._harms if when(node, beside)))
            status |= {"phase": "Failed" if ending["exitCode"] else "Succeeded", "conditions": []}
            status["containerStatuses"] = _statuses(spec, ready=False, state={"terminated": ending})
        self._report(pod, status)

    def _report(self, pod: Json, status: Json) -> None:
        try:
            self._remember(self.api.patch(f"{_url(pod)}/status", {"status": status}, "strategic"))
        except ApiError as error:
            # A finished pod is deleted without its node's help, so it can go at any moment.
            if error.status != http.HTTPStatus.NOT_FOUND:
                raise


def _url(pod: Json) -> str:
    return path("pods", pod["metadata"]["name"], pod["metadata"]["namespace"])


def workload_of(pod: Json) -> str:
    """The name of the DaemonSet or Deployment that made the pod."""
    owners = pod["metadata"].get("ownerReferences") or [{"kind": "Pod", "name": pod["metadata"]["name"]}]
    name: str = owners[0]["name"]
    return name.rpartition("-")[0] if owners[0]["kind"] == "ReplicaSet" else name


def _is_ready(pod: Json, kind: str = "Ready") -> bool:
    return any(each["type"] == kind and each["status"] == "True" for each in pod["status"].get("conditions", []))


def _has_started(pod: Json) -> bool:
    is_up = _is_ready(pod, "ContainersReady" if pod["spec"].get("readinessGates") else "Ready")
    return is_up or pod["status"].get("phase") in ("Succeeded", "Failed")


def _statuses(spec: Json, **fields: object) -> list[Json]:
    named = ({"name": each["name"], "image": each["image"], "imageID": each["image"]} for each in spec["containers"])
    return [{**each, "restartCount": 0, **fields} for each in named]


def _required(part: object) -> Iterator[tuple[str, str]]:
    """The ConfigMaps and Secrets without which a kubelet would not start a pod, as (plural, name)."""
    if isinstance(part, list):
        for item in part:
            yield from _required(item)
    elif isinstance(part, dict):
        for key, value in part.items():
            plural = {"configMap": "configmaps", "secret": "secrets"}.get(key.removesuffix("Ref").removesuffix("Key"))
            if not (plural and isinstance(value, dict)):
                yield from _required(value)
            elif not value.get("optional"):
                yield plural, value.get("name") or value["secretName"]


def _condition(kind: str, status: str) -> Json:
    return {"type": kind, "status": status, "lastTransitionTime": _now()}


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
