"""A small client for the Kubernetes API: plain JSON in and out, short deadlines, printable errors.

It runs in every `pulumi preview`, so it sits on urllib3, which Pulumi's Kubernetes SDK loads anyway.
"""

import contextlib
import ipaddress
import json
import ssl
import tempfile
import urllib.parse
import urllib.request
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self

import urllib3

from eyewall.cluster import errors
from eyewall.cluster.kubeconfig import Access, load
from eyewall.config.names import selector_of as selector_of

Json = dict[str, Any]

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
    return Client(load(kubeconfig, context), timeout=timeout)


class Client:
    """One API server. Threads may share it. Keyword arguments become the query, as in `labelSelector="a=b"`."""

    def __init__(self, access: Access, *, timeout: float) -> None:
        self.context = access.context
        self.server = access.server
        self._headers = _headers(access)
        self._pool = _pool(access, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.clear()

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
        sent = self._headers.copy()
        sent.update(headers or {})
        url = self.server + path + (f"?{urllib.parse.urlencode(query)}" if query else "")
        payload = None if body is None else json.dumps(body).encode()
        try:
            response = self._pool.urlopen(method, url, body=payload, headers=sent, redirect=False)
        except (urllib3.exceptions.HTTPError, OSError, ValueError) as error:
            raise errors.UnreachableError(f"cannot reach {self.server}: {_cause(error)}.") from None
        try:
            answer = json.loads(response.data)
        except ValueError:
            answer = None
        if response.status < 300 and isinstance(answer, dict):
            return answer
        if response.status < 300:
            raise errors.ApiError(response.status, f"{self.server} does not answer like a Kubernetes API server.")
        if response.status == 401:
            raise errors.ApiError(401, f"{self.server} does not accept the credentials of context {self.context!r}.")
        detail = answer.get("message") if isinstance(answer, dict) else None
        message = detail or f"{self.server} answered {method} {path} with status {response.status}."
        raise _ERRORS.get(response.status, errors.ApiError)(response.status, message)


def _accept(kind: str) -> dict[str, str]:
    return {"Accept": f"application/json;as={kind};g=meta.k8s.io;v=v1"}


def _headers(access: Access) -> urllib3.HTTPHeaderDict:
    headers = urllib3.HTTPHeaderDict({"Accept": "application/json", "Content-Type": "application/json"})
    headers["Accept-Encoding"] = "gzip"
    headers["User-Agent"] = "eyewall"
    # As in kubectl, credentials never travel in clear.
    if access.token and access.server.startswith("https://"):
        headers["Authorization"] = f"Bearer {access.token.strip()}"
    if access.impersonate:
        headers["Impersonate-User"] = access.impersonate
    for group in access.impersonate_groups:
        headers.add("Impersonate-Group", group)
    return headers


def _pool(access: Access, timeout: float) -> urllib3.PoolManager:
    options: dict[str, Any] = {
        "maxsize": CONNECTIONS,
        "timeout": urllib3.Timeout(connect=min(timeout, 5), read=timeout),
        # A read is tried again when the server has closed a kept connection, or asks for a pause.
        "retries": urllib3.Retry(total=2, connect=0, read=1, other=0, allowed_methods=["GET"], raise_on_status=False),
    }
    try:
        if access.server.startswith("https://"):
            options |= {"ssl_context": _tls(access), "server_hostname": access.server_name}
            if access.insecure:
                options["cert_reqs"] = ssl.CERT_NONE
                urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        proxy = access.proxy or _ambient_proxy(access.server)
        if not proxy:
            return urllib3.PoolManager(**options)
        if proxy.startswith("socks"):
            raise errors.KubeconfigError("the cluster is behind a SOCKS proxy, and Eyewall can only use an HTTP proxy.")
        login = urllib3.util.parse_url(proxy).auth
        headers = urllib3.make_headers(proxy_basic_auth=urllib.parse.unquote(login)) if login else None
        return urllib3.ProxyManager(proxy, proxy_headers=headers, **options)
    except (ssl.SSLError, ValueError):
        raise errors.KubeconfigError(
            f"context {access.context!r} has a certificate, key or URL that cannot be read."
        ) from None


def _ambient_proxy(server: str) -> str | None:
    url = urllib.parse.urlsplit(server)
    host = url.hostname or ""
    if host in ("localhost", "::1") or host.startswith("127."):
        return None
    proxy = urllib.request.getproxies().get(url.scheme)
    return None if not proxy or urllib.request.proxy_bypass(url.netloc) or _in_no_proxy_range(host) else proxy


def _in_no_proxy_range(host: str) -> bool:
    """kubectl accepts address ranges in NO_PROXY, which the standard library does not."""
    for entry in urllib.request.getproxies().get("no", "").split(","):
        with contextlib.suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip(), strict=False):
                return True
    return False


def _tls(access: Access) -> ssl.SSLContext:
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
