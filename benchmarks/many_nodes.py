"""The monitors and `eyewall status` at 500 and at 5,000 nodes: their cost, and their time to locate a fault.

Each size has an API server and etcd of its own. They run side by side, so that both meet the same load and share
the minutes of waiting. Needs root.
"""

import argparse
import collections
import contextlib
import datetime
import os
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks.support.figures import Figure, report
from benchmarks.support.large_cluster import LargeCluster, StatusRun, peak_mebibytes
from benchmarks.support.simulated_detectors import FEWEST_NODES
from eyewall.config import constants
from eyewall.config.names import TYPHOON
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

Clusters = Sequence[LargeCluster]


def figures(folder: Path, sizes: Sequence[int], name_length: int, rest_seconds: int) -> Iterator[Figure]:
    with contextlib.ExitStack() as cleanup:
        clusters = [cleanup.enter_context(LargeCluster(folder / str(size), size, name_length)) for size in sizes]
        for cluster in clusters:
            cluster.start_detectors()
        _seconds_until("every detector to probe its peers", clusters, _has_settled)
        time.sleep(_START_SECONDS)
        rests = {cluster: Rest(cluster) for cluster in clusters}
        # None of this concerns the real followers, so it fits into their rest.
        yield from _silent_detector(clusters)
        for cluster in clusters:
            cluster.add_network()
        yield from _reports_and_status(clusters)
        for rest in rests.values():
            rest.end_after(rest_seconds)
        yield from _cost_at_rest(rests)
        yield from _memory("at rest", clusters)
        yield from _node_cut_off(clusters)
        yield from _dns_fault(clusters)
        yield from _worst_case(clusters)
        gaps = {cluster: cluster.simulation.longest_gap for cluster in clusters}
        yield from _rows("longest gap of a simulated heartbeat", gaps, "s", at_most=LONGEST_GAP_SECONDS)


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


def _cost_at_rest(rests: Mapping[LargeCluster, Rest]) -> Iterator[Figure]:
    def of_each(measure: Callable[[Rest], float]) -> dict[LargeCluster, float]:
        return {cluster: measure(rest) for cluster, rest in rests.items()}

    def of_the_worst_follower(measure: Callable[[Rest, str], float]) -> dict[LargeCluster, float]:
        return of_each(lambda rest: max(measure(rest, node) for node in rest.followers))

    yield from _rows("minutes at rest", of_each(lambda rest: rest.minutes), "min", at_least=FIVE_MINUTES / 60)

    average = of_the_worst_follower(lambda rest, node: len(rest.request_times(node)) / rest.minutes)
    yield from _rows("follower: requests a minute", average, "requests", at_most=4, growth=1.15)
    busiest = of_the_worst_follower(lambda rest, node: most_within(60, rest.request_times(node)))
    yield from _rows("follower: busiest minute", busiest, "requests", at_most=4)
    writes = of_the_worst_follower(
        lambda rest, node: most_within(FIVE_MINUTES, rest.since_its_start(node, "nodes", "patch", "update"))
    )
    yield from _rows("follower: Node writes in 5 minutes", writes, "writes", at_most=1)
    yield from _rows("follower: probes a minute", of_each(lambda rest: rest.probes_a_minute), "probes", growth=1.15)
    series = {each: max(len(each.metrics(node)) for node in rest.followers) for each, rest in rests.items()}
    yield from _rows("follower: metric series", series, "series", growth=1)

    average = of_each(lambda rest: len(rest.request_times(rest.leader)) / rest.minutes)
    yield from _rows("leader: requests a minute", average, "requests")
    lists = of_each(lambda rest: len(rest.since_its_start(rest.leader, "nodes", "list")))
    yield from _rows("leader: Node lists since its start", lists, "lists", at_most=1)
    yield from _rows(
        "DNS verdict, healthy", {each: _verdict_kibibytes(each) for each in rests}, "KiB", at_most=KIBIBYTES
    )


