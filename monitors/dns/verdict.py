"""The cluster's condition, from the conditions of its nodes. No I/O."""

import collections
import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from eyewall.monitors.dns import health
from eyewall.monitors.dns.diagnosis import DnsService
from eyewall.monitors.dns.health import State

REASON_UNKNOWN = "ServiceDomainNameResolutionUnknown"


@dataclasses.dataclass(frozen=True)
class Verdict:
    """How many Ready nodes are in each state."""

    counts: Mapping[State, int]

    @property
    def nodes(self) -> int:
        return sum(self.counts.values())

    @property
    def status(self) -> str:
        """Karmada's rule: no judgement without every Ready node, and False only when all of them fail."""
        if not self.nodes or self.counts[State.UNKNOWN]:
            return "Unknown"
        return "False" if self.counts[State.FAILING] == self.nodes else "True"

    def condition(self) -> dict[str, str]:
        counts = self.counts
        return {
            "status": self.status,
            "reason": {"True": health.REASON_READY, "False": health.REASON_FAILED}.get(self.status, REASON_UNKNOWN),
            "message": f"Ready nodes: {self.nodes}, failing: {counts[State.FAILING]}, "
            f"degraded: {counts[State.DEGRADED]}, unknown: {counts[State.UNKNOWN]}",
        }


def judge(states: Iterable[State]) -> Verdict:
    """`states` has one for each Ready node."""
    counts = collections.Counter(states)
    return Verdict({state: counts[state] for state in State})


def find_condition(owner: Mapping[str, Any], condition_type: str) -> Mapping[str, Any]:
    """The condition of that type, or an empty one."""
    conditions = (owner.get("status") or {}).get("conditions") or ()
    return next((condition for condition in conditions if condition.get("type") == condition_type), {})


def only_node(service: DnsService | None, ready_nodes: int) -> str:
    """The node that runs every ready CoreDNS pod although there are other nodes, or nothing."""
    nodes = {pod.node for pod in service.pods} if service else set()
    return nodes.pop() if len(nodes) == 1 and ready_nodes > 1 else ""
