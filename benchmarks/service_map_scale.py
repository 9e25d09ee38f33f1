"""Memory and time of the service-map monitor when it compares every Service of one node, kernel maps included."""

import dataclasses
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.support.figures import Figure, report
from benchmarks.support.service_lists import SampleService, agent_json, kernel_json, ordinary_services
from eyewall.components.monitors.service_map.program import environment
from eyewall.config import ClusterConfig, ServiceMapSettingsDict, constants
from eyewall.monitors.runtime.kube import PAGE_SIZE
from sandbox.api import Json

FEW, MANY = 1_000, 10_000
_RUNS = 3
_AGENT = {
    "metadata": {"name": "cilium-bench", "creationTimestamp": "2026-01-01T00:00:00Z"},
    "spec": {"nodeName": "node1", "containers": []},
    "status": {"conditions": [{"type": "Ready", "status": "True"}]},
}


def _write_pages(folder: Path, plural: str, items: Sequence[Json]) -> None:
    for start in range(0, len(items), PAGE_SIZE):
        (folder / f"{plural}-{start}.json").write_text(json.dumps(items[start : start + PAGE_SIZE]))


def _sweep(services: Sequence[SampleService], on_node: Sequence[SampleService], runs: int) -> tuple[float, float]:
    """The least CPU time and the most memory of several runs, each in a process of its own."""
    monitor: ServiceMapSettingsDict = {"services": "all", "confirmSeconds": 1, "timeoutSeconds": 300}
    config = ClusterConfig(apiserver={"host": "api.example.com"}, monitors={"serviceMap": monitor})
    pod = {"POD_NAMESPACE": constants.NAMESPACE, "NODE_NAME": "node1", "POD_NAME": "bench", "POD_UID": "0", "PORT": "0"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_pages(folder, "pods", [_AGENT])
        _write_pages(folder, "services", [each.manifest() for each in services])
        _write_pages(folder, "endpointslices", [each.endpoint_slice() for each in services])
        (folder / "listings").write_text(agent_json(on_node) + kernel_json(on_node))
        command = [sys.executable, "-m", "benchmarks.support.replayed_sweep", name]
        env = {**os.environ, **pod, **environment(config)}
        results = [json.loads(subprocess.check_output(command, env=env)) for _ in range(runs)]
    seconds, mebibytes, states = zip(*results, strict=True)
    if set(states) != {"ok" if services == on_node else "drift"}:
        raise SystemExit(f"The monitor's verdict was wrong: {states}")
    return min(seconds), max(mebibytes)


def figures() -> Iterator[Figure]:
    few, many = ordinary_services(FEW), ordinary_services(MANY)
    few_seconds, _ = _sweep(few, few, _RUNS)
    seconds, mebibytes = _sweep(many, many, _RUNS)
    yield Figure(f"memory, {MANY:,} Services of 3 backends", mebibytes, "MiB", at_most=128)
    yield Figure(
        f"CPU per Service at {MANY:,}, against {FEW:,}",
        seconds / MANY / (few_seconds / FEW),
        "x",
        at_most=1.5,
        detail=f"{seconds:.2f} s and {few_seconds:.2f} s",
    )
    stale = [dataclasses.replace(each, backends=each.backends[1:]) for each in many]
    yield Figure("memory when every one of them drifts", _sweep(many, stale, 1)[1], "MiB", at_most=128)


if __name__ == "__main__":
    sys.exit(report(figures()))
