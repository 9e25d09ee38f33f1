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

    def __init__(self, before: Sequence[Fault] = (), waived: Collection[str] = (), peers: Collection[str] = ()) -> None:
        """`peers` are the nodes that the probes called."""
        unreached = collections.defaultdict(set)
        for fault in before:
            if fault.step == probe_steps.SMALL_PACKETS and fault.was_tried:
                unreached[fault.node].add(fault.subject.partition(" ")[0])
        self._before = {
            (fault.node, fault.step, fault.subject)
            for fault in before
            if fault.was_tried or (fault.step == probe_steps.NEW_SERVICE and fault.node in unreached)
        }
        self._waived = waived
        # Such a node resolves names by luck, when it picks a CoreDNS pod of its own. If every node is one, it is more
        # likely that only the probes' port is blocked.
        cut_off = {node for node, names in unreached.items() if names | {node} >= set(peers)}
        self._cut_off = set() if cut_off >= set(peers) else cut_off

    def cover(self, fault: Fault) -> bool:
        if fault.step in probe_steps.DNS and fault.node in self._cut_off:
            return True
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
