"""Reads an adopted install's keys. They pass from here to the keys' resources as secrets, and never into the facts."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import pulumi

from eyewall.changes.facts import ObjectRef
from eyewall.changes.snapshot import OURS
from eyewall.cluster import errors
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.survey import Survey
from eyewall.components.part import Authority
from eyewall.components.plan import Plan
from eyewall.config import ConfigError, constants
from eyewall.config.problems import errors_in

if TYPE_CHECKING:
    from eyewall.components.keys.takeover import Takeover


def authorities_of(plan: Plan) -> list[Authority]:
    return [part.authority for part in plan.parts if part.authority and part.runner == OURS]


def read(client: Client, authority: Authority, allow_changes: Sequence[str]) -> "Takeover":
    """What `pulumi up` would keep. Raises `ClusterError`."""
    # It loads the cryptography library, which only a takeover needs here.
    from eyewall.components.keys import takeover

    found = {ref.name: live for ref in _secrets_of(authority) if (live := client.find(path_of(*ref)))}
    return takeover.judge(authority, found, allow_changes, datetime.now(UTC))


def adopted_keys(
    plan: Plan, surveyed: pulumi.Output[Survey], network: pulumi.Resource
) -> pulumi.Output[dict[str, str]]:
    """Empty, unless `eyewall adopt` has marked a Secret. It fails where a CA would be lost without leave."""

    async def keys_in(survey: Survey) -> dict[str, str]:
        texts: dict[str, str] = {}
        marked = set(survey.facts.marked if survey.facts else ())
        for authority in authorities_of(plan):
            if survey.client and not marked.isdisjoint(_secrets_of(authority)):
                texts |= await _kept(survey.client, authority, plan.config.allow_changes, network)
        return texts

    return pulumi.Output.secret(surveyed.apply(keys_in))


async def _kept(
    client: Client, authority: Authority, allow_changes: Sequence[str], network: pulumi.Resource
) -> dict[str, str]:
    try:
        found = await asyncio.to_thread(read, client, authority, allow_changes)
    except errors.ClusterError as failure:
        raise pulumi.RunError(
            f"{authority.title} cannot be read, and would be lost, so nothing was written: "
            f"{str(failure).rstrip('.')}. Run this with the right to get those Secrets, or try again."
        ) from None
    if errors_in(found.problems):
        raise pulumi.RunError(str(ConfigError(found.problems)))
    for problem in found.problems:
        pulumi.log.warn(str(problem), network)
    if found.texts:
        pulumi.log.info(f"{authority.title} is kept, from the Secret {authority.secret}.", network)
    return found.texts


def _secrets_of(authority: Authority) -> Iterable[ObjectRef]:
    names = (authority.secret, *(each.name for each in authority.certificates))
    return [ObjectRef("v1", "Secret", constants.NAMESPACE, name) for name in names if name]
