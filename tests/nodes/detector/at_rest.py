"""The cluster as it is after `pulumi up`."""

import json
import socket

from sandbox.api import path
from sandbox.waiting import wait_for
from tests.nodes.detector.installed import NAMES, metrics, samples
from tests.nodes.detector.path_watch import Finding, PathWatch
from tests.rollouts import command

ACCOUNT = f"system:serviceaccount:kube-system:{NAMES.name}"


class TestAtRest:
    def test_a_pair_that_has_never_been_in_touch_only_warns(self, just_installed, first_split):
        watch = PathWatch(just_installed, since=0)
        with first_split:
            (message,) = watch.expect(Finding("NeverInTouch", "IPv4", "node1", "node2"))
            assert message == "node1 and node2 have never been in touch over IPv4"
            report = json.loads(just_installed.await_status(0, "--json"))
            assert [warning for warning in report["warnings"] if message in warning]
        watch.expect_recovery()

    def test_a_healthy_cluster_is_reported_everywhere(self, installed):
        assert installed.restarts() == dict.fromkeys(installed.nodes, 0)
        wait_for("Karmada", lambda: installed.in_karmada().get("status") == "True")
        assert installed.in_karmada()["reason"] == "ServiceDomainNameResolutionReady"
        assert 'eyewall_dns_resolution_ready{node="node1"} 1.0' in metrics(installed.address("node1"))
        code, printed = installed.status("--json")
        assert code == 0, printed
        assert [(node["agent"], node["dns"]) for node in json.loads(printed)["nodes"]] == [("ok", "ok")] * 3

    def test_every_node_probes_with_both_sizes_in_both_families(self, installed):
        assert installed.verdict()["paths"]["nodes"] == 3
        for node in installed.nodes:
            counted = samples(installed.address(node), "eyewall_path_probes_total")
            passed = {(of["family"], of["size"]) for of, count in counted if count and of["result"] == "success"}
            assert passed == {("IPv4", "small"), ("IPv4", "full"), ("IPv6", "small"), ("IPv6", "full")}
            assert samples(installed.address(node), "eyewall_path_blind") == [({"node": node}, 0)]

    def test_check_passes_although_the_ipv6_tunnel_is_narrower_than_the_pods(self, installed, capsys):
        """So it is on every dual-stack flannel: the node announces the limit, and the sender keeps to it."""
        node = installed.nodes["node2"]
        assert node.run("cat", "/sys/class/net/cni0/mtu", "/sys/class/net/flannel-v6.1/mtu").split() == ["1450", "1430"]
        code, report = command(capsys, installed.cluster.plane, "check", "--node", node.name)
        assert code == 0 and "large-packets" in report["steps"], report

    def test_the_responder_ignores_strangers_and_answers_with_no_more_than_it_got(self, installed):
        token, anothers = (installed.heartbeat(node)["paths"]["token"].encode() for node in ("node1", "node2"))
        strangers = [b"", b"hello", bytes(1000), token[:-1].ljust(100, b"?"), anothers.ljust(100, b"\0"), b" " + token]
        with socket.socket(type=socket.SOCK_DGRAM) as link:
            link.settimeout(60)
            link.connect((installed.address("node1"), NAMES.path_port))
            for size in (len(token) + 4, 200, 1400):
                # The responder works in order, so an answer to a stranger would come before the probe's.
                for packet in [*strangers, token.ljust(size, b"\0")]:
                    link.send(packet)
                answer = link.recv(65535)
                assert answer.startswith(token) and len(answer) == size

    def test_the_rights_suffice_and_only_the_leader_lists_nodes(self, installed):
        requests = [event for event in installed.cluster.plane.audit_events() if event["user"]["username"] == ACCOUNT]
        assert [event["requestURI"] for event in requests if event["responseStatus"]["code"] == 403] == []

        def nodes_that(verb, resource):
            matching = (e for e in requests if (e["verb"], e["objectRef"]["resource"]) == (verb, resource))
            succeeded = (event for event in matching if event["responseStatus"]["code"] < 300)
            return {event["user"]["extra"]["authentication.kubernetes.io/node-name"][0] for event in succeeded}

        assert nodes_that("list", "nodes") == nodes_that("watch", "nodes") == nodes_that("update", "leases")
        policy = installed.api.get(path("validatingadmissionpolicies", NAMES.name))
        assert policy["status"]["typeChecking"] == {}

    def test_karmadas_credentials_reach_only_the_secret(self, installed):
        stored = installed.api.get(path("secrets", NAMES.karmada_secret))["data"]["client.pem"]
        state = json.dumps(installed.stack.state())
        assert stored[-200:] not in state
        assert "client-key-data" not in state
