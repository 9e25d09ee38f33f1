"""The nodes that have two agents of one kind, or one that no DaemonSet owns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eyewall.changes import agents
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import DaemonSet, ObjectRef, Orphan
from eyewall.cluster import agents as reading
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.reads import Reads
from eyewall.cluster.status.health import Finding
from eyewall.config import chaining_modes, constants
from eyewall.config.names import Names

_CNI = "CNI agents"
_PROXY = "kube-proxy pods"


class _Pod(NamedTuple):
    name: str
    role: str
    is_orphan: bool


class SecondAgents:
    """Without `runs_a_cni` the pod network is someone else's, and may rightly have several parts."""

    def __init__(self, client: Client, names: Names, *, runs_a_cni: bool) -> None:
        self._pods: dict[str, list[_Pod]] = {}
        with Reads(client) as reads:
            daemonsets = reads.attempt("daemonsets", "the DaemonSets", lambda _: reading.daemonsets(reads)) or []
            orphans = reads.attempt("orphans", "the pods", lambda _: _all_orphans(reads, daemonsets)) or []
            sources: list[DaemonSet | Orphan] = [*daemonsets, *orphans]
            roles = {_PROXY: {agents.KUBE_PROXY}} | ({_CNI: _rival_cnis(reads, names, sources)} if runs_a_cni else {})
            for role, kinds in roles.items():
                self._add(reads, role, [each for each in sources if kinds.intersection(each.agents)])
        notes = {f"A second agent could go unseen: cannot read {each.what}.": each for each in reads.unread}
        self.warnings = [note for note, read in notes.items() if read.is_forbidden]
        self.problems = [f"{note} {read.why}" for note, read in notes.items() if not read.is_forbidden]

    def _add(self, reads: Reads, role: str, sources: Sequence[DaemonSet | Orphan]) -> None:
        for each in sources:
            if isinstance(each, Orphan):
                pod = _Pod(f"{each.namespace}/{each.name}", role, not each.is_static)
                self._pods.setdefault(each.node, []).append(pod)
            # One DaemonSet alone keeps to one pod a node, so its pods need no look.
            elif len(sources) > 1:
                found = reads.attempt("daemonsets", f"the pods of {each.ref}", reading.nodes_with_a_pod, each) or {}
                for node, name in found.items():
                    self._pods.setdefault(node, []).append(_Pod(f"{each.ref.namespace}/{name}", role, False))

    def on(self, node: str) -> Finding | None:
        return next(self._findings(self._pods.get(node, [])), None)

    @staticmethod
    def _findings(pods: Sequence[_Pod]) -> Iterator[Finding]:
        for role in (_CNI, _PROXY):
            if len(names := sorted(pod.name for pod in pods if pod.role == role)) > 1:
                yield Finding("duplicate", f"{len(names)} {role} run here: {', '.join(names)}")
        for pod in pods:
            if pod.is_orphan:
                yield Finding("orphaned", f"no DaemonSet owns {pod.name}, so nothing would update or replace it")


def _all_orphans(reads: Reads, daemonsets: Sequence[DaemonSet]) -> list[Orphan]:
    return [*reading.orphans(reads, daemonsets), *reading.bare_agents(reads)]


def _rival_cnis(reads: Reads, names: Names, sources: Sequence[DaemonSet | Orphan]) -> set[str]:
    """The CNIs that count as a node's one agent. Where Cilium is chained to another, that one does not."""
    found = {kind for each in sources for kind in each.agents} - {agents.KUBE_PROXY}
    if found > {agents.CILIUM}:
        ref = ObjectRef("v1", "ConfigMap", constants.NAMESPACE, names.cilium.config_map)
        settings = reads.attempt("objects", str(ref), lambda client: client.find(path_of(*ref)) or {})
        if settings is None or chaining_modes.follows_another_cni(dig(settings, "data", chaining_modes.MODE_KEY)):
            return {agents.CILIUM}
    return found
