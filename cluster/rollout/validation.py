"""Whether an update has done harm: the probes' findings, less what was there before. It knows nothing of the order."""

import time
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from eyewall.changes.facts import Node, ObjectRef
from eyewall.changes.faults import Excuses, Fault, describe
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.probes.prober import Prober
from eyewall.cluster.rollout.node_pods import silence_of
from eyewall.cluster.rollout.record import Checkpoint
from eyewall.config import probe_steps


class Voice(NamedTuple):
    """Where a rollout reports its progress."""

    say: Callable[[str], None]
    warn: Callable[[str], None]


class HarmError(Exception):
    def __init__(self, workload: ObjectRef, faults: Sequence[Fault], wave: Sequence[str] = ()) -> None:
        super().__init__(f"The update of {workload} failed at the step {describe(faults)}.")
        self.workload, self.faults, self.wave = workload, faults, wave


class Outcome(NamedTuple):
    harm: Sequence[Fault] = ()
    unproven: Sequence[Fault] = ()

    def __str__(self) -> str:
        if self.harm:
            return f"FAILED: {describe(self.harm)}"
        return f"passed, with these unproven: {describe(self.unproven)}" if self.unproven else "passed"


class Validator:
    def __init__(
        self, api: PatientClient, prober: Prober, before: Checkpoint, waived: Collection[str], *, is_required: bool
    ) -> None:
        self._api, self.prober, self._is_required = api, prober, is_required
        self.witnesses = list(before.witnesses)
        self.excuses = Excuses(before.faults, waived, before.witnesses)
        self.doubtful = {fault.node for fault in before.faults}
        self._unready = [fault for fault in before.faults if fault.step == probe_steps.POD_READY]
        self._never_ran = {(fault.node, fault.step) for fault in before.faults if not fault.was_tried}
        self._is_alone = len(before.probed) == 1

    def was_not_ready(self, daemon_set: ObjectRef) -> set[str]:
        return {fault.node for fault in self._unready if fault.subject == daemon_set.name}

    def best_witnesses(self, count: int) -> list[str]:
        return sorted(self.witnesses, key=self.doubtful.__contains__)[:count]

    def expect(self, restarting: Collection[str], off_limits: Collection[str] = ()) -> None:
        """Get the peers ready while pods restart. A restarted node needs a new responder, with its new settings."""
        self.prober.forget(restarting)
        self.prober.place([node for node in self.witnesses if node not in restarting and node not in off_limits])

    def probe(
        self, names: Sequence[str], *, just_restarted: Collection[str] = (), off_limits: Collection[str] = ()
    ) -> Outcome:
        """`off_limits` are nodes that these are not expected to reach."""
        nodes = self._api.nodes({*names, *self.witnesses})
        usable = [name for name in self.witnesses if name in nodes and nodes[name].ready and name not in off_limits]
        peers = [name for name in usable if name not in just_restarted] or usable
        left_out = [*(probe_steps.DNS if off_limits else ()), *(probe_steps.BETWEEN_NODES if self._is_alone else ())]
        steps = [step for step in self.prober.settings.steps if step not in left_out]
        # A node can be NotReady for a moment after its update, so only a new pod can tell.
        probed = [
            nodes[name]._replace(ready=nodes[name].ready or name not in self.doubtful)
            for name in names
            if name in nodes
        ]
        faults = self.prober.check(probed, peers, steps, self._matters)
        if len(peers) == 1 < len(probed):
            # The only peer has nobody to call, and needs nobody: the others call it, and it calls them back.
            faults = [each for each in faults if each.node not in peers or each.step not in probe_steps.BETWEEN_NODES]
        return self.judge(
            faults, self._api.nodes(names) if faults else {name: nodes[name] for name in names if name in nodes}
        )

    def soak(self, seconds: float, look: Callable[[], Outcome]) -> Outcome:
        """Keep looking for `seconds`, and once at their end."""
        end = time.monotonic() + seconds
        while True:
            is_last = time.monotonic() >= end
            outcome = look()
            if outcome.harm or is_last:
                return outcome
            time.sleep(min(1, max(0, end - time.monotonic())))

    def probe_resolver(self, address: str) -> Outcome:
        """A server that answers one node is sound, whatever keeps another from it."""
        nodes = self._api.nodes(self.best_witnesses(2))
        outcome = self.judge(self.prober.check_resolver(list(nodes.values()), address, self._matters), nodes)
        harmed = {fault.node for fault in outcome.harm}
        failing = {fault.node for fault in outcome.unproven if fault.was_tried} | harmed
        return outcome if failing >= nodes.keys() else Outcome((), [*outcome.unproven, *outcome.harm])

    def judge(self, faults: Sequence[Fault], nodes: dict[str, Node]) -> Outcome:
        """`nodes` are those that still exist."""
        kept = [fault for fault in faults if fault.node in nodes]
        harm = self.excuses.harm_in(kept)
        if self._is_required and not harm:
            harm = [fault for fault in kept if fault.step == probe_steps.NEW_POD and self._matters(fault)]
        return Outcome([*silence_of(nodes.values()), *harm], [fault for fault in kept if fault not in harm])

    def _matters(self, fault: Fault) -> bool:
        if fault.was_tried:
            return not self.excuses.cover(fault)
        # A probe that ran here before deserves another try.
        is_new = (fault.node, fault.step) not in self._never_ran and not self.excuses.cover(fault)
        return fault.step == probe_steps.NEW_POD and is_new
