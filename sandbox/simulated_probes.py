"""What simulated nodes report for Eyewall's probe pods. No packet is sent: a test says which steps fail, and when."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from eyewall.config import constants
from sandbox.api import Json

CAUSE = "simulated fault"


class Harm(NamedTuple):
    step: str
    is_present: Callable[[str, list[Json]], bool]
    """Given a node's name and its ready pods."""


def is_short_lived(pod: Json) -> bool:
    """A prober, or a pod that only pulls images. A responder and a CoreDNS on trial keep running."""
    if constants.PROBE_LABEL not in pod["metadata"].get("labels", {}) or pod["spec"]["restartPolicy"] != "Never":
        return False
    return "steps" in _task(pod) or not _task(pod)


def _task(pod: Json) -> Json:
    return dict(json.loads("".join(pod["spec"]["containers"][0].get("args", ["{}"]))))


def ending(pod: Json, failing: Iterable[str]) -> Json:
    """The state in which its containers end."""
    if not (task := _task(pod)):
        return {"exitCode": 128, "reason": "StartError"}
    broken = set(failing)
    counts = {step: len(check["targets"]) if step in broken else 0 for step, check in task["steps"].items()}
    steps = {
        step: {"failed": f"{(1 << count) - 1:x}", "causes": [CAUSE] * min(count, 3)} for step, count in counts.items()
    }
    return {"exitCode": 0, "reason": "Completed", "message": json.dumps({"seconds": 0, "steps": steps})}
