"""The changes that a run with `--target` or `--exclude` skips. They can wait, unless it makes their other half."""

from collections.abc import Mapping

from eyewall.changes.adoption.existing import dig
from eyewall.changes.effects.kinds import ENVOY
from eyewall.changes.facts import Json, ObjectRef, listed
from eyewall.cluster.survey import Survey
from eyewall.components.updates.final import FinalObject
from eyewall.components.updates.outputs import is_older, state_of
from eyewall.config import ClusterConfig

_WHOLE_RUN = "Run `pulumi up` without --target or --exclude."


def summary(refs: list[ObjectRef]) -> str:
    return f"This run leaves out changes to {listed(sorted(map(str, refs)))}. {_WHOLE_RUN}"


async def harm(found: FinalObject, config: ClusterConfig, survey: Survey, urns: Mapping[ObjectRef, str]) -> str | None:
    """Why the run cannot go on without this object. `urns` has those whose step is done."""
    ref, facts = found.ref, survey.facts
    if not (facts and facts.finished and ref.is_workload and found.part.carries_traffic):
        return None
    # Pulumi deletes last, and only in a run that has not failed.
    if survey.toggles_kube_proxy or facts.finished.values.get("networking", config.networking) != config.networking:
        return f"This run leaves out {ref}, which must change in step with another add-on. {_WHOLE_RUN}"
    if (ENVOY in facts.finished.workloads) != config.runs_envoy_daemon_set and found.part.companion:
        return f"This run leaves out {ref}, while Envoy passes to or from the agents' pods. {_WHOLE_RUN}"

    from eyewall.cluster.rollout.workloads import config_maps_in

    read = config_maps_in(dig(facts.live.get(ref), "spec", "template"))
    for other, urn in list(urns.items()):
        if other.kind == "ConfigMap" and other.name in read and await _is_written(urn, facts.live.get(other, {})):
            return (
                f"This run changes {other} and leaves out {ref}, whose pods would take the change unproven, whenever "
                f"they next start. {_WHOLE_RUN}"
            )
    return None


async def _is_written(urn: str, before: Json) -> bool:
    state = await state_of(urn)
    return not is_older(state, before) and state.get("data") not in (None, before.get("data"))
