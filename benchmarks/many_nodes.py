"""The monitors and `eyewall status` at 500 and at 5,000 nodes: their cost, and their time to locate a fault.

The sizes run one after the other, since the API server of 5,000 nodes alone nearly fills two cores. Needs root.
"""

import argparse
import collections
import dataclasses
import datetime
import os
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.figures import Figure, report
from benchmarks.support.large_cluster import LargeCluster, StatusRun, peak_mebibytes
from benchmarks.support.simulated_detectors import FEWEST_NODES
from eyewall.config import constants
from eyewall.config.names import TYPHOON
from eyewall.monitors.paths.alarms import MOST_LISTED
from sandbox.api import Json
from sandbox.processes import run
from sandbox.waiting import wait_for

SIZES = (500, 5000)
# The longest that fits the hostname label.
NAME_LENGTH = 63
FIVE_MINUTES = 300
MEBIBYTES = 48
SCREEN_LINES = 50
# An object's annotations may hold 256 KiB in all.
KIBIBYTES = 128
# With a longer one the machine has not kept up, and simulated nodes may have looked silent.
LONGEST_GAP_SECONDS = 50
# A group reads its roster again while its members start, which is not yet rest.
_START_SECONDS = 15
_STATUS_RUNS = 3
_PATIENCE_SECONDS = 600


class Measured(NamedTuple):
    figure: Figure
    # How many times its value on the smallest cluster it may be on a larger one.
    growth: float | None = None
    grows_with_nodes: bool = False


def figures(folder: Path, sizes: Sequence[int], name_length: int, rest_seconds: int) -> Iterator[Figure]:
    smallest: dict[str, float] = {}
    for size in sizes:
        with LargeCluster(folder / str(size), size, name_length) as cluster:
            for figure, growth, grows_with_nodes in _measure(cluster, rest_seconds):
                yield dataclasses.replace(figure, name=f"{figure.name}, {size:,} nodes")
                first = smallest.setdefault(figure.name, figure.value)
                limit = size / sizes[0] if grows_with_nodes else growth
                if size > sizes[0] and first and limit:
                    yield Figure(f"  against {sizes[0]:,} nodes", figure.value / first, "times", limit)


def _measure(cluster: LargeCluster, rest_seconds: int) -> Iterator[Measured]:
    cluster.start_detectors()
    _seconds_until("every detector to probe its peers", lambda: _has_settled(cluster))
    time.sleep(_START_SECONDS)
    rest = Rest(cluster)
    # None of this concerns the real followers, so it fits into their rest.
    yield _silent_detector(cluster)
    cluster.add_network()
    yield from _reports_and_status(cluster)
    rest.end_after(rest_seconds)
    yield from _cost_at_rest(cluster, rest)
    yield from _memory("at rest", cluster)
    yield _node_cut_off(cluster)
    yield _dns_fault(cluster)
    yield from _worst_case(cluster)
    gap = cluster.simulation.longest_gap
    yield Measured(Figure("longest gap of a simulated heartbeat", gap, "s", LONGEST_GAP_SECONDS))


class Rest:
    """What the real detectors do from now on, in a cluster with no fault."""

    def __init__(self, cluster: LargeCluster) -> None:
        self.leader = cluster.leader()
        self.followers = cluster.followers()
        self._cluster = cluster
        self._start = self._end = time.time()
        self._probes = self._probes_so_far()
        self._requests: dict[str, list[Json]] = collections.defaultdict(list)

    def end_after(self, seconds: int) -> None:
        time.sleep(max(0, self._start + seconds - time.time()))
        self._end = time.time()
        self._probes = self._probes_so_far() - self._probes
        for event in self._cluster.requests_of(TYPHOON.dns_detector.name):
            self._requests[event["user"]["extra"]["authentication.kubernetes.io/node-name"][0]].append(event)
        if self._cluster.leader() != self.leader or self._cluster.verdict()["paths"]["findings"]:
            raise SystemExit("The leader changed or a path failed, so there was no rest. Is the machine busy?")

    @property
    def minutes(self) -> float:
        return (self._end - self._start) / 60

    @property
    def probes_a_minute(self) -> float:
        return self._probes / self.minutes

    def request_times(self, node: str) -> list[float]:
        return [moment for moment in _times(self._requests[node]) if self._start <= moment <= self._end]

    def since_its_start(self, node: str, resource: str, *verbs: str) -> list[float]:
        events = self._requests[node]
        return _times(each for each in events if each["objectRef"]["resource"] == resource and each["verb"] in verbs)

    def _probes_so_far(self) -> float:
        return statistics.mean(_probes_sent(self._cluster, node) for node in self.followers)


