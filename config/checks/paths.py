"""The DNS detector's path probes."""

from collections.abc import Iterator

from eyewall.config import path_policy
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, warning

# Besides `node`, which no alert may be given.
PATH_ALERT_LABELS = ("family", "peer", "direction")

_DETECTOR = "monitors.dns.enable"
_PATHS = "monitors.dns.paths"
_POLICY = f"{_PATHS}.networkPolicy"
_ALERT_LABELS = "monitors.prometheus.alertLabels"


def check(config: ClusterSettings) -> Iterator[Problem]:
    dns = config.monitors.dns
    if not dns.enable:
        if dns.paths.model_fields_set:
            yield warning(_PATHS, "has no effect, since the detector is off. Remove it.", _DETECTOR)
        return
    yield from _policy(config)
    if dns.paths.enable and config.monitors.prometheus.enable:
        yield from _alert_labels(config)


def _policy(config: ClusterSettings) -> Iterator[Problem]:
    paths = config.monitors.dns.paths
    is_written = "network_policy" in paths.model_fields_set
    if is_written and not paths.enable:
        yield warning(_POLICY, "has no effect, since the path probes are off. Remove it.", f"{_PATHS}.enable")
    elif is_written and not config.uses_cilium:
        yield warning(
            _POLICY,
            f"has no effect, since networking is {config.networking} and the policy is Cilium's. Remove it. If "
            "something else enforces a default deny in kube-system, add the NetworkPolicy of docs/alerts.md.",
            "networking",
        )
    elif path_policy.is_wanted(config) and (key := path_policy.blocking_key(config)):
        yield warning(_POLICY, _why_it_is_left_out(key), "cilium.extraConfig")


def _why_it_is_left_out(key: str) -> str:
    left_out = f"is true, but the policy is left out, since cilium.extraConfig turns off {key}"
    if key == path_policy.POLICIES_KEY:
        return f"{left_out}, so Cilium would not read it. Set it to false."
    return (
        f"{left_out}, so it would deny the detectors DNS and the API server. Set it to false. If the policy exists, "
        "do that in an update before the one that turns the key off."
    )


def _alert_labels(config: ClusterSettings) -> Iterator[Problem]:
    for name in config.monitors.prometheus.alert_labels:
        if name in PATH_ALERT_LABELS:
            yield warning(
                _ALERT_LABELS,
                f"{name} is left off the alerts on paths, where it says which path fails. Use another name.",
                f"{_PATHS}.enable",
            )
