"""One look at the agents: read each, and compare."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import quote

from eyewall.monitors.runtime.failures import WRONG_SHAPE
from eyewall.monitors.runtime.json_stream import JsonStream
from eyewall.monitors.runtime.kube import Client
from eyewall.monitors.service_map.agents import Agent, parse_service_list
from eyewall.monitors.service_map.compare import compare_agent
from eyewall.monitors.service_map.failures import Failure
from eyewall.monitors.service_map.findings import AGENT_TO_KERNEL, API_TO_AGENT, UNUSED, Findings
from eyewall.monitors.service_map.kernel import compare_kernel, parse_kernel_maps
from eyewall.monitors.service_map.services import Service
from eyewall.monitors.service_map.settings import Settings
from eyewall.monitors.service_map.sources import Chunks, SourceError, read_socket, run_in_pod

# Agents are read side by side only as far as their lists together stay within this many Services, to bound memory.
_SERVICES_IN_FLIGHT = 10_000
_ERROR_LENGTH = 500
_UNREADABLE: tuple[type[Exception], ...] = (SourceError, *WRONG_SHAPE)


@dataclass
class Look:
    agent: Agent
    findings: Findings = field(default_factory=dict)
    # The steps that were compared. About the others this look says nothing.
    compared: set[str] = field(default_factory=set)
    # Why it could not compare them all.
    failure: str = ""


class Inspector:
    def __init__(self, client: Client, settings: Settings, on_progress: Callable[[], None]) -> None:
        self._client = client
        self._settings = settings
        self._on_progress = on_progress

    def look_at(self, agents: Iterable[Agent], services: dict[str, Service]) -> dict[str, Look]:
        settings = self._settings
        names = set(settings.services)
        # An address that the agent has given to another Service is drift too.
        ips = {exposure.frontend.ip for each in services.values() for exposure in each.exposures} - {"0.0.0.0", "::"}

        def wanted(service: str, ip: str) -> bool:
            return settings.all_services or service in names or ip in ips

        workers = max(1, min(settings.concurrency, _SERVICES_IN_FLIGHT // max(1, len(services))))
        with ThreadPoolExecutor(workers) as pool:
            looks = pool.map(lambda agent: self._look(agent, services, wanted), agents)
            return {look.agent.pod: look for look in looks}

    def failures_in(self, looks: Iterable[Look]) -> list[Failure]:
        """The requests that failed. None is made to an agent that restarts."""
        failed = (look for look in looks if look.failure and not look.agent.restarting)
        if self._settings.socket:
            return [Failure("GET /v1/service", look.failure) for look in failed]
        return [Failure(f"GET {self._path_of(look.agent)}/exec", look.failure) for look in failed]

    def _look(self, agent: Agent, services: dict[str, Service], wanted: Callable[[str, str], bool]) -> Look:
        settings = self._settings
        look = Look(agent)
        if agent.restarting:
            look.failure = "the agent is starting or stopping"
            return look
        what = "the agent's service list"
        try:
            with closing(self._open(agent, time.monotonic() + settings.timeout_seconds)) as chunks:
                stream = JsonStream(chunks)
                entries = parse_service_list(stream, wanted)
                look.findings |= compare_agent(services, entries, agent, settings.agent_options)
                look.compared |= {API_TO_AGENT, UNUSED}
                if settings.check_kernel:
                    what = "the kernel's maps"
                    rows = parse_kernel_maps(stream, entries)
                    look.findings |= compare_kernel(entries, rows, {s.name for s in services.values() if s.is_global})
                    look.compared.add(AGENT_TO_KERNEL)
                stream.finish()
        except TimeoutError:
            look.failure = f"cannot read {what}: no answer within {settings.timeout_seconds:g} s"
        except _UNREADABLE as error:
            look.failure = f"cannot read {what}: {' '.join(str(error).split())[:_ERROR_LENGTH]}"
        if not settings.all_services:
            # Rows of other Services were read only because they share an address with ours.
            look.findings = {key: found for key, found in look.findings.items() if key.service in settings.services}
        self._on_progress()
        return look

    def _open(self, agent: Agent, deadline: float) -> Chunks:
        settings = self._settings
        if settings.socket:
            return read_socket(settings.socket, deadline)
        return run_in_pod(self._client, self._path_of(agent), settings.agent_container, settings.command, deadline)

    def _path_of(self, agent: Agent) -> str:
        return f"/api/v1/namespaces/{self._settings.namespace}/pods/{quote(agent.pod, safe='')}"
