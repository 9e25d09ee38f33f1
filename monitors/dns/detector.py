"""Wires the detector's parts together, and says what each of its jobs does."""

import contextlib
import math
import threading
import time
from collections.abc import Callable

from prometheus_client import CollectorRegistry

from eyewall.monitors.dns import addresses, leases, queries
from eyewall.monitors.dns.chores import Chores
from eyewall.monitors.dns.directory import Directory
from eyewall.monitors.dns.election import Election
from eyewall.monitors.dns.health import Tracker
from eyewall.monitors.dns.heartbeat import CONTACTS_ANNOTATION, Heartbeat, HeartbeatWriter
from eyewall.monitors.dns.karmada import Karmada
from eyewall.monitors.dns.leader import Leader
from eyewall.monitors.dns.metrics import Metrics
from eyewall.monitors.dns.prober import Prober
from eyewall.monitors.dns.reporter import NodeReporter
from eyewall.monitors.dns.settings import Pod, Settings
from eyewall.monitors.paths import groups
from eyewall.monitors.paths.contacts import Contacts
from eyewall.monitors.paths.metrics import PathMetrics
from eyewall.monitors.paths.peers import Peers
from eyewall.monitors.paths.prober import PathProber
from eyewall.monitors.paths.responder import Responder
from eyewall.monitors.runtime import process
from eyewall.monitors.runtime.events import Events
from eyewall.monitors.runtime.kube import ApiError, Client
from eyewall.monitors.runtime.mirror import written_at

COMPONENT = "service-name-resolution-detector"
_ROUNDS_PER_DIRECTORY = 6
_REPORT_TICK_SECONDS = 0.5
_UPKEEP_SECONDS = 2


class Detector:
    def __init__(
        self, settings: Settings, pod: Pod, client: Client, names: addresses.HostNames, registry: CollectorRegistry
    ) -> None:
        self._settings, self._client = settings, client
        self._looked_at = self._retried_at = -math.inf
        self._memory = addresses.AddressMemory(client, pod.memory_dir)
        self._memory.learn()
        self._events = Events(client, COMPONENT, pod.node)
        self._election = Election(client, pod.namespace, settings.lease, pod.node, time.monotonic)
        store = leases.Leases(client, settings, pod.namespace, lambda: self._election.uid)
        heard_at, contacts = self._recall(store, pod.node)
        self._reporter = NodeReporter(settings, client, self._events, pod.node)
        thresholds = settings.failure_threshold_seconds, settings.success_threshold_seconds
        self._tracker = Tracker(*thresholds, self._reporter.recall(heard_at))
        self._heartbeat = HeartbeatWriter(settings, store, pod.node, contacts.as_text)

        max_age = _ROUNDS_PER_DIRECTORY * settings.period_seconds
        directory = Directory(client, pod.namespace, settings.service_names, max_age)
        resolver = queries.pod_resolver(pod.resolv_conf, settings.timeout_seconds)
        self._prober = Prober(settings, resolver, directory, pod.addresses)
        karmada = Karmada(pod.karmada_dir, settings.karmada_cluster, names) if settings.karmada_cluster else None
        self._leader = Leader(
            settings, pod.node, pod.namespace, client, self._events, self._election, directory, karmada
        )
        self._metrics = Metrics(registry, pod.node, self._tracker, self._cannot_report, self._leader)

        peers, self._paths = None, None
        if settings.path_port:
            responder = Responder(pod.addresses, settings.path_port)
            peers = Peers(pod.node, responder.token, store.roster)
            paths = PathProber(pod.node, settings.path_port, settings.timing, responder, peers, contacts)
            self._paths = paths, PathMetrics(registry, pod.node, lambda: paths.report.error, lambda: self._leader.paths)
        first = groups.position(pod.node)
        self._chores = Chores(self._list_chores(directory, peers), settings.heartbeat_seconds, first, time.monotonic())
        process.log("DNS_DETECTOR_STARTED", node=pod.node, nameservers=",".join(map(str, resolver.nameservers)))

    def loops(self) -> list[tuple[float, Callable[[], None]]]:
        """Each job that repeats, after its period."""
        period = self._settings.period_seconds
        return [
            (period, self._probe_dns),
            (period, self._probe_paths),
            (_REPORT_TICK_SECONDS, self._report),
            (min(period, _UPKEEP_SECONDS), self._leader.keep_house),
            (period, self._leader.tell_karmada),
        ]

    def endless_jobs(self) -> list[Callable[[], None]]:
        return [self._election.run, self._leader.keep_judging]

    def stop(self) -> None:
        """Side by side, since there is little time and either may hang."""
        farewell = threading.Thread(target=self._heartbeat.say_goodbye, daemon=True)
        farewell.start()
        self._election.resign()
        self._events.flush()
        farewell.join()

    def _recall(self, store: leases.Leases, node: str) -> tuple[float, Contacts]:
        """When this node's previous detector was last heard, and whom it was in touch with."""
        with contextlib.suppress(ApiError), self._client.reading("this node's last heartbeat"):
            if lease := store.find(self._settings.heartbeat_prefix + node):
                return written_at(lease, self._client), Contacts(leases.annotation(lease, CONTACTS_ANNOTATION))
        return -math.inf, Contacts()

    def _list_chores(self, directory: Directory, peers: Peers | None) -> list[Callable[[], object]]:
        """With the default settings, the whole list takes about six minutes."""
        own, visit = (peers.read_own, peers.visit_next) if peers else (_nothing, _nothing)
        return [
            *(own, visit, directory.refresh_pods, self._election.look, visit, directory.refresh_service),
            *(own, visit, directory.refresh_pods, self._memory.learn, lambda: self._reporter.rewrite(time.monotonic())),
        ]

    def _cannot_report(self) -> bool:
        return bool(self._reporter.trouble.error or self._heartbeat.trouble.error)

    def _probe_dns(self) -> None:
        started = time.monotonic()
        result = self._prober.probe()
        self._metrics.count(result)
        self._reporter.announce(self._tracker.observe(result.resolved, result.fault, started))
        self._looked_at = time.monotonic()

    def _probe_paths(self) -> None:
        if self._paths:
            prober, metrics = self._paths
            metrics.count(prober.probe())

    def _report(self) -> None:
        if self._looked_at == -math.inf:
            return
        self._reporter.write(self._tracker.health, time.monotonic())
        heartbeat = Heartbeat(
            dns=self._reporter.written_state,
            error=self._reporter.trouble.error,
            standby=self._election.standing_by,
            paths=self._paths[0].report if self._paths else None,
        )
        self._heartbeat.write(heartbeat, time.monotonic(), self._looked_at)
        self._chores.do_next(time.monotonic)
        if time.monotonic() - self._retried_at >= self._settings.period_seconds / 2:
            self._events.flush()
            if not self._client.has_learnt_addresses:
                self._memory.learn()
            self._retried_at = time.monotonic()


def _nothing() -> None:
    """A chore's turn passes, so that the others keep their pace."""
