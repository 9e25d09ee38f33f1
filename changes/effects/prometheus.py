"""What changing the scraping, the alerts or the dashboard does."""

from eyewall.changes.effects.kinds import AGENTS, OPERATOR, RELAY, Effect, each

_GROUP = "monitors.prometheus."
# These lose the `prometheus.io` annotations of their pods to a monitor. The others have theirs on a Service.
_ANNOTATED_PODS = {"agent": (AGENTS,), "operator": (OPERATOR,), "relay": (RELAY,)}
_SWITCHED = "Its monitor takes the place of the prometheus.io annotations, or gives it back."
_DETAILS = "namespace labels annotations interval scrapeTimeout jobLabel relabelings metricRelabelings"


def _of_target(target: str) -> dict[str, Effect]:
    switch = Effect(may_restart=_ANNOTATED_PODS.get(target, ()), note=_SWITCHED)
    return {f"{_GROUP}{target}.enable": switch, **each(f"{_GROUP}{target}.", _DETAILS, Effect())}


EFFECTS = {
    f"{_GROUP}network": Effect(
        may_restart=(AGENTS, OPERATOR, RELAY),
        note="Monitors take the place of the prometheus.io annotations, or give it back.",
    ),
    **{
        setting: effect
        for target in ("agent", "operator", "envoy", "hubble", "relay", "coredns", "kubeProxy")
        for setting, effect in _of_target(target).items()
    },
    **each(_GROUP, "agent.service operator.service envoy.service", Effect()),
    **each(_GROUP, "labels alertLabels", Effect()),
    "monitors.dashboard.enable": Effect(note="Its ConfigMap is created or deleted."),
    **each("monitors.dashboard.", "namespace label labelValue annotations", Effect()),
}
