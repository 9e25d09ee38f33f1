"""A running system keeps its naming, since that decides its selectors. No entry in `allowChanges` lifts this."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from eyewall.changes.snapshot import EXTERNAL, OFF, OURS, Snapshot
from eyewall.config.names import NAMINGS, Labels, Naming
from eyewall.config.problems import Problem, error

if TYPE_CHECKING:
    from eyewall.config.model import ClusterSettings

# Each system by its settings, and the way to take it off a cluster.
_REMOVED_BY = {
    "cilium": "networking to none",
    "coredns": "coredns.enable to false",
    "kubeProxy": "kubeProxy.enable to false",
}


def recorded(config: "ClusterSettings") -> dict[str, str]:
    """For a snapshot. Typhoon's is left out, as in the records from before there was a choice."""
    chosen = {"cilium": config.cilium_naming, "coredns": config.coredns_naming, "kubeProxy": config.kube_proxy_naming}
    return {f"{system}.naming": naming for system, naming in chosen.items() if naming != "typhoon"}


def changes(old: Snapshot, new: Snapshot) -> Iterator[Problem]:
    # Only settings give this value. A snapshot of live objects lacks it, and their selectors are compared instead.
    if "protect" not in old.values:
        return
    for system, removal in _REMOVED_BY.items():
        setting = f"{system}.naming"
        before, after = (each.values.get(setting, "typhoon") for each in (old, new))
        # A handover keeps only the objects that have the new names, and would delete the others.
        if before != after and _runner(old, system) == OURS and _runner(new, system) in (OURS, EXTERNAL):
            yield error(
                setting,
                f"changes from {before} to {after}. A selector cannot change, so every pod would be deleted at once. "
                f"Set {setting} to {before}. To rename it in a maintenance window, set {removal} for one update.",
            )


def _runner(snapshot: Snapshot, system: str) -> str | None:
    if system == "cilium":
        return OURS if snapshot.values.get("networking") == system else OFF
    return snapshot.values.get(system)


def of_selector(workload: str, labels: Labels) -> tuple[str, Naming] | None:
    """The setting and the value under which the workload of this name has exactly this selector.

    Cilium's operator is left out: an earlier release let a transformation's label turn one selector into the other.
    """
    for naming, names in NAMINGS.items():
        known: Mapping[str, tuple[str, Labels]] = {
            names.cilium.daemon_set: ("cilium.naming", names.cilium.agent_selector),
            names.coredns.name: ("coredns.naming", names.coredns.selector),
            names.kube_proxy.name: ("kubeProxy.naming", names.kube_proxy.selector),
        }
        if workload in known and known[workload][1] == labels:
            return known[workload][0], naming
    return None
