"""After Pulumi's step for an object: is it as declared? If not, put it back, or say why it stays.

Pulumi compares the program with its own state, never with the cluster. So it skips an object that was edited or
deleted there. With `--target` it also skips objects that the program has changed, and those must not be written.
"""

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import pulumi

from eyewall.changes import drift
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, ObjectRef, listed
from eyewall.cluster import errors
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.comparison import Comparison, compare
from eyewall.cluster.survey import Survey
from eyewall.components.updates import background, left_out, replacing, trees
from eyewall.components.updates.final import FinalObject, FinalObjects
from eyewall.components.updates.outputs import is_older, state_of
from eyewall.components.updates.reading import Reading
from eyewall.components.updates.transformed import HOLD
from eyewall.config import ClusterConfig, constants

if TYPE_CHECKING:
    from eyewall.cluster.rollout.update import Update

T = TypeVar("T")
_RECORD = ObjectRef("v1", "ConfigMap", constants.NAMESPACE, constants.ROLLOUT)
_CONTENT = ("metadata", "spec", "data", "rules", "subjects")
# Before any pod started. The tokens of a service account end with it, so all its pods need new ones.
_EVER = ""
_STRATEGY = ("spec", "update_strategy", "type")
_NO_DRY_RUN = "checkedInTheUpdate"


