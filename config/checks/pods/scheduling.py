"""Affinity, spread, priority and DNS: nothing may leave a pod of the network waiting. Preflight counts the nodes."""

from collections.abc import Iterator, Sequence

from eyewall.config import addresses, constants
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import selection
from eyewall.config.pods.own import CLUSTER_CRITICAL, NODE_CRITICAL, Pods
from eyewall.config.pods.selection import HOSTNAME, PREFERRED, Data
from eyewall.config.problems import Problem, error, warning

_PREFER = f"Use {PREFERRED}, or choose nodes with nodeAffinity."
_SPREAD = "topologySpreadConstraints"
_LABEL_KEYS_SINCE = (1, 31)
_KINDS = ("podAffinity", "podAntiAffinity")


def check(config: ClusterSettings, pods: Pods, others: Sequence[Pods]) -> Iterator[Problem]:
    if affinity := pods.settings.affinity:
        if pods.own.is_daemon_set:
            yield from _affinity_of_a_daemon_set(pods, affinity.data)
        else:
            yield from _affinity_of_a_deployment(config, pods, others, affinity.data)
        yield from _label_keys(config, affinity.data)
        if pods.setting == "monitors.dns":
            yield from _nodes_of_the_detector(affinity.data)
    yield from _spread(config, pods, others)
    yield from _priority(pods)
    yield from _dns_policy(config, pods)


def counts(term: Data, pods: Pods, config: ClusterSettings) -> bool:
    """Whether an affinity term or a spread can count these pods. The labels of kube-system are not known."""
    namespaces = term.get("namespaces") or [constants.NAMESPACE]
    looks_here = constants.NAMESPACE in namespaces or "namespaceSelector" in term
    return looks_here and selection.selects(term["labelSelector"], {**config.common_labels, **pods.labels})


def _is_only_its_own(term: Data, pods: Pods) -> bool:
    """Whether a term names the pods by a label that no other pod should have."""
    selector = term["labelSelector"]
    named = [
        (each["key"], *each["values"]) for each in selector.get("matchExpressions", ()) if each["operator"] == "In"
    ]
    named += selector.get("matchLabels", {}).items()
    return any(
        label in pods.own_labels.items() and label[0] not in ("tier", "app.kubernetes.io/part-of") for label in named
    )


def _affinity_of_a_daemon_set(pods: Pods, affinity: Data) -> Iterator[Problem]:
    # One pod on each node is what a DaemonSet does anyway, and Cilium's chart says so too.
    apart = selection.pod_terms(affinity, "podAntiAffinity")
    apart = [term for term in apart if not (term["topologyKey"] == HOSTNAME and _is_only_its_own(term, pods))]
    if apart or selection.pod_terms(affinity, "podAffinity"):
        yield error(
            "affinity",
            f"has a required {'podAntiAffinity' if apart else 'podAffinity'}. A DaemonSet's pod cannot go to another "
            f"node, so it would wait there, and that node would be without {pods.own.title}. Choose nodes with "
            "nodeAffinity.",
        )
    if any(PREFERRED in rules for rules in affinity.values()):
        yield warning(
            "affinity", "has preferences, which have no effect, since a DaemonSet's pod has only one node. Remove them."
        )


def _affinity_of_a_deployment(
    config: ClusterSettings, pods: Pods, others: Sequence[Pods], affinity: Data
) -> Iterator[Problem]:
    for term in selection.pod_terms(affinity, "podAffinity"):
        is_met = any(
            other.own.is_daemon_set and other.own.builds_the_network and counts(term, other, config) for other in others
        )
        if pods.own.builds_the_network or (pods.others_wait_for_it and not is_met):
            yield error(
                "affinity",
                f"has a required podAffinity, so {pods.own.title} would wait for other pods, which on a new cluster "
                f"wait for it. {_PREFER}",
            )
        elif not is_met:
            yield warning(
                "affinity",
                f"has a required podAffinity, so {pods.own.title} starts only while those pods run. {_PREFER}",
            )
    for term in selection.pod_terms(affinity, "podAntiAffinity"):
        if barred := next((other for other in others if counts(term, other, config)), None):
            yield error(
                "affinity",
                f"has a required podAntiAffinity that matches {barred.own.title}. It binds both sides, so whichever "
                f"starts first would keep the other off its node. {_PREFER}",
            )
        elif pods.others_wait_for_it and not _is_only_its_own(term, pods):
            key, value = next(iter(pods.own_labels.items()))
            yield error(
                "affinity",
                f"has a required podAntiAffinity to other pods than its own, which could leave no node for "
                f"{pods.own.title}. Select {key}={value}, or use {PREFERRED}.",
            )


