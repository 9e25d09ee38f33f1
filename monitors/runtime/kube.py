"""A Kubernetes client small enough to travel in a ConfigMap."""

import contextlib
import email.utils
import json
import os
import ssl
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlencode

from eyewall.monitors.runtime.connections import Answer, Connections, Request
from eyewall.monitors.runtime.failures import WRONG_SHAPE, ApiError, FailureLog, unlogged
from eyewall.monitors.runtime.json_stream import JsonStream
from eyewall.monitors.runtime.transport import Address, TimedSocket

__all__ = ["Address", "ApiError", "Client", "Json", "unlogged"]

Json = dict[str, Any]

SERVICE_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount"
# The API server names a write's manager after its user agent.
MANAGER = "eyewall-monitor"
PAGE_SIZE = 500
RELEARN_SECONDS = 300
# A whole list comes in one answer, which for 5,000 Nodes is tens of megabytes.
_TIMEOUTS_PER_LIST = 20
# The API server sends a bookmark about once a minute, so a watch that is silent for longer is dead.
_WATCH_SILENCE_SECONDS = 150
_API_SERVER_SLICE = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes"
_PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "apply": "application/apply-patch+yaml",
}


class Client:
    """Every failure is an ApiError, and is logged once. Safe to share between threads."""

    def __init__(
        self, addresses: Sequence[Address], tls: ssl.SSLContext, token: Callable[[], str], timeout: float = 10
    ) -> None:
        self._connections = Connections(addresses, tls)
        self._failures = FailureLog()
        self._token = token
        self._timeout = timeout
        self._relearn_at = 0.0
        self._server_clock: tuple[float, float] | None = None

    @classmethod
    def in_cluster(cls, timeout: float = 10, also: Sequence[Address] = ()) -> Self:
        account = Path(os.environ.get("SERVICE_ACCOUNT_DIR", SERVICE_ACCOUNT_DIR))
        service = Address(os.environ["KUBERNETES_SERVICE_HOST"].strip("[]"), int(os.environ["KUBERNETES_SERVICE_PORT"]))
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.load_verify_locations(account / "ca.crt")
        # As for Kubernetes' own clients, any certificate in the bundle is trusted, an intermediate too.
        tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        # The kubelet rotates the token, so it is read for every request.
        return cls([service, *also], tls, lambda: (account / "token").read_text().strip(), timeout)

    def get(self, path: str, **query: str) -> Json:
        return self._request("GET", path, query)

    def items(self, path: str, **query: str) -> Iterator[Json]:
        """Lists the newest state, page by page, so that only one page is ever in memory."""
        query.setdefault("limit", str(PAGE_SIZE))
        while True:
            with self._failures.watching(f"GET {path}"):
                page = self._decode(self._send("GET", path, query))
                found = [_checked(item) for item in page.pop("items") or ()]
                following = page["metadata"].get("continue")
                if following and following == query.get("continue"):
                    raise ValueError("a page leads to itself")
            yield from found
            if not following:
                return
            query["continue"] = following

    def cached(self, path: str, **query: str) -> Generator[Json, None, str]:
        """Lists from the API server's cache, which may lag, item by item. Returns the version to watch from."""
        with self._failures.watching(f"GET {path}"):
            answer = self._send("GET", path, query | {"resourceVersion": "0"})
            answer.stream.deadline += (_TIMEOUTS_PER_LIST - 1) * self._timeout
            with contextlib.closing(self._connections.body(answer)) as chunks:
                document = JsonStream(chunks)
                rest: Json = {}
                for key in document.object_keys():
                    if key == "items":
                        yield from map(_checked, document.array_items())
                    rest[key] = None if key == "items" else document.value()
                document.finish()
            if "items" not in rest:
                raise KeyError("items")
            return str(_checked(rest)["metadata"].get("resourceVersion", ""))

    def watch(
        self, path: str, on_open: Callable[[], None] = lambda: None, /, **query: str
    ) -> Generator[tuple[str, Json], None, None]:
        """Yields the type and the object of each event, until the API server ends the watch."""
        request = f"WATCH {path}"
        with self._failures.watching(request):
            answer = self._send("GET", path, query | {"watch": "true", "allowWatchBookmarks": "true"})
            with contextlib.suppress(OSError):
                answer.keep_alive()
            on_open()
            answer.stream.deadline = time.monotonic() + _WATCH_SILENCE_SECONDS
            with contextlib.closing(self._connections.body(answer)) as chunks:
                for event in map(json.loads, _lines(chunks)):
                    kind, found = event["type"], event["object"]
                    if kind == "ERROR":
                        raise ApiError.from_response(int(found["code"]), json.dumps(found).encode())
                    self._failures.succeeded(request)
                    answer.stream.deadline = time.monotonic() + _WATCH_SILENCE_SECONDS
                    yield kind, _checked(found)

    def create(self, path: str, body: Json) -> Json:
        return self._request("POST", path, {}, body)

    def replace(self, path: str, body: Json) -> Json:
        return self._request("PUT", path, {}, body)

    def patch(
        self, path: str, body: Json, kind: Literal["merge", "strategic", "apply"] = "merge", **query: str
    ) -> Json:
        return self._request("PATCH", path, query, body, _PATCH_TYPES[kind])

    def delete(self, path: str) -> Json:
        return self._request("DELETE", path, {})

    @contextlib.contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """For code that takes answers apart: one of the wrong shape leaves the block as a logged ApiError."""
        try:
            yield
        except WRONG_SHAPE as cause:
            raise self._failures.misread(f"reading {what}", cause) from cause
        self._failures.succeeded(f"reading {what}")

    def server_time(self) -> float | None:
        """The API server's clock, counted on from its last answer. Only its own stamps may be compared with it."""
        if not self._server_clock:
            return None
        date, heard_at = self._server_clock
        return date + time.monotonic() - heard_at

    def learn_addresses(self) -> None:
        """Remembers the API servers' own addresses, for the day when the Service in front of them breaks."""
        if time.monotonic() < self._relearn_at:
            return
        # The Service leads to these same servers, so their certificates carry its address if not their own.
        service = self._connections.given[0]
        try:
            with unlogged(404), self.reading("the API servers' addresses"):
                found = self.get(_API_SERVER_SLICE)
                learned = [
                    Address.checked(endpoint["addresses"][0], port["port"], service.tls_name or service.host)
                    for endpoint in found.get("endpoints") or ()
                    for port in found.get("ports") or ()
                ]
        except ApiError as error:
            if error.status == 404:
                self._relearn_at = time.monotonic() + RELEARN_SECONDS
            return
        # The list is empty while the only API server restarts; the old one is then the better guess.
        if learned:
            self.remember(learned)
            self._relearn_at = time.monotonic() + RELEARN_SECONDS

    @property
    def has_learnt_addresses(self) -> bool:
        return self._relearn_at > 0

    @property
    def addresses(self) -> list[Address]:
        """Every address known, the one in use first."""
        return list(self._connections.addresses)

    def remember(self, others: Sequence[Address]) -> None:
        """Sets the addresses to try besides those given at the start."""
        self._connections.remember(others)

    def headers(self) -> dict[str, str]:
        token = self._token()
        return {"User-Agent": MANAGER} | ({"Authorization": f"Bearer {token}"} if token else {})

    def open_stream(self, deadline: float) -> tuple[Address, TimedSocket]:
        """A connection of the caller's own, to be upgraded to another protocol. Raises OSError."""
        return self._connections.open(deadline)

    def _request(
        self, method: str, path: str, query: dict[str, str], body: object = None, content_type: str = "application/json"
    ) -> Json:
        with self._failures.watching(f"{method} {path}"):
            return self._decode(self._send(method, path, query, body, content_type))

    def _send(
        self, method: str, path: str, query: dict[str, str], body: object = None, content_type: str = "application/json"
    ) -> Answer:
        try:
            headers = self.headers() | {"Accept": "application/json", "Content-Type": content_type}
        except OSError as error:
            raise ApiError(0, f"the token cannot be read: {error}") from error
        target = f"{path}?{urlencode(query)}" if query else path
        payload = None if body is None else json.dumps(body).encode()
        answer = self._connections.send(Request(method, target, payload, headers), time.monotonic() + self._timeout)
        if answer.response.status >= 300:
            raise ApiError.from_response(answer.response.status, b"".join(self._connections.body(answer)))
        with contextlib.suppress(ValueError):
            date = email.utils.parsedate_to_datetime(answer.response.getheader("Date", ""))
            self._server_clock = date.timestamp(), time.monotonic()
        return answer

    def _decode(self, answer: Answer) -> Json:
        text = b"".join(self._connections.body(answer))
        try:
            return _checked(json.loads(text))
        except WRONG_SHAPE:
            raise ApiError(0, f"the API server's answer is not a JSON object with metadata: {text[:80]!r}") from None


def _checked(found: object) -> Json:
    if not isinstance(found, dict) or not isinstance(found.get("metadata"), dict):
        raise TypeError("an object has no metadata")
    return found


def _lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for chunk in chunks:
        *ended, rest = chunk.split(b"\n")
        for end in ended:
            yield b"".join([*unfinished, end])
            unfinished = []
        unfinished.append(rest)
    if last := b"".join(unfinished):
        yield last
