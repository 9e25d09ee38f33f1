"""Faults on the paths between pods, caused in flannel's tunnels and in the links beneath them."""

from sandbox.nodes import faults
from tests.nodes.detector.installed import TYPE
from tests.nodes.detector.path_watch import Finding, PathWatch

# What VXLAN adds to a packet. A veth link takes 4 bytes more than its MTU, as room for a VLAN tag.
OVERHEAD = {"IPv4": 50 - 4, "IPv6": 70 - 4}


def assert_karmada_is_told_that_dns_works(installed):
    assert (installed.verdict()["status"], installed.in_karmada()["status"]) == ("True", "True")


class TestPaths:
    def test_a_node_without_its_tunnel_is_blamed_once(self, installed):
        """It runs CoreDNS, so that its peers lose lookups too."""
        node = min(installed.coredns_nodes() - {installed.leader()})
        watch = PathWatch(installed)
        with faults.tunnel_dropped(installed.nodes[node]):
            (message,) = watch.expect(Finding("CutOff", "IPv4", node))
            assert message == "cut off from the pod network over IPv4"
            for peer in installed.nodes.keys() - {node}:
                assert f" on {node}: " in installed.await_cause(peer, "PodNetwork")["message"]
            assert watch.blamed() == {node: "cut-off"}
            table = installed.status()[1]
            assert table.count(message) == 1 and "PodNetwork" not in table, table
        watch.expect_recovery()

    def test_the_leaders_node_is_cut_off_in_one_family(self, installed):
        node = installed.leader()
        watch = PathWatch(installed)
        with faults.tunnel_dropped(installed.nodes[node], family=6):
            (message,) = watch.expect(Finding("CutOff", "IPv6", node))
            assert watch.blamed() == {node: "cut-off"}
            assert message in installed.status()[1]
            assert_karmada_is_told_that_dns_works(installed)
        watch.expect_recovery()

    def test_a_leader_whose_pods_reach_nothing_is_blamed_by_its_successor(self, installed):
        node = installed.leader()
        watch = PathWatch(installed)
        with faults.nothing_forwarded(installed.nodes[node]):
            messages = watch.expect(Finding("CutOff", "IPv4", node), Finding("CutOff", "IPv6", node))
            assert installed.leader() != node
            # Karmada's rule: no judgement without every Ready node.
            installed.await_verdict(status="Unknown", unknown=1)
            assert installed.in_karmada()["status"] == "True"
            assert watch.blamed() == {node: "cut-off"}
            assert messages[0] in installed.status()[1]
        watch.expect_recovery()

    def test_a_pair_is_named_with_its_direction(self, installed):
        watch = PathWatch(installed)
        with faults.tunnel_dropped_one_way(installed.nodes["node3"], installed.nodes["node1"]):
            (message,) = watch.expect(Finding("Pair", "IPv4", "node3", "node1"))
            assert message == "IPv4 packets from node3 do not reach node1"
            assert watch.blamed() == {"node1": "broken", "node3": "broken"}
            assert message in installed.await_status(1)
            assert_karmada_is_told_that_dns_works(installed)
        watch.expect_recovery()

    def test_a_pair_cut_both_ways_stays_a_fault_when_both_detectors_are_replaced(self, installed):
        pair = Finding("Pair", "IPv4", "node2", "node3", both_ways=True)
        watch = PathWatch(installed)
        with faults.tunnel_dropped_between(installed.nodes["node2"], installed.nodes["node3"]):
            (message,) = watch.expect(pair)
            assert message == "IPv4 packets pass neither way between node2 and node3"
            installed.replace_detectors("node2", "node3")
            installed.outlast_the_threshold()
            watch.expect(pair)
            assert message in installed.await_status(1)
        watch.expect_recovery()

    def test_a_wrong_mtu_on_a_link_is_found_with_the_largest_size_that_passes(self, installed):
        """On the leader's node, which also loses large answers of the API server."""
        node = installed.leader()
        watch = PathWatch(installed)
        with faults.wrong_mtu(installed.nodes[node], 1380):
            found = (Finding("MTU", family, node, size=1380 - added) for family, added in OVERHEAD.items())
            message, _ = watch.expect(*found)
            assert message == "MTU: IPv4 packets over 1334 bytes are lost, and its pods send up to 1450"
            assert watch.blamed() == {node: "mtu"}
            assert message in installed.status()[1]
            assert all(installed.condition(each)["reason"] == TYPE for each in installed.nodes)
            assert_karmada_is_told_that_dns_works(installed)
        # The kernel remembers a path's MTU for ten minutes, far longer than this waits.
        watch.expect_recovery()

    def test_a_wrong_mtu_on_a_tunnel_is_found_although_the_node_announces_it(self, installed):
        watch = PathWatch(installed)
        with faults.wrong_mtu(installed.nodes["node3"], 1300, "flannel.1"):
            watch.expect(Finding("MTU", "IPv4", "node3", size=1300))
            assert watch.blamed() == {"node3": "mtu"}
        watch.expect_recovery()
