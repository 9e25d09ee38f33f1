"""The guard's judgement, the same for `pulumi preview`, `pulumi up`, `eyewall diff` and `eyewall adopt`."""

import ipaddress
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from eyewall.changes import guarded, naming
from eyewall.changes.consequences import consequences
from eyewall.changes.guarded import Refusal
from eyewall.changes.outline import POD_NETWORK, Outline
from eyewall.changes.snapshot import OFF, OURS, Snapshot, split
from eyewall.config import allowances
from eyewall.config.allowances import CILIUM_VERSION
from eyewall.config.problems import Problem, error, show, warning
from eyewall.config.spans import SpanIndex


class Unfinished(NamedTuple):
    """What may run beside the last rollout that finished."""

    attempted: Snapshot = Snapshot({})
    # The nodes' blocks of pod addresses. None: unknown, so any range may be in use.
    blocks_in_use: Sequence[str] | None = None
    cilium_versions: Sequence[str] = ()


def judge(
    old: Snapshot,
    new: Snapshot,
    parts: Sequence[Outline],
    allow_changes: Collection[str] = (),
    *,
    unfinished: Unfinished | None = None,
    also: Iterable[Refusal] = (),
) -> list[Problem]:
    """Return what forbids going from `old` to `new`, and what to expect of it. `also` adds preflight's refusals."""
    if renamed := list(naming.changes(old, new)):
        # Many names and keys follow from a naming, and their changes would bury the cause.
        return renamed
    refusals = [*guarded.refusals(old, new), *also]
    for refusal in _against_unfinished(old, new, unfinished) if unfinished else ():
        if all(known.setting != refusal.setting for known in refusals):
            refusals.append(refusal._replace(change=f"{refusal.change} A rollout that did not finish left the former."))
    return [
        *_protected(old, new, parts),
        *apply_allowances(refusals, allow_changes, new),
        *consequences(old, new, parts),
    ]


def apply_allowances(refusals: Iterable[Refusal], entries: Collection[str], new: Snapshot) -> Iterator[Problem]:
    """Turn each refusal into an error or, where it is allowed, a warning. Then name the entries left over."""
    used: set[str] = set()
    for setting, value, change, harm, safe_way in refusals:
        origin = new.origins.get(setting, "")
        spellings = (setting, origin) if origin.startswith("images.") else (setting,)
        allowing = {entry for entry in entries for name in spellings if allowances.allows([entry], name, value)}
        used |= allowing
        if allowing:
            yield warning(setting, f"{change} allowChanges lets it through. {harm}")
        else:
            yield error(setting, f"{change} {harm} {safe_way} {allowances.how_to_allow(setting, value)}")
    judged_elsewhere = [*allowances.KEY_NAMES, allowances.PROBE, allowances.HUBBLE_CA]
    if new.values.get("bootstrap.enable") == "true":
        # Turning the assets off takes two runs, and the first has the entry but no change yet.
        judged_elsewhere.append("bootstrap.enable")
    for step in allowances.waived_steps(entries):
        yield warning("allowChanges", f"lets an update break the step {step}. Remove the entry after this update.")
    for entry in entries:
        if entry not in used and not any(allowances.is_about(entry, name) for name in judged_elsewhere):
            yield warning(
                "allowChanges",
                f"{show(entry)} is not needed for this update, and could let a mistake through. Remove it.",
            )


def _against_unfinished(finished: Snapshot, new: Snapshot, unfinished: Unfinished) -> Iterator[Refusal]:
    """Some nodes may already run the failed attempt, so a new value must be safe for them too.

    Going back to the value of the last finished rollout is always allowed.
    """
    attempted = unfinished.attempted
    moving_on = {name for name, value in new.values.items() if value != finished.values.get(name)} - {"podCidr"}
    yield from guarded.refusals(attempted.only(moving_on & attempted.values.keys()), new)
    if CILIUM_VERSION in moving_on:
        for version in unfinished.cilium_versions:
            yield from guarded.refusals(Snapshot({CILIUM_VERSION: version}), new)
    if "podCidr" in attempted.values and "podCidr" in new.values:
        going = set(split(attempted.values["podCidr"])) - set(split(new.values["podCidr"]))
        if going and _is_in_use(going, split(new.values["podCidr"]), unfinished.blocks_in_use):
            yield from guarded.refusals(attempted.only(["podCidr"]), new)


def _is_in_use(going: Iterable[str], kept: Iterable[str], blocks: Sequence[str] | None) -> bool:
    """Whether a node has a block from a range that is going, and that no remaining range holds."""
    if blocks is None:
        return True
    lost, remaining = (SpanIndex.of_ranges(map(ipaddress.ip_network, ranges)) for ranges in (going, kept))
    starts = (ipaddress.ip_network(block, strict=False).network_address for block in blocks)
    return any(lost.holding(start) and not remaining.holding(start) for start in starts)


def _protected(old: Snapshot, new: Snapshot, parts: Sequence[Outline]) -> Iterator[Problem]:
    """Pulumi refuses these deletions too. But without a preview, it first makes every other change of the run."""
    level = old.values.get("protect", "none")
    for part in parts:
        if part.provides == POD_NETWORK:
            setting, is_removed = "networking", old.values.get("networking") == part.key != new.values.get("networking")
        else:
            setting, is_removed = (
                f"{part.key}.enable",
                (old.values.get(part.key), new.values.get(part.key)) == (OURS, OFF),
            )
        if is_removed and part.is_protected_at(level):
            lower = "none" if part.protected_from == "cni" else "cni"
            yield error(
                setting,
                f"removes {part.key}, which `protect: {level}` keeps Pulumi from deleting. Run `pulumi up` with only "
                f"`protect: {lower}` changed, then make this change.",
            )


def against_going_back(finished: Snapshot, unfinished: Unfinished) -> list[Refusal]:
    """What the guard would say to the settings of the last finished rollout."""
    return list(_against_unfinished(finished, finished, unfinished))
