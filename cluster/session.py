"""The Kubernetes library's client, set up for one set of credentials."""

import datetime
import email.utils
import ssl
import tempfile
import urllib.parse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import urllib3
from kubernetes.client import ApiClient, ApiException, Configuration
from kubernetes.client.rest import should_bypass_proxies

from eyewall.cluster import errors
from eyewall.cluster.kubeconfig import Access

_CHUNK_BYTES = 256 * 1024
_FAILURES = (ApiException, urllib3.exceptions.HTTPError, OSError, ValueError)


class Answer(NamedTuple):
    status: int
    content: bytes
    retry_after: int
    """The seconds that a busy server asks for."""
    date: datetime.datetime | None = None
    """What the server's clock said."""
    chunks: Iterator[bytes] | None = None
    """In place of `content`, for a success that was asked for as a stream."""


class Session:
    def __init__(self, access: Access, connections: int) -> None:
        self.access = access
        try:
            self._api = ApiClient(_configuration(access, connections))
            if access.server.startswith("https://"):
                self._api.rest_client.pool_manager.connection_pool_kw["ssl_context"] = _tls(access)
        except (ssl.SSLError, ValueError):
            raise errors.KubeconfigError(
                f"context {access.context!r} has a certificate, key or URL that cannot be read."
            ) from None

    @property
    def has_expired(self) -> bool:
        return bool(self.access.expires and self.access.expires <= datetime.datetime.now(datetime.UTC))

    def send(
        self, method: str, url: str, headers: Mapping[str, str], body: object, timeout: float, *, stream: bool = False
    ) -> Answer:
        sent = _headers(self.access)
        sent.update(headers)
        try:
            response = self._api.call_api(method, url, sent, body, _request_timeout=(min(timeout, 5), timeout))
            pause, date = response.getheader("Retry-After") or "", _date(response.getheader("Date"))
            if stream and response.status == 200:
                return Answer(200, b"", 0, date, self._chunks(response.response))
            return Answer(response.status, response.read(), int(pause) if pause.isdecimal() else 0, date)
        except _FAILURES as error:
            raise self._unreachable(error) from None

    def _chunks(self, response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
        try:
            # The API server compresses a large list, and urllib3 undoes that for chunks only when told to.
            yield from response.stream(_CHUNK_BYTES, decode_content=True)
        except _FAILURES as error:
            raise self._unreachable(error) from None

    def _unreachable(self, error: Exception) -> errors.UnreachableError:
        cause = _innermost(error)
        is_direct = not isinstance(self._api.rest_client.pool_manager, urllib3.ProxyManager)
        is_refused = is_direct and isinstance(cause, ConnectionRefusedError)
        kind = errors.NotListeningError if is_refused else errors.UnreachableError
        return kind(f"cannot reach {self.access.server}: {_described(cause)}.")

    def close(self) -> None:
        self._api.close()


def _date(header: str | None) -> datetime.datetime | None:
    try:
        date = email.utils.parsedate_to_datetime(header or "")
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=datetime.UTC)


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


def _configuration(access: Access, connections: int) -> Configuration:
    configuration = Configuration(
        host=access.server,
        verify_ssl=not access.insecure,
        tls_server_name=access.server_name,
        proxy=access.proxy,
        connection_pool_maxsize=connections,
        # A read is tried again when the server has closed a kept connection. `Client` repeats for a busy one.
        retries=urllib3.Retry(
            2, connect=0, read=1, redirect=False, other=0, allowed_methods=["GET"], respect_retry_after_header=False
        ),
    )
    # As in kubectl, the kubeconfig's own proxy has no exceptions, and the environment's is never used for loopback.
    configuration.no_proxy = "" if access.proxy else f"{configuration.no_proxy or ''},localhost,127.0.0.0/8,::1"
    proxy = urllib3.util.parse_url(configuration.proxy or "")
    if (proxy.scheme or "").startswith("socks") and not should_bypass_proxies(access.server, configuration.no_proxy):
        raise errors.UnsupportedError("the cluster is behind a SOCKS proxy, and Eyewall can only use an HTTP proxy.")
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


def _innermost(error: BaseException) -> BaseException:
    """The reason, without the layers that urllib3 wraps around it."""
    while True:
        wrapped = (argument for argument in error.args if isinstance(argument, BaseException))
        inner = error.__cause__ or next(wrapped, None)
        if inner is None:
            return error
        error = inner


def _described(error: BaseException) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message})"
    if isinstance(error, TimeoutError):
        return "no answer in time"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    # A rejected header's message would quote the token.
    return "the request is malformed" if isinstance(error, ValueError) else str(error).rstrip(".")
