"""Reads the DaemonSets, and the pods of a CNI or kube-proxy that belong to none."""

from collections.abc import Iterable, Iterator, Sequence

from eyewall.changes import agents, requests
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import DaemonSet, Json, ObjectRef, Orphan, Owner
from eyewall.cluster import ownership
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.reads import Reads
from eyewall.config.names import selector_of

# Only the DaemonSet controller sets the first, and a pod keeps both when it loses its owner.
_MADE_BY_A_DAEMON_SET = "pod-template-generation"
_REVISION = "controller-revision-hash"
_APP_KEYS = ("k8s-app", "app", "name", "app.kubernetes.io/name")
# This many names keep a URL short enough for any proxy.
_MOST_IN_A_SELECTOR = 100
# The server's cache answers at once, where etcd would read every pod.
_CACHED = {"resourceVersion": "0"}


def daemonsets(reads: Reads) -> list[DaemonSet]:
    return list(map(_daemonset, reads.everywhere("daemonsets_elsewhere", "apps/v1", "DaemonSet")))


def _daemonset(live: Json) -> DaemonSet:
    pod, status = live["spec"]["template"]["spec"], live.get("status", {})
    is_confined = pod.get("affinity") or pod.get("nodeSelector", {}).keys() - {"kubernetes.io/os"}
    return DaemonSet(
        ref=ObjectRef.of({"apiVersion": "apps/v1", "kind": "DaemonSet", **live}),
        images=[container["image"] for container in pod["containers"]],
        owner=Owner(ownership.is_ours(live), ownership.is_marked(live)),
        runs=bool(status.get("desiredNumberScheduled") or status.get("numberMisscheduled") or not is_confined),
        selector=live["spec"]["selector"].get("matchLabels", {}),
        pod=pod,
        requests=requests.of_pod(pod),
    )


def orphans(reads: Reads, known: Sequence[DaemonSet]) -> list[Orphan]:
    """The agents that a DaemonSet made and no longer owns. Only if there are any are whole pods read."""
    selector = ",".join([_MADE_BY_A_DAEMON_SET, *_without_other_apps(known)])
    made = reads.everywhere(
        "orphans_elsewhere", "v1", "Pod", _is_ownerless, metadata_only=True, labelSelector=selector, **_CACHED
    )
    revisions = sorted({dig(pod, "metadata", "labels", _REVISION) or "" for pod in made})
    if not revisions:
        return []
    if all(revisions) and len(revisions) <= _MOST_IN_A_SELECTOR:
        selector = f"{_MADE_BY_A_DAEMON_SET},{_REVISION} in ({','.join(revisions)})"
    return list(
        _agents_among(
            reads.everywhere("orphans_elsewhere", "v1", "Pod", _is_ownerless, labelSelector=selector, **_CACHED)
        )
    )


def bare_agents(reads: Reads) -> list[Orphan]:
    """The agents that no DaemonSet made: static pods, and pods made by hand."""
    selector = f"!{_MADE_BY_A_DAEMON_SET},k8s-app in ({','.join(agents.APP_LABELS)})"
    return list(
        _agents_among(
            reads.everywhere("orphans_elsewhere", "v1", "Pod", _is_ownerless, labelSelector=selector, **_CACHED)
        )
    )


def nodes_with_a_pod(client: Client, daemonset: DaemonSet) -> dict[str, str]:
    """The name of the DaemonSet's pod, by node."""
    path, selector = path_of("v1", "Pod", daemonset.ref.namespace), selector_of(daemonset.selector)
    pods = client.items(path, metadata_only=False, labelSelector=selector, **_CACHED)
    own = (pod for pod in pods if _is_alive(pod) and _controller(pod).get("name") == daemonset.ref.name)
    return {pod["spec"]["nodeName"]: pod["metadata"]["name"] for pod in own}


def _without_other_apps(known: Sequence[DaemonSet]) -> Iterator[str]:
    """No selector can ask for pods without an owner, but one can leave out the log shippers and the like."""
    others = [each for each in known if not each.agents][:_MOST_IN_A_SELECTOR]
    for key in _APP_KEYS:
        # A label that is not the DaemonSet's own name may be shared with an agent.
        names = {app for each in others if (app := each.selector.get(key)) and each.ref.name.endswith(app)}
        if harmless := sorted(name for name in names if not agents.run_by(name, ())):
            yield f"{key} notin ({','.join(harmless)})"


def _agents_among(pods: Iterable[Json]) -> Iterator[Orphan]:
    for pod in filter(_is_alive, pods):
        metadata, images = pod["metadata"], [container["image"] for container in pod["spec"]["containers"]]
        labels = metadata.get("labels", {})
        maker = metadata.get("generateName", "").removesuffix("-") or labels.get("k8s-app", metadata["name"])
        if found := agents.run_by(maker, images):
            is_static = "kubernetes.io/config.mirror" in metadata.get("annotations", {})
            yield Orphan(metadata["namespace"], metadata["name"], pod["spec"]["nodeName"], found, labels, is_static)


def _controller(pod: Json) -> Json:
    return next((each for each in pod["metadata"].get("ownerReferences", ()) if each.get("controller")), {})


def _is_ownerless(pod: Json) -> bool:
    """A static pod is its node's."""
    return _controller(pod).get("kind") in (None, "Node")


def _is_alive(pod: Json) -> bool:
    has_ended = dig(pod, "status", "phase") in ("Succeeded", "Failed") or "deletionTimestamp" in pod["metadata"]
    return bool(pod["spec"].get("nodeName")) and not has_ended
