"""What the real programs on the nodes say about themselves. None of Eyewall's code takes part."""

import json
import re
import sys

from sandbox.api import path
from sandbox.waiting import wait_for
from tests.conformance.installation import log_of
from tests.conformance.relay import CONNECTED_NODES

SELECTORS = {"agent": "k8s-app=cilium", "operator": "io.cilium/app=operator"}


def pods(api, program):
    """By node."""
    found = api.items(path("pods"), SELECTORS[program])
    return {pod["spec"]["nodeName"]: pod for pod in found if "deletionTimestamp" not in pod["metadata"]}


def options(api, program):
    """By node, every option as the program understood it. It logs them when it starts."""
    return {
        node: dict(re.findall(r"msg=\"  --([-a-z0-9]+)='(.*)'\"", log_of(api, pod)))
        for node, pod in pods(api, program).items()
    }


def ask_agents(api, *command):
    def ask(pod):
        words = ("exec", "-n", "kube-system", pod["metadata"]["name"], "--", "cilium-dbg", *command, "-ojson")
        return json.loads(api.kubectl(*words))

    return {node: ask(pod) for node, pod in pods(api, "agent").items()}


def pod_ranges(api):
    """By node: the ranges that are stored for it, and those from which its agent gives out addresses."""
    return {
        node: (
            api.get(path("ciliumnodes", node))["spec"]["ipam"]["podCIDRs"],
            re.findall(r"allocated from ([0-9a-f.:/]+)", status["ipam"]["status"]),
        )
        for node, status in ask_agents(api, "status").items()
    }


def wait_for_relay(cluster):
    address = cluster.api.get(path("services", "hubble-relay"))["spec"]["clusterIP"]

    def is_connected():
        count = cluster.nodes[0].run(sys.executable, "-c", CONNECTED_NODES, f"{address}:80")
        return count.strip() == str(len(cluster.nodes))

    return wait_for("Relay to reach every agent", is_connected, interval=2)
