"""Where a stack stands on a cluster: the claim and the live objects, against the stack's own state."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from eyewall.changes import handover
from eyewall.changes.claim import Claim, StackName
from eyewall.changes.facts import Facts, Json, ObjectRef
from eyewall.changes.outline import Inventory
from eyewall.cluster import claims, errors, ownership
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.patient import for_each

# The UIDs of the Kubernetes objects in a state. With several clusters in one program, a name has several.
Recorded = Mapping[ObjectRef, Collection[str]]


class ThisStack(NamedTuple):
    name: StackName
    recorded: Callable[[], Recorded | None]
    """It loads the whole state, so an ordinary run does not call it. None if Pulumi does not tell."""


class Standing(NamedTuple):
    found: claims.Found | None = None
    # Whether the cluster holds no object of any stack, so that a claim may be one that was left behind.
    is_vacant: bool = False
    is_known: bool = False

    @property
    def claim(self) -> Claim | None:
        """The claim, if there are objects behind it and its owner has not given it up."""
        claim = self.found.claim if self.found and not self.is_vacant else None
        return None if claim and claim.is_released else claim


class Remains(NamedTuple):
    """What an interrupted run of this stack created, and never recorded."""

    declared: Sequence[ObjectRef] = ()
    unwanted: Sequence[ObjectRef] = ()


def standing_of(read_claim: Callable[[], claims.Found | None], facts: Facts) -> Standing:
    owners = (*facts.objects.values(), *(each.owner for each in facts.daemonsets))
    is_vacant = facts.knows("objects") and not any(owner.ours for owner in owners)
    try:
        return Standing(read_claim(), is_vacant, is_known=True)
    except errors.ClusterError:
        # An update reads the claim again before its first write.
        return Standing(None, is_vacant)


def remains_of(stack: ThisStack, client: Client, standing: Standing, facts: Facts, inventory: Inventory) -> Remains:
    claim = standing.claim
    # A stack that an earlier release installed has no claim yet.
    managed = [ref for ref, owner in facts.objects.items() if owner.is_managed and standing.is_known]
    if not (suspects := claim.creating if claim else managed):
        return Remains()
    if not (claim and claim.owner == stack.name) and not holds_live_objects(stack, client, facts):
        return Remains()
    if not (existing := _existing(client, suspects)):
        return Remains()
    recorded = stack.recorded()
    lost = {ref: live for ref, live in existing.items() if live["metadata"]["uid"] not in (recorded or {}).get(ref, ())}
    wanted = {*inventory.part_that_declares(), *handover.candidates(inventory)}
    # Users may already keep Secrets in a namespace.
    deletable = {ref: live for ref, live in lost.items() if ref.kind != "Namespace"}
    unwanted = [ref for ref, live in deletable.items() if ref not in wanted and ownership.is_ours(live)]
    # Nothing is deleted on a guess.
    return Remains([ref for ref in lost if ref in facts.objects], [] if recorded is None else unwanted)


def holds_live_objects(stack: ThisStack, client: Client, facts: Facts) -> bool:
    """Whether the stack's state has any of the very objects that run."""
    recorded = (stack.recorded() if facts.objects else None) or {}
    found = ((ref, client.find(path_of(*ref), metadata_only=True)) for ref in facts.objects if ref in recorded)
    return any(live and live["metadata"]["uid"] in recorded[ref] for ref, live in found)


def _existing(client: Client, refs: Iterable[ObjectRef]) -> dict[ObjectRef, Json]:
    found = for_each(lambda ref: (ref, client.find(path_of(*ref), metadata_only=True)), refs)
    return {ref: live for ref, live in found if live}
