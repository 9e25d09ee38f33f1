"""The objects that pass to someone else, or back to us, when a part turns `external` or `existing`."""

from collections.abc import Mapping, Sequence

from eyewall.changes.facts import Facts, ObjectRef
from eyewall.changes.outline import DNS, Inventory
from eyewall.changes.snapshot import EXTERNAL, OURS

# Objects by the key of their part.
Handover = Mapping[str, Sequence[ObjectRef]]


def candidates(inventory: Inventory) -> list[ObjectRef]:
    """The objects to look for in the cluster."""
    return [ref for refs in inventory.left_to_others.values() for ref in refs]


def leaving(inventory: Inventory, facts: Facts) -> Handover:
    """The live objects that this stack may hold, and must not delete."""
    before = facts.finished.values if facts.finished else {}
    handover = {}
    for part in inventory.parts:
        refs = inventory.left_to_others.get(part.key, ())
        live = {ref: facts.undeclared[ref] for ref in refs if ref in facts.undeclared}
        if part.provides == DNS and part.runner == EXTERNAL:
            # The settings may now name the new owner's Service, which is not the one that we made.
            live = {ref: owner for ref, owner in live.items() if ref.kind != "Service"}
            named = before.get(f"{part.key}.serviceName")
            live |= {each.ref: each.owner for each in facts.dns_services if each.owner.ours or each.ref.name == named}
        # The new owner may have rewritten our annotation away, so what the last rollout ran counts too.
        was_ours = before.get(part.key) == OURS and part.runner == EXTERNAL
        if held := [ref for ref, owner in live.items() if owner.ours or was_ours]:
            handover[part.key] = held
    return handover


def returning(inventory: Inventory, facts: Facts) -> list[ObjectRef]:
    """The declared objects that were someone else's in the last rollout, whatever their annotations say."""
    before = facts.finished.values if facts.finished else {}
    return [ref for key, refs in inventory.declared.items() if before.get(key) == EXTERNAL for ref in refs]


def released(old: Inventory, new: Inventory) -> set[ObjectRef]:
    """Without a cluster to read: the objects that `old` declares, and `new` leaves running."""
    whole_parts = (old.declared.get(part.key, ()) for part in new.parts if part.runner == EXTERNAL)
    return {*candidates(new), *(ref for refs in whole_parts for ref in refs)}
