"""Gauges whose samples are all known at once."""

from collections.abc import Mapping, Sequence
from typing import Any

from prometheus_client.metrics_core import GaugeMetricFamily


def gauge(prefix: str, name: str, text: str, labels: Sequence[str], values: Mapping[Any, float]) -> GaugeMetricFamily:
    """`values` has a tuple of label values for each sample."""
    family = GaugeMetricFamily(f"{prefix}_{name}", text, labels=labels)
    for label_values, value in values.items():
        family.add_metric(label_values, value)
    return family
