"""One round over the cluster. Nothing new counts until a second look has found it again."""

import time
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from eyewall.monitors.runtime.kube import Client
from eyewall.monitors.service_map.agents import Agent
from eyewall.monitors.service_map.failures import Failure
from eyewall.monitors.service_map.findings import API_TO_AGENT, Subject, Symptom, fault
from eyewall.monitors.service_map.lists import ListError
from eyewall.monitors.service_map.look import Inspector, Look
from eyewall.monitors.service_map.services import Service
from eyewall.monitors.service_map.settings import Settings
from eyewall.monitors.service_map.snapshot import NO_API_SERVER, Blindness, Reader, Snapshot

# The agents are fed from the API server's cache. If that is stuck they agree with it, and only exact lists can tell.
SWEEPS_PER_AUDIT = 10
# A Service that keeps changing can differ by chance at two looks, but hardly in the same backend at four.
FURTHER_LOOKS = 3
GONE = "the agent's pod is gone"
UNREADABLE = (Subject("", "", ""), fault("the agent cannot be read"))
_OUTAGE = (NO_API_SERVER, "")

Signs = set[tuple[Subject, Symptom]]


@dataclass
class Sweep:
    """What was found and confirmed. With no `looks` at all, the API server could not be asked."""

    blindness: Blindness
    looks: dict[str, Look] | None = None
    # The pods whose look failed twice.
    unreadable: set[str] = field(default_factory=set)
    # The requests that failed, but for those that `blindness` and `unreadable` tell of.
    passing_failures: list[Failure] = field(default_factory=list)


class Sweeper:
    """A first look may use the API server's cache. No alarm begins or ends on the cache's word alone."""

    def __init__(self, client: Client, settings: Settings, on_progress: Callable[[], None]) -> None:
        self._settings = settings
        self._reader = Reader(client, settings, on_progress)
        self._inspector = Inspector(client, settings, on_progress)
        self._known: dict[str, Signs] = {}
        self._known_blindness: set[tuple[str, str]] = set()
        self._failures: list[Failure] = []
        # Pods that start together must not audit together.
        self._sweeps_until_audit = zlib.crc32(settings.pod_uid.encode()) % SWEEPS_PER_AUDIT

    def sweep(self) -> Sweep:
        self._failures = []
        try:
            sweep = self._sweep_or_retry()
        except ListError as error:
            self._known_blindness.add(_OUTAGE)
            sweep, alarming = Sweep({_OUTAGE: str(error)}), [error.failure]
        else:
            self._known_blindness = set(sweep.blindness)
            self._sweeps_until_audit = (self._sweeps_until_audit - 1) % SWEEPS_PER_AUDIT
            looks = sweep.looks or {}
            alarming = self._inspector.failures_in(looks[pod] for pod in sweep.unreadable)
        told = {failure.key for failure in alarming}
        sweep.passing_failures = [failure for failure in self._failures if failure.key not in told]
        return sweep

    def _sweep_or_retry(self) -> Sweep:
        try:
            return self._sweep()
        except ListError as error:
            if _OUTAGE in self._known_blindness:
                raise
            self._failures.append(error.failure)
        time.sleep(self._settings.confirm_seconds)
        return self._sweep()

    def _first_snapshot(self) -> Snapshot:
        is_audit = self._sweeps_until_audit == 0
        is_drifting = any(_has_drift_from_the_api(signs) for signs in self._known.values())
        snapshot = self._reader.snapshot(exact_agents=is_audit, exact_services=is_audit or is_drifting)
        if snapshot.blindness.keys() - self._known_blindness:
            time.sleep(self._settings.confirm_seconds)
            return self._reader.snapshot()
        sees_again = self._known_blindness - snapshot.blindness.keys() - {_OUTAGE}
        lacks_a_faulty_pod = any(signs and pod not in snapshot.agents for pod, signs in self._known.items())
        return self._reader.snapshot() if (sees_again or lacks_a_faulty_pod) and not is_audit else snapshot

    def _look_at(self, agents: Iterable[Agent], services: dict[str, Service]) -> dict[str, Look]:
        looks = self._inspector.look_at(agents, services)
        self._failures += self._inspector.failures_in(looks.values())
        return looks

    def _sweep(self) -> Sweep:
        snapshot = self._first_snapshot()
        blindness = snapshot.blindness
        looks = self._look_at(snapshot.agents.values(), snapshot.services)
        doubts = {pod: _signs(look) - self._known.get(pod, set()) for pod, look in looks.items()}

        for _ in range(FURTHER_LOOKS):
            if not any(doubts.values()):
                break
            before = _revisions(snapshot.services, doubts)
            time.sleep(self._settings.confirm_seconds)
            snapshot = self._reader.snapshot()
            doubted = [pod for pod in doubts if doubts[pod]]
            again = self._look_at(filter(None, map(snapshot.agents.get, doubted)), snapshot.services)
            for pod in doubted:
                looks[pod] = again.get(pod) or Look(looks[pod].agent._replace(restarting=True), failure=GONE)
                doubts[pod] &= _signs(looks[pod])
            doubted_services = _revisions(snapshot.services, doubts)
            if not doubted_services or _revisions(self._reader.services(), doubts).items() <= before.items():
                break

        self._known = {pod: self._settle(look, doubts[pod]) for pod, look in looks.items()}
        return Sweep(blindness, looks, {pod for pod, signs in self._known.items() if UNREADABLE in signs})

    def _settle(self, look: Look, confirmed: Signs) -> Signs:
        """Strips the look of what is unconfirmed, and returns what is now known about its pod."""
        known = self._known.get(look.agent.pod, set())
        standing = _signs(look) & (known | confirmed)
        limited = {
            subject: finding.limited_to(frozenset(each for each in finding.symptoms if (subject, each) in standing))
            for subject, finding in look.findings.items()
        }
        look.findings = {subject: finding for subject, finding in limited.items() if finding.symptoms}
        # A look that failed clears nothing that it did not see.
        return standing | {sign for sign in known if look.failure and sign[0].step not in look.compared}


def _signs(look: Look) -> Signs:
    signs = {(subject, symptom) for subject, finding in look.findings.items() for symptom in finding.symptoms}
    return signs | {UNREADABLE} if look.failure and not look.agent.restarting else signs


def _has_drift_from_the_api(signs: Signs) -> bool:
    return any(subject.step == API_TO_AGENT for subject, _ in signs)


def _revisions(services: dict[str, Service], doubts: dict[str, Signs]) -> dict[str, tuple[str, ...]]:
    names = {subject.service for signs in doubts.values() for subject, _ in signs if subject.service}
    return {name: tuple(sorted(services[name].revisions)) if name in services else () for name in names}
