"""The chart's values for logs, profiles, flow exports and the like, which become raw keys by more than a copy."""

import json
from collections.abc import Iterator

from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.values import Value, as_text

_COPIED = {
    "configDriftDetection.driftChecker": "enable-drift-checker",
    "configDriftDetection.enabled": "enable-dynamic-config",
    "pprof.blockProfileRate": "pprof-block-profile-rate",
    "pprof.mutexProfileFraction": "pprof-mutex-profile-fraction",
}
_OPERATOR_PROFILES = {
    "enabled": "operator-pprof",
    "address": "operator-pprof-address",
    "port": "operator-pprof-port",
    "blockProfileRate": "operator-pprof-block-profile-rate",
    "mutexProfileFraction": "operator-pprof-mutex-profile-fraction",
}
_FLOW_EXPORT = {
    "aggregationInterval": "hubble-export-aggregation-interval",
    "allowList": "hubble-export-allowlist",
    "denyList": "hubble-export-denylist",
    "fieldAggregate": "hubble-export-fieldaggregate",
    "fieldMask": "hubble-export-fieldmask",
    "fileCompress": "hubble-export-file-compress",
    "fileMaxBackups": "hubble-export-file-max-backups",
    "fileMaxSizeMb": "hubble-export-file-max-size-mb",
}


def raw_keys(chart: Chart) -> Iterator[tuple[str, Value]]:
    """Each key with the value that it takes."""
    paths = _COPIED | {f"operator.pprof.{name}": key for name, key in _OPERATOR_PROFILES.items()}
    if (export := chart.get("hubble.export.static.enabled")).flag():
        path = chart.get("hubble.export.static.filePath", chart.default("hubble.export.static.filePath"))
        for source in (export.standing_for(path.data), path):
            yield "hubble-export-file-path", source
        # Charts before 1.18 had some of these one level up, and later ones let that place win.
        for section in ("hubble.export.static", "hubble.export"):
            paths |= {f"{section}.{name}": key for name, key in _FLOW_EXPORT.items()}
    for name, key in paths.items():
        if (value := chart.get(name)).known:
            yield key, value
    if (ignored := chart.get("configDriftDetection.ignoredKeys")).known:
        yield "ignore-flags-drift-checker", ignored.standing_for(",".join(ignored.words()))
    options = {".".join(keys): value for keys, value in chart.values.under("logOptions").items()}
    for value in options.values():
        yield "log-opt", value.standing_for(_json({name: as_text(each.data) for name, each in options.items()}))
    # While these features are on, the chart's defaults are not Cilium's.
    groups, limits = "prometheus.controllerGroupMetrics", "ciliumEndpointSlice.rateLimits"
    if (value := chart.get(groups, chart.default(groups) if chart.flag("prometheus.enabled") else None)).known:
        yield "controller-group-metrics", value
    if chart.flag("ciliumEndpointSlice.enabled") or chart.flag("enableCiliumEndpointSlice"):
        value = chart.get(limits, chart.default(limits))
        yield "ces-rate-limits", value.standing_for(_json(value.data))


def _json(data: object) -> str:
    return json.dumps(data, separators=(",", ":"), default=str)
