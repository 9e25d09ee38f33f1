"""Whether the cluster has what Cilium is chained with."""

from collections.abc import Iterator

from eyewall.changes import agents
from eyewall.changes.facts import Facts
from eyewall.config.chaining import PORTMAP_IMAGE
from eyewall.config.chaining_modes import MODE
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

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
    ran_so = facts.finished is not None and facts.finished.values.get(MODE) == mode
    if mode == "portmap" and not (ran_so or config.cilium.chaining.portmap_image):
        yield warning(
            MODE,
            f"is portmap, and Cilium does not install that plugin. No new pod starts on a node that lacks "
            f"{config.cilium.cni_bin_dir.rstrip('/')}/portmap. Unless every node has it, set {PORTMAP_IMAGE}.",
        )
    if mode != "aws-cni" or not config.cilium.chaining.mode or not facts.knows("daemonsets"):
        return
    if not any(_PARTNERS[mode] in each.agents for each in facts.daemonsets):
        # A cluster with no nodes may get its add-ons later.
        is_sure = facts.nodes and facts.knows("daemonsets_elsewhere")
        yield (error if is_sure else warning)(
            MODE,
            "is aws-cni, but the AWS CNI's DaemonSet aws-node runs on no node here, so no new pod would get an "
            "address. Install the Amazon VPC CNI, or remove this setting.",
        )
