"""What changing the scraping, the alerts or the dashboard does."""

from eyewall.changes.effects.kinds import AGENTS, OPERATOR, RELAY, Effect, each
from eyewall.config.cilium_options.option import Warned

_GROUP = "monitors.prometheus."
# These lose the `prometheus.io` annotations of their pods to a monitor. The others have theirs on a Service.
_ANNOTATED_PODS = {"agent": (AGENTS,), "operator": (OPERATOR,), "relay": (RELAY,)}
_UNSCRAPED = Warned(
    "Unless something else scrapes those pods, their graphs stop and their alerts cannot fire.", "may-turn-off"
)
_SWITCHED = "While it has a monitor, it has no prometheus.io annotations."
_DETAILS = "namespace labels annotations interval scrapeTimeout jobLabel relabelings metricRelabelings"


def _of_target(target: str) -> dict[str, Effect]:
    switch = Effect(may_restart=_ANNOTATED_PODS.get(target, ()), harm=_UNSCRAPED, note=_SWITCHED)
    return {f"{_GROUP}{target}.enable": switch, **each(f"{_GROUP}{target}.", _DETAILS, Effect())}


EFFECTS = {
    f"{_GROUP}network": Effect(
        may_restart=(AGENTS, OPERATOR, RELAY),
        harm=_UNSCRAPED,
        note="What has a monitor has no prometheus.io annotations.",
    ),
    **{
        setting: effect
        for target in ("agent", "operator", "envoy", "hubble", "relay", "coredns", "kubeProxy")
        for setting, effect in _of_target(target).items()
    },
    **each(_GROUP, "agent.service operator.service envoy.service", Effect(harm=_UNSCRAPED)),
    **each(_GROUP, "labels alertLabels", Effect()),
    "monitors.dashboard.enable": Effect(note="Its ConfigMap is created or deleted."),
    **each("monitors.dashboard.", "namespace label labelValue annotations", Effect()),
}
