"""What is wrong right now. Each change is told once, in the log and as an Event."""

from dataclasses import dataclass, field

from eyewall.monitors.runtime import events
from eyewall.monitors.runtime.process import log
from eyewall.monitors.service_map.agents import Agent
from eyewall.monitors.service_map.failures import gist
from eyewall.monitors.service_map.findings import STEPS, UNUSED, Finding, Findings, Subject, listing
from eyewall.monitors.service_map.look import Look
from eyewall.monitors.service_map.settings import Settings
from eyewall.monitors.service_map.snapshot import Blindness
from eyewall.monitors.service_map.sweep import Sweep

DRIFT = "CILIUM_SERVICE_MAP_DRIFT"
RECOVERED = "CILIUM_SERVICE_MAP_RECOVERED"
CHECK_FAILED = "CILIUM_SERVICE_MAP_CHECK_FAILED"
UNUSED_BACKEND = "CILIUM_SERVICE_MAP_UNUSED_BACKEND"

NO_REPORT = "report"


@dataclass
class AgentState:
    agent: Agent
    # Includes what an earlier sweep found in a step that the last one could not read.
    findings: Findings = field(default_factory=dict)
    # Why the last sweep could not read it all, and the reason that was last reported.
    failure: str = ""
    reported_failure: str = ""

    @property
    def drift(self) -> Findings:
        return {subject: finding for subject, finding in self.findings.items() if subject.step in STEPS}


def summary(drift: Findings) -> str:
    subject = min(drift, key=lambda each: (STEPS.index(each.step), each))
    others = f" (and {len(drift) - 1} more)" if len(drift) > 1 else ""
    return f"{subject.step}: {subject.service} {subject.address}: {drift[subject].cause}{others}"


class Alarms:
    def __init__(self, settings: Settings, sink: events.Events) -> None:
        self._events = sink
        self._own_pod = events.namespaced("Pod", settings.namespace, settings.pod_name, settings.pod_uid)
        # By pod name.
        self.agents: dict[str, AgentState] = {}
        self.blindness: Blindness = {}
        self.unused: Findings = {}
        # Why the last report could not be written.
        self.report_failure = ""

    def by_node(self) -> dict[str, list[AgentState]]:
        """A node has two agents while one replaces the other."""
        nodes: dict[str, list[AgentState]] = {}
        for state in self.agents.values():
            nodes.setdefault(state.agent.node, []).append(state)
        return dict(sorted(nodes.items()))

    def update(self, sweep: Sweep) -> None:
        if sweep.looks is None:
            self._update_blindness(self.blindness | sweep.blindness)
            for state in self.agents.values():
                state.failure = "the API server could not be asked"
            return
        self._update_blindness(sweep.blindness)
        for pod in self.agents.keys() - sweep.looks.keys():
            gone = self.agents.pop(pod)
            if gone.drift or gone.reported_failure:
                self._recovered(gone.agent, "the agent's pod is gone, and its alarms with it")
        for pod, look in sweep.looks.items():
            state = self.agents.setdefault(pod, AgentState(look.agent))
            self._update_failure(state, look, confirmed=pod in sweep.unreadable)
            self._update_findings(state, look)
        self._update_unused()

    def update_report_failure(self, error: str) -> None:
        text = error and f"cannot publish the verdict: {error}"
        self._tell_of_the_monitor(NO_REPORT, self.report_failure, text)
        self.report_failure = text

    def _update_blindness(self, blindness: Blindness) -> None:
        for key in blindness | self.blindness:
            self._tell_of_the_monitor(key[0], self.blindness.get(key, ""), blindness.get(key, ""))
        self.blindness = blindness

    def _tell_of_the_monitor(self, reason: str, before: str, now: str) -> None:
        if now and gist(now) != gist(before):
            log(CHECK_FAILED, reason=reason, error=now)
            self._events.emit(self._own_pod, "ServiceMapCheckFailed", now)
        elif before and not now:
            log(RECOVERED, reason=reason, was=before)
            self._events.emit(self._own_pod, "ServiceMapRecovered", f"no longer so: {before}", warning=False)

    def _update_failure(self, state: AgentState, look: Look, confirmed: bool) -> None:
        agent = look.agent
        state.failure = look.failure
        if not look.failure and state.reported_failure:
            state.reported_failure = ""
            self._recovered(agent, "the agent answers again")
        elif confirmed and not agent.restarting:
            if gist(look.failure) != gist(state.reported_failure):
                log(CHECK_FAILED, pod=agent.pod, node=agent.node, error=look.failure)
                self._events.emit(events.node(agent.node), "ServiceMapCheckFailed", f"{agent.pod}: {look.failure}")
            state.reported_failure = look.failure

    def _update_findings(self, state: AgentState, look: Look) -> None:
        agent, before = look.agent, state.drift
        unseen = {subject: old for subject, old in state.findings.items() if subject.step not in look.compared}
        state.findings = unseen | look.findings
        drift = state.drift
        changed = {
            subject: finding
            for subject, finding in sorted(drift.items())
            if subject not in before or before[subject].symptoms != finding.symptoms
        }
        for subject, finding in changed.items():
            _log_drift(agent, subject, finding)
        if changed:
            self._events.emit(events.node(agent.node), "ServiceMapDrift", summary(changed))
        healed = sorted(before.keys() - drift.keys())
        for step, service, frontend in healed:
            log(RECOVERED, pod=agent.pod, node=agent.node, frontend=frontend, service=service, step=step)
        if healed:
            message = f"agrees again: {listing((' '.join(subject) for subject in healed), 5)}"
            self._events.emit(events.node(agent.node), "ServiceMapRecovered", message, warning=False)

    def _update_unused(self) -> None:
        """These are about a Service and not a node, so all the agents together give one report."""
        unused = {
            subject: finding
            for state in self.agents.values()
            for subject, finding in state.findings.items()
            if subject.step == UNUSED
        }
        for subject in sorted(unused.keys() - self.unused.keys()):
            log(UNUSED_BACKEND, service=subject.service, backend=subject.address, cause=unused[subject].cause)
            self._events.emit(self._own_pod, "ServiceMapUnusedBackend", describe_unused(subject, unused[subject]))
        self.unused = unused

    def _recovered(self, agent: Agent, note: str) -> None:
        log(RECOVERED, pod=agent.pod, node=agent.node, note=note)
        self._events.emit(events.node(agent.node), "ServiceMapRecovered", note, warning=False)


def describe_unused(subject: Subject, finding: Finding) -> str:
    return f"{subject.service}: Cilium does not use the ready backend {subject.address}: {finding.cause}"


def _log_drift(agent: Agent, subject: Subject, finding: Finding) -> None:
    log(
        DRIFT,
        pod=agent.pod,
        node=agent.node,
        frontend=subject.address,
        service=subject.service,
        step=subject.step,
        expected_backends=finding.expected,
        actual_backends=finding.actual,
        unexpected_backends=listing(finding.of_kind("unexpected")),
        missing_backends=listing(finding.of_kind("missing")),
        cause=finding.cause,
        **finding.evidence,
    )
