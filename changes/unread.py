"""What a read that failed means for a run: a refusal where the run cannot be safe without it, else a warning.

A right that is missing today will be missing tomorrow, so where a failure that may pass refuses the run, a forbidden
read often only warns.
"""

from collections.abc import Iterator

from eyewall.changes import effective, node_configs, node_ranges
from eyewall.changes.facts import Fact, Facts, Unread, listed
from eyewall.changes.snapshot import EXTERNAL, OFF, OURS
from eyewall.config.allowances import CILIUM_VERSION
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

_UNCHECKED: dict[Fact, str] = {
    "undeclared": "whether this stack still holds what it leaves to others",
    "unfinished": "whether an earlier update is unfinished",
    "nodes": "the nodes' addresses, blocks, labels, taints and room, and which of them are unreachable",
    "server_version": "version skew",
    "service_range": "whether serviceCidr is the API server's range",
    "daemonsets": "whether another CNI or kube-proxy runs",
    "daemonsets_elsewhere": "whether another CNI or kube-proxy runs there",
    "orphans": "whether a CNI or kube-proxy runs without a DaemonSet",
    "orphans_elsewhere": "whether a CNI or kube-proxy runs there without a DaemonSet",
    "misplaced_pods": "whether a restart takes the CNI or kube-proxy from a node with a newer taint",
    "dns_services": "whether another cluster DNS runs",
    "kube_proxy_pods": "whether a pod of kube-proxy runs",
    "prometheus_kinds": "whether the Prometheus operator's CRDs are installed",
    "monitoring_namespaces": "whether the namespaces of the monitors and the dashboard exist",
    "route_kinds": "whether the CRD of Hubble UI's route is installed",
    "cilium_versions": "which versions an unfinished rollout left running",
    "named_by_pods": "whether it exists, as the pods that name it need",
    "node_configs": "whether a CiliumNodeConfig overrides keys on some nodes",
    "gateway_crds": "whether the CRDs of Gateway API that this Cilium wants are installed",
    "route_classes": "whether Gateways lose their class, or another IngressClass is the default too",
    "routes": "which Gateways or Ingresses this update cuts off",
    "secrets_namespaces": "whether each secretsNamespace exists",
}
_ALWAYS_NEEDED: dict[Fact, str] = {
    "objects": "Eyewall cannot tell its own objects from someone else's, or see what an update would restart",
    "finished": "changes cannot be judged against the settings that run",
    "endpoint_config_maps": "every pod that uses them could restart for nothing",
    "cilium_kinds": "Cilium's pools and policies would be left out of the stack, and so deleted",
    "blocks_in_use": "a pod range that nodes still use could be dropped",
}
_HANDOVER = "{part} passes to someone else, and an object that is not seen would be deleted instead of handed over"


def check(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    if not facts.unread:
        return
    run = _Run(config, facts)
    alike: dict[tuple[Fact, str | None], list[Unread]] = {}
    for each in facts.unread:
        alike.setdefault((each.fact, _ALWAYS_NEEDED.get(each.fact) or run.harm_without(each)), []).append(each)
    for (fact, harm), reads in alike.items():
        what = listed(list(dict.fromkeys(each.what for each in reads)))
        failure = f"Preflight cannot read {what} ({reads[0].why.rstrip('.')})."
        if harm:
            fix = "Grant that right." if reads[0].is_forbidden else "Try again when the cluster can be read."
            yield error("", f"{failure} Without that, {harm}. {fix}")
        else:
            yield warning("", f"{failure} Not checked: {_UNCHECKED[fact]}.")


class _Run:
    def __init__(self, config: ClusterSettings, facts: Facts) -> None:
        self._config, self._facts = config, facts
        self._before = facts.finished.values if facts.finished else {}
        self._after = effective.snapshot_of(config).values
        self._is_installed = bool(facts.finished) or any(owner.ours for owner in facts.objects.values())

    def harm_without(self, read: Unread) -> str | None:
        """Why the run must not go on, or None if it may."""
        may_pass = not read.is_forbidden
        match read.fact:
            case "undeclared" if self._may_hand_over(read):
                return _HANDOVER.format(part=read.part)
            case "dns_services" if self._leaves_us("coredns", EXTERNAL, read):
                return _HANDOVER.format(part="coredns")
            case "daemonsets" | "kube_proxy_pods" if self._ends_kube_proxy(read):
                return "Cilium could take over Services and their health port while kube-proxy still runs"
            case "daemonsets" | "orphans" if may_pass and self._starts_an_agent():
                return "this run could start a second CNI or kube-proxy on every node"
            case "unfinished" if may_pass:
                return "what an unfinished update left behind would be neither finished nor undone"
            case "cilium_versions" if self._changes(CILIUM_VERSION) and (may_pass or self._facts.unfinished):
                return "the new version could skip a minor release on the nodes that an unfinished rollout reached"
            case "node_configs" if node_configs.would_be_dropped(self._config, self._facts):
                return "nodes could lose the keys that they take from one, since cilium.nodeConfigs is false"
            case "nodes":
                return self._harm_without_nodes(may_pass)
        return None

    def _harm_without_nodes(self, may_pass: bool) -> str | None:
        """`placement.lost_nodes` judges a change of placement, since only it sees the transformed pods."""
        config = self._config
        if node_ranges.takes_blocks_from_nodes(config) and node_ranges.added_families(config, self._facts):
            return "podCidr could gain an IP family of which the nodes have no block, and every agent would stop"
        if self._is_installed and config.stages_updates and (may_pass or config.rollout.verify == "required"):
            return "an update could be neither staged nor proven"
        if may_pass and any(map(self._changes, ("podCidr", "serviceCidr", "cilium.ipPools"))):
            return "a new range could hold a node's address"
        return None

    def _starts_an_agent(self) -> bool:
        config, names = self._config, self._config.names
        wanted = {
            names.cilium.daemon_set: config.uses_cilium,
            names.flannel.name: config.networking == "flannel",
            names.kube_proxy.name: config.kube_proxy.declared,
        }
        live = {ref.name for ref in self._facts.objects if ref.kind == "DaemonSet"}
        return any(is_wanted and name not in live for name, is_wanted in wanted.items())

    def _changes(self, name: str) -> bool:
        return self._before.get(name) != self._after.get(name)

    def _leaves_us(self, part: str, runner: str, read: Unread) -> bool:
        # An install with no record of a finished rollout may hold any part.
        may_be_ours = self._is_installed and not self._facts.finished and not read.is_forbidden
        return self._after.get(part) == runner and (self._before.get(part) == OURS or may_be_ours)

    def _may_hand_over(self, read: Unread) -> bool:
        # A part that stays ours can leave one object to someone else, and the record does not say since when.
        stays_ours = self._after.get(read.part) == OURS and self._is_installed and not read.is_forbidden
        return stays_ours or self._leaves_us(read.part, EXTERNAL, read)

    def _ends_kube_proxy(self, read: Unread) -> bool:
        if self._after.get("kubeProxy") != OFF or self._facts.has_kube_proxy:
            return False
        was_external = self._before.get("kubeProxy") == EXTERNAL
        return self._leaves_us("kubeProxy", OFF, read) or (was_external and not read.is_forbidden)
