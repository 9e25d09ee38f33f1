"""Sorts what someone else's pods were given into pod settings, and what no setting can carry."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pydantic

from eyewall.changes.facts import Json
from eyewall.config.checks import pods as pod_checks
from eyewall.config.model import ClusterSettings
from eyewall.config.names import NAMINGS
from eyewall.config.pods import flags, own
from eyewall.config.pods.selection import HOSTNAME, PREFERRED, REQUIRED
from eyewall.config.problems import errors_in

MAPPINGS = ("annotations", "podLabels", "podAnnotations")
# What the API server fills in, and the name of a container, which is always the variable's own.
_IMPLIED = {"defaultMode": 420, "divisor": "0", "apiVersion": "v1"}
_NOT_WITHOUT_AN_AGENT = {"key": "cilium.io/no-schedule", "operator": "NotIn", "values": ["true"]}
_BESIDE_AN_AGENT = [
    {"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": dict(names.cilium.agent_selector)}}
    for names in NAMINGS.values()
]


class Lost(NamedTuple):
    key: str
    """The pod setting that cannot hold it, such as `extraEnv`."""
    name: str
    reason: str
    """It quotes no value of a variable or flag."""


class Sorted(NamedTuple):
    kept: Json
    lost: list[Lost]


def sort(config: ClusterSettings, setting: str, given: Json) -> Sorted:
    """`given` has the keys of a workload's settings, with values as a manifest has them."""
    pods = next(each for each in own.every_workload(config) if each.setting == setting)
    found = Sorted({}, [])
    for key, name, addition in _items(pods, given):
        trial = _with(found.kept, _as_text(addition))
        if reason := _expansion(addition) or _fault(config, pods, trial):
            found.lost.append(Lost(key, name, reason))
        else:
            found.kept.update(trial)
    return found


def _items(pods: own.Pods, given: Json) -> Iterator[tuple[str, str, Json]]:
    """Each thing that can be carried or lost alone, without what Eyewall does anyway."""
    for key in MAPPINGS:
        for name, value in given.get(key, {}).items():
            if key != "podLabels" or pods.own_labels.get(name) != value:
                yield key, name, {key: {name: value}}
    for kind, rules in without_defaults(pods, given.get("affinity") or {}).items():
        yield "affinity", kind, {"affinity": {kind: rules}}
    for spread in given.get("topologySpreadConstraints", ()):
        yield "topologySpreadConstraints", _field(spread, "topologyKey"), {"topologySpreadConstraints": [spread]}
    if (name := given.get("priorityClassName")) and name != pods.own.priority_class:
        yield "priorityClassName", str(name), {"priorityClassName": name}
    for variable in map(_cleaned, given.get("extraEnv", ())):
        yield "extraEnv", _field(variable, "name"), {"extraEnv": [variable]}
    for argument in flags.arguments([str(word) for word in given.get("extraArgs", ())]):
        yield "extraArgs", f"--{argument.name}" if argument.name else "a word", {"extraArgs": list(argument.words)}
    volumes, mounts = (list(map(_cleaned, given.get(key, ()))) for key in ("extraVolumes", "extraVolumeMounts"))
    for name in dict.fromkeys(_field(each, "name") for each in (*volumes, *mounts)):
        named = {"extraVolumes": volumes, "extraVolumeMounts": mounts}
        addition = {key: [each for each in items if _field(each, "name") == name] for key, items in named.items()}
        yield "extraVolumes" if addition["extraVolumes"] else "extraVolumeMounts", name, addition
    for mount in given.get("extraHostPathMounts", ()):
        yield "extraHostPathMounts", _field(mount, "name"), {"extraHostPathMounts": [mount]}


def _field(item: object, name: str) -> str:
    return str(item.get(name)) if isinstance(item, dict) else "an item"


def without_defaults(pods: own.Pods, affinity: Json) -> Json:
    """The chart and kubeadm keep pods apart, and beside an agent, as Eyewall's pods are without being told."""
    found = {}
    for kind, rules in affinity.items():
        if isinstance(rules, dict):
            rules = {when: kept for when, terms in rules.items() if (kept := _own_terms(pods, kind, when, terms))}
        if rules:
            found[kind] = rules
    return found


