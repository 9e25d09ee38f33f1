"""What the judgements need to know about each part of the plan, as plain data that the guard's process can get."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from eyewall.changes.facts import ObjectRef

Runner = Literal["ours", "external", "off"]

# What a part can provide. Others name these in `after`, so that they need not know which part it is.
NODE_ACCESS = "node access"
ENDPOINT = "endpoint"
SERVICE_PROXY = "service proxy"
HUBBLE_CERTIFICATES = "Hubble's certificates"
POD_NETWORK = "pod network"
DNS = "DNS"
DNS_REPORTS = "DNS reports"
SERVICE_MAP_REPORTS = "service-map reports"
# No part provides this one: the run does, by letting go of what passes to someone else.
HANDOVERS = "handovers"

# What a host-network pod needs before it can start, and what any other pod needs.
HOST_NETWORK = (NODE_ACCESS, ENDPOINT)
WORKING_NETWORK = (*HOST_NETWORK, SERVICE_PROXY, POD_NETWORK, DNS)


class Workload(NamedTuple):
    """A DaemonSet or Deployment of a part, as `eyewall status` shows it."""

    title: str
    kind: Literal["DaemonSet", "Deployment"]
    name: str
    image: str
    selector: str
    """Finds its pods under either naming, where the workload itself cannot be read."""
    container: str = ""
    """The one with that image, unless it has the workload's name."""
    is_declared: bool = True
    """Whether these settings ask for it when its part runs."""
    same_version_as: str = ""
    """The name of the workload whose release it must run."""


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Outline:
    key: str
    """The part's name in messages and records: the path of its settings, such as `coredns`."""
    title: str
    runner: Runner
    """Who runs it: Eyewall, someone else, or nobody."""
    provides: str = ""
    protected_from: Literal["cni", "all"] | None = None
    """The lowest level of `protect` that keeps Pulumi from deleting it."""
    daemon_set: str = ""
    """The name of its DaemonSet, where `eyewall status` or a wait needs it."""
    companion: str = ""
    """The name of a second DaemonSet that it can have, whose pods serve those of the first and restart with them."""
    serves_services: bool = False
    outage: str = "it would be missing for a while"
    """What happens if one of its objects has to be deleted and created again."""
    how_to_leave: str = "turn off the setting that declares it"
    """How to leave a running install to its present owner."""
    when_turned_off: str = ""
    when_turned_on: str = ""

    @property
    def carries_traffic(self) -> bool:
        """Whether an update of its pods can cut the network, and so is staged."""
        return self.provides in (SERVICE_PROXY, POD_NETWORK, DNS)

    def is_companion(self, ref: ObjectRef) -> bool:
        return (ref.kind, ref.name) == ("DaemonSet", self.companion)

    def is_protected_at(self, level: str) -> bool:
        return self.protected_from is not None and level in (self.protected_from, "all")


class Inventory(NamedTuple):
    """A plan's parts, and the identities of their objects by each part's key."""

    parts: Sequence[Outline]
    declared: Mapping[str, Sequence[ObjectRef]]
    left_to_others: Mapping[str, Sequence[ObjectRef]]

    def part_that_declares(self) -> dict[ObjectRef, Outline]:
        return {ref: part for part in self.parts for ref in self.declared.get(part.key, ())}
