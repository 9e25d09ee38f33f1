"""What a user can see of the service-map monitor, and the faults that it should find."""

import contextlib
import json
import re
import shlex
import subprocess
import sys

from prometheus_client.parser import text_string_to_metric_families

from sandbox.api import UNAVAILABLE, path
from sandbox.waiting import wait_for
from tests.conformance.installation import log_of
from tests.support import is_ready

NAME = "cilium-service-map-monitor"
SELECTOR = f"app.kubernetes.io/name={NAME}"


class Watch:
    """Sees only what the monitor has logged since this object was made."""

    def __init__(self, installed):
        self._installed = installed
        self._api = installed.api
        self._seen = {pod["metadata"]["name"]: len(self._lines(pod)) for pod in self.pods()}

    def pods(self):
        pods = self._api.items(path("pods"), SELECTOR)
        return [pod for pod in pods if is_ready(pod) and "deletionTimestamp" not in pod["metadata"]]

    def logged(self, marker=None, **wanted):
        """The new lines as dicts, with the last word of the marker under `marker`."""
        lines = [line for pod in self.pods() for line in self._lines(pod)[self._seen.get(pod["metadata"]["name"], 0) :]]
        wanted |= {"marker": marker} if marker else {}
        return [line for line in lines if wanted.items() <= line.items()]

    def await_line(self, marker, **wanted):
        def found():
            with contextlib.suppress(*UNAVAILABLE):
                return self.logged(marker, **wanted)

        return wait_for(f"{marker} with {wanted}", found, interval=1)[0]

    def reports(self):
        leases = self._api.items(path("leases"), SELECTOR)
        running = {pod["metadata"]["name"] for pod in self.pods()}
        return [
            json.loads(lease["metadata"]["annotations"]["eyewall.io/service-map-report"])
            for lease in leases
            if lease["metadata"]["name"] in running
        ]

    def states(self):
        return {node: verdict["state"] for report in self.reports() for node, verdict in report["nodes"].items()}

    def await_healthy(self):
        def healthy():
            return self.states() == {"node1": "ok", "node2": "ok"} and not any(r["problems"] for r in self.reports())

        wait_for("a clean report on both nodes", healthy)

    def await_whole_sweep(self):
        """Returns when a sweep that began after this call has been published."""
        for _ in range(2):
            before = self.reports()
            wait_for("another sweep", lambda before=before: self.reports() != before)

    def metric(self, name, **labels):
        (pod,) = self.pods()
        text = self._api.get(path("pods", f"{pod['metadata']['name']}:8081/proxy/metrics"))
        samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
        return next(s.value for s in samples if (s.name, s.labels) == (f"eyewall_service_map_{name}", labels))

    def await_event(self, reason, subject, text):
        def found():
            events = self._api.items(f"{path('events')}?fieldSelector=reason={reason}")
            return [e for e in events if e["involvedObject"]["name"].startswith(subject) and text in e["message"]]

        wait_for(f"an Event {reason} on {subject} with {text!r}", found)

    def status(self):
        """The exit status and output of `eyewall status`."""
        stack = self._installed.stack
        command = [sys.executable, "-m", "eyewall.cli.main", "status", stack.file]
        with self._installed.cluster.hub.entered():
            done = subprocess.run(command, env=stack.environment(), capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def _lines(self, pod):
        marked = [shlex.split(line)[1:] for line in log_of(self._api, pod).splitlines() if " CILIUM_SERVICE_" in line]
        return [
            {"marker": marker.removeprefix("CILIUM_SERVICE_MAP_"), **dict(word.split("=", 1) for word in words)}
            for marker, *words in marked
        ]


def _connections_to(node, port):
    """The node's connections to a port, as program, process id and local port."""
    listing = node.run("ss", "--no-header", "-tnp", "state", "established", f"dport = :{port}")
    return [(name, pid, local) for local, name, pid in re.findall(r':(\d+) +\S+ +users:\(\("(.+?)",pid=(\d+)', listing)]


@contextlib.contextmanager
def agent_cut_off(node, api_port):
    """Drops what passes between the agent and the API server, on new connections too, and lets the rest be."""
    others = ", ".join(local for name, _, local in _connections_to(node, api_port) if name != "cilium-agent")
    rules = f"""table inet cut {{
        chain out {{ type filter hook output priority 0; tcp dport {api_port} tcp sport != {{ {others} }} drop; }}
        chain in {{ type filter hook input priority 0; tcp sport {api_port} tcp dport != {{ {others} }} drop; }}
    }}
    """
    node.run("nft", "-f", "-", stdin=rules)
    try:
        yield
    finally:
        node.run("nft", "delete", "table", "inet", "cut")


@contextlib.contextmanager
def agent_frozen(node, api_port):
    (pid,) = {pid for name, pid, _ in _connections_to(node, api_port) if name == "cilium-agent"}
    node.run("sh", "-c", f"kill -STOP {pid}")
    try:
        yield
    finally:
        node.run("sh", "-c", f"kill -CONT {pid}")
