"""Which nodes get a pod, by the rules of the DaemonSet controller and the scheduler."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from eyewall.changes import requests
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, Node, ObjectRef, UnreadNodes, listed
from eyewall.changes.guarded import Refusal
from eyewall.config.allowances import LEAVE_NODES
from eyewall.config.names import TYPHOON
from eyewall.config.pods import selection
from eyewall.config.problems import show

Pod = Mapping[str, Any]

# The fields of a pod spec that must be known to judge it. A request that is not known yet counts as none.
FIELDS = ("nodeName", "nodeSelector", "affinity", "tolerations")

_KUBERNETES = "node.kubernetes.io/"
_CORDONED, _NOT_READY = f"{_KUBERNETES}unschedulable", f"{_KUBERNETES}not-ready"
# These follow a node's health. The controller adds tolerations for most, and the rest go when the node is well.
_PASSING = {
    _KUBERNETES + state
    for state in ("not-ready", "unreachable", "network-unavailable", "disk-pressure", "memory-pressure", "pid-pressure")
}
_SETTINGS = {
    TYPHOON.cilium.daemon_set: "cilium.agent",
    TYPHOON.envoy.name: "cilium.envoy",
    TYPHOON.flannel.name: "flannel",
    TYPHOON.kube_proxy.name: "kubeProxy",
}
_CRITICAL = ("system-node-critical", "system-cluster-critical")
_HARM = "Those nodes keep stale routes and rules, and lose their network as the cluster changes."


def admits(pod: Pod, node: Node) -> bool:
    """Whether a DaemonSet with this pod spec has a pod on the node, or starts one once the node is well."""
    return selects(pod, node) and not lasting_taints(pod, node)


def selects(pod: Pod, node: Node) -> bool:
    """By the node's labels and name, whatever its taints."""
    return has_labels(node, pod.get("nodeSelector")) and _has_affinity(pod, node)


def has_labels(node: Node, selector: Mapping[str, str] | None) -> bool:
    return (selector or {}).items() <= node.labels.items()


def lasting_taints(pod: Pod, node: Node) -> list[Json]:
    """The taints that keep a DaemonSet's pod off the node for good. A cordon never does."""
    return [each for each in _untolerated(pod, node) if each["key"] not in _PASSING and each["key"] != _CORDONED]


def _untolerated(pod: Pod, node: Node) -> list[Json]:
    return [taint for taint in node.taints if not any(_tolerates(each, taint) for each in pod.get("tolerations") or ())]


def _has_affinity(pod: Pod, node: Node) -> bool:
    is_named = pod.get("nodeName") in (None, "", node.name)
    return is_named and selection.allows_node(pod.get("affinity"), node.name, node.labels)


def _tolerates(toleration: Json, taint: Json) -> bool:
    return (
        toleration.get("key") in (None, "", taint["key"])
        and toleration.get("effect") in (None, "", taint.get("effect"))
        and (toleration.get("operator") == "Exists" or (toleration.get("value") or "") == taint.get("value", ""))
    )


def kept_off(workload: ObjectRef, pod: Json, nodes: Sequence[Node], setting: str) -> dict[str, list[str]]:
    """The names of the nodes that cannot run the pod, by what keeps it off."""
    asked, found = requests.of_pod(pod), dict[str, list[str]]()
    for node in nodes:
        cause = _unselected(pod, node, setting) or _too_large(workload, asked, node, setting)
        if not cause and workload.kind == "Deployment" and any(t["key"] == _CORDONED for t in _untolerated(pod, node)):
            cause = "a cordon"
        if cause:
            found.setdefault(cause, []).append(node.name)
    return found


def _unselected(pod: Pod, node: Node, setting: str) -> str | None:
    if not has_labels(node, pod.get("nodeSelector")):
        own = {
            key: value for key, value in pod["nodeSelector"].items() if (key, value) != ("kubernetes.io/os", "linux")
        }
        return f"{setting}.nodeSelector {show(own or pod['nodeSelector'])}"
    if not _has_affinity(pod, node):
        return (
            "the node name from a transformation" if pod.get("nodeName") else f"the node affinity in {setting}.affinity"
        )
    return next((_lack(taint, setting) for taint in lasting_taints(pod, node)), None)


