"""What happens to a healthy cluster every day, and must raise nothing. The last test deletes a node for good."""

from sandbox.api import path
from sandbox.nodes import faults
from sandbox.waiting import wait_for
from tests.nodes.detector.installed import NAMES
from tests.nodes.detector.path_watch import PathWatch


def await_nodes_that_take_part(installed, count):
    wait_for(f"{count} nodes to take part", lambda: installed.verdict()["paths"]["nodes"] == count)


class TestRoutine:
    def test_rollouts_of_coredns_flannel_and_the_detectors_raise_nothing(self, installed):
        since, watch = len(installed.events()), PathWatch(installed)
        workloads = ("deployment/coredns", "daemonset/flannel", f"daemonset/{NAMES.name}")
        installed.api.kubectl("rollout", "restart", "--namespace=kube-system", *workloads)
        for workload in workloads:
            installed.await_rollout(workload)
        wait_for("the old pods to end", lambda: len(installed.api.items(path("pods"), "k8s-app=coredns")) == 2)
        watch.expect_nothing()
        assert installed.events()[since:] == []
        await_nodes_that_take_part(installed, 3)

    def test_a_leader_that_hangs_and_is_then_killed_leaves_its_node_unknown_but_not_cut_off(self, installed):
        old, watch = installed.nodes[wait_for("a leader", installed.leader)], PathWatch(installed)
        # Otherwise the kubelet would bring the same leader straight back.
        old.stop("kubelet")
        try:
            installed.kill_detector(old.name, "SIGSTOP")
            wait_for("another leader", lambda: installed.leader() not in (old.name, None))
            installed.await_verdict(status="Unknown", unknown=1)
            assert installed.in_karmada()["status"] == "True"
            assert watch.blamed().keys() == {old.name}
            assert "the DNS detector last reported" in installed.status()[1]
            # Its peers have had no answer for longer than the threshold. From now on its node refuses their probes.
            assert watch.findings() == {}
            installed.kill_detector(old.name)
            watch.expect_nothing(installed.leader())
        finally:
            installed.cluster.start_kubelet(old)
        installed.await_health()
        assert watch.events() == []

    def test_a_drained_node_may_lose_its_network(self, installed):
        watch = PathWatch(installed)
        installed.api.kubectl("drain", "node3", "--ignore-daemonsets", "--timeout=5m")
        with faults.tunnel_dropped(installed.nodes["node3"]):
            watch.expect_nothing()
            assert installed.verdict()["paths"]["nodes"] == 2
        installed.api.kubectl("uncordon", "node3")
        await_nodes_that_take_part(installed, 3)
        installed.await_health()
        assert watch.events() == []

    def test_a_deleted_node_is_forgotten(self, installed):
        """As when a cloud takes a machine away: no drain, and no last word from its detector."""
        gone, watch = installed.nodes.pop("node3"), PathWatch(installed)
        gone.stop("kubelet")
        installed.api.delete(path("nodes", gone.name))
        gone.run("ip", "link", "set", "eth0", "down")
        await_nodes_that_take_part(installed, 2)
        wait_for("its heartbeat to go", lambda: not installed.heartbeat_lease(gone.name))
        watch.expect_nothing()
        installed.await_health()
        installed.await_status(0)
