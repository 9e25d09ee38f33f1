"""Takes a held DaemonSet over the nodes, a wave at a time."""

import random
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from eyewall.changes import waves
from eyewall.changes.facts import Json, listed
from eyewall.changes.faults import Fault
from eyewall.cluster import pod_states
from eyewall.cluster.rollout.images import Puller
from eyewall.cluster.rollout.node_pods import NodePods, silence_of
from eyewall.cluster.rollout.validation import HarmError, Outcome, Validator, Voice

# How many of the nodes that were updated earlier are probed again with each wave.
SAMPLE = 2


class Manner(NamedTuple):
    pace: int
    soak_seconds: float
    timeout: float
    is_split: bool
    """Whether updated nodes cannot talk to the others, by design."""
    resumed_since: str | None
    """When an earlier run started the rollout that this one takes over."""


class DaemonSetRollout:
    def __init__(
        self, pods: NodePods, validator: Validator, manner: Manner, voice: Voice, before_a_wave: Callable[[], None]
    ) -> None:
        self._pods, self._validator, self._manner = pods, validator, manner
        self._voice, self._before_a_wave = voice, before_a_wave
        self._puller = Puller(validator.prober, pods.template, manner.timeout)
        self._updated: list[str] = []
        self._restarts: dict[str, int] = {}
        self._stumbled: set[str] = set()
        self._off_limits: set[str] = set()
        self.unready: set[str] = set()
        """The nodes whose pod is no more ready than before the update."""

    def run(self) -> None:
        """Raises `HarmError`."""
        old, planned, done = self._plan()
        if done:
            self._off_limits -= set(done)
            self._prove("the nodes that an earlier run updated", done, soak=True)
        for number, wave in enumerate(planned):
            self._before_a_wave()
            title = f"wave {number + 1} of {len(planned)}"
            if wave := self._pulled(title, wave, old):
                self._voice.say(f"{self._pods.ref.name}: {title}: restarting on {listed(wave, 10)}.")
                self._pods.delete([pod for pod in self._pods.on(wave).values() if not self._pods.is_current(pod)])
                self._off_limits -= set(wave)
                self._validator.expect(wave, self._off_limits)
                # The next wave's images arrive meanwhile. After the first wave, there is the soak for that.
                self._puller.start({node: old[node] for later in planned[number + 1 : number + 2] for node in later})
                self._prove(title, wave, soak=not self._updated)
        self._require_all_well()

    def _plan(self) -> tuple[dict[str, Json], list[list[str]], list[str]]:
        """The old pods by node, the waves, and the nodes that an earlier run left with the new pod."""
        manner, pods = self._manner, self._pods.on()
        nodes = [node for node in self._pods.staying().values() if node.reachable and node.name in pods]
        ordered = waves.in_order(nodes, self._validator.doubtful)
        behind = [node for node in ordered if not self._pods.is_current(pods[node.name])]
        done = [node.name for node in ordered if manner.resumed_since and self._pods.is_current(pods[node.name])]
        # An earlier attempt may have broken the nodes that it reached. They go first, and nobody has to reach them.
        since = manner.resumed_since
        abandoned = {
            node.name for node in behind if since and pods[node.name]["metadata"]["creationTimestamp"] >= since
        }
        first = set(self._validator.witnesses) if manner.is_split else abandoned
        behind.sort(key=lambda node: node.name not in first)
        names = [node.name for node in behind]
        self._off_limits = set(names) if manner.is_split else abandoned
        planned = waves.batches(names, manner.pace) if manner.is_split else waves.waves(behind, manner.pace)
        return pods, planned, done

    def _pulled(self, title: str, wave: Sequence[str], old: Mapping[str, Json]) -> list[str]:
        """The wave's nodes that are still there, once they have the images."""
        present = self._present(wave)
        faults = self._puller.pull({node: old[node] for node in present})
        present = self._present(present) if faults else present
        self._off_limits -= set(wave) - set(present)
        if gone := [node for node in wave if node not in present]:
            self._voice.warn(f"{self._pods.ref.name}: {title} skips {listed(gone, 10)}: gone or unreachable.")
        faults = [fault for fault in faults if fault.node in present]
        if harm := [fault for fault in faults if fault.was_tried]:
            raise HarmError(self._pods.ref, harm)
        for fault in faults:
            self._voice.warn(f"{self._pods.ref.name}: the images were not pulled first on {fault.node}: {fault.cause}.")
        return present

    def _present(self, nodes: Sequence[str]) -> list[str]:
        staying = self._pods.staying(nodes)
        return [name for name in nodes if name in staying and staying[name].reachable]

    def _prove(self, title: str, wave: Sequence[str], *, soak: bool) -> None:
        probed = [*wave, *random.sample(self._updated, min(SAMPLE, len(self._updated)))]
        self._updated += wave
        outcome = self._await_pods(wave)
        seconds, stumbles = self._manner.soak_seconds if soak else 0, -1
        # A pod that stumbles starts the proof over.
        while not outcome.harm and stumbles < len(self._stumbled):
            stumbles = len(self._stumbled)
            outcome = self._validator.soak(seconds, lambda: self._look(probed, wave))
        self._voice.say(f"{self._pods.ref.name}: {title} ({listed(wave, 10)}) {outcome}.")
        if outcome.harm:
            raise HarmError(self._pods.ref, outcome.harm, wave)

    def _await_pods(self, nodes: Sequence[str]) -> Outcome:
        faults = self._pods.await_ready(nodes, self._validator.was_not_ready(self._pods.ref))
        self.unready |= {fault.node for fault in faults}
        self._restarts |= {node: pod_states.restarts(pod) for node, pod in self._pods.on(nodes).items()}
        return Outcome(self._validator.excuses.harm_in(faults))

    def _look(self, nodes: Sequence[str], wave: Collection[str]) -> Outcome:
        """A pod can be ready for a moment and then crash, while the routes of the old one still carry packets."""
        staying = [node for node in self._pods.staying(nodes) if node not in self.unready]
        outcome = self._validator.probe(staying, just_restarted=wave, off_limits=self._off_limits)
        if not outcome.harm and (shaky := self._validator.excuses.harm_in(self._shaky(staying))):
            # Once can be chance.
            again = [fault for fault in shaky if fault.node in self._stumbled]
            self._stumbled |= {fault.node for fault in shaky}
            outcome = Outcome(again) if again else self._await_pods([fault.node for fault in shaky])
        return self._with_unready(self._without_leaving(outcome), nodes)

    def _without_leaving(self, outcome: Outcome) -> Outcome:
        staying = self._pods.staying({fault.node for fault in outcome.harm})
        return outcome._replace(harm=[fault for fault in outcome.harm if fault.node in staying])

    def _with_unready(self, outcome: Outcome, nodes: Sequence[str]) -> Outcome:
        cause = "its pod was not ready before either"
        unready = [self._pods.not_ready(node, cause) for node in nodes if node in self.unready]
        return outcome._replace(unproven=[*outcome.unproven, *unready])

    def _shaky(self, nodes: Sequence[str]) -> list[Fault]:
        pods, faults = self._pods.on(nodes), []
        for node in nodes:
            pod = pods.get(node)
            if not pod or not pod_states.is_ready(pod):
                faults.append(self._pods.not_ready(node, pod_states.why_not_ready(pod)))
            elif pod_states.restarts(pod) > self._restarts.get(node, 0):
                ending = pod_states.last_ending(pod) or "exit status 0"
                faults.append(self._pods.not_ready(node, f"the pod keeps restarting: {ending}"))
        return faults

    def _require_all_well(self) -> None:
        """Each wave looked at only a sample of the earlier nodes."""
        faults = silence_of(self._pods.staying(self._updated).values())
        if self._updated and self.unready >= set(self._updated):
            node = self._updated[0]
            faults.append(self._pods.not_ready(node, pod_states.why_not_ready(self._pods.on([node]).get(node))))
        if faults:
            raise HarmError(self._pods.ref, faults)
