"""The DNS detector with default settings: its writes, lists and memory at rest, and its time to locate a fault.

Three detectors run as processes in a cluster of a thousand Node objects. Needs root, and takes about four minutes.
"""

import collections
import datetime
import os
import re
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support.figures import Figure, report
from eyewall.config.names import TYPHOON
from sandbox.api import Json, path
from sandbox.detectors import DetectorRig, add_node, published_verdict
from sandbox.processes import run
from sandbox.waiting import wait_for

DETECTORS = ("node1", "node2", "node3")
NODES = 1000
STEADY_SECONDS = 130
# The kubelet reports up to fifty images, which make up most of a Node.
IMAGES = [{"names": [f"registry.example/app{n}@sha256:{n:064x}", f"registry.example/app{n}:1"]} for n in range(50)]


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, DetectorRig(Path(folder)) as rig:
        # Not Ready, so the leader must read them, but does not wait for their detectors.
        for number in range(NODES - len(DETECTORS)):
            add_node(rig.api, f"other{number}", ready=False, images=IMAGES)
        for node in DETECTORS:
            rig.add_detector(node)
        wait_for("a healthy verdict", lambda: published_verdict(rig.api).get("status") == "True")
        yield from _at_rest(rig)
        yield from _time_to_locate(rig)
        yield from _memory(rig)


def _at_rest(rig: DetectorRig) -> Iterator[Figure]:
    skipped = len(rig.plane.audit_events())
    time.sleep(STEADY_SECONDS)
    leader = _leader(rig)
    writes: dict[str, list[float]] = collections.defaultdict(list)
    listers = set()
    for event in rig.plane.audit_events()[skipped:]:
        node, resource = _node_of(event), event["objectRef"]["resource"]
        if (event["verb"], resource) in (("list", "nodes"), ("watch", "nodes")):
            listers.add(node)
        elif event["verb"] not in ("get", "list", "watch") and (node, resource) != (leader, "leases"):
            writes[node].append(datetime.datetime.fromisoformat(event["requestReceivedTimestamp"]).timestamp())
    busiest = max(sum(0 <= other - start <= 60 for other in times) for times in writes.values() for start in times)
    detail = "leaving out the leader's Lease; Karmada's makes 12"
    yield Figure("DNS detector: writes in the busiest minute", busiest, "writes", at_most=2, detail=detail)
    yield Figure("DNS detector: followers that list nodes", len(listers - {leader}), "pods", at_most=0)


def _time_to_locate(rig: DetectorRig) -> Iterator[Figure]:
    def located() -> bool:
        conditions = map(rig.condition, DETECTORS)
        return all(one["status"] == "False" and one["message"].startswith("ServiceRouting") for one in conditions)

    # Silence is the slowest fault to find, since every query waits for its deadline.
    os.kill(rig.service.pid, signal.SIGSTOP)
    started = time.monotonic()
    wait_for("the cause on every node", located)
    yield Figure("DNS detector: fault to cause on every node", time.monotonic() - started, "s", at_most=60)
    wait_for("the verdict", lambda: published_verdict(rig.api)["status"] == "False")
    detail = f"{NODES} Nodes"
    yield Figure("DNS detector: fault to cluster verdict", time.monotonic() - started, "s", at_most=60, detail=detail)


def _memory(rig: DetectorRig) -> Iterator[Figure]:
    bare = _peak_mebibytes(run([sys.executable, "-ISB", "-c", "print(open('/proc/self/status').read())"]))
    leader = _leader(rig)
    peaks = {node: _peak_mebibytes(Path(f"/proc/{one.pid}/status").read_text()) for node, one in rig.detectors.items()}
    for role, peak in (("leader", peaks.pop(leader)), ("follower", max(peaks.values()))):
        detail = f"{peak / bare:.1f} times a bare interpreter"
        yield Figure(f"DNS detector: peak memory of a {role}", peak, "MiB", at_most=48, detail=detail)


def _leader(rig: DetectorRig) -> str:
    return str(rig.api.get(path("leases", TYPHOON.dns_detector.lease))["spec"]["holderIdentity"])


def _node_of(event: Json) -> str:
    return str(event["user"]["extra"]["authentication.kubernetes.io/node-name"][0])


def _peak_mebibytes(process_status: str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+) kB", process_status)[0]) / 1024


if __name__ == "__main__":
    sys.exit(report(figures()))
