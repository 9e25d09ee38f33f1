"""Everything that a run waits for besides Pulumi's own dependencies, in the order in which it happens."""

import asyncio
import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pulumi

from eyewall.changes.facts import Facts, ObjectRef
from eyewall.changes.handover import Handover
from eyewall.changes.outline import Inventory
from eyewall.changes.verdict import Findings
from eyewall.cluster import waiting
from eyewall.cluster.survey import Survey, clear_marks, survey_cluster
from eyewall.components import provider
from eyewall.components.declared import Declared
from eyewall.components.part import Part
from eyewall.components.updates import pace
from eyewall.components.updates.transformed import TransformedWorkloads
from eyewall.config import ClusterConfig, ConfigError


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
        self._written: list[pulumi.CustomResource] = []
        self.workloads = TransformedWorkloads()
        self._use(pulumi.Output.from_input(Survey()))

    def _use(self, survey: pulumi.Output[Survey]) -> None:
        self.survey = survey
        # Unknown in the preview of a cluster that does not exist yet, like every field that follows from it.
        self.facts: pulumi.Output[Facts | None] = survey.apply(lambda found: found.facts)
        # For whatever must also happen in such a preview.
        self.survey_so_far: pulumi.Output[Survey] = survey.apply(
            lambda found: found if isinstance(found, Survey) else Survey(), run_with_unknowns=True
        )
        self.facts_so_far: pulumi.Output[Facts | None] = self.survey_so_far.apply(lambda found: found.facts)

    def wait_for_checks(self, *values: pulumi.Input[Any]) -> pulumi.Output[list[pulumi.Resource]]:
        """A `depends_on` for arguments that can be checked only once they are known, and before the first write."""
        return pulumi.Output.all(*values).apply(lambda _: [])

    def read_cluster(self, target: provider.Target, inventory: Inventory, network: pulumi.Resource) -> None:
        """Preflight. It starts once the target is known, and the network's own `depends_on` is done."""
        is_preview = pulumi.runtime.is_dry_run()

        async def read(known: Sequence[Any]) -> Survey:
            kubeconfig, context, _ = known
            return await asyncio.to_thread(
                survey_cluster, kubeconfig, context, self._config, inventory, is_preview=is_preview
            )

        if not provider.is_mocked():
            # The URN is known once `depends_on` is done, which may be what creates the cluster. It is passed as a
            # future: as an Output, it would make every object depend on the network, which depends on its objects.
            known = pulumi.Output.all(target.kubeconfig, target.context, network.urn.future())
            found: pulumi.Output[Any] = known.apply(read)
            # A kubeconfig is secret, but nothing that is read with it is.
            self._use(pulumi.Output.unsecret(found))

    def findings(self) -> pulumi.Output[Findings]:
        """What the guard judges. Pulumi gets to this only after the program has declared every workload."""

        async def with_selectors(survey: Survey) -> Findings:
            if survey.facts:
                self.workloads.watch_transforms(survey.facts)
            problems = [*survey.findings.problems, *await self.workloads.problems(survey.facts)]
            return dataclasses.replace(survey.findings, problems=problems)

        return self.survey.apply(with_selectors)

    def after(self, resources: Iterable[pulumi.Resource]) -> pulumi.Input[list[pulumi.Resource]]:
        """A `depends_on` that also lasts through `stop_if_refused` and `wait_for_pods` for these resources."""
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

    def stop_if_refused(self, resource: pulumi.CustomResource) -> None:
        """End the run after a workload that a `transform` would have harmed, and that was left as it is."""

        def stop(_urn: str) -> None:
            if self.workloads.refused_in_transforms:
                raise pulumi.RunError(str(ConfigError(self.workloads.refused_in_transforms)))

        stopped = resource.urn.apply(stop)
        # A preview writes nothing, so the rest of it need not wait.
        if not pulumi.runtime.is_dry_run():
            self._waits.setdefault(resource, []).append(stopped)

    def wait_for_pods(self, part: Part, workload: Declared, resource: pulumi.CustomResource) -> None:
        """Wait for a workload where the provider's own wait is off."""

        async def wait(known: Sequence[Any]) -> None:
            survey: Survey = known[0]
            skipped = pace.unreachable_nodes_of(workload, survey.facts)
            # Even with `wait: false`: in a toggle, Services need kube-proxy or Cilium to be ready on every node.
            passes_services_on = (
                survey.toggles_kube_proxy and part.serves_services and workload.ref.name == part.daemon_set
            )
            if survey.client and ((skipped and self._config.wait) or passes_services_on):
                try:
                    await waiting.wait_for_pods(survey.client, workload.ref, skipped, self._config.rollout.timeout)
                except waiting.NotReadyError as failure:
                    raise pulumi.RunError(str(failure)) from None

        if not pulumi.runtime.is_dry_run():
            self._waits.setdefault(resource, []).append(pulumi.Output.all(self.survey, resource.id).apply(wait))

    def hand_over(self, release: Callable[[Handover], list[pulumi.Resource]]) -> pulumi.Output[list[pulumi.Resource]]:
        """Let go of the objects that pass to someone else. Only the cluster shows which those are."""
        return self.survey_so_far.apply(lambda survey: release(survey.leaving))

    def note_written(self, resource: pulumi.CustomResource) -> None:
        self._written.append(resource)

    def finish_adoption(self) -> None:
        """Once every object is written, remove the marks that `eyewall adopt` left."""
        if not pulumi.runtime.is_dry_run():
            written = (resource.id for resource in self._written)
            pulumi.Output.all(self.survey, *written).apply(lambda done: clear_marks(done[0]))
