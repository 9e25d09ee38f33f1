"""What one `pulumi up` does around Pulumi's writes: it decides whether to stage, and waits for each workload."""

import contextlib
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence

from eyewall.changes import drift
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import RESTORED_FIELDS, Facts, Json, ObjectRef, listed
from eyewall.changes.outline import ENDPOINT, Inventory
from eyewall.cluster import errors, waiting
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.comparison import Comparison
from eyewall.cluster.patient import PatientClient, for_each
from eyewall.cluster.probes.scratch import CannotProbeError
from eyewall.cluster.rollout import baseline, repair, retiring, workloads
from eyewall.cluster.rollout.companions import Companions
from eyewall.cluster.rollout.node_pods import NodePods
from eyewall.cluster.rollout.record import Checkpoint, Record
from eyewall.cluster.rollout.staging import Staging
from eyewall.cluster.rollout.validation import HarmError, Voice
from eyewall.config import constants
from eyewall.config.model import ClusterSettings

_HASHES = (constants.CONFIG_HASH_ANNOTATION, constants.ENDPOINT_HASH_ANNOTATION)


class UpdateError(Exception):
    """The run fails, with a message that is fit to print."""


class Update:
    """Call `begin`, then `roll_out` for each workload that Pulumi has written, then `finish`."""

    def __init__(
        self,
        client: Client,
        config: ClusterSettings,
        facts: Facts,
        inventory: Inventory,
        voice: Voice,
        running: str | None,
    ) -> None:
        """`running` is the snapshot that the guard judges this run against."""
        self._running, self._companions = running, Companions.find(inventory, facts)
        self._skipped: dict[ObjectRef, Collection[str]] = {}
        self.api = PatientClient(client, config.rollout.timeout)
        self._config, self._facts, self._voice = config, facts, voice
        self._parts = inventory.part_that_declares()
        self._record = Record(self.api, facts.workloads.values())
        self._remaining = {ref for ref, part in self._parts.items() if ref.is_workload and part.carries_traffic}
        # Before a rollout has finished or an install is being adopted, there is no working network to protect.
        self._may_stage = config.stages_updates and bool(facts.finished or facts.marked)
        self._staging: Staging | None = None
        self._earlier: Checkpoint | None = None
        self._held_by_the_user: set[ObjectRef] = set()
        self._restarting: set[ObjectRef] = set()
        self._repaired: set[ObjectRef] = set()
        self._lock = threading.Lock()

    def begin(
        self,
        wanted: Mapping[ObjectRef, Json],
        edited: Mapping[ObjectRef, Comparison],
        endpoint: str | None,
        *,
        is_final: bool,
    ) -> None:
        """Before the first write, with each workload's spec, those that differ after an edit, and the endpoint.

        Unless `is_final`, transforms may still change a spec, and `notice` then gets the result.
        """
        with self._explained():
            if self._facts.unfinished and (found := self._record.read()):
                self._earlier = found[1]
            # A takeover that was killed or stopped may have used up its marks.
            self._may_stage |= self._config.stages_updates and bool(self._earlier)
            live = {ref: found for ref, found in self._facts.workloads.items() if ref in wanted}
            self._held_by_the_user = {ref for ref in wanted if workloads.is_held({"spec": wanted[ref]})}
            for ref in live:
                self.take_from_creator(live[ref])
            for each in (each for each in edited.values() if each.is_rejected):
                repair.take_from_editors(self.api, each.live)
            restarts = for_each(lambda ref: self._restarts(live[ref], wanted[ref], is_final=is_final), live)
            restarting = [ref for ref, does in zip(live, restarts, strict=True) if does]
            restarting += (ref for ref in edited if ref in live and workloads.has_kubectls_edits(live[ref]))
            restarting += (
                ref for ref, companion in self._companions.of.items() if companion in self._companions.leaving
            )
            self._restarting.update(restarting)
            resumed = [ref for ref in live if self._earlier and workloads.is_held(live[ref])]
            self._stage([ref for ref in live if ref in restarting or ref in resumed], endpoint)
            is_scaled = any(
                wanted[ref].get("replicas") not in (None, live[ref]["spec"].get("replicas")) for ref in live
            )
            if not self._staging and (restarting or is_scaled or self._facts.unfinished):
                self._go_plain()

    def notice(self, ref: ObjectRef, spec: Json) -> None:
        """A workload as the engine's transforms leave it, just before Pulumi writes it."""
        live = self._facts.workloads.get(ref)
        if workloads.is_held({"spec": spec}):
            self._held_by_the_user.add(ref)
        with self._lock, self._explained():
            if live and not self._is_held(ref) and self._restarts(live, spec):
                self._expect_restarts([ref])

    def _is_held(self, ref: ObjectRef) -> bool:
        return bool(self._staging and ref in self._staging.held)

    def _expect_restarts(self, refs: Sequence[ObjectRef]) -> None:
        """For restarts that `begin` could not foresee."""
        self._restarting.update(refs)
        if not self._staging:
            self._stage(refs, None)
        elif stageable := self._to_hold(refs):
            self._staging.hold(stageable, is_late=True)
        if not self._record.is_written:
            self._go_plain()

    def take_from_creator(self, live: Json) -> None:
        """The provider does this only in an object's first update. The preview of that skips it, and can fail."""
        if drift.is_under_its_creator(live):
            with self._explained():
                workloads.pass_to_pulumi(self.api, ObjectRef.of(live), drift.CREATOR)

    def put_back(self, ref: ObjectRef, declared: Json | None, harmless_before: str | None) -> None:
        """Write an object that is missing or edited. Without `declared`, Pulumi has done that.

        Where a pod that uses it has started since `harmless_before`, its workload restarts.
        """
        with self._lock, self._explained():
            stale = [] if harmless_before is None else self._stale_users(ref, harmless_before)
            if stale:
                self._voice.say(f"{listed([str(each) for each in stale])} will restart, for the {ref} that is back.")
                self._expect_restarts(stale)
            self._repaired.update([ref, *stale])
            # A held workload is marked first, so that a run that is killed here does not lose the restart.
            held = list(filter(self._is_held, stale))
            for each in held:
                repair.restart(self.api, each)
            try:
                if declared:
                    repair.write(self.api, declared)
            except repair.CannotRepairError as refusal:
                self.abandon(str(refusal))
            for each in set(stale).difference(held):
                repair.restart(self.api, each)

    def _stale_users(self, ref: ObjectRef, since: str) -> list[ObjectRef]:
        users = {ObjectRef.of(live): live for live in repair.users_of(ref, self._facts.workloads.values())}
        staying = (each for each in users if each not in self._restarting and not self._is_held(each))
        return [each for each in staying if repair.has_started_a_pod(self.api, users[each], since)]

    def _restarts(self, live: Json, spec: Json, *, is_final: bool = True) -> bool:
        if is_final:
            return workloads.would_restart(self.api, live, spec["template"])
        # Only a ConfigMap is written before its workload, and these change with one.
        old, new = (dig(each, "template", "metadata", "annotations") or {} for each in (live["spec"], spec))
        return any(old.get(key) != new.get(key) for key in _HASHES)

    def _is_stageable(self, ref: ObjectRef) -> bool:
        is_relevant = ref in self._companions.leaving or self._parts[ref].carries_traffic
        return is_relevant and ref not in self._held_by_the_user

    def _to_hold(self, restarting: Sequence[ObjectRef]) -> list[ObjectRef]:
        """A DaemonSet and its companion are held together, whichever changes."""
        existing = {*self._facts.workloads, *self._companions.leaving}
        refs = self._companions.with_partners(list(filter(self._is_stageable, restarting)))
        return [ref for ref in refs if ref in existing and self._is_stageable(ref)]

    def _stage(self, restarting: Sequence[ObjectRef], endpoint: str | None) -> None:
        restarting = self._to_hold(restarting)
        move = self._endpoint_move(endpoint) if self._may_stage else None
        if not self._may_stage or not (restarting or move or self._earlier):
            return
        if not self._facts.knows("nodes"):
            self._do_without_probes("the nodes cannot be read")
            return
        staging = Staging(self.api, self._config, self._facts, self._companions, self._record, self._voice)
        try:
            staging.prepare(restarting, self._restorable(), self._earlier, self._running)
            if move and (refusal := staging.try_endpoint(*move)):
                raise UpdateError(refusal)
            staging.hold(restarting)
        except CannotProbeError as obstacle:
            staging.close()
            self._do_without_probes(str(obstacle).rstrip("."))
            return
        except BaseException:
            staging.close()
            raise
        self._staging = staging
        for ref in restarting:
            if move and ref.kind == "DaemonSet" and ref in self._facts.workloads:
                baseline.keep_endpoint(self.api, self._facts.workloads[ref], move[1])

    def _do_without_probes(self, obstacle: str) -> None:
        self._may_stage = False
        if self._config.rollout.verify == "required":
            raise UpdateError(
                f"rollout.verify: is required, but {obstacle}. So the update cannot be proven, and was not started. "
                "Mend that, or set rollout.verify to auto."
            )
        self._voice.warn(f"This update is a plain rolling one, with no proof and no undo, since {obstacle}.")

    def _restorable(self) -> list[ObjectRef]:
        declared = [
            ref
            for ref, part in self._parts.items()
            if ref.kind in RESTORED_FIELDS and ref in self._facts.objects and ref not in self._held_by_the_user
            if part.carries_traffic or part.provides == ENDPOINT
        ]
        return [*declared, *self._companions.leaving]

    def _endpoint_move(self, endpoint: str | None) -> tuple[str, str] | None:
        """The new address and the live one, if this run changes it."""
        ref = ObjectRef("v1", "ConfigMap", constants.NAMESPACE, self._config.names.endpoint.address_config_map)
        if not endpoint or ref not in self._parts:
            return None
        old = baseline.address_in(dig(self.api.find(path_of(*ref)), "data"))
        return (endpoint, old) if old and old != endpoint else None

    def _go_plain(self) -> None:
        """Only mark the run, so that the next one knows if it does not finish."""
        # Pulumi's provider would wait for ever on a paused Deployment. With its old template, no pod restarts.
        for ref, part in self._earlier.objects if self._earlier else ():
            if ref.kind == "Deployment" and workloads.is_held(self._facts.workloads.get(ref, {})):
                workloads.restore(self.api, ref, part)
        # Credentials that may write only the declared objects must keep working.
        with contextlib.suppress(errors.ForbiddenError):
            self._record.write("plain")

    def roll_out(self, ref: ObjectRef, skipped: Collection[str], *, waits_for_all: bool) -> None:
        """`skipped` are the unreachable nodes. `waits_for_all` holds even with `wait: false`, and excuses no pod."""
        part = self._parts[ref]
        self._skipped[ref] = skipped
        if part.is_companion(ref):
            # It is written first, and its pods move with those of the DaemonSet that they serve.
            return
        staging = self._staging if part.carries_traffic else None
        with self._explained():
            companion = self._companions.of.get(ref)
            refs = [ref, companion] if companion and self.api.find(path_of(*companion)) else [ref]
            try:
                staged = [each for each in refs if staging and each in staging.held]
                if staging and staged:
                    # A companion that has just been created was not there to hold.
                    staged = [each for each in refs if each in staged or self._is_stageable(each)]
                    staging.roll_out(part, {each: self._skipped.get(each, ()) for each in staged})
                self._roll_plainly(ref, [each for each in refs if each not in staged])
                if waits_for_all:
                    waiting.wait_for_pods(self.api, ref, skipped, self._config.rollout.timeout)
            except HarmError as harm:
                self.abandon(str(harm), harm)
            except waiting.NotReadyError as late:
                if staging:
                    self.abandon(f"{late}.")
                fix = "Mend the pods or raise rollout.timeoutSeconds, then run `pulumi up` again."
                raise UpdateError(f"{late}. Nothing was rolled back. {fix}") from None
            self._remaining -= {ref, companion}
            if staging and not self._remaining:
                self._record.write("plain")
                self.close()

    def _roll_plainly(self, first: ObjectRef, refs: Sequence[ObjectRef]) -> None:
        timeout = self._config.rollout.timeout
        declared = [ref for ref in refs if ref in self._parts]
        for ref in filter(self._is_stageable, declared):
            workloads.release(self.api, ref)
        for ref in (ref for ref in refs if ref not in declared):
            if first in self._held_by_the_user:
                self._voice.warn(f"{ref} is deleted, so layer 7 policies drop traffic until you restart {first}.")
            else:
                # Even with `wait: false`, or a node would be left with no agent.
                retiring.make_way(retiring.retire(self.api, ref, timeout), NodePods(self.api, first, timeout), timeout)
                if self._config.wait and not self._config.stages_updates:
                    self._voice.say(f"The next `pulumi up` removes an annotation from {first}, and restarts nothing.")
        for ref in declared:
            if self._must_wait(ref, skipped := self._skipped.get(ref, ())):
                waiting.wait_for_pods(self.api, ref, skipped, timeout)

    def _must_wait(self, ref: ObjectRef, skipped: Collection[str]) -> bool:
        """Where Pulumi's own wait is off. Like that one, it lets a workload be that this run did not change."""
        if self._config.wait and ref in self._repaired:
            return True
        part = self._parts[ref]
        involves_a_companion = part.is_companion(ref) or self._companions.of.get(ref) in self._companions.leaving
        is_our_wait = skipped or involves_a_companion or (self._config.stages_updates and part.carries_traffic)
        if not self._config.wait or not is_our_wait:
            return False
        before = self._facts.workloads.get(ref)
        if not before or not self._facts.finished or self._facts.unfinished:
            return True
        return bool(self.api.get(path_of(*ref))["metadata"]["generation"] != before["metadata"]["generation"])

    def abandon(self, failure: str, harm: HarmError | None = None) -> None:
        """Undo what is staged, and raise `UpdateError`."""
        with self._explained(f"{failure} "):
            raise UpdateError(self._staging.give_up(failure, harm) if self._staging else failure)

    def finish(self, *, is_whole: bool) -> None:
        """A run that left objects out does not finish an earlier update, so that one's record stays."""
        with self._explained():
            self.close()
            if is_whole or not self._facts.unfinished:
                self._record.delete()

    def close(self) -> None:
        staging, self._staging = self._staging, None
        if staging:
            staging.close()

    @contextlib.contextmanager
    def _explained(self, so_far: str = "") -> Iterator[None]:
        try:
            yield
        except UpdateError:
            self.close()
            raise
        except errors.ClusterError as failure:
            rest = "No further node is updated. " if self._staging else ""
            self.close()
            raise UpdateError(
                f"{so_far}Cannot go on with the update: {str(failure).rstrip('.')}. {rest}Once that is mended, run "
                "`pulumi up` again, which finishes or undoes it."
            ) from None
