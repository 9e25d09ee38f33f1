"""What probes find, and which of it an update must answer for."""

import collections
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from eyewall.changes.facts import listed
from eyewall.config import probe_steps


class Fault(NamedTuple):
    node: str
    step: str
    cause: str
    subject: str = ""
    """The peer, zone or DaemonSet that failed, in a step that has several."""
    was_tried: bool = True
    """False where the step could not run. That is no pass, and no evidence of harm either."""


class Excuses:
    """The faults that were there before a run, and the steps that the user waives."""

    def __init__(self, before: Iterable[Fault] = (), waived: Collection[str] = ()) -> None:
        self._before = {(fault.node, fault.step, fault.subject) for fault in before if fault.was_tried}
        self._waived = waived

    def cover(self, fault: Fault) -> bool:
        same = [(fault.step, fault.subject)]
        # An earlier step of the probe that failed hid this one, so it may have failed too.
        if fault.step in probe_steps.WAIVABLE:
            same.append((probe_steps.NEW_POD, ""))
        if fault.step == probe_steps.LARGE_PACKETS:
            same.append((probe_steps.SMALL_PACKETS, fault.subject))
        return fault.step in self._waived or any((fault.node, *each) in self._before for each in same)

    def harm_in(self, faults: Iterable[Fault]) -> list[Fault]:
        return [fault for fault in faults if fault.was_tried and not self.cover(fault)]


def describe(faults: Sequence[Fault]) -> str:
    """Each step with its nodes. A step that fails on the same nodes as an earlier one is only named."""
    by_step = collections.defaultdict(list)
    for fault in faults:
        by_step[fault.step].append(fault)
    by_nodes: dict[str, list[Fault]] = {}
    for found in by_step.values():
        by_nodes.setdefault(listed(list(dict.fromkeys(fault.node for fault in found))), []).append(found[0])
    return "; ".join(
        f"{first.step} on {nodes} ({first.cause}){_also(others)}" for nodes, (first, *others) in by_nodes.items()
    )


def _also(faults: Sequence[Fault]) -> str:
    return f", and there also {', '.join(fault.step for fault in faults)}" if faults else ""
