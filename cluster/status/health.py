"""What should run in a cluster, and what was found."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from eyewall.changes.outline import Outline
from eyewall.cluster.rollout import record
from eyewall.cluster.status.reports import DnsVerdict
from eyewall.config.names import Names

_IF_ON_PURPOSE = "If it is off on purpose, pass the stack file."


class Finding(NamedTuple):
    """One cell of the table. It has a cause exactly when it is not healthy."""

    state: str
    cause: str = ""


OFF = Finding("off")


@dataclasses.dataclass(frozen=True)
class NodeStatus:
    name: str
    ready: bool
    agent: Finding
    dns: Finding
    drift: Finding
    # Where the drift is: api-to-agent, agent-to-kernel or both.
    steps: tuple[str, ...]
    kernel_checked: bool

    @property
    def causes(self) -> list[str]:
        if not self.ready:
            return ["the node is not Ready"]
        return [finding.cause for finding in (self.agent, self.dns, self.drift) if finding.cause]


@dataclasses.dataclass
class Status:
    context: str
    server: str
    nodes: list[NodeStatus] = dataclasses.field(default_factory=list)
    dns: DnsVerdict | None = None
    rollout: record.Progress | None = None
    # About the whole cluster. A problem makes it unhealthy; a warning does not.
    problems: list[str] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)

    @property
    def healthy(self) -> bool:
        return not self.problems and not any(node.causes for node in self.nodes)


class Expected(NamedTuple):
    """What should run. Without a stack file that is the default plan, with whichever CNI is found."""

    parts: Sequence[Outline]
    names: Names
    is_from_a_file: bool
    runs_envoy: bool = False

    def runs(self, provides: str) -> bool:
        return any(part.provides == provides and part.runner == "ours" for part in self.parts)

    @property
    def hint(self) -> str:
        return "" if self.is_from_a_file else _IF_ON_PURPOSE
