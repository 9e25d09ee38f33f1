"""Thousands of detectors in one process. They write what real ones write and answer probes, but send none."""

import functools
import ipaddress
import itertools
import math
import resource
import selectors
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from benchmarks.support import full_size_objects
from eyewall.components.monitors.dns_detector import workload
from eyewall.config import constants
from eyewall.config.names import TYPHOON
from eyewall.monitors import echo
from eyewall.monitors.dns.health import Health, State
from eyewall.monitors.dns.heartbeat import Heartbeat, HeartbeatWriter
from eyewall.monitors.dns.leases import Leases
from eyewall.monitors.dns.settings import Settings
from eyewall.monitors.paths import groups
from eyewall.monitors.paths.contacts import Contacts
from eyewall.monitors.paths.report import FAMILIES, MOST_LOSSES, Loss, PathReport, Size
from eyewall.monitors.runtime.kube import Client
from eyewall.monitors.runtime.process import timestamp
from sandbox.api import Json, path
from sandbox.detectors import DetectorRig
from sandbox.waiting import wait_for

# The usual size of a group of peers.
REAL_DETECTORS = 12
FEWEST_NODES = 4 * REAL_DETECTORS
_ADDRESSES = ipaddress.ip_network("10.21.0.0/16")
# These only make the reports as large as a dual-stack cluster's. Nothing probes them.
_SECOND_ADDRESSES = ipaddress.ip_network("fd00:20:0:1::/64")
# A kubelet writes its unchanged Node this often, and a detector does at most.
_NODE_WRITE_SECONDS = 300
_HEARTBEAT_THREADS = 16
_LATE_SECONDS = 2


def node_names(size: int, length: int) -> tuple[list[str], list[str]]:
    """The real nodes and the simulated ones. The real ones make up the first group, so real probes watch them."""
    count = groups.count_groups(size, 1)

    def first(wanted: int, *, real: bool) -> list[str]:
        names = (f"node-{number:07}".ljust(length, "x") for number in itertools.count())
        chosen = (name for name in names if (groups.group_of(name, count) == 0) == real)
        return sorted(itertools.islice(chosen, wanted), key=groups.position)

    return first(REAL_DETECTORS, real=True), first(size - REAL_DETECTORS, real=False)


