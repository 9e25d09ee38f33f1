"""What `eyewall check` finds: every step of the probes, node by node."""

import collections
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from eyewall.changes.details import ProbeSettings
from eyewall.changes.facts import Node, listed
from eyewall.changes.faults import Fault
from eyewall.cluster import errors
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.probes.prober import Prober
from eyewall.cluster.probes.scratch import CannotProbeError
from eyewall.config import probe_steps

# Up to this many nodes, every pair is tried. Beyond it, each node calls this many.
MOST_PEERS = 8


class Result(NamedTuple):
    state: Literal["ok", "failed", "not-run"]
    causes: Sequence[str] = ()


@dataclasses.dataclass(frozen=True)
class Report:
    steps: Sequence[str]
    nodes: Mapping[str, Mapping[str, Result]]

    @property
    def passed(self) -> bool:
        return all(result.state == "ok" for results in self.nodes.values() for result in results.values())


def check(api: PatientClient, settings: ProbeSettings, names: Sequence[str] = ()) -> Report:
    """Probe the named nodes, or all that run Linux."""
    every = {name: node for name, node in api.nodes().items() if node.labels.get("kubernetes.io/os") != "windows"}
    if unknown := [name for name in names if name not in every]:
        raise errors.ClusterError(
            f"the cluster has no Linux node {listed(unknown)}. It has: {listed(list(every), 10)}."
        )
    if not every:
        raise errors.ClusterError("the cluster has no nodes.")
    nodes = [every[name] for name in dict.fromkeys(names or every)]
    steps = [step for step in settings.steps if len(every) > 1 or step not in probe_steps.BETWEEN_NODES]
    with Prober(api, settings) as prober:
        try:
            prober.require()
            peers = prober.start_on(_peers(list(every.values())))
            faults = prober.check(nodes, peers, steps, lambda fault: fault.was_tried)
        except CannotProbeError as obstacle:
            faults = [Fault(node.name, step, str(obstacle), was_tried=False) for node in nodes for step in steps]
    found = collections.defaultdict(list)
    for fault in faults:
        found[fault.node, fault.step].append(fault)
    return Report(steps, {node.name: {step: _result(found[node.name, step]) for step in steps} for node in nodes})


def _peers(nodes: Sequence[Node]) -> list[str]:
    """Spread over the names, which tend to follow zones and pools."""
    ready = [node.name for node in nodes if node.ready]
    return list(dict.fromkeys(ready[len(ready) * number // MOST_PEERS] for number in range(MOST_PEERS) if ready))


def _result(faults: Sequence[Fault]) -> Result:
    if tried := [fault.cause for fault in faults if fault.was_tried]:
        return Result("failed", tried)
    return Result("not-run", [fault.cause for fault in faults]) if faults else Result("ok")
