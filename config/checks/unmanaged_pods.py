"""The operator's restart of pods that Cilium does not manage."""

from collections.abc import Iterator

from eyewall.config import cilium_keys
from eyewall.config.checks.agent_view import RAW
from eyewall.config.cilium_options.chaining import INTERVAL_KEY
from eyewall.config.cilium_options.config_map import is_on
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show, warning

_GROUP = "cilium.unmanagedPods"


def check(config: ClusterSettings) -> Iterator[Problem]:
    pods, raw = config.cilium.unmanaged_pods, config.cilium.extra_config.get(INTERVAL_KEY, "0").strip()
    if not pods.restart and cilium_keys.nanoseconds(raw) != 0:
        yield error(
            f"{RAW}.{INTERVAL_KEY}",
            f"is {show(raw)}, while {_GROUP}.restart is false and the operator may delete no pod. Remove it.",
            _GROUP,
        )
    if not pods.restart:
        reason = "restart is false"
    elif is_on(config, "disable-endpoint-crd"):
        reason = "disable-endpoint-crd leaves the operator no way to tell which pods Cilium manages"
    else:
        return
    for name, value in (("intervalSeconds", pods.interval_seconds), ("selector", pods.selector)):
        if value:
            yield warning(f"{_GROUP}.{name}", f"has no effect, since {reason}. Remove it.", _GROUP, RAW)
