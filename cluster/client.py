"""The Kubernetes library's client, as we use it: plain JSON in and out, short deadlines and printable errors."""

import datetime
import functools
import json
import ssl
import tempfile
import threading
import urllib.parse
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Literal, Self

import urllib3
from kubernetes.client import ApiClient, ApiException, Configuration
from kubernetes.client.rest import should_bypass_proxies

from eyewall.changes.facts import Json
from eyewall.cluster import errors
from eyewall.cluster.kubeconfig import Access, load

PAGE_SIZE = 250
CONNECTIONS = 8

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
        plural = plural[:-1] + "ies" if plural.endswith("y") else plural + ("es" if plural.endswith("s") else "s")
    parts = ["apis" if "/" in api_version else "api", api_version]
    if namespace:
        parts += ["namespaces", namespace]
    parts.append(plural)
    if name:
        parts.append(urllib.parse.quote(name, safe=":"))
    return "/" + "/".join(parts)


def connect(kubeconfig: str | None, context: str | None, *, timeout: float = 15) -> "Client":
    """Prepare a client from a kubeconfig's path or text. Nothing is sent yet, but a credential plugin runs."""
    access = load(kubeconfig, context)
    return Client(access, functools.partial(load, kubeconfig, access.context), timeout=timeout)


class Client:
    """One API server. Threads may share it. Keyword arguments become the query, as in `labelSelector="a=b"`."""

    def __init__(self, access: Access, renew: Callable[[], Access], *, timeout: float) -> None:
        self.context, self.server = access.context, access.server
        self._renew, self._timeout = renew, timeout
        self._renewing = threading.Lock()
        self._session = _Session(access)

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
        headers = _accept("PartialObjectMetadataList") if metadata_only else None
        query["limit"] = str(PAGE_SIZE)
        while True:
            page = self.request("GET", path, query=query, headers=headers)
            yield from page.get("items") or []
            query["continue"] = page.get("metadata", {}).get("continue", "")
            if not query["continue"]:
                return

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
        url = self.server + path + (f"?{urllib.parse.urlencode(query)}" if query else "")
        session = self._renewed(self._session) if self._session.has_expired else self._session
        status, content = session.send(method, url, headers or {}, body, self._timeout)
        if status == 401:
            # A token can run out early, or without having said when.
            status, content = self._renewed(session).send(method, url, headers or {}, body, self._timeout)
        try:
            answer = json.loads(content)
        except ValueError:
            answer = None
        if status < 300 and isinstance(answer, dict):
            return answer
        if status < 300:
            raise errors.ApiError(status, f"{self.server} does not answer like a Kubernetes API server.")
        if status == 401:
            raise errors.UnauthorizedError(
                401, f"{self.server} does not accept the credentials of context {self.context!r}."
            )
        detail = answer.get("message") if isinstance(answer, dict) else None
        message = detail or f"{self.server} answered {method} {path} with status {status}."
        raise _ERRORS.get(status, errors.ApiError)(status, message)

    def _renewed(self, stale: "_Session") -> "_Session":
        """Read the kubeconfig, and run its plugin, again: once, however many threads were refused together."""
        with self._renewing:
            if self._session is stale:
                access = self._renew()
                if access.server != self.server:
                    raise errors.KubeconfigError(
                        f"context {self.context!r} now names another server than {self.server}."
                    )
                self._session = _Session(access)
            return self._session


def _accept(kind: str) -> dict[str, str]:
    return {"Accept": f"application/json;as={kind};g=meta.k8s.io;v=v1"}


