"""The revisions of the Helm release that installed the agents, and what about them stops a takeover."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from eyewall.changes.adoption.release import Release
from eyewall.changes.adoption.revisions import Revision
from eyewall.changes.facts import Json, ObjectRef, listed
from eyewall.config import constants
from eyewall.config.names import UPSTREAM
from eyewall.config.problems import Problem, error, warning

_WORKLOADS = ("CronJob", "DaemonSet", "Deployment", "StatefulSet")
_OF_CILIUM = (UPSTREAM.cilium.daemon_set, UPSTREAM.cilium.operator, UPSTREAM.envoy.name, UPSTREAM.hubble.relay)


class History(NamedTuple):
    release: Release
    """The revision that was last deployed, or else the newest."""
    objects: Sequence[Json]
    """Those of that revision and of any later one, which may have got halfway."""
    with_helm: Sequence[Revision]
    """Oldest first, as are the saved ones."""
    saved: Sequence[Revision]
    outdated: Sequence[Revision] = ()
    """Saved from an earlier release of the same name."""

    @property
    def has_the_agents(self) -> bool:
        """A parent chart can drop Cilium and leave its objects, marks and all."""
        return any(ObjectRef.of(each)[1::2] == ("DaemonSet", UPSTREAM.cilium.daemon_set) for each in self.objects)


def check(history: History, declared: Collection[ObjectRef]) -> Iterator[Problem]:
    if not history.with_helm:
        return
    release, newest = history.release, history.with_helm[-1]
    where = f"{release.name} -n {release.namespace}"
    if release.namespace != constants.NAMESPACE and history.has_the_agents:
        yield error(
            "networking",
            f"is cilium, and {release} is outside {constants.NAMESPACE}, although its objects are inside. Only a "
            f"release in {constants.NAMESPACE} is taken over. To leave it as it is, set networking to none. To go on "
            f"with no way back to Helm, delete its records: `kubectl delete {newest.ref.kind.lower()} -n "
            f"{newest.ref.namespace} -l owner=helm,name={release.name}`.",
        )
    elif newest.status.startswith("pending") or newest.status == "uninstalling":
        yield error(
            "",
            f"Helm is at work on {release}: revision {newest.number} is {newest.status}. Wait for it. If that Helm was "
            f"killed, delete its record with `kubectl delete {newest.ref.kind.lower()} {newest.ref.name} -n "
            f"{newest.ref.namespace}`, and run this again.",
        )
    elif not history.has_the_agents:
        yield warning("", f"{release} no longer has Cilium, and stays. Do not roll it back to a revision that had.")
    elif newest.status == "failed":
        yield warning(
            "",
            f"Revision {newest.number} of {release} failed, so what runs may be a mix of revisions. It is taken as it "
            f"runs. To settle it first, run `helm rollback {where}`.",
        )
    ours = {*_OF_CILIUM, *(ref.name for ref in declared if ref.is_workload)}
    others = [ref for ref in map(ObjectRef.of, history.objects) if ref.kind in _WORKLOADS and ref.name not in ours]
    if release.parent_chart and history.has_the_agents and others:
        yield error(
            "",
            f"{release} is of the chart {release.parent_chart}, which also runs "
            f"{listed(list(dict.fromkeys(map(str, others))))}. Taking the release away would leave that without an "
            "owner. Take Cilium out of it first: annotate each of Cilium's objects in the cluster with "
            "helm.sh/resource-policy=keep, then upgrade the release without that dependency.",
        )
