"""Nodes and running pods, as large as those of a real cluster."""

import hashlib
import ipaddress

from eyewall.monitors.runtime.process import timestamp
from sandbox.api import Json

_FIRST_HOST = ipaddress.ip_address("10.64.0.1")
KUBERNETES = "1.34.3"
# The kubelet reports up to fifty images, which make up most of a Node.
_IMAGES = [
    {
        "names": [f"registry.example/team/app{n}@sha256:{n:064x}", f"registry.example/team/app{n}:1.{n}.0"],
        "sizeBytes": 100_000_000 + n,
    }
    for n in range(50)
]
_RESOURCES = {"cpu": "16", "ephemeral-storage": "104845292Ki", "hugepages-2Mi": "0", "memory": "64Gi", "pods": "110"}
_CONDITIONS = (
    ("MemoryPressure", "False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
    ("DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
    ("PIDPressure", "False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
    ("Ready", "True", "KubeletReady", "kubelet is posting ready status"),
)
# The characters from which Kubernetes makes the end of a pod's name.
_SUFFIX_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"


def node(name: str, number: int) -> Json:
    labels = {
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/hostname": name[:63].rstrip(".-"),
        "kubernetes.io/os": "linux",
        "node.kubernetes.io/instance-type": "general.4xlarge",
        "topology.kubernetes.io/region": "region-1",
        "topology.kubernetes.io/zone": f"region-1{'abc'[number % 3]}",
    }
    annotations = {
        "node.alpha.kubernetes.io/ttl": "60",
        "volumes.kubernetes.io/controller-managed-attach-detach": "true",
    }
    machine = hashlib.sha256(name.encode()).hexdigest()[:32]
    info = {
        **dict.fromkeys(("machineID", "systemUUID", "bootID"), machine),
        "architecture": "amd64",
        "containerRuntimeVersion": "containerd://2.1.4",
        "kernelVersion": "6.12.48",
        "kubeletVersion": f"v{KUBERNETES}",
        "operatingSystem": "linux",
        "osImage": "Debian GNU/Linux 13 (trixie)",
    }
    status = {
        "addresses": [
            {"type": "InternalIP", "address": str(_FIRST_HOST + number)},
            {"type": "Hostname", "address": name},
        ],
        "allocatable": _RESOURCES,
        "capacity": _RESOURCES,
        "conditions": kubelet_conditions(),
        "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
        "images": _IMAGES,
        "nodeInfo": info,
    }
    metadata = {"name": name, "labels": labels, "annotations": annotations}
    return {"metadata": metadata, "spec": {"providerID": f"example:///{machine}"}, "status": status}


def kubelet_conditions() -> list[Json]:
    times = {"lastHeartbeatTime": timestamp(), "lastTransitionTime": "2026-01-01T00:00:00Z"}
    return [dict(zip(("type", "status", "reason", "message"), each, strict=True), **times) for each in _CONDITIONS]


def pod(workload: Json, node_name: str, number: int) -> Json:
    """A pod of a DaemonSet or Deployment that the API server has stored."""
    name, template = workload["metadata"]["name"], workload["spec"]["template"]
    size = len(_SUFFIX_ALPHABET)
    suffix = "".join(_SUFFIX_ALPHABET[number // size**place % size] for place in range(5))
    owner = {"apiVersion": "apps/v1", "kind": workload["kind"], "name": name, "uid": workload["metadata"]["uid"]}
    metadata = template["metadata"] | {"name": f"{name}-{suffix}", "ownerReferences": [owner | {"controller": True}]}
    return {"metadata": metadata, "spec": template["spec"] | {"nodeName": node_name}}


def running(spec: Json) -> Json:
    """The status that a kubelet gives a healthy pod."""
    now = timestamp()

    def statuses(containers: list[Json], state: Json) -> list[Json]:
        same = {"ready": True, "restartCount": 0, "state": state, "containerID": f"containerd://{0:064x}"}
        return [{"name": each["name"], "image": each["image"], "imageID": each["image"], **same} for each in containers]

    kinds = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
    return {
        "phase": "Running",
        "startTime": now,
        "conditions": [{"type": kind, "status": "True", "lastTransitionTime": now} for kind in kinds],
        "initContainerStatuses": statuses(spec.get("initContainers", []), {"terminated": {"exitCode": 0}}),
        "containerStatuses": statuses(spec["containers"], {"running": {"startedAt": now}}),
    }


def all_ready(workload: Json, count: int) -> Json:
    """The status that its controller gives a DaemonSet or Deployment whose pods all run."""
    fields = {
        "DaemonSet": "desiredNumberScheduled currentNumberScheduled updatedNumberScheduled numberReady numberAvailable",
        "Deployment": "replicas updatedReplicas readyReplicas availableReplicas",
    }
    counts = dict.fromkeys(fields[workload["kind"]].split(), count)
    return counts | {"observedGeneration": workload["metadata"]["generation"]}
