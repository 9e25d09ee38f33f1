"""Leader election on one Lease, which also carries the leader's verdict.

The leader renews it every few seconds. Only a few standbys watch it, and the other followers look now and then.
"""

import contextlib
import json
import math
import threading
import time
from collections.abc import Callable, Sequence

from eyewall.monitors.dns import leases
from eyewall.monitors.runtime import fields
from eyewall.monitors.runtime.failures import WRONG_SHAPE
from eyewall.monitors.runtime.kube import ApiError, Client, Json, unlogged
from eyewall.monitors.runtime.mirror import Mirror, written_at
from eyewall.monitors.runtime.process import log, timestamp

LEASE_SECONDS = 15
# The leader stands down well before another may take over.
RENEW_DEADLINE_SECONDS = 10
RENEW_SECONDS = 2
STANDBYS = 3
_RETRY_SECONDS = 5
_TICK_SECONDS = 0.5
# Names the holder, if that reads heartbeats. A leader that does not would take every newer detector for silent.
_HOLDER_ANNOTATION = "eyewall.io/dns-leader"
_STANDBYS_ANNOTATION = "eyewall.io/dns-standbys"


class Election:
    def __init__(self, client: Client, namespace: str, name: str, identity: str, clock: Callable[[], float]) -> None:
        self.lease: Json = {}
        self.uid = ""
        # Those whom the leader has named. They watch the Lease, and so does every follower while some are missing.
        self.standbys: list[str] = []
        self._client = client
        self._folder = leases.path_in(namespace)
        self._name = name
        self._identity = identity
        self._clock = clock
        self._lock = threading.Lock()
        self._renewed_at = self._changed_at = self._stepped_at = -math.inf
        self._holder = ""
        self._annotations: dict[str, str] = {}
        self._is_outdated = self._looks_abandoned = self._resigned = False
        self._must_read = True
        self._watch: Mirror[Json] | None = None
        self._watched: Json | None = None

    @property
    def leading(self) -> bool:
        return self._clock() - self._renewed_at < RENEW_DEADLINE_SECONDS

    @property
    def standing_by(self) -> bool:
        if self.leading or self._resigned or not self.lease:
            return False
        is_needed = len(set(self.standbys) - {self._holder}) < STANDBYS or self._looks_abandoned
        return is_needed or self._identity in self.standbys

    def run(self) -> None:
        was_leading = False
        while True:
            self.tick()
            if self.leading != was_leading:
                was_leading = not was_leading
                log("DNS_LEADER_ELECTED" if was_leading else "DNS_LEADER_LOST", node=self._identity)
            time.sleep(_TICK_SECONDS)

    def tick(self) -> None:
        """Makes a request only to lead, or when the Lease seems to be free."""
        self._follow_watch()
        waited = self._clock() - self._stepped_at
        if self._holder == self._identity:
            is_due = waited >= RENEW_SECONDS - _TICK_SECONDS / 2
        elif self._is_free(trusting_age=self.standing_by):
            is_due = waited >= _RETRY_SECONDS or self._changed_at > self._stepped_at
        else:
            is_due = False
        if is_due:
            self.step()

    def step(self) -> None:
        """Renews the Lease, or reads it and takes it if it is free."""
        with self._lock, contextlib.suppress(ApiError), self._client.reading("the election's Lease"):
            try:
                self._step()
            finally:
                self._stepped_at = self._clock()

    def look(self) -> None:
        """A follower's turn to see whether it is needed."""
        if not self.leading and not self.standing_by:
            self.step()

    def publish(self, key: str, text: str) -> None:
        """Goes out with the next renewal. A deposed leader's write conflicts, so it cannot undo its successor's."""
        self._annotations = self._annotations | {key: text}

    def name_standbys(self, nodes: Sequence[str]) -> None:
        self.publish(_STANDBYS_ANNOTATION, json.dumps(nodes))

    def hand_over(self, successor: str) -> None:
        with self._lock:
            self._give_up(successor)

    def resign(self) -> None:
        """Spares the others the wait for the Lease to expire."""
        with self._lock:
            self._resigned = True
            self._give_up("")

    def _give_up(self, successor: str) -> None:
        with contextlib.suppress(ApiError), self._client.reading("the election's Lease"):
            if self.leading:
                self._renewed_at = -math.inf
                self._write(self.lease["spec"], successor)

    def _step(self) -> None:
        if self._resigned:
            return
        if self._must_read or self._holder != self._identity:
            self._read()
        spec = self.lease.get("spec") or {}
        if self._holder != self._identity:
            if not self._is_free(trusting_age=True):
                return
            spec = {"acquireTime": timestamp(micro=True), "leaseTransitions": spec.get("leaseTransitions", -1) + 1}
        started = self._clock()
        self._write(spec, self._identity)
        self._renewed_at = started

    def _is_free(self, *, trusting_age: bool) -> bool:
        """Only this node's clock is trusted: the Lease has expired if it has not been seen to change for so long."""
        has_expired = trusting_age and self._clock() - self._changed_at >= LEASE_SECONDS
        return not self._holder or self._is_outdated or has_expired

    def _follow_watch(self) -> None:
        if self._watch and not self.standing_by:
            self._watch.stop()
            self._watch = None
        elif self.standing_by and not self._watch:
            selector = f"metadata.name={self._name}"
            self._watch = Mirror(self._client, self._folder, lambda lease, *_: lease, fieldSelector=selector)
            self._watch.start()
        if self._watch and (lease := self._watch.digests.get(self._name)) and lease is not self._watched:
            self._watched = lease
            with self._lock, contextlib.suppress(ApiError), self._client.reading("the watched Lease"):
                # The cache may lag, so whoever acts on this reads the Lease first.
                self._must_read = True
                self._see(lease)

    def _read(self) -> None:
        try:
            with unlogged(404):
                lease = self._client.get(f"{self._folder}/{self._name}")
        except ApiError as error:
            if error.status != 404:
                raise
            # A PUT creates it.
            lease = {"metadata": {"name": self._name}}
        self._see(lease)

    def _see(self, lease: Json) -> None:
        holder = fields.text((lease.get("spec") or {}).get("holderIdentity"))
        self._is_outdated = leases.annotation(lease, _HOLDER_ANNOTATION) != holder
        # Its age only makes a follower watch. What decides is what the follower then sees.
        self._looks_abandoned = time.monotonic() - written_at(lease, self._client) > LEASE_SECONDS
        self.uid = fields.text(lease["metadata"].get("uid"))
        self.standbys = _names_in(leases.annotation(lease, _STANDBYS_ANNOTATION))
        if lease.get("spec") != self.lease.get("spec"):
            self._changed_at = self._clock()
        if holder != self._identity:
            self._renewed_at, self._annotations = -math.inf, {}
        self.lease, self._holder = lease, holder

    def _write(self, spec: Json, holder: str) -> None:
        metadata = self.lease["metadata"]
        annotations = (metadata.get("annotations") or {}) | self._annotations | {_HOLDER_ANNOTATION: holder}
        renewal = {"holderIdentity": holder, "leaseDurationSeconds": LEASE_SECONDS, "renewTime": timestamp(micro=True)}
        self._must_read = True
        # A conflict means that another has been quicker.
        with unlogged(409):
            lease = self._client.replace(
                f"{self._folder}/{self._name}",
                {"metadata": metadata | {"annotations": annotations}, "spec": spec | renewal},
            )
        self._see(lease)
        if self._holder != holder:
            raise ValueError("the Lease has another holder than was written")
        self._must_read = False


def _names_in(text: str) -> list[str]:
    try:
        return [fields.name(node) for node in json.loads(text)[:STANDBYS]]
    except WRONG_SHAPE:
        return []
