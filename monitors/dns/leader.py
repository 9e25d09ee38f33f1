"""The leader's duties: judge the cluster from its detectors' heartbeats, and publish the verdict."""

import contextlib
import dataclasses
import json
import math
import time
from collections.abc import Sequence

from eyewall.monitors.dns import leases, verdict
from eyewall.monitors.dns.census import Census, Member
from eyewall.monitors.dns.cluster_alarms import ClusterAlarms
from eyewall.monitors.dns.directory import Directory
from eyewall.monitors.dns.election import STANDBYS, Election
from eyewall.monitors.dns.health import State
from eyewall.monitors.dns.karmada import Karmada
from eyewall.monitors.dns.path_watch import PathWatch
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.dns.upkeep import Upkeep
from eyewall.monitors.paths.alarms import MOST_LISTED
from eyewall.monitors.paths.finding import Kind
from eyewall.monitors.paths.metrics import PathVerdict
from eyewall.monitors.runtime import events
from eyewall.monitors.runtime.failures import WRONG_SHAPE
from eyewall.monitors.runtime.kube import Client, Json
from eyewall.monitors.runtime.process import timestamp
from eyewall.monitors.runtime.transport import ip_address

VERDICT_FORMAT = 1
_TICK_SECONDS = 1
# On a large cluster the leader rests this many times as long as it works, but never for long.
_REST_PER_WORK = 9
_LONGEST_REST_SECONDS = 3
_GRACE_SECONDS = 60
# A watch that ends with its API server is soon taken up with another.
_BLIND_AFTER_SECONDS = 15
_SECONDS_BETWEEN_HANDOVERS = 300


@dataclasses.dataclass
class _Term:
    """What a detector holds only while it leads."""

    census: Census
    alarms: ClusterAlarms
    paths: PathWatch | None
    standbys: list[str]
    seeing_at: float
    # Whether the rosters that `paths` gives come from a current census.
    is_current: bool = False


