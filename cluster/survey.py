"""One look at the cluster at the start of a run: preflight's findings, and what the objects must know."""

import concurrent.futures
import contextlib
import dataclasses
from collections.abc import Iterator

from eyewall.changes import consequences, coverage, handover, neighbours, route_preflight
from eyewall.changes.claim import StackName
from eyewall.changes.claim import refusal as refusal_for
from eyewall.changes.facts import Facts, listed
from eyewall.changes.outline import SERVICE_PROXY, Inventory
from eyewall.changes.preflight import check_cluster
from eyewall.changes.snapshot import OFF, OURS, Snapshot
from eyewall.changes.verdict import Findings
from eyewall.cluster import claims, errors, fact_finding, ownership
from eyewall.cluster.client import Client, connect, path_of
from eyewall.cluster.standing import Standing, standing_of
from eyewall.config import constants
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import ConfigError, Problem, error, warning

AFTER_AN_UPSERT = (
    "The next `pulumi up` turns the provider's upsertExistingObjects off again, and changes nothing in the cluster."
)


@dataclasses.dataclass(frozen=True)
class Survey:
    """The default is a cluster that was not read, for which the objects are the ones that `render` prints."""

    findings: Findings = dataclasses.field(default_factory=Findings)
    client: Client | None = None
    facts: Facts | None = None
    leaving: handover.Handover = dataclasses.field(default_factory=dict)
    toggles_kube_proxy: bool = False
    standing: Standing = dataclasses.field(default_factory=Standing)
    # Why our own client could not tell which cluster this is.
    failure: errors.ClusterError | None = None

    @property
    def is_adopting(self) -> bool:
        return bool(self.facts and self.facts.marked)


def survey_cluster(
    kubeconfig: str | None,
    context: str | None,
    config: ClusterSettings,
    inventory: Inventory,
    stack: StackName,
    *,
    is_preview: bool,
) -> Survey:
    """With neither a kubeconfig nor a context, it reads the cluster that kubectl points at."""
    try:
        client = connect(kubeconfig, context, ambient=True)
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            claim = pool.submit(claims.read, client)
            facts = fact_finding.gather(client, config, inventory)
        standing = standing_of(claim.result, facts)
    except errors.ClusterError as failure:
        return Survey(unread(config, str(failure), is_preview=is_preview), failure=failure)
    except ConfigError as refusal:
        return Survey(Findings(problems=refusal.problems))
    finished, unjudged = facts.finished, []
    try:
        finished = _what_ran(client, config, facts)
    except errors.ClusterError as failure:
        report = warning if is_preview else error
        unjudged.append(report("", f"The adopted install cannot be judged: {failure} Try again."))
    problems = [
        *unjudged,
        *neighbours.check_ownership(inventory, facts),
        *neighbours.check_addons(config, facts),
        *check_cluster(config, facts),
        *_further_steps(config, facts),
    ]
    findings = Findings(
        cluster_id=facts.cluster_id,
        finished=finished.to_json() if finished else None,
        held_objects=listed([str(ref) for ref, owner in facts.objects.items() if owner.is_managed]),
        if_not_the_owner=refusal_for(standing.claim.owner, stack) if standing.claim else "",
        owner_has_another_name=bool(standing.claim and standing.claim.owner != stack),
        is_empty=not facts.objects and not any(each.owner.ours for each in facts.daemonsets),
        blocks_in_use=facts.blocks_in_use,
        cilium_versions=facts.cilium_versions,
        problems=problems,
        refusals=[
            *neighbours.other_cnis(config, facts),
            *coverage.refusals(config, facts),
            *route_preflight.refusals(config, facts),
        ],
    )
    leaving = handover.leaving(inventory, facts)
    return Survey(findings, client, facts, leaving, _toggles_kube_proxy(inventory, facts), standing)


def _what_ran(client: Client, config: ClusterSettings, facts: Facts) -> Snapshot | None:
    """Halfway through a takeover, the live ConfigMaps hold settings that most pods have never had."""
    if facts.unfinished and not facts.finished:
        from eyewall.cluster.rollout import record

        checkpoint = record.checkpoint_in(client.find(path_of(*record.RECORD)) or {})
        if checkpoint and checkpoint.running:
            return Snapshot.from_json(checkpoint.running)
    if facts.marked:
        from eyewall.cluster.adoption.reads import running_snapshot

        return running_snapshot(client, config, facts.finished)
    return facts.finished


def unread(config: ClusterSettings, reason: str, *, is_preview: bool, cluster_id: str | None = None) -> Findings:
    """For a cluster that our client cannot read. `cluster_id` is its UID as Pulumi's provider sees it."""
    if not (cluster_id or is_preview):
        message = (
            f"This run cannot tell which cluster it reaches, so it writes nothing: {reason} Check "
            f"kubernetes:kubeconfig, kubernetes:context and the right to get the namespace {constants.NAMESPACE}, "
            "then try again."
        )
        problems = [error("", message)]
    else:
        problems = [warning("", f"Preflight is skipped: {reason}")]
    if config.apiserver.config_maps == "existing" and not is_preview:
        message = "is existing, and they cannot be read, so every pod that uses them could restart for nothing."
        problems.append(error("apiserver.configMaps", f"{message} Try again when the cluster can be read."))
    if config.stages_updates and config.rollout.verify == "required" and not is_preview:
        message = "is required, and no update can be proven on a cluster that cannot be read. Try again when it can."
        problems.append(error("rollout.verify", message))
    elif config.stages_updates and cluster_id and not is_preview:
        problems.append(
            warning("rollout.verify", "cannot probe without preflight, so any update is a plain rolling one.")
        )
    return Findings(unreadable_because=None if is_preview else reason, cluster_id=cluster_id, problems=problems)


def _further_steps(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    if config.cilium_serves_node_health and facts.has_kube_proxy:
        yield consequences.SECOND_RUN
    if facts.marked:
        yield warning("", f"This update finishes an adoption. {AFTER_AN_UPSERT}")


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
