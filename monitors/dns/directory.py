"""Where the cluster's DNS runs, as last heard from the API server."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence

from eyewall.monitors.dns.diagnosis import DnsService, Server
from eyewall.monitors.runtime.kube import ApiError, Client, Json

_USUAL_PORT: Json = {"port": 53}


class Directory:
    def __init__(self, client: Client, namespace: str, names: Sequence[str], max_age: float) -> None:
        self.service: DnsService | None = None
        self._client = client
        self._namespace = namespace
        self._names = names
        self._max_age = max_age
        self._asked_at = -math.inf

    def refresh_if_old(self) -> None:
        if self.service is None or time.monotonic() - self._asked_at >= self._max_age:
            self.refresh()

    def refresh(self) -> bool:
        """Say whether anything has changed. Without an API server, what was last heard stands."""
        self._asked_at = time.monotonic()
        before = self.service
        try:
            self.service = self._read()
        except ApiError:
            return False
        return self.service != before

    def _read(self) -> DnsService:
        for name in self._names:
            try:
                service = self._client.get(f"/api/v1/namespaces/{self._namespace}/services/{name}")
            except ApiError as error:
                if error.status == 404:
                    continue
                raise
            slices = self._client.items(
                f"/apis/discovery.k8s.io/v1/namespaces/{self._namespace}/endpointslices",
                labelSelector=f"kubernetes.io/service-name={name}",
            )
            return read_service(service, slices)
        return DnsService(" or ".join(self._names))


def read_service(service: Json, slices: Iterable[Json]) -> DnsService:
    spec, metadata = service["spec"], service["metadata"]
    udp_ports = [port for port in spec.get("ports") or () if port.get("protocol") == "UDP"]
    port = min(udp_ports, key=lambda port: port["port"] != 53, default=_USUAL_PORT)
    addresses = [Server(address, port["port"]) for address in spec.get("clusterIPs") or () if address != "None"]
    pods = {pod for one in slices for pod in _ready_pods(one, port.get("name") or "")}
    return DnsService(metadata["name"], tuple(addresses), tuple(sorted(pods)), metadata.get("uid", ""))


def _ready_pods(endpoint_slice: Json, port_name: str) -> Iterator[Server]:
    if endpoint_slice.get("addressType") == "FQDN":
        return
    for port in endpoint_slice.get("ports") or ():
        if (port.get("name") or "") != port_name or not port.get("port"):
            continue
        for endpoint in endpoint_slice.get("endpoints") or ():
            if (endpoint.get("conditions") or {}).get("ready") is not False:
                pod = (endpoint.get("targetRef") or {}).get("name", "")
                yield Server(endpoint["addresses"][0], port["port"], pod, endpoint.get("nodeName") or "")
