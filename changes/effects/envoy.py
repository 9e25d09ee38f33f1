"""What changing one of Envoy's settings does to a live cluster."""

from eyewall.changes.effects.kinds import CILIUM_CONFIG, ENVOY, ENVOY_SETTINGS, Effect, each
from eyewall.changes.snapshot import Snapshot
from eyewall.config import envoy_options
from eyewall.config.cilium_options.option import Warned
from eyewall.config.cilium_options.table import OPTIONS

_RIGHTS = Warned("An Envoy that lacks what its node needs does not start, and layer 7 traffic there is dropped.")
# Inside the agent the port is a key of the ConfigMap, and otherwise part of Envoy's bootstrap.
_METRICS = Effect((ENVOY,), (CILIUM_CONFIG,))


def _serves_metrics(snapshot: Snapshot) -> bool:
    return snapshot.unless_default(f"{ENVOY}.metrics.enable") != "false"


EFFECTS: dict[str, Effect] = {
    **{
        option.name: Effect(
            through=(CILIUM_CONFIG, ENVOY_SETTINGS), harm=option.change if isinstance(option.change, Warned) else None
        )
        for option in OPTIONS
        if option.setting and option.key in envoy_options.KEYS
    },
    **each(f"{ENVOY}.", "logFormat logFormatJson", Effect((ENVOY,))),
    f"{ENVOY}.metrics.enable": _METRICS._replace(
        harm=Warned("Whatever scrapes Envoy finds its port closed.", "turned-off")
    ),
    f"{ENVOY}.metrics.port": _METRICS._replace(
        harm=Warned("Envoy does not start on a node where another program has that port."), needs=_serves_metrics
    ),
    # Not every change of the list reaches the pod: its order does not, nor a capability that the pod has anyway.
    f"{ENVOY}.capabilities": Effect(
        may_restart=(ENVOY,),
        harm=_RIGHTS._replace(when="loses-an-item"),
        needs=lambda snapshot: ENVOY in snapshot.workloads and snapshot.unless_default(f"{ENVOY}.privileged") != "true",
    ),
    f"{ENVOY}.privileged": Effect((ENVOY,), harm=_RIGHTS._replace(when="turned-off")),
}
