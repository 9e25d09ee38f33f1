"""One look at the cluster at the start of a run: preflight's findings, and what the objects must know."""

import contextlib
import dataclasses
from collections.abc import Iterator

from eyewall.changes import consequences, handover, neighbours
from eyewall.changes.facts import Facts, listed
from eyewall.changes.outline import SERVICE_PROXY, Inventory
from eyewall.changes.preflight import check_cluster
from eyewall.changes.snapshot import OFF, OURS
from eyewall.changes.verdict import Findings
from eyewall.cluster import errors, fact_finding, ownership
from eyewall.cluster.client import Client, connect, path_of
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import ConfigError, Problem, error, warning


@dataclasses.dataclass(frozen=True)
class Survey:
    """The default is a cluster that was not read, for which the objects are the ones that `render` prints."""

    findings: Findings = dataclasses.field(default_factory=Findings)
    client: Client | None = None
    facts: Facts | None = None
    leaving: handover.Handover = dataclasses.field(default_factory=dict)
    toggles_kube_proxy: bool = False

    @property
    def is_adopting(self) -> bool:
        return bool(self.facts and self.facts.marked)


def survey_cluster(
    kubeconfig: str | None, context: str | None, config: ClusterSettings, inventory: Inventory, *, is_preview: bool
) -> Survey:
    try:
        client = connect(kubeconfig, context)
        facts = fact_finding.gather(client, config, inventory)
        finished = facts.finished
        if facts.marked:
            from eyewall.cluster.adoption.reads import running_snapshot

            finished = running_snapshot(client, config, finished)
    except errors.ClusterError as failure:
        return Survey(_unreadable(config, str(failure), is_preview))
    except ConfigError as refusal:
        return Survey(Findings(problems=refusal.problems))
    problems = [
        *neighbours.check_ownership(inventory, facts),
        *neighbours.check_addons(config, facts),
        *check_cluster(config, facts),
        *_further_steps(config, facts),
    ]
    findings = Findings(
        cluster_id=facts.cluster_id,
        finished=finished.to_json() if finished else None,
        held_objects=listed([str(ref) for ref, owner in facts.objects.items() if owner.is_managed]),
        is_empty=not facts.objects and not any(each.owner.ours for each in facts.daemonsets),
        blocks_in_use=facts.blocks_in_use,
        cilium_versions=facts.cilium_versions,
        problems=problems,
        refusals=list(neighbours.other_cnis(config, facts)),
    )
    return Survey(findings, client, facts, handover.leaving(inventory, facts), _toggles_kube_proxy(inventory, facts))


def _unreadable(config: ClusterSettings, reason: str, is_preview: bool) -> Findings:
    problems = [warning("", f"Preflight is skipped: {reason}")]
    if config.apiserver.config_maps == "existing" and not is_preview:
        message = "is existing, and they cannot be read, so every pod that uses them could restart for nothing."
        problems.append(error("apiserver.configMaps", f"{message} Try again when the cluster can be read."))
    if config.stages_updates and config.rollout.verify == "required" and not is_preview:
        message = "is required, and no update can be proven on a cluster that cannot be read. Try again when it can."
        problems.append(error("rollout.verify", message))
    elif config.stages_updates and not is_preview:
        problems.append(
            warning("rollout.verify", "cannot probe without preflight, so any update is a plain rolling one.")
        )
    return Findings(unreadable_because=None if is_preview else reason, problems=problems)


def _further_steps(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    if config.cilium_serves_node_health and facts.has_kube_proxy:
        yield consequences.SECOND_RUN
    if facts.marked:
        yield warning(
            "",
            "This update finishes an adoption. The next `pulumi up` turns the provider's upsertExistingObjects off "
            "again, and changes nothing in the cluster.",
        )


def _toggles_kube_proxy(inventory: Inventory, facts: Facts) -> bool:
    proxy = next(part for part in inventory.parts if part.provides == SERVICE_PROXY)
    if proxy.runner == OFF:
        return facts.has_kube_proxy
    before = facts.finished.values.get(proxy.key) if facts.finished else None
    return (before, proxy.runner) == (OFF, OURS)


def clear_marks(survey: Survey) -> None:
    """End an adoption. An update drops the mark from what it writes, but not from an object that it left alone."""
    if survey.client and survey.facts:
        for ref in survey.facts.marked:
            # A failure is harmless: the mark only keeps upsert on, and the next run tries again.
            with contextlib.suppress(errors.ClusterError):
                survey.client.patch(path_of(*ref), {"metadata": {"annotations": {ownership.ADOPTION_MARK: None}}})
