"""Takes held DaemonSets over the nodes together, a wave at a time."""

import random
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from eyewall.changes import waves
from eyewall.changes.facts import Json, ObjectRef, listed
from eyewall.changes.faults import Fault
from eyewall.cluster import pod_states
from eyewall.cluster.rollout import together
from eyewall.cluster.rollout.images import Puller
from eyewall.cluster.rollout.node_pods import NodePods, silence_of
from eyewall.cluster.rollout.together import Pods, Together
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
    created: Collection[ObjectRef] = ()
    """The DaemonSets that did not exist before the rollout."""


class DaemonSetRollout:
    def __init__(
        self, group: Together, validator: Validator, manner: Manner, voice: Voice, before_a_wave: Callable[[], None]
    ) -> None:
        self._group, self._validator, self._manner = group, validator, manner
        self._voice, self._before_a_wave = voice, before_a_wave
        self._old = group.on()
        behind = together.outdated(self._old)
        # A DaemonSet that has just been created has the right pods, which wait for their node's turn.
        self._changing = [each for each in group.members if behind[each] or each.ref in manner.created]
        self._changing = self._changing or list(group.members[:1])
        self._title = together.title_of(self._changing)
        self._pullers = {
            each: Puller(validator.prober, each.template, manner.timeout)
            for each in group.running
            if each in self._changing
        }
        self._updated: list[str] = []
        self._restarts: dict[tuple[NodePods, str], int] = {}
        self._stumbled: set[str] = set()
        self._off_limits: set[str] = set()
        self._unready: dict[str, Fault] = {}

    @property
    def unready(self) -> set[str]:
        """The nodes where a pod is no more ready than before the update."""
        return set(self._unready)

    def run(self) -> None:
        """Raises `HarmError`."""
        planned, done = self._plan(together.outdated(self._old))
        if done:
            self._off_limits -= set(done)
            self._prove("the nodes that an earlier run updated", done, soak=True)
        for number, wave in enumerate(planned):
            self._before_a_wave()
            title = f"wave {number + 1} of {len(planned)}"
            if wave := self._pulled(title, wave):
                self._voice.say(f"{self._title}: {title}: restarting on {listed(wave, 10)}.")
                self._group.restart(together.outdated(self._group.on(wave)), wave)
                self._off_limits -= set(wave)
                self._validator.expect(wave, self._off_limits)
                # The next wave's images arrive meanwhile. After the first wave, there is the soak for that.
                self._start_pulls([node for later in planned[number + 1 : number + 2] for node in later])
                self._prove(title, wave, soak=not self._updated)
        self._require_all_well()

    def _plan(self, outdated: Pods) -> tuple[list[list[str]], list[str]]:
        """The waves, and the nodes that an earlier run left with the new pods."""
        manner, since = self._manner, self._manner.resumed_since
        occupied = {node for own in self._old.values() for node in own}
        nodes = [node for node in self._group.staying().values() if node.reachable and node.name in occupied]
        ordered = waves.in_order(nodes, self._validator.doubtful)
        waiting = {node for own in outdated.values() for node in own}
        behind = [node for node in ordered if node.name in waiting]
        done = [node.name for node in ordered if since and node.name not in waiting]
        # An earlier attempt may have broken the nodes that it reached. They go first, and nobody has to reach them.
        started = (
            (node, pod["metadata"]["creationTimestamp"]) for own in outdated.values() for node, pod in own.items()
        )
        abandoned = {node for node, at in started if since and at >= since} & {node.name for node in behind}
        first = set(self._validator.witnesses) if manner.is_split else abandoned
        behind.sort(key=lambda node: node.name not in first)
        names = [node.name for node in behind]
        self._off_limits = set(names) if manner.is_split else abandoned
        planned = waves.batches(names, manner.pace) if manner.is_split else waves.waves(behind, manner.pace)
        return planned, done

    def _old_pods(self, member: NodePods, nodes: Collection[str]) -> dict[str, Json | None]:
        return {node: self._old[member].get(node) for node in nodes}

    def _start_pulls(self, nodes: Collection[str]) -> None:
        for member, puller in self._pullers.items():
            puller.start(self._old_pods(member, nodes))

    def _pulled(self, title: str, wave: Sequence[str]) -> list[str]:
        """The wave's nodes that are still there, once they have the images."""
        present = self._present(wave)
        self._start_pulls(present)
        failed = {member: puller.pull(self._old_pods(member, present)) for member, puller in self._pullers.items()}
        present = self._present(present) if any(failed.values()) else present
        self._off_limits -= set(wave) - set(present)
        if gone := [node for node in wave if node not in present]:
            self._voice.warn(f"{self._title}: {title} skips {listed(gone, 10)}: gone or unreachable.")
        for member, found in failed.items():
            faults = [fault for fault in found if fault.node in present]
            if harm := [fault for fault in faults if fault.was_tried]:
                raise HarmError(member.ref, harm)
            for fault in faults:
                self._voice.warn(f"{member.ref.name}: the images were not pulled first on {fault.node}: {fault.cause}.")
        return present

    def _present(self, nodes: Sequence[str]) -> list[str]:
        staying = self._group.staying(nodes)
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
        self._voice.say(f"{self._title}: {title} ({listed(wave, 10)}) {outcome}.")
        if outcome.harm:
            raise self._harm(outcome.harm, wave)

    def _harm(self, faults: Sequence[Fault], wave: Sequence[str] = ()) -> HarmError:
        """A pod that is not ready names its DaemonSet. A probe cannot tell which is to blame."""
        named = (each for each in self._group.members if each.ref.name == faults[0].subject)
        return HarmError(next(named, self._changing[0]).ref, faults, wave)

    def _await_pods(self, nodes: Sequence[str]) -> Outcome:
        faults = self._group.await_ready(nodes, self._validator.was_not_ready)
        self._unready |= {fault.node: fault for fault in faults}
        for member in self._group.running:
            self._restarts |= {(member, node): pod_states.restarts(pod) for node, pod in member.on(nodes).items()}
        return Outcome(self._validator.excuses.harm_in(faults))

    def _look(self, nodes: Sequence[str], wave: Collection[str]) -> Outcome:
        """A pod can be ready for a moment and then crash, while the routes of the old one still carry packets."""
        # The network can be probed where only a later member's pod is not ready.
        first = self._group.members[0].ref.name
        down = {node for node, fault in self._unready.items() if fault.subject in ("", first)}
        staying = [node for node in self._group.staying(nodes) if node not in down]
        outcome = self._validator.probe(staying, just_restarted=wave, off_limits=self._off_limits)
        if not outcome.harm and (shaky := self._validator.excuses.harm_in(self._shaky(staying))):
            # Once can be chance.
            again = [fault for fault in shaky if fault.node in self._stumbled]
            self._stumbled |= {fault.node for fault in shaky}
            outcome = Outcome(again) if again else self._await_pods([fault.node for fault in shaky])
        return self._with_unready(self._without_leaving(outcome), nodes)

    def _without_leaving(self, outcome: Outcome) -> Outcome:
        staying = self._group.staying({fault.node for fault in outcome.harm})
        return outcome._replace(harm=[fault for fault in outcome.harm if fault.node in staying])

    def _with_unready(self, outcome: Outcome, nodes: Sequence[str]) -> Outcome:
        cause = "its pod was not ready before either"
        unready = [self._unready[node]._replace(cause=cause) for node in nodes if node in self._unready]
        return outcome._replace(unproven=[*outcome.unproven, *unready])

    def _shaky(self, nodes: Sequence[str]) -> list[Fault]:
        faults = []
        for member in self._group.running:
            pods = member.on(nodes)
            for node in (node for node in nodes if node in pods or (member, node) in self._restarts):
                pod = pods.get(node)
                if not pod or not pod_states.is_ready(pod):
                    faults.append(member.not_ready(node, pod_states.why_not_ready(pod)))
                elif pod_states.restarts(pod) > self._restarts.get((member, node), 0):
                    ending = pod_states.last_ending(pod) or "exit status 0"
                    faults.append(member.not_ready(node, f"the pod keeps restarting: {ending}"))
        return faults

    def _require_all_well(self) -> None:
        """Each wave looked at only a sample of the earlier nodes."""
        faults = silence_of(self._group.staying(self._updated).values())
        for member in self._pullers if self._updated else ():
            if all(node in self._unready and self._unready[node].subject == member.ref.name for node in self._updated):
                node = self._updated[0]
                faults.append(member.not_ready(node, pod_states.why_not_ready(member.on([node]).get(node))))
        if faults:
            raise self._harm(faults)
