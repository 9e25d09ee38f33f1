"""Wires the detector together. Each job has a thread, so that a silent API server delays no lookup."""

import os
import queue
import threading
import time
from collections.abc import Callable

from prometheus_client import CollectorRegistry

from eyewall.monitors.dns import addresses, queries
from eyewall.monitors.dns.directory import Directory
from eyewall.monitors.dns.election import Election
from eyewall.monitors.dns.health import Tracker
from eyewall.monitors.dns.karmada import Karmada
from eyewall.monitors.dns.leader import Leader
from eyewall.monitors.dns.metrics import Metrics
from eyewall.monitors.dns.prober import Prober
from eyewall.monitors.dns.reporter import NodeReporter
from eyewall.monitors.dns.settings import Pod, Settings, load
from eyewall.monitors.runtime import process, serving
from eyewall.monitors.runtime.events import Events
from eyewall.monitors.runtime.kube import Client

COMPONENT = "service-name-resolution-detector"
_API_TIMEOUT_SECONDS = 5
_ROUNDS_PER_DIRECTORY = 6
# A round may wait for the API server a few times; only a longer silence means that it is stuck.
_STUCK_SECONDS = 60


class Detector:
    def __init__(self, settings: Settings, pod: Pod) -> None:
        self._settings = settings
        self._pod = pod
        self._election: Election | None = None
        self._pulse = serving.Pulse(_STUCK_SECONDS + 6 * settings.period_seconds)
        self._round_done = threading.Event()

    def run(self) -> None:
        settings, pod = self._settings, self._pod
        registry = CollectorRegistry()
        serving.serve(pod.port, registry, self._pulse.alive)

        resolver = queries.pod_resolver(pod.resolv_conf, settings.timeout_seconds)
        fallbacks = [queries.resolver_at(*server) for server in settings.fallback_resolvers]
        names = addresses.HostNames([resolver, *fallbacks], settings.timeout_seconds)
        endpoints = [(pod.api_host, pod.api_port), *settings.control_plane]
        direct = [address for host, port in endpoints for address in addresses.direct_addresses(host, port, names)]
        client = Client.in_cluster(_API_TIMEOUT_SECONDS, list(dict.fromkeys(direct)))
        memory = addresses.AddressMemory(client, pod.memory_dir)
        memory.learn()

        events = Events(client, COMPONENT, pod.node)
        reporter = NodeReporter(settings, client, events, pod.node)
        tracker = Tracker(settings.failure_threshold_seconds, settings.success_threshold_seconds, reporter.recall())
        max_age = _ROUNDS_PER_DIRECTORY * settings.period_seconds
        directory = Directory(client, pod.namespace, settings.service_names, max_age)
        prober = Prober(settings, resolver, directory, pod.addresses)
        self._election = Election(client, pod.namespace, settings.lease, pod.node)
        karmada = Karmada(pod.karmada_dir, settings.karmada_cluster, names) if settings.karmada_cluster else None
        leader = Leader(settings, pod.namespace, client, events, self._election, directory, karmada)
        metrics = Metrics(registry, pod.node, tracker, reporter, leader)

        process.log("DNS_DETECTOR_STARTED", node=pod.node, nameservers=",".join(map(str, resolver.nameservers)))
        _run_together(
            lambda: self._probe(prober, tracker, reporter, leader, metrics),
            lambda: self._report(tracker, reporter, events, memory),
            self._election.run,
            leader.run,
        )

    def stop(self) -> None:
        if self._election:
            self._election.resign()

    def _probe(
        self, prober: Prober, tracker: Tracker, reporter: NodeReporter, leader: Leader, metrics: Metrics
    ) -> None:
        for _ in process.every(self._settings.period_seconds):
            started = time.monotonic()
            result = prober.probe()
            metrics.count(result)
            before, health = tracker.health, tracker.observe(result.resolved, result.fault, started)
            reporter.announce(health)
            if health.state is not before.state:
                leader.hurry()
            self._round_done.set()

    def _report(
        self, tracker: Tracker, reporter: NodeReporter, events: Events, memory: addresses.AddressMemory
    ) -> None:
        # No heartbeat without a round: a detector that has stopped looking goes stale.
        while self._round_done.wait():
            self._round_done.clear()
            reporter.write(tracker.health, time.monotonic())
            events.flush()
            memory.learn()
            self._pulse.beat()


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
    detector = Detector(*load(os.environ))
    process.run(detector.run, detector.stop)
