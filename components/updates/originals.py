"""Holds back the ConfigMaps that another installer's pods watch.

kubeadm's CoreDNS reloads its Corefile, and its kube-proxy exits when its file changes. An undo brings those pods back,
so such a ConfigMap waits for every staged rollout of the run, and then for the last pod that mounts it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi

from eyewall.changes.facts import ObjectRef, listed
from eyewall.cluster import errors
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.survey import Survey
from eyewall.components.declared import Declared
from eyewall.components.part import Part
from eyewall.components.updates import background
from eyewall.components.updates.steps import Steps


class Originals:
    def __init__(self) -> None:
        self._staged: dict[ObjectRef, pulumi.CustomResource] = {}

    def follow(self, part: Part, each: Declared, resource: pulumi.CustomResource) -> None:
        if part.carries_traffic and each.ref.is_workload:
            self._staged[each.ref] = resource

    def options_for(self, each: Declared, steps: Steps, timeout: float) -> pulumi.ResourceOptions:
        if not each.is_written_last:
            return pulumi.ResourceOptions()
        (workload,) = (need.ref for need in each.after if need.ref.is_workload)

        async def once_unwatched(known: Sequence[Any]) -> list[pulumi.Resource]:
            # By now the parts that come later in the plan are declared too.
            staged = await pulumi.Output.from_input(steps.after(self._staged.values())).future()
            # With --target, a run can leave the workload out. Pulumi then writes nothing that depends on it.
            if not pulumi.runtime.is_dry_run() and await self._staged[workload].id.future():
                await _wait(known[0], each.ref, known[1], workload, timeout)
            return list(staged or ())

        known = pulumi.Output.all(steps.survey_so_far, each.args.data, steps.after([self._staged[workload]]))
        return pulumi.ResourceOptions(depends_on=known.apply(once_unwatched))


async def _wait(survey: Survey, ref: ObjectRef, data: Mapping[str, str], workload: ObjectRef, timeout: float) -> None:
    if not (survey.client and survey.facts):
        return
    # A preview has no use for the rollout's code.
    from eyewall.cluster.watchers import wait_until_unwatched

    api, skipped = PatientClient(survey.client, timeout), [node.name for node in survey.facts.unreachable_nodes]
    left: list[str] = []
    try:
        await background.run(lambda: left.extend(wait_until_unwatched(api, ref, data, workload, skipped, timeout)))
    except errors.ClusterError as failure:
        raise pulumi.RunError(
            f"{ref} is left as it was, since a change would restart or reload the old pods all at once: "
            f"{str(failure).rstrip('.')}. Once they are gone, run `pulumi up` again."
        ) from None
    if left:
        pulumi.log.warn(
            f"{ref} changes while its old pods remain on the unreachable {listed(left, 10)}. When such a node returns, "
            "its pod may restart or reload once before it is replaced."
        )
