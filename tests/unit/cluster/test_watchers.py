"""The wait for the last pod that mounts a ConfigMap, in the cases that real nodes pass too quickly or never."""

import pytest

from eyewall.changes.facts import ObjectRef
from eyewall.cluster import patient, watchers
from eyewall.cluster.waiting import NotReadyError

ORIGINAL = ObjectRef("v1", "ConfigMap", "kube-system", "coredns")
WORKLOAD = ObjectRef("apps/v1", "Deployment", "kube-system", "coredns")
OLD, NEW = {"Corefile": "old"}, {"Corefile": "new"}


def pod(node, mounts="coredns", phase="Running", **metadata):
    spec = {"nodeName": node, "containers": [], "volumes": [{"configMap": {"name": mounts}}]}
    return {"metadata": {"name": f"on-{node}", **metadata}, "spec": spec, "status": {"phase": phase}}


class Cluster:
    """Each look at the pods gets the next of `moments`, and the last one stays."""

    def __init__(self, *moments):
        self.moments = list(moments)

    def find(self, path, **_):
        return {"data": OLD} if "configmaps" in path else {"spec": {"selector": {"matchLabels": {"a": "b"}}}}

    def items(self, *_, **__):
        return self.moments.pop(0) if self.moments[1:] else self.moments[0]


def wait(cluster, data=NEW, timeout=0):
    return watchers.wait_until_unwatched(patient.PatientClient(cluster, 0), ORIGINAL, data, WORKLOAD, ["dead"], timeout)


def test_it_lasts_until_the_last_old_pod_is_gone(monkeypatch):
    monkeypatch.setattr(watchers, "pause_for", lambda _: None)
    new = pod("a", mounts="eyewall-coredns")
    cluster = Cluster([pod("a"), pod("b")], [new, pod("b")], [new])
    assert wait(cluster, timeout=600) == [] and cluster.moments == [[new]]


@pytest.mark.parametrize("old", [pod("a"), pod("a", deletionTimestamp="now"), pod("a", phase="Pending")])
def test_an_old_pod_that_stays_is_named(old):
    with pytest.raises(NotReadyError, match="still mounted by on-a"):
        wait(Cluster([old]))


def test_an_evicted_pod_watches_nothing_and_an_unreachable_node_is_reported():
    assert wait(Cluster([pod("a", phase="Failed"), pod("dead")])) == ["dead"]


def test_the_same_text_needs_no_wait():
    assert wait(Cluster([pod("a")]), data=OLD) == []
