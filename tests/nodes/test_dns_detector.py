"""Detectors in real pods, deployed by `pulumi up` beside real kube-proxy and CoreDNS. Every test ends healthy."""

import contextlib
import io
import json
import types
import urllib.request

import pytest

from eyewall.cli.main import main
from eyewall.config import constants
from eyewall.config.names import TYPHOON
from sandbox.api import path
from sandbox.control_plane import CONTEXT, ControlPlane
from sandbox.crds import register_crd
from sandbox.detectors import node_condition, published_verdict
from sandbox.nodes.hub import OUTSIDE_ADDRESS, OUTSIDE_NAME
from sandbox.waiting import wait_for

TYPE = "ServiceDomainNameResolutionReady"
ACCOUNT = f"system:serviceaccount:kube-system:{TYPHOON.dns_detector.name}"
MEMBER = "/apis/cluster.karmada.io/v1alpha1/clusters/member1"
KARMADAS_OWN = {"type": "Ready", "status": "True"}
DETECTOR = {
    "periodSeconds": 1,
    "timeoutSeconds": 1,
    "failureThresholdSeconds": 4,
    "successThresholdSeconds": 2,
    "staleThresholdSeconds": 12,
    "outsideName": OUTSIDE_NAME,
    "karmada": {"enable": True, "clusterName": "member1", "context": CONTEXT},
}


@pytest.fixture(scope="module")
def cluster_options():
    # Nodes stay Ready while a test holds their kubelet or the API server down.
    return {"audit": True, "controller_flags": ["--node-monitor-grace-period=20m"]}


@pytest.fixture(scope="module")
def karmada(cluster):
    """A second API server that serves Cluster objects, known to the detectors by a host name only."""
    cluster.hub.run("ip", "addr", "add", OUTSIDE_ADDRESS, "dev", "lo")
    network = types.SimpleNamespace(address=OUTSIDE_ADDRESS, entered=cluster.hub.entered)
    directory = cluster.directory / "karmada"
    with ControlPlane(directory, network=network, extra_sans=[OUTSIDE_NAME], controllers=False) as plane:
        register_crd(plane.api, "cluster.karmada.io/v1alpha1", "Cluster", "clusters", namespaced=False)
        plane.api.apply(
            {"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": {"name": "member1"}}
        )
        plane.api.patch(f"{MEMBER}/status", {"status": {"conditions": [KARMADAS_OWN]}})
        # The rights that docs/dns-detector.md asks for.
        for verb, resource in (("get", "clusters"), ("update", "clusters/status")):
            rule = {"apiGroups": ["cluster.karmada.io"], "resources": [resource], "verbs": [verb]}
            role = {"metadata": {"name": verb}, "rules": [rule | {"resourceNames": ["member1"]}]}
            plane.api.create(path("clusterroles"), role)
            plane.api.kubectl("create", "clusterrolebinding", verb, f"--clusterrole={verb}", "--user=detector")
        yield plane


class Installed:
    def __init__(self, cluster, karmada, stack):
        self.cluster, self.api, self.karmada, self.stack = cluster, cluster.api, karmada.api, stack
        self.nodes = {node.name: node for node in cluster.nodes}

    def pods(self):
        found = self.api.items(path("pods"), f"app={TYPHOON.dns_detector.name}")
        return {pod["spec"]["nodeName"]: pod for pod in found if "deletionTimestamp" not in pod["metadata"]}

    def restarts(self):
        return {node: pod["status"]["containerStatuses"][0]["restartCount"] for node, pod in self.pods().items()}

    def condition(self, node):
        return node_condition(self.api, node, TYPE)

    def leader(self):
        return self.api.get(path("leases", TYPHOON.dns_detector.lease))["spec"].get("holderIdentity")

    def in_karmada(self):
        conditions = self.karmada.get(MEMBER)["status"]["conditions"]
        assert KARMADAS_OWN in conditions
        return next((condition for condition in conditions if condition["type"] == TYPE), {})

    def events(self):
        found = self.api.items(path("events") + f"?fieldSelector=source%3D{TYPHOON.dns_detector.name}")
        return [(e["involvedObject"]["name"], e["reason"]) for e in sorted(found, key=lambda e: e["eventTime"])]

    def status(self, *flags):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            code = main(["status", str(self.stack.file), *flags])
        return code, printed.getvalue()

    def scale_coredns(self, replicas):
        self.api.patch(path("deployments", TYPHOON.coredns.name), {"spec": {"replicas": replicas}})

    def kill_detector(self, node):
        """End the container's process as a crash would."""
        container = self.pods()[node]["status"]["containerStatuses"][0]["containerID"].rpartition("/")[2]
        self.nodes[node].run("ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL", container)

    def replace_detectors(self):
        old = {pod["metadata"]["name"] for pod in self.pods().values()}
        for name in old:
            self.api.delete(path("pods", name))
        wait_for("the old detectors to end", lambda: not any(self.api.find(path("pods", name)) for name in old))
        self.await_rollout(f"daemonset/{TYPHOON.dns_detector.name}")

    def await_rollout(self, workload):
        self.api.kubectl("rollout", "status", "--namespace=kube-system", "--timeout=5m", workload)

    def await_cause(self, node, cause, status=None):
        def reported():
            condition = self.condition(node)
            return condition.get("message", "").startswith(f"{cause}: ") and status in (None, condition["status"])

        wait_for(f"{cause} on {node}", reported)
        return self.condition(node)

    def await_verdict(self, **wanted):
        wait_for(f"the verdict {wanted}", lambda: wanted.items() <= published_verdict(self.api).items())

    def await_health(self):
        wait_for("healthy nodes", lambda: all(self.condition(node).get("reason") == TYPE for node in self.nodes))
        self.await_verdict(status="True", nodes=2, failing=0, degraded=0, unknown=0)

    def await_events(self, since, *wanted):
        wait_for(f"the Events {wanted}", lambda: set(wanted) <= set(self.events()[since:]))


