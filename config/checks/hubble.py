"""Hubble's metrics must exist in the chosen Cilium, and Relay must be able to find the agents."""

from collections import Counter
from collections.abc import Iterator

from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, warning

_METRICS = "cilium.hubble.metrics"


def check(config: ClusterSettings) -> Iterator[Problem]:
    hubble, version = config.cilium.hubble, config.cilium.version
    metrics = Counter(metric.partition(":")[0] for metric in hubble.metrics) if hubble.enable else Counter[str]()
    absent = "kafka" if version >= (1, 20) else "sctp"
    if absent in metrics:
        yield error(_METRICS, f"Cilium {version.series} has no {absent} metric, and would skip it. Remove it.")
    if "http" in metrics and "httpV2" in metrics:
        yield error(_METRICS, "lists both http and httpV2, which stops Hubble from starting. Keep httpV2.")
    for name, count in metrics.items():
        if count > 1:
            yield error(_METRICS, f"lists {name} {count} times, which Hubble cannot register. Join its options with ;.")
    if hubble.relay.enable and not config.coredns.runs:
        yield warning(
            "cilium.hubble.relay.enable",
            "is true while no cluster DNS runs. Relay finds the agents by a Service's name, so it never turns ready "
            "without one. Turn on coredns, or mark yours with coredns.external.",
            "coredns",
        )
