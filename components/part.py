"""One system's share of the plan. It loads no SDK, so commands that need no objects start quickly."""

import dataclasses
from collections.abc import Sequence
from typing import Literal, NamedTuple

from eyewall.changes.outline import HOST_NETWORK, Outline, Workload
from eyewall.config import constants


class OpenPort(NamedTuple):
    """A port that nodes must be able to reach on each other."""

    protocol: Literal["TCP", "UDP", "ICMP"]
    port: int | None
    purpose: str


NODE_HEALTH = OpenPort("TCP", constants.NODE_HEALTH_PORT, "node health, for load balancers")


class Certificate(NamedTuple):
    name: str
    host: str
    usage: Literal["server", "client"]
    other_hosts: Sequence[str] = ()

    @property
    def hosts(self) -> list[str]:
        return [self.host, *self.other_hosts]


class Authority(NamedTuple):
    """A CA in Pulumi's state, and the certificates that it signs for one part."""

    name: str
    setting: str
    common_name: str
    title: str
    how_to_replace: str
    """With {resource} for the CA's Pulumi name."""
    certificates: Sequence[Certificate]
    days: int
    renew_before_days: int
    secret: str | None = None
    """The Secret that also holds the CA and its key. An adoption takes them from there."""


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Part(Outline):
    builder: str
    """The module whose `build(config, inputs)` returns the part's objects. It is imported only when they are needed."""
    component: str | None
    """The Pulumi component that holds the objects; None for the network itself. It is in URNs, so it stays."""
    after: Sequence[str] = HOST_NETWORK
    """What must be ready first, as other parts name it in `provides`."""
    ports: Sequence[OpenPort] = ()
    authority: Authority | None = None
    workloads: Sequence[Workload] = ()
    """For `eyewall status`. A CNI's agent comes first."""
