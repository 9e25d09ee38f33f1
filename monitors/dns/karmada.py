"""Sets the cluster's condition on its Cluster object in Karmada."""

import json
import math
import ssl
import time
from collections.abc import Mapping
from pathlib import Path

from eyewall.monitors.dns import verdict
from eyewall.monitors.dns.addresses import HostNames
from eyewall.monitors.dns.trouble import Trouble
from eyewall.monitors.runtime.kube import Address, ApiError, Client, Json
from eyewall.monitors.runtime.process import timestamp

# An unchanged condition is read back now and then, in case somebody has removed it.
RECHECK_SECONDS = 30
RESOLVE_SECONDS = 300
_TIMEOUT_SECONDS = 8


class Karmada:
    def __init__(self, directory: Path, cluster: str, names: HostNames) -> None:
        self.trouble = Trouble("karmada")
        # Where Karmada's host name last led. Each leader hands them to the next, so no report waits for the DNS.
        self.addresses: list[str] = []
        self._directory = directory
        self._cluster = cluster
        self._names = names
        self._sent: Mapping[str, str] = {}
        self._sent_at = self._resolved_at = -math.inf

    def sync(self, condition: Mapping[str, str]) -> None:
        if condition == self._sent and time.monotonic() - self._sent_at < RECHECK_SECONDS:
            return
        self._sent = {}
        with self.trouble.attempt():
            # Read each time: the kubelet replaces the files when the Secret changes.
            access = json.loads((self._directory / "access.json").read_text())
            if not self.addresses:
                self._resolve(access["host"])
            try:
                self._set(self._connect(access), access["path"], condition)
            finally:
                if not self._sent or time.monotonic() - self._resolved_at >= RESOLVE_SECONDS:
                    self._resolve(access["host"])

    def _resolve(self, host: str) -> None:
        self.addresses = self._names.resolve(host) or self.addresses
        self._resolved_at = time.monotonic()
        if not self.addresses:
            raise ApiError(0, f"{host} has never resolved; set monitors.dns.fallbackResolvers")

    def _connect(self, access: Json) -> Client:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if access["insecure"]:
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        elif access["authority"]:
            tls.load_verify_locations(cadata=access["authority"])
            tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        else:
            tls.load_default_certs()
        if (pair := self._directory / "client.pem").exists():
            tls.load_cert_chain(pair)
        addresses = [Address(address, access["port"], access["serverName"]) for address in self.addresses]
        return Client(addresses, tls, lambda: access["token"], _TIMEOUT_SECONDS)

    def _set(self, client: Client, prefix: str, condition: Mapping[str, str]) -> None:
        path = f"{prefix}/apis/cluster.karmada.io/v1alpha1/clusters/{self._cluster}"
        with client.reading("the Cluster"):
            updated = with_condition(client.get(path), condition)
        if updated:
            # The object's resourceVersion makes this fail rather than undo a change by Karmada's own controllers.
            client.replace(f"{path}/status", updated)
        self._sent, self._sent_at = condition, time.monotonic()


def with_condition(cluster: Json, condition: Mapping[str, str]) -> Json | None:
    """The Cluster as it should be written, or None if it is to be left alone."""
    old = verdict.find_condition(cluster, condition["type"])
    # As with Karmada's own detector, an unknown verdict leaves the last one standing, so that no Remedy flaps.
    if condition["status"] == "Unknown" or cluster["metadata"].get("deletionTimestamp"):
        return None
    if all(old.get(key) == value for key, value in condition.items()):
        return None
    since = old.get("lastTransitionTime") if old.get("status") == condition["status"] else None
    status = cluster.get("status") or {}
    others = [other for other in status.get("conditions") or () if other is not old]
    conditions = [*others, {**condition, "lastTransitionTime": since or timestamp()}]
    return cluster | {"status": status | {"conditions": conditions}}
