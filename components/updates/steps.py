"""Everything that a run waits for besides Pulumi's own dependencies, in the order in which it happens."""

import asyncio
import atexit
import dataclasses
import functools
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import pulumi

from eyewall.changes import planning
from eyewall.changes.facts import Facts, Json, ObjectRef
from eyewall.changes.handover import Handover
from eyewall.changes.outline import Inventory
from eyewall.changes.verdict import Findings
from eyewall.cluster import waiting
from eyewall.cluster.survey import Survey
from eyewall.components import provider
from eyewall.components.declared import Declared
from eyewall.components.inputs import then
from eyewall.components.part import Part
from eyewall.components.updates import background, left_out, pace
from eyewall.components.updates.final import FinalObject
from eyewall.components.updates.outputs import state_of
from eyewall.components.updates.reading import Reading
from eyewall.components.updates.rewriting import Rewriting
from eyewall.components.updates.settling import Settling
from eyewall.components.updates.transformed import TransformedWorkloads
from eyewall.config import ClusterConfig, ConfigError, addresses
from eyewall.config.problems import Problem, error

if TYPE_CHECKING:
    from eyewall.cluster.rollout.update import Update

T = TypeVar("T")


def wait_for_apiserver(
    kubeconfig: pulumi.Output[str], after: Sequence[pulumi.Input[Any]], timeout: float
) -> pulumi.Output[str]:
    """The kubeconfig, once `after` is known and a control plane that is still booting answers."""

    async def wait(known: Sequence[Any]) -> str:
        if not pulumi.runtime.is_dry_run() and not provider.is_mocked():
            try:
                await asyncio.to_thread(waiting.wait_for_apiserver, known[0], timeout)
            except waiting.NotReadyError as failure:
                raise pulumi.RunError(str(failure)) from None
        return str(known[0])

    return pulumi.Output.all(kubeconfig, *after).apply(wait)