def _memory(when: str, clusters: Clusters) -> Iterator[Figure]:
    bare = peak_mebibytes(run([sys.executable, "-ISB", "-c", "print(open('/proc/self/status').read())"]))
    leaders, followers = {}, {}
    for cluster in clusters:
        peaks = {node: cluster.peak_mebibytes(node) for node in cluster.real}
        leaders[cluster], followers[cluster] = peaks.pop(cluster.leader()), max(peaks.values())
    yield from _rows(f"follower: peak memory, {when}", followers, "MiB", at_most=MEBIBYTES, growth=1.05, bare=bare)
    yield from _rows(f"leader: peak memory, {when}", leaders, "MiB", at_most=MEBIBYTES, bare=bare)


def _reports_and_status(clusters: Clusters) -> Iterator[Figure]:
    for when, percent in (("healthy", 0), ("half drift", 50), ("all drift", 100)):
        sizes, runs = {}, {}
        for cluster in clusters:
            sizes[cluster] = len(cluster.sweep(percent).encode()) / 1024
            repeated = sorted(cluster.status(healthy=not percent) for _ in range(1 if percent else _STATUS_RUNS))
            runs[cluster] = repeated[len(repeated) // 2]
        yield from _rows(f"service-map report, {when}", sizes, "KiB", at_most=KIBIBYTES)
        yield from _status_rows(when, runs)


def _status_rows(when: str, runs: Mapping[LargeCluster, StatusRun]) -> Iterator[Figure]:
    linear = max(each.size for each in runs) / min(each.size for each in runs)
    yield from _rows(f"status, {when}: time", {each: one.seconds for each, one in runs.items()}, "s", growth=linear)
    yield from _rows(f"status, {when}: requests", {each: one.requests for each, one in runs.items()}, "requests")
    lines = {each: one.lines for each, one in runs.items()}
    yield from _rows(f"status, {when}: lines", lines, "lines", at_most=SCREEN_LINES)


def _silent_detector(clusters: Clusters) -> Iterator[Figure]:
    """The clock starts at its last heartbeat, when the wait is longest."""
    last_heard = {cluster: cluster.simulation.silence_one() for cluster in clusters}
    seconds = _seconds_until("an unknown node", clusters, lambda each: each.verdict()["unknown"] > 0, last_heard)
    stale = clusters[0].rig.config.monitors.dns.stale_threshold_seconds
    yield from _rows("silent detector to verdict", seconds, "s", at_most=stale)
    for cluster in clusters:
        cluster.simulation.end_silence()
    _seconds_until("a healthy verdict", clusters, _has_settled)


def _node_cut_off(clusters: Clusters) -> Iterator[Figure]:
    # The first nodes of a group are also watched from the group before, which is simulated and would report nothing.
    victims = {cluster: cluster.followers()[-1] for cluster in clusters}
    for cluster, node in victims.items():
        cluster.cut_off(node)

    def findings(cluster: LargeCluster) -> list[tuple[str, str]]:
        return [(finding["kind"], finding["node"]) for finding in cluster.verdict()["paths"]["findings"]]

    seconds = _seconds_until("the node", clusters, lambda each: findings(each) == [("CutOff", victims[each])])
    yield from _rows("cut-off node to verdict", seconds, "s", at_most=60)


def _dns_fault(clusters: Clusters) -> Iterator[Figure]:
    def located(cluster: LargeCluster) -> bool:
        if cluster.verdict()["failing"] < len(cluster.real):
            return False
        return all(cluster.rig.condition(node)["message"].startswith("ServiceRouting") for node in cluster.real)

    # Silence is the slowest fault to find, since every query waits for its deadline.
    for cluster in clusters:
        os.kill(cluster.rig.service.pid, signal.SIGSTOP)
    yield from _rows("DNS fault to cause and verdict", _seconds_until("the cause", clusters, located), "s", at_most=60)


def _worst_case(clusters: Clusters) -> Iterator[Figure]:
    """DNS fails everywhere. Each node loses all its paths, and then some. A new leader takes that in at once."""

    def all_reported(cluster: LargeCluster) -> bool:
        verdict = cluster.verdict()
        return bool(verdict["failing"] == cluster.size and sum(verdict["paths"]["counts"].values()) > 1)

    for cluster in clusters:
        cluster.report_the_worst()
    _seconds_until("every node to fail", clusters, all_reported)
    yield from _status_rows("worst case", {cluster: cluster.status(healthy=False) for cluster in clusters})
    since = time.monotonic()
    for cluster in clusters:
        cluster.simulation.report_a_split()
    for cluster in clusters:
        cluster.simulation.await_all_heartbeats(since)
    _seconds_until("broken pairs", clusters, lambda each: each.verdict()["paths"]["counts"]["Pair"] > 0)
    yield from _rows("DNS verdict, worst case", {c: _verdict_kibibytes(c) for c in clusters}, "KiB", at_most=KIBIBYTES)
    yield from _memory("worst case", clusters)

    def taken_over(cluster: LargeCluster) -> bool:
        verdict = cluster.verdict()
        return bool(verdict["time"] > last_verdicts[cluster] and verdict["failing"] >= cluster.size - 1)

    for cluster in clusters:
        cluster.rig.detectors[cluster.leader()].kill()
    last_verdicts = {cluster: cluster.verdict()["time"] for cluster in clusters}
    yield from _rows("killed leader to a new verdict", _seconds_until("a new leader", clusters, taken_over), "s")
    peaks = {cluster: cluster.peak_mebibytes(cluster.leader()) for cluster in clusters}
    yield from _rows("new leader: peak memory, worst case", peaks, "MiB", at_most=MEBIBYTES)


def _has_settled(cluster: LargeCluster) -> bool:
    verdict = cluster.verdict()
    if verdict.get("status") != "True" or verdict["paths"]["nodes"] != cluster.size:
        return False
    return all(_probes_sent(cluster, node) for node in cluster.real)


def _probes_sent(cluster: LargeCluster, node: str) -> float:
    return sum(sample.value for sample in cluster.metrics(node) if sample.name == "eyewall_path_probes_total")


def _verdict_kibibytes(cluster: LargeCluster) -> float:
    return len(cluster.election()["metadata"]["annotations"][constants.DNS_VERDICT_ANNOTATION].encode()) / 1024


def _seconds_until(
    what: str, clusters: Clusters, holds: Callable[[LargeCluster], bool], since: Mapping[LargeCluster, float] = {}
) -> dict[LargeCluster, float]:
    started = time.monotonic()
    seconds: dict[LargeCluster, float] = {}

    def all_hold() -> bool:
        for cluster in clusters:
            if cluster not in seconds and holds(cluster):
                seconds[cluster] = time.monotonic() - since.get(cluster, started)
        return len(seconds) == len(clusters)

    wait_for(what, all_hold, _PATIENCE_SECONDS)
    return seconds


def _rows(
    name: str,
    values: Mapping[LargeCluster, float],
    unit: str,
    *,
    at_most: float | None = None,
    at_least: float | None = None,
    growth: float | None = None,
    bare: float | None = None,
) -> Iterator[Figure]:
    """A figure for each size, and the largest against the smallest, which may be at most `growth`."""
    by_size = sorted((cluster.size, value) for cluster, value in values.items())
    for size, value in by_size:
        detail = f"{value / bare:.1f} times a bare interpreter" if bare else ""
        yield Figure(f"{name}, {size:,} nodes", value, unit, at_most, at_least, detail)
    (few, first), (many, last) = by_size[0], by_size[-1]
    if many > few and first and at_least is None:
        yield Figure(f"  {many:,} against {few:,}", last / first, "times", growth)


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
