"""Turns what the chart adds to its pods into pod settings. A flag or variable that sets a key becomes that key."""

import dataclasses
from collections.abc import Iterator

from eyewall.changes.adoption import agent_settings, pod_settings
from eyewall.changes.facts import Json
from eyewall.cli.convert.helm import defaults
from eyewall.cli.convert.helm.chart import Chart
from eyewall.cli.convert.helm.options import OPTIONS
from eyewall.cli.convert.values import Outcome, Value, as_text
from eyewall.config import cilium_keys
from eyewall.config.checks.pods import marks
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import flags

WORKLOADS = {
    "": "cilium.agent",
    "operator.": "cilium.operator",
    "envoy.": "cilium.envoy",
    "hubble.relay.": "cilium.hubble.relay",
    "hubble.ui.": "cilium.hubble.ui",
}
_OF_A_CONTAINER = ("extraEnv", "extraArgs", "extraVolumes", "extraVolumeMounts", "extraHostPathMounts")
_MAPPINGS = (*pod_settings.MAPPINGS, "affinity")
_PATH_OF_KEY = {key: path for path, (key, _) in OPTIONS.items()}
_ENDPOINT = {"KUBERNETES_SERVICE_HOST": "k8sServiceHost", "KUBERNETES_SERVICE_PORT": "k8sServicePort"}
_BACKOFF = [
    {"name": "KUBE_CLIENT_BACKOFF_BASE", "value": "1"},
    {"name": "KUBE_CLIENT_BACKOFF_DURATION", "value": "120"},
]
# They say where a program finds its settings, and are none themselves.
_NO_KEYS = ("config", "config-dir", "k8s-namespace")
_COMMENTS = {"annotations": "on the workload alone; the chart also put them on its account and roles"}
_LOSSES = (Outcome.DROPPED, Outcome.UNSUPPORTED, Outcome.REFUSED)


@dataclasses.dataclass(eq=False)
class _Item(Value):
    """One item of a list. The report has one line for the list, so a loss must win over what became of the others."""

    name: str = ""

    def settle(self, outcome: Outcome, reason: str = "", *, is_grave: bool | None = None) -> None:
        if self.outcome is None and self.origin and outcome in _LOSSES:
            _lose(self.origin, outcome, f"{self.name}: {reason}")
        super().settle(outcome, reason, is_grave=is_grave)


def _lose(value: Value, outcome: Outcome, reason: str) -> None:
    while value.origin:
        value = value.origin
    if value.outcome in _LOSSES:
        outcome, reason = max(outcome, value.outcome, key=_LOSSES.index), f"{value.reason}; {reason}"
    value.outcome = None
    value.settle(outcome, reason)


def lift_keys(chart: Chart) -> None:
    """Put each such key where the chart's own value for it would be, so that later steps convert it."""
    lifted: dict[str, object] = {}
    for prefix, program in (("", "agent"), ("operator.", "operator")):
        # A flag wins over a variable, so it comes last.
        own: dict[str, _Item] = {}
        for field, lift in (("extraEnv", _from_variables), ("extraArgs", _from_arguments)):
            if isinstance((value := chart.get(prefix + field)).data, list):
                found, rest = lift(chart, program, value.data)
                own |= {
                    path: _Item(text, value.file, value.path, origin=value, name=name) for path, name, text in found
                }
                value.data = rest
        for path, item in own.items():
            if lifted.setdefault(path, item.data) == item.data:
                chart.values.put(tuple(path.split(".")), item)
            else:
                item.settle(Outcome.UNSUPPORTED, "the agent has another value, and the two share one here")


def _is_key(chart: Chart, program: str, name: str) -> bool:
    key = cilium_keys.keys_of(chart.version.series).get(name)
    return key is not None and program in key.programs and name not in _NO_KEYS


def _path_of(key: str) -> str:
    return _PATH_OF_KEY.get(key, f"extraConfig.{key}")


def _from_variables(
    chart: Chart, program: str, variables: list[object]
) -> tuple[list[tuple[str, str, str]], list[object]]:
    found, rest = [], []
    for each in variables:
        is_plain = isinstance(each, dict) and each.keys() == {"name", "value"} and each["value"] not in (None, "")
        name, text = (str(each["name"]), as_text(each["value"])) if is_plain and isinstance(each, dict) else ("", "")
        if name in _ENDPOINT:
            found.append((_ENDPOINT[name], name, text))
        elif (key := flags.key_of_variable(name)) and _is_key(chart, program, key):
            found.append((_path_of(key), name, text))
        elif not (program == "agent" and chart.version >= (1, 18) and {"name": name, "value": text} in _BACKOFF):
            rest.append(each)
    return found, rest


