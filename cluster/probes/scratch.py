"""Objects that last no longer than this process, even if it is killed.

They all belong to a Job that starts no pod. We keep moving its deadline. Once we stop, Kubernetes deletes the Job,
and with it whatever it owns.
"""

import contextlib
import itertools
import secrets
import threading
import time
from collections.abc import Collection, Iterable

from eyewall.changes.details import ProbeSettings
from eyewall.changes.facts import Json, ObjectRef
from eyewall.cluster import errors, pod_states
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient, for_each, is_outage
from eyewall.cluster.probes import manifests
from eyewall.config import constants
from eyewall.config.names import selector_of

LEASE_SECONDS = 45
PODS = path_of("v1", "Pod", constants.NAMESPACE)
_ADMISSION_SECONDS = 10


class CannotProbeError(errors.ClusterError):
    """No probe can run, which says nothing about the network."""


class Scratch:
    def __init__(self, api: PatientClient, settings: ProbeSettings) -> None:
        self.api, self._settings = api, settings
        self.token = secrets.token_hex(4)
        self.labels = {constants.PROBE_LABEL: self.token}
        self._opened_at = ""
        self._numbers = itertools.count(1)
        self._made: set[ObjectRef] = set()
        self._owner: Json | None = None
        self._owner_since = 0.0
        self._lock = threading.RLock()
        self._closed = threading.Event()

    def opened_at(self) -> str:
        """By the API server's clock, as a `creationTimestamp`."""
        self._live_owner()
        return self._opened_at

    def create(self, manifest: Json) -> Json:
        metadata = manifest["metadata"] | self._metadata(manifest["metadata"].get("labels", {}))
        owner = self._live_owner()
        reference = {key: owner[key] for key in ("apiVersion", "kind")}
        metadata["ownerReferences"] = [reference | {key: owner["metadata"][key] for key in ("name", "uid")}]
        made = self._admitted(manifest | {"metadata": metadata})
        self._made.add(ObjectRef.of(made))
        return made

    def delete(self, made: Iterable[Json]) -> None:
        self._delete([ObjectRef.of(each) for each in made])

    def pods(self, names: Collection[str]) -> dict[str, Json]:
        if len(names) <= 2:
            found = list(filter(None, for_each(lambda name: self.api.find(f"{PODS}/{name}"), names)))
        else:
            found = self.api.items(PODS, labelSelector=selector_of(self.labels))
        # The items of a list do not say what they are.
        return {pod["metadata"]["name"]: {"apiVersion": "v1", "kind": "Pod", **pod} for pod in found}

    def renew(self) -> None:
        with self._lock:
            if self._owner:
                deadline = {"activeDeadlineSeconds": int(time.monotonic() - self._owner_since) + LEASE_SECONDS}
                try:
                    self.api.patch(path_of(*ObjectRef.of(self._owner)), {"spec": deadline})
                except errors.NotFoundError:
                    # It ran out during an outage. The next object gets a new one.
                    self._owner = None

    def close(self) -> None:
        self._closed.set()
        # What cannot be deleted now expires by itself.
        with self._lock, contextlib.suppress(errors.ClusterError):
            owner, self._owner = self._owner, None
            if owner:
                self._delete([*self._made, ObjectRef.of(owner)])

    def _admitted(self, manifest: Json) -> Json:
        """A webhook that hangs looks like an outage, except that the server answers everything else."""
        while True:
            try:
                return self.api.for_at_most(_ADMISSION_SECONDS).create(manifest)
            except errors.ClusterError as error:
                if not (is_outage(error) and self._sits_out_an_outage()):
                    raise CannotProbeError(f"the API server refuses a probe: {pod_states.brief(str(error))}") from None

    def _sits_out_an_outage(self) -> bool:
        try:
            self.api.for_at_most(0).get("/version")
        except errors.ClusterError:
            return bool(self.api.get("/version"))
        return False

    def _delete(self, refs: Collection[ObjectRef]) -> None:
        self._made.difference_update(refs)
        for_each(lambda ref: self.api.delete(path_of(*ref)), refs)

    def _metadata(self, labels: Json) -> Json:
        name = f"eyewall-probe-{self.token}-{next(self._numbers)}"
        return {"name": name, "namespace": constants.NAMESPACE, "labels": labels | self.labels}

    def _live_owner(self) -> Json:
        with self._lock:
            if self._owner:
                return self._owner
            spec = {
                "parallelism": 0,
                "activeDeadlineSeconds": LEASE_SECONDS,
                "ttlSecondsAfterFinished": 0,
                "template": {"spec": manifests.probe_spec(self._settings, {})},
            }
            self._owner_since = time.monotonic()
            job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": self._metadata({}), "spec": spec}
            self._owner = owner = self._admitted(job)
            if not self._opened_at:
                self._opened_at = owner["metadata"]["creationTimestamp"]
                threading.Thread(target=self._keep_alive, daemon=True).start()
        self._allow_traffic()
        return owner

    def _allow_traffic(self) -> None:
        for for_cilium in (True, False) if self._settings.uses_cilium else (False,):
            # Most clusters need none. In one that does, the probes then fail and say so.
            with contextlib.suppress(CannotProbeError):
                self.create(manifests.policy(self.labels, for_cilium=for_cilium))
                return

    def _keep_alive(self) -> None:
        while not self._closed.wait(LEASE_SECONDS / 4):
            with contextlib.suppress(errors.ClusterError):
                self.renew()