class Steps:
    """One run against one cluster. Until `read_cluster` is called, the cluster counts as unread."""

    def __init__(self, config: ClusterConfig) -> None:
        self._config = config
        self._waits: dict[pulumi.Resource, list[pulumi.Output[None]]] = {}
        self._settled: list[pulumi.Output[None]] = []
        self._update: Update | None = None
        self.workloads = TransformedWorkloads()
        self.rewriting = Rewriting()
        self.is_of_a_network = False
        self.reading = Reading(config)
        self.settling = Settling(config, self.reading)

    @property
    def survey(self) -> pulumi.Output[Survey]:
        return self.reading.survey

    @property
    def survey_so_far(self) -> pulumi.Output[Survey]:
        return self.reading.survey_so_far

    @property
    def facts(self) -> pulumi.Output[Facts | None]:
        return self.reading.facts

    @property
    def facts_so_far(self) -> pulumi.Output[Facts | None]:
        return self.reading.facts_so_far

    def wait_for_checks(self, *values: pulumi.Input[Any]) -> pulumi.Output[list[pulumi.Resource]]:
        """A `depends_on` for arguments that can be checked only once they are known, and before the first write."""
        return pulumi.Output.all(*values).apply(lambda _: [])

    def read_cluster(self, target: provider.Target, inventory: Inventory, network: pulumi.Resource) -> None:
        self.is_of_a_network = True
        self._inventory, self._network = inventory, network
        self.reading.start(target, inventory, network)
        if not provider.is_mocked():
            # Asking the engine anything adds its own provider to the state, and a run that asks nothing removes it.
            # A saved plan forbids either, so every run asks.
            _then(lambda known: state_of(known[0]), network.urn)

    def _prepare_update(self, survey: Survey) -> None:
        if survey.client and survey.facts and not pulumi.runtime.is_dry_run():
            # A preview has no use for the rollout's code.
            from eyewall.cluster.rollout.update import Update

            voice = background.voice_of(self._network)
            self._update = Update(
                survey.client, self._config, survey.facts, self._inventory, voice, survey.findings.finished
            )
            atexit.register(self._update.close)

    def findings(self) -> pulumi.Output[Findings]:
        """What the guard judges. Pulumi gets to this only after the program has declared every workload."""

        async def with_workloads(survey: Survey) -> Findings:
            self._prepare_update(survey)
            refusals = list(survey.findings.refusals)
            if survey.facts:
                self.workloads.watch_transforms(survey.facts, self._config.allow_changes, self._notice)
                refusals += await self.workloads.refusals(survey.facts)
            await self.settling.start(survey, self._update)
            problems = [*survey.findings.problems, *await self.workloads.problems(survey.facts)]
            return dataclasses.replace(survey.findings, problems=problems, refusals=refusals)

        return self.survey.apply(with_workloads)

    def cluster_as_planned(self) -> pulumi.Output[str | None]:
        return self.survey.apply(lambda found: planning.summary(found.facts, self._inventory) if found.facts else None)

    def follows_rollouts(self) -> pulumi.Input[bool]:
        """Under mocks, objects are those of a cluster that can be read."""
        return provider.is_mocked() or self.survey.apply(lambda found: found.client is not None)

    def begin_update(self, guard: pulumi.CustomResource, endpoint: pulumi.Input[Any]) -> None:
        """After the guard and before the first write: probe, save the live objects, and hold the workloads."""

        async def begin(known: Sequence[Any]) -> None:
            if not await guard.id.future():
                # With --target, a first run can leave the whole network out.
                return
            await self.reading.before_first_write(known[1])
            if update := self._update:
                wanted, is_final = await self.workloads.specs(), not self.workloads.has_transforms
                edited = await self.settling.edited_workloads() if is_final else {}
                await background.explained(lambda: update.begin(wanted, edited, known[0], is_final=is_final))

        if not pulumi.runtime.is_dry_run():
            address = then(endpoint, lambda at: at and addresses.join_host_port(at.host, at.port))
            self._waits[guard] = [_then(begin, address, self.survey, guard.urn)]

    async def _notice(self, ref: ObjectRef, spec: Json) -> list[Problem]:
        try:
            if self._update:
                await background.explained(functools.partial(self._update.notice, ref, spec))
        except pulumi.RunError as refusal:
            return [error("", str(refusal))]
        return []

    def after(self, resources: Iterable[pulumi.Resource]) -> pulumi.Input[list[pulumi.Resource]]:
        """A `depends_on` that also lasts through `begin_update` and `follow` for these resources."""
        needed = list(resources)
        waits = [wait for resource in needed for wait in self._waits.get(resource, ())]
        return pulumi.Output.all(*waits).apply(lambda _: needed) if waits else needed

    def wait_for_crd(self, ref: ObjectRef, declare: Callable[[], object], component: pulumi.Resource | None) -> None:
        """With `wait: false` Cilium's operator may not have run, so an object of its kinds may have to stay out."""

        def declare_if_served(facts: Facts | None) -> None:
            if facts is None or ref.kind in facts.custom_kinds:
                declare()
            else:
                pulumi.log.warn(
                    f"wait: is false, and Cilium's operator has yet to register its CRDs, so {ref} is left out. "
                    "Run `pulumi up` again once the operator runs.",
                    component,
                )

        self.facts_so_far.apply(declare_if_served)

    def follow(self, part: Part, each: Declared, final: FinalObject | None, resource: pulumi.CustomResource) -> None:
        """After Pulumi's step for an object: see that it is as declared, and that a workload's pods are."""

        async def follow(known: Sequence[Any]) -> None:
            is_held = not final or await self.settling.settle(final, resource, known[1])
            if each.ref.is_workload and (is_held or pulumi.runtime.is_dry_run()):
                await self._roll_out(part, each, known[0])

        urn = resource.urn
        followed = _then(follow, self.survey_so_far, urn)
        self._settled.append(followed)
        # A preview writes nothing, so the rest of it need not wait.
        if not pulumi.runtime.is_dry_run():
            self._waits[resource] = [followed]
            # `depends_on` waits for the URN. It must last until the pods are ready, as the provider's wait made it.
            vars(resource)["urn"] = urn.apply(lambda known: followed.apply(lambda _: known))

    async def _roll_out(self, part: Part, workload: Declared, survey: Survey) -> None:
        """Stage the workload's update, or wait for its pods where the provider's own wait is off."""
        update, ref = self._update, workload.ref
        if self.workloads.refused_in_transforms:
            # A `transform` would have harmed this workload, so it was left as it is.
            refusal = str(ConfigError(self.workloads.refused_in_transforms))
            if update:
                await background.explained(lambda: update.abandon(refusal))
            raise pulumi.RunError(refusal)
        # Even with `wait: false`: in a toggle, Services need kube-proxy or Cilium to be ready on every node.
        passes_services_on = survey.toggles_kube_proxy and part.serves_services and ref.name == part.daemon_set
        if update:
            skipped = pace.unreachable_nodes_of(workload, survey.facts)
            await background.explained(lambda: update.roll_out(ref, skipped, waits_for_all=passes_services_on))

    def hand_over(self, release: Callable[[Handover], list[pulumi.Resource]]) -> pulumi.Output[list[pulumi.Resource]]:
        """Let go of the objects that pass to someone else. Only the cluster shows which those are."""
        return self.survey_so_far.apply(lambda survey: release(survey.leaving))

    def finish(self) -> None:
        """Once every object is written, remove the record of this update and the marks that `eyewall adopt` left."""

        async def finish(known: Sequence[Any]) -> None:
            is_whole = not self.settling.left_out
            if not is_whole:
                pulumi.log.warn(left_out.summary(self.settling.left_out), self._network)
            if pulumi.runtime.is_dry_run():
                return
            if is_whole:
                await self.reading.after_last_write(known[0])
            if self._update:
                await background.explained(functools.partial(self._update.finish, is_whole=is_whole))

        _then(finish, self.survey, *self._settled, *(wait for found in self._waits.values() for wait in found))


def _then(step: Callable[[Sequence[Any]], Awaitable[T]], *needs: pulumi.Input[Any]) -> pulumi.Output[T]:
    return pulumi.Output.all(*needs).apply(step)
