"""Keeps a cluster to one network of one stack, and tidies up after that stack's interrupted runs."""

import asyncio
import contextvars
import functools
import weakref

import pulumi

from eyewall.changes import claim
from eyewall.changes.claim import CLAIM, Claim
from eyewall.changes.facts import Facts, ObjectRef, listed
from eyewall.changes.outline import Inventory
from eyewall.cluster import claims, errors
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.standing import Remains, ThisStack, holds_live_objects, remains_of
from eyewall.cluster.survey import AFTER_AN_UPSERT, Survey
from eyewall.components.provider import engine_moves_objects_between_providers
from eyewall.components.updates import background
from eyewall.components.updates.reach import with_problem
from eyewall.config import ClusterConfig, ConfigError, constants
from eyewall.config.problems import error

_RECORD = ObjectRef("v1", "ConfigMap", constants.NAMESPACE, constants.ROLLOUT)
# The network on each cluster, by the cluster's id. With the Automation API, one process runs many programs.
_NETWORKS: weakref.WeakKeyDictionary[pulumi.Resource, dict[str, str]] = weakref.WeakKeyDictionary()


def alone_in_the_program(survey: Survey, network: str) -> Survey:
    """Two networks may share a provider, so the claim could not tell them apart."""
    program, cluster_id = pulumi.runtime.get_root_resource(), survey.findings.cluster_id
    if not (program and cluster_id):
        return survey
    networks = _NETWORKS.setdefault(program, {})
    if cluster_id in networks:
        return with_problem(survey, error("", claim.twice_in_one_program(networks[cluster_id], network)))
    networks[cluster_id] = network
    return survey


