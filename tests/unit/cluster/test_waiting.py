"""The wait that skips unreachable nodes, in the moments that a real rollout passes too quickly to test."""

import pytest

from eyewall.changes.facts import ObjectRef
from eyewall.cluster import errors, patient, waiting

AGENTS = ObjectRef("apps/v1", "DaemonSet", "kube-system", "cilium")


def pod(node, revision="new", ready=True, **metadata):
    return {
        "metadata": {"name": f"on-{node}", "labels": {"controller-revision-hash": revision}, **metadata},
        "spec": {"nodeName": node},
        "status": {"conditions": [{"type": "Ready", "status": str(ready)}]},
    }


class Cluster:
    """Three nodes, of which `dead` keeps its old pod."""

    def __init__(self, pods, **status):
        self.pods = [*pods, pod("dead", "old", ready=False)]
        counts = {"desiredNumberScheduled": 3, "updatedNumberScheduled": 2, "numberAvailable": 2}
        self.status = {"observedGeneration": 2} | counts | status

    def get(self, _):
        metadata = {"generation": 2, "uid": "u"}
        return {"metadata": metadata, "spec": {"selector": {"matchLabels": {"a": "b"}}}, "status": self.status}

    def items(self, path, **query):
        # After an undo, the oldest revision is the current one again.
        numbers = {"new": 3, "old": 2}
        revisions = [
            {"revision": number, "metadata": pod("", name, ownerReferences=[{"uid": "u"}])["metadata"]}
            for name, number in numbers.items()
        ]
        return self.pods if path.endswith("/pods") else revisions


def wait(cluster, timeout=0):
    waiting.wait_for_pods(patient.PatientClient(cluster, timeout), AGENTS, ["dead"], timeout)


@pytest.mark.parametrize(
    ("cluster", "reason"),
    [
        (Cluster([pod("a"), pod("b")], observedGeneration=1), "has not seen the change"),
        (Cluster([pod("a"), pod("b", "old")]), "no new pod is ready on b"),
        (Cluster([pod("a"), pod("b", ready=False)]), "no new pod is ready on b"),
        (Cluster([pod("a"), pod("b", deletionTimestamp="now")]), "no new pod is ready on b"),
        (Cluster([pod("a")]), "a node has no pod"),
        (Cluster([pod("a")], desiredNumberScheduled=2, numberMisscheduled=1), "a node has no pod"),
    ],
)
def test_not_done(cluster, reason):
    with pytest.raises(waiting.NotReadyError, match=reason):
        wait(cluster)


def test_an_outage_does_not_end_the_wait(monkeypatch):
    monkeypatch.setattr(patient, "PAUSE_SECONDS", 0)
    cluster = Cluster([pod("a"), pod("b")])
    outages, get = [errors.UnreachableError("down.")] * 2, cluster.get

    def flaky(path):
        if outages:
            raise outages.pop()
        return get(path)

    cluster.get = flaky
    wait(cluster, timeout=60)
    assert outages == []


@pytest.mark.parametrize(
    ("failure", "timeout"),
    [(errors.UnauthorizedError(401, "credentials refused."), 3600), (errors.UnreachableError("down."), 0)],
)
def test_a_cluster_that_cannot_be_read_is_not_blamed_on_the_pods(monkeypatch, failure, timeout):
    monkeypatch.setattr(patient, "PAUSE_SECONDS", 0)
    cluster = Cluster([])

    def refuse(_):
        raise failure

    cluster.get = refuse
    with pytest.raises(type(failure)):
        wait(cluster, timeout)