def _from_arguments(chart: Chart, program: str, words: list[object]) -> tuple[list[tuple[str, str, str]], list[object]]:
    of_keys: list[str] = []
    rest: list[object] = []
    for argument in flags.arguments(list(map(as_text, words))):
        is_key = argument.words[0].startswith("--") and _is_key(chart, program, argument.name)
        # To Cilium, a name and a value in one word with a space between them is no flag.
        (of_keys if is_key and " " not in argument.words[0].partition("=")[0] else rest).extend(argument.words)
    container = {"args": of_keys}
    written = agent_settings.effective({}, chart.version, agent=container, operator=container).written[program]
    return [(_path_of(key), f"--{key}", text) for key, text in written.items()], rest


def convert(chart: Chart) -> None:
    _common_labels(chart)
    _disruption_budget(chart)
    # Only what the checks of single items need. The whole stack file is checked later.
    privileged = chart.draft.get("cilium.privileged") is True
    config = ClusterSettings(naming="upstream", cilium={"version": str(chart.version), "privileged": privileged})
    for prefix, setting in WORKLOADS.items():
        given, sources = _given(chart, prefix)
        if sources and prefix == "envoy." and chart.draft.get("cilium.envoy.daemonSet") is False:
            for value in (value for values in sources.values() for value in values):
                value.settle(Outcome.BUILT_IN, "it has no effect while Envoy runs inside the agent")
        elif sources:
            _write(chart, setting, pod_settings.sort(config, setting, given), sources)
        if prefix != "envoy." or chart.draft.get("cilium.envoy.daemonSet") is not False:
            chart.carry(f"{setting}.dnsPolicy", f"{prefix}dnsPolicy")


def _paths(prefix: str) -> Iterator[tuple[str, str]]:
    for key in (*_MAPPINGS, "topologySpreadConstraints", "priorityClassName"):
        yield key, prefix + key
    for container in ("frontend.", "backend.") if prefix == "hubble.ui." else ("",):
        yield from ((key, prefix + container + key) for key in _OF_A_CONTAINER)


def _given(chart: Chart, prefix: str) -> tuple[Json, dict[str, list[Value]]]:
    """What the input adds to a workload, and the values that say so, by the key of each setting."""
    given: Json = {}
    sources: dict[str, list[Value]] = {}
    for key, path in _paths(prefix):
        data, changed = chart.tree(path)
        changed = [value for value in changed if not value.is_hidden]
        # Elsewhere the chart has no such value, and ignores it.
        if not changed or not any(
            defaults.reads(release, defaults.parted(path)) or defaults.parted(path) in defaults.sections()
            for release in defaults.releases()
        ):
            continue
        kind = dict if key in _MAPPINGS else str if key == "priorityClassName" else list
        if data is not None and not isinstance(data, kind):
            for value in changed:
                value.refuse("it does not have the shape that a pod takes")
            continue
        if kind is list:
            given[key] = [*given.get(key, ()), *(each for each in data or () if each not in given.get(key, ()))]
        elif data:
            given[key] = data
        sources.setdefault(key, []).extend(changed)
    return given, sources


def _write(chart: Chart, setting: str, found: pod_settings.Sorted, sources: dict[str, list[Value]]) -> None:
    for key, name, reason in found.lost:
        is_mark = key in pod_settings.MAPPINGS
        values = [value for value in sources[key] if key not in _MAPPINGS or f".{name}." in f".{value.path}."]
        for value in values or sources[key]:
            _lose(value, Outcome.DROPPED if is_mark else Outcome.UNSUPPORTED, f"{name}: {reason.rstrip('.')}")
    for key, values in sources.items():
        if key in found.kept:
            chart.draft.set(f"{setting}.{key}", found.kept[key], *values, comment=_COMMENTS.get(key, ""))
        for value in values:
            # A list whose items all became keys is settled with those.
            if value.data != [] or key not in ("extraEnv", "extraArgs"):
                value.settle(Outcome.BUILT_IN, "Eyewall's pods have that already")


def _common_labels(chart: Chart) -> None:
    for keys, value in chart.values.under("commonLabels").items():
        key = ".".join(keys)
        if fault := marks.common_label_fault(key, as_text(value.data)):
            value.settle(Outcome.DROPPED, f"it {fault}")
        else:
            chart.draft.set(("commonLabels", key), as_text(value.data), value)


def _disruption_budget(chart: Chart) -> None:
    section = "operator.podDisruptionBudget"
    if chart.flag(f"{section}.enabled"):
        chart.write("cilium.operatorDisruptionBudget", True, f"{section}.enabled")
        for value in chart.tree(section)[1]:
            value.settle(Outcome.CHANGES, "Eyewall's budget lets one pod go at a time, and any that is unhealthy")