class _Session:
    """The library's client, for one set of credentials."""

    def __init__(self, access: Access) -> None:
        self._access = access
        try:
            self._api = ApiClient(_configuration(access))
            if access.server.startswith("https://"):
                self._api.rest_client.pool_manager.connection_pool_kw["ssl_context"] = _tls(access)
        except (ssl.SSLError, ValueError):
            raise errors.KubeconfigError(
                f"context {access.context!r} has a certificate, key or URL that cannot be read."
            ) from None

    @property
    def has_expired(self) -> bool:
        return bool(self._access.expires and self._access.expires <= datetime.datetime.now(datetime.UTC))

    def send(
        self, method: str, url: str, headers: Mapping[str, str], body: object, timeout: float
    ) -> tuple[int, bytes]:
        sent = _headers(self._access)
        sent.update(headers)
        try:
            response = self._api.call_api(method, url, sent, body, _request_timeout=(min(timeout, 5), timeout))
            return response.status, response.read()
        except (ApiException, urllib3.exceptions.HTTPError, OSError, ValueError) as error:
            raise errors.UnreachableError(f"cannot reach {self._access.server}: {_cause(error)}.") from None

    def close(self) -> None:
        self._api.close()


def _headers(access: Access) -> urllib3.HTTPHeaderDict:
    headers = urllib3.HTTPHeaderDict({"Accept": "application/json", "Content-Type": "application/json"})
    headers["Accept-Encoding"] = "gzip"
    headers["User-Agent"] = "eyewall"
    # As in kubectl, credentials never travel in clear.
    if access.token and access.server.startswith("https://"):
        headers["Authorization"] = f"Bearer {access.token}"
    if access.impersonate:
        headers["Impersonate-User"] = access.impersonate
    for group in access.impersonate_groups:
        headers.add("Impersonate-Group", group)
    return headers


def _configuration(access: Access) -> Configuration:
    configuration = Configuration(
        host=access.server,
        verify_ssl=not access.insecure,
        tls_server_name=access.server_name,
        proxy=access.proxy,
        connection_pool_maxsize=CONNECTIONS,
        # A read is tried again when the server has closed a kept connection, or asks for a pause.
        retries=urllib3.Retry(
            2, connect=0, read=1, redirect=False, other=0, allowed_methods=["GET"], raise_on_status=False
        ),
    )
    # As in kubectl, the kubeconfig's own proxy has no exceptions, and the environment's is never used for loopback.
    configuration.no_proxy = "" if access.proxy else f"{configuration.no_proxy or ''},localhost,127.0.0.0/8,::1"
    proxy = urllib3.util.parse_url(configuration.proxy or "")
    if (proxy.scheme or "").startswith("socks") and not should_bypass_proxies(access.server, configuration.no_proxy):
        raise errors.KubeconfigError("the cluster is behind a SOCKS proxy, and Eyewall can only use an HTTP proxy.")
    if proxy.auth:
        configuration.proxy_headers = urllib3.make_headers(proxy_basic_auth=urllib.parse.unquote(proxy.auth))
    if access.insecure:
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    return configuration


def _tls(access: Access) -> ssl.SSLContext:
    """The library's own context needs the key on disk throughout, and refuses some CAs that kubectl accepts."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if access.insecure:
        tls.check_hostname = False
        tls.verify_mode = ssl.CERT_NONE
    elif access.authority:
        tls.load_verify_locations(cadata=access.authority.decode("ascii", "ignore"))
        # Go, and so kubectl, trusts an intermediate that the kubeconfig names.
        tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    else:
        tls.load_default_certs()
    if access.certificate:
        # The ssl module takes a key only from a file. The folder is private and gone at once.
        with tempfile.TemporaryDirectory() as folder:
            pair = Path(folder, "client.pem")
            pair.write_bytes(access.certificate + b"\n" + (access.key or b""))
            tls.load_cert_chain(pair, password="")
    return tls


def _cause(error: BaseException) -> str:
    """The innermost reason, without the layers that urllib3 wraps around it."""
    while True:
        wrapped = (argument for argument in error.args if isinstance(argument, BaseException))
        inner = error.__cause__ or next(wrapped, None)
        if inner is None:
            break
        error = inner
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message})"
    if isinstance(error, TimeoutError):
        return "no answer in time"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    # A rejected header's message would quote the token.
    return "the request is malformed" if isinstance(error, ValueError) else str(error).rstrip(".")
