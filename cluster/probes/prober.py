"""Sends traffic from new pods. A responder waits on each peer, and a prober on each node calls them and exits."""

import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Self

from eyewall.changes import waves
from eyewall.changes.adoption.existing import dig
from eyewall.changes.details import ProbeSettings
from eyewall.changes.facts import Json, Node
from eyewall.changes.faults import Fault
from eyewall.cluster import pod_states
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient, for_each
from eyewall.cluster.probes import manifests
from eyewall.cluster.probes.scratch import CannotProbeError, Scratch
from eyewall.cluster.probes.verdicts import Check, Target, Verdict, faults_in
from eyewall.cluster.probes.watching import Stuck, watch
from eyewall.config import addresses, constants, probe_steps

# How long a pod may take to start. With the requests around it, that stays within a minute.
START_SECONDS = 45
# How long a check is tried at first. A repeat gets twice as long.
PATIENCE_SECONDS = 4
_PODS_AT_ONCE = 250
_ATTEMPTS = 3

# A verb, an API group and a resource in kube-system.
Right = tuple[str, str, str]
RIGHTS: tuple[Right, ...] = (
    *((verb, "", "pods") for verb in ("create", "get", "list", "delete")),
    *((verb, "", "services") for verb in ("create", "get", "delete")),
    *((verb, "batch", "jobs") for verb in ("create", "patch", "delete")),
)


