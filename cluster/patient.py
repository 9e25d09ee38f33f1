"""A client for long jobs, which sits out an API server that is restarting or busy."""

import concurrent.futures
import contextlib
import itertools
import time
from collections.abc import Callable, Collection, Iterable
from typing import Literal, TypeVar

from eyewall.changes.facts import Json, Node
from eyewall.cluster import errors
from eyewall.cluster.client import CONNECTIONS, Client, path_of
from eyewall.cluster.fact_finding import node_of

T = TypeVar("T")
Item = TypeVar("Item")

PAUSE_SECONDS = 1
# Up to this many objects are cheaper to ask for one by one than to find in a large cluster's list.
FEW = 64
_BUSY = (429, 502, 503, 504)
# A server that is starting can refuse good credentials, or fail, for a moment. Waiting longer does not mend those.
_MOST_REFUSALS = 10


class PatientClient:
    """Each request is repeated for up to `seconds`. After that it raises the last `ClusterError`."""

    def __init__(self, client: Client, seconds: float) -> None:
        self._client, self._seconds = client, seconds

    def for_at_most(self, seconds: float) -> "PatientClient":
        return PatientClient(self._client, min(seconds, self._seconds))

    def get(self, path: str) -> Json:
        return self.call(lambda client: client.get(path))

    def find(self, path: str, *, metadata_only: bool = False) -> Json | None:
        return self.call(lambda client: client.find(path, metadata_only=metadata_only))

    def items(self, path: str, **query: str) -> list[Json]:
        return self.call(lambda client: list(client.items(path, metadata_only=False, **query)))

    def patch(self, path: str, body: object, style: Literal["merge", "json"] = "merge", **query: str) -> Json:
        return self.call(lambda client: client.patch(path, body, style, **query))

    def create(self, manifest: Json) -> Json:
        """For an object with a name of our own. If it exists, the answer to an earlier try was lost."""
        metadata = manifest["metadata"]
        collection = path_of(manifest["apiVersion"], manifest["kind"], metadata.get("namespace"))
        try:
            return self.call(lambda client: client.request("POST", collection, manifest))
        except errors.ConflictError:
            return self.get(f"{collection}/{metadata['name']}")

    def delete(self, path: str) -> None:
        with contextlib.suppress(errors.NotFoundError):
            self.call(lambda client: client.request("DELETE", path, {"propagationPolicy": "Background"}))

    def nodes(self, names: Collection[str] | None = None) -> dict[str, Node]:
        """The named nodes that still exist, or all."""
        if names is not None and len(names) <= FEW:
            found = filter(None, for_each(lambda name: self.find(path_of("v1", "Node", None, name)), names))
            return {node.name: node for node in map(node_of, found)}
        every = self.call(lambda client: list(map(node_of, client.items(path_of("v1", "Node")))))
        wanted = None if names is None else set(names)
        return {node.name: node for node in every if wanted is None or node.name in wanted}

    def call(self, request: Callable[[Client], T]) -> T:
        deadline = time.monotonic() + self._seconds
        refusals = itertools.count(1)
        while True:
            try:
                return request(self._client)
            except errors.ClusterError as error:
                status = error.status if isinstance(error, errors.ApiError) else None
                may_pass = is_outage(error)
                if not may_pass and status in (None, 401, 500):
                    may_pass = next(refusals) < _MOST_REFUSALS
                if not may_pass or time.monotonic() >= deadline:
                    raise
            time.sleep(PAUSE_SECONDS)


def is_outage(error: errors.ClusterError) -> bool:
    return isinstance(error, errors.UnreachableError) or (isinstance(error, errors.ApiError) and error.status in _BUSY)


def pause_for(waiting: Collection[object]) -> None:
    """Between two looks at these. The more there are, the more a look costs."""
    time.sleep(min(1, 0.1 + len(waiting) // 4 / 10))


def for_each(request: Callable[[Item], T], items: Iterable[Item]) -> list[T]:
    """Several requests at once."""
    listed = list(items)
    if len(listed) < 2:
        return list(map(request, listed))
    with concurrent.futures.ThreadPoolExecutor(CONNECTIONS) as pool:
        return list(pool.map(request, listed))