def _own_terms(pods: own.Pods, kind: str, when: str, terms: Any) -> Any:
    if (pods.setting, kind, when) == ("cilium.envoy", "nodeAffinity", REQUIRED):
        return _without_the_charts_label(terms)
    if not isinstance(terms, list):
        return terms
    if (kind, when) == ("podAffinity", REQUIRED) and pods.setting in ("cilium.envoy", "cilium.hubble.relay"):
        return [term for term in terms if term not in _BESIDE_AN_AGENT]
    # Host ports keep the network's own pods apart, and CoreDNS has a spread.
    if kind == "podAntiAffinity" and (pods.own.builds_the_network or (pods.setting, when) == ("coredns", PREFERRED)):
        return [term for term in terms if not _keeps_its_pods_apart(term, pods)]
    return terms


def _keeps_its_pods_apart(term: object, pods: own.Pods) -> bool:
    term = term.get("podAffinityTerm", term) if isinstance(term, dict) else term
    labels = [pair for names in NAMINGS.values() for pair in pods.own.labels(names).items()]
    selectors: list[Json] = [{"matchLabels": {key: value}} for key, value in labels]
    selectors += [{"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]} for key, value in labels]
    return any(term == {"topologyKey": HOSTNAME, "labelSelector": selector} for selector in selectors)


def _without_the_charts_label(required: Any) -> Any:
    """Envoy follows the agents, wherever that label keeps those away."""
    try:
        terms = [
            {field: kept for field, each in term.items() if (kept := _but_the_charts_label(each))}
            for term in required["nodeSelectorTerms"]
        ]
    except (TypeError, LookupError, AttributeError):
        return required
    return {**required, "nodeSelectorTerms": terms} if all(terms) else None


def _but_the_charts_label(requirements: list[Json]) -> list[Json]:
    return [each for each in requirements if each != _NOT_WITHOUT_AN_AGENT]


def _cleaned(data: Any) -> Any:
    if not isinstance(data, dict):
        return list(map(_cleaned, data)) if isinstance(data, list) else data
    stated = {key: value for key, value in data.items() if key != "containerName" and _IMPLIED.get(key, "") != value}
    return {key: _cleaned(value) for key, value in stated.items()}


def _texts(addition: Json) -> list[object]:
    values = [each.get("value") for each in addition.get("extraEnv", ()) if isinstance(each, dict)]
    return [*values, *addition.get("extraArgs", ())]


def _expansion(addition: Json) -> str | None:
    if any(re.search(r"\$\(\w+\)", str(text).replace("$$", "")) for text in _texts(addition)):
        return "it takes in another variable through $(...), and Eyewall passes text on as text."
    return None


def _as_text(addition: Json) -> Json:
    """To the kubelet $$ is one $, which is how the settings write it."""
    if "extraArgs" in addition:
        return {"extraArgs": [word.replace("$$", "$") for word in addition["extraArgs"]]}
    if isinstance(text := next(iter(_texts(addition)), None), str):
        return {"extraEnv": [{**addition["extraEnv"][0], "value": text.replace("$$", "$")}]}
    return addition


def _with(kept: Json, addition: Json) -> Json:
    joined = dict(kept)
    for key, value in addition.items():
        if isinstance(value, list) and value:
            joined[key] = [*kept.get(key, ()), *value]
        elif value:
            joined[key] = {**kept.get(key, {}), **value} if isinstance(value, dict) else value
    return joined


def _fault(config: ClusterSettings, pods: own.Pods, trial: Json) -> str | None:
    try:
        settings = pods.settings.model_validate({"resources": pods.settings.resources, **trial})
    except pydantic.ValidationError as refusal:
        detail = refusal.errors()[0]
        field = next(step for step in reversed(detail["loc"]) if isinstance(step, str))
        return str(detail["ctx"]["error"]) if detail["type"] == "value_error" else f"Eyewall takes no such {field}."
    errors = errors_in(pod_checks.of_workload(config, pods._replace(settings=settings), ()))
    return errors[0].message if errors else None