class Prober:
    def __init__(self, api: PatientClient, settings: ProbeSettings) -> None:
        self._api, self.settings = api, settings
        self.scratch = Scratch(api, settings)
        self._responders: dict[str, Json] = {}
        # A large cluster takes longer to program a new Service, so later rounds wait in proportion.
        self._slowest = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.scratch.close()

    def require(self, rights: Iterable[Right] = RIGHTS) -> None:
        def lacks(right: Right) -> str | None:
            wanted = dict(zip(("verb", "group", "resource"), right, strict=True), namespace=constants.NAMESPACE)
            version, kind = "authorization.k8s.io/v1", "SelfSubjectAccessReview"
            review = {"apiVersion": version, "kind": kind, "metadata": {}, "spec": {"resourceAttributes": wanted}}
            return None if self._api.create(review)["status"]["allowed"] else f"{right[0]} {right[2]}"

        if lacking := list(filter(None, for_each(lacks, rights))):
            raise CannotProbeError(f"these credentials may not {', '.join(lacking)} in {constants.NAMESPACE}")

    def start_on(self, peers: Sequence[str]) -> list[str]:
        """Return the peers whose responder runs. Raises `CannotProbeError` if none does, through no network fault."""
        outcomes = self._await_responders(peers)
        stuck = [each for each in outcomes.values() if isinstance(each, Stuck)]
        if stuck and not self._responders and all(each.blames != "network" for each in stuck):
            raise CannotProbeError(f"no probe starts: {stuck[0].cause}")
        return [peer for peer in peers if peer in self._responders]

    def place(self, peers: Collection[str]) -> None:
        """Have responders on exactly these nodes, without waiting for them."""
        self.forget([node for node in self._responders if node not in peers])
        task, labels = self._task(), {manifests.RESPONDER_LABEL: "true"}
        new = [peer for peer in peers if peer not in self._responders]
        specs = (manifests.probe_spec(self.settings, task, nodeName=node) for node in new)
        self._responders |= zip(new, self.create([manifests.pod(spec, labels) for spec in specs]), strict=True)

    def forget(self, nodes: Iterable[str]) -> None:
        self.scratch.delete([self._responders.pop(node) for node in nodes if node in self._responders])

    def create(self, wanted: Sequence[Json]) -> list[Json]:
        return for_each(self.scratch.create, wanted)

    def check(
        self, nodes: Sequence[Node], peers: Sequence[str], steps: Collection[str], matters: Callable[[Fault], bool]
    ) -> list[Fault]:
        """Run `steps` on each node. A fault that `matters` is returned only once it has been seen again."""

        def attempt(batch: Sequence[Node], patience: float, earlier: Sequence[Fault]) -> list[Fault]:
            self.forget(self._doubted(earlier, peers))
            self._await_responders(peers)
            needs_service = probe_steps.NEW_SERVICE in steps and self._responders
            made = self.create([manifests.service(self.scratch.labels)]) if needs_service else []
            shared = self._shared_checks(steps, made)
            faults = self._run(batch, lambda node: self._pair_checks(node, peers, steps) | shared, patience)
            self.scratch.delete(made)
            return faults

        return self._repeated(nodes, attempt, matters)

    def check_resolver(self, nodes: Sequence[Node], address: str, matters: Callable[[Fault], bool]) -> list[Fault]:
        """The DNS steps, against one server."""
        checks = self._shared_checks(set(probe_steps.DNS) & set(self.settings.steps), [])
        asking = manifests.resolver(address)
        return self._repeated(
            nodes,
            lambda batch, patience, _: self._run(batch, lambda _: checks, patience, lambda s: s | asking),
            matters,
        )

    def check_endpoints(self, nodes: Sequence[Node], endpoints: Sequence[str]) -> list[Fault]:
        """Try each `host:port` from the nodes' own network. The first is the one that matters."""
        checks = {probe_steps.ENDPOINT: Check("endpoint", [Target(each, each, each) for each in endpoints])}
        return self._repeated(
            nodes,
            lambda batch, patience, _: self._run(batch, lambda _: checks, patience, manifests.in_the_nodes_network),
            lambda fault: fault.was_tried and fault.subject not in endpoints[1:],
        )

    def _repeated(
        self,
        nodes: Sequence[Node],
        attempt: Callable[[Sequence[Node], float, Sequence[Fault]], list[Fault]],
        matters: Callable[[Fault], bool],
    ) -> list[Fault]:
        settled: list[Fault] = []
        for batch in waves.batches(nodes, _PODS_AT_ONCE):
            earlier: list[Fault] = []
            for number in range(1, _ATTEMPTS + 1):
                self.scratch.renew()
                patience = max(PATIENCE_SECONDS, 3 * self._slowest) * min(number, 2)
                faults = attempt(batch, patience, earlier)
                failing = {(fault.node, fault.step) for fault in faults if matters(fault)}
                confirmed = {node for node, _ in failing & {(fault.node, fault.step) for fault in earlier}}
                again = {node for node, _ in failing} - confirmed if number < _ATTEMPTS else set()
                settled += (fault for fault in faults if fault.node not in again)
                batch = [node for node in batch if node.name in again]
                earlier = [fault for fault in faults if fault.node in again and matters(fault)]
                if not batch:
                    break
        return settled

    def _doubted(self, faults: Sequence[Fault], peers: Sequence[str]) -> set[str]:
        """Peers that fail while others answer may be going away. If so, a new responder there does not start."""
        failing = {fault.subject.partition(" ")[0] for fault in faults} & set(peers)
        others = set(peers) - failing - {fault.node for fault in faults}
        return failing if others or len(failing) == 1 else set()

    def _await_responders(self, peers: Sequence[str]) -> dict[str, Json | Stuck]:
        def runs(pod: Json) -> bool:
            return dig(pod, "status", "phase") == "Running" and bool(dig(pod, "status", "podIPs"))

        # One may have been evicted since the last round.
        live = self.scratch.pods([pod["metadata"]["name"] for pod in self._responders.values()])
        self.forget([node for node, pod in self._responders.items() if pod["metadata"]["name"] not in live])
        self.place(peers)
        outcomes = watch(self.scratch, self._responders, runs, limit=START_SECONDS, patience=PATIENCE_SECONDS)
        self.forget([node for node, outcome in outcomes.items() if isinstance(outcome, Stuck)])
        self._responders |= {node: pod for node, pod in outcomes.items() if not isinstance(pod, Stuck)}
        return outcomes

    def _addresses(self, peer: str) -> list[str]:
        return [each["ip"] for each in self._responders[peer]["status"]["podIPs"]] if peer in self._responders else []

    def _pair_checks(self, node: str, peers: Sequence[str], steps: Collection[str]) -> dict[str, Check]:
        others = [peer for peer in peers if peer != node]
        targets = []
        for peer in others:
            for address in self._addresses(peer):
                name = f"{peer} over IPv6" if ":" in address else peer
                targets.append(Target(address, name, name))
        kinds = {probe_steps.SMALL_PACKETS: "small", probe_steps.LARGE_PACKETS: "large"}
        return {step: Check(kind, targets) for step, kind in kinds.items() if step in steps}

    def _shared_checks(self, steps: Collection[str], services: Sequence[Json]) -> dict[str, Check]:
        settings = self.settings
        # No cache has seen this label, so the question has to be forwarded.
        fresh = f"eyewall-{secrets.token_hex(4)}"
        families = {":" in address for peer in self._responders for address in self._addresses(peer)}
        served = (
            address for each in services for address in each["spec"]["clusterIPs"] if (":" in address) in families
        )
        own_name = f"kubernetes.default.svc.{settings.cluster_domain}"
        outside = settings.outside_name or f"{fresh}.invalid"
        zones = [zone.removesuffix(".") for zone in settings.stub_zones]
        checks = {
            probe_steps.NEW_SERVICE: Check(
                "service", [Target(each, each, "IPv6" if ":" in each else "") for each in served]
            ),
            probe_steps.APISERVER: Check("apiserver", self._apiserver() if probe_steps.APISERVER in steps else []),
            probe_steps.CLUSTER_DNS: Check("name", [Target(f"{own_name}.", own_name)]),
            probe_steps.OUTSIDE_DNS: Check(
                "name" if settings.outside_name else "any-answer", [Target(f"{outside.removesuffix('.')}.", outside)]
            ),
            probe_steps.STUB_DNS: Check("zone", [Target(f"{fresh}.{zone}.", zone, zone) for zone in zones]),
        }
        has_work = {step for step in steps if step != probe_steps.STUB_DNS or zones}
        return {step: check for step, check in checks.items() if step in has_work}

    def _apiserver(self) -> list[Target]:
        spec = self._api.get(path_of("v1", "Service", "default", "kubernetes"))["spec"]
        address = addresses.join_host_port(spec["clusterIP"], spec["ports"][0]["port"])
        return [Target(address, address)]

    def _task(self, **fields: object) -> Json:
        return {"token": self.scratch.token, "port": constants.PROBE_PORT, "listens": True, **fields}

    def _run(
        self,
        nodes: Sequence[Node],
        checks_of: Callable[[str], Mapping[str, Check]],
        patience: float,
        adapted: Callable[[Json], Json] = lambda spec: spec,
    ) -> list[Fault]:
        checks = {node.name: checks_of(node.name) for node in nodes}
        specs, outcomes = {}, dict[str, Json | Stuck]()
        for node in nodes:
            steps = {
                step: {"check": kind, "targets": [target.address for target in targets]}
                for step, (kind, targets) in checks[node.name].items()
            }
            is_of_the_node = probe_steps.ENDPOINT in steps
            files = {"verdict": manifests.VERDICT_FILE, "authority": manifests.AUTHORITY_FILE}
            task = self._task(steps=steps, patience=patience, listens=not is_of_the_node, **files)
            if not node.reachable:
                outcomes[node.name] = Stuck("the node is unreachable", "other")
            elif not node.ready and not is_of_the_node:
                outcomes[node.name] = Stuck("the node is not Ready", "network")
            else:
                specs[node.name] = adapted(manifests.probe_spec(self.settings, task, nodeName=node.name))
        pods = dict(zip(specs, self.create(list(map(manifests.pod, specs.values()))), strict=True))
        outcomes |= watch(self.scratch, pods, _has_verdict, limit=START_SECONDS + patience, patience=patience)
        self.scratch.delete(pods.values())
        return [fault for node in checks for fault in self._faults(node, checks[node], outcomes[node])]

    def _faults(self, node: str, checks: Mapping[str, Check], outcome: Json | Stuck) -> Iterator[Fault]:
        if not isinstance(outcome, Stuck) and (verdict := _verdict_of(outcome)):
            faults = list(faults_in(verdict, node, checks))
            # Beside a fault, a slow pass only shows how long it took to pick a backend that works.
            if not faults:
                self._slowest = min(max(self._slowest, verdict.seconds), START_SECONDS)
            yield from faults
            idle = (step for step, check in checks.items() if not check.targets)
            yield from (Fault(node, step, "no probe runs on another node", was_tried=False) for step in idle)
        elif isinstance(outcome, Stuck):
            is_of_the_node = probe_steps.ENDPOINT in checks
            if not is_of_the_node:
                yield Fault(node, probe_steps.NEW_POD, outcome.cause, "", outcome.blames in ("network", "unknown"))
            cause = outcome.cause if is_of_the_node else "no probe ran here"
            yield from (Fault(node, step, cause, was_tried=False) for step in checks)


def _verdict_of(pod: Json) -> Verdict | None:
    ended = (dig(each, "state", "terminated", "message") for each in pod_states.containers(pod))
    return Verdict.parse(next(filter(None, ended), ""))


def _has_verdict(pod: Json) -> bool:
    return _verdict_of(pod) is not None
