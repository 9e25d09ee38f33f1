"""Reads the verdict that a prober left with its kubelet. `monitors/probe.py` writes it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, NamedTuple

import pydantic

from eyewall.changes.details import Stored
from eyewall.changes.faults import Fault
from eyewall.cluster import pod_states
from eyewall.config import probe_steps


class Target(NamedTuple):
    address: str
    label: str
    """What a message calls it."""
    subject: str = ""
    """What tells it from a step's other targets, from one round to the next."""


class Check(NamedTuple):
    kind: str
    """Its name in the probe's program."""
    targets: Sequence[Target]


class _Step(Stored):
    failed: Annotated[str, pydantic.Field(pattern="^[0-9a-f]{1,4096}$")]
    """A bit for each target, in hexadecimal."""
    causes: tuple[str, ...]


class Verdict(Stored):
    seconds: Annotated[float, pydantic.Field(ge=0, le=86400)]
    """How long the slowest check took to pass."""
    steps: dict[str, _Step]


def faults_in(verdict: Verdict, node: str, checks: Mapping[str, Check]) -> Iterator[Fault]:
    peers = checks[probe_steps.SMALL_PACKETS].targets if probe_steps.SMALL_PACKETS in checks else ()
    cut_off = set[Target]()
    for step, check in checks.items():
        if step not in verdict.steps:
            yield Fault(node, step, "the probe gave no verdict", was_tried=False)
            continue
        failed, causes = int(verdict.steps[step].failed, 16), iter(verdict.steps[step].causes)
        for target in (target for index, target in enumerate(check.targets) if failed >> index & 1):
            cause = f"{target.label}: {pod_states.brief(next(causes, 'it failed'))}"
            if step == probe_steps.SMALL_PACKETS:
                cut_off.add(target)
            needed = _peers_behind(step, target, peers)
            if needed and cut_off >= needed:
                yield Fault(node, step, f"{target.label}: small packets fail", target.subject, was_tried=False)
            else:
                yield Fault(node, step, cause, target.subject)


def _peers_behind(step: str, target: Target, peers: Sequence[Target]) -> set[Target]:
    """The peers that can answer for this target. If none gets small packets, its failure says nothing new."""
    if step == probe_steps.NEW_SERVICE:
        return {peer for peer in peers if (":" in peer.address) == (":" in target.address)}
    return {target} if step == probe_steps.LARGE_PACKETS else set()
