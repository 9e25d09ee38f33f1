"""The verdict that `eyewall status` reads. It stays under 128 KiB, half of what an object's annotations may hold."""

import base64
import hashlib
import json
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from eyewall.monitors.runtime.kube import Json
from eyewall.monitors.runtime.process import timestamp
from eyewall.monitors.service_map.alarms import AgentState, Alarms, describe_unused, summary
from eyewall.monitors.service_map.findings import STEPS
from eyewall.monitors.service_map.settings import Settings
from eyewall.monitors.service_map.sweep import FURTHER_LOOKS

FORMAT = 2
_WORST_FIRST = ("drift", "unknown", "ok")
_TEXT_BYTES = 300
# Each of these: nodes by name, causes of the other nodes, problems and warnings.
_LISTED_AT_MOST = 20
# Twice the nodes that Kubernetes supports. Those beyond it read as unknown.
_FINGERPRINTS_AT_MOST = 10_000


class Verdict(NamedTuple):
    state: str
    steps: tuple[str, ...] = ()
    cause: str = ""

    def as_json(self) -> Json:
        return {field: value for field, value in self._asdict().items() if value}


def build_report(alarms: Alarms, settings: Settings, sweep_seconds: float) -> Json:
    verdicts = {node: _verdict(states) for node, states in alarms.by_node().items()}
    if settings.socket and not verdicts:
        verdicts[settings.node_name] = Verdict("unknown", cause="the service-map monitor sees no agent's pod here")
    problems = sorted(alarms.blindness.values())
    warnings = [describe_unused(*each) for each in sorted(alarms.unused.items())]
    states = Counter(verdict.state for verdict in verdicts.values())
    ranked = _worst_first(verdicts)
    named = [node for node in ranked[:_LISTED_AT_MOST] if _cut(node) == node]
    others = {node: verdicts[node] for node in ranked if node not in named}
    # A report holds until the next is due, and that sweep may meet a hung agent at every look.
    slowest = (FURTHER_LOOKS + 1) * settings.timeout_seconds + FURTHER_LOOKS * settings.confirm_seconds
    return {
        "format": FORMAT,
        "time": timestamp(),
        "validSeconds": math.ceil(settings.interval_seconds + slowest + 2 * sweep_seconds),
        "source": settings.source,
        "kernelChecked": settings.check_kernel,
        "counts": {state: states[state] for state in _WORST_FIRST},
        "problems": _listed(problems, "problems"),
        "warnings": _listed(warnings, "unused backends"),
        "nodes": {node: verdicts[node].as_json() for node in named},
        "others": _grouped(others),
    }


def notice_of_refusal(report: Json, settings: Settings, error: str) -> Json:
    """Takes the place of a report that could not be written, so that the one before does not stand."""
    unknown = Verdict("unknown", cause="the service-map monitor could not write its report")
    counts = report["counts"]
    return report | {
        "counts": {"drift": counts["drift"], "unknown": counts["unknown"] + counts["ok"], "ok": 0},
        "problems": [_cut(f"the service-map monitor could not write its report: {error}")],
        "warnings": [],
        "nodes": {settings.node_name: unknown.as_json()} if settings.socket else {},
        "others": [],
    }


def fingerprint(node: str) -> str:
    """Eight characters for a name of any length. Without it, a healthy node would look like one that was never read."""
    return base64.b64encode(hashlib.sha256(node.encode()).digest()[:6]).decode()


def _verdict(states: list[AgentState]) -> Verdict:
    state = max(states, key=lambda each: (bool(each.drift), bool(each.failure)))
    if drift := state.drift:
        steps = tuple(step for step in STEPS if any(subject.step == step for subject in drift))
        return Verdict("drift", steps, _cut("; now ".join(filter(None, [summary(drift), state.failure]))))
    return Verdict("unknown", cause=_cut(state.failure)) if state.failure else Verdict("ok")


def _worst_first(verdicts: dict[str, Verdict]) -> list[str]:
    """Within a state the rarest cause comes first, since nodes that share one can be told as a group."""
    sharing = Counter(verdicts.values())
    return sorted(verdicts, key=lambda node: (_WORST_FIRST.index(verdicts[node].state), sharing[verdicts[node]], node))


def _grouped(verdicts: dict[str, Verdict]) -> list[Json]:
    """The nodes of each verdict, by fingerprint. Only the commonest causes are kept."""
    kept = list(verdicts.items())[:_FINGERPRINTS_AT_MOST]
    common = dict(Counter(verdict for _, verdict in kept if verdict.cause).most_common(_LISTED_AT_MOST))
    groups: dict[Verdict, list[str]] = {}
    for node, verdict in kept:
        groups.setdefault(verdict if verdict in common else verdict._replace(cause=""), []).append(fingerprint(node))
    return [verdict.as_json() | {"fingerprints": "".join(members)} for verdict, members in groups.items()]


def _listed(texts: Sequence[str], what: str) -> list[str]:
    left_out = len(texts) - _LISTED_AT_MOST
    rest = [f"the service-map monitor's log has {left_out} more {what}"] if left_out > 0 else []
    return [*map(_cut, texts[:_LISTED_AT_MOST]), *rest]


def _cut(text: str) -> str:
    """Measures the text as JSON, where one character can take twelve bytes."""
    text = text[:_TEXT_BYTES]
    while (excess := len(json.dumps(text)) - _TEXT_BYTES) > 0:
        text = text[: -math.ceil(excess / 12)]
    return text
