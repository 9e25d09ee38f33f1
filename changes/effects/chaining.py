"""What changing chaining, the ip-masq-agent or the restart of unmanaged pods does, beyond their keys' rows."""

from eyewall.changes.effects.kinds import AGENTS, COREDNS, IN_CILIUM_CONFIG, KUBE_PROXY, Effect, each
from eyewall.changes.snapshot import Snapshot
from eyewall.config.cilium_options.option import Warned

_NEW_SOURCE = Warned("Pods' traffic to those ranges leaves from another address, which breaks its open connections.")


def _has_ranges(snapshot: Snapshot) -> bool:
    return snapshot.unless_default("cilium.ipMasqAgent.enable") == "true"


EFFECTS: dict[str, Effect] = {
    # Both stop taking podCidr for the pods' range.
    "cilium.chaining.mode": IN_CILIUM_CONFIG._replace(may_restart=(KUBE_PROXY, COREDNS)),
    "cilium.chaining.portmapImage": Effect(
        (AGENTS,),
        needs=lambda snapshot: snapshot.values.get("cilium.chaining.mode") == "portmap",
        note="Nodes keep the plugin that they have. Without this setting, a new node must come with it.",
    ),
    "cilium.removeAwsRules": Effect(
        (AGENTS,), note="While it is on, an agent that starts removes the AWS CNI's iptables rules from its node."
    ),
    **each(
        "cilium.ipMasqAgent.",
        "nonMasqueradeCidrs masqueradeLinkLocal masqueradeLinkLocalIpv6",
        Effect((AGENTS,), harm=_NEW_SOURCE, needs=_has_ranges),
    ),
    "cilium.unmanagedPods.restart": IN_CILIUM_CONFIG._replace(
        harm=Warned("A pod that started before Cilium stays outside its network and policies.", "turned-off"),
        note="The operator deletes the pods that it selects if Cilium does not manage them.",
    ),
}
