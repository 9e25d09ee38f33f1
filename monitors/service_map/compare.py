"""The first step: does the agent's memory agree with the API server?"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce

from eyewall.monitors.service_map.addresses import (
    CLUSTER_IP,
    EXTERNAL_IP,
    LOAD_BALANCER,
    LOCAL_REDIRECT,
    NODE_PORT,
    Frontend,
)
from eyewall.monitors.service_map.agents import ACTIVE, TERMINATING, Agent, Entry
from eyewall.monitors.service_map.expected import Bounds, Expectation
from eyewall.monitors.service_map.findings import (
    API_TO_AGENT,
    UNUSED,
    Finding,
    Findings,
    Subject,
    Symptom,
    fault,
    listing,
    missing,
    unexpected,
)
from eyewall.monitors.service_map.services import Exposure, Service
from eyewall.monitors.service_map.settings import AgentOptions

# The agent also makes entries of its own, under names that no Service can have.
_SERVICE_NAME = re.compile(r"[a-z0-9-]+/[a-z0-9-]+")
_FROM_A_SERVICE = (CLUSTER_IP, NODE_PORT, LOAD_BALANCER, EXTERNAL_IP)


def compare_agent(
    services: dict[str, Service], entries: dict[Frontend, Entry], agent: Agent, options: AgentOptions
) -> Findings:
    """`entries` holds the agent's rows for the watched Services, whether or not those still exist."""
    # Up to 1.17 a node port also has a row for each of the node's addresses.
    node_port_rows = defaultdict(list)
    for frontend, entry in entries.items():
        if entry.kind == NODE_PORT and frontend != frontend.on_every_address():
            node_port_rows[frontend.on_every_address()].append(frontend)

    findings: Findings = {}
    unexplained = set(entries)
    for service in services.values():
        expectation = Expectation(service, agent, options)
        rows: dict[Frontend, list[Exposure]] = defaultdict(list)
        for exposure in service.exposures:
            frontend = exposure.frontend
            if frontend not in entries and frontend.without_protocol() in entries:
                frontend = frontend.without_protocol()
            for row in (frontend, *node_port_rows.get(frontend, ())):
                rows[row].append(exposure)
        for frontend, exposures in rows.items():
            unexplained.discard(frontend)
            findings.update(_compare_row(expectation, frontend, exposures, entries.get(frontend)))
        for endpoint, cause in expectation.never_used():
            findings[Subject(UNUSED, service.name, endpoint.ip)] = Finding(frozenset({fault(cause)}))

    for frontend in unexplained:
        entry = entries[frontend]
        if entry.kind in _FROM_A_SERVICE and _SERVICE_NAME.fullmatch(entry.service):
            actual = [frontend.qualified(backend) for backend in sorted(entry.in_state(ACTIVE))]
            symptoms = {fault("the agent keeps a frontend that is gone"), *unexpected(actual)}
            findings[Subject(API_TO_AGENT, entry.service, str(frontend))] = Finding(
                frozenset(symptoms), actual=listing(actual), evidence={"agent_entry": describe(entry)}
            )
    return findings


def describe(entry: Entry | None) -> str:
    if entry is None:
        return "absent"
    return listing(f"{backend}({state})" for backend, state in sorted(entry.backends.items())) or "empty"


def _compare_row(
    expectation: Expectation, frontend: Frontend, exposures: list[Exposure], entry: Entry | None
) -> Iterator[tuple[Subject, Finding]]:
    """Several exposures share a row where the agent ignores protocols; it may then follow any of them."""
    service = expectation.service
    if entry is None and not any(map(expectation.is_required, exposures)):
        return
    if entry and entry.kind == LOCAL_REDIRECT:
        return

    def bounds_of(state: str) -> Bounds:
        return reduce(Bounds.either, (expectation.backends(exposure, state) for exposure in exposures))

    bounds, actual = bounds_of(ACTIVE), entry.in_state(ACTIVE) if entry else set()
    if entry:
        yield from _shadowed(service, bounds.may - bounds.must - actual)
    if not actual and not bounds.must:
        # With no active backend, new connections go to those that are draining.
        bounds, actual = bounds_of(TERMINATING), entry.in_state(TERMINATING) if entry else set()

    surplus = set() if service.is_global else actual - bounds.may
    symptoms: set[Symptom] = unexpected(map(frontend.qualified, surplus))
    symptoms |= missing(map(frontend.qualified, bounds.must - actual))
    if entry is None:
        symptoms.add(fault("the agent has no entry for this frontend"))
    elif symptoms and entry.service not in (service.name, "/"):
        symptoms.add(fault(f"the agent gives this frontend to {entry.service}"))
    if symptoms:
        yield (
            Subject(API_TO_AGENT, service.name, str(frontend)),
            Finding(
                frozenset(symptoms),
                expected=listing(map(frontend.qualified, sorted(bounds.must | (bounds.may & actual)))),
                actual=listing(map(frontend.qualified, sorted(actual))),
                evidence={"agent_entry": describe(entry), "endpointslices": listing(service.endpoints) or "empty"},
            ),
        )


def _shadowed(service: Service, passed_over: set[str]) -> Iterator[tuple[Subject, Finding]]:
    """Ready backends that the agent does not use, because it believes a second listing of the same address."""
    for backend in passed_over:
        ip = backend.rpartition(":")[0].strip("[]")
        listings = [endpoint for endpoint in service.endpoints if endpoint.ip == ip]
        if {endpoint.ready for endpoint in listings} == {True, False}:
            cause = f"the address is listed as both ready and not, and Cilium keeps one state: {listing(listings)}"
            yield Subject(UNUSED, service.name, ip), Finding(frozenset({fault(cause)}))