class Owning:
    def __init__(self, config: ClusterConfig, inventory: Inventory, stack: ThisStack, network: pulumi.Resource) -> None:
        self._config, self._stack, self._network = config, stack, network
        self._inventory, self._declared = inventory, list(inventory.part_that_declares())
        # Pulumi's settings live in it, and another thread has none.
        self._context = contextvars.copy_context()
        self._has_state, self._remains = False, Remains()
        self._holder: claims.Holder | None = None

    def takes_objects_over(self, surveyed: pulumi.Output[Survey], guard: pulumi.CustomResource) -> pulumi.Output[bool]:
        async def look(survey: Survey) -> bool:
            self._has_state = bool(await guard.urn.future() and await guard.id.future())
            if survey.client and survey.facts and self._has_state:
                arguments = (self._stack, survey.client, survey.standing, survey.facts, self._inventory)
                try:
                    self._remains = await asyncio.to_thread(remains_of, *arguments)
                except errors.ClusterError as failure:
                    raise pulumi.RunError(f"Cannot see what the last run left: {failure} Try again.") from None
                self._announce_the_remains()
            if survey.facts and (retained := listed(list(map(str, survey.facts.retained)))):
                message = f"This update takes back {retained}, which was kept for its Secrets. {AFTER_AN_UPSERT}"
                pulumi.log.warn(message, self._network)
            return self._upserts(survey)

        self._takes_over: pulumi.Output[bool] = surveyed.apply(look)
        return self._takes_over

    async def is_taking_over(self, ref: ObjectRef) -> bool:
        """Whether an interrupted run left this object out of the state."""
        await self._takes_over.future()
        return ref in self._remains.declared

    def _announce_the_remains(self) -> None:
        declared, unwanted = (listed(list(map(str, refs))) for refs in self._remains)
        if declared:
            message = f"This update takes over {declared}, which an interrupted run created. {AFTER_AN_UPSERT}"
            pulumi.log.warn(message, self._network)
        if unwanted:
            message = f"This update deletes {unwanted}, which an interrupted run created and no setting asks for."
            pulumi.log.warn(message, self._network)

    def write_through(
        self, provider: pulumi.ProviderResource, surveyed: pulumi.Output[Survey]
    ) -> pulumi.Output[list[pulumi.Resource]] | None:
        self._provider = provider

        async def preview(_: bool) -> list[pulumi.Resource]:
            await self._preview(surveyed)
            return []

        return self._takes_over.apply(preview) if pulumi.runtime.is_dry_run() else None

    async def _preview(self, surveyed: pulumi.Output[Survey]) -> None:
        """Refuse what `take` would."""
        survey = await surveyed.future() or Survey()
        found = survey.standing.found.claim if survey.standing.found else None
        if not (found and survey.facts and self._has_state) or survey.standing.is_vacant:
            return
        ours = await self._our_claim(survey.facts)
        try:
            if not await asyncio.to_thread(self._is_ours, survey, ours, found):
                raise pulumi.RunError(claim.refusal(found.owner, ours.owner))
        except ConfigError as refusal:
            raise pulumi.RunError(str(refusal.problems[0])) from None
        except errors.ClusterError as failure:
            pulumi.log.warn(f"Cannot tell whether this is the {found.owner}: {failure}", self._network)

    async def take(self, survey: Survey) -> None:
        """Raises `pulumi.RunError` unless the cluster is, or now becomes, this stack's."""
        # With --target, the provider may not exist, and nothing can then be written.
        if not (survey.client and survey.facts and (ours := await self._our_claim(survey.facts)).provider_id):
            return
        await self._takes_over.future()
        standing, api = survey.standing, PatientClient(survey.client, self._config.rollout.timeout)
        holder = claims.Holder(api, ours, functools.partial(self._is_ours, survey, ours))
        try:
            await background.run(lambda: holder.take(is_vacant=standing.is_vacant, seen=standing.found))
        except ConfigError as refusal:
            raise pulumi.RunError(str(refusal.problems[0])) from None
        except errors.ForbiddenError as failure:
            # Credentials that may write only the declared objects must keep working.
            harm = "so it cannot keep out a second stack, or finish by itself after a kill"
            pulumi.log.warn(f"This stack may not write {CLAIM}, {harm}: {failure}", self._network)
            return
        except errors.ClusterError as failure:
            cause = str(failure).rstrip(".")
            raise pulumi.RunError(f"Cannot claim the cluster, so nothing was written: {cause}. Try again.") from None
        self._holder = holder
        if standing.claim and standing.claim.owner != ours.owner:
            pulumi.log.info(f"This stack was known to the cluster as {standing.claim.owner}.", self._network)

    async def settle(self, survey: Survey) -> None:
        if not (survey.client and (holder := self._holder)):
            return
        api = PatientClient(survey.client, self._config.rollout.timeout)

        def tidy_up() -> None:
            for ref in sorted(self._remains.unwanted, key=lambda ref: not ref.is_workload):
                api.delete(path_of(*ref))
            holder.settle(ref for ref in self._declared if ref.is_workload or ref == _RECORD)

        try:
            await background.run(tidy_up)
        except errors.ClusterError as failure:
            cause = str(failure).rstrip(".")
            raise pulumi.RunError(f"Cannot finish the update in {CLAIM}: {cause}. Run `pulumi up` again.") from None

    async def _our_claim(self, facts: Facts) -> Claim:
        return Claim(
            owner=self._stack.name,
            # Empty in the preview of a new provider.
            provider_id=await self._provider.id.future() or "",
            provider_name=self._provider.pulumi_resource_name,
            creating=tuple(ref for ref in self._declared if ref not in facts.objects and self._can_exist(ref, facts)),
        )

    def _can_exist(self, ref: ObjectRef, facts: Facts) -> bool:
        """With `wait: false`, an object of Cilium's kinds is left out until the operator has registered its CRD."""
        needs_crd = ref.api_version in constants.CILIUM_API_VERSIONS and not self._config.wait
        return not needs_crd or ref.kind in facts.custom_kinds

    def _is_ours(self, survey: Survey, ours: Claim, found: Claim) -> bool:
        client, facts = survey.client, survey.facts
        assert client and facts
        holds = functools.cache(lambda: holds_live_objects(self._stack, client, facts))
        if claim.changes_provider(found, ours, holds):
            upserts = self._upserts(survey)
            if upserts or not self._context.copy().run(engine_moves_objects_between_providers):
                raise ConfigError([error("", claim.change_of_provider(found, ours, upserts=upserts))])
        return claim.may_take(found, ours, holds)

    def _upserts(self, survey: Survey) -> bool:
        return survey.is_adopting or bool(self._remains.declared or (survey.facts and survey.facts.retained))
