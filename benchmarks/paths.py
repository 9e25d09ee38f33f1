"""The time from a fault between pods to `eyewall status` naming it, with default settings.

Runs on three real nodes with flannel. Needs root, and takes about eleven minutes.
"""

import contextlib
import io
import itertools
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.figures import Figure, report
from eyewall.cli.main import main
from eyewall.config.names import TYPHOON
from eyewall.monitors.dns import leases
from eyewall.monitors.dns.heartbeat import CONTACTS_ANNOTATION
from eyewall.monitors.paths.contacts import Contacts
from sandbox import flannel
from sandbox.api import path
from sandbox.nodes import faults
from sandbox.nodes.cluster import RealCluster
from sandbox.nodes.node import Node
from sandbox.waiting import wait_for


class _Fault(NamedTuple):
    title: str
    # Both take the node at fault and one of its peers.
    cause: Callable[[Node, Node], contextlib.AbstractContextManager[None]]
    words: str


_FAULTS = (
    _Fault("a node cut off", lambda node, _: faults.tunnel_dropped(node), "cut off from the pod network"),
    _Fault("a cut pair", faults.tunnel_dropped_one_way, "packets from {0.name} do not reach {1.name}"),
    _Fault("a wrong MTU", lambda node, _: faults.wrong_mtu(node, 1380), "MTU: IPv4 packets over 1334 bytes"),
)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, flannel.cluster(Path(folder)) as cluster, cluster.hub.inhabited():
        cluster.stack(**flannel.settings(cluster)).up()
        # Before that, a lost path only warns.
        wait_for("every pair to have been in touch", lambda: _are_all_in_touch(cluster), interval=1)
        for fault in _FAULTS:
            # Each node has its turn, and so the leader's has too.
            pairs = zip(cluster.nodes, [*cluster.nodes[1:], cluster.nodes[0]], strict=True)
            times = [_time_to_name(cluster, fault, node, peer) for node, peer in pairs]
            detail = f"the slowest of {len(times)}; median {statistics.median(times):.0f} s"
            yield Figure(f"Paths: {fault.title} is named by status", max(times), "s", at_most=60, detail=detail)


def _are_all_in_touch(cluster: RealCluster) -> bool:
    for node, peer in itertools.permutations(cluster.nodes, 2):
        lease = cluster.api.find(path("leases", TYPHOON.dns_detector.heartbeat_prefix + node.name))
        if not lease or not Contacts(leases.annotation(lease, CONTACTS_ANNOTATION)).knows(peer.name, "IPv4"):
            return False
    return True


def _time_to_name(cluster: RealCluster, fault: _Fault, node: Node, peer: Node) -> float:
    words = fault.words.format(node, peer)
    wait_for("a healthy cluster", lambda: _status(cluster)[0] == 0, interval=1)
    started = time.monotonic()
    with fault.cause(node, peer):
        wait_for(f"`status` to say {words!r}", lambda: words in _status(cluster)[1], interval=1)
        return time.monotonic() - started


def _status(cluster: RealCluster) -> tuple[int, str]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        code = main(["status", "--kubeconfig", str(cluster.plane.kubeconfig)])
    return code, printed.getvalue()


if __name__ == "__main__":
    sys.exit(report(figures()))
