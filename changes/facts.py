"""What preflight reads from a cluster. `eyewall.cluster.fact_finding` gathers it."""

import dataclasses
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from eyewall.changes import agents
from eyewall.changes.route_facts import RouteFacts
from eyewall.changes.snapshot import Snapshot
from eyewall.config import constants

Json = dict[str, Any]
# What an undo puts back, in each kind of object that it covers.
RESTORED_FIELDS = {
    "ClusterRole": ("rules",),
    "Role": ("rules",),
    "ConfigMap": ("data",),
    "Deployment": ("spec", "template"),
    "DaemonSet": ("spec", "template"),
}


def listed(items: Sequence[str], most: int = 3) -> str:
    """Name a few of what may be thousands."""
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


class ObjectRef(NamedTuple):
    api_version: str
    kind: str
    namespace: str | None
    name: str

    @classmethod
    def of(cls, manifest: Mapping[str, Any]) -> "ObjectRef":
        metadata = manifest["metadata"]
        return cls(manifest["apiVersion"], manifest["kind"], metadata.get("namespace"), metadata["name"])

    @property
    def is_workload(self) -> bool:
        return self.kind in ("DaemonSet", "Deployment")

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


class Owner(NamedTuple):
    """`marked`: prepared by `eyewall adopt`, and not yet taken over by a `pulumi up`."""

    ours: bool = False
    marked: bool = False

    @property
    def is_managed(self) -> bool:
        """Whether a stack holds the object, and so deletes it when it is no longer declared."""
        return self.ours and not self.marked


class DaemonSet(NamedTuple):
    ref: ObjectRef
    images: Sequence[str] = ()
    owner: Owner = Owner()
    # False where a node selector keeps it off every node, which is how a cloud's own add-on is turned off.
    runs: bool = True
    selector: Mapping[str, str] = {}
    pod: Mapping[str, Any] = {}
    requests: Mapping[str, Fraction] = {}

    @property
    def agents(self) -> list[str]:
        return agents.run_by(self.ref.name, self.images) if self.runs else []


class Node(NamedTuple):
    name: str
    addresses: Sequence[str] = ()
    pod_cidrs: Sequence[str] = ()
    # A node that is merely not ready, as all are before the first install, is still reachable.
    reachable: bool = True
    labels: Mapping[str, str] = {}
    # Only those that keep pods away.
    taints: Sequence[Json] = ()
    ran_flannel: bool = False
    ready: bool = True
    # Its kernel, operating system and architecture.
    kind: tuple[str, ...] = ()
    # What pods may request in all. Empty until the kubelet has reported.
    allocatable: Mapping[str, str] = {}
    # The cluster's DaemonSets whose pods nothing evicts. Each holds room on this node if it admits it.
    critical: Sequence[DaemonSet] = ()
    # The names of our DaemonSets that have a pod here, and would start no new one, because a taint came after it.
    misplaced: Sequence[str] = ()

    @property
    def taint_keys(self) -> list[str]:
        return [taint["key"] for taint in self.taints]

    @property
    def is_windows(self) -> bool:
        return self.labels.get("kubernetes.io/os") == "windows"


class UnreadNodes(tuple[Node, ...]):
    """Stands in for nodes that could not be read, so that whoever gets only the list can tell it from an empty one."""


class Orphan(NamedTuple):
    """A pod of a CNI or kube-proxy that no DaemonSet owns."""

    namespace: str
    name: str
    node: str
    agents: Sequence[str]
    labels: Mapping[str, str] = {}
    is_static: bool = False

    def is_adopted_by(self, selector: Mapping[str, str]) -> bool:
        """Whether a DaemonSet of ours with this selector takes the pod for its own, and so starts none beside it."""
        return self.namespace == constants.NAMESPACE and not self.is_static and selector.items() <= self.labels.items()

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name} on {self.node}"


class DnsService(NamedTuple):
    ref: ObjectRef
    addresses: Sequence[str] = ()
    selector: Mapping[str, str] = {}
    owner: Owner = Owner()


class NodeConfig(NamedTuple):
    """A `CiliumNodeConfig` that can select a node."""

    name: str
    keys: Mapping[str, str]

    def __str__(self) -> str:
        return f"CiliumNodeConfig {constants.NAMESPACE}/{self.name}"


