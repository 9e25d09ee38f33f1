"""An API server in memory, behind the monitors' real client. Its clock is decades away from this machine's."""

import email.utils
import json
import time
import types
import urllib.parse

from eyewall.monitors.runtime.connections import Answer, Connections
from eyewall.monitors.runtime.kube import MANAGER, Address, ApiError, Client
from eyewall.monitors.runtime.process import timestamp

NODES = "/api/v1/nodes"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
SERVICES = "/api/v1/namespaces/kube-system/services"
SLICES = "/apis/discovery.k8s.io/v1/namespaces/kube-system/endpointslices"


class MemoryApi:
    """A watch gives the events so far and ends, so a test calls `Mirror.follow` again for more."""

    def __init__(self):
        self.folders = {folder: {} for folder in (NODES, LEASES, SERVICES, SLICES)}
        self.events = []
        # The time, user, method, path and query of each, without watches.
        self.requests = []
        # Users that reach no API server.
        self.down = set()
        # Gets the user, method and path, and may return a status to refuse with.
        self.refuse = lambda user, method, path: None
        # Gets the user and a document that is about to be sent, and returns the one to send.
        self.distort = lambda user, document: document
        self._history = []

    def client(self, user):
        client = Client([Address("127.0.0.1", 1)], None, str)
        client._connections = _Connections(self, user)
        return client

    def store(self, folder, found, manager="someone"):
        metadata = found["metadata"]
        old = self.folders[folder].get(metadata["name"], {}).get("metadata", {})
        others = [entry for entry in old.get("managedFields", ()) if entry["manager"] != manager]
        metadata |= {
            "uid": old.get("uid") or f"uid-{len(self._history)}",
            "resourceVersion": str(len(self._history) + 1),
            "managedFields": [*others, {"manager": manager, "time": timestamp(_now())}],
        }
        self.folders[folder][metadata["name"]] = found
        self._history.append((folder, "MODIFIED", found))
        return found

    def edit(self, folder, name, change, manager="someone"):
        found = json.loads(json.dumps(self.folders[folder][name]))
        change(found)
        return self.store(folder, found, manager)

    def remove(self, folder, name):
        found = self.folders[folder].pop(name)
        gone = found | {"metadata": found["metadata"] | {"resourceVersion": str(len(self._history) + 1)}}
        self._history.append((folder, "DELETED", gone))
        return gone

    def set_condition(self, node, condition, manager="someone"):
        def change(found):
            others = [each for each in found["status"]["conditions"] if each["type"] != condition["type"]]
            found["status"]["conditions"] = [*others, condition]

        return self.edit(NODES, node, change, manager)

    def answer(self, user, method, target, payload):
        path, _, text = target.partition("?")
        query = dict(urllib.parse.parse_qsl(text))
        if "watch" not in query:
            self.requests.append((time.monotonic(), user, method, path, query))
        if user in self.down:
            raise ApiError(0, "no answer from the API server")
        if status := self.refuse(user, "WATCH" if "watch" in query else method, path):
            return status, [{"message": "refused"}]
        if path in self.folders:
            return 200, [self.distort(user, each) for each in self._collection(path, query)]
        status, document = self._object(method, path, json.loads(payload or "null"))
        return status, [self.distort(user, document)]

    def _collection(self, folder, query):
        if "watch" not in query:
            found = [each for each in self.folders[folder].values() if _matches(each, query)]
            return [{"metadata": {"resourceVersion": str(len(self._history))}, "items": found}]
        version = query.get("resourceVersion", "")
        later = self._history[int(version) if version.isdecimal() else 0 :]
        events = [{"type": kind, "object": each} for at, kind, each in later if at == folder and _matches(each, query)]
        return [*events, {"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": str(len(self._history))}}}]

    def _object(self, method, path, body):
        if path.endswith("/events"):
            self.events.append((body["involvedObject"]["name"], body["reason"], body["message"]))
            return 201, body
        folder, _, name = path.removesuffix("/status").rpartition("/")
        old = self.folders.get(folder, {}).get(name)
        if method == "PUT":
            if type(body["spec"].get("leaseTransitions", 0)) is not int:
                return 400, {"message": "not a Lease"}
            if body["metadata"].get("resourceVersion") != (old or {"metadata": {}})["metadata"].get("resourceVersion"):
                return 409, {"message": "conflict"}
            return 200, self.store(folder, body | {"metadata": body["metadata"] | {"name": name}}, MANAGER)
        if method == "PATCH" and folder == LEASES:
            return 200, self.store(folder, body, MANAGER)
        if not old:
            return 404, {"message": "not found"}
        if method == "PATCH":
            return 200, self.set_condition(name, body["status"]["conditions"][0], MANAGER)
        return 200, self.remove(folder, name) if method == "DELETE" else old


class _Connections(Connections):
    def __init__(self, api, user):
        super().__init__([Address("127.0.0.1", 1)], None)
        self._api, self._user = api, user

    def send(self, request, deadline):
        status, documents = self._api.answer(self._user, *request[:3])
        text = "\n".join(map(json.dumps, documents)).encode()
        date = email.utils.formatdate(_now(), usegmt=True)
        response = types.SimpleNamespace(status=status, text=text, getheader=lambda *_: date)
        return Answer(None, types.SimpleNamespace(deadline=0, setsockopt=lambda *_: None), response)

    def body(self, answer):
        yield answer.response.text


def _now():
    return time.monotonic() + 86400


def _matches(found, query):
    metadata = found["metadata"]
    have = {f"{key}={value}" for key, value in metadata.get("labels", {}).items()} | {
        f"metadata.name={metadata['name']}"
    }
    return {query.get("labelSelector"), query.get("fieldSelector")} - {None} <= have