def _label_keys(config: ClusterSettings, affinity: Data) -> Iterator[Problem]:
    terms = [term for kind in _KINDS for term in selection.pod_terms(affinity, kind)]
    terms += [each["podAffinityTerm"] for kind in _KINDS for each in affinity.get(kind, {}).get(PREFERRED, ())]
    if config.kubernetes_version < _LABEL_KEYS_SINCE and any(
        term.keys() & {"matchLabelKeys", "mismatchLabelKeys"} for term in terms
    ):
        yield error(
            "affinity",
            f"has matchLabelKeys or mismatchLabelKeys, which Kubernetes {config.kubernetes_version} drops without a "
            "word. Remove them, or move to 1.31.",
            "kubernetesVersion",
        )


def _nodes_of_the_detector(affinity: Data) -> Iterator[Problem]:
    terms = selection.node_terms(affinity) or []
    if len(terms) > 1 or any("matchFields" in term for term in terms):
        yield error(
            "affinity",
            "has several required terms or matchFields. The detector asks for its nodes with one label selector, so "
            "the cluster's verdict would wait for nodes that have no detector. Use one term of matchExpressions; the "
            f"label {HOSTNAME} names single nodes.",
        )


def _spread(config: ClusterSettings, pods: Pods, others: Sequence[Pods]) -> Iterator[Problem]:
    for spread in (each.data for each in pods.settings.topology_spread_constraints):
        key, is_required = spread["topologyKey"], spread["whenUnsatisfiable"] == "DoNotSchedule"
        if pods.own.is_daemon_set and is_required:
            yield error(
                _SPREAD,
                f"requires a spread over {key}. A DaemonSet's pod cannot go to another node, so it would wait there, "
                f"and that node would be without {pods.own.title}. Remove it.",
            )
        elif pods.own.is_daemon_set:
            yield warning(_SPREAD, f"over {key} has no effect, since a DaemonSet's pod has only one node. Remove it.")
        elif "labelSelector" not in spread and (own := pods.own_labels.keys() & spread.get("matchLabelKeys", ())):
            yield error(_SPREAD, f"has {min(own)} in matchLabelKeys, which its selector has already. Remove it there.")
        elif "labelSelector" not in spread or not pods.own_labels:
            continue
        elif not counts(spread, pods, config) or any(counts(spread, other, config) for other in others):
            yield (error if is_required else warning)(
                _SPREAD,
                f"over {key} counts other pods than those of {pods.own.title}, so it does not spread these"
                f"{', and could leave them no node' if is_required else ''}. Leave out labelSelector.",
            )


def _priority(pods: Pods) -> Iterator[Problem]:
    name, usual = pods.settings.priority_class_name, pods.own.priority_class
    if name and name.startswith("system-") and name not in (NODE_CRITICAL, CLUSTER_CRITICAL):
        yield error(
            "priorityClassName",
            f"is {name}, and no such class can exist, so no pod would be created. Use {NODE_CRITICAL}, "
            f"{CLUSTER_CRITICAL} or a class of your own.",
        )
    elif name and usual and name not in (usual, NODE_CRITICAL):
        yield warning(
            "priorityClassName",
            f"is {name}, which is lower than {usual}, so a full node can evict {pods.own.title} or have no room for "
            "it. Remove it.",
        )


def _dns_policy(config: ClusterSettings, pods: Pods) -> Iterator[Problem]:
    policy = pods.settings.dns_policy
    if policy == "ClusterFirstWithHostNet" and pods.own.builds_the_network and pods.setting != "cilium.envoy":
        host = config.endpoint.host if config.endpoint else ""
        if not (host == "localhost" or addresses.as_address(host)):
            yield error(
                "dnsPolicy",
                f"is {policy}, so {pods.own.title} would ask CoreDNS for the API server's name, and CoreDNS waits for "
                "the network. Remove it, or give apiserver as an address.",
                "apiserver",
            )
    elif policy not in (None, "Default") and pods.setting == "coredns":
        yield error("dnsPolicy", f"is {policy}, so CoreDNS would forward queries to itself, and exit. Remove it.")
    elif policy == "Default" and pods.setting in ("cilium.hubble.relay", "cilium.hubble.ui", "monitors.dns"):
        yield error("dnsPolicy", f"is Default, and {pods.own.title} must resolve the cluster's own names. Remove it.")
