"""What the tests do to a running detector, and how they read its reports."""

import contextlib
import io
import json
import urllib.request

from prometheus_client.parser import text_string_to_metric_families

from eyewall.cli.main import main
from eyewall.config import constants
from eyewall.config.names import TYPHOON
from sandbox import SandboxError
from sandbox.api import path
from sandbox.control_plane import CONTEXT
from sandbox.detectors import node_condition, published_verdict
from sandbox.nodes.hub import OUTSIDE_NAME
from sandbox.waiting import wait_for

NAMES = TYPHOON.dns_detector
TYPE = "ServiceDomainNameResolutionReady"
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


def metrics(address):
    with urllib.request.urlopen(f"http://{address}:{NAMES.port}/metrics", timeout=60) as page:
        return page.read().decode()


def samples(address, name):
    """The labels and the value of each series of one metric."""
    found = []
    for family in text_string_to_metric_families(metrics(address)):
        found += [(sample.labels, sample.value) for sample in family.samples if sample.name == name]
    return found


class Installed:
    def __init__(self, cluster, stack, karmada=None):
        self.cluster, self.api, self.karmada, self.stack = cluster, cluster.api, karmada, stack
        self.nodes = {node.name: node for node in cluster.nodes}

    def pods(self):
        found = self.api.items(path("pods"), f"app={NAMES.name}")
        return {pod["spec"]["nodeName"]: pod for pod in found if "deletionTimestamp" not in pod["metadata"]}

    def address(self, node):
        return self.pods()[node]["status"]["podIP"]

    def restarts(self):
        return {node: pod["status"]["containerStatuses"][0]["restartCount"] for node, pod in self.pods().items()}

    def coredns_nodes(self):
        return {pod["spec"]["nodeName"] for pod in self.api.items(path("pods"), "k8s-app=coredns")}

    def condition(self, node):
        return node_condition(self.api, node, TYPE)

    def heartbeat_lease(self, node):
        return self.api.find(path("leases", f"{NAMES.heartbeat_prefix}{node}"))

    def heartbeat(self, node):
        return json.loads(self.heartbeat_lease(node)["metadata"]["annotations"][constants.DNS_HEARTBEAT_ANNOTATION])

    def leader(self):
        return self.api.get(path("leases", NAMES.lease))["spec"].get("holderIdentity")

    def verdict(self):
        return published_verdict(self.api)

    def in_karmada(self):
        conditions = self.karmada.get(MEMBER)["status"]["conditions"]
        assert KARMADAS_OWN in conditions
        return next((condition for condition in conditions if condition["type"] == TYPE), {})

    def whole_events(self):
        found = self.api.items(path("events") + f"?fieldSelector=source%3D{NAMES.name}")
        return sorted(found, key=lambda event: event["eventTime"])

    def events(self):
        return [(event["involvedObject"]["name"], event["reason"]) for event in self.whole_events()]

    def status(self, *flags):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            code = main(["status", str(self.stack.file), *flags])
        return code, printed.getvalue()

    def scale_coredns(self, replicas):
        self.api.patch(path("deployments", TYPHOON.coredns.name), {"spec": {"replicas": replicas}})

    def kill_detector(self, node, signal="SIGKILL"):
        """End the container's process as a crash would, or hang it with SIGSTOP."""
        container = self.pods()[node]["status"]["containerStatuses"][0]["containerID"].rpartition("/")[2]
        self.nodes[node].run("ctr", "--namespace=k8s.io", "tasks", "kill", f"--signal={signal}", container)

    def replace_detectors(self, *nodes):
        """All at once: on the given nodes, or on every node."""
        old = {pod["metadata"]["name"] for node, pod in self.pods().items() if node in (nodes or self.nodes)}
        for name in old:
            self.api.delete(path("pods", name))
        wait_for("the old detectors to end", lambda: not any(self.api.find(path("pods", name)) for name in old))
        self.await_rollout(f"daemonset/{NAMES.name}")

    def await_rollout(self, workload):
        self.api.kubectl("rollout", "status", "--namespace=kube-system", "--timeout=5m", workload)

    def await_cause(self, node, cause, status=None):
        def reported():
            condition = self.condition(node)
            return condition.get("message", "").startswith(f"{cause}: ") and status in (None, condition["status"])

        wait_for(f"{cause} on {node}", reported)
        return self.condition(node)

    def await_verdict(self, **wanted):
        wait_for(f"the verdict {wanted}", lambda: wanted.items() <= self.verdict().items())

    def await_status(self, code, *flags):
        """What `status` prints once it exits so."""
        last = None

        def exits_so():
            nonlocal last
            last = self.status(*flags)
            return last[0] == code

        try:
            wait_for(f"`status` to exit with {code}", exits_so)
        except SandboxError as failure:
            raise AssertionError(last[1]) from failure
        return last[1]

    def await_health(self):
        wait_for("healthy nodes", lambda: all(self.condition(node).get("reason") == TYPE for node in self.nodes))
        self.await_verdict(status="True", nodes=len(self.nodes), failing=0, degraded=0, unknown=0)

    def await_events(self, since, *wanted):
        wait_for(f"the Events {wanted}", lambda: set(wanted) <= set(self.events()[since:]))

    def outlast_the_threshold(self, *nodes):
        """Wait until a fault that is there now would have been published: by these nodes' rounds, or by everyone's."""

        def rounds(address):
            with contextlib.suppress(OSError):  # A new pod is not listening yet.
                return sum(value for _, value in samples(address, "eyewall_dns_lookups_total"))
            return 0

        addresses = map(self.address, nodes or self.nodes)
        enough = {address: rounds(address) + DETECTOR["failureThresholdSeconds"] + 2 for address in addresses}
        wait_for("the threshold to pass", lambda: all(rounds(address) >= end for address, end in enough.items()))
        last = self.verdict()["time"]
        wait_for("the next verdict", lambda: self.verdict()["time"] != last)

    def evidence(self):
        """For the report of a test that failed."""
        lines = [f"verdict: {self.verdict()}", f"leader: {self.leader()}"]
        for lease in self.api.items(path("leases"), constants.DNS_LEASE_LABEL):
            lines.append(f"{lease['metadata']['name']}: {lease['metadata'].get('annotations')}")
        for event in self.whole_events()[-20:]:
            lines.append(f"{event['eventTime']} {event['involvedObject']['name']} {event['reason']} {event['message']}")
        for node in self.cluster.nodes:
            logs = sorted(node.directory.glob(f"root/var/log/pods/kube-system_{NAMES.name}-*/*/*.log"))
            for log in logs:
                lines += [f"{node.name} {line}" for line in log.read_text().splitlines()[-25:]]
        return "\n".join(lines)
