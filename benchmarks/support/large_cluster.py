"""A real API server with thousands of simulated nodes, and real DNS detectors on a few more. Needs root."""

import contextlib
import json
import os
import re
import ssl
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from benchmarks.support import full_size_objects
from benchmarks.support.simulated_detectors import SimulatedDetectors, node_names
from eyewall.components.monitors.service_map import program
from eyewall.components.rendering import render
from eyewall.config import constants
from eyewall.config.names import TYPHOON, selector_of
from eyewall.monitors.runtime.kube import Address, Client
from sandbox import SandboxError
from sandbox.api import Json, path
from sandbox.crds import register_cilium_crds
from sandbox.detectors import DetectorRig, published_verdict
from sandbox.nodes.node import ENVIRONMENT
from sandbox.processes import clean_environment, run

_EYEWALL = Path(sys.executable).with_name("eyewall")
_STATUS_ACCOUNT = "status"
_WRITERS = 4
_DETECTORS_NICENESS = -10
_TIMEOUT_SECONDS = 120

Item = TypeVar("Item")


class StatusRun(NamedTuple):
    seconds: float
    cpu_seconds: float
    requests: int
    lines: int


class LargeCluster:
    """A context manager. It starts with its Nodes and simulated detectors alone, and has the default settings."""

    def __init__(self, directory: Path, size: int, name_length: int) -> None:
        directory.mkdir(parents=True)
        self.size = size
        self.rig = DetectorRig(directory)
        self.real, self._simulated = node_names(size, name_length)
        self._config = self.rig.config.derive(networking="cilium", kubernetesVersion=full_size_objects.KUBERNETES)

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as cleanup:
            self.api = cleanup.enter_context(self.rig).api
            self._client = self._admin_client()
            self._nodes = list(enumerate([*self.real, *self._simulated]))
            self.simulation = SimulatedDetectors(self.rig, self._client, self._simulated)
            self._in_parallel(self._add_node, self._nodes)
            self._in_parallel(self.simulation.write_condition, self._simulated)
            cleanup.callback(self.simulation.stop)
            self.simulation.start()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start_detectors(self) -> None:
        """The real ones come last, so that the leader meets a full cluster."""
        self.simulation.await_all_heartbeats()
        for node in self.real:
            self.rig.add_detector(node)
            # In a real cluster it has a machine of its own. The threads that it starts later inherit this.
            os.setpriority(os.PRIO_PROCESS, self.rig.detectors[node].pid, _DETECTORS_NICENESS)

    def add_network(self) -> None:
        """The rest of what Eyewall installs, with a running pod wherever one belongs. No container runs."""
        register_cilium_crds(self.api)
        for manifest in render(self._config):
            if self.api.find(self.api.path_of(manifest)):
                continue
            stored = self.api.apply(manifest)
            if stored["kind"] in ("DaemonSet", "Deployment"):
                self._run_pods(stored)
        self._mark_ready(self.api.get(path("daemonsets", TYPHOON.dns_detector.name)), self.size)
        account = {"name": _STATUS_ACCOUNT, "namespace": constants.NAMESPACE}
        self.api.create(path("serviceaccounts"), {"metadata": account})
        binding = {
            "metadata": {"name": _STATUS_ACCOUNT},
            "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", **account}],
        }
        self.api.create(path("clusterrolebindings"), binding)

    def cut_off(self, node: str) -> None:
        """Drop every probe and answer that goes to a real detector or comes from it."""
        address, port = self.rig.pod_addresses[node], TYPHOON.dns_detector.path_port
        drops = [
            f"ip {end} {address} th {side} {port} drop" for end in ("saddr", "daddr") for side in ("sport", "dport")
        ]
        rules = ["table ip cut {", "chain input {", "type filter hook input priority 0;", *drops, "}", "}"]
        run(["nft", "-f", "-"], stdin="\n".join(rules), env=ENVIRONMENT, network=self.rig)

    def report_the_worst(self) -> None:
        """The simulated nodes lose every path, and their DNS fails as that of the real ones does."""
        self.simulation.report_the_worst(self.rig.condition(self.real[0]))
        self._in_parallel(self.simulation.write_condition, self._simulated)

    def sweep(self, drifting_percent: int) -> str:
        """Sweep once under the monitor's own rights, and return the report that the API server then holds."""
        selector, plane = selector_of(TYPHOON.service_map.selector), self.rig.plane
        (pod,) = self.api.items(path("pods"), selector)
        folder = self.rig.directory / "service-map"
        folder.mkdir(exist_ok=True)
        request = {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": pod["metadata"]["name"]}}}
        issued = self.api.create(path("serviceaccounts", f"{TYPHOON.service_map.name}/token"), request)
        (folder / "token").write_text(issued["status"]["token"])
        (folder / "ca.crt").write_bytes(plane.ca_file.read_bytes())
        env = program.environment(self._config) | {
            "NODE_NAME": pod["spec"]["nodeName"],
            "POD_NAMESPACE": constants.NAMESPACE,
            "POD_NAME": pod["metadata"]["name"],
            "POD_UID": pod["metadata"]["uid"],
            "PORT": "0",
            "KUBERNETES_SERVICE_HOST": plane.host,
            "KUBERNETES_SERVICE_PORT": str(plane.port),
            "SERVICE_ACCOUNT_DIR": str(folder),
        }
        command = [sys.executable, "-m", "benchmarks.support.stubbed_sweep", str(drifting_percent)]
        log = run(command, env=env, network=self.rig)
        leases = self.api.items(path("leases"), selector)
        text = leases[0]["metadata"]["annotations"][constants.SERVICE_MAP_REPORT_ANNOTATION] if leases else "{}"
        counts, drifting = json.loads(text).get("counts", {}), self.size * drifting_percent // 100
        if (counts.get("ok"), counts.get("drift")) != (self.size - drifting, drifting):
            raise SandboxError(f"{drifting} nodes drift, and the stored report counts {counts}:\n{log[-2000:]}")
        return str(text)

    def status(self, *, healthy: bool) -> StatusRun:
        folder = self.rig.directory
        kubeconfig = self.rig.plane.token_kubeconfig(folder / "status.kubeconfig", constants.NAMESPACE, _STATUS_ACCOUNT)
        earlier = len(self.requests_of(_STATUS_ACCOUNT))
        started, cpu_before = time.monotonic(), _cpu_seconds_of_ended_children()
        with self.rig.entered():
            command = [str(_EYEWALL), "status", f"--kubeconfig={kubeconfig}"]
            done = subprocess.run(command, env=clean_environment(folder), capture_output=True, text=True)
        seconds, cpu_seconds = time.monotonic() - started, _cpu_seconds_of_ended_children() - cpu_before
        with (folder / "status.log").open("a") as log:
            log.write(done.stdout)
        if done.stderr or done.returncode != (0 if healthy else 1):
            raise SandboxError(f"`eyewall status` exited with {done.returncode}:\n{done.stdout[:3000]}{done.stderr}")
        requests = len(self.requests_of(_STATUS_ACCOUNT)) - earlier
        return StatusRun(seconds, cpu_seconds, requests, len(done.stdout.splitlines()))

    def requests_of(self, account: str) -> list[Json]:
        return [event for event in self.rig.plane.audit_events() if event["user"]["username"].endswith(f":{account}")]

    def election(self) -> Json:
        return dict(self.api.get(path("leases", TYPHOON.dns_detector.lease)))

    def leader(self) -> str:
        return str(self.election()["spec"].get("holderIdentity", ""))

    def followers(self) -> list[str]:
        leader = self.leader()
        return [node for node in self.real if node != leader]

    def verdict(self) -> Json:
        return published_verdict(self.api)

    def metrics(self, node: str) -> list[Sample]:
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with self.rig.entered(), without_proxy.open(self.rig.metrics_urls[node], timeout=_TIMEOUT_SECONDS) as page:
            families = text_string_to_metric_families(page.read().decode())
        return [sample for family in families for sample in family.samples]

    def peak_mebibytes(self, node: str) -> float:
        detector = self.rig.detectors[node]
        detector.require_running()
        return peak_mebibytes(Path(f"/proc/{detector.pid}/status").read_text())

    def _admin_client(self) -> Client:
        """The monitors' client keeps its connections open. The audit log leaves this user out."""
        plane = self.rig.plane
        tls = ssl.create_default_context(cafile=plane.ca_file)
        tls.load_cert_chain(*plane.authority.client("simulation", ["system:masters"]).write(plane.directory / "admin"))
        return Client([Address(plane.host, plane.port)], tls, str, _TIMEOUT_SECONDS)

    def _add_node(self, numbered: tuple[int, str]) -> None:
        number, name = numbered
        self._client.create(f"{path('nodes')}?fieldManager=kubelet", full_size_objects.node(name, number))

    def _run_pods(self, workload: Json) -> None:
        def run_pod(numbered: tuple[int, str]) -> None:
            number, node = numbered
            pod = self._client.create(path("pods"), full_size_objects.pod(workload, node, number))
            status_path = path("pods", f"{pod['metadata']['name']}/status")
            self._client.replace(status_path, pod | {"status": full_size_objects.running(pod["spec"])})

        nodes = self._nodes[: workload["spec"].get("replicas")]
        self._in_parallel(run_pod, nodes)
        self._mark_ready(workload, len(nodes))

    def _mark_ready(self, workload: Json, count: int) -> None:
        self.api.patch(f"{self.api.path_of(workload)}/status", {"status": full_size_objects.all_ready(workload, count)})

    def _in_parallel(self, write: Callable[[Item], object], items: Iterable[Item]) -> None:
        def in_turn(item: Item) -> None:
            self.simulation.give_way()
            write(item)

        # A thread that starts inside the namespace stays there.
        with self.rig.entered(), ThreadPoolExecutor(_WRITERS) as pool:
            list(pool.map(in_turn, items))


def _cpu_seconds_of_ended_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def peak_mebibytes(process_status: str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+) kB", process_status)[0]) / 1024
