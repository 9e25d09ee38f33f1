"""The guard's judgement, the same for `pulumi preview`, `pulumi up`, `eyewall diff` and `eyewall adopt`."""

import ipaddress
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from eyewall.config.changes import allowances, guarded
from eyewall.config.changes.consequences import consequences
from eyewall.config.changes.guarded import CILIUM_VERSION, Refusal
from eyewall.config.changes.snapshot import OFF, OURS, Snapshot, split
from eyewall.config.problems import Problem, error


class Unfinished(NamedTuple):
    """What may run beside the last rollout that finished."""

    attempted: Snapshot = Snapshot({})
    # The nodes' blocks of pod addresses. None: unknown, so any range may be in use.
    blocks_in_use: Sequence[str] | None = None
    cilium_versions: Sequence[str] = ()


def judge(
    old: Snapshot,
    new: Snapshot,
    allow_changes: Collection[str] = (),
    *,
    unfinished: Unfinished | None = None,
    also: Iterable[Refusal] = (),
) -> list[Problem]:
    """Return what forbids going from `old` to `new`, and what to expect of it. `also` adds preflight's refusals."""
    refusals = [*guarded.refusals(old, new), *also]
    for refusal in _against_unfinished(old, new, unfinished) if unfinished else ():
        if all(known.setting != refusal.setting for known in refusals):
            refusals.append(refusal._replace(change=f"{refusal.change} A rollout that did not finish left the former."))
    return [*_protected(old, new), *allowances.settle(refusals, allow_changes, new), *consequences(old, new)]


def _against_unfinished(finished: Snapshot, new: Snapshot, unfinished: Unfinished) -> Iterator[Refusal]:
    """Some nodes may run what was attempted, so a third value must be safe from there too. Going back always is."""
    attempted = unfinished.attempted
    moving_on = {name for name, value in new.values.items() if value != finished.values.get(name)} - {"podCidr"}
    yield from guarded.refusals(attempted.only(moving_on & attempted.values.keys()), new)
    if CILIUM_VERSION in moving_on:
        for version in unfinished.cilium_versions:
            yield from guarded.refusals(Snapshot({CILIUM_VERSION: version}), new)
    if "podCidr" in attempted.values and "podCidr" in new.values:
        going = set(split(attempted.values["podCidr"])) - set(split(new.values["podCidr"]))
        if any(_is_in_use(cidr, new, unfinished.blocks_in_use) for cidr in going):
            yield from guarded.refusals(attempted.only(["podCidr"]), new)


def _is_in_use(cidr: str, new: Snapshot, blocks: Sequence[str] | None) -> bool:
    """Whether a node has a block from `cidr` that no remaining range holds."""
    if blocks is None:
        return True
    kept = [ipaddress.ip_network(each) for each in split(new.values["podCidr"])]
    starts = (ipaddress.ip_network(block, strict=False).network_address for block in blocks)
    return any(start in ipaddress.ip_network(cidr) and not any(start in each for each in kept) for start in starts)


def _protected(old: Snapshot, new: Snapshot) -> Iterator[Problem]:
    """Pulumi would refuse these deletions too, but without a preview only after it made every other change."""
    level = old.values.get("protect", "none")
    removed = []
    cni = old.values.get("networking", "none")
    if level != "none" and cni not in ("none", new.values.get("networking", cni)):
        removed.append(("networking", cni, "none"))
    for addon in ("kubeProxy", "coredns"):
        if level == "all" and (old.values.get(addon), new.values.get(addon)) == (OURS, OFF):
            removed.append((f"{addon}.enable", addon, "cni"))
    for setting, what, lower in removed:
        yield error(
            setting,
            f"removes {what}, which `protect: {level}` keeps Pulumi from deleting. Run `pulumi up` with only "
            f"`protect: {lower}` changed, then make this change.",
        )
