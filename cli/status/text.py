"""The status for a terminal. Unless it is asked for in full, its length does not grow with the cluster."""

from collections.abc import Iterator, Sequence

from eyewall.changes.facts import listed
from eyewall.cli import output
from eyewall.cluster.pod_states import brief
from eyewall.cluster.status import folding
from eyewall.cluster.status.health import Component, NodeStatus, Status

_MOST_CAUSES = 12
_MOST_NOTES = 5
_NAMES_WIDTH = 40
_SEE_ALL = "--all shows everything."


def as_lines(status: Status, *, in_full: bool) -> Iterator[str]:
    # Causes quote the cluster, whose text must not steer the terminal.
    for line in _lines(status, in_full=in_full):
        yield line if line.isprintable() else "".join(each if each.isprintable() else " " for each in line)


def _lines(status: Status, *, in_full: bool) -> Iterator[str]:
    yield f"Cluster {status.context} at {status.server}: {'healthy' if status.healthy else 'NOT healthy'}"
    if status.dns:
        yield brief(f"{status.dns.type}={status.dns.status} ({status.dns.message})")
    yield ""
    api_server = ("API server", "-", status.kubernetes_version or "unknown")
    yield from output.table([("COMPONENT", "READY", "VERSION"), api_server, *map(_component, status.components)])
    yield ""
    groups = folding.groups(status.nodes)
    yield _counts(status.nodes, groups)
    if in_full:
        headings = ("NODE", "AGENT", "DNS", "DRIFT", "PROXY", "PATHS", "CAUSE")
        yield from output.table([headings, *map(_node, status.nodes)])
    elif groups:
        yield from _folded(groups)
    if status.problems or status.warnings:
        yield ""
    for kind, notes in (("problem", status.problems), ("warning", status.warnings)):
        yield from (f"{kind}: {note}" for note in (notes if in_full else _bounded(notes)))


def _component(component: Component) -> tuple[str, ...]:
    title = component.workload.title + ("" if component.is_ours else " (external)")
    # Envoy's tags end in a time and a whole commit hash.
    versions = [(f"{tag[:21]}..." if len(tag) > 24 else tag, pods) for tag, pods in component.versions.items()]
    shown = [tag if len(versions) == 1 else f"{tag} ({pods})" for tag, pods in versions]
    return title, f"{component.ready}/{'?' if component.wanted is None else component.wanted}", listed(shown) or "-"


def _counts(nodes: Sequence[NodeStatus], groups: Sequence[folding.Group]) -> str:
    unhealthy, named = sum(bool(node.faults) for node in nodes), len(_nodes_in(groups))
    others = {"not healthy": named, "affected by the path faults below": unhealthy - named}
    counts = [f"{len(nodes) - unhealthy} healthy", *(f"{count} {what}" for what, count in others.items() if count)]
    return f"Nodes: {', '.join(counts)}"


def _nodes_in(groups: Sequence[folding.Group]) -> set[str]:
    return set[str]().union(*(group.nodes for group in groups))


def _folded(groups: Sequence[folding.Group]) -> Iterator[str]:
    shown = folding.worst(groups, _MOST_CAUSES)
    yield from output.table([("NODES", "CHECK", "STATE", "CAUSE"), *map(_group, shown)])
    if rest := [group for group in groups if group not in shown]:
        yield f"Causes not shown: {len(rest)}, on {_names(sorted(_nodes_in(rest)))}. {_SEE_ALL}"


def _group(group: folding.Group) -> tuple[str, ...]:
    cause = brief(group.cause) + ("" if group.is_exact else f" (as on {group.nodes[0]})")
    return _names(group.nodes), group.check, brief(group.state), cause


def _names(nodes: Sequence[str]) -> str:
    return listed(nodes, next((count for count in (3, 2) if len(", ".join(nodes[:count])) <= _NAMES_WIDTH), 1))


def _node(node: NodeStatus) -> tuple[str, ...]:
    follows = f"its DNS fault follows from the path fault of {listed(node.follows_from)}"
    causes = (follows if check == "dns" and node.follows_from else finding.cause for check, finding in node.faults)
    states = (node.agent.state, node.dns.state, ",".join(node.steps) or node.drift.state, node.proxy.state)
    return node.name, *states, node.paths[0].state, "; ".join(causes) or "-"


def _bounded(notes: Sequence[str]) -> Iterator[str]:
    # The end of a long note is what says how to act on it.
    yield from (note if len(note) <= 500 else f"{note[:300]} ... {note[-195:]}" for note in notes[:_MOST_NOTES])
    if len(notes) > _MOST_NOTES:
        yield f"and {len(notes) - _MOST_NOTES} more. {_SEE_ALL}"
