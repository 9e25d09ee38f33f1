"""Which lists come from the API server's cache, and what a stuck cache can and cannot do."""

import socket
import tempfile
import time
from collections import Counter
from types import SimpleNamespace

import pytest

from eyewall.monitors.service_map import snapshot
from eyewall.monitors.service_map.settings import AgentOptions
from eyewall.monitors.service_map.sources import SourceError
from eyewall.monitors.service_map.sweep import SWEEPS_PER_AUDIT
from tests.unit.service_map.support import A, B, C, agent_pod, alarms, endpoint, markers, service

SOCKET = {"socket": "no-such.sock", "check_kernel": False}
TOPOLOGY = {"agent_options": AgentOptions(topology=True)}
either_source = pytest.mark.parametrize("source", [{}, SOCKET], ids=["exec", "socket"])


def rounds(sweep, audits=1):
    """The alarms of as many sweeps as hold so many audits."""
    return [alarm for _ in range(audits * SWEEPS_PER_AUDIT) for alarm in alarms(sweep())]


def follow_zones(cluster, zone, *backends):
    cluster.objects["services"] = [service(trafficDistribution="PreferClose")]
    cluster.set_slice(endpoint(A, zone="a"), endpoint(B, zone="b"))
    labels = {"topology.kubernetes.io/zone": zone}
    cluster.objects["nodes"] = [{"metadata": {"name": node, "labels": labels}} for node in ("node1", "node2")]
    for node in ("node1", "node2"):
        cluster.set_agent(node, *backends)


@pytest.mark.parametrize(
    ("source", "exact", "requests"),
    [
        ({}, {"pods": 1, "nodes": 1, "services": 10, "endpointslices": 10}, 2 + 5),
        (SOCKET, {"pods": 1, "nodes": 1, "services": 1, "endpointslices": 1}, 5),
    ],
)
def test_at_rest_one_sweep_in_ten_is_exact_and_costs_no_further_request(cluster, start, source, exact, requests):
    follow_zones(cluster, "a", A)
    sweep = start(**source, **TOPOLOGY)
    sweep()
    cluster.lists, cluster.requests = [], []
    assert rounds(sweep) == []
    assert Counter(kind for kind, is_exact, _ in cluster.lists if is_exact) == exact
    assert len(cluster.requests) == 10 * requests


def test_pods_spread_their_audits_over_the_sweeps(cluster, start):
    for index in range(200):
        start(**SOCKET, pod_uid=f"uid-{index}")()
    assert 10 <= sum(exact for kind, exact, _ in cluster.lists if kind == "services") <= 30


def test_a_node_asks_only_for_itself_and_its_agent_whatever_happens(cluster, start):
    follow_zones(cluster, "a", A)
    sweep = start(**SOCKET, **TOPOLOGY)
    rounds(sweep)
    cluster.set_agent("node1", C)
    assert rounds(sweep) == [("DRIFT", "node1")]
    del cluster.objects["pods"][0]
    assert rounds(sweep) == [("CHECK_FAILED", "no-agents"), ("RECOVERED", "node1")]
    asked = {(kind, exact, query["fieldSelector"]) for kind, exact, query in cluster.lists if kind in ("pods", "nodes")}
    assert asked == {
        ("pods", False, "spec.nodeName=node1"),
        ("pods", True, "metadata.name=cilium-node1"),
        ("nodes", False, "metadata.name=node1"),
        ("nodes", True, "metadata.name=node1"),
    }


def test_a_node_reads_neither_headless_slices_nor_all_of_etcds(cluster, start):
    start(**SOCKET, all_services=True)()
    assert cluster.lists[-1][2]["labelSelector"].endswith(",!service.kubernetes.io/headless")
    cluster.requests.clear()
    cluster.objects["endpointslices"] = []
    start(**SOCKET, services=["ns/dns", "shop/db"])()
    # The first list is the cache's. Those of the second look are exact.
    scopes = [path.split("/")[-2] for path in cluster.requests if path.endswith("endpointslices")]
    assert scopes[:3] == ["v1", "ns", "shop"]


@either_source
@pytest.mark.parametrize("kind", ["services", "endpointslices", "nodes"])
def test_a_cache_that_is_behind_the_agents_raises_nothing(cluster, start, source, kind):
    follow_zones(cluster, "a", A)
    cluster.stick_the_cache()
    cluster.stale[kind] = []
    assert rounds(start(**source, **TOPOLOGY), audits=2) == []
    assert cluster.report["nodes"]["node1"] == {"state": "ok"}


@pytest.mark.parametrize("source", [{}, SOCKET], ids=["exec", "socket"])
@pytest.mark.parametrize("pods", [[], [agent_pod("node1", deletionTimestamp="2999-01-01T00:00:00Z")]])
def test_an_agent_that_only_the_cache_thinks_well_is_unknown_and_not_blamed(cluster, start, source, pods):
    sweep = start(**source)
    sweep()
    cluster.stick_the_cache()
    cluster.objects["pods"][:1] = pods
    cluster.output["node1", "list"] = SourceError("not running")
    assert alarms(sweep()) == []
    assert cluster.report["nodes"]["node1"]["state"] == "unknown"


@pytest.mark.parametrize(("source", "sweeps"), [({}, 1), (SOCKET, SWEEPS_PER_AUDIT)], ids=["exec", "socket"])
def test_drift_that_the_cache_shares_is_found_and_stands(cluster, start, source, sweeps):
    cluster.objects["pods"].pop()
    sweep = start(**source)
    cluster.stick_the_cache()
    cluster.set_slice(A, C)
    assert [alarm for _ in range(sweeps) for alarm in markers(sweep())] == [("DRIFT", "node1")]
    assert rounds(sweep, audits=2) == []
    assert cluster.report["nodes"]["node1"]["state"] == "drift"


def test_a_drifting_agent_that_the_cache_lacks_is_found_and_stands(cluster, start):
    cluster.stick_the_cache()
    cluster.stale["pods"].pop()
    cluster.set_agent("node2", A)
    assert rounds(start(), audits=3) == [("DRIFT", "node2")]


def test_a_service_that_only_the_cache_has_is_missed_once(cluster, start):
    cluster.stick_the_cache()
    cluster.objects["services"] = []
    assert rounds(start(**SOCKET), audits=3) == [("CHECK_FAILED", "no-service"), ("DRIFT", "node1")]


def test_an_agent_that_listens_gets_two_minutes_to_appear_in_the_cache(cluster, start, monkeypatch):
    cluster.objects["pods"] = []
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/cilium.sock")
        listener.listen()
        sweep = start(socket=f"{folder}/cilium.sock", check_kernel=False)
        assert sweep() == []
        assert cluster.report["nodes"]["node1"]["state"] == "unknown"
        monkeypatch.setattr(snapshot, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 121))
        assert markers(sweep()) == [("CHECK_FAILED", "no-agents")]
