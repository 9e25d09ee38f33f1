"""The DaemonSets whose pods restart together on a node: one alone, or Cilium's agents and their Envoy."""

from collections.abc import Callable, Collection, Mapping, Sequence

from eyewall.changes.facts import Json, Node, ObjectRef
from eyewall.changes.faults import Fault
from eyewall.cluster import pod_states
from eyewall.cluster.rollout.node_pods import NodePods

# Each member's pods, by node.
Pods = Mapping[NodePods, Mapping[str, Json]]


class Together:
    """A member's pods need those of the members before it."""

    def __init__(self, members: Sequence[NodePods]) -> None:
        self.members = members
        self.running = [each for each in members if not each.is_retired]

    def pace(self, widened_by: Mapping[ObjectRef, int]) -> int:
        return min(each.pace(widened_by.get(each.ref, 0)) for each in self.running)

    def on(self, nodes: Collection[str] | None = None) -> Pods:
        return {each: each.on(nodes) for each in self.members}

    def staying(self, names: Collection[str] | None = None) -> dict[str, Node]:
        return {name: node for each in self.members for name, node in each.staying(names).items()}

    def restart(self, stale: Pods, nodes: Collection[str]) -> None:
        """A later member's pod that has been failing starts afresh too, so that its earlier crashes do not count."""
        renewed: set[str] = set()
        for member in self.members:
            pods = {node: pod for node, pod in stale[member].items() if node in nodes}
            if renewed and not member.is_retired:
                pods |= {node: pod for node, pod in member.on(renewed).items() if _is_failing(pod)}
            member.delete(pods.values())
            renewed |= pods.keys()

    def await_ready(self, nodes: Sequence[str], doubtful_for: Callable[[ObjectRef], Collection[str]]) -> list[Fault]:
        faults: list[Fault] = []
        for member in self.running:
            failed, doubtful = {fault.node for fault in faults}, doubtful_for(member.ref)
            own = member.staying(nodes) if len(self.members) > 1 else nodes
            found = member.await_ready([node for node in nodes if node in own and node not in failed], doubtful)
            faults += found
            if any(fault.node not in doubtful for fault in found):
                break
        return faults


def outdated(pods: Pods) -> Pods:
    return {
        member: {node: pod for node, pod in own.items() if not member.is_current(pod)} for member, own in pods.items()
    }


def title_of(members: Collection[NodePods]) -> str:
    return " and ".join(each.ref.name for each in members)


def _is_failing(pod: Json) -> bool:
    return not pod_states.is_ready(pod) and pod_states.restarts(pod) > 0
