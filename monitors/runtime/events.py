"""Kubernetes Events that outlast an API server outage."""

import secrets
from collections import deque

from eyewall.monitors.runtime.kube import ApiError, Client, Json, unlogged
from eyewall.monitors.runtime.process import log, timestamp

# The one namespace besides `default` that may hold the Events of a Node.
_HOME = "kube-system"
_MESSAGE_BYTES = 1024
_QUEUE_LENGTH = 200
# A fault on every node at once must not turn into a flood of writes.
_PER_FLUSH = 20
# Trying again would not help. An API server that has just started gives 401 and 403 until it has read its roles.
_REFUSALS = frozenset(range(300, 500)) - {401, 403, 429}


def node(name: str) -> Json:
    # The kubelet puts the name where the UID goes, and `kubectl describe node` looks for that.
    return {"apiVersion": "v1", "kind": "Node", "name": name, "uid": name}


def namespaced(kind: str, namespace: str, name: str, uid: str = "", api_version: str = "v1") -> Json:
    return {"apiVersion": api_version, "kind": kind, "namespace": namespace, "name": name, "uid": uid}


class Events:
    def __init__(self, client: Client, component: str, instance: str) -> None:
        self._client = client
        self._component = component
        self._instance = instance[:128]
        self._queue: deque[Json] = deque(maxlen=_QUEUE_LENGTH)

    def emit(self, subject: Json, reason: str, message: str, warning: bool = True) -> None:
        """Queues an Event for the next `flush`. When the queue is full the oldest goes."""
        now = timestamp()
        name = f"{subject['name'][:200].rstrip('.-')}.{secrets.token_hex(8)}"
        self._queue.append(
            {
                "metadata": {"namespace": subject.get("namespace", _HOME), "name": name},
                "involvedObject": subject,
                "type": "Warning" if warning else "Normal",
                "reason": reason,
                "action": "Check",
                "message": message.encode(errors="replace")[:_MESSAGE_BYTES].decode(errors="ignore"),
                "eventTime": timestamp(micro=True),
                "firstTimestamp": now,
                "lastTimestamp": now,
                "count": 1,
                "source": {"component": self._component},
                "reportingComponent": self._component,
                "reportingInstance": self._instance,
            }
        )

    def flush(self) -> None:
        """Sends what is queued, and keeps what the API server could not take just now."""
        for _ in range(_PER_FLUSH):
            try:
                event = self._queue.popleft()
            except IndexError:
                return
            try:
                with unlogged(*_REFUSALS):
                    self._client.create(f"/api/v1/namespaces/{event['metadata']['namespace']}/events", event)
            except ApiError as error:
                if error.status not in _REFUSALS:
                    self._queue.appendleft(event)
                    return
                # A conflict means that an earlier attempt arrived after all.
                if error.status != 409:
                    log("EVENT_DROPPED", reason=event["reason"], error=error)
