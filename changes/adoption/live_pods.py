"""What a running workload's pods were given beyond the usual, and whether the settings keep it."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from eyewall.changes.adoption.containers import main_container, words_of
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json, listed
from eyewall.config.checks.pods import marks
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import flags, selection
from eyewall.config.pods.own import OWN, is_among
from eyewall.config.problems import Problem, error, warning
from eyewall.config.workload import Workload

# Installers write these, or Eyewall has its own.
_OF_INSTALLERS = """cilium.io/* prometheus.io/scrape prometheus.io/port kubectl.kubernetes.io/* argocd.argoproj.io/*
objectset.rio.cattle.io/* kapp.k14s.io/* checksum/* scheduler.alpha.kubernetes.io/* createdby"""
_LABELS_OF_INSTALLERS = "helm.sh/chart app.kubernetes.io/version app.kubernetes.io/managed-by kubernetes.io/*"
# kubeadm's kube-proxy, and Typhoon's agents and flannel, mount these too.
_OTHER_USUAL_PATHS = ("/var/lib/kube-proxy", "/host", "/run/cilium", "/sys/fs/cgroup")
_HOW_TO_KEEP = "`eyewall convert --from cluster` prints the setting."


class Usual(NamedTuple):
    """What its installer puts into the pods, by name."""

    volumes: Collection[str] = ()
    variables: Collection[str] = ()
    flags: Collection[str] | None = None
    """None where the program's arguments are read elsewhere."""


def is_ours(workload: Json) -> bool:
    """Every pod of Eyewall's has a hash of what it reads."""
    annotations = dig(workload, "spec", "template", "metadata", "annotations") or {}
    return any(key.startswith("eyewall.io/") and key.endswith("-hash") for key in annotations)


def installers_volumes(setting: str, workload: Json) -> list[str]:
    """For an installer with no list of them: those that the command line names, or that our own pod has too."""
    container = main_container(workload)
    named = re.findall(r"(?:^|=)(/[^=]+)$", "\n".join(words_of(container)[1:]), re.MULTILINE)
    paths = [PurePosixPath(each) for each in (*OWN[setting].paths.split(), *_OTHER_USUAL_PATHS, *named)]
    mounted = {each["name"]: PurePosixPath(each["mountPath"]) for each in container.get("volumeMounts") or ()}
    extra = {
        name
        for name, path in mounted.items()
        if not any(path.is_relative_to(usual) or usual.is_relative_to(path) for usual in paths)
    }
    volumes = dig(workload, "spec", "template", "spec", "volumes") or ()
    return [name for name in (*mounted, *(each["name"] for each in volumes)) if name not in extra]


def given_in(workload: Json, usual: Usual, containers: Collection[str] = ()) -> Json:
    """In the keys of a workload's settings. `containers` names those that are no sidecars; by default, the first."""
    template = workload["spec"]["template"]
    pod, metadata = template["spec"], template.get("metadata") or {}
    running = [each for each in pod["containers"] if each.get("name") in containers] or pod["containers"][:1]
    # A variable that the command line uses is judged with its flag.
    in_flags = re.findall(r"\$\((\w+)\)", " ".join(words_of(running[0])))
    arguments = flags.arguments(running[0].get("args") or ())
    labels = (metadata.get("labels") or {}).items() - (dig(workload, "spec", "selector", "matchLabels") or {}).items()
    return {
        "annotations": _annotations(workload.get("metadata") or {}),
        "podAnnotations": _annotations(metadata),
        "podLabels": {key: value for key, value in sorted(labels) if not is_among(key, _LABELS_OF_INSTALLERS)},
        **{key: pod[key] for key in ("affinity", "topologySpreadConstraints", "priorityClassName") if pod.get(key)},
        "extraEnv": _unusual(running, "env", [*usual.variables, *in_flags]),
        "extraArgs": [
            word
            for each in arguments
            if usual.flags is not None and each.name and each.name not in usual.flags
            for word in each.words
        ],
        "extraVolumes": _unusual([pod], "volumes", usual.volumes),
        "extraVolumeMounts": _unusual(running, "volumeMounts", usual.volumes),
    }


def _annotations(metadata: Json) -> dict[str, str]:
    given = metadata.get("annotations") or {}
    return {
        key: text
        for key, text in given.items()
        if not is_among(key, _OF_INSTALLERS) and not marks.annotation_fault(key)
    }


def _unusual(holders: list[Json], field: str, usual: Collection[str]) -> list[Json]:
    found: list[Json] = []
    for holder in holders:
        found += [each for each in holder.get(field) or () if each["name"] not in usual and each not in found]
    return found


def not_kept(config: ClusterSettings, setting: str, workload: Json, carried: Json) -> Iterator[Problem]:
    """An error where a takeover would change what a program runs with, or its nodes. Otherwise a warning."""
    running, declared = Workload.model_validate(carried), config.setting(setting).value
    if setting == "cilium.envoy":
        declared = config.cilium.envoy.beside(config.cilium.agent)
    title, is_daemon_set = f"the running {setting}", OWN[setting].is_daemon_set
    for key, names in _missing(running, declared, config).items():
        report = error if key in ("extraEnv", "extraArgs", "extraVolumes") else warning
        if names:
            message = f"lacks {listed(names)}, which {title} has now, and a takeover would drop. {_HOW_TO_KEEP}"
            yield report(f"{setting}.{key}", message)
    before, after = running.node_choice["affinity"], declared.node_choice["affinity"]
    if not selection.covers({"affinity": before}, declared.node_choice):
        yield (error if is_daemon_set else warning)(
            f"{setting}.affinity",
            f"lacks the required node affinity of {title}, so its pods could start on nodes that it keeps them off "
            f"now. {_HOW_TO_KEEP}",
        )
    elif any(kind not in after for kind in before):
        yield warning(
            f"{setting}.affinity", f"lacks rules that {title} has now, and a takeover would drop. {_HOW_TO_KEEP}"
        )


def _missing(running: Workload, declared: Workload, config: ClusterSettings) -> dict[str, list[str]]:
    """By name: a new value is someone's choice, and shows among the differences."""
    before, after = _names(running), _names(declared)
    after["podLabels"] += config.common_labels
    return {key: [name for name in names if name not in after[key]] for key, names in before.items()}


def _names(settings: Workload) -> dict[str, list[str]]:
    return {
        "annotations": list(settings.annotations),
        "podLabels": list(settings.pod_labels),
        "podAnnotations": list(settings.pod_annotations),
        "priorityClassName": ["a class"] if settings.priority_class_name else [],
        "topologySpreadConstraints": [each.topology_key for each in settings.topology_spread_constraints],
        "extraEnv": [each.name for each in settings.extra_env],
        "extraArgs": [f"--{each.name}" for each in flags.arguments(settings.extra_args)],
        "extraVolumes": [each.mount_path for each in settings.mounts],
    }
