"""Services and EndpointSlices, cut down to what decides an agent's list."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from sys import intern
from typing import NamedTuple

from eyewall.monitors.runtime.kube import Json
from eyewall.monitors.service_map.addresses import (
    CLUSTER_IP,
    EXTERNAL_IP,
    LOAD_BALANCER,
    NODE_PORT,
    Frontend,
    canonical_ip,
)
from eyewall.monitors.service_map.settings import AgentOptions

SERVICE_NAME_LABEL = "kubernetes.io/service-name"
HEADLESS_LABEL = "service.kubernetes.io/headless"
_PROXY_NAME_LABEL = "service.kubernetes.io/service-proxy-name"
_ONLY_SOME_NODES = ("service.cilium.io/node", "service.cilium.io/node-selector")
_ONLY_ONE_KIND = "service.cilium.io/type"
_GLOBAL = ("service.cilium.io/global", "io.cilium/global-service")
_WEIGHT = "service.cilium.io/weight"
# Cilium's Ingress controller lists this address to have a slice at all, and newer agents skip it.
PLACEHOLDER_IP = "192.192.192.192"


class Port(NamedTuple):
    name: str
    number: int
    protocol: str


class Endpoint(NamedTuple):
    """One address, as one slice lists it."""

    ip: str
    slice_name: str
    ports: tuple[Port, ...]
    ready: bool
    serving: bool | None
    terminating: bool
    node: str
    zone: str
    for_zones: tuple[str, ...]
    is_host_name: bool
    weightless: bool

    def __str__(self) -> str:
        conditions = {"ready" if self.ready else "not-ready": True, "terminating": self.terminating}
        return f"{self.slice_name}:{self.ip}({'+'.join(name for name, holds in conditions.items() if holds)})"


class Exposure(NamedTuple):
    """One frontend of a Service."""

    frontend: Frontend
    kind: str
    port_name: str
    local_only: bool
    # Some agents, or all, may rightly leave it out.
    optional: bool


@dataclass(slots=True)
class Service:
    name: str
    exposures: tuple[Exposure, ...]
    internal_local: bool
    external_local: bool
    distribution: str
    topology_annotated: bool
    # Other clusters add backends that no slice here lists.
    is_global: bool
    # Of the Service and its slices: equal revisions mean that nothing changed in between.
    revisions: list[str]
    endpoints: list[Endpoint] = field(default_factory=list)
    has_slices: bool = False


def catalog(services: Iterable[Json], slices: Iterable[Json], options: AgentOptions) -> dict[str, Service]:
    """The Services by namespace/name. One that Cilium does not serve has no exposures."""
    found = {service.name: service for service in (_service(raw, options) for raw in services)}
    for raw in slices:
        metadata = raw["metadata"]
        labels = metadata.get("labels") or {}
        service = found.get(f"{metadata['namespace']}/{labels.get(SERVICE_NAME_LABEL)}")
        if service and service.exposures:
            service.has_slices = True
            service.revisions.append(metadata.get("resourceVersion", ""))
            service.endpoints.extend(_endpoints(raw))
    return found


def _service(raw: Json, options: AgentOptions) -> Service:
    metadata, spec = raw["metadata"], raw["spec"]
    labels, annotations = metadata.get("labels") or {}, metadata.get("annotations") or {}
    hints = annotations.get(
        "service.kubernetes.io/topology-aware-hints", annotations.get("service.kubernetes.io/topology-mode", "")
    )
    service = Service(
        name=f"{metadata['namespace']}/{metadata['name']}",
        exposures=(),
        internal_local=spec.get("internalTrafficPolicy") == "Local",
        external_local=spec.get("externalTrafficPolicy") == "Local",
        distribution=spec.get("trafficDistribution", ""),
        topology_annotated=hints not in ("", "disabled", "Disabled"),
        is_global=any(annotations.get(key, "").lower() == "true" for key in _GLOBAL),
        revisions=[metadata.get("resourceVersion", "")],
    )
    ours = labels.get(_PROXY_NAME_LABEL) == (options.service_proxy_name or None)
    if ours and HEADLESS_LABEL not in labels and spec.get("clusterIP") not in (None, "", "None"):
        service.exposures = tuple(_exposures(raw, service, options))
    return service


def _exposures(raw: Json, service: Service, options: AgentOptions) -> Iterator[Exposure]:
    annotations = raw["metadata"].get("annotations") or {}
    some_nodes = any(key in annotations for key in _ONLY_SOME_NODES)
    internal_local = service.internal_local and options.internal_traffic_policy
    for kind, ip, by_proxy in _addresses(raw):
        if not options.serves(ip):
            continue
        optional = by_proxy or some_nodes or annotations.get(_ONLY_ONE_KIND, kind) != kind
        scopes = {False: internal_local if kind == CLUSTER_IP else service.external_local}
        if kind in (NODE_PORT, LOAD_BALANCER) and service.internal_local != service.external_local:
            scopes[True] = internal_local
        for port in raw["spec"].get("ports") or ():
            number = port.get("nodePort") if kind == NODE_PORT else port["port"]
            for internal, local_only in scopes.items() if number else ():
                frontend = Frontend(canonical_ip(ip), number, intern(port.get("protocol", "TCP")), internal)
                yield Exposure(frontend, kind, intern(port.get("name", "")), local_only, optional)


def _addresses(raw: Json) -> Iterator[tuple[str, str, bool]]:
    """Each kind and IP, and whether it is a load balancer in proxy mode, which only some agents list."""
    spec = raw["spec"]
    for ip in spec.get("clusterIPs") or [spec["clusterIP"]]:
        yield CLUSTER_IP, ip, False
        if spec.get("type") in (NODE_PORT, LOAD_BALANCER):
            yield NODE_PORT, "::" if ":" in ip else "0.0.0.0", False
    if spec.get("type") == LOAD_BALANCER:
        for ingress in raw.get("status", {}).get("loadBalancer", {}).get("ingress") or ():
            if ingress.get("ip"):
                yield LOAD_BALANCER, ingress["ip"], ingress.get("ipMode", "VIP") != "VIP"
    for ip in spec.get("externalIPs") or ():
        yield EXTERNAL_IP, ip, False


def _endpoints(raw: Json) -> Iterator[Endpoint]:
    ports = tuple(
        Port(intern(port.get("name") or ""), port["port"], intern(port.get("protocol") or "TCP"))
        for port in raw.get("ports") or ()
        if port.get("port")
    )
    weight = (raw["metadata"].get("annotations") or {}).get(_WEIGHT, "")
    for endpoint in raw.get("endpoints") or ():
        conditions = endpoint.get("conditions") or {}
        hints = (endpoint.get("hints") or {}).get("forZones") or ()
        for address in endpoint["addresses"]:
            if address != PLACEHOLDER_IP:
                yield Endpoint(
                    ip=canonical_ip(address),
                    slice_name=raw["metadata"]["name"],
                    ports=ports,
                    ready=conditions.get("ready") is not False,
                    serving=conditions.get("serving"),
                    terminating=bool(conditions.get("terminating")),
                    node=intern(endpoint.get("nodeName", "")),
                    zone=intern(endpoint.get("zone", "")),
                    for_zones=tuple(intern(hint["name"]) for hint in hints),
                    is_host_name=raw["addressType"] == "FQDN",
                    weightless=set(weight) == {"0"},
                )
