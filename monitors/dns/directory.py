"""Where the cluster's DNS runs, as last heard from the API server."""

import contextlib
import math
import time
from collections.abc import Iterable, Iterator, Sequence

from eyewall.monitors.dns.diagnosis import DnsService, Server
from eyewall.monitors.runtime import fields
from eyewall.monitors.runtime.kube import ApiError, Client, Json, unlogged
from eyewall.monitors.runtime.transport import ip_address, port_number

_USUAL_PORT: Json = {"port": 53}


class Directory:
    """It reads from the API server's cache, which is also what kube-proxy and Cilium follow.

    Without an API server, what was last heard stands.
    """

    def __init__(self, client: Client, namespace: str, names: Sequence[str], max_age: float) -> None:
        self.service: DnsService | None = None
        self._client = client
        self._namespace = namespace
        self._names = list(names)
        self._missing = DnsService(" or ".join(names))
        self._max_age = max_age
        self._asked_at = -math.inf
        self._found: Json | None = None

    def refresh_if_old(self) -> bool:
        return time.monotonic() - self._asked_at >= self._max_age and self.refresh()

    def refresh(self) -> bool:
        """Says whether anything has changed."""
        self._asked_at = time.monotonic()
        before = self.service
        with self._reading():
            self._found = found = self._find_service()
            self._read_pods(found)
        return self.service != before

    def refresh_service(self) -> None:
        """At rest a follower makes one request at a time, and a change is worth another."""
        with self._reading():
            before, self._found = self._found, self._find_service()
            if self._found != before:
                self._read_pods(self._found)

    def refresh_pods(self) -> None:
        if self._found:
            with self._reading():
                self._read_pods(self._found)

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        with contextlib.suppress(ApiError), self._client.reading("the DNS Service"):
            yield

    def _find_service(self) -> Json | None:
        # The one that exists is asked for first.
        for name in sorted(self._names, key=lambda name: not self.service or name != self.service.name):
            try:
                with unlogged(404):
                    return self._client.get(
                        f"/api/v1/namespaces/{self._namespace}/services/{name}", resourceVersion="0"
                    )
            except ApiError as error:
                if error.status != 404:
                    raise
        return None

    def _read_pods(self, found: Json | None) -> None:
        if found is None:
            self.service = self._missing
            return
        slices = self._client.cached(
            f"/apis/discovery.k8s.io/v1/namespaces/{self._namespace}/endpointslices",
            labelSelector=f"kubernetes.io/service-name={found['metadata']['name']}",
        )
        self.service = read_service(found, slices)


def read_service(service: Json, slices: Iterable[Json]) -> DnsService:
    spec, metadata = service["spec"], service["metadata"]
    udp_ports = [port for port in spec.get("ports") or () if port.get("protocol") == "UDP"]
    port = min(udp_ports, key=lambda port: port["port"] != 53, default=_USUAL_PORT)
    own = [address for address in spec.get("clusterIPs") or () if address != "None"]
    addresses = [Server(ip_address(address), port_number(port["port"])) for address in own]
    pods = {pod for one in slices for pod in _ready_pods(one, port.get("name") or "")}
    return DnsService(
        fields.name(metadata["name"]), tuple(addresses), tuple(sorted(pods)), fields.text(metadata.get("uid"))
    )


def _ready_pods(endpoint_slice: Json, port_name: str) -> Iterator[Server]:
    if endpoint_slice.get("addressType") == "FQDN":
        return
    for port in endpoint_slice.get("ports") or ():
        if (port.get("name") or "") != port_name or not port.get("port"):
            continue
        for endpoint in endpoint_slice.get("endpoints") or ():
            if (endpoint.get("conditions") or {}).get("ready") is not False:
                pod, node = (endpoint.get("targetRef") or {}).get("name"), endpoint.get("nodeName")
                address = ip_address(endpoint["addresses"][0])
                yield Server(address, port_number(port["port"]), fields.text(pod), fields.text(node))
