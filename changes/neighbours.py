"""What else runs in the cluster: objects of ours under another owner, another CNI, kube-proxy or DNS."""

from collections.abc import Iterator, Sequence

from eyewall.changes import agents, chained, handover
from eyewall.changes.facts import DaemonSet, Facts, ObjectRef, Orphan, Owner, listed
from eyewall.changes.guarded import Refusal
from eyewall.changes.outline import Inventory
from eyewall.changes.snapshot import EXTERNAL
from eyewall.config import constants
from eyewall.config.allowances import OTHER_CNI
from eyewall.config.model import ClusterSettings
from eyewall.config.names import selector_of
from eyewall.config.problems import Problem, error, warning

_ADOPT = "`eyewall adopt FILE`"


def check_ownership(inventory: Inventory, facts: Facts) -> Iterator[Problem]:
    """Refuse to write over someone else's objects, which include those that we handed over before."""
    given_away = set(handover.returning(inventory, facts))
    owners = dict(facts.objects)
    for refs in inventory.declared.values():
        if any(ref.is_workload and owners.get(ref, Owner()).is_managed for ref in refs):
            # If a part's Lease is deleted, its own pods make it again, without our annotation.
            for lease in (ref for ref in refs if ref.kind == "Lease"):
                owners.pop(lease, None)
    foreign = [str(ref) for ref, owner in owners.items() if not owner.marked and (not owner.ours or ref in given_away)]
    if foreign:
        yield error(
            "",
            f"Someone else owns {listed(foreign, 6)}. Writing over that would fail halfway or leave the old owner's "
            f"fields behind. Take it over with {_ADOPT}, or leave it alone with coredns.external, kubeProxy.external "
            "or `apiserver.configMaps: existing`.",
        )


def other_cnis(config: ClusterSettings, facts: Facts) -> Iterator[Refusal]:
    if config.networking == "none" or not _can_tell_ours(facts):
        return
    found = [(cni, each) for each in facts.daemonsets for cni in each.agents if cni != agents.KUBE_PROXY]
    # The guard judges a change of our own CNI, and `check_ownership` reports someone else's under our names.
    running = {
        cni: str(each.ref)
        for cni, each in found
        if each.ref not in facts.objects and (not each.owner.is_managed or _is_a_copy(each, facts))
    }
    ours = config.names.cilium.agent_selector if config.uses_cilium else config.names.flannel.selector
    orphans = [each for each in facts.orphans if not each.is_adopted_by(ours)]
    orphaned = {cni for each in orphans for cni in each.agents} - {agents.KUBE_PROXY, *running}
    running |= {cni: _describe([each for each in orphans if cni in each.agents]) for cni in sorted(orphaned)}
    # k3s runs flannel inside its own process, with no DaemonSet. flannel's annotation on the nodes shows that, but
    # stays after flannel is gone, so it counts only before our first install.
    if not found and not running and not facts.finished and config.uses_cilium and facts.knows("daemonsets"):
        embedded = [node.name for node in facts.nodes if node.ran_flannel]
        running = {"flannel": f"the flannel annotations on {listed(embedded)}"} if embedded else {}
    running = {cni: evidence for cni, evidence in running.items() if chained.is_rival(config, cni)}
    for cni, evidence in running.items():
        yield Refusal(
            OTHER_CNI,
            cni,
            f"{cni} already runs here ({evidence}).",
            "Two CNIs fight over each node's routes, tunnel port and CNI configuration.",
            "Delete those pods and, if they are of another CNI than yours, reboot the nodes."
            if cni in orphaned
            else f"Remove it and reboot the nodes, take it over with {_ADOPT}, or set networking to none.",
        )


def _is_a_copy(daemonset: DaemonSet, facts: Facts) -> bool:
    """A copy of one of ours, under another name, has our annotation too."""
    return any(each.ref in facts.objects and each.agents == daemonset.agents for each in facts.daemonsets)


def _describe(orphans: Sequence[Orphan]) -> str:
    return f"pods that no DaemonSet owns: {listed(sorted(map(str, orphans)))}"


