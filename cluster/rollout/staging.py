"""One staged rollout, from its checkpoint to its end or its undo."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from eyewall.changes import effective, rules, waves
from eyewall.changes.details import details_of
from eyewall.changes.effects.kinds import ENVOY
from eyewall.changes.facts import Facts, ObjectRef, listed
from eyewall.changes.faults import Fault, describe
from eyewall.changes.outline import DNS, POD_NETWORK, Outline
from eyewall.changes.snapshot import OFF, Snapshot
from eyewall.cluster import fact_finding, ownership, waiting
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.probes.prober import Prober
from eyewall.cluster.probes.scratch import CannotProbeError
from eyewall.cluster.rollout import baseline, retiring, undo, workloads
from eyewall.cluster.rollout.companions import Companions
from eyewall.cluster.rollout.daemon_sets import DaemonSetRollout, Manner
from eyewall.cluster.rollout.deployments import DeploymentRollout
from eyewall.cluster.rollout.node_pods import NodePods
from eyewall.cluster.rollout.record import Checkpoint, Record, finished_details
from eyewall.cluster.rollout.together import Together
from eyewall.cluster.rollout.validation import HarmError, Outcome, Validator, Voice
from eyewall.config import allowances, probe_steps
from eyewall.config.model import ClusterSettings

_AGAIN = "Mend or revert the settings, and run `pulumi up`."


class Staging:
    def __init__(
        self,
        api: PatientClient,
        config: ClusterSettings,
        facts: Facts,
        companions: Companions,
        record: Record,
        voice: Voice,
    ) -> None:
        self._companions = companions
        self._api, self._config, self._facts, self._record, self._voice = api, config, facts, record, voice
        self._old, self._new = finished_details(api), details_of(config)
        self._settings_before = self._new.probes.before(self._old.probes if self._old else None)
        self._prober = Prober(api, self._settings_before)
        self._nodes = [n for n in facts.nodes if n.reachable and n.labels.get("kubernetes.io/os") != "windows"]
        self._waived = allowances.waived_steps(config.allow_changes)
        self._widened_by: dict[ObjectRef, int] = {}
        self._changed_earlier: Sequence[ObjectRef] = ()
        self._resumed_since: str | None = None
        self.held: set[ObjectRef] = set()

    def prepare(
        self,
        restarting: Sequence[ObjectRef],
        restorable: Sequence[ObjectRef],
        earlier: Checkpoint | None,
        running: str | None,
    ) -> None:
        """Probe, and write nothing but the probes. Raises `CannotProbeError`.

        `running` is the snapshot that the guard judged this run against.
        """
        self._prober.require(baseline.ROLLOUT_RIGHTS)
        if earlier:
            # Whatever the earlier run broke must not count as having been there before.
            self._voice.say("Taking over an update that did not finish.")
            self._prober.start_on([node.name for node in self._nodes if node.ready and node.name in earlier.witnesses])
            self._checkpoint, self._resumed_since = earlier, earlier.taken_at
            self._changed_earlier = undo.changed_objects(self._api, earlier)
            for ref, _ in (*earlier.objects, *earlier.adopted):
                workloads.pass_to_pulumi(self._api, ref)
        else:
            self._voice.say("Probing the network before the first write.")
            self._checkpoint = baseline.take_checkpoint(self._api, self._prober, self._nodes, restorable)
            if self._facts.marked:
                self._checkpoint = baseline.with_takeover(
                    self._api, self._checkpoint, self._config, self._facts, running
                )
        if (zones := self._checkpoint.stub_zones) is not None:
            served = self._new.probes.model_copy(update={"stub_zones": zones})
            self._settings_before = self._prober.settings = self._new.probes.before(served)
        self._probe_before(restarting)

    def _probe_before(self, restarting: Sequence[ObjectRef]) -> None:
        daemon_sets = [self._api.get(path_of(*ref)) for ref in restarting if ref.kind == "DaemonSet"]
        known = len(self._checkpoint.faults)
        self._checkpoint = baseline.with_baseline(self._api, self._prober, self._checkpoint, self._nodes, daemon_sets)
        if found := self._checkpoint.faults[known:]:
            self._voice.warn(f"Unproven, since it fails or cannot run before this update: {describe(found)}.")
        is_required = self._config.rollout.verify == "required"
        self._validator = Validator(self._api, self._prober, self._checkpoint, self._waived, is_required=is_required)

    def try_endpoint(self, new: str, old: str) -> str | None:
        """Return why the nodes cannot use the new endpoint."""
        harm, unproven = baseline.endpoint_faults(self._prober, self._nodes, new, old)
        if probe_steps.ENDPOINT in self._waived:
            harm, unproven = [], [*unproven, *harm]
        elif self._config.rollout.verify == "required" and 0 < len(self._nodes) == len(unproven):
            harm = unproven
        self._voice.say(f"The new endpoint {new} {Outcome(harm, unproven)}.")
        if not harm:
            return None
        return f"The update failed at the step {describe(harm)}. {self._changed()} Nothing was written. {_AGAIN}"

    def hold(self, restarting: Sequence[ObjectRef], *, is_late: bool = False) -> None:
        """The record comes first, so that no hold is ever left without one."""
        if is_late:
            self._probe_before(restarting)
        self._record.write("staged", self._checkpoint)
        for ref in restarting:
            workloads.hold(self._api, ref)
            self.held.add(ref)

    def roll_out(self, part: Outline, skipped: Mapping[ObjectRef, Collection[str]]) -> None:
        """Once Pulumi has written a held workload. `skipped` has it, and then its companion. Raises `HarmError`."""
        self._record.require_ours()
        self._widened_by |= {ref: len(nodes) for ref, nodes in skipped.items()}
        ref = next(iter(skipped))
        try:
            if ref.kind == "DaemonSet":
                self._roll_daemon_sets(part, list(skipped))
            else:
                self._roll_deployment(part, ref, skipped[ref])
        except CannotProbeError as obstacle:
            # They ran before the update, so a webhook that is now cut off is a likely cause.
            raise HarmError(ref, [Fault("any node", probe_steps.NEW_POD, str(obstacle))]) from None
        self.held.difference_update(skipped)

    def _is_going_back(self, ref: ObjectRef) -> bool:
        return bool(self._api.get(path_of(*ref))["spec"]["template"] == dict(self._checkpoint.objects).get(ref))

    def _together(self, refs: Sequence[ObjectRef], leaving: Collection[ObjectRef]) -> Together:
        api, timeout = self._api, self._config.rollout.timeout
        return Together([(retiring.retire if ref in leaving else NodePods)(api, ref, timeout) for ref in refs])

    def _roll_daemon_sets(self, part: Outline, refs: Sequence[ObjectRef]) -> None:
        rollout, saved = self._config.rollout, dict(self._checkpoint.objects)
        group = self._together(refs, self._companions.leaving)
        pace = group.pace(self._widened_by)
        unready = {node for ref in refs for node in self._validator.was_not_ready(ref)}
        if all(each.ref not in saved if each.is_retired else self._is_going_back(each.ref) for each in group.members):
            self._go_back(group, pace)
        else:
            is_split = part.provides == POD_NETWORK and waves.splits_the_cluster(*self._snapshots())
            created = [ref for ref in refs if ref not in saved]
            manner = Manner(pace, rollout.soak_seconds, rollout.timeout, is_split, self._resumed_since, created)
            staged = DaemonSetRollout(group, self._validator, manner, self._voice, self._record.require_ours)
            staged.run()
            unready = staged.unready
        for pods in group.running:
            workloads.release(self._api, pods.ref)
        # Nodes that joined meanwhile were in no wave.
        for pods in (each for each in group.members if each.is_retired):
            retiring.make_way(pods, group.members[0], rollout.timeout)
        for pods in group.running:
            staying = pods.staying()
            skipped = {node for node in pods.on() if node not in staying or not staying[node].reachable}
            waiting.wait_for_pods(self._api, pods.ref, {*skipped, *unready}, rollout.timeout)

    def _go_back(self, group: Together, pace: int) -> None:
        """The settings were reverted. There is nothing older to undo to, so a fault only gets a warning."""
        way_back, ref = self._way_back(self._changed_earlier), group.members[0].ref
        if stuck := way_back.restart(group, pace):
            raise HarmError(ref, stuck)
        if way_back.restarted:
            outcome = self._validator.probe(way_back.restarted)
            text = f"{ref.name}: the earlier pods on {listed(way_back.restarted, 10)} {outcome}."
            (self._voice.warn if outcome.harm else self._voice.say)(text)

    def _roll_deployment(self, part: Outline, ref: ObjectRef, skipped: Collection[str]) -> None:
        rollout = DeploymentRollout(self._api, ref, self._validator, self._config.rollout.timeout, self._voice)
        if self._is_going_back(ref):
            rollout.replace_pods(skipped)
        elif part.provides == DNS:
            self._prober.settings = self._new.probes
            rollout.try_resolver(dict(self._checkpoint.objects))
            rollout.replace_pods(skipped)
            rollout.prove()
        else:
            rollout.pull_images()
            rollout.replace_pods(skipped)

    def give_up(self, failure: str, harm: HarmError | None = None) -> str:
        """Undo the update, where that is wanted and safe. Return the whole message for the user."""
        failure = f"{failure} {self._changed()}"
        self._record.require_ours()
        self._record.write("stopped", self._checkpoint, failure)
        if obstacle := next(self._obstacles(), None):
            return f"{failure} It was stopped and not undone, since {obstacle}"
        self._prober.settings = self._settings_before
        restarted, stuck = self._undo(harm)
        if stuck:
            return (
                f"{failure} The earlier settings were put back, but their pods do not start either: {describe(stuck)}. "
                f"Traffic is NOT known to be back, and the update may not be the cause. {_AGAIN}"
            )
        self._record.write("undone", failure=failure)
        where = f"on {listed(restarted, 10)}" if restarted else "before it stopped any node's pod"
        return f"{failure} It was undone {where}, {self._traffic(harm, restarted)} {_AGAIN}{self._waiver(harm)}"

    def _obstacles(self) -> Iterator[str]:
        if not self._config.rollout.rollback:
            yield f"rollout.rollback is false. The other nodes keep their old pods. {_AGAIN}"
        old, new = self._snapshots()
        blocks = self._api.call(fact_finding.cilium_blocks) if "podCidr" in new.changed_from(old) else []
        for refusal in rules.against_going_back(old, rules.Unfinished(new, blocks)):
            yield (
                f"the guard refuses the way back: {refusal.setting} {refusal.change} {refusal.harm} Keep that setting, "
                "mend or revert the others, and run `pulumi up`."
            )
        returns = old.values.get("kubeProxy") == OFF and self._config.kube_proxy.declared
        if returns and old.values.get("cilium.version", "").startswith(("1.16.", "1.17.")):
            yield f"kube-proxy now holds a port without which the earlier agents exit. {_AGAIN}"

    def _undo(self, harm: HarmError | None) -> tuple[list[str], list[Fault]]:
        saved, timeout = dict(self._checkpoint.objects), self._config.rollout.timeout
        changed = undo.put_back(self._api, self._checkpoint)
        way_back = self._way_back([*changed, *self._changed_earlier])
        unwanted = self._created_companions()
        daemon_sets = [ref for ref in reversed(saved) if ref.kind == "DaemonSet" and self._api.find(path_of(*ref))]
        groups = self._companions.grouped([*daemon_sets, *unwanted])
        for refs in sorted(groups, key=lambda refs: not harm or harm.workload not in refs):
            group = self._together(refs, unwanted)
            first = [*harm.wave, *(fault.node for fault in harm.faults)] if harm and harm.workload in refs else []
            if stuck := way_back.restart(group, group.pace(self._widened_by), list(dict.fromkeys(first))):
                return way_back.restarted, stuck
        for ref in unwanted:
            self._api.delete(path_of(*ref))
        undo.let_go(self._api, self._checkpoint)
        for ref in (ref for ref in changed if ref.kind == "Deployment"):
            try:
                waiting.wait_for_pods(self._api, ref, [node.name for node in self._facts.unreachable_nodes], timeout)
            except waiting.NotReadyError as late:
                self._voice.warn(f"With its earlier settings, {late}.")
        return way_back.restarted, []

    def _created_companions(self) -> list[ObjectRef]:
        """An Envoy that the earlier agents did not have holds a port that they need."""
        if ENVOY in self._snapshots()[0].workloads:
            return []
        saved = dict(self._checkpoint.objects)
        new = (companion for ref, companion in self._companions.of.items() if ref in saved and companion not in saved)
        return [ref for ref in new if ownership.is_ours(self._api.find(path_of(*ref)) or {})]

    def _way_back(self, changed: Sequence[ObjectRef]) -> undo.WayBack:
        return undo.WayBack(self._checkpoint, changed, self._validator, self._voice, self._record.require_ours)

    def _traffic(self, harm: HarmError | None, restarted: Sequence[str]) -> str:
        known = set(self._checkpoint.probed)
        suspects = [*(fault.node for fault in harm.faults), *harm.wave] if harm else []
        nodes = [node for node in dict.fromkeys([*suspects, *restarted[:2]]) if node in known]
        try:
            outcome = self._validator.probe(nodes or self._validator.best_witnesses(2), just_restarted=restarted)
        except CannotProbeError as obstacle:
            return f"but whether traffic is back is unknown: {obstacle}."
        if outcome.harm:
            return (
                f"but traffic is NOT back: {describe(outcome.harm)}. The fault outlasts the undo, so the update may "
                "not be its cause."
            )
        unproven = f", with these unproven: {describe(outcome.unproven)}" if outcome.unproven else ""
        return f"and traffic {'is back' if restarted else 'flows'}{unproven}."

    def _waiver(self, harm: HarmError | None) -> str:
        step = harm.faults[0].step if harm else ""
        entry = f"`{allowances.PROBE}={step}`"
        is_waivable = step in probe_steps.WAIVABLE
        return f" If the change is meant to block that step, add {entry} to allowChanges." if is_waivable else ""

    def _snapshots(self) -> tuple[Snapshot, Snapshot]:
        running = self._checkpoint.running
        old = Snapshot.from_json(running) if running else self._facts.finished
        return old or Snapshot({}), effective.snapshot_of(self._config)

    def _changed(self) -> str:
        old, new = self._snapshots()
        if names := self._new.changed_from(self._old) if self._old else new.changed_from(old):
            return f"Changed settings: {listed(names, 20)}."
        if self._checkpoint.running:
            return "No guarded setting changed, so the cause is in what else `eyewall adopt` showed."
        return "No recorded setting changed, so the change comes from the program, a repair or this release of Eyewall."

    def close(self) -> None:
        self._prober.scratch.close()
