"""A digest of every object of one kind, kept current by one list and then a watch."""

import contextlib
import datetime
import math
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from eyewall.monitors.runtime import fields
from eyewall.monitors.runtime.kube import ApiError, Client, Json, unlogged

# Each new watch is a request, and a dead one is noticed by its silence.
_WATCH_SECONDS = 86400
_LONGEST_PAUSE_SECONDS = 30
# Stamps and the Date header are in whole seconds.
_FUTURE_SECONDS = 5
_EXPIRED = 410

Digest = TypeVar("Digest")


def written_at(found: Json, client: Client, manager: str | None = None) -> float:
    """When an object was last written, on our monotonic clock, from its age on the API server's.

    The writer's clock plays no part. A stamp that is missing or lies in the future counts as endlessly old.
    """
    stamps = [
        datetime.datetime.fromisoformat(entry["time"]).timestamp()
        for entry in found["metadata"].get("managedFields") or ()
        if entry.get("time") and manager in (None, entry.get("manager"))
    ]
    now = client.server_time()
    if not stamps or now is None or max(stamps) > now + _FUTURE_SECONDS:
        return -math.inf
    return time.monotonic() - max(0.0, now - max(stamps))


class Mirror(Generic[Digest]):
    """`digest` gets an object, its last digest, and whether the change has just happened or was found in a list.

    Digests go by the object's name, less `prefix`.
    """

    def __init__(
        self,
        client: Client,
        path: str,
        digest: Callable[[Json, Digest | None, bool], Digest],
        prefix: str = "",
        **selectors: str,
    ) -> None:
        self.digests: dict[str, Digest] = {}
        # Why the digests may be out of date. They are of no use before the first list has ended.
        self.error = ""
        self.listed = threading.Event()
        self._client = client
        self._path = path
        self._prefix = prefix
        self._selectors = selectors
        self._digest = digest
        self._version = ""
        self._stopped = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        # The watch ends only with its next event, and must not hold the memory until then.
        self.digests = {}

    def _run(self) -> None:
        pause = 1
        while not self._stopped.is_set():
            started = time.monotonic()
            self.follow()
            # A list is costly, so an API server that keeps failing gets ever more time.
            worked = time.monotonic() - started > _LONGEST_PAUSE_SECONDS and self._version
            pause = 1 if worked else min(2 * pause, _LONGEST_PAUSE_SECONDS)
            self._stopped.wait(pause)

    def follow(self) -> None:
        """Lists if there is no version to go on from, and watches until the watch ends."""
        try:
            with self._client.reading(self._path):
                if not self._version:
                    self._list()
                with unlogged(_EXPIRED):
                    self._watch()
        except ApiError as error:
            self.error = str(error)
            if error.status == _EXPIRED:
                self._version = ""

    def _list(self) -> None:
        gone = set(self.digests)
        with contextlib.closing(self._client.cached(self._path, **self._selectors)) as listing:
            try:
                while not self._stopped.is_set():
                    gone.discard(self._take(next(listing), is_news=False))
            except StopIteration as end:
                for name in gone:
                    self.digests.pop(name, None)
                self._version, self.error = end.value, ""
                self.listed.set()

    def _watch(self) -> None:
        query = self._selectors | {"timeoutSeconds": str(_WATCH_SECONDS)}
        if self._stopped.is_set():
            return
        events = self._client.watch(self._path, self._resumed, resourceVersion=self._version, **query)
        with contextlib.closing(events):
            for kind, found in events:
                if self._stopped.is_set():
                    return
                # If the event makes no sense, only a list can make up for it.
                self._version = ""
                if kind == "DELETED":
                    self.digests.pop(self._name_of(found), None)
                elif kind != "BOOKMARK":
                    self._take(found, is_news=True)
                self._version = str(found["metadata"]["resourceVersion"])

    def _resumed(self) -> None:
        self.error = ""

    def _take(self, found: Json, *, is_news: bool) -> str:
        name = self._name_of(found)
        self.digests[name] = self._digest(found, self.digests.get(name), is_news)
        return name

    def _name_of(self, found: Json) -> str:
        return fields.name(found["metadata"]["name"].removeprefix(self._prefix))
