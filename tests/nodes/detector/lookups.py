"""Faults of DNS: in CoreDNS, in its Service, upstream, and while the API server is down."""

import json

import pytest

from eyewall.config import constants
from eyewall.config.names import TYPHOON
from sandbox.api import path
from sandbox.nodes import faults
from sandbox.nodes.hub import OUTSIDE_NAME
from sandbox.waiting import wait_for
from tests.nodes.detector.installed import KARMADAS_OWN, MEMBER, TYPE, metrics
from tests.nodes.detector.path_watch import PathWatch


class TestLookups:
    @pytest.fixture
    def apiserver_on_loopback(self, api):
        """As with a proxy on each node. Beside its Service, a new detector has only the API server's own addresses."""
        url = path("configmaps", TYPHOON.endpoint.address_config_map)
        before = api.get(url)["data"]
        api.patch(url, {"data": {constants.IN_CLUSTER_HOST_KEY: "127.0.0.1"}})
        yield
        api.patch(url, {"data": before})

    def test_coredns_scaled_to_zero_reaches_karmada_without_dns(self, installed):
        since = len(installed.events())
        installed.scale_coredns(0)
        for node in installed.nodes:
            condition = installed.await_cause(node, "CoreDNS", "False")
            assert condition["reason"] == "ServiceDomainNameResolutionFailed"
        installed.await_verdict(status="False", failing=3)
        wait_for("Karmada", lambda: installed.in_karmada()["status"] == "False")
        installed.await_events(
            since, (TYPHOON.dns_detector.lease, "ClusterDNSFailed"), ("node1", "DNSResolutionFailed")
        )
        assert installed.events()[since:].count(("node1", "DNSResolutionFailed")) == 1

        # These detectors have never seen Karmada's name resolve.
        installed.replace_detectors()
        installed.karmada.patch(f"{MEMBER}/status", {"status": {"conditions": [KARMADAS_OWN]}})
        wait_for("Karmada to hear from a new leader", lambda: installed.in_karmada().get("status") == "False")

        installed.scale_coredns(1)
        installed.await_events(since, ("node1", "DNSResolutionRecovered"), (TYPHOON.coredns.name, "DNSPodsOnOneNode"))
        wait_for("Karmada to recover", lambda: installed.in_karmada()["status"] == "True")
        installed.scale_coredns(2)
        installed.await_events(
            since, (TYPHOON.coredns.name, "DNSPodsSpread"), (TYPHOON.dns_detector.lease, "ClusterDNSRecovered")
        )
        installed.await_health()

    @pytest.mark.usefixtures("apiserver_on_loopback")
    def test_broken_service_routing_on_one_node_is_reported_without_services(self, installed):
        installed.replace_detectors("node2")
        node2, since = installed.nodes["node2"], len(installed.events())
        address = installed.address("node2")
        wait_for(
            "the new detector's first round",
            lambda: 'result="success"} 0.0' not in metrics(address) and "lookups" in metrics(address),
        )
        with faults.dropping(node2, prerouting="ip daddr 10.3.0.0/16"):
            assert "10.3.0.10: no answer" in installed.await_cause("node2", "ServiceRouting", "False")["message"]
            installed.await_verdict(status="True", failing=1, unknown=0)
            assert installed.condition("node1")["reason"] == TYPE
            assert 'eyewall_dns_fault{cause="ServiceRouting",node="node2"} 1.0' in metrics(address)
            code, printed = installed.status("--json")
            assert (code, [node["dns"] for node in json.loads(printed)["nodes"]]) == (1, ["ok", "failing", "ok"])

            installed.kill_detector("node2")
            wait_for("the container to restart", lambda: installed.restarts()["node2"] == 1)
            last = installed.heartbeat_lease("node2")["metadata"]["resourceVersion"]
            wait_for(
                "a report through remembered addresses",
                lambda: installed.heartbeat_lease("node2")["metadata"]["resourceVersion"] != last,
            )
        installed.await_events(since, ("node2", "DNSResolutionFailed"), ("node2", "DNSResolutionRecovered"))
        installed.await_health()

    def test_a_dead_upstream_degrades_nodes_and_leaves_the_cluster_true(self, installed):
        installed.cluster.hub.stop_resolver()
        try:
            for node in installed.nodes:
                assert OUTSIDE_NAME in installed.await_cause(node, "Upstream", "True")["message"]
            installed.await_verdict(status="True", degraded=3)
            assert installed.status()[0] == 1
        finally:
            installed.cluster.hub.start_resolver()
        installed.await_health()

    def test_an_api_server_outage_is_survived_and_a_fault_in_it_is_not_lost(self, installed):
        installed.await_rollout(f"daemonset/{TYPHOON.dns_detector.name}")
        restarts, since, watch = installed.restarts(), len(installed.events()), PathWatch(installed)
        addresses = [pod["status"]["podIP"] for pod in installed.pods().values()]

        def exported(line):
            return all(
                any(row.startswith(line) and row.endswith(" 1.0") for row in metrics(a).splitlines()) for a in addresses
            )

        installed.cluster.plane.stop_apiserver()
        installed.cluster.hub.stop_resolver()
        try:
            wait_for("the fault", lambda: exported('eyewall_dns_fault{cause="Upstream"'))
            wait_for("the failure to report", lambda: exported("eyewall_dns_report_failed"))
            wait_for("the leader to stand down", lambda: all("cluster_nodes" not in metrics(a) for a in addresses))
            assert installed.status() == (1, "")
        finally:
            installed.cluster.hub.start_resolver()
            installed.cluster.plane.start_apiserver()
        installed.await_events(since, ("node1", "DNSResolutionDegraded"), ("node1", "DNSResolutionRecovered"))
        installed.await_health()
        assert installed.restarts() == restarts
        installed.await_status(0)
        assert watch.events() == []
