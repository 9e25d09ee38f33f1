"""What one look at one agent can find."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

API_TO_AGENT = "api-to-agent"
AGENT_TO_KERNEL = "agent-to-kernel"
STEPS = (API_TO_AGENT, AGENT_TO_KERNEL)
# Not a step: the agent is right, and the Service's author is probably not.
UNUSED = "unused"

_LISTED_AT_MOST = 50


class Subject(NamedTuple):
    step: str
    service: str
    # A frontend; for an unused backend, that backend.
    address: str


class Symptom(NamedTuple):
    """The unit that a second look must find again."""

    kind: str
    text: str


def unexpected(backends: Iterable[str]) -> set[Symptom]:
    return {Symptom("unexpected", backend) for backend in backends}


def missing(backends: Iterable[str]) -> set[Symptom]:
    return {Symptom("missing", backend) for backend in backends}


def fault(text: str) -> Symptom:
    return Symptom("fault", text)


def listing(items: Iterable[object], at_most: int = _LISTED_AT_MOST) -> str:
    texts = [str(item) for item in items]
    rest = [f"+{len(texts) - at_most}-more"] if len(texts) > at_most else []
    return ",".join(texts[:at_most] + rest)


@dataclass(frozen=True, slots=True)
class Finding:
    symptoms: frozenset[Symptom]
    expected: str = ""
    actual: str = ""
    evidence: dict[str, str] = field(default_factory=dict)

    def of_kind(self, kind: str) -> list[str]:
        return sorted(symptom.text for symptom in self.symptoms if symptom.kind == kind)

    def limited_to(self, symptoms: frozenset[Symptom]) -> "Finding":
        return replace(self, symptoms=self.symptoms & symptoms)

    @property
    def cause(self) -> str:
        backends = [
            f"{kind} {listing(found, 3)}" for kind in ("unexpected", "missing") if (found := self.of_kind(kind))
        ]
        return "; ".join(self.of_kind("fault")[:3] + backends)


Findings = dict[Subject, Finding]
