"""From every node's losses to the fewest faults that explain them. No I/O."""

import collections
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from eyewall.monitors.paths.finding import Finding, Kind
from eyewall.monitors.paths.groups import Group, watchers_of
from eyewall.monitors.paths.report import FAMILIES, Loss, PathReport, Size


class Witness(NamedTuple):
    """A node that takes part, with its last report and when that came, on the leader's clock."""

    report: PathReport
    heard_at: float
    is_silent: bool = False
    # Its peers have not yet had the time to notice, should it have just woken from a freeze.
    has_just_spoken: bool = False
    # An earlier report of its paths may hold losses from a time when it took no part, which may be over.
    counts_from: float = -math.inf


class Blamed(NamedTuple):
    finding: Finding
    # Whether it has lasted for the failure threshold.
    confirmed: bool


def blame(witnesses: Mapping[str, Witness], groups: Sequence[Group]) -> Iterator[Blamed]:
    reported = {(loss.family, loss.size) for witness in witnesses.values() for loss in witness.report.losses}
    for family in FAMILIES:
        # Whatever else is seen of a node that is cut off follows from that.
        blamed: set[str] = set()
        for size in Size:
            if (family, size) in reported:
                yield from _Case(witnesses, family, size, blamed).findings(groups)


class _Case:
    """The losses of one family and size."""

    def __init__(self, witnesses: Mapping[str, Witness], family: str, size: Size, blamed: set[str]) -> None:
        self._witnesses = witnesses
        self._family = family
        self._size = size
        self._blamed = blamed
        self._losses = {node: losses for node in witnesses if (losses := self._credible_losses(node))}
        self._lost_by: dict[str, list[str]] = collections.defaultdict(list)
        for node, losses in self._losses.items():
            for loss in losses:
                self._lost_by[loss.peer].append(node)

    def findings(self, groups: Sequence[Group]) -> Iterator[Blamed]:
        # First the nodes that have lost everyone, all at once, since each of them would excuse the others.
        whole = [*filter(self._reaches_nobody, self._losses)]
        self._blamed.update(whole)
        unreached = [node for node in self._lost_by if node not in self._blamed and self._share(node, groups) >= 1]
        self._blamed.update(unreached)
        yield from map(self._on_node, [*whole, *unreached])
        for node in sorted(self._lost_by, key=lambda node: (-len(self._lost_by[node]), node)):
            if node not in self._blamed and self._share(node, groups) > 1 / 2:
                self._blamed.add(node)
                yield self._on_node(node, partly=True)
        for node, losses in self._losses.items():
            yield from filter(None, (self._on_pair(node, loss) for loss in losses))

    def _credible_losses(self, node: str) -> list[Loss]:
        witness = self._witnesses[node]
        if witness.is_silent:
            return []
        return [
            loss._replace(confirmed=False) if self._may_be_outdated(witness, loss) else loss
            for loss in witness.report.losses
            if self._is_credible(witness, loss)
        ]

    def _may_be_outdated(self, witness: Witness, loss: Loss) -> bool:
        peer = self._witnesses[loss.peer]
        is_early = witness.heard_at < max(witness.counts_from, peer.counts_from)
        return is_early or bool(loss.refused_for and peer.has_just_spoken)

    def _is_credible(self, witness: Witness, loss: Loss) -> bool:
        peer = self._witnesses.get(loss.peer)
        # With another token, the probes went to a detector that has been replaced.
        if (loss.family, loss.size) != (self._family, self._size) or not peer or peer.report.token != loss.token:
            return False
        # A refusal means that the detector has stopped, unless it has been heard of since. Then a filter is at work.
        return not loss.refused_for or peer.heard_at > witness.heard_at - loss.refused_for + 1

    def _loss(self, node: str, peer: str) -> Loss | None:
        return next((loss for loss in self._losses.get(node, ()) if loss.peer == peer), None)

    def _are_in_touch(self, node: str, peer: str) -> bool:
        return any(loss.in_touch for loss in (self._loss(node, peer), self._loss(peer, node)) if loss)

    def _reaches_nobody(self, node: str) -> bool:
        if node in self._blamed or (self._family, self._size) not in self._witnesses[node].report.nowhere:
            return False
        peers = [loss.peer for loss in self._losses[node]]
        # With one peer, either end could be at fault.
        return len([peer for peer in peers if self._are_in_touch(node, peer)] or peers) > 1

    def _share(self, node: str, groups: Sequence[Group]) -> float:
        """How many of the nodes that should reach this one do not. A single one is no evidence against a live node."""
        lost_by = set(self._lost_by[node]) - self._blamed
        accusers = {other for other in lost_by if self._are_in_touch(other, node)}
        if len(accusers) < (1 if self._witnesses[node].is_silent else 2):
            return 0
        content = [other for other in watchers_of(node, groups) - lost_by - self._blamed if self._is_watching(other)]
        return len(accusers) / (len(accusers) + len(content))

    def _is_watching(self, node: str) -> bool:
        witness = self._witnesses.get(node)
        return bool(witness and not witness.is_silent and witness.report.has(self._family) and not witness.report.error)

    def _on_node(self, node: str, *, partly: bool = False) -> Blamed:
        paths = [(loss.peer, loss) for loss in self._losses.get(node, ())]
        paths += [(other, loss) for other in self._lost_by.get(node, ()) if (loss := self._loss(other, node))]
        paths = [(other, loss) for other, loss in paths if loss.in_touch] or paths
        losses = [loss for _, loss in paths]
        if self._size is Size.FULL:
            finding = Finding(Kind.MTU, self._family, node)._replace(**_sizes(losses))
        else:
            kind = Kind.CUT_OFF if losses[0].in_touch else Kind.NEVER_IN_TOUCH
            finding = Finding(kind, self._family, node, partly=partly)
        # One broken pair that has lasted must not make an alarm of a moment's trouble with the others.
        lasting = {other for other, loss in paths if loss.confirmed}
        return Blamed(finding, len(lasting) >= min(2, len({other for other, _ in paths})))

    def _on_pair(self, node: str, loss: Loss) -> Blamed | None:
        back = self._loss(loss.peer, node)
        # Where both ends report it, the first by name speaks for both.
        if {node, loss.peer} & self._blamed or (back and loss.peer < node):
            return None
        losses = [loss, back] if back else [loss]
        pair = Finding(Kind.NEVER_IN_TOUCH, self._family, min(node, loss.peer), max(node, loss.peer))
        if self._size is Size.FULL:
            pair = pair._replace(kind=Kind.MTU, **_sizes(losses))
        elif any(each.in_touch for each in losses):
            broken = {self._broken_way(node, loss.peer), *([self._broken_way(loss.peer, node)] if back else [])}
            pair = Finding(Kind.PAIR, self._family, *min(broken), both_ways=len(broken) > 1)
        return Blamed(pair, any(each.confirmed for each in losses))

    def _broken_way(self, node: str, peer: str) -> tuple[str, str]:
        """The probes of `node` get no answer. If `peer` hears them, it is the answers that are lost."""
        return (peer, node) if (node, self._family) in self._witnesses[peer].report.hears else (node, peer)


def _sizes(losses: Sequence[Loss]) -> dict[str, Any]:
    """What most of the paths say, since a stray loss during one search makes its result too low."""
    counts = collections.Counter((loss.largest, loss.mtu) for loss in losses)
    size, mtu = max(counts, key=lambda sizes: (counts[sizes], sizes))
    return {"size": size, "mtu": mtu}
