"""What the API server says, read afresh for every look: a watch could go stale just as an agent's does."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from eyewall.monitors.runtime.kube import Client, unlogged
from eyewall.monitors.service_map.agents import RESTART_GRACE_SECONDS, Agent, agent_of, restart_stamp
from eyewall.monitors.service_map.lists import Lists
from eyewall.monitors.service_map.services import Service, catalog
from eyewall.monitors.service_map.settings import Settings
from eyewall.monitors.service_map.sources import is_listening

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


class Reader:
    """Raises ListError, which is the caller's to log."""

    def __init__(self, client: Client, settings: Settings, on_progress: Callable[[], None]) -> None:
        self._client = client
        self._settings = settings
        self._lists = Lists(client, settings, on_progress)
        # When each restart began, on our monotonic clock, by pod and stamp.
        self._restarts: dict[tuple[str, str], float] = {}
        self._last_saw_an_agent = time.monotonic()

    def snapshot(self, *, exact_agents: bool = True, exact_services: bool = True) -> Snapshot:
        settings = self._settings
        with unlogged():
            agents = self._agents(exact_agents)
            # With exec there is one reader for the whole cluster, which can afford the exact state every time.
            services = self.services(exact_services or not settings.socket)
            if settings.agent_options.topology and any(map(_has_zone_hints, services.values())):
                nodes = (node["metadata"] for node in self._lists.nodes(exact_services))
                zones = {node["name"]: node.get("labels", {}).get(_ZONE_LABEL, "") for node in nodes}
                agents = {pod: agent._replace(zone=zones.get(agent.node, "")) for pod, agent in agents.items()}

        blindness: Blindness = {}
        if agents:
            self._last_saw_an_agent = time.monotonic()
        elif not self._cache_may_lack_the_agent():
            where = f"on node {settings.node_name}" if settings.socket else f"in {settings.namespace}"
            blindness[NO_AGENTS, ""] = f"no Cilium agent: no pod {where} matches {settings.agent_selector}"
        for name in settings.services:
            if name not in services:
                blindness[NO_SERVICE, name] = f"the Service {name} does not exist"
            elif not services[name].exposures:
                blindness[NO_SERVICE, name] = f"the Service {name} has no address that Cilium serves"
        return Snapshot(agents, services, blindness)

    def services(self, exact: bool = True) -> dict[str, Service]:
        with unlogged():
            return catalog(self._lists.services(exact), self._lists.slices(exact), self._settings.agent_options)

    def _agents(self, exact: bool) -> dict[str, Agent]:
        agents, restarts = {}, {}
        for pod in self._lists.agent_pods(exact):
            agent = agent_of(pod, self._settings.agent_container, self._settings.cilium_version)
            if stamp := restart_stamp(pod):
                key = agent.pod, stamp
                restarts[key] = self._restarts.get(key, time.monotonic() - self._age_of(stamp))
                agent = agent._replace(restarting=time.monotonic() - restarts[key] < RESTART_GRACE_SECONDS)
            agents[agent.pod] = agent
        self._restarts = restarts
        return agents

    def _age_of(self, stamp: str) -> float:
        """The API server wrote the stamp, so only its clock can tell. Where that fails, the age counts from now."""
        if now := self._client.server_time():
            with contextlib.suppress(ValueError, OverflowError):
                return max(0, now - datetime.fromisoformat(stamp).timestamp())
        return 0

    def _cache_may_lack_the_agent(self) -> bool:
        """A node has no cheap way to an exact list of its pods, but an agent that listens shows that one runs."""
        is_recent = time.monotonic() - self._last_saw_an_agent < RESTART_GRACE_SECONDS
        return bool(self._settings.socket) and is_recent and is_listening(self._settings.socket)


def _has_zone_hints(service: Service) -> bool:
    return any(endpoint.for_zones for endpoint in service.endpoints)
