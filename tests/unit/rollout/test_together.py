"""Which DaemonSets restart together, and what happens on a node when they do."""

import dataclasses

import pytest

from eyewall.changes.facts import DaemonSet, Facts, ObjectRef, Owner
from eyewall.changes.faults import Fault
from eyewall.cluster.rollout.companions import Companions
from eyewall.cluster.rollout.together import Together
from tests.unit.support import inventory

AGENTS, ENVOY, PROXY = (
    ObjectRef("apps/v1", "DaemonSet", "kube-system", name) for name in ("cilium", "cilium-envoy", "kube-proxy")
)


def companions(*, declared, live=None):
    running = [DaemonSet(ENVOY, owner=live)] if live else []
    return Companions.find(inventory(cilium={"envoy": {"daemonSet": declared}}), Facts("", "", daemonsets=running))


@pytest.mark.parametrize(
    ("declared", "live", "expected"),
    [
        (True, None, ({AGENTS: ENVOY}, [])),
        (False, None, ({}, [])),
        (False, Owner(ours=True), ({AGENTS: ENVOY}, [ENVOY])),
        (False, Owner(ours=False), ({}, [])),
    ],
)
def test_only_an_envoy_of_ours_moves_with_the_agents_or_leaves(declared, live, expected):
    assert companions(declared=declared, live=live) == expected


def test_either_one_brings_the_other_and_the_agents_lead():
    found = companions(declared=True)
    assert [set(found.with_partners([ref])) for ref in (AGENTS, ENVOY, PROXY)] == [{AGENTS, ENVOY}] * 2 + [{PROXY}]
    assert found.grouped([ENVOY, PROXY, AGENTS]) == [[PROXY], [AGENTS, ENVOY]]
    assert found.grouped([ENVOY]) == [[ENVOY]]


@dataclasses.dataclass(eq=False)
class Member:
    """Stands in for one DaemonSet's `NodePods`."""

    ref: ObjectRef
    pods: dict
    is_retired: bool = False
    deleted: list = dataclasses.field(default_factory=list)
    awaited: list = dataclasses.field(default_factory=list)

    def on(self, nodes):
        return {node: each for node, each in self.pods.items() if node in nodes}

    staying = on

    def delete(self, pods):
        self.deleted += sorted(each["spec"]["nodeName"] for each in pods)

    def await_ready(self, nodes, _):
        self.awaited += nodes
        failing = (node for node in nodes if self.pods[node]["status"]["containerStatuses"][0]["restartCount"])
        return [Fault(node, "pod-ready", "crashes", self.ref.name) for node in failing]


def member(ref, nodes="abc", crashing="", **more):
    def pod(node):
        ready = {"type": "Ready", "status": str(node not in crashing)}
        status = {"conditions": [ready], "containerStatuses": [{"restartCount": 3 * (node in crashing)}]}
        return {"metadata": {}, "spec": {"nodeName": node}, "status": status}

    return Member(ref, {node: pod(node) for node in nodes}, **more)


def test_a_current_envoy_keeps_its_connections_unless_it_was_failing():
    agents, envoy = member(AGENTS), member(ENVOY, crashing="bc")
    Together([agents, envoy]).restart({agents: agents.pods, envoy: {}}, ["a", "b"])
    assert (agents.deleted, envoy.deleted) == (["a", "b"], ["b"])


def test_a_change_of_envoy_alone_leaves_the_agents_running():
    agents, envoy = member(AGENTS, crashing="a"), member(ENVOY)
    Together([agents, envoy]).restart({agents: {}, envoy: envoy.pods}, ["a"])
    assert (agents.deleted, envoy.deleted) == ([], ["a"])


@pytest.mark.parametrize(("doubtful", "awaited"), [([], []), (["a"], ["b"])])
def test_envoy_is_not_awaited_beside_an_agent_that_failed(doubtful, awaited):
    agents, envoy = member(AGENTS, crashing="a"), member(ENVOY)
    faults = Together([agents, envoy]).await_ready(["a", "b"], lambda _: doubtful)
    assert ([fault.subject for fault in faults], envoy.awaited) == (["cilium"], awaited)


def test_no_pod_is_awaited_where_its_daemon_set_has_none_to_run():
    agents, envoy, retired = member(AGENTS, "a"), member(ENVOY), member(ENVOY, is_retired=True)
    assert Together([agents, envoy, retired]).await_ready(["a", "b"], lambda _: ()) == []
    assert (agents.awaited, envoy.awaited, retired.awaited) == (["a"], ["a", "b"], [])
