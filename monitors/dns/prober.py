"""One round of questions: to the pod's resolver, the Service address, the CoreDNS pods and the upstream."""

import dataclasses
import math
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import dns.resolver

from eyewall.monitors.dns import queries
from eyewall.monitors.dns.diagnosis import Fault, Observation, Server, family_of, locate
from eyewall.monitors.dns.directory import Directory
from eyewall.monitors.dns.settings import Settings

# Every node asks, so a healthy round takes the pods in turns. That bounds the load on a large cluster.
PODS_PER_HEALTHY_ROUND = 8
PODS_PER_FAULTY_ROUND = 32
# A Service with one stale backend loses only a share of the queries.
QUERIES_PER_SERVICE_ADDRESS = 3
_MAX_THREADS = 48


@dataclasses.dataclass(frozen=True)
class Round:
    resolved: bool
    fault: Fault | None
    lookup_seconds: float


class Prober:
    def __init__(
        self, settings: Settings, resolver: dns.resolver.Resolver, directory: Directory, own_addresses: Sequence[str]
    ) -> None:
        self._settings = settings
        self._resolver = resolver
        self._directory = directory
        self._families = {family_of(address) for address in own_addresses}
        self._turn = 0
        self._ask_more_until = self._read_often_until = -math.inf
        self._failed_pods: list[Server] = []
        self._last_outcome: object = None

    def probe(self) -> Round:
        if self._directory.service is None:
            self._directory.refresh()
        result = self._ask()
        outcome = (result.resolved, result.fault.cause) if result.fault else None
        now, threshold = time.monotonic(), self._settings.failure_threshold_seconds
        if outcome != self._last_outcome:
            self._last_outcome, self._read_often_until = outcome, now + threshold + self._settings.period_seconds
        if result.fault:
            self._ask_more_until = now + threshold
            # In a rollout the silent pod is one that has just left the Service. A lasting fault is not worth a read
            # in every round, on every node.
            if self._directory.refresh() if now < self._read_often_until else self._directory.refresh_if_old():
                self._last_outcome = None
                return self._ask()
        return result

    def _ask(self) -> Round:
        settings, service = self._settings, self._directory.service
        timeout = settings.timeout_seconds
        question = (f"{queries.SERVICE_NAME}.svc.{settings.cluster_domain}", settings.record_type, timeout)
        addresses = self._reachable(service.addresses) if service else []
        pods = self._pods_in_turn(self._reachable(service.pods)) if service else []
        with ThreadPoolExecutor(_MAX_THREADS) as pool:
            lookup = pool.submit(self._timed_lookup)
            outside = pool.submit(self._look_up_outside)
            from_service = [pool.submit(queries.ask, one, *question) for one in addresses * QUERIES_PER_SERVICE_ADDRESS]
            from_pods = [pool.submit(queries.ask_pod, pod, *question) for pod in pods]
        lookup_error, seconds = lookup.result()
        seen = Observation(
            lookup_error=lookup_error,
            nameservers=tuple(map(str, self._resolver.nameservers)),
            service=service,
            service_replies=tuple(reply.result() for reply in from_service),
            pod_replies=tuple(reply.result() for reply in from_pods),
            outside_error=outside.result(),
        )
        self._failed_pods = [reply.server for reply in seen.pod_replies if reply.error][:PODS_PER_HEALTHY_ROUND]
        return Round(not lookup_error, locate(seen), seconds)

    def _timed_lookup(self) -> tuple[str, float]:
        started = time.monotonic()
        return queries.look_up_service(self._resolver, self._settings.timeout_seconds), time.monotonic() - started

    def _look_up_outside(self) -> str:
        name = self._settings.outside_name
        return (
            queries.look_up_outside(self._resolver, name, self._settings.timeout_seconds, time.time()) if name else ""
        )

    def _reachable(self, servers: Sequence[Server]) -> list[Server]:
        """A pod without an IPv6 address cannot ask one, and neither can its neighbours."""
        return [server for server in servers if server.family in self._families]

    def _pods_in_turn(self, pods: list[Server]) -> list[Server]:
        count = PODS_PER_FAULTY_ROUND if time.monotonic() < self._ask_more_until else PODS_PER_HEALTHY_ROUND
        if len(pods) <= count:
            return pods
        self._turn = (self._turn + count) % len(pods)
        failed = [pod for pod in self._failed_pods if pod in pods]
        return list(dict.fromkeys([*failed, *(pods * 2)[self._turn : self._turn + count]]))
