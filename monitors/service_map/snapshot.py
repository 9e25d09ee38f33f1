"""What the API server says, read afresh for every look: a watch could go stale just as an agent's does."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from eyewall.monitors.runtime.kube import Client, Json
from eyewall.monitors.service_map.agents import Agent, agent_of
from eyewall.monitors.service_map.services import SERVICE_NAME_LABEL, Service, catalog
from eyewall.monitors.service_map.settings import Settings

NO_API_SERVER = "api-server"
NO_AGENTS = "no-agents"
NO_SERVICE = "no-service"
BLIND_REASONS = (NO_API_SERVER, NO_AGENTS, NO_SERVICE)

_ZONE_LABEL = "topology.kubernetes.io/zone"

# Why the monitor cannot see: the text, by reason and Service.
Blindness = dict[tuple[str, str], str]


@dataclass(frozen=True)
class Snapshot:
    # By pod name.
    agents: dict[str, Agent]
    services: dict[str, Service]
    blindness: Blindness


def read_snapshot(client: Client, settings: Settings) -> Snapshot:
    agents = _read_agents(client, settings)
    services = read_services(client, settings)
    if settings.agent_options.topology and any(e.for_zones for each in services.values() for e in each.endpoints):
        here = {"fieldSelector": f"metadata.name={settings.node_name}"} if settings.socket else {}
        nodes = (node["metadata"] for node in client.items("/api/v1/nodes", limit="100", **here))
        zones = {node["name"]: node.get("labels", {}).get(_ZONE_LABEL, "") for node in nodes}
        agents = {pod: agent._replace(zone=zones.get(agent.node, "")) for pod, agent in agents.items()}

    blindness: Blindness = {}
    if not agents:
        where = f"on node {settings.node_name}" if settings.socket else f"in {settings.namespace}"
        blindness[NO_AGENTS, ""] = f"no Cilium agent: no pod {where} matches {settings.agent_selector}"
    for name in settings.services:
        if name not in services:
            blindness[NO_SERVICE, name] = f"the Service {name} does not exist"
        elif not services[name].exposures:
            blindness[NO_SERVICE, name] = f"the Service {name} has no address that Cilium serves"
    return Snapshot(agents, services, blindness)


def read_services(client: Client, settings: Settings) -> dict[str, Service]:
    if settings.all_services:
        scope, selector = "", SERVICE_NAME_LABEL
        services = client.items("/api/v1/services")
    else:
        namespaces, names = (
            sorted(set(parts)) for parts in zip(*(s.split("/") for s in settings.services), strict=True)
        )
        scope = f"/namespaces/{namespaces[0]}" if len(namespaces) == 1 else ""
        selector = f"{SERVICE_NAME_LABEL} in ({','.join(names)})"
        services = _named_services(client, settings, scope)
    slices = client.items(f"/apis/discovery.k8s.io/v1{scope}/endpointslices", labelSelector=selector)
    return catalog(services, slices, settings.agent_options)


def _named_services(client: Client, settings: Settings, scope: str) -> Iterator[Json]:
    # One list costs the fewest requests, but must not be made by every node of a large cluster.
    if len(settings.services) > 1 and not settings.socket:
        for service in client.items(f"/api/v1{scope}/services"):
            if "{namespace}/{name}".format_map(service["metadata"]) in settings.services:
                yield service
        return
    for namespace, name in (each.split("/") for each in settings.services):
        yield from client.items(f"/api/v1/namespaces/{namespace}/services", fieldSelector=f"metadata.name={name}")


def _read_agents(client: Client, settings: Settings) -> dict[str, Agent]:
    pods = client.items(
        f"/api/v1/namespaces/{settings.namespace}/pods",
        labelSelector=settings.agent_selector,
        fieldSelector=f"spec.nodeName={settings.node_name}" if settings.socket else "spec.nodeName!=",
    )
    agents = [agent_of(pod, settings.agent_container, settings.cilium_version, time.time()) for pod in pods]
    return {agent.pod: agent for agent in agents}
