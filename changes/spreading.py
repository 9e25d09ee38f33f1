"""How many of a Deployment's pods the nodes can hold under its required anti-affinity and spread.

The model's checks leave only rules that count the workload's own pods, so placing them one by one tells.
"""

import collections
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from eyewall.changes import placement
from eyewall.changes.facts import Json, Node
from eyewall.config import constants
from eyewall.config.pods import selection
from eyewall.config.pods.selection import Data
from eyewall.config.workload import Workload

_REVISION = "pod-template-hash"


class Rule(NamedTuple):
    setting: str
    key: str
    spread: Data | None = None
    """None for an anti-affinity."""
    counts_old_pods: bool = True


def rules_of(settings: Workload, labels: Mapping[str, str]) -> Iterator[Rule]:
    for term in selection.pod_terms(settings.node_choice["affinity"], "podAntiAffinity"):
        is_here = constants.NAMESPACE in term.get("namespaces", [constants.NAMESPACE]) or "namespaceSelector" in term
        if is_here and selection.selects(term["labelSelector"], labels):
            yield Rule("affinity", term["topologyKey"], None, _REVISION not in term.get("matchLabelKeys", ()))
    for each in settings.topology_spread_constraints:
        if each.when_unsatisfiable == "DoNotSchedule":
            yield Rule(
                "topologySpreadConstraints", each.topology_key, each.data, _REVISION not in each.match_label_keys
            )


def room(pod: Json, rules: Sequence[Rule], nodes: Sequence[Node], wanted: int, *, one_per_node: bool) -> int:
    """How many of `wanted` pods get a node."""
    usable = [node for node in nodes if placement.admits(pod, node)]
    counts = [collections.Counter(dict.fromkeys(_domains(rule, pod, nodes), 0)) for rule in rules]
    for placed in range(wanted):
        limits = [_most_in_a_domain(rule, count) for rule, count in zip(rules, counts, strict=True)]
        state = list(zip(rules, counts, limits, strict=True))
        node = next((node for node in usable if all(_fits(node, *each) for each in state)), None)
        if node is None:
            return placed
        for rule, count, _ in state:
            if (domain := node.labels.get(rule.key)) is not None:
                count[domain] += 1
        if one_per_node:
            usable.remove(node)
    return wanted


def _domains(rule: Rule, pod: Json, nodes: Sequence[Node]) -> Iterator[str]:
    """By default a spread also counts nodes whose taints keep the pod off, and those then stay empty."""
    spread = rule.spread or {}
    for node in nodes:
        is_selected = spread.get("nodeAffinityPolicy") == "Ignore" or placement.selects(pod, node)
        is_tolerated = spread.get("nodeTaintsPolicy") != "Honor" or not placement.lasting_taints(pod, node)
        if (domain := node.labels.get(rule.key)) is not None and is_selected and is_tolerated:
            yield domain


def _most_in_a_domain(rule: Rule, count: Mapping[str, int]) -> int:
    if rule.spread is None:
        return 1
    fewest = min(count.values(), default=0) if len(count) >= rule.spread.get("minDomains", 1) else 0
    return fewest + int(rule.spread["maxSkew"])


def _fits(node: Node, rule: Rule, count: Mapping[str, int], most: int) -> bool:
    """A node without the label is free of an anti-affinity, and closed to a spread."""
    domain = node.labels.get(rule.key)
    return rule.spread is None if domain is None else count[domain] < most
