"""The DaemonSets and Deployments of the plan's parts: whether they exist, and how many of their pods are ready."""

import contextlib
from collections.abc import Mapping

from eyewall.changes import naming, outline
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, listed
from eyewall.changes.outline import Outline, Workload
from eyewall.changes.snapshot import Snapshot, SnapshotError
from eyewall.cluster import errors
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.status.health import OFF, Component, Expected, Finding, Status
from eyewall.cluster.status.pods import Pods, selects
from eyewall.config import constants
from eyewall.config.names import NAMINGS, selector_of

_CREATE_AGAIN = "`pulumi up` creates it."
_PODS = path_of("v1", "Pod", constants.NAMESPACE)


class Running:
    """One workload in the cluster. `live` is empty where only its pods were found."""

    def __init__(self, part: Outline, workload: Workload, live: Json, pods: Pods, *, is_ours: bool) -> None:
        self.part, self.workload, self.live, self.pods, self.is_ours = part, workload, live, pods, is_ours
        self.is_the_agent = part.provides == outline.POD_NETWORK and workload.name == part.daemon_set
        self._selected = 0
        self._down_on: list[str] = []

    def on(self, node: Json) -> Finding:
        """For a DaemonSet, and once for each node."""
        if not self.live or not selects(self.live, node):
            return OFF
        name = node["metadata"]["name"]
        title = "CNI" if self.is_the_agent else self.workload.title
        finding = self.pods.findings.get(name) or Finding("missing", f"no {title} pod runs here")
        self._selected += 1
        if finding.cause:
            self._down_on.append(name)
        return finding if self.is_ours else Finding("external")

    @property
    def component(self) -> Component:
        if not self.live:
            ready, wanted = self.pods.ready, None
        elif self.workload.kind == "DaemonSet":
            ready, wanted = (dig(self.live, "status", key) or 0 for key in ("numberReady", "desiredNumberScheduled"))
        else:
            ready, wanted = dig(self.live, "status", "readyReplicas") or 0, self.live["spec"].get("replicas", 1)
        return Component(self.workload, self.is_ours, ready, wanted, dict(self.pods.versions.most_common()))

    def judge(self, status: Status) -> None:
        """After `on` has seen every node. What someone else runs only warns, since no `pulumi up` can mend it."""
        component = self.component
        title = self.workload.title + ("" if self.is_ours else ", which someone else runs,")
        grave = status.problems if self.is_ours else status.warnings
        is_short = component.ready < (component.wanted or 0)
        counts = f"{title} has {component.ready} of {component.wanted} pods ready."
        if self.workload.kind == "Deployment" or not self.live:
            if not component.ready:
                grave.append(f"{title} has no ready pod.")
            elif is_short:
                status.warnings.append(counts)
        elif status.nodes and not self._selected:
            grave.append(f"The node selector or affinity of DaemonSet {self.workload.name} matches no node.")
        elif self._down_on and not self.is_ours:
            grave.append(f"{title} has no ready pod on {listed(sorted(self._down_on))}.")
        # The Nodes and pods came from a cache. The DaemonSet did not, so its count shows what a lagging one hides.
        elif is_short and not self._down_on:
            grave.append(counts)


