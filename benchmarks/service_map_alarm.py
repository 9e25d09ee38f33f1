"""The service-map monitor with default settings: its time to report a wrong kernel map of Cilium's real agent.

Each fault is made just after a sweep, when the wait is longest. Needs root, and takes about five minutes.
"""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.support.figures import Figure, report
from eyewall.config import constants, versions
from eyewall.config.names import TYPHOON, selector_of
from sandbox import provider
from sandbox.api import Json, KubeApi, path
from sandbox.cilium import images, programs
from sandbox.cilium.kernel_maps import BACKENDS, SERVICES, KernelMap, backend_id, pointing_to, slot_key
from sandbox.nodes.cluster import RealCluster
from sandbox.nodes.node import Node
from sandbox.waiting import wait_for


def figures() -> Iterator[Figure]:
    version = str(versions.DEFAULT_CILIUM)
    programs.build(version)
    provider.built()
    with tempfile.TemporaryDirectory() as folder, RealCluster(Path(folder), bridge_cni=False) as cluster:
        images.load(cluster, version)
        cluster.stack().up()
        api, node = cluster.api, cluster.nodes[0]
        _await_clean_sweep(api, node)
        for name, fault in _faults(api, node).items():
            _await_clean_sweep(api, node)
            started = time.monotonic()
            with fault:
                # The report is written after the log, the metrics and the Event.
                wait_for(name, lambda: _verdict(_report(api), node).get("steps") == ["agent-to-kernel"])
                seconds = time.monotonic() - started
            yield Figure(f"Service-map monitor: {name}", seconds, "s", at_most=60, detail="from fault to report")


def _faults(api: KubeApi, node: Node) -> dict[str, AbstractContextManager[None]]:
    """Each damages the DNS Service while it is entered."""
    services, backends = KernelMap(node, SERVICES), KernelMap(node, BACKENDS)
    dns = api.get(path("services", TYPHOON.coredns.name))["spec"]["clusterIP"]
    apiserver = api.get(path("services", "kubernetes", "default"))["spec"]["clusterIP"]
    first_slot = slot_key(dns, constants.DNS_PORT, 1)
    right, wrong = services.get(first_slot), services.get(slot_key(apiserver, 443, 1))
    return {
        "a missing Service entry": services.changed(slot_key(dns, constants.DNS_PORT, 0), None),
        "a missing backend": backends.changed(backend_id(right), None),
        "a slot with a wrong address": services.changed(first_slot, pointing_to(backend_id(wrong), right)),
    }


def _await_clean_sweep(api: KubeApi, node: Node) -> None:
    earlier = _report(api)
    wait_for("a clean sweep", lambda: (new := _report(api)) != earlier and _verdict(new, node).get("state") == "ok")


def _report(api: KubeApi) -> Json:
    leases = api.items(path("leases"), selector_of(TYPHOON.service_map.selector))
    return json.loads(leases[0]["metadata"]["annotations"][constants.SERVICE_MAP_REPORT_ANNOTATION]) if leases else {}


def _verdict(published: Json, node: Node) -> Json:
    return dict(published.get("nodes", {}).get(node.name, {}))


if __name__ == "__main__":
    sys.exit(report(figures()))
