"""The Leases that the detectors make: a heartbeat for each node, and a roster for each group of nodes."""

from collections.abc import Callable, Mapping

from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.paths.groups import Roster
from eyewall.monitors.runtime import fields
from eyewall.monitors.runtime.kube import ApiError, Client, Json, unlogged

HEARTBEAT, ROSTER = "heartbeat", "roster"
ROSTER_ANNOTATION = "eyewall.io/dns-peers"
_API_VERSION = "coordination.k8s.io/v1"


def path_in(namespace: str) -> str:
    return f"/apis/{_API_VERSION}/namespaces/{namespace}/leases"


def annotation(lease: Json, key: str) -> str:
    return fields.text((lease["metadata"].get("annotations") or {}).get(key))


class Leases:
    """`owner_uid` is that of the election's Lease. It owns the others, so they are deleted with the detector."""

    def __init__(self, client: Client, settings: Settings, namespace: str, owner_uid: Callable[[], str]) -> None:
        self.path = path_in(namespace)
        self.owner_uid = owner_uid
        self._client = client
        self._settings = settings

    def selector(self, kind: str) -> str:
        return f"{self._settings.lease_label}={kind}"

    def find(self, name: str) -> Json | None:
        """From the API server's cache. One that is out of date leads only to probes that the leader disregards."""
        try:
            with unlogged(404):
                return self._client.get(f"{self.path}/{name}", resourceVersion="0")
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def roster(self, group: int) -> Roster | None:
        lease = self.find(f"{self._settings.roster_prefix}{group}")
        with self._client.reading("a roster"):
            return Roster.parse(annotation(lease, ROSTER_ANNOTATION)) if lease else None

    def apply(self, name: str, kind: str, annotations: Mapping[str, str], spec: Json) -> None:
        owner = {"apiVersion": _API_VERSION, "kind": "Lease", "name": self._settings.lease, "uid": self.owner_uid()}
        metadata = {
            "name": name,
            "labels": {self._settings.lease_label: kind},
            "annotations": annotations,
            "ownerReferences": [owner] if owner["uid"] else [],
        }
        lease = {"apiVersion": _API_VERSION, "kind": "Lease", "metadata": metadata, "spec": spec}
        self._client.patch(f"{self.path}/{name}", lease, "apply", fieldManager="dns-detector", force="true")

    def delete(self, name: str) -> None:
        try:
            self._client.delete(f"{self.path}/{name}")
        except ApiError as error:
            if error.status != 404:
                raise
