"""Which DaemonSet's pods restart with which: Envoy's with those of Cilium's agents."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Self

from eyewall.changes.facts import Facts, ObjectRef
from eyewall.changes.outline import Inventory


class Companions(NamedTuple):
    of: Mapping[ObjectRef, ObjectRef]
    """Each declared DaemonSet's companion, where that is declared or still runs."""
    leaving: Collection[ObjectRef]
    """Those that are no longer declared. Pulumi deletes them only at the end of the run."""

    @classmethod
    def find(cls, inventory: Inventory, facts: Facts) -> Self:
        parts = inventory.part_that_declares()
        known = {*parts, *(each.ref for each in facts.daemonsets if each.owner.ours)}
        pairs = {
            ref: ref._replace(name=part.companion)
            for ref, part in parts.items()
            if (ref.kind, ref.name) == ("DaemonSet", part.daemon_set) and ref._replace(name=part.companion) in known
        }
        return cls(pairs, [ref for ref in pairs.values() if ref not in parts])

    def with_partners(self, refs: Sequence[ObjectRef]) -> list[ObjectRef]:
        pairs = (pair for pair in self.of.items() if not set(pair).isdisjoint(refs))
        return list(dict.fromkeys([*refs, *(ref for pair in pairs for ref in pair)]))

    def grouped(self, refs: Sequence[ObjectRef]) -> list[list[ObjectRef]]:
        paired = {ref: self.of[ref] for ref in refs if self.of.get(ref) in refs}
        return [[ref, paired[ref]] if ref in paired else [ref] for ref in refs if ref not in paired.values()]
