"""What changing the pod settings of any workload does."""

from eyewall.changes.effects.kinds import (
    AGENTS,
    ENVOY,
    ENVOY_PLACEMENT,
    FLANNEL,
    KUBE_PROXY,
    OPERATOR,
    TITLES,
    Effect,
    each,
    runs,
)
from eyewall.config.cilium_options.option import Warned

_ADDITIONS = """podLabels podAnnotations imagePullSecrets extraEnv extraArgs extraVolumes extraVolumeMounts
extraHostPathMounts topologySpreadConstraints priorityClassName dnsPolicy affinity"""
_UNMATCHED = Warned(
    "A node that its required node affinity does not match loses its pod, and the network that it gives."
)
_POLICIES = "Network policies that select pods by such a label start or stop applying to them."


def _of_workload(workload: str) -> dict[str, Effect]:
    restart = Effect((workload,))
    found = each("", _ADDITIONS, restart)
    found["podLabels"] = restart._replace(note=_POLICIES)
    # A name that the top-level setting has too is not added again.
    found["imagePullSecrets"] = Effect(may_restart=(workload,))
    # Writing out the workload's own class or policy changes nothing.
    found |= each("", "priorityClassName dnsPolicy", Effect(may_restart=(workload,)))
    found["annotations"] = Effect(needs=runs(workload), note="Only the workload's own annotations change.")
    if workload in (KUBE_PROXY, AGENTS, FLANNEL):
        found["affinity"] = restart._replace(harm=_UNMATCHED)
    if workload in (AGENTS, ENVOY):
        # Envoy has the agents' node affinity, unless it has its own.
        restarts = (AGENTS,) if workload == AGENTS else ()
        found["affinity"] = found["affinity"]._replace(restarts=restarts, through=(ENVOY_PLACEMENT,))
    if workload == FLANNEL:
        moved = Warned("A new --iface moves each node's end of the tunnels, which drops packets until all nodes know.")
        found["extraArgs"] = restart._replace(harm=moved)
    return {f"{workload}.{name}": effect for name, effect in found.items()}


EFFECTS: dict[str, Effect] = {
    **{name: effect for workload in TITLES for name, effect in _of_workload(workload).items()},
    "cilium.operatorDisruptionBudget": Effect(needs=runs(OPERATOR), note="The budget is created or deleted."),
    "commonLabels": Effect(tuple(TITLES), note=_POLICIES),
}
