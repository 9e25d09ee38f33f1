"""How a DaemonSet's pod is doing on each node."""

from eyewall.changes import placement
from eyewall.changes.facts import Json, Node
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.status import reports
from eyewall.cluster.status.health import OFF, Finding
from eyewall.config import constants
from eyewall.config.names import selector_of


def find_daemon_set(client: Client, name: str) -> Json | None:
    return client.find(path_of("apps/v1", "DaemonSet", constants.NAMESPACE, name))


def selects(daemon_set: Json, node: Json) -> bool:
    named = Node(node["metadata"]["name"], labels=node["metadata"].get("labels") or {})
    return placement.selects(daemon_set["spec"]["template"]["spec"], named)


class PodsByNode:
    def __init__(self, client: Client, daemon_set: Json, title: str) -> None:
        self._daemon_set, self._title = daemon_set, title
        self._pods: dict[str, Finding] = {}
        selector = selector_of(daemon_set["spec"]["selector"].get("matchLabels") or {})
        for pod in client.items(path_of("v1", "Pod", constants.NAMESPACE), labelSelector=selector):
            self._add(pod)

    def on(self, node: Json) -> Finding:
        if not selects(self._daemon_set, node):
            return OFF
        return self._pods.get(node["metadata"]["name"]) or Finding("missing", f"no {self._title} pod runs here")

    def _add(self, pod: Json) -> None:
        node, state = pod["spec"].get("nodeName", ""), pod.get("status") or {}
        if reports.condition(pod, "Ready").get("status") == "True" and not pod["metadata"].get("deletionTimestamp"):
            self._pods[node] = Finding("ok")
            return
        containers = (*state.get("initContainerStatuses", ()), *state.get("containerStatuses", ()))
        reasons = ((container.get("state") or {}).get("waiting", {}).get("reason") for container in containers)
        reason = next(filter(None, reasons), None)
        cause = f"{pod['metadata']['name']} is not ready" + (f" ({reason})" if reason else "")
        self._pods.setdefault(node, Finding("not-ready", cause))
