"""What the leader knows of every node: a few facts each, from one list and then a watch of Nodes and of Leases."""

import time
from typing import NamedTuple

from eyewall.monitors.dns import leases, verdict
from eyewall.monitors.dns.health import Health, State
from eyewall.monitors.dns.heartbeat import Heartbeat
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.runtime.kube import MANAGER, Client, Json
from eyewall.monitors.runtime.mirror import Mirror, written_at

# In an outage of thousands of nodes, further reports are cut short, so that the leader's memory stays bounded.
_DETAILS_KEPT = 4000


class NodeFacts(NamedTuple):
    ready: bool
    cordoned: bool
    # The Node's condition and when it was written. For a detector with no heartbeat Lease, that is its sign of life.
    state: State
    heard_at: float
    # Tells one write of the condition from the next. Its time is never read.
    mark: int


class Heard(NamedTuple):
    heartbeat: Heartbeat
    heard_at: float
    mark: int


class Member(NamedTuple):
    """A Ready node."""

    name: str
    state: State
    cordoned: bool
    heard: Heard | None
    is_silent: bool


class Census:
    def __init__(self, settings: Settings, client: Client, store: leases.Leases) -> None:
        self._settings = settings
        self._client = client
        self._details = 0
        self.nodes = Mirror(client, "/api/v1/nodes", self._node, labelSelector=settings.node_selector)
        self.heartbeats = Mirror(
            client,
            store.path,
            self._heartbeat,
            settings.heartbeat_prefix,
            labelSelector=store.selector(leases.HEARTBEAT),
        )
        self.rosters = Mirror(client, store.path, _roster, labelSelector=store.selector(leases.ROSTER))
        self._mirrors = (self.nodes, self.heartbeats, self.rosters)

    def start(self) -> None:
        for mirror in self._mirrors:
            mirror.start()

    def stop(self) -> None:
        for mirror in self._mirrors:
            mirror.stop()

    @property
    def is_complete(self) -> bool:
        return all(mirror.listed.is_set() for mirror in self._mirrors)

    @property
    def error(self) -> str:
        return next((mirror.error for mirror in self._mirrors if mirror.error), "")

    def members(self, now: float) -> list[Member]:
        oldest = now - self._settings.silent_after_seconds(len(self.nodes.digests))
        # Counted afresh, since heartbeats may have been deleted.
        self._details = sum(map(_details_in, list(self.heartbeats.digests.values())))
        nodes = self.nodes.digests.copy()
        return [self._member(name, facts, oldest) for name, facts in nodes.items() if facts.ready]

    def _member(self, name: str, facts: NodeFacts, oldest: float) -> Member:
        heard = self.heartbeats.digests.get(name)
        is_silent = not heard or heard.heard_at < oldest
        state = heard.heartbeat.dns if heard and not is_silent else State.UNKNOWN
        # A detector that has just started, or one that writes no heartbeat, speaks through the condition.
        has_followed = not heard or ((is_silent or heard.heartbeat.stopping) and facts.heard_at > heard.heard_at)
        if has_followed and facts.heard_at >= oldest:
            state = facts.state
        return Member(name, state, facts.cordoned, heard, is_silent)

    def _node(self, node: Json, before: NodeFacts | None, is_news: bool) -> NodeFacts:
        condition = verdict.find_condition(node, self._settings.condition_type)
        mark = hash(str(condition.get("lastHeartbeatTime")))
        return NodeFacts(
            ready=verdict.find_condition(node, "Ready").get("status") == "True",
            cordoned=bool((node.get("spec") or {}).get("unschedulable") or node["metadata"].get("deletionTimestamp")),
            state=Health.from_condition(condition).state,
            heard_at=self._heard_at(node, before, mark, is_news and before is not None, MANAGER),
            mark=mark,
        )

    def _heartbeat(self, lease: Json, before: Heard | None, is_news: bool) -> Heard:
        heartbeat = Heartbeat.parse(leases.annotation(lease, self._settings.heartbeat_annotation))
        mark = hash(str((lease.get("spec") or {}).get("renewTime")))
        if heartbeat.paths and self._details - _details_in(before) >= _DETAILS_KEPT:
            heartbeat = heartbeat._replace(paths=heartbeat.paths.cut_short())
        heard = Heard(heartbeat, self._heard_at(lease, before, mark, is_news, None), mark)
        self._details += _details_in(heard) - _details_in(before)
        return heard

    def _heard_at(
        self, found: Json, before: NodeFacts | Heard | None, mark: int, is_news: bool, manager: str | None
    ) -> float:
        """What counts is that the stamp changes, and when we see that. Others' edits are no sign of life."""
        if before and before.mark == mark:
            return before.heard_at
        return time.monotonic() if is_news else written_at(found, self._client, manager)


def _details_in(heard: Heard | None) -> int:
    report = heard.heartbeat.paths if heard else None
    return len(report.losses) + len(report.hears) if report else 0


def _roster(lease: Json, _before: int | None, _is_news: bool) -> int:
    return hash(leases.annotation(lease, leases.ROSTER_ANNOTATION))
