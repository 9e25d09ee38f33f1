"""Two sets of manifests, the chart's and ours, compared by what they do. Each difference is one line."""

import collections
import dataclasses
import json
import re

import yaml

from eyewall.changes.adoption import agent_settings
from eyewall.config import constants
from eyewall.config.names import UPSTREAM
from tests.chart.rights import Right, rights_in

ABSENT = "(none)"
_RIGHTS_KINDS = ("Role", "ClusterRole")
_LONGEST_VALUE = 160


@dataclasses.dataclass
class Comparison:
    differences: list[str] = dataclasses.field(default_factory=list)
    """Each reads `SUBJECT: FIELD: THE CHART'S -> OURS`."""
    counts: collections.Counter = dataclasses.field(default_factory=collections.Counter)
    """How much was compared."""

    def add(self, subject, field, theirs, ours):
        self.differences.append(f"{subject}: {field}: {theirs} -> {ours}")


def compare(chart, ours, version):
    """Both are lists of manifests, with the API server's defaults filled in."""
    found = Comparison()
    chart_objects, our_objects = _by_name(chart), _by_name(ours)
    for name in sorted(chart_objects.keys() | our_objects.keys()):
        found.counts["objects"] += 1
        if name in chart_objects and name in our_objects:
            _walk(found, name, (), _comparable(chart_objects[name]), _comparable(our_objects[name]))
        else:
            found.add(name, "object", *("exists" if name in side else ABSENT for side in (chart_objects, our_objects)))
    _compare_settings(found, chart_objects, our_objects, version)
    _compare_rights(found, rights_in(chart), rights_in(ours))
    return found


def _by_name(manifests):
    def name_of(manifest):
        namespace, name = manifest["metadata"].get("namespace"), manifest["metadata"]["name"]
        return f"{manifest['kind']} {name if namespace in (None, constants.NAMESPACE) else f'{namespace}/{name}'}"

    return {name_of(manifest): manifest for manifest in manifests}


def _compare_settings(found, chart, ours, version):
    def effective(objects):
        def container(name):
            return objects[name]["spec"]["template"]["spec"]["containers"][0]

        names = UPSTREAM.cilium
        return agent_settings.effective(
            objects[f"ConfigMap {names.config_map}"]["data"],
            version,
            agent=container(f"DaemonSet {names.daemon_set}"),
            operator=container(f"Deployment {names.operator}"),
        )

    before, after = effective(chart), effective(ours)
    found.counts["keys"] = len({key for side in (before, after) for keys in side.values.values() for key in keys})
    for each in agent_settings.differences(before, after):
        found.add("Settings", each.key, *(_shown(value) for value in (each.before, each.after)))


def _compare_rights(found, chart: set[Right], ours: set[Right]):
    """A right is no difference where the other side has it or a wider one."""
    found.counts["rights"] = len(chart | ours)
    verbs = collections.defaultdict(list)
    for side, other, is_charts in ((chart, ours, True), (ours, chart, False)):
        for right in sorted(side):
            if not any(each.covers(right) for each in other):
                verbs[right.holder, right.target, is_charts].append(right.verb)
    for (holder, target, is_charts), missing in sorted(verbs.items()):
        sides = " ".join(missing), ABSENT
        found.add(f"Rights of {holder}", target, *(sides if is_charts else sides[::-1]))


def _walk(found, subject, path, theirs, ours):
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in sorted(theirs.keys() | ours.keys()):
            _walk(found, subject, (*path, key), theirs.get(key), ours.get(key))
        return
    found.counts["fields"] += 1
    if json.dumps(theirs) != json.dumps(ours):
        found.add(subject, ".".join(path), _shown(theirs), _shown(ours))


