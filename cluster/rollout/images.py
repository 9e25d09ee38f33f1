"""Pulls a template's images on a node while its old pod still runs."""

from collections.abc import Mapping

from eyewall.changes.facts import Json
from eyewall.changes.faults import Fault
from eyewall.cluster import pod_states
from eyewall.cluster.patient import for_each
from eyewall.cluster.probes import manifests
from eyewall.cluster.probes.prober import Prober
from eyewall.cluster.probes.scratch import CannotProbeError
from eyewall.cluster.probes.watching import Stuck, watch
from eyewall.config import probe_steps


class Puller:
    def __init__(self, prober: Prober, template: Json, timeout: float) -> None:
        self._prober, self._spec, self._timeout = prober, template["spec"], timeout
        self._started: dict[str, Json | Stuck] = {}

    def start(self, old_pods: Mapping[str, Json | None]) -> None:
        """`old_pods` are by node. An image that the old pod runs is there already."""
        specs = {}
        for node in old_pods.keys() - self._started.keys():
            old = old_pods[node]
            present = _images(old["spec"]) if old and pod_states.is_ready(old) else {}
            # With `Always` the new pod asks the registry again, so that must work too.
            wanted = {
                name: policy
                for name, policy in _images(self._spec).items()
                if name not in present or policy == "Always"
            }
            if wanted:
                specs[node] = manifests.puller_spec(self._spec, wanted, node)
        self._started |= zip(specs, for_each(self._create, specs.values()), strict=True)

    def _create(self, spec: Json) -> Json | Stuck:
        """Admission has let the probes in. If it refuses this pod outside the node's network too, it is the image."""
        # The node's network comes first, since the pod network may be what the update is meant to mend.
        for host_network in (True, False):
            try:
                return self._prober.scratch.create(manifests.pod(spec | {"hostNetwork": host_network}))
            except CannotProbeError as refusal:
                stuck = Stuck(str(refusal), "image")
        return stuck

    def pull(self, old_pods: Mapping[str, Json | None]) -> list[Fault]:
        """A pull that fails is tried once more."""
        faults = self._attempt(old_pods)
        return self._attempt({fault.node: old_pods[fault.node] for fault in faults}) if faults else []

    def _attempt(self, old_pods: Mapping[str, Json | None]) -> list[Fault]:
        self.start(old_pods)
        outcomes = {node: self._started.pop(node) for node in old_pods if node in self._started}
        pods = {node: pod for node, pod in outcomes.items() if not isinstance(pod, Stuck)}
        scratch = self._prober.scratch
        outcomes |= watch(scratch, pods, _has_its_images, limit=self._timeout, patience=self._timeout)
        scratch.delete(pods.values())
        return [
            Fault(node, probe_steps.IMAGE, outcome.cause, was_tried=outcome.blames != "other")
            for node, outcome in outcomes.items()
            if isinstance(outcome, Stuck)
        ]


def _images(spec: Json) -> dict[str, str]:
    """Each image's pull policy."""
    containers = (*spec.get("initContainers", ()), *spec["containers"])
    return {each["image"]: each.get("imagePullPolicy", "IfNotPresent") for each in containers}


def _has_its_images(pod: Json) -> bool:
    """A container is created, and then fails to start, only once its image is there."""
    statuses = pod_states.containers(pod)
    return len(statuses) == len(pod["spec"]["containers"]) and all(each.get("imageID") for each in statuses)
