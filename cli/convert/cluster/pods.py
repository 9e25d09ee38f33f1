"""Turns what was added to a running workload's pods into its pod settings."""

from eyewall.changes.adoption import addon_extras, features, live_pods, pod_extras, pod_settings
from eyewall.changes.adoption.containers import words_of
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import Outcome
from eyewall.config import ClusterConfig
from eyewall.config.pods import flags

# The record tells these apart, and the pods do not.
_RECORDED_AS = {"extraVolumes": "extraHostPathMounts", "extraVolumeMounts": "extraHostPathMounts"}


def convert(conversion: Conversion, config: ClusterConfig, group: str, workload: Json, ours: Json) -> None:
    """`ours` is the workload as the settings so far declare it."""
    install, source = conversion.found.install, f"the pods of {live.title(workload)}"
    # What the chart's pods cannot keep is refused by name elsewhere.
    is_the_charts = bool(install and install.is_from_the_chart and group.startswith("cilium."))
    if live_pods.is_ours(workload):
        given = _recorded(conversion, group, workload, ours)
    elif install and is_the_charts:
        given = pod_extras.given(install, group, features.EXPLAINED)
    elif group in ("coredns", "kubeProxy"):
        given = addon_extras.given(group, workload)
    else:
        given = _beyond_ours(group, workload, ours)
    found = pod_settings.sort(config, group, given)
    for key, data in found.kept.items():
        conversion.set(f"{group}.{key}", data, f"{key} of {source}")
    for key, name, reason in found.lost:
        if key in pod_settings.MAPPINGS:
            conversion.report(Outcome.DROPPED, f"{name} in {key} of {source}", reason.rstrip("."))
        elif not is_the_charts:
            conversion.report(Outcome.UNSUPPORTED, f"{name} in {key} of {source}", reason.rstrip("."))
    if (policy := live.pod_of(workload).get("dnsPolicy")) not in (
        None,
        live.pod_of(ours).get("dnsPolicy", "ClusterFirst"),
    ):
        conversion.set(f"{group}.dnsPolicy", policy, f"dnsPolicy of {source}")


def _names(workload: Json, field: str) -> list[str]:
    return [each["name"] for container in live.pod_of(workload)["containers"] for each in container.get(field, ())]


def _beyond_ours(group: str, workload: Json, ours: Json) -> Json:
    """For Typhoon's pods and their like. Their flags, and Cilium's variables, are read as settings."""
    variables = [*_names(ours, "env"), *(name for name in _names(workload, "env") if flags.key_of_variable(name))]
    given = live_pods.given_in(workload, live_pods.Usual(live_pods.installers_volumes(group, workload), variables))
    if group == "flannel":
        arguments = flags.arguments(words_of(live.main_container(workload)))
        given["extraArgs"] = [word for each in arguments if flags.is_taken(group, each) for word in each.words]
    return given


def _recorded(conversion: Conversion, group: str, workload: Json, ours: Json) -> Json:
    """Only the settings that the record names. What a program's transformations added comes back with that program."""
    recorded = conversion.record.written.values if conversion.record and conversion.record.written else {}
    pod, declared = live.pod_of(workload), live.pod_of(ours)
    usual = live_pods.Usual(
        [each["name"] for each in declared.get("volumes", ())],
        _names(ours, "env"),
        [each.name for each in flags.arguments(live.main_container(ours).get("args", ()))],
    )
    given = live_pods.given_in(workload, usual, [each["name"] for each in declared["containers"]])
    for key, field in (("podLabels", "labels"), ("podAnnotations", "annotations")):
        theirs, built_in = (dig(each, "spec", "template", "metadata", field) or {} for each in (workload, ours))
        own = given[key] | {name: text for name, text in theirs.items() if name.startswith("prometheus.io/")}
        given[key] = {name: text for name, text in own.items() if built_in.get(name) != text}
    given["topologySpreadConstraints"] = [
        each
        for each in pod.get("topologySpreadConstraints", ())
        if each not in declared.get("topologySpreadConstraints", ())
    ]
    return {
        key: data
        for key, data in given.items()
        if {f"{group}.{key}", f"{group}.{_RECORDED_AS.get(key)}"} & recorded.keys()
    }
