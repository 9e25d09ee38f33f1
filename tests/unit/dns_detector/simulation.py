"""Whole detectors on a clock that the test turns. Only sockets and threads are replaced."""

import contextlib
import itertools
import json
import time
import types

from prometheus_client import CollectorRegistry

from eyewall.monitors.dns import detector, prober
from eyewall.monitors.dns.diagnosis import Cause, Fault
from eyewall.monitors.dns.settings import Pod
from eyewall.monitors.paths import prober as path_prober
from eyewall.monitors.paths.responder import Responder
from eyewall.monitors.runtime.mirror import Mirror
from tests.unit.dns_detector.memory_api import LEASES, NODES, SERVICES, SLICES, MemoryApi
from tests.unit.dns_detector.support import settings

MTU = 1450
SMALL = 100


class Simulation:
    def __init__(self, monkeypatch, folder, nodes, families=("IPv4",), **changes):
        self.now = 0.0
        self.api = MemoryApi()
        self.names = [f"n{number}" for number in range(nodes)]
        self.running, self.registries = {}, {}
        self.frozen, self.dns_fails = set(), set()
        # The largest packet that gets from one node to another in a family.
        self.limit = lambda sender, receiver, family: MTU
        # The time, sender and receiver of each probe.
        self.probes = []
        self._settings, self._folder, self._families = settings(**changes), folder, families
        self._mirrors, self._pods, self._numbers = [], {}, itertools.count(1)
        self._replace_the_outside(monkeypatch)
        self._declare_dns()
        for name in self.names:
            self.add_node(name)

    def add_node(self, name):
        self.api.store(NODES, {"metadata": {"name": name}, "status": {"conditions": []}})
        self.api.set_condition(name, {"type": "Ready", "status": "True"})

    def start(self, *names):
        for name in names or self.names:
            number = next(self._numbers)
            both = {"IPv4": f"10.2.{number // 250}.{number % 250}", "IPv6": f"fd00::{number}"}
            addresses = [both[family] for family in self._families]
            pod = Pod(name, "kube-system", addresses, 1, "", 1, self._folder / "none", self._folder, self._folder)
            self._pods |= {address: types.SimpleNamespace(node=name, responder=None) for address in addresses}
            self.registries[name] = CollectorRegistry()
            started = detector.Detector(self._settings, pod, self.api.client(name), None, self.registries[name])
            started._prober.node = name
            jobs = [*started.loops(), (1, started._election.tick), (1, lambda it=started: it._leader.judge(self.now))]
            self.running[name] = started, [[self.now + number % period, period, job] for period, job in jobs]
        return self

    def stop(self, name):
        """As the kubelet deletes a pod."""
        self.running[name][0].stop()
        self.kill(name)
        self._pods = {address: pod for address, pod in self._pods.items() if pod.node != name}

    def kill(self, name):
        """As a crash, after which the pod's address refuses."""
        gone = self.running.pop(name)[0]
        self._mirrors = [mirror for mirror in self._mirrors if mirror._client is not gone._client]
        for pod in self._pods.values():
            pod.responder = None if pod.node == name else pod.responder

    def run(self, seconds):
        for _ in range(seconds):
            self.now += 1
            self._mirrors = [mirror for mirror in self._mirrors if not mirror._stopped.is_set()]
            for mirror in self._mirrors:
                mirror.follow()
            for name, (_, jobs) in self.running.items():
                for job in jobs:
                    if job[0] <= self.now and name not in self.frozen:
                        job[0] = self.now + job[1]
                        job[2]()
        return self

    @property
    def leader(self):
        return self.api.folders[LEASES]["lock"]["spec"]["holderIdentity"]

    @property
    def followers(self):
        return [name for name in self.running if name != self.leader]

    @property
    def verdict(self):
        return json.loads(self.api.folders[LEASES]["lock"]["metadata"]["annotations"]["verdict"])

    @property
    def findings(self):
        return [(each["kind"], each["node"], each["message"]) for each in self.verdict["paths"]["findings"]]

    @property
    def reasons(self):
        return [(name, reason) for name, reason, _ in self.api.events]

    def samples(self, name):
        families = (family for family in self.registries[name].collect() if family.name.startswith("eyewall"))
        return list(itertools.chain.from_iterable(family.samples for family in families))

    def _declare_dns(self):
        ports = [{"port": 53, "protocol": "UDP"}]
        self.api.store(
            SERVICES, {"metadata": {"name": "coredns"}, "spec": {"clusterIPs": ["10.3.0.10"], "ports": ports}}
        )
        self.api.store(SLICES, {"metadata": {"name": "coredns", "labels": {"kubernetes.io/service-name": "coredns"}}})
        self.place_coredns("a", "b")

    def place_coredns(self, *nodes):
        pods = [{"addresses": [f"10.9.0.{number}"], "nodeName": node} for number, node in enumerate(nodes)]
        self.api.edit(SLICES, "coredns", lambda found: found.update(ports=[{"port": 53}], endpoints=pods))

    def _replace_the_outside(self, monkeypatch):
        def listen(responder, address):
            responder._servers[address] = None
            self._pods[address].responder = responder

        def ask(asker):
            fails = asker.node in self.dns_fails
            return prober.Round(not fails, Fault(Cause.COREDNS, "no ready pod") if fails else None, 0)

        def is_refused(_, source, address):
            return _Echo(self, address, b"", source).passes(SMALL, both_ways=True)

        in_turn = contextlib.nullcontext(types.SimpleNamespace(map=map))
        monkeypatch.setattr(time, "monotonic", lambda: self.now)
        monkeypatch.setattr(Mirror, "start", lambda mirror: self._mirrors.append(mirror))
        monkeypatch.setattr(Responder, "_listen_at", listen)
        monkeypatch.setattr(prober.Prober, "_ask", ask)
        monkeypatch.setattr(path_prober, "ThreadPoolExecutor", lambda _: in_turn)
        monkeypatch.setattr(path_prober, "Echo", lambda to, _, opening, *rest: _Echo(self, to, opening, rest[-1]))
        monkeypatch.setattr(path_prober.PathProber, "_is_refused_over_tcp", is_refused)


class _Echo:
    size = MTU

    def __init__(self, simulation, address, opening, source):
        self._simulation, self._opening = simulation, opening
        self._sender, self._receiver = simulation._pods[source].node, simulation._pods.get(address)
        self._family = "IPv6" if ":" in address else "IPv4"

    def passes(self, size, *, both_ways):
        return bool(self._receiver) and size <= min(self._limits()[: 1 + both_ways])

    def small(self):
        if not self.passes(SMALL, both_ways=False):
            raise TimeoutError
        self._simulation.probes.append((self._simulation.now, self._sender, self._receiver.node))
        responder = self._receiver.responder
        if not responder or self._receiver.node in self._simulation.frozen:
            raise TimeoutError
        if not self._opening.startswith(token := responder.token.encode()):
            raise TimeoutError
        responder._hear(self._opening.removeprefix(token), self._family)
        if not self.passes(SMALL, both_ways=True):
            raise TimeoutError
        return MTU

    def full(self, other_mtu):
        if not self.passes(other_mtu, both_ways=True):
            raise TimeoutError

    def largest(self):
        return min(self._limits())

    def _limits(self):
        ends = self._sender, self._receiver.node
        return [self._simulation.limit(*way, self._family) for way in (ends, ends[::-1])]
