"""The shipped bundle in a cluster without IPv4: API server, CoreDNS, resolver and metrics."""

import os
import signal
import urllib.request

import pytest

from sandbox.detectors import DetectorRig, published_verdict
from sandbox.waiting import wait_for

FAST = {"periodSeconds": 1, "timeoutSeconds": 1, "failureThresholdSeconds": 2, "successThresholdSeconds": 1}


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with DetectorRig(tmp_path_factory.mktemp("rig"), family=6, dns=FAST | {"conditionType": "a.io/Dns"}) as rig:
        rig.add_detector("node1")
        yield rig


def is_fine(rig):
    return rig.condition("node1").get("reason") == "ServiceDomainNameResolutionReady"


def test_a_fault_is_located_and_recovers(rig):
    wait_for("a healthy node and verdict", lambda: is_fine(rig) and published_verdict(rig.api).get("status") == "True")
    os.kill(rig.service.pid, signal.SIGSTOP)
    wait_for("a failing cluster", lambda: published_verdict(rig.api)["status"] == "False")
    wait_for("the cause", lambda: rig.condition("node1")["message"].startswith("ServiceRouting: "))
    assert "fd00:3::a: no answer" in rig.condition("node1")["message"]
    with (
        rig.entered(),
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(rig.metrics_urls["node1"]) as page,
    ):
        assert 'eyewall_dns_fault{cause="ServiceRouting",node="node1"} 1.0' in page.read().decode()
    os.kill(rig.service.pid, signal.SIGCONT)
    wait_for("the recovery", lambda: is_fine(rig))


def test_sigterm_frees_the_lease_and_ends_the_detector(rig):
    lease = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/cluster-problem-detector-coredns-detector"
    wait_for("a leader", lambda: rig.api.get(lease)["spec"].get("holderIdentity") == "node1")
    os.kill(rig.detectors["node1"].pid, signal.SIGTERM)
    assert rig.detectors["node1"].wait(timeout=30) == 0
    assert not rig.api.get(lease)["spec"].get("holderIdentity")
