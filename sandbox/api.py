"""A small API server client for tests, apart from Eyewall's own so that it can judge that one."""

import base64
import contextlib
import http.client
import json
import ssl
import tempfile
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from sandbox import SandboxError
from sandbox.certificates import KeyPair
from sandbox.network import LOOPBACK, Network
from sandbox.processes import clean_environment, run
from sandbox.toolchain import program

Json = dict[str, Any]

# API version: (plurals in a namespace, plurals of the whole cluster)
_RESOURCES = {
    "v1": ("configmaps endpoints events pods secrets serviceaccounts services", "namespaces nodes"),
    "admissionregistration.k8s.io/v1": ("", "validatingadmissionpolicies validatingadmissionpolicybindings"),
    "apiextensions.k8s.io/v1": ("", "customresourcedefinitions"),
    "apps/v1": ("controllerrevisions daemonsets deployments replicasets", ""),
    "batch/v1": ("jobs", ""),
    "certificates.k8s.io/v1": ("", "certificatesigningrequests"),
    "cilium.io/v2": ("ciliumendpoints ciliumnetworkpolicies", "ciliumidentities ciliumnodes"),
    "coordination.k8s.io/v1": ("leases", ""),
    "discovery.k8s.io/v1": ("endpointslices", ""),
    "networking.k8s.io/v1": ("networkpolicies", ""),
    "policy/v1": ("poddisruptionbudgets", ""),
    "rbac.authorization.k8s.io/v1": ("rolebindings roles", "clusterrolebindings clusterroles"),
}
_PATCH_TYPES = {"merge": "merge-patch", "strategic": "strategic-merge-patch", "json": "json-patch"}


class ApiError(SandboxError):
    def __init__(self, request: str, status: int, message: str) -> None:
        super().__init__(f"{request}: {status} {message}")
        self.status = status
        self.message = message


UNAVAILABLE = (ApiError, OSError, http.client.HTTPException)
"""What a request raises while the API server is starting or down."""


def path(plural: str, name: str | None = None, namespace: str | None = "kube-system") -> str:
    """The URL path of a well-known resource. `name` may end in a subresource; no namespace means all."""
    for version, (namespaced, cluster_wide) in _RESOURCES.items():
        if plural in namespaced.split():
            return _path(version, plural, name, namespace)
        if plural in cluster_wide.split():
            return _path(version, plural, name, None)
    raise KeyError(f"{plural} is not a well-known resource; write its path in full.")


def _path(version: str, plural: str | None = None, name: str | None = None, namespace: str | None = None) -> str:
    parts = ["/apis" if "/" in version else "/api", version, namespace and f"namespaces/{namespace}", plural, name]
    return "/".join(part for part in parts if part)


class KubeApi:
    """Talks to the first cluster of a kubeconfig that holds its credentials inline, as the first user."""

    def __init__(self, kubeconfig: Path, network: Network = LOOPBACK) -> None:
        self.kubeconfig = kubeconfig
        self.network = network
        content = yaml.safe_load(kubeconfig.read_text())
        cluster, user = content["clusters"][0]["cluster"], content["users"][0]["user"]
        self._server = urllib.parse.urlsplit(cluster["server"]).netloc
        self._tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        self._headers = {"Authorization": f"Bearer {user['token']}"} if "token" in user else {}
        self._discovered: dict[tuple[str, str], Json] = {}
        if "client-key-data" in user:
            pair = KeyPair(base64.b64decode(user["client-certificate-data"]), base64.b64decode(user["client-key-data"]))
            with tempfile.TemporaryDirectory() as folder:  # ssl reads keys from files only.
                self._tls.load_cert_chain(*pair.write(Path(folder) / "client"))

    def request(self, method: str, url: str, body: object = None, content_type: str = "application/json") -> Any:
        """Return the answer: parsed if it is JSON, else as text."""
        with self._open(method, url, body, content_type) as response:
            text = response.read().decode(errors="replace")
            return json.loads(text) if response.headers.get_content_type() == "application/json" else text

    def get(self, url: str) -> Any:
        return self.request("GET", url)

    def find(self, url: str) -> Json | None:
        try:
            found: Json = self.get(url)
        except ApiError as error:
            if error.status != http.HTTPStatus.NOT_FOUND:
                raise
            return None
        return found

    def items(self, url: str, labels: str | None = None) -> list[Json]:
        return list(self.get(_with_query(url, labelSelector=labels))["items"])

    def create(self, url: str, manifest: Json) -> Json:
        return dict(self.request("POST", url, manifest))

    def patch(self, url: str, change: object, kind: str = "merge") -> Json:
        return dict(self.request("PATCH", url, change, f"application/{_PATCH_TYPES[kind]}+json"))

    def delete(self, url: str, **options: object) -> None:
        self.request("DELETE", url, options or None)

    def apply(self, manifest: Json, *, manager: str = "sandbox", dry_run: bool = False, force: bool = False) -> Json:
        """Apply on the server, which refuses unknown fields."""
        url = _with_query(
            self.path_of(manifest),
            fieldManager=manager,
            fieldValidation="Strict",
            dryRun="All" if dry_run else None,
            force="true" if force else None,
        )
        return dict(self.request("PATCH", url, manifest, "application/apply-patch+yaml"))

    def watch(self, url: str, resource_version: str, seconds: int) -> Iterator[Json]:
        """Yield the events after `resource_version`, for so many seconds."""
        query = _with_query(url, watch="true", resourceVersion=resource_version, timeoutSeconds=str(seconds))
        with self._open("GET", query, timeout=seconds + 120) as response:
            yield from map(json.loads, response)

    def path_of(self, manifest: Json) -> str:
        """The URL path of an object. A kind that the server does not know is a 404."""
        version, kind, metadata = manifest["apiVersion"], manifest["kind"], manifest["metadata"]
        if (version, kind) not in self._discovered:
            served = [entry for entry in self.get(_path(version))["resources"] if "/" not in entry["name"]]
            self._discovered |= {(version, entry["kind"]): entry for entry in served}
        if not (resource := self._discovered.get((version, kind))):
            raise ApiError(f"GET {_path(version)}", http.HTTPStatus.NOT_FOUND, f"no kind {kind}")
        namespace = metadata.get("namespace", "default") if resource["namespaced"] else None
        return _path(version, resource["name"], metadata["name"], namespace)

    def kubectl(self, *arguments: str | Path, stdin: str = "") -> str:
        command = (program("kubectl"), f"--kubeconfig={self.kubeconfig}", *arguments)
        return run(command, env=clean_environment(self.kubeconfig.parent), stdin=stdin, network=self.network)

    @contextlib.contextmanager
    def _open(
        self, method: str, url: str, body: object = None, content_type: str = "application/json", timeout: int = 120
    ) -> Iterator[http.client.HTTPResponse]:
        with contextlib.closing(http.client.HTTPSConnection(self._server, context=self._tls, timeout=timeout)) as link:
            with self.network.entered():
                link.connect()
            headers = {**self._headers, "Content-Type": content_type, "User-Agent": "sandbox"}
            link.request(method, url, None if body is None else json.dumps(body), headers)
            response = link.getresponse()
            if response.status >= http.HTTPStatus.BAD_REQUEST:
                message = response.read().decode(errors="replace")
                with contextlib.suppress(ValueError, KeyError):
                    message = json.loads(message)["message"]
                raise ApiError(f"{method} {url}", response.status, message)
            yield response


def _with_query(url: str, **parameters: str | None) -> str:
    query = urllib.parse.urlencode({name: value for name, value in parameters.items() if value is not None})
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url
