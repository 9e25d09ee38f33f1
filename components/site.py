"""The cluster as one run finds it, shared by every component under one `ClusterNetwork`."""

import asyncio
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import pulumi

from eyewall.cluster import rollout
from eyewall.cluster.survey import Survey
from eyewall.config import ClusterConfig, names
from eyewall.config.changes.facts import Facts, ObjectRef

T = TypeVar("T")
SKIP_AWAIT = "pulumi.com/skipAwait"


class Workload(NamedTuple):
    """What decides how an unreachable node bears on a DaemonSet or Deployment."""

    ref: ObjectRef
    spec: Any

    def stranded(self, facts: Facts | None) -> list[str]:
        """The unreachable nodes that each keep one of its pods from ever becoming ready."""
        if facts is None:
            return []
        pod = self.spec.template.spec
        wanted = (pod.node_selector or {}).items()
        nodes = [node.name for node in facts.unreachable_nodes if wanted <= node.labels.items()]
        if self.ref.kind == "DaemonSet":
            return nodes
        # Other pods move to another node, but host ports allow one replica on each.
        shortfall = (self.spec.replicas or 0) - (len(facts.nodes) - len(nodes)) if pod.host_network else 0
        return nodes[: max(shortfall, 0)]


class Site:
    """Components report their objects here. The cluster is surveyed once all have, and before any is written."""

    def __init__(self, config: ClusterConfig) -> None:
        self._config = config
        self.declared: list[ObjectRef] = []
        self._resources: list[pulumi.CustomResource] = []
        self._waits: dict[pulumi.Resource, list[pulumi.Output[None]]] = {}
        self.survey: pulumi.Output[Survey] = pulumi.Output.from_input(Survey())

    def fact(self, read: Callable[[Facts | None], T]) -> pulumi.Output[T]:
        """A value that follows from the cluster. `read` gets None where the cluster was not read."""
        return self.survey.apply(lambda survey: read(survey.facts))

    def add(self, ref: ObjectRef, resource: pulumi.CustomResource) -> None:
        self.declared.append(ref)
        self._resources.append(resource)

    def applied(self) -> pulumi.Output[Any]:
        """Resolves once every object is written."""
        return pulumi.Output.all(*(resource.id for resource in self._resources))

    def after(self, resources: Iterable[pulumi.Resource]) -> pulumi.Input[list[pulumi.Resource]]:
        """A `depends_on` that also lasts through our own waits for these resources."""
        needed = list(resources)
        waits = [wait for resource in needed for wait in self._waits.get(resource, ())]
        return pulumi.Output.all(*waits).apply(lambda _: needed) if waits else needed

    def fit(self, workload: Workload, annotations: dict[str, Any]) -> pulumi.Output[dict[str, Any]]:
        """Keep unreachable nodes from using up a workload's pace, and return annotations that skip their wait."""
        strategy = workload.spec.update_strategy if workload.ref.kind == "DaemonSet" else workload.spec.strategy
        if strategy and strategy.rolling_update and (pace := strategy.rolling_update.max_unavailable):
            strategy.rolling_update.max_unavailable = self.fact(lambda facts: _widened(pace, workload, facts))
        return self.fact(lambda facts: annotations | ({SKIP_AWAIT: "true"} if workload.stranded(facts) else {}))

    def watch(self, workload: Workload, resource: pulumi.CustomResource, component: pulumi.Resource) -> None:
        """Wait for a workload where the provider's own wait is off, or not enough."""
        if pulumi.runtime.is_dry_run():
            return

        async def wait(known: list[Any]) -> None:
            survey: Survey = known[0]
            stranded = workload.stranded(survey.facts)
            # Whatever `wait` says, kube-proxy and Cilium must not both be half in place.
            is_handing_over = survey.toggles_kube_proxy and workload.ref.name in (names.CILIUM, names.KUBE_PROXY)
            if survey.client and ((stranded and self._config.wait) or is_handing_over):
                try:
                    await rollout.wait_for(survey.client, workload.ref, stranded, self._config.rollout.timeout)
                except rollout.RolloutError as failure:
                    raise pulumi.RunError(str(failure)) from None

        done: pulumi.Output[Any] = pulumi.Output.all(self.survey, resource.id).apply(wait)
        for waiter in (resource, component):
            self._waits.setdefault(waiter, []).append(done)

    def start(self, take: Callable[..., Survey], *inputs: pulumi.Input[Any]) -> None:
        """Survey the cluster once `inputs` are known. That is never before the program has declared everything."""
        found: pulumi.Output[Any] = pulumi.Output.all(*inputs).apply(lambda known: asyncio.to_thread(take, *known))
        # A kubeconfig is secret, but nothing that is read with it is.
        self.survey = pulumi.Output.unsecret(found)


def _widened(pace: int | str, workload: Workload, facts: Facts | None) -> int | str:
    stranded = workload.stranded(facts)
    if facts is None or not stranded:
        return pace
    if isinstance(pace, str):
        pace = math.ceil(int(pace.removesuffix("%")) * len(facts.nodes) / 100)
    return pace + len(stranded)
