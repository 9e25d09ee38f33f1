"""Whether the cluster has what Cilium is chained with."""

from collections.abc import Iterator

from eyewall.changes import agents
from eyewall.changes.facts import Facts, Node, listed
from eyewall.config import addresses
from eyewall.config.chaining import PORTMAP_IMAGE
from eyewall.config.chaining_modes import MODE
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning
from eyewall.config.spans import SpanIndex

# The agent that each mode works with, by its name in `agents.py`.
_PARTNERS = {"aws-cni": "aws-vpc-cni", "flannel": "flannel"}


def is_rival(config: ClusterSettings, cni: str) -> bool:
    """Whether another CNI's agent would fight with ours. Without a known partner, any may be the one that is meant."""
    if not config.follows_another_cni:
        return True
    partner = _PARTNERS.get(config.cilium.chaining.mode or "")
    return cni != partner if partner else cni == agents.CILIUM


def check(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    mode = config.cilium.chaining_mode if config.uses_cilium else "none"
    if mode == "portmap":
        yield from _portmap_plugin(config, facts)
    # A raw mode keeps working as it is.
    if mode == "aws-cni" and config.cilium.chaining.mode and facts.knows("daemonsets"):
        yield from _aws_node(facts)
    if not config.routed_pod_cidr and config.cilium.ipam == "cluster-pool":
        yield from _nodes_inside_the_pool(config, facts)


def _portmap_plugin(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    has_run = facts.finished is not None and facts.finished.values.get(MODE) == "portmap"
    if not (has_run or config.cilium.chaining.portmap_image):
        yield warning(
            MODE,
            "is portmap, and Cilium does not install that plugin. No new pod starts on a node that lacks "
            f"{config.cilium.cni_bin_dir.rstrip('/')}/portmap. Unless every node has it, set {PORTMAP_IMAGE}.",
        )


def _aws_node(facts: Facts) -> Iterator[Problem]:
    if not any(_PARTNERS["aws-cni"] in each.agents for each in facts.daemonsets):
        # A cluster with no nodes may get its add-ons later.
        is_sure = facts.nodes and facts.knows("daemonsets_elsewhere")
        yield (error if is_sure else warning)(
            MODE,
            "is aws-cni, but the AWS CNI's DaemonSet aws-node runs on no node here, so no new pod would get an "
            "address. Install the Amazon VPC CNI, or remove this setting.",
        )


def _nodes_inside_the_pool(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    pool = SpanIndex.of_ranges(config.pod_cidr)

    def is_inside(node: Node) -> bool:
        return any(pool.holding(address) for address in filter(None, map(addresses.as_address, node.addresses)))

    if inside := [node.name for node in facts.nodes if is_inside(node)]:
        yield warning(
            "podCidr",
            f"holds the address of {listed(inside)}. Under {config.cilium.chaining_mode} no pod uses it, but each node "
            "takes one address from it, and cannot reach that address's real owner. On a new cluster, pick a range "
            "that is unused.",
        )
