"""One round over the cluster. Nothing new counts until a second look has found it again."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from eyewall.monitors.runtime.kube import ApiError, Client
from eyewall.monitors.service_map.findings import Subject, Symptom, fault
from eyewall.monitors.service_map.look import Inspector, Look
from eyewall.monitors.service_map.services import Service
from eyewall.monitors.service_map.settings import Settings
from eyewall.monitors.service_map.snapshot import NO_API_SERVER, Blindness, read_services, read_snapshot

# A Service that keeps changing can differ by chance at two looks, but hardly in the same backend at four.
FURTHER_LOOKS = 3
GONE = "the agent's pod is gone"
UNREADABLE = (Subject("", "", ""), fault("the agent cannot be read"))

Signs = set[tuple[Subject, Symptom]]


@dataclass
class Sweep:
    """What was found and confirmed. With no `looks` at all, the API server could not be asked."""

    blindness: Blindness
    looks: dict[str, Look] | None = None
    # The pods whose look failed twice.
    unreadable: set[str] = field(default_factory=set)


class Sweeper:
    def __init__(self, client: Client, settings: Settings, on_progress: Callable[[], None]) -> None:
        self._client = client
        self._settings = settings
        self._inspector = Inspector(client, settings, on_progress)
        self._known: dict[str, Signs] = {}
        self._known_blindness: set[tuple[str, str]] = set()

    def sweep(self) -> Sweep:
        try:
            try:
                sweep = self._sweep()
            except ApiError:
                if (NO_API_SERVER, "") in self._known_blindness:
                    raise
                time.sleep(self._settings.confirm_seconds)
                sweep = self._sweep()
        except ApiError as error:
            sweep = Sweep({(NO_API_SERVER, ""): str(error)})
        self._known_blindness = set(sweep.blindness)
        return sweep

    def _sweep(self) -> Sweep:
        client, settings = self._client, self._settings
        snapshot = read_snapshot(client, settings)
        if snapshot.blindness.keys() - self._known_blindness:
            time.sleep(settings.confirm_seconds)
            snapshot = read_snapshot(client, settings)
        blindness = snapshot.blindness
        looks = self._inspector.look_at(snapshot.agents.values(), snapshot.services)
        doubts = {pod: _signs(look) - self._known.get(pod, set()) for pod, look in looks.items()}

        for _ in range(FURTHER_LOOKS):
            if not any(doubts.values()):
                break
            before = _revisions(snapshot.services, doubts)
            time.sleep(settings.confirm_seconds)
            snapshot = read_snapshot(client, settings)
            doubted = [pod for pod in doubts if doubts[pod]]
            again = self._inspector.look_at(filter(None, map(snapshot.agents.get, doubted)), snapshot.services)
            for pod in doubted:
                looks[pod] = again.get(pod) or Look(looks[pod].agent._replace(restarting=True), failure=GONE)
                doubts[pod] &= _signs(looks[pod])
            doubted_services = _revisions(snapshot.services, doubts)
            if not doubted_services or _revisions(read_services(client, settings), doubts).items() <= before.items():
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


def _revisions(services: dict[str, Service], doubts: dict[str, Signs]) -> dict[str, tuple[str, ...]]:
    names = {subject.service for signs in doubts.values() for subject, _ in signs if subject.service}
    return {name: tuple(sorted(services[name].revisions)) if name in services else () for name in names}
