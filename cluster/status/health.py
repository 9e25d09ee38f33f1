"""What should run in a cluster, and what was found."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eyewall.changes.outline import Outline, Workload
from eyewall.cluster.rollout import record
from eyewall.cluster.status.reports import DnsVerdict
from eyewall.config.names import Names

_IF_ON_PURPOSE = "If it is off on purpose, pass the stack file."


class Finding(NamedTuple):
    """One cell of the table. A cause makes its node unhealthy."""

    state: str
    cause: str = ""


OK = Finding("ok")
OFF = Finding("off")
_NOT_READY = Finding("not-ready", "the node is not Ready")


@dataclasses.dataclass(frozen=True, slots=True)
class NodeStatus:
    name: str
    ready: bool
    agent: Finding
    proxy: Finding
    # Worst first, and never empty. A node can be one end of several broken paths.
    paths: Sequence[Finding]
    dns: Finding
    drift: Finding
    # Where the drift is: api-to-agent, agent-to-kernel or both.
    steps: tuple[str, ...]
    kernel_checked: bool
    # The nodes out of its reach whose CoreDNS pods are all that is wrong with its DNS.
    follows_from: Sequence[str] = ()

    @property
    def faults(self) -> list[tuple[str, Finding]]:
        """What is not healthy, each after the name of its check."""
        if not self.ready:
            return [("node", _NOT_READY)]
        checks = [("agent", self.agent), ("proxy", self.proxy), *(("paths", each) for each in self.paths)]
        return [each for each in (*checks, ("dns", self.dns), ("drift", self.drift)) if each[1].cause]

    @property
    def causes(self) -> list[str]:
        return [finding.cause for _, finding in self.faults]


class Component(NamedTuple):
    workload: Workload
    is_ours: bool
    ready: int
    wanted: int | None
    """None where only its pods could be read."""
    versions: Mapping[str, int]
    """How many pods run each tag or digest, the most common first."""


@dataclasses.dataclass
class Status:
    context: str
    server: str
    kubernetes_version: str | None = None
    components: list[Component] = dataclasses.field(default_factory=list)
    nodes: list[NodeStatus] = dataclasses.field(default_factory=list)
    dns: DnsVerdict | None = None
    rollout: record.Progress | None = None
    # About the whole cluster. A problem makes it unhealthy; a warning does not.
    problems: list[str] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)

    @property
    def healthy(self) -> bool:
        return not self.problems and not any(node.faults for node in self.nodes)


class Expected(NamedTuple):
    """What should run. Without a stack file that is the default plan, with whichever CNI is found."""

    parts: Sequence[Outline]
    workloads: Mapping[str, Sequence[Workload]]
    """By each part's key."""
    names: Names
    is_from_a_file: bool

    def runs(self, provides: str) -> bool:
        return any(part.provides == provides and part.runner == "ours" for part in self.parts)

    @property
    def hint(self) -> str:
        return "" if self.is_from_a_file else _IF_ON_PURPOSE
