"""The findings that the leader lists: raised once, held until they are really over, and bounded in number."""

import collections
import dataclasses
import heapq
import math
from collections.abc import Iterable, Iterator, Mapping

from eyewall.monitors.paths.blame import Blamed, Witness
from eyewall.monitors.paths.finding import Finding, Kind
from eyewall.monitors.paths.report import Size
from eyewall.monitors.paths.timing import Timing
from eyewall.monitors.runtime import events
from eyewall.monitors.runtime.process import log

MOST_LISTED = 50
# Nodes notice a change a round or two apart, and meanwhile their reports can suggest another fault.
_ROUNDS_TO_AGREE = 4
# A new detector needs that long to meet its peers, and they to report on it.
_ROUNDS_TO_SETTLE = 12

_ANNOUNCEMENTS = {
    Kind.CUT_OFF: ("PATH_NODE_CUT_OFF", "NodeCutOff"),
    Kind.MTU: ("PATH_LOSES_LARGE_PACKETS", "PodPathLosesLargePackets"),
    Kind.PAIR: ("PATH_BROKEN", "PodPathBroken"),
    Kind.NEVER_IN_TOUCH: ("PATH_NEVER_IN_TOUCH", "PodPathNeverInTouch"),
}


@dataclasses.dataclass
class _Alarm:
    finding: Finding
    seen_at: float
    # Other details, such as another direction, and since when they have been seen.
    rival: Finding | None = None
    rival_since: float = math.inf


class PathAlarms:
    def __init__(self, timing: Timing, sink: events.Events, inherited: Iterable[Finding], now: float) -> None:
        """`inherited` are the last leader's, so that none is announced twice."""
        self._alarms = {finding.key: _Alarm(finding, now) for finding in inherited}
        self._unlisted: collections.Counter[Kind] = collections.Counter()
        self._timing = timing
        self._events = sink

    @property
    def listed(self) -> list[Finding]:
        return [self._alarms[key].finding for key in sorted(self._alarms)]

    @property
    def counts(self) -> dict[Kind, int]:
        counts = self._unlisted + collections.Counter(finding.kind for finding in self.listed)
        return {kind: counts[kind] for kind in Kind}

    def update(
        self, found: Iterable[Blamed], witnesses: Mapping[str, Witness], restarting: set[str], now: float
    ) -> None:
        """`restarting` are the nodes that take no part only because their detector has just stopped."""
        self._unlisted = collections.Counter()
        new = heapq.nsmallest(MOST_LISTED, self._new_among(found, now), key=lambda finding: finding.key)
        for key, alarm in list(self._alarms.items()):
            nodes = {alarm.finding.node, alarm.finding.peer} - {""}
            # A node that was drained or deleted has not recovered, and neither has a pair whose node is cut off.
            if nodes - restarting - witnesses.keys() or (alarm.seen_at < now and _is_replaced(alarm.finding, new)):
                del self._alarms[key]
            elif nodes & restarting or self._may_go_unseen(alarm.finding, [witnesses[node] for node in nodes], now):
                alarm.seen_at = now
            elif now - alarm.seen_at >= max(self._timing.success_threshold, _ROUNDS_TO_AGREE * self._timing.round):
                del self._alarms[key]
                self._announce("PATH_RECOVERED", "PodPathRecovered", alarm.finding, is_over=True)
        for finding in new:
            self._list(finding, now)

    def _new_among(self, found: Iterable[Blamed], now: float) -> Iterator[Finding]:
        on_nodes = [finding for finding in self.listed if not finding.peer and finding.kind is not Kind.NEVER_IN_TOUCH]
        for finding, confirmed in found:
            if alarm := self._alarms.get(finding.key):
                self._see_again(alarm, finding, confirmed, now)
            elif confirmed and not any(_explains(other, finding) for other in on_nodes):
                self._unlisted[finding.kind] += 1
                yield finding
            elif not confirmed and not finding.peer:
                # A pair has not recovered only because the suspicion has moved to one of its nodes.
                for alarm in (each for each in self._alarms.values() if _explains(finding, each.finding)):
                    alarm.seen_at = now

    def _see_again(self, alarm: _Alarm, finding: Finding, confirmed: bool, now: float) -> None:
        alarm.seen_at = now
        if finding == alarm.finding or not confirmed:
            alarm.rival = None
        elif finding != alarm.rival:
            alarm.rival, alarm.rival_since = finding, now
        elif now - alarm.rival_since >= _ROUNDS_TO_AGREE * self._timing.round:
            alarm.finding = finding
            self._announce(*_ANNOUNCEMENTS[finding.kind], finding)

    def _may_go_unseen(self, finding: Finding, ends: list[Witness], now: float) -> bool:
        heard = [end for end in ends if not end.is_silent]
        if any(now - end.heard_at + end.report.seconds < _ROUNDS_TO_SETTLE * self._timing.round for end in heard):
            return True
        # With a single peer left, a node's fault looks like a pair's.
        lost = (finding.family, Size.FULL if finding.kind is Kind.MTU else Size.SMALL)
        return not finding.peer and any(lost in end.report.nowhere for end in heard)

    def _list(self, finding: Finding, now: float) -> None:
        if len(self._alarms) >= MOST_LISTED:
            # Only a worse kind takes the place of one that is listed, so that a long list holds still.
            mildest = max(self._alarms)
            if mildest[:2] <= finding.key[:2]:
                return
            self._unlisted[self._alarms.pop(mildest).finding.kind] += 1
        self._unlisted[finding.kind] -= 1
        self._alarms[finding.key] = _Alarm(finding, now)
        self._announce(*_ANNOUNCEMENTS[finding.kind], finding)

    def _announce(self, marker: str, reason: str, finding: Finding, *, is_over: bool = False) -> None:
        message = finding.message if finding.peer else f"{finding.node}: {finding.message}"
        log(marker, node=finding.node, peer=finding.peer or "-", family=finding.family, detail=finding.message)
        text = f"This is over: {message}" if is_over else message
        self._events.emit(events.node(finding.node), reason, text, warning=not is_over)


def _explains(on_node: Finding, other: Finding) -> bool:
    if on_node.peer or on_node.family != other.family or on_node.node not in (other.node, other.peer):
        return False
    if on_node.kind is Kind.MTU:
        return other.kind is Kind.MTU and bool(other.peer)
    return other.key > on_node.key


def _is_replaced(old: Finding, new: Iterable[Finding]) -> bool:
    return any(_explains(finding, old) for finding in new)
