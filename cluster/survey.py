"""One look at the cluster at the start of a run: preflight's findings, and what the objects must know."""

import contextlib
import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence

from eyewall.cluster import errors, ownership, preflight
from eyewall.cluster.client import Client, connect, path_of
from eyewall.config import addresses, names
from eyewall.config.changes import consequences, effective, handover, neighbours
from eyewall.config.changes.facts import Facts, ObjectRef, listed
from eyewall.config.changes.preflight import check_cluster
from eyewall.config.changes.snapshot import OFF, OURS, Snapshot
from eyewall.config.changes.verdict import Findings
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import ConfigError, Problem, error, warning


@dataclasses.dataclass(frozen=True)
class Survey:
    """The default is a cluster that was not read, for which the objects are the ones that `render` prints."""

    findings: Findings = dataclasses.field(default_factory=Findings)
    client: Client | None = None
    facts: Facts | None = None
    leaving: handover.Handover = dataclasses.field(default_factory=dict)
    # The API server's URL in each `existing` ConfigMap.
    existing_urls: Mapping[str, str] = dataclasses.field(default_factory=dict)
    toggles_kube_proxy: bool = False

    @property
    def is_adopting(self) -> bool:
        return bool(self.facts and self.facts.marked)


def take(
    kubeconfig: str | None,
    context: str | None,
    config: ClusterSettings,
    declared: Sequence[ObjectRef],
    *,
    is_preview: bool,
) -> Survey:
    new = effective.take(config)
    try:
        client = connect(kubeconfig, context)
        facts = preflight.gather(client, config, declared, handover.candidates(new))
        finished = facts.finished
        if facts.marked:
            from eyewall.cluster.adoption.running import running_snapshot

            finished = running_snapshot(client, config, finished)
    except errors.ClusterError as failure:
        return Survey(_blind(config, str(failure), is_preview))
    except ConfigError as refusal:
        return Survey(Findings(problems=refusal.problems))
    problems = [
        *neighbours.check_ownership(facts, returning=handover.returning(facts)),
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
    toggles = _toggles_kube_proxy(new, facts)
    return Survey(findings, client, facts, handover.leaving(new, facts), _existing_urls(facts), toggles)


def _blind(config: ClusterSettings, reason: str, is_preview: bool) -> Findings:
    problems = [warning("", f"Preflight is skipped: {reason}")]
    if config.apiserver.config_maps == "existing" and not is_preview:
        message = "is existing, and they cannot be read, so every pod that uses them could restart for nothing."
        problems.append(error("apiserver.configMaps", f"{message} Try again when the cluster can be read."))
    return Findings(blind_because=None if is_preview else reason, problems=problems)


def _further_steps(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    if config.cilium_serves_node_health and facts.has_kube_proxy:
        yield consequences.SECOND_RUN
    if facts.marked:
        yield warning(
            "",
            "This update finishes an adoption. The next `pulumi up` turns the provider's upsertExistingObjects off "
            "again, and changes nothing in the cluster.",
        )


def _toggles_kube_proxy(new: Snapshot, facts: Facts) -> bool:
    if new.values["kubeProxy"] == OFF:
        return facts.has_kube_proxy
    before = facts.finished.values.get("kubeProxy") if facts.finished else None
    return (before, new.values["kubeProxy"]) == (OFF, OURS)


def _existing_urls(facts: Facts) -> dict[str, str]:
    urls = {}
    if data := facts.endpoint_config_maps.get(names.IN_CLUSTER):
        host, port = data.get(names.IN_CLUSTER_HOST_KEY, ""), data.get(names.IN_CLUSTER_PORT_KEY, "")
        urls[names.IN_CLUSTER] = f"https://{addresses.join_host_port(host, port)}"
    if text := facts.endpoint_config_maps.get(names.KUBECONFIG_IN_CLUSTER, {}).get(names.KUBECONFIG_KEY):
        server = re.search(r"""server["']?:\s*["']?([^\s"',}]+)""", text)
        urls[names.KUBECONFIG_IN_CLUSTER] = server[1] if server else text
    return urls


def clear_marks(survey: Survey) -> None:
    """End an adoption. An update drops the mark from what it writes, but not from an object that it left alone."""
    if survey.client and survey.facts:
        for ref in survey.facts.marked:
            # A mark that stays only keeps upsert on, and the next run tries again.
            with contextlib.suppress(errors.ClusterError):
                survey.client.patch(path_of(*ref), {"metadata": {"annotations": {ownership.ADOPTION_MARK: None}}})
