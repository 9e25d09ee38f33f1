"""Puts the saved objects back, and restarts the pods that have seen anything newer."""

from collections.abc import Callable, Collection, Sequence

from eyewall.changes import waves
from eyewall.changes.facts import RESTORED_FIELDS, Json, ObjectRef, listed
from eyewall.changes.faults import Fault
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.rollout import adopted, together, workloads
from eyewall.cluster.rollout.node_pods import NodePods
from eyewall.cluster.rollout.record import Checkpoint
from eyewall.cluster.rollout.together import Together
from eyewall.cluster.rollout.validation import Validator, Voice
from eyewall.config import probe_steps


def changed_objects(api: PatientClient, checkpoint: Checkpoint) -> list[ObjectRef]:
    """In the order in which to restore them: a pod that starts meanwhile needs its rights and settings first."""
    live = {ref: api.find(path_of(*ref)) for ref, _ in checkpoint.objects}
    changed = (
        ref for ref, part in checkpoint.objects if live[ref] and workloads.restorable_part(ref, live[ref]) != part
    )
    return sorted(changed, key=lambda ref: list(RESTORED_FIELDS).index(ref.kind))


def put_back(api: PatientClient, checkpoint: Checkpoint) -> list[ObjectRef]:
    """Restore every saved object, and return those whose settings, rights or pods differed. DaemonSets stay held."""
    saved, whole = dict(checkpoint.objects), dict(checkpoint.adopted)
    changed = changed_objects(api, checkpoint)
    for ref in sorted(dict.fromkeys([*changed, *whole]), key=lambda ref: ref.is_workload):
        # An adopted Deployment gets its template and its strategy in one write.
        if ref in changed and (ref not in whole or ref.kind == "DaemonSet"):
            workloads.restore(api, ref, saved[ref])
        if ref in whole:
            adopted.restore(api, ref, whole[ref], keeps_pace=True)
    return changed


def let_go(api: PatientClient, checkpoint: Checkpoint) -> None:
    """Once the earlier pods run again."""
    whole = dict(checkpoint.adopted)
    for ref in (ref for ref in dict(checkpoint.objects) | whole if ref.is_workload):
        if ref in whole:
            adopted.restore(api, ref, whole[ref])
        else:
            workloads.release(api, ref)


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

    def restart(self, group: Together, pace: int, first: Sequence[str] = ()) -> list[Fault]:
        """`first` go at once, and the others at `pace`. It stops at a pod that does not come back, and returns why."""
        stale = {member: self._stale(member) for member in group.members}
        started = {node: pod["metadata"]["creationTimestamp"] for own in stale.values() for node, pod in own.items()}
        urgent = [node for node in first if node in started]
        others = sorted(started.keys() - set(urgent), key=started.__getitem__, reverse=True)
        title = together.title_of([member for member in stale if stale[member]])
        for wave in filter(None, [urgent, *waves.batches(others, pace)]):
            self._before_a_wave()
            self._voice.say(f"{title}: going back on {listed(wave, 10)}.")
            group.restart(stale, wave)
            self._validator.prober.forget(wave)
            self.restarted += (node for node in wave if node not in self.restarted)
            faults = group.await_ready(wave, self._validator.was_not_ready)
            # A silent node takes the old pod when it returns, and must not keep the others waiting.
            if stuck := self._validator.excuses.harm_in(f for f in faults if f.step != probe_steps.NODE_ALIVE):
                return stuck
        return []

    def _stale(self, pods: NodePods) -> dict[str, Json]:
        reads_changed = not (pods.is_retired or self._config_maps.isdisjoint(workloads.config_maps_in(pods.template)))
        staying = pods.staying()
        return {
            node: pod
            for node, pod in pods.on().items()
            if node in staying and staying[node].reachable
            if not pods.is_current(pod) or (reads_changed and pod["metadata"]["creationTimestamp"] >= self._since)
        }
