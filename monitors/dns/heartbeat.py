"""A detector's sign of life. It is a small Lease, since every write to a Node is sent to all that watch Nodes."""

import contextlib
import json
import math
import threading
from collections.abc import Callable
from typing import NamedTuple, Self

from eyewall.monitors.dns import leases
from eyewall.monitors.dns.health import State
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.dns.trouble import Trouble
from eyewall.monitors.paths.report import PathReport
from eyewall.monitors.runtime.failures import WRONG_SHAPE
from eyewall.monitors.runtime.process import timestamp

FORMAT = 1
# The peers that have ever answered, kept for this node's next detector.
CONTACTS_ANNOTATION = "eyewall.io/dns-contacts"


class Heartbeat(NamedTuple):
    # What the Node's condition says. It is unknown, with an error, while that cannot be written.
    dns: State = State.UNKNOWN
    error: str = ""
    stopping: bool = False
    # Whether it watches the election, ready to take over.
    standby: bool = False
    paths: PathReport | None = None

    def as_text(self) -> str:
        paths = self.paths._asdict() if self.paths else None
        return json.dumps({"format": FORMAT, **self._asdict(), "paths": paths}, separators=(",", ":"))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Anything else than a heartbeat of this format says that nothing is known. The error's text is not kept."""
        with contextlib.suppress(*WRONG_SHAPE):
            found = json.loads(text)
            if found["format"] == FORMAT:
                paths = PathReport.parse(found["paths"]) if found["paths"] else None
                return cls(State(found["dns"]), "", found["stopping"] is True, found["standby"] is True, paths)
        return cls()


class HeartbeatWriter:
    def __init__(self, settings: Settings, store: leases.Leases, node: str, contacts: Callable[[], str]) -> None:
        self.trouble = Trouble("heartbeat")
        self._settings = settings
        self._store = store
        self._node = node
        self._contacts = contacts
        self._lock = threading.Lock()
        self._written: Heartbeat | None = None
        self._summary: object = None
        self._written_at = self._tried_at = -math.inf
        self._has_stopped = False

    def write(self, heartbeat: Heartbeat, now: float, looked_at: float) -> None:
        """Writes a change, or a heartbeat that is due. A detector that has not looked since the last goes stale."""
        paths = heartbeat.paths.summary if heartbeat.paths else None
        summary = (heartbeat.dns, bool(heartbeat.error), paths, self._store.owner_uid())
        volunteers = heartbeat.standby and not (self._written and self._written.standby)
        is_due = now - self._written_at >= self._settings.heartbeat_seconds and looked_at > self._written_at
        has_rested = now - self._tried_at >= self._settings.period_seconds / 2
        if has_rested and (is_due or volunteers or summary != self._summary):
            self._tried_at = now
            with self._lock:
                if not self._has_stopped and self._apply(heartbeat):
                    self._written, self._summary, self._written_at = heartbeat, summary, now

    def say_goodbye(self) -> None:
        """So that the silence which follows is not taken for a fault of the network."""
        with self._lock:
            self._has_stopped = True
            if self._written:
                self._apply(self._written._replace(stopping=True, standby=False))

    def _apply(self, heartbeat: Heartbeat) -> bool:
        settings = self._settings
        annotations = {settings.heartbeat_annotation: heartbeat.as_text(), CONTACTS_ANNOTATION: self._contacts()}
        spec = {
            "holderIdentity": self._node,
            "renewTime": timestamp(micro=True),
            "leaseDurationSeconds": math.ceil(settings.stale_threshold_seconds),
        }
        with self.trouble.attempt():
            self._store.apply(settings.heartbeat_prefix + self._node, leases.HEARTBEAT, annotations, spec)
        return not self.trouble.error
