"""Whether the nodes can run each workload as the settings place it.

This sees only the settings. `placement.lost_nodes` judges a DaemonSet that runs, with the user's transformations.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from eyewall.changes import placement, spreading
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Facts, Json, Node, ObjectRef, listed
from eyewall.changes.guarded import Refusal
from eyewall.config import constants
from eyewall.config.allowances import LEAVE_NODES
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import own
from eyewall.config.problems import Problem, error, warning
from eyewall.config.workload import Workload


class _Placed(NamedTuple):
    setting: str
    ref: ObjectRef
    settings: Workload
    # The keys of the taints that it tolerates by itself. None: every taint.
    tolerated: Sequence[str] | None
    selector: Mapping[str, str] = {}

    def pod(self, facts: Facts) -> Json:
        keys = [None] if self.tolerated is None else self.tolerated
        tolerations: list[Json] = [{"key": key, "operator": "Exists"} for key in keys]
        for each in self.settings.tolerations:
            operator = each.operator or ("Equal" if each.value else "Exists")
            tolerations.append({"key": each.key, "operator": operator, "value": each.value, "effect": each.effect})
        # A transformation may have added some.
        tolerations += dig(facts.workloads.get(self.ref), "spec", "template", "spec", "tolerations") or []
        return {
            **self.settings.node_choice,
            "tolerations": tolerations,
            "containers": [{"resources": {"requests": self.settings.resources.requests.model_dump(exclude_none=True)}}],
        }


def check(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    replicas = config.cilium.operator_replicas
    if config.uses_cilium and config.wait and 0 < len(facts.nodes) < replicas:
        yield error(
            "cilium.operatorReplicas",
            f"is {replicas}, and the cluster has {len(facts.nodes)} nodes. Each replica needs a node's ports, so the "
            "update would wait for ever. Lower it, or set wait to false while nodes join.",
        )
    nodes = _linux_nodes(facts)
    for agent in _agents(config):
        yield from _taints(agent, facts)
        yield from (each for each in _new_agent(config, agent, facts) if isinstance(each, Problem))
    for other in _others(config) if nodes else ():
        needed = min(replicas, len(facts.nodes)) if other.setting == "cilium.operator" else 1
        yield from _too_few_nodes(other, needed, facts, nodes)
        yield from _too_few_domains(config, other, facts, nodes)


def refusals(config: ClusterSettings, facts: Facts) -> Iterator[Refusal]:
    """What `allowChanges` can let through."""
    for agent in _agents(config):
        yield from (each for each in _new_agent(config, agent, facts) if isinstance(each, Refusal))


def _linux_nodes(facts: Facts) -> list[Node]:
    """Every pod of ours selects this label."""
    return [node for node in facts.nodes if node.labels.get("kubernetes.io/os") == "linux"]


def _ref(kind: str, name: str) -> ObjectRef:
    return ObjectRef("apps/v1", kind, constants.NAMESPACE, name)


def _agents(config: ClusterSettings) -> Iterator[_Placed]:
    names, early = config.names, [*constants.BOOTSTRAP_TAINTS, *config.daemonset_tolerations]
    if config.kube_proxy.declared:
        yield _Placed(
            "kubeProxy", _ref("DaemonSet", names.kube_proxy.name), config.kube_proxy, early, names.kube_proxy.selector
        )
    if config.networking == "flannel":
        yield _Placed("flannel", _ref("DaemonSet", names.flannel.name), config.flannel, early, names.flannel.selector)
    if config.uses_cilium:
        agent, ref = config.cilium.agent, _ref("DaemonSet", names.cilium.daemon_set)
        yield _Placed("cilium.agent", ref, agent, early if agent.tolerations else None, names.cilium.agent_selector)


def _others(config: ClusterSettings) -> Iterator[_Placed]:
    # The taints of a node without a network count as tolerated, since they pass during the install.
    names, early, monitors = config.names, constants.BOOTSTRAP_TAINTS, config.monitors
    tolerated = [*early, *config.daemonset_tolerations]
    if config.uses_cilium:
        yield _Placed("cilium.operator", _ref("Deployment", names.cilium.operator), config.cilium.operator, tolerated)
    if config.coredns.declared:
        yield _Placed("coredns", _ref("Deployment", names.coredns.name), config.coredns, early)
    passing = [key for key in early if key not in constants.CONTROL_PLANE_TAINTS]
    if config.runs_hubble_ui:
        yield _Placed("cilium.hubble.ui", _ref("Deployment", names.hubble_ui.name), config.cilium.hubble.ui, passing)
    if config.runs_hubble_relay:
        yield _Placed(
            "cilium.hubble.relay", _ref("Deployment", names.hubble.relay), config.cilium.hubble.relay, passing
        )
    if monitors.dns.enable:
        yield _Placed("monitors.dns", _ref("DaemonSet", names.dns_detector.name), monitors.dns, None)
    if config.runs_service_map_monitor:
        kind, keys = ("Deployment", tolerated) if monitors.service_map.source == "exec" else ("DaemonSet", None)
        yield _Placed("monitors.serviceMap", _ref(kind, names.service_map.name), monitors.service_map, keys)


def _taints(agent: _Placed, facts: Facts) -> Iterator[Problem]:
    pod, name = agent.pod(facts), agent.ref.name
    by_key: dict[str, list[Node]] = {}
    for node in facts.nodes:
        if node.taints and not node.is_windows and placement.selects(pod, node):
            for key in {taint["key"] for taint in placement.lasting_taints(pod, node)}:
                by_key.setdefault(key, []).append(node)
    for key, nodes in sorted(by_key.items()):
        message = f"lacks {key}, so {name} does not start on {listed([node.name for node in nodes])}."
        if still := [node.name for node in nodes if name in node.misplaced]:
            message += f" Its pod on {listed(still)} is older than the taint, and goes for good with the next restart."
        yield warning("daemonsetTolerations", f"{message} Add it.")


def _new_agent(config: ClusterSettings, agent: _Placed, facts: Facts) -> Iterator[Problem | Refusal]:
    """For a DaemonSet that is about to be created: for the first time, or again."""
    if agent.ref in facts.objects or not facts.knows("objects") or not (nodes := _linux_nodes(facts)):
        return
    # It adopts these, and then deletes those that are on a node that it does not select.
    adopted = {each.node for each in facts.orphans if each.is_adopted_by(agent.selector)}
    # Taints have their own warning, since a transformation may tolerate them.
    pod = agent.pod(facts) | {"tolerations": [{"operator": "Exists"}]}
    left_out = placement.kept_off(agent.ref, pod, nodes, agent.setting)
    is_everywhere = sum(map(len, left_out.values())) == len(nodes)
    for cause, names in left_out.items():
        change = f"{cause} would keep {agent.ref} off {listed(names, 10)}."
        harm = f"Pods there have no {'Services' if agent.setting == 'kubeProxy' else 'network'} from it."
        if adopted.intersection(names) or (is_everywhere and config.wait):
            fix = "Correct that" + ("." if adopted else ", or set wait to false while other nodes join.")
            yield Refusal(LEAVE_NODES, agent.ref.name, change, harm, fix)
        else:
            yield warning("", f"{change} {harm} Correct that, unless something else serves those nodes.")


def _too_few_nodes(other: _Placed, needed: int, facts: Facts, nodes: Sequence[Node]) -> Iterator[Problem]:
    """Only a warning, since an autoscaler may add a node for a pod that waits."""
    left_out = placement.kept_off(other.ref, other.pod(facts), nodes, other.setting)
    fitting = len(nodes) - sum(map(len, left_out.values()))
    if left_out and fitting < needed:
        causes = listed([f"{cause} keeps it off {listed(names)}" for cause, names in left_out.items()])
        room = f"fits {fitting} of the {needed} nodes that its replicas need" if fitting else "fits no node"
        yield warning(other.setting, f"{other.ref} {room}: {causes}. Correct that, or add a node that can run it.")


def _too_few_domains(config: ClusterSettings, other: _Placed, facts: Facts, nodes: Sequence[Node]) -> Iterator[Problem]:
    if other.ref.kind != "Deployment" or not (other.settings.affinity or other.settings.topology_spread_constraints):
        return
    labels = next(pods.labels for pods in own.every_workload(config) if pods.setting == other.setting)
    rules, pod = list(spreading.rules_of(other.settings, {**config.common_labels, **labels})), other.pod(facts)
    # Where no node fits at all, the rules are not the cause.
    if not rules or not any(placement.admits(pod, node) for node in nodes):
        return
    # The operator's host ports keep it to one pod on a node, so it alone stops an old pod before it starts a new one.
    is_operator, replicas = other.setting == "cilium.operator", _replicas(config, other, facts)
    lasting = [rule for rule in rules if rule.counts_old_pods]
    setting, keys = f"{other.setting}.{rules[0].setting}", listed(list(dict.fromkeys(rule.key for rule in rules)))
    report = error if config.wait else warning
    if (fitting := spreading.room(pod, rules, nodes, replicas, one_per_node=is_operator)) < replicas:
        yield report(
            setting,
            f"leaves room for {fitting} of the {replicas} pods of {other.ref}, given the nodes' {keys}. The others "
            "would wait for ever. Make the rule a preference, lower the replicas, or label more nodes.",
        )
    elif not is_operator and spreading.room(pod, lasting, nodes, replicas + 1, one_per_node=False) <= replicas:
        yield report(
            setting,
            f"leaves room for just the {replicas} pods of {other.ref}, given the nodes' {keys}. An update starts one "
            "more before it stops any, and would wait for ever. Add `matchLabelKeys: [pod-template-hash]` to the rule, "
            "or make it a preference.",
        )


def _replicas(config: ClusterSettings, other: _Placed, facts: Facts) -> int:
    if other.setting == "cilium.operator":
        return config.cilium.operator_replicas
    if other.setting == "coredns" and config.coredns.autoscaled:
        return int(dig(facts.live.get(other.ref), "spec", "replicas") or 1)
    return int(getattr(other.settings, "replicas", 1))
