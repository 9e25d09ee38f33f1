"""A node's DNS health, which changes only when a result has held for its threshold. No I/O."""

import dataclasses
import enum
from collections.abc import Mapping
from typing import Any

from eyewall.monitors.dns.diagnosis import Fault

# Karmada's reasons, apart from the one for a degraded node.
REASON_READY = "ServiceDomainNameResolutionReady"
REASON_DEGRADED = "ServiceDomainNameResolutionDegraded"
REASON_FAILED = "ServiceDomainNameResolutionFailed"

# A stale backend loses only some queries, so this many clean rounds in a row do not excuse a fault.
_LUCKY_ROUNDS = 2
# While CoreDNS starts or stops, single rounds blame other parts.
_ROUNDS_TO_CHANGE_CAUSE = 3


class State(enum.StrEnum):
    OK = "ok"
    # Service names resolve, at least at times, and yet something is broken.
    DEGRADED = "degraded"
    FAILING = "failing"
    UNKNOWN = "unknown"


@dataclasses.dataclass(frozen=True)
class Health:
    state: State
    fault: Fault | None = None

    @property
    def summary(self) -> tuple[str, str]:
        """What must differ for a change to be worth a write; the details may differ every round."""
        return self.state, self.fault.cause if self.fault else ""

    def condition(self) -> dict[str, str]:
        reason = {State.OK: REASON_READY, State.DEGRADED: REASON_DEGRADED, State.FAILING: REASON_FAILED}[self.state]
        return {
            "status": "False" if self.state is State.FAILING else "True",
            "reason": reason,
            "message": str(self.fault or ""),
        }

    @classmethod
    def from_condition(cls, condition: Mapping[str, Any]) -> "Health":
        fault = Fault.parse(condition.get("message") or "")
        if condition.get("status") == "False":
            return cls(State.FAILING, fault)
        if condition.get("status") != "True":
            return cls(State.UNKNOWN)
        return cls(State.DEGRADED, fault) if condition.get("reason") == REASON_DEGRADED else cls(State.OK)


class Alarm:
    """Goes on when trouble has lasted `raise_after` seconds, and off when it has been gone for `clear_after`."""

    def __init__(self, raise_after: float, clear_after: float, *, on: bool = False, lucky_rounds: int = 0) -> None:
        self.on = on
        self._raise_after = raise_after
        self._clear_after = clear_after
        self._lucky_rounds = lucky_rounds
        self._contrary_since: float | None = None
        self._agreeing_rounds = 0

    def observe(self, trouble: bool, now: float) -> None:
        if trouble == self.on:
            self._agreeing_rounds += 1
            if self.on or self._agreeing_rounds > self._lucky_rounds:
                self._contrary_since = None
            return
        self._agreeing_rounds = 0
        if self._contrary_since is None:
            self._contrary_since = now
        if now - self._contrary_since >= (self._raise_after if trouble else self._clear_after):
            self.on, self._contrary_since = trouble, None


class Tracker:
    """Turns rounds into health. It carries on from `start`, so a restart during a blip flips nothing."""

    def __init__(self, failure_seconds: float, success_seconds: float, start: Health) -> None:
        self.health = start
        self._failing = Alarm(failure_seconds, success_seconds, on=start.state is State.FAILING)
        self._faulty = Alarm(failure_seconds, success_seconds, on=start.fault is not None, lucky_rounds=_LUCKY_ROUNDS)
        self._rounds_with_other_cause = 0

    def observe(self, resolved: bool, fault: Fault | None, now: float) -> Health:
        """Take in one round. A round that did not resolve always has a fault."""
        self._failing.observe(not resolved, now)
        self._faulty.observe(fault is not None, now)
        if self._faulty.on:
            state = State.FAILING if self._failing.on else State.DEGRADED
            self.health = Health(state, self._fault_to_report(state, fault))
        elif self.health.state is not State.UNKNOWN or resolved:
            self.health = Health(State.OK)
        return self.health

    def _fault_to_report(self, state: State, fault: Fault | None) -> Fault | None:
        reported = self.health.fault
        if fault and reported and fault.cause != reported.cause and state is self.health.state:
            self._rounds_with_other_cause += 1
            if self._rounds_with_other_cause < _ROUNDS_TO_CHANGE_CAUSE:
                return reported
        if fault:
            self._rounds_with_other_cause = 0
        return fault or reported
