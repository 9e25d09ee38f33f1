"""A Kubernetes client small enough to travel in a ConfigMap."""

import http.client
import json
import os
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlencode

from eyewall.monitors.runtime.transport import Address, TimedSocket, connect

__all__ = ["Address", "ApiError", "Client", "Json"]

Json = dict[str, Any]

SERVICE_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount"
PAGE_SIZE = 500
RELEARN_SECONDS = 300
_API_SERVER_SLICE = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes"
_PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "apply": "application/apply-patch+yaml",
}


class ApiError(Exception):
    """A request failed. `status` is the HTTP status, or 0 when there was no usable answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(" ".join(message.split()))
        self.status = status

    @classmethod
    def from_response(cls, status: int, body: bytes) -> Self:
        try:
            message = json.loads(body)["message"]
        except (ValueError, KeyError, TypeError):
            message = body[:200].decode(errors="replace")
        return cls(status, f"HTTP {status}: {message}")


class Client:
    """Talks to the first address that answers, and stays with it. Safe to share between threads."""

    def __init__(
        self, addresses: Sequence[Address], tls: ssl.SSLContext, token: Callable[[], str], timeout: float = 10
    ) -> None:
        self._given = list(addresses)
        self._addresses = list(addresses)
        self._tls = tls
        self._token = token
        self._timeout = timeout
        self._lock = threading.Lock()
        self._idle: list[tuple[Address, TimedSocket]] = []
        self._relearn_at = 0.0

    @classmethod
    def in_cluster(cls, timeout: float = 10, also: Sequence[Address] = ()) -> Self:
        account = Path(os.environ.get("SERVICE_ACCOUNT_DIR", SERVICE_ACCOUNT_DIR))
        service = Address(os.environ["KUBERNETES_SERVICE_HOST"].strip("[]"), int(os.environ["KUBERNETES_SERVICE_PORT"]))
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.load_verify_locations(account / "ca.crt")
        # The kubelet rotates the token, so it is read for every request.
        return cls([service, *also], tls, lambda: (account / "token").read_text().strip(), timeout)

    def get(self, path: str, **query: str) -> Json:
        return self._request("GET", path, query)

    def items(self, path: str, **query: str) -> Iterator[Json]:
        """Lists page by page, so that only one page is ever in memory."""
        query.setdefault("limit", str(PAGE_SIZE))
        while True:
            page = self.get(path, **query)
            query["continue"] = page["metadata"].get("continue")
            yield from page.pop("items") or ()
            if not query["continue"]:
                return

    def create(self, path: str, body: Json) -> Json:
        return self._request("POST", path, {}, body)

    def replace(self, path: str, body: Json) -> Json:
        return self._request("PUT", path, {}, body)

    def patch(
        self, path: str, body: Json, kind: Literal["merge", "strategic", "apply"] = "merge", **query: str
    ) -> Json:
        return self._request("PATCH", path, query, body, _PATCH_TYPES[kind])

    def learn_addresses(self) -> None:
        """Remembers the API servers' own addresses, for the day when the Service in front of them breaks."""
        if time.monotonic() < self._relearn_at:
            return
        try:
            found = self.get(_API_SERVER_SLICE)
        except ApiError as error:
            if error.status == 404:
                self._relearn_at = time.monotonic() + RELEARN_SECONDS
            return
        # The Service leads to these same servers, so their certificates carry its address if not their own.
        name = self._given[0].tls_name or self._given[0].host
        learned = [
            Address(endpoint["addresses"][0], port["port"], name)
            for endpoint in found.get("endpoints") or ()
            for port in found.get("ports") or ()
        ]
        # The list is empty while the only API server restarts; the old one is then the better guess.
        if learned:
            self.remember(learned)
            self._relearn_at = time.monotonic() + RELEARN_SECONDS

    @property
    def addresses(self) -> list[Address]:
        """Every address known, the one in use first."""
        return list(self._addresses)

    def remember(self, others: Sequence[Address]) -> None:
        """Sets the addresses to try besides those given at the start."""
        with self._lock:
            known = dict.fromkeys([*self._given, *others])
            self._addresses = sorted(known, key=lambda address: address not in self._addresses[:1])

    def headers(self) -> dict[str, str]:
        token = self._token()
        return {"User-Agent": "eyewall-monitor"} | ({"Authorization": f"Bearer {token}"} if token else {})

    def open_stream(self, deadline: float) -> tuple[Address, TimedSocket]:
        """A connection of the caller's own, to be upgraded to another protocol. Raises OSError."""
        address = self._addresses[0]
        return address, connect(address, self._tls, deadline)

    def _request(
        self, method: str, path: str, query: dict[str, str], body: object = None, content_type: str = "application/json"
    ) -> Json:
        deadline = time.monotonic() + self._timeout
        target = f"{path}?{urlencode(query)}" if query else path
        payload = None if body is None else json.dumps(body).encode()
        failures = []
        for address in self.addresses:
            try:
                status, answer = self._exchange(address, deadline, method, target, payload, content_type)
            except (OSError, http.client.HTTPException) as error:
                failures.append(f"{address}: {str(error) or type(error).__name__}")
                self._demote(address)
                if time.monotonic() >= deadline:
                    break
            else:
                if status >= 500:
                    self._demote(address)
                return _decode(status, answer)
        raise ApiError(0, f"no answer from the API server ({'; '.join(failures)})")

    def _exchange(
        self, address: Address, deadline: float, method: str, target: str, payload: bytes | None, content_type: str
    ) -> tuple[int, bytes]:
        headers = self.headers() | {"Accept": "application/json", "Content-Type": content_type}

        def over(stream: TimedSocket) -> tuple[int, bytes]:
            stream.deadline = deadline
            connection = http.client.HTTPConnection(address.host, address.port)
            connection.sock = stream
            try:
                connection.request(method, target, payload, headers)
                with connection.getresponse() as response:
                    answer = response.read()
            except BaseException:
                stream.close()
                raise
            if not response.will_close:
                with self._lock:
                    self._idle.append((address, stream))
            return response.status, answer

        if kept := self._take_idle(address):
            try:
                return over(kept)
            except TimeoutError:
                raise
            except (OSError, http.client.HTTPException):
                pass  # The server may close an idle connection at any time.
        return over(connect(address, self._tls, deadline))

    def _take_idle(self, address: Address) -> TimedSocket | None:
        with self._lock:
            while self._idle:
                peer, stream = self._idle.pop()
                if peer == address:
                    return stream
                stream.close()
        return None

    def _demote(self, failed: Address) -> None:
        with self._lock:
            self._addresses = sorted(self._addresses, key=lambda address: address == failed)


def _decode(status: int, answer: bytes) -> Json:
    if status >= 300:
        raise ApiError.from_response(status, answer)
    try:
        decoded = json.loads(answer)
    except ValueError:
        decoded = None
    if not isinstance(decoded, dict):
        raise ApiError(0, f"the API server's answer is not a JSON object: {answer[:80]!r}")
    return decoded