def metrics(address):
    with urllib.request.urlopen(f"http://{address}:{TYPHOON.dns_detector.port}/metrics", timeout=60) as page:
        return page.read().decode()


@pytest.fixture(scope="module")
def installed(cluster, karmada):
    cluster.api.patch(
        path("nodes", "node1"), {"spec": {"taints": [{"key": "CriticalAddonsOnly", "effect": "NoSchedule"}]}}
    )
    stack = cluster.stack(monitors={"dns": DETECTOR})
    server = f"https://{OUTSIDE_NAME}:{karmada.port}"
    kubeconfig = karmada.write_kubeconfig(karmada.directory / "detector", user="detector", groups=[], server=server)
    stack.pulumi("config", "set", "--secret", "karmadaKubeconfig", stdin=kubeconfig.read_text())
    stack.up()
    installed = Installed(cluster, karmada, stack)
    installed.await_health()
    return installed


def test_a_healthy_cluster_is_reported_everywhere(installed):
    assert installed.restarts() == {"node1": 0, "node2": 0}
    wait_for("Karmada", lambda: installed.in_karmada().get("status") == "True")
    assert installed.in_karmada()["reason"] == "ServiceDomainNameResolutionReady"
    assert 'eyewall_dns_resolution_ready{node="node1"} 1.0' in metrics(installed.pods()["node1"]["status"]["podIP"])
    code, table = installed.status()
    assert code == 0, table
    assert [line.split()[:3] for line in table.splitlines()[4:]] == [["node1", "off", "ok"], ["node2", "off", "ok"]]


def test_the_rights_suffice_and_only_the_leader_lists_nodes(installed):
    requests = [event for event in installed.cluster.plane.audit_events() if event["user"]["username"] == ACCOUNT]
    assert [event["requestURI"] for event in requests if event["responseStatus"]["code"] == 403] == []

    def nodes_that(verb, resource):
        matching = (e for e in requests if (e["verb"], e["objectRef"]["resource"]) == (verb, resource))
        succeeded = (event for event in matching if event["responseStatus"]["code"] < 300)
        return {event["user"]["extra"]["authentication.kubernetes.io/node-name"][0] for event in succeeded}

    assert nodes_that("list", "nodes") == nodes_that("update", "leases")
    policy = installed.api.get(path("validatingadmissionpolicies", TYPHOON.dns_detector.name))
    assert policy["status"]["typeChecking"] == {}


def test_karmadas_credentials_reach_only_the_secret(installed):
    stored = installed.api.get(path("secrets", TYPHOON.dns_detector.karmada_secret))["data"]["client.pem"]
    state = json.dumps(installed.stack.state())
    assert stored[-200:] not in state
    assert "client-key-data" not in state


def test_a_healthy_rollout_raises_nothing(installed):
    since = len(installed.events())
    installed.api.kubectl("rollout", "restart", "--namespace=kube-system", "deployment/coredns")
    installed.await_rollout("deployment/coredns")
    wait_for("the old pods to end", lambda: len(installed.api.items(path("pods"), "k8s-app=coredns")) == 2)
    address = installed.pods()["node2"]["status"]["podIP"]

    def rounds():
        return sum(float(line.split()[1]) for line in metrics(address).splitlines() if "_lookups_total{" in line)

    enough = rounds() + DETECTOR["failureThresholdSeconds"] + 2
    wait_for("the threshold to pass", lambda: rounds() >= enough)
    assert installed.events()[since:] == []