class Settling:
    def __init__(self, config: ClusterConfig, reading: Reading) -> None:
        self._config, self._reading = config, reading
        self.objects = FinalObjects(self._adjusted)
        self._survey = Survey()
        self._before: dict[ObjectRef, Json] = {}
        self._update: Update | None = None
        self._urns: dict[ObjectRef, str] = {}
        self.left_out: list[ObjectRef] = []

    async def start(self, survey: Survey, update: "Update | None") -> None:
        """Once the cluster is read, and before the guard."""
        self._survey, self._update = survey, update
        if not (survey.client and survey.facts):
            return
        secrets = [ref for ref in survey.facts.objects if ref not in survey.facts.live]
        found = await asyncio.gather(*map(self._live, secrets))
        self._before = {**survey.facts.live, **{ref: live for ref, live in zip(secrets, found, strict=True) if live}}
        self.objects.watch_transforms(replacing.keep_through)
        for each in self.objects:
            self._prepare_if_missing(each)

    def _adjusted(self, found: FinalObject) -> dict[str, Any]:
        survey, props = self._reading.survey_so_far, replacing.guarded(found, self._reading)
        self._prepare_if_missing(found)
        if HOLD in found.ignored:
            props = trees.changed(props, _STRATEGY, lambda own: survey.apply(self._unless_taken_over(found.ref, own)))
        if found.ref.kind in ("DaemonSet", "Deployment", "Service") and pulumi.runtime.is_dry_run():
            props[_NO_DRY_RUN] = survey.apply(functools.partial(_unknown_if_dry_run_fails, found))
        return props

    def _unless_taken_over(self, ref: ObjectRef, strategy: object) -> Callable[[Survey], Awaitable[object]]:
        """Pulumi takes an object over by creating it, and ignores nothing then. Writing this field would end a hold."""

        async def chosen(survey: Survey) -> object:
            exists = bool(survey.facts and ref in survey.facts.objects)
            return None if exists and not await self._reading.is_held(ref) else strategy

        return chosen

    def _is_missing(self, ref: ObjectRef) -> bool:
        """A cluster with none of our objects is a new one, or the wrong one."""
        present = self._survey.facts.objects if self._survey.facts else {}
        return bool(present) and ref not in present

    def _prepare_if_missing(self, found: FinalObject) -> None:
        if self._is_missing(found.ref):
            # The provider cannot update what is not there. Pulumi still creates an object that its state lacks.
            found.ignore(*_CONTENT)
            found.opts.delete_before_replace = True

    async def edited_workloads(self) -> dict[ObjectRef, Comparison]:
        """Those that someone else has edited, and that this run writes. With transforms it is too early to tell."""
        found = {}
        for each in [each for each in self.objects if each.ref.is_workload]:
            live = self._before.get(each.ref)
            comparison = await self._compared(each, live) if live and drift.editors_of(live, "f:spec") else None
            if comparison and comparison.differences:
                found[each.ref] = comparison
        return found

    async def settle(self, found: FinalObject, resource: pulumi.CustomResource, urn: str) -> bool:
        """Return whether the stack holds the object."""
        ref, is_preview = found.ref, pulumi.runtime.is_dry_run()
        self._urns[ref] = urn
        if not self._survey.facts:
            return True
        if not await resource.id.future():
            if not is_preview:
                await self._leave_out(found)
            return False
        live = self._before.get(ref)
        if live and self._update and ref.kind == "ServiceAccount":
            await self._renew_tokens_if_replaced(self._update, live)
        if live and not await self._differs(found, live):
            await self._take_from_creator(live)
            return True
        live = live if is_preview else await self._live(ref)
        if not live:
            await self._create(found, resource)
        elif dig(live, "metadata", "deletionTimestamp"):
            await self._fail(f"{ref} is being deleted. Once it is gone, run `pulumi up`, which creates it again.")
        else:
            await self._take_from_creator(live)
            await self._repair(found, live, resource)
        return True

    async def _renew_tokens_if_replaced(self, update: "Update", account: Json) -> None:
        ref = ObjectRef.of(account)
        if dig(await self._live(ref), "metadata", "uid") not in (None, account["metadata"]["uid"]):
            await background.explained(functools.partial(update.put_back, ref, None, _EVER))

    async def _differs(self, found: FinalObject, live: Json) -> bool:
        comparison = await self._compared(found, live)
        return bool(dig(live, "metadata", "deletionTimestamp") or (comparison and comparison.differences))

    async def _compared(self, found: FinalObject, live: Json) -> Comparison | None:
        if not (manifest := await found.manifest()):
            return None
        ignored = [*found.ignored, *(["spec.replicas"] if drift.autoscaler_of(live) else [])]
        declared = drift.with_live_values(manifest, live, ignored)
        if drift.is_plainly_met(declared, live):
            return Comparison(declared, live, live)
        return await self._ask(found.ref, lambda client: compare(client, declared, live))

    async def _create(self, found: FinalObject, resource: pulumi.CustomResource) -> None:
        ref = found.ref
        if not self._before:
            await self._fail(
                f"The stack holds {ref}, but this cluster has none of the stack's objects. If it is the right "
                "cluster, run `pulumi up --refresh`, which creates them again."
            )
        manifest, state = await found.manifest(), await state_of(self._urns[ref])
        is_changed = manifest and drift.unmet(drift.with_live_values(manifest, state, found.ignored), state)
        later = " The next `pulumi up` records its new settings, and changes nothing." if is_changed else ""
        if not self._update:
            pulumi.log.warn(f"{ref} is missing from the cluster. `pulumi up` creates it again.{later}", resource)
            return
        pulumi.log.warn(f"{ref} was missing from the cluster, and is created again.{later}", resource)
        # A pod that lacks a ConfigMap waits for it, and needs no restart.
        since = _EVER if ref.kind == "ServiceAccount" else None
        await background.explained(functools.partial(self._update.put_back, ref, manifest, since))

    async def _repair(self, found: FinalObject, live: Json, resource: pulumi.CustomResource) -> None:
        ref, before = found.ref, self._before.get(found.ref)
        since = drift.edited_since(before, self._before.get(_RECORD)) if before and ref.kind == "ConfigMap" else None
        comparison = await self._compared(found, live)
        if not comparison or not (fields := comparison.differences):
            if self._update and before and drift.editors_of(before, "f:data") and before["data"] != live.get("data"):
                # After a refresh Pulumi repairs it, but a pod may still have read the edit.
                await background.explained(functools.partial(self._update.put_back, ref, None, since))
            return
        state = await state_of(self._urns[ref])
        if before and drift.is_behind(state, comparison.declared, comparison.applied, fields):
            await self._leave_out(found)
        elif self._update:
            if before:
                pulumi.log.warn(f"{ref} was changed outside this stack ({listed(fields)}), and is repaired.", resource)
            since = since if any(field.startswith("data") for field in fields) else None
            await background.explained(functools.partial(self._update.put_back, ref, comparison.declared, since))
        elif is_older(state, live):
            pulumi.log.warn(
                f"{ref} was changed outside this stack ({listed(fields)}). `pulumi up` repairs it.", resource
            )

    async def _leave_out(self, found: FinalObject) -> None:
        self.left_out.append(found.ref)
        if not pulumi.runtime.is_dry_run():
            for record in (each for each in self.objects if each.ref == _RECORD):
                # It must not say that these settings run.
                record.ignore(*_CONTENT)
        if harm := await left_out.harm(found, self._config, self._survey, self._urns):
            await self._fail(harm)

    async def _take_from_creator(self, live: Json) -> None:
        if self._update and drift.is_under_its_creator(live):
            await background.explained(functools.partial(self._update.take_from_creator, live))

    async def _fail(self, failure: str) -> None:
        if self._update:
            await background.explained(functools.partial(self._update.abandon, failure))
        raise pulumi.RunError(failure)

    async def _live(self, ref: ObjectRef) -> Json | None:
        return await self._ask(ref, lambda client: client.find(path_of(*ref)))

    async def _ask(self, ref: ObjectRef, request: Callable[[Client], T]) -> T:
        client = self._survey.client
        assert client
        try:
            if self._update:
                return await asyncio.to_thread(self._update.api.call, request)
            return await asyncio.to_thread(request, client)
        except errors.ClusterError as failure:
            raise pulumi.RunError(
                f"Cannot tell whether {ref} is as declared: {str(failure).rstrip('.')}. Run `pulumi up` again."
            ) from None


async def _unknown_if_dry_run_fails(found: FinalObject, survey: Survey) -> object:
    """A dry run keeps what other managers own, which can exclude a field of ours. Only an update can take that over.

    The provider makes no dry run of an object with an unknown value.
    """
    live = survey.facts.live.get(found.ref) if survey.facts else None
    is_shared = live and (drift.is_under_its_creator(live) or drift.editors_of(live, "f:spec", "f:template"))
    if survey.client and live and is_shared and (manifest := await found.manifest()):
        with contextlib.suppress(errors.ClusterError):
            comparison = await asyncio.to_thread(compare, survey.client, manifest, live)
            return pulumi.UNKNOWN if comparison.is_rejected and comparison.differences else None
    return None