def _lack(taint: Json, setting: str) -> str:
    return f"the lack of {taint['key']}:{taint.get('effect')} in {setting}.tolerations"


def _too_large(workload: ObjectRef, asked: Mapping[str, Fraction], node: Node, setting: str) -> str | None:
    """Our pods are critical, so the scheduler evicts ordinary ones for them. It cannot evict other critical ones."""
    if not asked or not node.allocatable:
        return None
    rivals = [each.requests for each in node.critical if each.ref != workload and admits(each.pod, node)]
    for name, value in asked.items():
        if value and value + sum(each.get(name, 0) for each in rivals) > _allocatable(node, name):
            source = f"{setting}.resources.requests.{name}" if name in ("cpu", "memory") else f"the request for {name}"
            return f"{source} ({requests.shown(name, value)} for the pod, more than there is room for)"
    return None


def _allocatable(node: Node, resource: str) -> Fraction:
    return requests.amount(node.allocatable.get(resource, "0")) or Fraction()


def lost_nodes(workload: ObjectRef, live: Json, wanted: Json, nodes: Sequence[Node]) -> Iterator[Refusal]:
    """Refuse what takes a DaemonSet's pod from a node that has one.

    For a selector or a NoExecute taint, the controller deletes it from every such node at once, and no hold can stage
    that. Otherwise the update deletes it, and no new one starts.
    """
    before, after = requests.of_pod(live), requests.of_pod(wanted)
    grown = {name: value for name, value in after.items() if value > before.get(name, 0)}
    is_moved = any((live.get(field) or None) != (wanted.get(field) or None) for field in FIELDS)
    if isinstance(nodes, UnreadNodes) and (is_moved or grown):
        change = f"{workload} gets a new placement or a higher request, and the nodes cannot be read."
        harm = "A node that can no longer run it loses its network as the cluster changes."
        yield Refusal(LEAVE_NODES, workload.name, change, harm, "Try again when the nodes can be listed.")
    restarts = is_moved or before != after or _images(live) != _images(wanted)
    setting, lost = _SETTINGS.get(workload.name, workload.name), dict[str, list[str]]()
    for node in nodes if restarts else ():
        fitted = not node.allocatable or all(value <= _allocatable(node, name) for name, value in before.items())
        if workload.name in node.misplaced or (fitted and admits(live, node) and not _lacks_its_neighbour(live, node)):
            cause = _unselected(wanted, node, setting) or _stays_not_ready(live, wanted, node, setting)
            if cause := cause or _too_large(workload, grown, node, setting):
                lost.setdefault(cause, []).append(node.name)
    for cause, names in lost.items():
        change = f"{cause} would take {workload} from {listed(names, 10)}."
        yield Refusal(LEAVE_NODES, workload.name, change, _HARM, "Correct that, or the transformation that sets it.")
    if live.get("priorityClassName") in _CRITICAL and (lower := wanted.get("priorityClassName")) not in _CRITICAL:
        change = f"{setting}.priorityClassName ({lower or 'none'}) would make the pods of {workload} ordinary ones."
        harm = "A full node can then evict its pod, or have no room for the next, and loses its network."
        yield Refusal(LEAVE_NODES, workload.name, change, harm, "Remove that, or the transformation that sets it.")


def _lacks_its_neighbour(pod: Pod, node: Node) -> bool:
    """The chart's Envoy must run beside an agent, so on a node that gets none its pod only waits."""
    for term in selection.pod_terms(pod.get("affinity"), "podAffinity"):
        selector = term.get("labelSelector") if term.get("topologyKey") == selection.HOSTNAME else None
        needed = [each for each in node.critical if selector and selection.selects(selector, each.selector)]
        if needed and not any(selects(each.pod, node) for each in needed):
            return True
    return False


def _stays_not_ready(live: Json, wanted: Json, node: Node, setting: str) -> str | None:
    """That taint passes only once the network runs there, so its pods cannot wait for it to."""
    barred = (
        each for each in _untolerated(wanted, node) if (each["key"], each["effect"]) == (_NOT_READY, "NoSchedule")
    )
    return next((_lack(taint, setting) for taint in barred if taint not in _untolerated(live, node)), None)


def _images(pod: Pod) -> list[object]:
    return [dig(container, "image") for container in pod.get("containers") or ()]
