"""An API server as we use it: plain JSON in and out, short deadlines and printable errors."""

import datetime
import json
import threading
import time
import urllib.parse
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Literal, Self

from eyewall.changes.facts import Json
from eyewall.cluster import errors, list_stream

if TYPE_CHECKING:
    from eyewall.cluster.session import Answer, Session

PAGE_SIZE = 250
CONNECTIONS = 8
# The pauses before each repeat of a request that a busy or failing server turned down. It may ask for longer ones.
RETRY_SECONDS = (0.1, 0.5, 1.0, 2.0)
_LONGEST_PAUSE_SECONDS = 8

_ERRORS = {403: errors.ForbiddenError, 404: errors.NotFoundError, 409: errors.ConflictError}
_PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "json": "application/json-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "apply": "application/apply-patch+yaml",
}


def path_of(api_version: str, kind: str, namespace: str | None = None, name: str | None = None) -> str:
    """The path of an object or, without `name`, of its collection."""
    plural = kind.lower()
    if plural != "endpoints":
        takes_ies = plural.endswith("y") and not plural.endswith("ay")
        plural = plural[:-1] + "ies" if takes_ies else plural + ("es" if plural.endswith("s") else "s")
    parts = ["apis" if "/" in api_version else "api", api_version]
    if namespace:
        parts += ["namespaces", namespace]
    parts.append(plural)
    if name:
        parts.append(urllib.parse.quote(name, safe=":"))
    return "/" + "/".join(parts)


def connect(kubeconfig: str | None, context: str | None, *, timeout: float = 15, ambient: bool = False) -> "Client":
    """Prepare a client from a kubeconfig's path or text. Nothing is sent yet, but a credential plugin runs.

    With `ambient`, naming no cluster means the one that kubectl points at.
    """
    # The Kubernetes library is slow to load, and a component that stands alone reads no cluster.
    from eyewall.cluster.kubeconfig import load
    from eyewall.cluster.session import Session

    first = Session(load(kubeconfig, context, ambient=ambient), CONNECTIONS)
    # By name, since the kubeconfig's current context may have changed by the time of a renewal.
    return Client(first, lambda: Session(load(kubeconfig, first.access.context), CONNECTIONS), timeout=timeout)


