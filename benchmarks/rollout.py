"""Staged rollouts and `eyewall check` on three real nodes with flannel. Needs root, and takes about nine minutes."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.support.figures import Figure, report
from sandbox import SandboxError, flannel
from sandbox.api import path
from sandbox.nodes.cluster import RealCluster
from sandbox.processes import clean_environment, run
from sandbox.stack import Stack
from sandbox.waiting import wait_for

ROUNDS = 3
_NO_MONITORS: dict[str, Any] = {"monitors": {"dns": {"enable": False}}}
# Each gives another pod template for each number.
_CHANGES: dict[str, Callable[[int], dict[str, Any]]] = {
    "flannel": lambda number: {"flannel": {"mtu": 1400 + number}},
    "kube-proxy": lambda number: {"kubeProxy": {"resources": {"requests": {"memory": f"{60 + number}Mi"}}}},
}


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, flannel.cluster(Path(folder)) as cluster:
        cluster.load(flannel.release_that_drops_the_tunnel())
        stack = cluster.stack(**flannel.settings(cluster, **_NO_MONITORS))
        stack.remembers_packages = False
        stack.up()
        seconds = statistics.median(_seconds(lambda: _check(cluster)) for _ in range(5))
        yield Figure("eyewall check on three nodes", seconds, "s", at_most=15)
        outage = max(_outage(cluster, stack) for _ in range(ROUNDS))
        yield Figure("Traffic is back after a bad pod turns Ready", outage, "s", at_most=60, detail="the slowest")
        for name, change in _CHANGES.items():
            staged, plain = _update_times(cluster, stack, change)
            detail = f"{staged:.1f} s and {plain:.1f} s"
            yield Figure(
                f"A good update of {name}, against a plain one", staged / plain, "times", at_most=2, detail=detail
            )


def _seconds(work: Callable[[], object]) -> float:
    started = time.monotonic()
    work()
    return time.monotonic() - started


def _check(cluster: RealCluster) -> None:
    command: list[str | Path] = [Path(sys.executable).with_name("eyewall"), "check", "--kubeconfig"]
    run([*command, cluster.plane.kubeconfig], env=clean_environment(cluster.directory), network=cluster.hub)


def _outage(cluster: RealCluster, stack: Stack) -> float:
    """From the bad pod's Ready condition until a packet crosses that node's tunnel again."""
    bad, (first, second, _) = flannel.release_that_drops_the_tunnel().reference, cluster.nodes
    far_end = cluster.api.get(path("nodes", second.name))["spec"]["podCIDR"].partition("/")[0]

    def is_bad_and_ready() -> bool:
        update.process.require_running()
        pods = cluster.api.items(path("pods"), "k8s-app=flannel")
        statuses = (each for pod in pods for each in pod["status"].get("containerStatuses", ()))
        return any(each["ready"] and each["image"] == bad for each in statuses)

    def passes() -> bool:
        try:
            return bool(first.run("busybox", "ping", "-c1", "-W1", far_end))
        except SandboxError:
            return False

    stack.configure(flannel.settings(cluster, bad, **_NO_MONITORS))
    update = stack.start("up")
    wait_for("the bad pod", is_bad_and_ready, interval=0.1)
    started = time.monotonic()
    wait_for("the tunnel to fail", lambda: not passes(), interval=0.1)
    wait_for("the tunnel to work again", passes, interval=0.1)
    seconds = time.monotonic() - started
    if "traffic is back" not in update.wait().output:
        raise SandboxError(f"The bad update was not undone.\n{update.process.output()}")
    return seconds


def _update_times(cluster: RealCluster, stack: Stack, change: Callable[[int], dict[str, Any]]) -> tuple[float, float]:
    """The medians of `pulumi up`, preview included, staged without a soak and plain. The two take turns."""
    ways = ({"soakSeconds": 0}, {"verify": "off"})
    times: tuple[list[float], list[float]] = ([], [])
    for number in range(2 * ROUNDS + 1):
        stack.configure(flannel.settings(cluster, **_NO_MONITORS, **change(number), rollout=ways[number % 2]))
        seconds = _seconds(lambda: stack.up(preview=True))
        # The first also takes back the change before it.
        if number:
            times[number % 2].append(seconds)
    return statistics.median(times[0]), statistics.median(times[1])


if __name__ == "__main__":
    sys.exit(report(figures()))
