"""How a workload's pods are doing on each node, and which versions they run."""

import collections
from collections.abc import Iterable

from eyewall.changes import placement
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, Node
from eyewall.cluster import pod_states
from eyewall.cluster.status.health import OK, Finding


def selects(daemon_set: Json, node: Json) -> bool:
    named = Node(node["metadata"]["name"], labels=node["metadata"].get("labels") or {})
    return placement.selects(daemon_set["spec"]["template"]["spec"], named)


def version_of(image: str) -> str:
    """The image's tag or, where it has none, the start of its digest."""
    name, _, digest = image.partition("@")
    return name.rpartition("/")[2].partition(":")[2] or digest[:19] or "latest"


class Pods:
    """Keeps a few words of each pod, so that thousands of them cost little memory."""

    def __init__(self, pods: Iterable[Json], container: str) -> None:
        self.ready = 0
        self.findings: dict[str, Finding] = {}
        self.count_on = collections.Counter[str]()
        self.version_on: dict[str, str] = {}
        self.versions = collections.Counter[str]()
        for pod in pods:
            node = pod["spec"].get("nodeName", "")
            self._add_state(node, pod)
            if dig(pod, "status", "phase") not in ("Pending", "Succeeded", "Failed"):
                self._add_version(node, pod, container)

    def _add_state(self, node: str, pod: Json) -> None:
        if pod_states.is_ready(pod):
            self.ready += 1
            self.findings[node] = OK
            return
        reason = next(
            filter(None, (dig(each, "state", "waiting", "reason") for each in pod_states.containers(pod))), ""
        )
        cause = f"{pod['metadata']['name']} is not ready" + (f" ({reason})" if reason else "")
        self.findings.setdefault(node, Finding("not-ready", cause))

    def _add_version(self, node: str, pod: Json, container: str) -> None:
        containers = pod["spec"]["containers"]
        main = next((each for each in containers if each["name"] == container), containers[0])
        self.version_on[node] = version = version_of(main.get("image", ""))
        self.versions[version] += 1
        self.count_on[node] += 1
