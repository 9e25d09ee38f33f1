"""The chart's values that become one key of Cilium's ConfigMap, each with that key and the chart's default."""

from eyewall.config.cilium_options import table

_FOUND = {path: (option.key, default) for option in table.OPTIONS for path, default in option.chart.items()}
# In the order of the chart's own reference, which decides between two values for one key.
OPTIONS = {path: _FOUND[path] for path in sorted(_FOUND, key=str.lower)}
