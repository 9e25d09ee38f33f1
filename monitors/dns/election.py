"""Leader election on one Lease, which also carries the leader's verdict."""

import contextlib
import math
import threading
import time
from collections.abc import Callable

from eyewall.monitors.runtime.kube import ApiError, Client, Json
from eyewall.monitors.runtime.process import log, timestamp

LEASE_SECONDS = 15
# The leader stands down well before another may take over.
RENEW_DEADLINE_SECONDS = 10
RENEW_SECONDS = 2
# Every node is a follower, so they look less often.
FOLLOW_SECONDS = 5


class Election:
    def __init__(
        self,
        client: Client,
        namespace: str,
        name: str,
        identity: str,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        # Written with the next renewal. A deposed leader's write conflicts, so it cannot overwrite its successor's.
        self.annotations: dict[str, str] = {}
        self.lease: Json = {}
        self._client = client
        self._path = f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases/{name}"
        self._name = name
        self._identity = identity
        self._clock = clock
        self._lock = threading.Lock()
        self._renewed_at = self._changed_at = -math.inf
        self._must_read = True
        self._resigned = False

    @property
    def leading(self) -> bool:
        return self._clock() - self._renewed_at < RENEW_DEADLINE_SECONDS

    def run(self) -> None:
        was_leading = False
        while True:
            self.step()
            if self.leading != was_leading:
                was_leading = not was_leading
                log("DNS_LEADER_ELECTED" if was_leading else "DNS_LEADER_LOST", node=self._identity)
            time.sleep(RENEW_SECONDS if was_leading else FOLLOW_SECONDS)

    def step(self) -> None:
        """Renew the lease, or take it if it is free."""
        with self._lock, contextlib.suppress(ApiError):
            if self._resigned:
                return
            if self._must_read:
                self._read()
            spec = self.lease.get("spec") or {}
            holder = spec.get("holderIdentity")
            if holder != self._identity:
                self._renewed_at, self.annotations = -math.inf, {}
                # Only this node's clock is trusted: the lease has expired if it has not changed for so long.
                if holder and self._clock() - self._changed_at < spec.get("leaseDurationSeconds", LEASE_SECONDS):
                    return
                transitions = spec.get("leaseTransitions", -1) + 1
                spec = {"acquireTime": timestamp(micro=True), "leaseTransitions": transitions}
            started = self._clock()
            self._write(spec | {"holderIdentity": self._identity})
            self._renewed_at = started

    def resign(self) -> None:
        """Spare the others the wait for the lease to expire."""
        with self._lock, contextlib.suppress(ApiError):
            self._resigned = True
            if self.leading:
                self._renewed_at = -math.inf
                self._write(self.lease["spec"] | {"holderIdentity": ""})

    def _read(self) -> None:
        try:
            lease = self._client.get(self._path)
        except ApiError as error:
            if error.status != 404:
                raise
            # A PUT creates it, and unlike a POST can be allowed for one name only.
            lease = {"metadata": {"name": self._name}}
        if lease.get("spec") != self.lease.get("spec"):
            self._changed_at = self._clock()
        self.lease = lease

    def _write(self, spec: Json) -> None:
        metadata = self.lease["metadata"]
        self._must_read = True
        self.lease = self._client.replace(
            self._path,
            {
                "metadata": metadata | {"annotations": metadata.get("annotations", {}) | self.annotations},
                "spec": spec | {"leaseDurationSeconds": LEASE_SECONDS, "renewTime": timestamp(micro=True)},
            },
        )
        self._must_read = False
