"""The leader's part in the paths: who probes whom, and who is to blame."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence

from eyewall.monitors.dns.census import Member
from eyewall.monitors.paths import groups
from eyewall.monitors.paths.alarms import MOST_LISTED, PathAlarms
from eyewall.monitors.paths.blame import Blamed, Witness, blame
from eyewall.monitors.paths.finding import Finding
from eyewall.monitors.paths.metrics import PathVerdict
from eyewall.monitors.paths.report import PathReport
from eyewall.monitors.paths.timing import Timing
from eyewall.monitors.runtime import events
from eyewall.monitors.runtime.failures import WRONG_SHAPE
from eyewall.monitors.runtime.kube import Json

# By then each detector has tried its failing paths again, and said so.
_ROUNDS_TO_RETRY = 4


class PathWatch:
    def __init__(self, timing: Timing, sink: events.Events, last: Json, now: float) -> None:
        """`last` is the last leader's verdict."""
        inherited: list[Finding] = []
        self._count = 1
        self._notice_seconds = 2 * timing.round
        self._retry_seconds = _ROUNDS_TO_RETRY * timing.round
        # The nodes that took part last time.
        self._counts_from: dict[str, float] = {}
        self._first_judged_at: float | None = None
        with contextlib.suppress(*WRONG_SHAPE):
            inherited = [Finding.parse(each) for each in last["paths"]["findings"][:MOST_LISTED]]
            self._count = max(1, int(last["paths"]["groups"]))
        self._alarms = PathAlarms(timing, sink, inherited, now)
        self._plan: tuple[Mapping[str, PathReport], list[groups.Group]] = ({}, [])

    def judge(self, members: Sequence[Member], error: str, now: float) -> PathVerdict:
        peers: dict[str, PathReport] = {}
        witnesses: dict[str, Witness] = {}
        restarting: set[str] = set()
        counts_from: dict[str, float] = {}
        # A new leader cannot tell who has just come back. So it raises nothing from an old report, or at once.
        if_new = now + self._retry_seconds
        if self._first_judged_at is None:
            self._first_judged_at, if_new = now, now - self._notice_seconds
        for name, _, cordoned, heard, is_silent in members:
            if not heard or not (report := heard.heartbeat.paths):
                continue
            if not heard.heartbeat.stopping:
                peers[name] = report
            # A cordoned node stays on the rosters, so that it is watched again as soon as it is back.
            if cordoned:
                continue
            if not heard.heartbeat.stopping:
                counts_from[name] = self._counts_from.get(name, if_new)
                has_just_spoken = now - heard.heard_at < self._notice_seconds
                witnesses[name] = Witness(report, heard.heard_at, is_silent, has_just_spoken, counts_from[name])
            elif not is_silent:
                restarting.add(name)
        self._counts_from = counts_from
        before, divided = self._plan
        self._count = groups.count_groups(len(members), self._count)
        if peers.keys() != before.keys() or len(divided) != self._count:
            divided = groups.divide(peers, self._count)
        self._plan = peers, divided
        may_raise = now - self._first_judged_at >= self._retry_seconds
        found = (Blamed(finding, confirmed and may_raise) for finding, confirmed in blame(witnesses, divided))
        self._alarms.update(found, witnesses, restarting, now)
        return self.as_last_seen(error)._replace(nodes=len(witnesses))

    def as_last_seen(self, error: str) -> PathVerdict:
        return PathVerdict(0, self._count, self._alarms.counts, self._alarms.listed, error)

    def rosters(self) -> Iterator[groups.Roster]:
        peers, divided = self._plan
        for group in divided:
            yield groups.Roster(len(divided), tuple(peers[node].as_peer(node) for node in group.probed))
