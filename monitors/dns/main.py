"""The detector's program. Each job has a thread, so that a silent API server delays no lookup."""

import os
import queue
import threading
from collections.abc import Callable

from prometheus_client import CollectorRegistry

from eyewall.monitors.dns import addresses, queries
from eyewall.monitors.dns.detector import Detector
from eyewall.monitors.dns.settings import Pod, Settings, load
from eyewall.monitors.runtime import process, serving
from eyewall.monitors.runtime.kube import Client

_API_TIMEOUT_SECONDS = 5
# A job may wait for the API server several times; only a longer silence means that it is stuck.
_STUCK_SECONDS = 120


class Program:
    def __init__(self, settings: Settings, pod: Pod) -> None:
        self._settings, self._pod = settings, pod
        self._detector: Detector | None = None
        self._pulses: list[serving.Pulse] = []

    def run(self) -> None:
        registry = CollectorRegistry()
        serving.serve(self._pod.port, registry, lambda: all(pulse.alive() for pulse in self._pulses))
        self._detector = Detector(self._settings, self._pod, *self._connect(), registry)
        loops = [self._repeated(seconds, job) for seconds, job in self._detector.loops()]
        _run_together(*loops, *self._detector.endless_jobs())

    def stop(self) -> None:
        if self._detector:
            self._detector.stop()

    def _connect(self) -> tuple[Client, addresses.HostNames]:
        settings, pod = self._settings, self._pod
        resolver = queries.pod_resolver(pod.resolv_conf, settings.timeout_seconds)
        fallbacks = [queries.resolver_at(*server) for server in settings.fallback_resolvers]
        names = addresses.HostNames([resolver, *fallbacks], settings.timeout_seconds)
        endpoints = [(pod.api_host, pod.api_port), *settings.control_plane]
        direct = [address for host, port in endpoints for address in addresses.direct_addresses(host, port, names)]
        return Client.in_cluster(_API_TIMEOUT_SECONDS, list(dict.fromkeys(direct))), names

    def _repeated(self, seconds: float, job: Callable[[], None]) -> Callable[[], None]:
        pulse = serving.Pulse(_STUCK_SECONDS + 6 * self._settings.period_seconds)
        self._pulses.append(pulse)

        def repeat() -> None:
            for _ in process.every(seconds):
                job()
                pulse.beat()

        return repeat


def _run_together(*jobs: Callable[[], None]) -> None:
    """No job ever ends, so the first to fail takes the process down, for the kubelet to restart."""
    failures: queue.SimpleQueue[Exception] = queue.SimpleQueue()

    def watch(job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            failures.put(error)

    for job in jobs:
        threading.Thread(target=watch, args=(job,), daemon=True).start()
    raise failures.get()


def main() -> None:
    program = Program(*load(os.environ))
    process.run(program.run, program.stop)