Fact = Literal[
    "objects",
    "undeclared",
    "finished",
    "unfinished",
    "endpoint_config_maps",
    "nodes",
    "server_version",
    "service_range",
    "daemonsets",
    "daemonsets_elsewhere",
    "orphans",
    "orphans_elsewhere",
    "misplaced_pods",
    "dns_services",
    "kube_proxy_pods",
    "cilium_kinds",
    "prometheus_kinds",
    "route_kinds",
    "monitoring_namespaces",
    "blocks_in_use",
    "cilium_versions",
    "node_configs",
    "gateway_crds",
    "route_classes",
    "routes",
    "secrets_namespaces",
    "named_by_pods",
]


class Unread(NamedTuple):
    """A read that failed. `changes/unread.py` judges what that means for the run."""

    fact: Fact
    what: str
    why: str
    is_forbidden: bool = False
    # For an object that is left to someone else: the key of its part.
    part: str = ""


@dataclasses.dataclass(frozen=True)
class Facts:
    # The UID of kube-system, which lives exactly as long as the cluster.
    cluster_id: str
    server_version: str
    # Empty before Kubernetes 1.33, where only the first address of the range can be read.
    service_cidrs: Sequence[str] = ()
    apiserver_service_ips: Sequence[str] = ()
    nodes: Sequence[Node] = ()
    daemonsets: Sequence[DaemonSet] = ()
    orphans: Sequence[Orphan] = ()
    dns_services: Sequence[DnsService] = ()
    # The objects that exist, among those that the settings declare and those that they leave to someone else.
    objects: Mapping[ObjectRef, Owner] = dataclasses.field(default_factory=dict)
    undeclared: Mapping[ObjectRef, Owner] = dataclasses.field(default_factory=dict)
    # Declared namespaces that Pulumi left in place when it last let go of them. They are not among `objects`.
    retained: Sequence[ObjectRef] = ()
    # With `apiserver.configMaps: existing`: the data of each endpoint ConfigMap that is there.
    endpoint_config_maps: Mapping[str, Mapping[str, str]] = dataclasses.field(default_factory=dict)
    # Each declared object that exists, apart from Secrets.
    live: Mapping[ObjectRef, Json] = dataclasses.field(default_factory=dict)
    # Each declared DaemonSet and Deployment that is already ours.
    workloads: Mapping[ObjectRef, Json] = dataclasses.field(default_factory=dict)
    # The live rewrite annotation of each declared object that has one.
    rewrites: Mapping[ObjectRef, str] = dataclasses.field(default_factory=dict)
    # The version of the record that an update left when it did not finish.
    unfinished: str | None = None
    # Whether our kube-proxy, or the last of its pods on a reachable node, is still there.
    has_kube_proxy: bool = False
    kube_proxy_is_static: bool = False
    # The custom kinds that the cluster serves. Prometheus's are read if we use them, and Cilium's if `wait` is off.
    custom_kinds: Sequence[str] = ()
    # Those that a monitor or the dashboard is to go to, and that do not exist.
    missing_monitoring_namespaces: Sequence[str] = ()
    # The settings of the last rollout that finished.
    finished: Snapshot | None = None
    # The nodes' blocks of pod addresses, read only when the settings drop a pod range.
    blocks_in_use: Sequence[str] = ()
    # The agents' versions, read only while their rollout is under way.
    cilium_versions: Sequence[str] = ()
    node_configs: Sequence[NodeConfig] = ()
    routes: RouteFacts = dataclasses.field(default_factory=RouteFacts)
    # What pod settings name, or None where it does not exist. It lacks what we declare, and what could not be read.
    named_by_pods: Mapping[ObjectRef, Json | None] = dataclasses.field(default_factory=dict)
    # The field of a fact that is named here is empty or partial, so a check must ask `knows` before it finds a lack.
    unread: Sequence[Unread] = ()

    def knows(self, *facts: Fact) -> bool:
        return not any(each.fact in facts for each in self.unread)

    @property
    def unreachable_nodes(self) -> list[Node]:
        return [node for node in self.nodes if not node.reachable]

    def rewrite_of(self, ref: ObjectRef) -> str | None:
        """After an unfinished update the stack's state can differ from the cluster, so the value changes then."""
        return self.unfinished if self.unfinished and ref.kind in RESTORED_FIELDS else self.rewrites.get(ref)

    @property
    def marked(self) -> list[ObjectRef]:
        return [ref for ref, owner in self.objects.items() if owner.marked]