def _cost_at_rest(cluster: LargeCluster, rest: Rest) -> Iterator[Measured]:
    yield Measured(Figure("minutes at rest", rest.minutes, "min", at_least=FIVE_MINUTES / 60))

    requests = [rest.request_times(node) for node in rest.followers]
    average = max(map(len, requests)) / rest.minutes
    yield Measured(Figure("follower: requests a minute", average, "requests", 4), growth=1.15)
    busiest = max(most_within(60, times) for times in requests)
    yield Measured(Figure("follower: busiest minute", busiest, "requests", 4))
    writes = (rest.since_its_start(node, "nodes", "patch", "update") for node in rest.followers)
    most_writes = max(most_within(FIVE_MINUTES, times) for times in writes)
    yield Measured(Figure("follower: Node writes in 5 minutes", most_writes, "writes", 1))
    yield Measured(Figure("follower: probes a minute", rest.probes_a_minute, "probes"), growth=1.15)
    series = max(len(cluster.metrics(node)) for node in rest.followers)
    yield Measured(Figure("follower: metric series", series, "series"), growth=1)

    average = len(rest.request_times(rest.leader)) / rest.minutes
    yield Measured(Figure("leader: requests a minute", average, "requests"))
    lists = len(rest.since_its_start(rest.leader, "nodes", "list"))
    yield Measured(Figure("leader: Node lists since its start", lists, "lists", 1))
    yield Measured(Figure("DNS verdict, healthy", _verdict_kibibytes(cluster), "KiB", KIBIBYTES))


def _memory(when: str, cluster: LargeCluster) -> Iterator[Measured]:
    peaks = {node: cluster.peak_mebibytes(node) for node in cluster.real}
    leader = peaks.pop(cluster.leader())
    yield Measured(_memory_figure(f"follower: peak memory, {when}", max(peaks.values())), growth=1.05)
    yield Measured(_memory_figure(f"leader: peak memory, {when}", leader))


def _memory_figure(name: str, mebibytes: float) -> Figure:
    bare = peak_mebibytes(run([sys.executable, "-ISB", "-c", "print(open('/proc/self/status').read())"]))
    return Figure(name, mebibytes, "MiB", MEBIBYTES, detail=f"{mebibytes / bare:.1f} times a bare interpreter")


