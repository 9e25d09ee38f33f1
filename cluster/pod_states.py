"""What a pod's status says."""

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json

_NO_IMAGE = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError")
# One crash, or two, can be a port or lock that the old pod has yet to let go of.
_MOST_CRASHES = 3


def trimmed(pod: Json) -> Json:
    """What a rollout reads of a pod. Whole, thousands of agents would take hundreds of MiB."""

    def only(found: Json, keys: str) -> Json:
        return {key: found[key] for key in keys.split() if key in found}

    spec, status = only(pod["spec"], "nodeName affinity"), only(pod.get("status", {}), "conditions nominatedNodeName")
    for kind in ("initContainer", "container"):
        spec[f"{kind}s"] = [only(each, "image imagePullPolicy") for each in pod["spec"].get(f"{kind}s", ())]
        statuses = dig(pod, "status", f"{kind}Statuses") or ()
        status[f"{kind}Statuses"] = [only(each, "name image ready restartCount state lastState") for each in statuses]
    metadata = only(pod["metadata"], "name labels annotations ownerReferences creationTimestamp deletionTimestamp")
    return {"metadata": metadata, "spec": spec, "status": status}


def node_of(pod: Json) -> str:
    spec = pod["spec"]
    if node := spec.get("nodeName"):
        return str(node)
    # A DaemonSet's pod is tied to its node by name before it is scheduled.
    required = dig(spec, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution") or {}
    fields = (field for term in required.get("nodeSelectorTerms", []) for field in term.get("matchFields", []))
    return str(next((field["values"][0] for field in fields if field["operator"] == "In"), pod["metadata"]["name"]))


def condition(pod: Json, kind: str) -> Json:
    return next((each for each in dig(pod, "status", "conditions") or () if each["type"] == kind), {})


def is_ready(pod: Json) -> bool:
    return condition(pod, "Ready").get("status") == "True" and not is_stopping(pod)


def is_stopping(pod: Json) -> bool:
    return "deletionTimestamp" in pod["metadata"]


def revision_of(pod: Json) -> str | None:
    """Equal templates have the same one, even after an undo."""
    return dict(pod["metadata"].get("labels") or {}).get("controller-revision-hash")


def containers(pod: Json) -> list[Json]:
    return [each for kind in ("initContainerStatuses", "containerStatuses") for each in dig(pod, "status", kind) or ()]


def restarts(pod: Json) -> int:
    return sum(each.get("restartCount", 0) for each in containers(pod))


def missing_image(pod: Json) -> str | None:
    for each in containers(pod):
        waiting = dig(each, "state", "waiting") or {}
        if waiting.get("reason") in _NO_IMAGE:
            return f"cannot pull {each['image']}: {brief(waiting.get('message') or waiting['reason'])}"
    return None


def crash_loop(pod: Json) -> str | None:
    for each in containers(pod):
        ended = dig(each, "state", "terminated") or dig(each, "lastState", "terminated") or {}
        is_down = "running" not in each.get("state", {}) and not each.get("ready")
        if is_down and ended and each.get("restartCount", 0) + 1 >= _MOST_CRASHES:
            return f"{each['name']} keeps crashing: {last_words(ended)}"
    return None


def last_ending(pod: Json) -> str:
    endings = (dig(each, state, "terminated") for each in containers(pod) for state in ("state", "lastState"))
    # An init container that did its work has ended too.
    return next((last_words(end) for end in endings if end and end.get("exitCode")), "")


def last_words(ended: Json) -> str:
    lines = (ended.get("message") or "").strip().splitlines()
    return brief(lines[-1]) if lines else f"{ended.get('reason', 'Error')}, exit status {ended.get('exitCode')}"


def why_not_ready(pod: Json | None) -> str:
    if pod is None:
        return "it has no pod"
    if is_stopping(pod):
        return "the old pod has not stopped"
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("status") == "False":
        return f"the pod cannot be scheduled: {brief(scheduled.get('message', ''))}"
    waiting = next(filter(None, (dig(each, "state", "waiting", "reason") for each in containers(pod))), None)
    detail = last_ending(pod) or waiting
    return missing_image(pod) or crash_loop(pod) or "the pod is not ready" + (f": {detail}" if detail else "")


def brief(text: str) -> str:
    """The cluster's own text, on one line, and with nothing that could steer a terminal."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return line if len(line) <= 240 else f"{line[:100]} ... {line[-135:]}"