class SimulatedDetectors:
    def __init__(self, rig: DetectorRig, client: Client, nodes: Sequence[str]) -> None:
        # The longest time between two heartbeats of a node, which shows whether the machine has kept up.
        self.longest_gap = 0.0
        self._rig, self._client, self._nodes = rig, client, nodes
        self._settings = Settings(**workload.settings(rig.config))
        owner = rig.api.get(path("leases", TYPHOON.dns_detector.lease))["metadata"]["uid"]
        self._leases = Leases(client, self._settings, constants.NAMESPACE, lambda: owner)
        self._reports = {
            node: PathReport(f"{number:016x}", (str(_ADDRESSES[number]), str(_SECOND_ADDRESSES[number])))
            for number, node in enumerate(nodes, 1)
        }
        # As many as a detector remembers after some hours.
        contacts = Contacts()
        for node in nodes:
            contacts.add(node, FAMILIES[0])
        self._contacts = contacts.as_text()
        self._state = State.OK
        self._condition: Json = Health(State.OK).condition()
        # When the heartbeat that each thread is writing was due.
        self._due = [math.inf] * _HEARTBEAT_THREADS
        self._written_at: dict[str, float] = {}
        self._silent = ""
        self._started = time.monotonic()
        self._stopped = threading.Event()
        self._threads: list[threading.Thread] = []

    def give_way(self) -> None:
        """Wait while the heartbeats are late, so that other writes do not make a node look silent."""
        while time.monotonic() - min(self._due) > _LATE_SECONDS:
            if self._stopped.wait(_LATE_SECONDS / 2):
                return

    def start(self) -> None:
        self._rig.ip(f"route add local {_ADDRESSES} dev lo")
        self._started = time.monotonic()
        # A thread that starts inside the namespace stays there.
        with self._rig.entered():
            self._spawn(functools.partial(self._answer_probes, self._listen()))
            for thread in range(_HEARTBEAT_THREADS):
                self._spawn(functools.partial(self._keep_beating, thread))
            for write in (self.write_condition, self._write_as_kubelet):
                self._spawn(functools.partial(self._keep_writing_nodes, write))

    def stop(self) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.join()

    def silence_one(self) -> float:
        """Stop the heartbeats of the node that has just written one, and return when that was."""
        self._silent, written_at = max(self._written_at.copy().items(), key=lambda written: written[1])
        return written_at

    def end_silence(self) -> None:
        del self._written_at[self._silent]
        node, self._silent = self._silent, ""
        with self._rig.entered():
            self._write_heartbeat(node)

    def report_the_worst(self, failing: Json) -> None:
        """From its next writes on, each node has the condition `failing`, and as many lost paths as a report holds."""
        self._state, self._condition = State.FAILING, failing
        for number, node in enumerate(self._nodes):
            paths = [(self._nodes[number - 1 - step], FAMILIES[step % 2]) for step in range(MOST_LOSSES)]
            losses = (Loss(peer, self._reports[peer].token, family, Size.SMALL, True, True) for peer, family in paths)
            nowhere = tuple((family, Size.SMALL) for family in FAMILIES)
            self._reports[node] = self._reports[node]._replace(
                losses=tuple(losses), nowhere=nowhere, hears=tuple(paths)
            )

    def report_a_split(self) -> None:
        """The same paths stay lost, but each node reaches some peer, so the leader has to keep track of pairs."""
        self._reports = {node: report._replace(nowhere=()) for node, report in self._reports.items()}

    def await_all_heartbeats(self, since: float = -math.inf) -> None:

        def all_written() -> bool:
            written_at = self._written_at.copy()
            return len(written_at) == len(self._nodes) and min(written_at.values()) > since

        wait_for("a heartbeat of each simulated node", all_written, timeout=600)

    def write_condition(self, node: str) -> None:
        times = {"lastHeartbeatTime": timestamp(), "lastTransitionTime": timestamp()}
        self._write_node(node, [self._condition | times | {"type": self._settings.condition_type}])

    def _write_as_kubelet(self, node: str) -> None:
        self._write_node(node, full_size_objects.kubelet_conditions(), fieldManager="kubelet")

    def _write_node(self, node: str, conditions: list[Json], **query: str) -> None:
        self._client.patch(
            path("nodes", f"{node}/status"), {"status": {"conditions": conditions}}, "strategic", **query
        )

    def _write_heartbeat(self, node: str) -> None:
        if node == self._silent:
            return
        now = time.monotonic()
        report = self._reports[node]._replace(seconds=round(now - self._started))
        # A new writer finds every heartbeat due, which leaves the pace to `_turns`.
        writer = HeartbeatWriter(self._settings, self._leases, node, lambda: self._contacts)
        writer.write(Heartbeat(self._state, paths=report), now, now)
        if not writer.trouble.error:
            now = time.monotonic()
            self.longest_gap = max(self.longest_gap, now - self._written_at.get(node, now))
            self._written_at[node] = now

    def _turns(self, period: float, first: int, step: int) -> Iterator[tuple[str, float]]:
        """Every `step`th node, as it is due and with that time. Each is due once a period, evenly spread."""
        for turn in itertools.count(first, step):
            due = self._started + turn * period / len(self._nodes)
            if self._stopped.wait(due - time.monotonic()):
                return
            yield self._nodes[turn % len(self._nodes)], due

    def _keep_beating(self, thread: int) -> None:
        for node, due in self._turns(self._settings.heartbeat_seconds, thread, _HEARTBEAT_THREADS):
            self._due[thread] = due
            self._write_heartbeat(node)
            self._due[thread] = math.inf

    def _keep_writing_nodes(self, write: Callable[[str], None]) -> None:
        for node, _ in self._turns(_NODE_WRITE_SECONDS, 0, 1):
            self.give_way()
            write(node)

    def _listen(self) -> selectors.BaseSelector:
        """A socket for each node, so that an answer comes from the address that was asked."""
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        selector = selectors.DefaultSelector()
        for report in self._reports.values():
            server = echo.datagram_socket(socket.AF_INET)
            server.bind((report.addresses[0], self._settings.path_port))
            selector.register(server, selectors.EVENT_READ, (server, report.token.encode()))
        return selector

    def _answer_probes(self, selector: selectors.BaseSelector) -> None:
        """Few nodes are ever probed, so each gets the detector's own responder only at its first probe."""
        with selector:
            while not self._stopped.is_set():
                for key, _ in selector.select(timeout=1):
                    selector.unregister(key.fileobj)
                    threading.Thread(target=echo.answer_probes, args=key.data, daemon=True).start()

    def _spawn(self, job: Callable[[], None]) -> None:
        self._threads.append(threading.Thread(target=job, daemon=True))
        self._threads[-1].start()
