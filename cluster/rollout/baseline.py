"""What a staged rollout does before the first write: probe, try a new endpoint, and save the live objects."""

import contextlib
import json
import re
from collections.abc import Mapping, Sequence

from eyewall.changes import placement, waves
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Facts, Json, Node, ObjectRef
from eyewall.changes.faults import Fault
from eyewall.cluster import errors, pod_states, waiting
from eyewall.cluster.client import path_of
from eyewall.cluster.patient import PatientClient, for_each
from eyewall.cluster.probes.prober import RIGHTS, Prober
from eyewall.cluster.probes.scratch import CannotProbeError
from eyewall.cluster.rollout import adopted, workloads
from eyewall.cluster.rollout.record import Checkpoint
from eyewall.config import addresses, constants, probe_steps
from eyewall.config.model import ClusterSettings

ROLLOUT_RIGHTS = (*RIGHTS, ("list", "apps", "controllerrevisions"), ("patch", "", "pods"))
# Every node probes the same few, before and after, so a pair that never could talk raises no alarm.
_WITNESSES = 4


def take_checkpoint(
    api: PatientClient, prober: Prober, nodes: Sequence[Node], restorable: Sequence[ObjectRef]
) -> Checkpoint:
    """Choose the witnesses among `nodes`, and save the objects."""
    ready = [node for node in waves.in_order(nodes) if node.ready]
    # The first to be updated and the last, so that old and new pods meet in every wave.
    ends = ready if len(ready) <= _WITNESSES else [*ready[: _WITNESSES // 2], *ready[-_WITNESSES // 2 :]]
    witnesses = prober.start_on([node.name for node in ends])
    parts = for_each(lambda ref: workloads.restorable_part(ref, api.find(path_of(*ref))), restorable)
    return Checkpoint(
        taken_at=prober.scratch.opened_at(),
        objects=tuple((ref, part) for ref, part in zip(restorable, parts, strict=True) if part),
        witnesses=tuple(witnesses),
        probed=(),
        faults=(),
    )


def with_takeover(
    api: PatientClient, checkpoint: Checkpoint, config: ClusterSettings, facts: Facts, running: str | None
) -> Checkpoint:
    """Add the adopted objects, and what no finished rollout has recorded about them."""
    # A checkpoint is a ConfigMap, and no place for a Secret.
    refs = [ref for ref in facts.marked if ref.kind != "Secret"]
    found = zip(refs, for_each(lambda ref: api.find(path_of(*ref)), refs), strict=True)
    whole = {ref: adopted.content_of(live) for ref, live in found if live}
    zones = None
    if dns := whole.get(ObjectRef("apps/v1", "Deployment", constants.NAMESPACE, config.names.coredns.name)):
        names = sorted(workloads.config_maps_in(dns["spec"]["template"]))
        texts = (
            dig(api.find(path_of("v1", "ConfigMap", constants.NAMESPACE, name)), "data", "Corefile") for name in names
        )
        words = {word.rstrip(".") for text in texts for word in re.findall(r"[-\w.]+", (text or "").lower())}
        zones = tuple(zone for zone in config.coredns.stub_zones if zone in words)
    return checkpoint.model_copy(update={"adopted": tuple(whole.items()), "running": running, "stub_zones": zones})


def with_baseline(
    api: PatientClient, prober: Prober, checkpoint: Checkpoint, nodes: Sequence[Node], daemon_sets: Sequence[Json]
) -> Checkpoint:
    """Add what fails now on the witnesses, and wherever these DaemonSets run."""
    specs = [each["spec"]["template"]["spec"] for each in daemon_sets]
    known = set(checkpoint.probed)
    concerned = (n for n in nodes if n.name in checkpoint.witnesses or any(placement.admits(each, n) for each in specs))
    new = [node for node in concerned if node.name not in known]
    steps = [step for step in prober.settings.steps if len(nodes) > 1 or step not in probe_steps.BETWEEN_NODES]
    faults = prober.check(new, checkpoint.witnesses, steps, lambda fault: fault.was_tried)
    reachable = {node.name for node in nodes}
    for daemon_set in daemon_sets:
        name = daemon_set["metadata"]["name"]
        faults += (
            Fault(pod_states.node_of(pod), probe_steps.POD_READY, pod_states.why_not_ready(pod), name)
            for pod in waiting.pods_of(api, daemon_set)
            if pod_states.node_of(pod) in reachable and not pod_states.is_ready(pod)
            # A pod of an attempt that did not finish is no part of what was there before.
            if pod["metadata"]["creationTimestamp"] < checkpoint.taken_at
        )
    grown = {
        "probed": (*checkpoint.probed, *(node.name for node in new)),
        "faults": tuple(dict.fromkeys([*checkpoint.faults, *faults])),
    }
    return checkpoint.model_copy(update=grown)


def address_in(data: Mapping[str, str] | None) -> str | None:
    """The API server's `host:port` in the data of its ConfigMap."""
    host, port = ((data or {}).get(key) for key in (constants.IN_CLUSTER_HOST_KEY, constants.IN_CLUSTER_PORT_KEY))
    return addresses.join_host_port(host.strip("[]"), port) if host and port else None


def endpoint_faults(prober: Prober, nodes: Sequence[Node], new: str, old: str) -> tuple[list[Fault], list[Fault]]:
    """What forbids the new endpoint, and what is left unproven."""
    try:
        faults = prober.check_endpoints(nodes, [new, old])
    except CannotProbeError as obstacle:
        # Admission may let other probes in, and not one in the node's own network.
        return [], [Fault(node.name, probe_steps.ENDPOINT, str(obstacle), was_tried=False) for node in nodes]
    failing = [fault for fault in faults if fault.subject == new]
    not_run = [fault for fault in faults if not fault.was_tried]
    works_somewhere = len(failing) + len(not_run) < len(nodes)
    # A node that reaches neither has a fault of its own.
    cut_off = {fault.node for fault in faults if fault.subject == old and works_somewhere}
    harm = [fault for fault in failing if fault.node not in cut_off]
    return harm, [*not_run, *(fault for fault in failing if fault.node in cut_off)]


def keep_endpoint(api: PatientClient, daemon_set: Json, address: str) -> None:
    """Have these pods keep today's endpoint if their container restarts. It is for images that have no shell."""
    mark = {"metadata": {"annotations": {constants.KEPT_ENDPOINT_ANNOTATION: f"https://{address}"}}}

    def keep(pod: Json) -> None:
        if constants.KEPT_ENDPOINT_ANNOTATION not in pod["metadata"].get("annotations", {}):
            with contextlib.suppress(errors.NotFoundError):
                api.patch(path_of("v1", "Pod", constants.NAMESPACE, pod["metadata"]["name"]), mark)

    if constants.KEPT_ENDPOINT_ANNOTATION in json.dumps(daemon_set["spec"]["template"]["spec"]):
        for_each(keep, waiting.pods_of(api, daemon_set))
