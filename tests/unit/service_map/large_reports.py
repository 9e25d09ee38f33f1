"""The reports of large clusters, made from what the sweeps found."""

from unittest import mock

from eyewall.monitors.service_map.agents import Agent
from eyewall.monitors.service_map.alarms import AgentState, Alarms
from eyewall.monitors.service_map.findings import STEPS, UNUSED, Finding, Subject, fault

# JSON spends twelve bytes on each of these.
COSTLY_TEXT = "\N{CYCLONE}" * 400


def long_names(count):
    return [f"{index:05}." + ".".join(["n" * 61] * 4) for index in range(count)]


def alarms_of(states, cause=lambda node: f"{node[:5]} {COSTLY_TEXT}", notes=0):
    """`states` has one for each node. `notes` is the number of problems, and of warnings."""
    alarms = Alarms(mock.Mock(), mock.Mock())
    for node, state in states.items():
        agent = alarms.agents[node] = AgentState(Agent(node, node, (18, 0)))
        if state == "drift":
            agent.findings = {Subject(step, "ns/dns", "10.3.0.10:53"): finding(cause(node)) for step in STEPS}
        elif state == "unknown":
            agent.failure = cause(node)
    for index in range(notes):
        alarms.blindness["no-service", str(index)] = f"{index} {COSTLY_TEXT}"
        alarms.unused[Subject(UNUSED, "ns/dns", str(index))] = finding(COSTLY_TEXT)
    return alarms


def finding(cause):
    return Finding(frozenset({fault(cause)}))