def test_coredns_scaled_to_zero_reaches_karmada_without_dns(installed):
    since = len(installed.events())
    installed.scale_coredns(0)
    for node in installed.nodes:
        condition = installed.await_cause(node, "CoreDNS", "False")
        assert condition["reason"] == "ServiceDomainNameResolutionFailed"
    installed.await_verdict(status="False", failing=2)
    wait_for("Karmada", lambda: installed.in_karmada()["status"] == "False")
    installed.await_events(since, (TYPHOON.dns_detector.lease, "ClusterDNSFailed"), ("node1", "DNSResolutionFailed"))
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


def test_broken_service_routing_on_one_node_is_reported_without_services(installed):
    # As with a proxy on each node, only the API server's own addresses are left to report through.
    installed.api.patch(
        path("configmaps", TYPHOON.endpoint.address_config_map), {"data": {constants.IN_CLUSTER_HOST_KEY: "127.0.0.1"}}
    )
    installed.replace_detectors()
    node2, since = installed.nodes["node2"], len(installed.events())
    address = installed.pods()["node2"]["status"]["podIP"]
    wait_for(
        "the new detector's first round",
        lambda: 'result="success"} 0.0' not in metrics(address) and "lookups" in metrics(address),
    )
    chain = "chain services { type filter hook prerouting priority raw; ip daddr 10.3.0.0/16 drop; }"
    node2.run("nft", "-f", "-", stdin=f"table ip fault {{\n{chain}\n}}\n")
    try:
        assert "10.3.0.10: no answer" in installed.await_cause("node2", "ServiceRouting", "False")["message"]
        installed.await_verdict(status="True", failing=1, unknown=0)
        assert installed.condition("node1")["reason"] == TYPE
        assert 'eyewall_dns_fault{cause="ServiceRouting",node="node2"} 1.0' in metrics(address)
        code, printed = installed.status("--json")
        assert (code, [node["dns"] for node in json.loads(printed)["nodes"]]) == (1, ["ok", "failing"])

        installed.kill_detector("node2")
        wait_for("the container to restart", lambda: installed.restarts()["node2"] == 1)
        last = installed.condition("node2")["lastHeartbeatTime"]
        wait_for(
            "a report through remembered addresses", lambda: installed.condition("node2")["lastHeartbeatTime"] > last
        )
    finally:
        node2.run("nft", "delete", "table", "ip", "fault")
    installed.await_events(since, ("node2", "DNSResolutionFailed"), ("node2", "DNSResolutionRecovered"))
    installed.await_health()


def test_a_broken_pod_network_is_told_from_coredns(installed):
    node1, node2 = installed.nodes.values()
    node2.run("ip", "route", "replace", "blackhole", node1.pod_range)
    try:
        assert " on node1: " in installed.await_cause("node2", "PodNetwork")["message"]
        assert " on node2: " in installed.await_cause("node1", "PodNetwork")["message"]
    finally:
        node2.run("ip", "route", "replace", node1.pod_range, "via", node1.address)
    installed.await_health()


def test_a_dead_upstream_degrades_nodes_and_leaves_the_cluster_true(installed):
    installed.cluster.hub.stop_resolver()
    try:
        for node in installed.nodes:
            assert OUTSIDE_NAME in installed.await_cause(node, "Upstream", "True")["message"]
        installed.await_verdict(status="True", degraded=2)
        assert installed.status()[0] == 1
    finally:
        installed.cluster.hub.start_resolver()
    installed.await_health()


def test_a_killed_leader_is_replaced_and_its_node_counts_as_unknown(installed):
    old = installed.nodes[wait_for("a leader", installed.leader)]
    # Otherwise the kubelet would bring the same leader straight back.
    old.stop("kubelet")
    try:
        installed.kill_detector(old.name)
        wait_for("another leader", lambda: installed.leader() not in (old.name, None))
        installed.await_verdict(status="Unknown", unknown=1)
        assert installed.in_karmada()["status"] == "True"
        code, table = installed.status()
        assert code == 1
        assert "the DNS detector last reported" in table
    finally:
        installed.cluster.start_kubelet(old)
    installed.await_health()


def test_an_api_server_outage_is_survived_and_a_fault_in_it_is_not_lost(installed):
    installed.await_rollout(f"daemonset/{TYPHOON.dns_detector.name}")
    restarts, since = installed.restarts(), len(installed.events())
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
    wait_for("a healthy status", lambda: installed.status()[0] == 0)
