"""The order in which a rollout reaches the nodes."""

import collections
import math
from collections.abc import Collection, Sequence
from typing import TypeVar

from eyewall.changes import guarded
from eyewall.changes.facts import Node
from eyewall.changes.snapshot import Snapshot
from eyewall.config import constants
from eyewall.config.cilium_options.table import MIXED_NODES

T = TypeVar("T")

KINDS = 5
_SPLITTING = {name for name, rule in guarded.RULES.items() if rule is MIXED_NODES} | {"cilium.encryption"}


def nodes_at_once(pace: int | str, nodes: int) -> int:
    """As in Kubernetes, a share is rounded up."""
    return max(1, math.ceil(int(pace.removesuffix("%")) * nodes / 100) if isinstance(pace, str) else pace)


def in_order(nodes: Sequence[Node], doubtful: Collection[str] = ()) -> list[Node]:
    """The best first node comes first: one where a fault would show, of the commonest kind, and a worker."""
    counts = collections.Counter(node.kind for node in nodes)

    def rank(node: Node) -> tuple[bool, int, bool, str]:
        is_control_plane = any(role in node.labels for role in constants.CONTROL_PLANE_TAINTS)
        return node.name in doubtful, -counts[node.kind], is_control_plane, node.name

    return sorted(nodes, key=rank)


def waves(ordered: Sequence[Node], pace: int) -> list[list[str]]:
    """One node, then one of each other common kind, then the rest. No wave has more than `pace` nodes."""
    common = [kind for kind, _ in collections.Counter(node.kind for node in ordered).most_common(KINDS)]
    first_of_kind = {node.kind: node.name for node in reversed(ordered)}
    first = [node.name for node in ordered[:1]]
    kinds = [first_of_kind[kind] for kind in common if first_of_kind[kind] not in first]
    rest = [node.name for node in ordered[1:] if node.name not in kinds]
    return [*batches(first, 1), *batches(kinds, pace), *batches(rest, pace)]


def batches(items: Sequence[T], size: int) -> list[list[T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def splits_the_cluster(old: Snapshot, new: Snapshot) -> bool:
    """Whether updated nodes cannot talk to the others, by design, until the rollout ends."""
    return not _SPLITTING.isdisjoint(new.changed_from(old))
