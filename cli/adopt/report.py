"""What `eyewall adopt` shows before it asks."""

import textwrap
from collections.abc import Collection, Iterator

from eyewall.changes.adoption import addons
from eyewall.changes.adoption.differences import differences
from eyewall.changes.adoption.digest import digest
from eyewall.changes.adoption.existing import dig
from eyewall.changes.adoption.leftovers import Leftover
from eyewall.changes.adoption.managers import former_managers
from eyewall.changes.adoption.revisions import SAVED_LABEL
from eyewall.changes.facts import ObjectRef
from eyewall.cluster import claims, ownership
from eyewall.cluster.adoption.chart import Chart
from eyewall.cluster.adoption.comparison import Comparison, Update
from eyewall.config import constants
from eyewall.config.model import ClusterSettings


def changes(
    found: Comparison, config: ClusterSettings, kept_secrets: Collection[str], *, in_full: bool
) -> Iterator[str]:
    if not found.updates:
        return
    if found.settings is not None:
        yield f"\nEffective settings of Cilium's agent and operator{'' if found.settings else ': no difference'}"
        yield from (f"  ~ {each}" for each in found.settings)
    is_brief = bool(found.chart) and not in_full
    yield "\nWhat `pulumi up` will add (+), remove (-) and change (~)" + ("; --full has it all:" if is_brief else ":")
    same = []
    for update in found.updates:
        name, lines = str(update.existing), _lines(update, config, kept_secrets, is_brief=is_brief)
        if name in addons.originals(config) and not in_full and not ownership.is_ours(update.existing.live):
            lines = lines and ["~ data: rewritten last, once no old pod reads it. Warnings name what differs."]
        if lines:
            yield f"\n{name}"
            yield from (f"  {line}" for line in lines)
        elif is_brief:
            same.append(name)
        else:
            yield f"\n{name}: no difference"
    yield from _paragraph("No difference", same)
    new = [f"{wanted['kind']} {wanted['metadata']['name']}" for wanted in found.missing]
    if is_brief:
        yield from _paragraph("New objects", new)
    elif new:
        yield from ("\nNew objects", *(f"  + {name}" for name in new))
    if found.chart and found.chart.leftovers:
        yield "\nLeft without an owner"
        yield from (f"  {each.ref}: {each.advice}." for each in sorted(found.chart.leftovers, key=_by_name))


def _lines(update: Update, config: ClusterSettings, kept_secrets: Collection[str], *, is_brief: bool) -> list[str]:
    existing = update.existing
    if existing.kind == "Secret":
        is_kept = existing.name in kept_secrets
        return ["= data: kept as it is" if is_kept else "~ data: replaced by the stack's own, and not shown"]
    if is_brief:
        holds_settings = str(existing) == f"ConfigMap {config.names.cilium.config_map}"
        return list(digest(update.before, update.after, holds_settings=holds_settings))
    return list(differences(update.before, update.after))


def _by_name(leftover: Leftover) -> str:
    return str(leftover.ref)


def _paragraph(title: str, names: list[str]) -> Iterator[str]:
    if names:
        yield f"\n{title}"
        # A kind stays on one line with its name.
        lines = textwrap.wrap(", ".join(name.replace(" ", "/") for name in names), 116, break_on_hyphens=False)
        yield from (f"  {line}" for line in lines)


def summary(found: Comparison, config: ClusterSettings, claim: claims.Found | None) -> Iterator[str]:
    yield f"Adoption changes the metadata of {len(found.existing)} objects, and restarts nothing."
    if found.chart:
        yield from _of_helm(found.chart)
    restarting = [
        str(each.existing)
        for each in found.updates
        if ObjectRef.of(each.existing.wanted).is_workload
        if dig(each.before, "spec", "template") != dig(each.after, "spec", "template")
    ]
    if restarting:
        yield f"`pulumi up` will then roll the pods of {', '.join(restarting)}."
    foreign = [each for each in found.existing if not ownership.is_ours(each.live)]
    managers = {manager for each in foreign for manager in former_managers(each)}
    if others := sorted(managers - ({"helm"} if found.chart and found.chart.history else set())):
        yield f"Their fields now belong to {', '.join(others)}. Stop whatever applies them."
    if any(mark in manager.lower() for manager in managers for mark in ("hashicorp", "terraform", "tofu")):
        yield "First run `terraform state rm` on them, or Terraform will revert or delete them."
    if claim and claim.claim and not claim.claim.is_released:
        yield (
            f"They belong to {claim.claim.owner}, and pass to the stack that runs `pulumi up` next. If the old stack "
            "still exists, its `pulumi destroy` would still delete them."
        )
    elif any(ownership.is_ours(each.live) and not ownership.is_marked(each.live) for each in found.existing):
        yield "Some are Eyewall's already. If another stack holds them, its `pulumi destroy` would still delete them."
    yield from addons.upgrade_steps(found.running, config)


def _of_helm(chart: Chart) -> Iterator[str]:
    if not (chart.history and chart.history.with_helm):
        return
    release = chart.history.release
    yield (
        f"Helm lets go of {release.namespace}/{release.name} ({release.parent_chart or release.chart}, revision "
        f"{release.revision}). Its records are saved first, in Secrets of {constants.NAMESPACE} with the label "
        f"{SAVED_LABEL}. `--back-to-helm` restores them."
    )
    yield "Remove the release from any script, Helmfile, Terraform or Pulumi program that would install it again."
