"""One run's verdict: what the stack remembers, what preflight found and the new settings, taken together."""

import dataclasses
import json
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Self

from eyewall.changes import naming
from eyewall.changes.guarded import Refusal
from eyewall.changes.outline import Outline
from eyewall.changes.rules import Unfinished, judge
from eyewall.changes.snapshot import EXTERNAL, OFF, OURS, Snapshot
from eyewall.config.allowances import CLUSTER
from eyewall.config.problems import Problem, error, errors_in


class Run(NamedTuple):
    """What the guard keeps of a run that it let start."""

    settings: Snapshot
    # False while a stack only holds control plane assets.
    names_a_cluster: bool = True
    cluster_id: str | None = None


@dataclasses.dataclass(frozen=True)
class Findings:
    """What preflight found. It travels from the program to the guard's process as JSON."""

    # Why the cluster could not be read, in a run that is about to write to it.
    unreadable_because: str | None = None
    cluster_id: str | None = None
    # The settings of the last rollout that finished, as a snapshot's JSON.
    finished: str | None = None
    # The declared objects that a stack, this one or another, has already created. It is text for a message.
    held_objects: str = ""
    # Where the cluster is claimed: the refusal for any stack but its owner.
    if_not_the_owner: str = ""
    owner_has_another_name: bool = False
    # Whether the cluster holds none of our objects.
    is_empty: bool = False
    blocks_in_use: Sequence[str] = ()
    cilium_versions: Sequence[str] = ()
    problems: Sequence[Problem] = ()
    refusals: Sequence[Refusal] = ()

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields["problems"] = [Problem(*problem) for problem in fields["problems"]]
        fields["refusals"] = [Refusal(*refusal) for refusal in fields["refusals"]]
        return cls(**fields)


def decide(
    last: Run | None, new: Run, parts: Sequence[Outline], allow_changes: Collection[str], findings: Findings
) -> list[Problem]:
    attempted = last.settings if last else Snapshot({})
    refusals = list(findings.refusals)
    if last and last.cluster_id and findings.cluster_id not in (None, last.cluster_id):
        moved = Refusal(
            CLUSTER,
            str(findings.cluster_id),
            f"changes from {last.cluster_id} to {findings.cluster_id} (the UID of kube-system).",
            "This stack was installed on another cluster, and its updates and deletions would land on this one.",
            "Correct kubernetes:context or kubernetes:kubeconfig. For a rebuilt cluster, run `pulumi up --refresh`.",
        )
        alone = judge(Snapshot({}), new.settings, parts, allow_changes, also=[moved])
        # Report only this, since everything else that preflight found is about the wrong cluster.
        if refused := [problem for problem in alone if problem.severity == "error"]:
            return refused
        refusals.append(moved)

    if findings.if_not_the_owner and not (last and last.names_a_cluster):
        # Anything else would compare this stack's settings with the other's.
        return [error("", findings.if_not_the_owner)]

    if findings.unreadable_because:
        refusals += _routes_turned_off_unseen(attempted, new.settings)

    unfinished = None
    if findings.finished:
        old = Snapshot.from_json(findings.finished)
        unfinished = Unfinished(attempted, findings.blocks_in_use, findings.cilium_versions)
    elif findings.is_empty:
        # The cluster holds nothing of ours, so only the keys, which live in the stack, can be harmed by a change.
        old = attempted.only(name for name in attempted.values if name.startswith("bootstrap."))
    else:
        old = attempted
    # Under another naming, preflight has looked for the wrong objects.
    is_renamed = any(naming.changes(old, new.settings))
    problems = [
        *_against_the_last_run(last, new, parts, findings),
        *(() if is_renamed else findings.problems),
        *judge(old, new.settings, parts, allow_changes, unfinished=unfinished, also=refusals),
    ]
    # Only after the guard can a renamed stack be told from one that lost the cluster to another.
    if findings.owner_has_another_name and errors_in(problems):
        problems.insert(0, error("", f"{findings.if_not_the_owner} Ignore this if you have just renamed this one."))
    return problems


def _routes_turned_off_unseen(old: Snapshot, new: Snapshot) -> Iterator[Refusal]:
    """Only preflight can tell whether a Gateway or an Ingress is in use."""
    for setting in ("cilium.gatewayApi.enable", "cilium.ingress.enable"):
        if old.unless_default(setting) and not new.unless_default(setting):
            change = "changes from true to false, and preflight cannot see whether anything uses it."
            yield Refusal(setting, "false", change, "That would stop answering.", "Try again when it can.")


def _against_the_last_run(
    last: Run | None, new: Run, parts: Sequence[Outline], findings: Findings
) -> Iterator[Problem]:
    if last is None or not last.names_a_cluster:
        if findings.held_objects:
            yield error(
                "",
                f"Eyewall already manages {findings.held_objects} here, but not from this stack. Two stacks would undo "
                "and delete each other's work. Use that stack or, if its state is lost, run `eyewall adopt FILE`.",
            )
    elif not new.names_a_cluster:
        yield error(
            "kubernetes:context",
            "is no longer set, nor is kubernetes:kubeconfig, so the network would be deleted. Name the cluster.",
        )
    elif findings.unreadable_because:
        before, after = last.settings.values, new.settings.values
        for part in parts:
            step = (before.get(part.key), after.get(part.key))
            if step == (OURS, EXTERNAL) or (part.serves_services and step == (OURS, OFF)):
                yield error(
                    part.key,
                    f"changes from {step[0]} to {step[1]}, which is safe only in step with what runs, and preflight "
                    f"failed: {findings.unreadable_because} Try again when the cluster can be read.",
                )
