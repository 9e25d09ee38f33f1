"""Takes a held Deployment to its new template, once that has been tried beside the old pods."""

import copy
import time
from collections.abc import Collection, Mapping
from typing import Any

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, ObjectRef
from eyewall.changes.faults import Fault
from eyewall.cluster import pod_states, waiting
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.probes import manifests
from eyewall.cluster.probes.watching import Stuck, watch
from eyewall.cluster.rollout import workloads
from eyewall.cluster.rollout.images import Puller
from eyewall.cluster.rollout.validation import HarmError, Outcome, Validator, Voice
from eyewall.config import probe_steps

# Nothing ever sets this condition, so the pod never joins the Service, and no user's query reaches it.
_NEVER_SERVES = {"conditionType": "eyewall.io/only-on-trial"}
_CRASH_POLL_SECONDS = 2
_NETWORK_SECONDS = 30


class DeploymentRollout:
    def __init__(self, api: PatientClient, ref: ObjectRef, validator: Validator, timeout: float, voice: Voice) -> None:
        self._api, self._ref, self._validator, self._timeout, self._voice = api, ref, validator, timeout, voice
        self._live = api.get(path_of(*ref))
        self._template = self._live["spec"]["template"]

    def pull_images(self) -> None:
        """For a Deployment that stops an old pod before it starts a new one."""
        pods = {pod["spec"].get("nodeName"): pod for pod in waiting.pods_of(self._api, self._live)}
        nodes = self._api.nodes([node for node in pods if node])
        old = {name: pods[name] for name, node in nodes.items() if node.reachable}
        faults = Puller(self._validator.prober, self._template, self._timeout).pull(old)
        self._require("the pull of its images", Outcome([fault for fault in faults if fault.was_tried], faults))

    def try_resolver(self, saved: Mapping[ObjectRef, Any]) -> None:
        """Ask a pod of the new template for every kind of name, while the old pods serve everyone else.

        An old container that restarts reads its ConfigMap afresh. So that gets its `saved` data back until the trial
        has passed, and the pod on trial reads a copy of the new data.
        """
        scratch, read = self._validator.prober.scratch, workloads.config_maps_in(self._template)
        live = {ref: self._api.get(path_of(*ref)) for ref in saved if ref.kind == "ConfigMap" and ref.name in read}
        untried = {ref: found["data"] for ref, found in live.items() if found.get("data", saved[ref]) != saved[ref]}
        copies = {}
        for ref, data in untried.items():
            workloads.restore(self._api, ref, saved[ref])
            manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {}, "data": data}
            copies[ref.name] = scratch.create(manifest)["metadata"]["name"]
        outcome = self._trial(copies)
        # A pull or a pod's network may work the second time. A crash loop and a probe have had their repeats.
        if any(fault.step in (probe_steps.IMAGE, probe_steps.NEW_POD) for fault in outcome.harm):
            outcome = self._trial(copies)
        self._require("a pod on trial", outcome)
        for ref, data in untried.items():
            workloads.restore(self._api, ref, data)

    def _trial(self, copies: Mapping[str, str]) -> Outcome:
        scratch = self._validator.prober.scratch
        pod = scratch.create(self._trial_pod(copies))
        name = pod["metadata"]["name"]
        try:
            started = watch(scratch, {name: pod}, _is_up, limit=self._timeout, patience=_NETWORK_SECONDS)[name]
            if not isinstance(started, Stuck):
                return self._validator.probe_resolver(started["status"]["podIP"])
            step = {"image": probe_steps.IMAGE, "network": probe_steps.NEW_POD}.get(
                started.blames, probe_steps.POD_READY
            )
            return Outcome(
                [Fault(dig(scratch.pods([name]), name, "spec", "nodeName") or "no node", step, started.cause)]
            )
        finally:
            scratch.delete([pod])

    def replace_pods(self, skipped: Collection[str]) -> None:
        workloads.release(self._api, self._ref)
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                return waiting.wait_for_pods(self._api, self._ref, skipped, min(_CRASH_POLL_SECONDS, self._timeout))
            except waiting.NotReadyError:
                stuck = [pod for pod in waiting.pods_of(self._api, self._live) if self._is_new_and_unready(pod)]
                crashing = [pod for pod in stuck if pod_states.crash_loop(pod)]
                if crashing or time.monotonic() >= deadline:
                    self._require("the new pods", Outcome([self._fault_of(next(iter(crashing or stuck), None))]))

    def prove(self) -> None:
        self._require("the new pods", self._validator.probe(self._validator.best_witnesses(2)))

    def _is_new_and_unready(self, pod: Json) -> bool:
        # An old pod that crashes may be what the update mends.
        is_new = pod["metadata"]["creationTimestamp"] >= self._validator.prober.scratch.opened_at()
        return is_new and not pod_states.is_ready(pod) and not pod_states.is_stopping(pod)

    def _fault_of(self, pod: Json | None) -> Fault:
        cause = pod_states.why_not_ready(pod) if pod else "too few pods are ready"
        waited = "" if pod and pod_states.crash_loop(pod) else f" after {self._timeout:g} s"
        return Fault(dig(pod, "spec", "nodeName") or "no node", probe_steps.POD_READY, cause + waited)

    def _trial_pod(self, copies: Mapping[str, str]) -> Json:
        """It keeps the labels, so that network policies treat it like the others."""
        spec = copy.deepcopy(self._template["spec"]) | {"terminationGracePeriodSeconds": 0}
        for reference in workloads.config_map_references(spec):
            reference["name"] = copies.get(reference["name"], reference["name"])
        spec["readinessGates"] = [*spec.get("readinessGates", ()), _NEVER_SERVES]
        # It is one more than the replicas, so it must be able to share a node with one.
        spec["affinity"] = {kind: rule for kind, rule in spec.get("affinity", {}).items() if kind != "podAntiAffinity"}
        spec.pop("topologySpreadConstraints", None)
        pod = manifests.pod(spec, self._template["metadata"]["labels"])
        pod["metadata"]["annotations"] = self._template["metadata"].get("annotations", {})
        return pod

    def _require(self, what: str, outcome: Outcome) -> None:
        self._voice.say(f"{self._ref.name}: {what} {outcome}.")
        if outcome.harm:
            raise HarmError(self._ref, outcome.harm)


def _is_up(pod: Json) -> bool:
    return pod_states.condition(pod, "ContainersReady").get("status") == "True" and bool(dig(pod, "status", "podIP"))