class Client:
    """One API server. Threads may share it. Keyword arguments become the query, as in `labelSelector="a=b"`."""

    def __init__(self, session: "Session", renew: Callable[[], "Session"], *, timeout: float) -> None:
        self.context, self.server = session.access.context, session.access.server
        self._renew, self._timeout = renew, timeout
        self._renewing = threading.Lock()
        self._session = session

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get(self, path: str, **query: str) -> Json:
        return self.request("GET", path, query=query)

    def find(self, path: str, *, metadata_only: bool = False) -> Json | None:
        """The object, or None if it does not exist."""
        try:
            return self.request("GET", path, headers=_accept("PartialObjectMetadata") if metadata_only else None)
        except errors.NotFoundError:
            return None

    def items(self, path: str, *, metadata_only: bool = False, **query: str) -> Iterator[Json]:
        """A collection's objects, a page at a time, so that a large cluster costs little memory."""
        if query.get("resourceVersion") == "0":
            # The cache gives no pages.
            yield from self.cached(path, metadata_only=metadata_only, **query)[0]
            return
        headers = _accept("PartialObjectMetadataList") if metadata_only else None
        query["limit"] = str(PAGE_SIZE)
        while True:
            page = self.request("GET", path, query=query, headers=headers)
            yield from page.get("items") or []
            query["continue"] = page.get("metadata", {}).get("continue", "")
            if not query["continue"]:
                return

    def find_dated(self, path: str) -> tuple[Json | None, datetime.datetime | None]:
        """As `find`, with the time on the server's clock."""
        answer = self._exchange("GET", path, None, {}, {})
        return None if answer.status == 404 else self._parsed("GET", path, answer), answer.date

    def cached(
        self, path: str, *, metadata_only: bool = False, **query: str
    ) -> tuple[Iterator[Json], datetime.datetime | None]:
        """A collection from the server's cache, which may lag, and the time on the server's clock.

        It takes one request whatever its size, and only one object is in memory at a time.
        """
        headers = _accept("PartialObjectMetadataList") if metadata_only else {}
        answer = self._exchange("GET", path, None, query | {"resourceVersion": "0"}, headers, stream=True)
        if answer.chunks is None:
            return iter(self._parsed("GET", path, answer).get("items") or ()), answer.date
        return self._items_in(answer.chunks), answer.date

    def _items_in(self, chunks: Iterator[bytes]) -> Iterator[Json]:
        try:
            yield from list_stream.items_in(chunks)
        except ValueError:
            raise self._not_kubernetes(200) from None

    def patch(
        self, path: str, body: object, style: Literal["merge", "json", "strategic", "apply"] = "merge", **query: str
    ) -> Json:
        return self.request("PATCH", path, body, query=query, headers={"Content-Type": _PATCH_TYPES[style]})

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Json:
        return self._parsed(method, path, self._exchange(method, path, body, query or {}, headers or {}))

    def _exchange(
        self,
        method: str,
        path: str,
        body: object,
        query: Mapping[str, str],
        headers: Mapping[str, str],
        *,
        stream: bool = False,
    ) -> "Answer":
        url = self.server + path + (f"?{urllib.parse.urlencode(query)}" if query else "")
        changes_nothing = method == "GET" or "dryRun" in query
        for pause in (*RETRY_SECONDS, None):
            answer = self._send(method, url, headers, body, stream=stream)
            # A 429 comes before the server does anything. After a 5xx, a write may have happened.
            if pause is None or not (answer.status == 429 or (answer.status >= 500 and changes_nothing)):
                break
            time.sleep(min(max(pause, answer.retry_after), _LONGEST_PAUSE_SECONDS))
        return answer

    def _parsed(self, method: str, path: str, sent: "Answer") -> Json:
        status = sent.status
        try:
            answer = json.loads(sent.content)
        except ValueError:
            answer = None
        if status < 300 and isinstance(answer, dict):
            return answer
        if status < 300:
            raise self._not_kubernetes(status)
        access = self._session.access
        if access.unsupported_login and (status == 401 or (status == 403 and not access.token)):
            raise errors.UnsupportedError(
                f"context {self.context!r} logs in with {access.unsupported_login}, which Eyewall cannot do itself."
            )
        if status == 401:
            raise errors.UnauthorizedError(
                401, f"{self.server} does not accept the credentials of context {self.context!r}."
            )
        detail = answer.get("message") if isinstance(answer, dict) else None
        message = detail or f"{self.server} answered {method} {path} with status {status}."
        raise _ERRORS.get(status, errors.ApiError)(status, message)

    def _not_kubernetes(self, status: int) -> errors.ApiError:
        return errors.ApiError(status, f"{self.server} does not answer like a Kubernetes API server.")

    def _send(self, method: str, url: str, headers: Mapping[str, str], body: object, *, stream: bool) -> "Answer":
        session = self._renewed(self._session) if self._session.has_expired else self._session
        answer = session.send(method, url, headers, body, self._timeout, stream=stream)
        if answer.status == 401:
            # A token can run out early, or without having said when.
            return self._renewed(session).send(method, url, headers, body, self._timeout, stream=stream)
        return answer

    def _renewed(self, stale: "Session") -> "Session":
        """Read the kubeconfig, and run its plugin, again: once, however many threads were refused together."""
        with self._renewing:
            if self._session is stale:
                fresh = self._renew()
                if fresh.access.server != self.server:
                    raise errors.KubeconfigError(
                        f"context {self.context!r} now names another server than {self.server}."
                    )
                self._session = fresh
            return self._session


def _accept(kind: str) -> dict[str, str]:
    return {"Accept": f"application/json;as={kind};g=meta.k8s.io;v=v1"}