def check_addons(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    if _can_tell_ours(facts):
        yield from _kube_proxy(config, facts)
        yield from _cluster_dns(config, facts)


def _can_tell_ours(facts: Facts) -> bool:
    """If not, the run is refused for that."""
    return facts.knows("objects", "finished")


def _is_foreign(addon: str, ref: ObjectRef, owner: Owner, facts: Facts) -> bool:
    handed_over = facts.finished is not None and facts.finished.values.get(addon) == EXTERNAL
    return ref not in facts.objects and (handed_over or not owner.is_managed)


def _kube_proxy(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    found = [each for each in facts.daemonsets if agents.KUBE_PROXY in each.agents]
    orphans = [each for each in facts.orphans if agents.KUBE_PROXY in each.agents]
    if config.kube_proxy.external:
        # k3s runs kube-proxy inside its own process.
        is_visible = (
            facts.knows("daemonsets", "daemonsets_elsewhere", "orphans", "kube_proxy_pods")
            and config.distribution != "k3s"
        )
        if is_visible and not found and not orphans and not facts.kube_proxy_is_static and facts.nodes:
            yield warning(
                "kubeProxy.external",
                "is true, but no kube-proxy DaemonSet or static pod runs here, and Cilium leaves work to it. Unless "
                "it runs on the hosts, set kubeProxy.external to false.",
            )
        return
    foreign = [
        str(each.ref)
        for each in found
        if _is_foreign("kubeProxy", each.ref, each.owner, facts)
        or (each.ref not in facts.objects and _is_a_copy(each, facts))
    ]
    if foreign or facts.kube_proxy_is_static or any(each.is_static for each in orphans):
        yield error(
            "kubeProxy.external",
            f"is false, but someone else's kube-proxy runs here ({listed(foreign or ['static pods'])}), and it would "
            f"fight over Services and port {constants.NODE_HEALTH_PORT}. Set kubeProxy.external to true. To retire it, "
            "also set cilium.kubeProxyReplacement to full, update, and only then delete it.",
        )
    yield from _orphaned_kube_proxy(config, [each for each in orphans if not each.is_static])


def _orphaned_kube_proxy(config: ClusterSettings, orphans: Sequence[Orphan]) -> Iterator[Problem]:
    fix = "Update with kubeProxy.external true and cilium.kubeProxyReplacement full, and then delete them."
    if config.kube_proxy.declared:
        ours = config.names.kube_proxy.selector
        orphans = [each for each in orphans if not each.is_adopted_by(ours)]
        fix = f"Delete them or, in {constants.NAMESPACE}, label them {selector_of(ours)} so that ours replaces them."
    if orphans:
        yield error(
            "kubeProxy.external",
            f"is false, but another kube-proxy runs here ({_describe(orphans)}), and it would fight over Services and "
            f"port {constants.NODE_HEALTH_PORT}. {fix}",
        )


def _cluster_dns(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    address, wanted = str(config.dns_service_ip), config.coredns.service_name
    found = [
        each
        for each in facts.dns_services
        if address in each.addresses or each.ref.name == wanted or each.ref.name.endswith(("kube-dns", "coredns"))
    ]
    if config.coredns.external:
        if facts.knows("dns_services") and not any(
            each.ref.name == wanted and address in each.addresses for each in found
        ):
            seen = listed([f"{each.ref.name} at {each.addresses[0]}" for each in found] or ["none"])
            yield warning(
                "coredns.external",
                f"is true, but there is no DNS Service {wanted} at {address} (found: {seen}), so the stack's outputs "
                "and the monitors point at nothing. Set coredns.serviceName and coredns.serviceIp.",
            )
        return
    for each in found:
        is_alias = bool(each.selector) and each.selector.items() <= config.names.coredns.selector.items()
        harmless = config.coredns.declared and is_alias and address not in each.addresses
        if not harmless and _is_foreign("coredns", each.ref, each.owner, facts):
            yield error(
                "coredns.external",
                f"is false, but someone else's cluster DNS runs here ({each.ref} at {each.addresses[0]}), and pods "
                f"use only one. Set coredns.external to true and coredns.serviceName to {each.ref.name}, or delete it.",
            )
