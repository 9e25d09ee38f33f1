"""Puts the saved objects back, and restarts the pods that have seen anything newer."""

from collections.abc import Callable, Collection, Sequence

from eyewall.changes import waves
from eyewall.changes.facts import RESTORED_FIELDS, ObjectRef, listed
from eyewall.changes.faults import Fault
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.rollout import workloads
from eyewall.cluster.rollout.node_pods import NodePods
from eyewall.cluster.rollout.record import Checkpoint
from eyewall.cluster.rollout.validation import Validator, Voice
from eyewall.config import probe_steps


def changed_objects(api: PatientClient, checkpoint: Checkpoint) -> list[ObjectRef]:
    """In the order in which to restore them: a pod that starts meanwhile needs its rights and settings first."""
    live = {ref: api.find(path_of(*ref)) for ref, _ in checkpoint.objects}
    changed = (
        ref for ref, part in checkpoint.objects if live[ref] and workloads.restorable_part(ref, live[ref]) != part
    )
    return sorted(changed, key=lambda ref: list(RESTORED_FIELDS).index(ref.kind))


class WayBack:
    """Restarts the pods of DaemonSets that have their saved template again."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        changed: Collection[ObjectRef],
        validator: Validator,
        voice: Voice,
        before_a_wave: Callable[[], None],
    ) -> None:
        self._since, self._validator = checkpoint.taken_at, validator
        self._voice, self._before_a_wave = voice, before_a_wave
        self._config_maps = {ref.name for ref in changed if ref.kind == "ConfigMap"}
        self.restarted: list[str] = []

    def restart(self, pods: NodePods, pace: int, first: Sequence[str] = ()) -> list[Fault]:
        """`first` go at once, and the others at `pace`. It stops at a pod that does not come back, and returns why."""
        reads_changed = not self._config_maps.isdisjoint(workloads.config_maps_in(pods.template))
        staying = pods.staying()
        stale = {
            node: pod
            for node, pod in pods.on().items()
            if node in staying and staying[node].reachable
            if not pods.is_current(pod) or (reads_changed and pod["metadata"]["creationTimestamp"] >= self._since)
        }
        urgent = [node for node in first if node in stale]
        others = sorted(stale.keys() - set(urgent), key=lambda node: stale[node]["metadata"]["creationTimestamp"])
        for wave in filter(None, [urgent, *waves.batches(others[::-1], pace)]):
            self._before_a_wave()
            self._voice.say(f"{pods.ref.name}: going back on {listed(wave, 10)}.")
            pods.delete([stale[node] for node in wave])
            self._validator.prober.forget(wave)
            self.restarted += (node for node in wave if node not in self.restarted)
            faults = pods.await_ready(wave, self._validator.was_not_ready(pods.ref))
            # A silent node takes the old pod when it returns, and must not keep the others waiting.
            if stuck := self._validator.excuses.harm_in(f for f in faults if f.step != probe_steps.NODE_ALIVE):
                return stuck
        return []