class Workloads:
    def __init__(self, client: Client, expected: Expected, status: Status) -> None:
        self._client, self._expected, self._status = client, expected, status
        self._last_runners = {} if expected.is_from_a_file else _last_runners(client)
        self.running: list[Running] = []
        for part in expected.parts:
            for workload in expected.workloads[part.key]:
                if self._may_run(part, workload):
                    self._look_for(part, workload)

        daemon_sets = [each for each in self.running if each.workload.kind == "DaemonSet"]
        self.agent = next((each for each in daemon_sets if each.is_the_agent), None)
        self.proxy = next((each for each in daemon_sets if each.part.provides == outline.SERVICE_PROXY), None)
        self.dns = next((each for each in self.running if each.part.provides == outline.DNS), None)
        self._daemon_sets = daemon_sets
        self._expects_an_agent = expected.runs(outline.POD_NETWORK)
        self.names = expected.names
        if self.agent:
            selector = dig(self.agent.live, "spec", "selector", "matchLabels") or {}
            if found := naming.of_selector(self.agent.workload.name, selector):
                self.names = NAMINGS[found[1]]
        elif not expected.is_from_a_file:
            cnis = " or ".join(part.daemon_set for part in expected.parts if part.provides == outline.POD_NETWORK)
            hint = "If another CNI runs, pass the stack file."
            status.problems.append(f"{constants.NAMESPACE} has no DaemonSet named {cnis}. {hint}")

    def _may_run(self, part: Outline, workload: Workload) -> bool:
        if self._expected.is_from_a_file:
            return part.runner != "off" and workload.is_declared
        if part.provides != outline.POD_NETWORK:
            return True
        # Only the first CNI that is found counts. Where another has pods too, they show as second agents.
        found = next((each.part for each in self.running if each.is_the_agent), None)
        return part is found if found else workload.name == part.daemon_set

    def _look_for(self, part: Outline, workload: Workload) -> None:
        last_runner = self._last_runners.get(part.key)
        is_ours = "external" not in (part.runner, last_runner)
        try:
            live = self._client.find(path_of("apps/v1", workload.kind, constants.NAMESPACE, workload.name))
        except errors.ForbiddenError:
            if workload.kind == "DaemonSet":
                raise
            note = (
                f"How many pods are wanted is unknown, since the Deployments of {constants.NAMESPACE} may not be read."
            )
            self._status.warnings += [] if note in self._status.warnings else [note]
            self._add_by_labels(part, workload, is_ours=is_ours)
            return
        if live:
            selector = selector_of(live["spec"]["selector"].get("matchLabels") or {}) or workload.selector
            pods = Pods(self._client.cached(_PODS, labelSelector=selector)[0], workload.container or workload.name)
            self.running.append(Running(part, workload, live, pods, is_ours=is_ours))
        elif is_ours and self._is_wanted(part, workload):
            missing = f"{constants.NAMESPACE} has no {workload.kind} named {workload.name}."
            self._status.problems.append(f"{missing} {_CREATE_AGAIN}")
        elif part.provides == outline.DNS:
            # Its owner may have given the Deployment any name.
            self._add_by_labels(part, workload, is_ours=False)

    def _add_by_labels(self, part: Outline, workload: Workload, *, is_ours: bool) -> None:
        # Not from the cache, since there is no workload whose count would show that it lags.
        pods = Pods(self._client.items(_PODS, labelSelector=workload.selector), workload.container or workload.name)
        if pods.findings or (is_ours and self._is_wanted(part, workload)):
            self.running.append(Running(part, workload, {}, pods, is_ours=is_ours))

    def _is_wanted(self, part: Outline, workload: Workload) -> bool:
        if self._expected.is_from_a_file:
            return True
        if part.provides == outline.POD_NETWORK:
            return workload.is_declared and workload.name != part.daemon_set
        return self._last_runners.get(part.key) == "ours"

    def on(self, node: Json) -> tuple[Finding, Finding]:
        """The node's CNI agent, and its kube-proxy."""
        found = {each: each.on(node) for each in self._daemon_sets}
        proxy = found[self.proxy] if self.proxy else OFF
        if not self.agent:
            return Finding("missing", "no CNI pod runs here") if self._expects_an_agent else OFF, proxy
        agent = found[self.agent]
        if agent is OFF:
            return agent, proxy
        # A node's Envoy does half of its agent's work: without it, whatever a layer 7 policy covers is dropped.
        faults = (finding for each, finding in found.items() if each.part is self.agent.part and finding.cause)
        return next(faults, agent), proxy


def _last_runners(client: Client) -> Mapping[str, str]:
    """Who ran each part in the last rollout that finished. Without a stack file, nothing else tells."""
    with contextlib.suppress(errors.ForbiddenError, SnapshotError):
        live = client.find(path_of("v1", "ConfigMap", constants.NAMESPACE, constants.ROLLOUT))
        return Snapshot.from_json(dig(live, "data", constants.ROLLOUT_KEY) or "").values
    return {}