class Leader:
    def __init__(
        self,
        settings: Settings,
        node: str,
        namespace: str,
        client: Client,
        sink: events.Events,
        election: Election,
        directory: Directory,
        karmada: Karmada | None,
    ) -> None:
        self.verdict: verdict.Verdict | None = None
        self.paths: PathVerdict | None = None
        self.only_node = ""
        self.karmada = karmada
        self._settings = settings
        self._node = node
        self._namespace = namespace
        self._client = client
        self._events = sink
        self._election = election
        self._directory = directory
        self._store = leases.Leases(client, settings, namespace, lambda: election.uid)
        self._upkeep = Upkeep(settings, self._store)
        self._term: _Term | None = None
        self._handed_over_at = -math.inf

    def keep_judging(self) -> None:
        while True:
            started = time.process_time()
            self.judge(time.monotonic())
            rest = (time.process_time() - started) * _REST_PER_WORK
            time.sleep(min(max(rest, _TICK_SECONDS), _LONGEST_REST_SECONDS))

    def judge(self, now: float) -> None:
        """Makes no request, so that a slow API server or Karmada delays no verdict."""
        if not self._election.leading:
            self._stand_down()
            return
        term = self._term = self._term or self._take_over(now)
        error = term.census.error
        term.seeing_at = term.seeing_at if error else now
        if now - term.seeing_at >= _BLIND_AFTER_SECONDS:
            self._publish_blindness(term, f"the leader cannot follow the nodes: {error}", now)
        elif term.census.is_complete:
            members = term.census.members(now)
            found = self.verdict = verdict.judge(member.state for member in members)
            term.alarms.announce_status(found, self._election.uid)
            term.alarms.announce_spread(found, self._directory.service, now)
            self.only_node = term.alarms.only_node
            if term.paths:
                failure = self._upkeep.trouble.error
                self.paths = term.paths.judge(members, failure and f"the rosters cannot be written: {failure}", now)
            term.is_current = not error
            self._publish(term, found)
            self._name_standbys(term, members)

    def keep_house(self) -> None:
        if (term := self._term) and term.is_current and self._election.leading:
            self._directory.refresh_if_old()
            self._upkeep.run_once(term.census, term.paths.rosters() if term.paths else ())
            self._step_aside_if_out_of_reach(term)

    def tell_karmada(self) -> None:
        if self.karmada and (found := self.verdict) and self._election.leading:
            self.karmada.sync({"type": self._settings.condition_type, **found.condition()})

    def _take_over(self, now: float) -> _Term:
        settings, last = self._settings, {}
        with contextlib.suppress(*WRONG_SHAPE):
            last = read_verdict(leases.annotation(self._election.lease, settings.verdict_annotation))
            if self.karmada:
                self.karmada.addresses = [*map(ip_address, last["karmada"]["addresses"])] or self.karmada.addresses
        census = Census(settings, self._client, self._store)
        census.start()
        alarms = ClusterAlarms(settings, self._namespace, self._events, last)
        paths = PathWatch(settings.timing, self._events, last, now) if settings.path_port else None
        return _Term(census, alarms, paths, self._election.standbys, now)

    def _stand_down(self) -> None:
        term, self._term, self.verdict, self.paths = self._term, None, None, None
        if term:
            term.is_current = False
            term.census.stop()

    def _publish_blindness(self, term: _Term, error: str, now: float) -> None:
        term.is_current = False
        self.verdict = verdict.judge(State.UNKNOWN for _ in term.census.members(now))
        if term.paths:
            self.paths = term.paths.as_last_seen(error)
        self._publish(term, self.verdict, error)

    def _name_standbys(self, term: _Term, members: Sequence[Member]) -> None:
        willing = {each.name for each in members if each.heard and each.heard.heartbeat.standby and not each.is_silent}
        willing.discard(self._node)
        staying = [node for node in term.standbys if node in willing]
        term.standbys = [*staying, *sorted(willing.difference(staying))][:STANDBYS]
        self._election.name_standbys(term.standbys)

    def _step_aside_if_out_of_reach(self, term: _Term) -> None:
        """Prometheus scrapes over the pod network, so it would never learn that the leader's own node is cut off."""
        findings = self.paths.findings if self.paths else ()
        blamed = {each.node for each in findings if not each.peer and each.kind is not Kind.NEVER_IN_TOUCH}
        others = [node for node in term.standbys if node not in blamed]
        is_rested = time.monotonic() - self._handed_over_at >= _SECONDS_BETWEEN_HANDOVERS
        if self._node in blamed and others and len(blamed) < MOST_LISTED and is_rested:
            self._handed_over_at = time.monotonic()
            self._election.hand_over(others[0])

    def _publish(self, term: _Term, found: verdict.Verdict, error: str = "") -> None:
        published: Json = {
            "format": VERDICT_FORMAT,
            "time": timestamp(),
            "validSeconds": round(self._settings.period_seconds + _GRACE_SECONDS),
            "type": self._settings.condition_type,
            **found.condition(),
            "nodes": found.nodes,
            **{state.value: found.counts[state] for state in (State.FAILING, State.DEGRADED, State.UNKNOWN)},
            "error": error or None,
            "failed": term.alarms.failed,
            "onlyCoreDnsNode": term.alarms.only_node or None,
            "paths": self.paths.as_json() if self.paths else None,
        }
        if self.karmada:
            published["karmada"] = {"addresses": self.karmada.addresses, "error": self.karmada.trouble.error or None}
        self._election.publish(self._settings.verdict_annotation, json.dumps(published))


def read_verdict(text: str) -> Json:
    """A published verdict, or nothing if the text is not one that this release understands."""
    try:
        found = json.loads(text)
    except WRONG_SHAPE:
        return {}
    return found if isinstance(found, dict) and found.get("format") == VERDICT_FORMAT else {}