def _reports_and_status(cluster: LargeCluster) -> Iterator[Measured]:
    for when, percent in (("healthy", 0), ("half drift", 50), ("all drift", 100)):
        size = len(cluster.sweep(percent).encode()) / 1024
        yield Measured(Figure(f"service-map report, {when}", size, "KiB", KIBIBYTES))
        runs = sorted(cluster.status(healthy=not percent) for _ in range(1 if percent else _STATUS_RUNS))
        yield from _status_rows(when, runs[len(runs) // 2])


def _status_rows(when: str, done: StatusRun) -> Iterator[Measured]:
    yield Measured(Figure(f"status, {when}: time", done.seconds, "s"))
    yield Measured(Figure(f"status, {when}: CPU time", done.cpu_seconds, "s"), grows_with_nodes=True)
    yield Measured(Figure(f"status, {when}: requests", done.requests, "requests"), growth=1)
    yield Measured(Figure(f"status, {when}: lines", done.lines, "lines", SCREEN_LINES))


def _silent_detector(cluster: LargeCluster) -> Measured:
    """The clock starts at its last heartbeat, when the wait is longest."""
    last_heard = cluster.simulation.silence_one()
    _seconds_until("an unknown node", lambda: cluster.verdict()["unknown"] > 0)
    seconds = time.monotonic() - last_heard
    cluster.simulation.end_silence()
    _seconds_until("a healthy verdict", lambda: _has_settled(cluster))
    stale = cluster.rig.config.monitors.dns.stale_threshold_seconds
    return Measured(Figure("silent detector to verdict", seconds, "s", stale))


def _node_cut_off(cluster: LargeCluster) -> Measured:
    # The first nodes of a group are also watched from the group before, which is simulated and would report nothing.
    victim = cluster.followers()[-1]
    cluster.cut_off(victim)

    def is_blamed_alone() -> bool:
        findings = cluster.verdict()["paths"]["findings"]
        return [(finding["kind"], finding["node"]) for finding in findings] == [("CutOff", victim)]

    return Measured(Figure("cut-off node to verdict", _seconds_until("the node", is_blamed_alone), "s", 60))


def _dns_fault(cluster: LargeCluster) -> Measured:
    def is_located() -> bool:
        if cluster.verdict()["failing"] < len(cluster.real):
            return False
        return all(cluster.rig.condition(node)["message"].startswith("ServiceRouting") for node in cluster.real)

    # Silence is the slowest fault to find, since every query waits for its deadline.
    os.kill(cluster.rig.service.pid, signal.SIGSTOP)
    return Measured(Figure("DNS fault to cause and verdict", _seconds_until("the cause", is_located), "s", 60))


def _worst_case(cluster: LargeCluster) -> Iterator[Measured]:
    """DNS fails everywhere. Each node loses all its paths, and then some. A new leader takes that in at once."""

    def all_have_reported() -> bool:
        verdict = cluster.verdict()
        return bool(verdict["failing"] == cluster.size and sum(verdict["paths"]["counts"].values()) > 1)

    cluster.report_the_worst()
    _seconds_until("every node to fail", all_have_reported)
    yield from _status_rows("worst case", cluster.status(healthy=False))
    since = time.monotonic()
    cluster.simulation.report_a_split()
    cluster.simulation.await_all_heartbeats(since)
    _seconds_until("broken pairs", lambda: cluster.verdict()["paths"]["counts"]["Pair"] > 0)
    yield Measured(Figure("DNS verdict, worst case", _verdict_kibibytes(cluster), "KiB", KIBIBYTES))
    yield from _memory("worst case", cluster)

    def is_taken_over() -> bool:
        verdict = cluster.verdict()
        return bool(verdict["time"] > last_verdict and verdict["failing"] >= cluster.size - 1)

    cluster.rig.detectors[cluster.leader()].kill()
    last_verdict = cluster.verdict()["time"]
    yield Measured(Figure("killed leader to a new verdict", _seconds_until("a new leader", is_taken_over), "s"))
    # It confirms no finding at first, and so holds less.
    _seconds_until("the new leader's counts", lambda: sum(cluster.verdict()["paths"]["counts"].values()) > MOST_LISTED)
    yield Measured(_memory_figure("new leader: peak memory, worst case", cluster.peak_mebibytes(cluster.leader())))


def _has_settled(cluster: LargeCluster) -> bool:
    verdict = cluster.verdict()
    if verdict.get("status") != "True" or verdict["paths"]["nodes"] != cluster.size:
        return False
    return all(_probes_sent(cluster, node) for node in cluster.real)


def _probes_sent(cluster: LargeCluster, node: str) -> float:
    return sum(sample.value for sample in cluster.metrics(node) if sample.name == "eyewall_path_probes_total")


def _verdict_kibibytes(cluster: LargeCluster) -> float:
    return len(cluster.election()["metadata"]["annotations"][constants.DNS_VERDICT_ANNOTATION].encode()) / 1024


def _seconds_until(what: str, holds: Callable[[], bool]) -> float:
    started = time.monotonic()
    wait_for(what, holds, _PATIENCE_SECONDS)
    return time.monotonic() - started


def _times(events: Iterable[Json]) -> list[float]:
    return [datetime.datetime.fromisoformat(event["requestReceivedTimestamp"]).timestamp() for event in events]


def most_within(seconds: float, moments: Sequence[float]) -> int:
    return max((sum(0 <= other - start <= seconds for other in moments) for start in moments), default=0)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.many_nodes", description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=SIZES, metavar="N", help="the sizes of the clusters")
    parser.add_argument("--name-length", type=int, default=NAME_LENGTH, help="the length of each node's name")
    parser.add_argument("--rest", type=int, default=FIVE_MINUTES, metavar="SECONDS", help="the least time at rest")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder for the logs, which then stay")
    arguments = parser.parse_args()
    if min(arguments.nodes) < FEWEST_NODES:
        parser.error(f"a cluster needs at least {FEWEST_NODES} nodes")
    if os.geteuid() != 0:
        parser.error("a network namespace needs root")
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        return report(figures(folder, sorted(set(arguments.nodes)), arguments.name_length, arguments.rest))


if __name__ == "__main__":
    sys.exit(main())
