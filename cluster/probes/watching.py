"""Waits for short-lived pods, and says why one does not get there."""

import contextlib
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.cluster import errors, pod_states
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import pause_for
from eyewall.cluster.probes.scratch import Scratch
from eyewall.config import constants

_EVENT_POLL_SECONDS = 2
_NO_NETWORK = ("FailedCreatePodSandBox", "NetworkNotReady")
_NOT_CREATED = ("CreateContainerConfigError", "CreateContainerError")


class Stuck(NamedTuple):
    cause: str
    blames: Literal["network", "image", "other", "unknown"]


def watch(
    scratch: Scratch, pods: Mapping[str, Json], is_done: Callable[[Json], bool], *, limit: float, patience: float
) -> dict[str, Json | Stuck]:
    """Each pod's outcome, under the same key. One that gets no network is given up after `patience` seconds."""
    waiting = {pod["metadata"]["name"]: key for key, pod in pods.items()}
    outcomes: dict[str, Json | Stuck] = {}
    started = time.monotonic()
    next_events, next_nodes = started + patience, started + 2 * _EVENT_POLL_SECONDS
    while waiting:
        now, live = time.monotonic(), scratch.pods(waiting)
        is_late, events = now - started > limit, {}
        if is_late or now > next_events:
            events = _events(scratch, ("Pulling", *_NO_NETWORK) if is_late else _NO_NETWORK)
            next_events = now + _EVENT_POLL_SECONDS
        lost = set()
        if now > next_nodes:
            lost, next_nodes = _lost_nodes(scratch, live.values()), now + _EVENT_POLL_SECONDS
        for name in list(waiting):
            pod = live.get(name)
            outcome = pod if pod and is_done(pod) else _stuck(pod, events.get(name))
            if pod and not outcome and pod["spec"].get("nodeName") in lost:
                outcome = Stuck("the node is gone or unreachable", "other")
            if outcome or is_late:
                outcomes[waiting.pop(name)] = outcome or Stuck(f"no answer from the pod in {limit:.0f} s", "unknown")
        if waiting:
            pause_for(waiting)
    return outcomes


def _lost_nodes(scratch: Scratch, pods: Iterable[Json]) -> set[str]:
    names = {node for pod in pods if (node := pod["spec"].get("nodeName"))}
    return names - {name for name, node in scratch.api.nodes(names).items() if node.reachable}


def _stuck(pod: Json | None, event: Json | None) -> Stuck | None:
    if pod is None:
        return Stuck("the pod was deleted", "other")
    if cause := pod_states.missing_image(pod):
        return Stuck(cause, "image")
    if cause := pod_states.crash_loop(pod):
        return Stuck(cause, "other")
    states = [each.get("state", {}) for each in pod_states.containers(pod)]
    for waiting in (state["waiting"] for state in states if dig(state, "waiting", "reason") in _NOT_CREATED):
        return Stuck(pod_states.brief(waiting.get("message") or waiting["reason"]), "other")
    if dig(pod, "status", "phase") in ("Failed", "Succeeded"):
        # A kubelet that has no room for the pod says so here.
        said = pod_states.brief(dig(pod, "status", "message") or "")
        ended: Json = next((state["terminated"] for state in states if "terminated" in state), {})
        return Stuck(said or f"the pod ended: {pod_states.last_words(ended)}", "other")
    if event and not dig(pod, "status", "podIP"):
        if event["reason"] == "Pulling":
            return Stuck("its image is still being pulled", "image")
        return Stuck(pod_states.brief(event.get("message") or event["reason"]), "network")
    return None


def _events(scratch: Scratch, reasons: tuple[str, ...]) -> dict[str, Json]:
    """By pod, the event with the first of these reasons. The kubelet reports them nowhere else."""
    found: dict[str, Json] = {}
    with contextlib.suppress(errors.ForbiddenError):
        for reason in reasons:
            for event in scratch.api.items(
                path_of("v1", "Event", constants.NAMESPACE), fieldSelector=f"reason={reason}"
            ):
                found.setdefault(event["involvedObject"].get("name"), event)
    return found
