"""Gathers the nodes that have one cause, so that thousands fit on a screen."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from eyewall.cluster.status.health import NodeStatus

# What explains other faults comes before them, and what is merely unknown comes last.
_WORST_FIRST = (
    ("paths", "cut-off"),
    ("node", "not-ready"),
    *((check, state) for check in ("agent", "proxy") for state in ("duplicate", "missing", "not-ready", "orphaned")),
    ("paths", "mtu"),
    ("paths", "broken"),
    ("dns", "failing"),
    ("drift", "drift"),
    ("dns", "degraded"),
)
_RANKS = {kind: rank for rank, kind in enumerate(_WORST_FIRST)}

_PARTICULARS = re.compile(
    "|".join(
        (
            r"\b[0-9]{1,3}(\.[0-9]{1,3}){3}\b",
            r"(?<![\w:])[0-9a-f]{0,4}(:[0-9a-f]{0,4}){2,7}(?![\w:])",
            r"\b[0-9]+(\.[0-9]+)? ?(ms|s|seconds|minutes)\b",
            # Kubernetes ends a pod's name with five of these characters, after its ReplicaSet's hash if it has one.
            r"(-[bcdfghjklmnpqrstvwxz2456789]{6,10})?-[bcdfghjklmnpqrstvwxz2456789]{5}(?![\w.-])",
        )
    )
)


class Group(NamedTuple):
    check: str
    state: str
    cause: str
    """As the first node has it."""
    nodes: Sequence[str]
    is_exact: bool
    """Whether the others have it to the letter."""
    rank: int


def groups(nodes: Iterable[NodeStatus]) -> list[Group]:
    """Worst first, and then the largest. A DNS fault that only follows from a path fault is left out."""
    members: dict[tuple[int, str, str, str], dict[str, str]] = {}
    for node in nodes:
        for check, finding in node.faults:
            if check == "dns" and node.follows_from:
                continue
            rank = _RANKS.get((check, finding.state), len(_RANKS))
            state = ",".join(node.steps) if check == "drift" and node.steps else finding.state
            # A path fault names nodes, and a node's name can look like an address or a pod's.
            is_a_path = check == "paths" and finding.state != "unknown"
            gist = finding.cause if is_a_path else _gist(finding.cause, node.name)
            members.setdefault((rank, check, state, gist), {})[node.name] = finding.cause
    found = [
        Group(check, state, next(iter(causes.values())), list(causes), len(set(causes.values())) == 1, rank)
        for (rank, check, state, _), causes in members.items()
    ]
    return sorted(found, key=lambda group: (group.rank, -len(group.nodes)))


def worst(every: Sequence[Group], most: int) -> list[Group]:
    """Each kind of fault gets its first line before any gets a second, so that many of one kind hide no other."""
    firsts: dict[tuple[str, str], int] = {}
    for place, group in enumerate(every):
        firsts.setdefault((group.check, group.state), place)
    chosen = list(dict.fromkeys([*firsts.values(), *range(len(every))]))[:most]
    return [every[place] for place in sorted(chosen)]


def _gist(cause: str, node: str) -> str:
    """A cause without the node's own name, and without pods' names, addresses and ages."""
    words = re.split(r"([\s/,:;\"()]+)", cause) if node in cause else [cause]
    # A static pod's name ends with its node's.
    unnamed = (word.removesuffix(node) if f"-{word}".endswith(f"-{node}") else word for word in words)
    return _PARTICULARS.sub("", "".join(unnamed))