def _shown(value):
    text = ABSENT if value is None else json.dumps(value, sort_keys=True, separators=(",", ":"))
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _comparable(manifest):
    """The object with lists keyed by what identifies their items, and without what is compared in another way."""
    kind, name = manifest["kind"], manifest["metadata"]["name"]
    fields = {key: value for key, value in manifest.items() if key not in ("metadata", "status")}
    fields |= _marks(manifest["metadata"])
    if kind in _RIGHTS_KINDS:
        fields.pop("rules", None)
    elif kind == "Secret":
        # The content is new in each render.
        files = {**fields.pop("data", {}), **fields.pop("stringData", {})}
        fields |= {"files": dict.fromkeys(files, True), "type": fields.get("type", "Opaque")}
    elif kind == "ConfigMap":
        data = {} if name == UPSTREAM.cilium.config_map else fields["data"]
        fields["data"] = {key: _parsed(key, text) for key, text in data.items()}
    elif kind in ("DaemonSet", "Deployment"):
        spec = dict(fields["spec"])
        template = spec.pop("template")
        fields |= {"spec": spec, "pod": _marks(template["metadata"]) | _pod(template["spec"])}
    return _keyed(fields)


def _marks(metadata):
    return {key: metadata.get(key) or {} for key in ("labels", "annotations")}


def _parsed(name, text):
    if name.endswith(".json"):
        return json.loads(text, object_hook=lambda fields: {_in_camel_case(key): fields[key] for key in fields})
    return yaml.safe_load(text) if name.endswith(".yaml") else text


def _in_camel_case(key):
    """Envoy reads a field under either spelling."""
    return re.sub("_([a-z])", lambda match: match[1].upper(), key)


def _pod(spec):
    """A volume's name means nothing outside its pod, so each mount shows the volume itself."""
    sources = {each["name"]: {key: each[key] for key in each if key != "name"} for each in spec.get("volumes", [])}
    pod, mounted = {key: value for key, value in spec.items() if key != "volumes"}, set()

    def container(given):
        mounts = {}
        for mount in given.get("volumeMounts", []):
            mounted.add(mount["name"])
            options = {key: value for key, value in mount.items() if value and key not in ("name", "mountPath")}
            mounts[mount["mountPath"].rstrip("/")] = options | sources[mount["name"]]
        env = {each["name"]: each.get("valueFrom") or each.get("value", "") for each in given.get("env", [])}
        # On the host's network, a pod's ports are host ports whether or not its template says so.
        ports = {
            str(port["containerPort"]): ({"hostPort": port["containerPort"]} if spec.get("hostNetwork") else {}) | port
            for port in given.get("ports", [])
        }
        rest = {key: value for key, value in given.items() if key != "volumeMounts"}
        return rest | _probes_by_number(given) | {"mounts": mounts, "env": env, "ports": ports}

    for group in ("initContainers", "containers"):
        pod[group] = {each["name"]: container(each) for each in spec.get(group, [])}
    return pod | {
        "hostUsers": spec.get("hostUsers", True),
        "initOrder": " ".join(pod["initContainers"]),
        "tolerations": {" ".join(str(each[key]) for key in sorted(each)): True for each in spec.get("tolerations", [])},
        "unmountedVolumes": {name: source for name, source in sources.items() if name not in mounted},
    }


def _probes_by_number(container):
    numbers = {port.get("name"): port["containerPort"] for port in container.get("ports", [])}
    return {
        key: probe | {"httpGet": probe["httpGet"] | {"port": numbers[probe["httpGet"]["port"]]}}
        for key, probe in container.items()
        if key.endswith("Probe") and isinstance(probe.get("httpGet", {}).get("port"), str)
    }


def _keyed(value, key=""):
    if isinstance(value, dict):
        return {name: _keyed(item, name) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    if key in ("add", "drop"):
        return dict.fromkeys(value, True)
    if value and all(isinstance(item, dict) for item in value):
        names = [item.get("key" if key == "items" else "name") for item in value]
        # The order of Envoy's filters is the order in which they run.
        is_a_set = None not in names and len(set(names)) == len(names) and not key.lower().endswith("filters")
        return {
            str(name if is_a_set else at): _keyed(item)
            for at, (name, item) in enumerate(zip(names, value, strict=True))
        }
    return value
