"""Small readers of live objects."""

import contextlib
from collections.abc import Iterable

import yaml

from eyewall.changes.adoption.containers import words_of
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.cli import documents
from eyewall.cluster import ownership
from eyewall.cluster.installation import Installation
from eyewall.config import ConfigError
from eyewall.config.names import NAMINGS, Labels, Naming


def title(live: Json) -> str:
    return f"{live['kind']} {live['metadata']['name']}"


def pod_of(workload: Json) -> Json:
    pod: Json = dig(workload, "spec", "template", "spec") or workload["spec"]
    return pod


def main_container(workload: Json) -> Json:
    """A sidecar may come first, so the workload's own name is tried before that."""
    containers: list[Json] = pod_of(workload)["containers"]
    names = (workload["metadata"]["name"], f"{workload['metadata']['name']}-agent")
    return next((each for each in containers if each["name"] in names), containers[0])


def flag(words: Iterable[str], name: str) -> str:
    """The value of the last `--name=value` or `--name value`."""
    words, value = list(words), ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.partition("=")[0] == f"--{name}":
            value = word.partition("=")[2] if "=" in word else following
    return value


def control_plane_flag(found: Installation, program: str, name: str) -> str:
    pods = (pod for pod in found.static_pods if program in pod["metadata"].get("labels", {}).values())
    return next(filter(None, (flag(words_of(main_container(pod)), name) for pod in pods)), "")


def k3s_flag(found: Installation, name: str) -> str:
    """k3s and RKE2 note their own arguments on each node."""
    annotations = (node["metadata"].get("annotations", {}) for node in found.nodes)
    texts = {each.get(f"{program}.io/node-args", "") for each in annotations for program in ("k3s", "rke2")}
    lists = (words for text in sorted(texts) if isinstance(words := parsed(text), list))
    return next(filter(None, (flag(map(str, words), name) for words in lists)), "")


def kubeadm_setting(found: Installation, *keys: str) -> str:
    return str(dig(parsed(found.data("kubeadm-config").get("ClusterConfiguration", "")), *keys) or "")


def parsed(text: str) -> object:
    """YAML or JSON from a ConfigMap, or None."""
    with contextlib.suppress(ConfigError, yaml.YAMLError):
        return documents.parse_yaml(text, "")
    return None


def mounted(found: Installation, workload: Json | None, key: str) -> Json | None:
    """The ConfigMap with this key that a workload's pods mount."""
    for volume in pod_of(workload).get("volumes", []) if workload else ():
        name = dig(volume, "configMap", "name") or ""
        if workload and key in found.data(name, workload["metadata"]["namespace"]):
            return found.find("ConfigMap", name, workload["metadata"]["namespace"])
    return None


def host_path(workload: Json, *mount_paths: str) -> str | None:
    """The folder of the node that some container has at one of these paths."""
    pod = pod_of(workload)
    folders = {volume["name"]: dig(volume, "hostPath", "path") for volume in pod.get("volumes", [])}
    containers = (*pod["containers"], *pod.get("initContainers", []))
    mounts = (mount for container in containers for mount in container.get("volumeMounts", []))
    found = (folders.get(mount["name"]) for mount in mounts if mount["mountPath"].rstrip("/") in mount_paths)
    return next((str(folder).rstrip("/") for folder in found if folder), None)


def naming_of(workload: Json, selectors: dict[Naming, Labels]) -> Naming | None:
    """An earlier release of Eyewall let a transformation's labels into selectors, so ours may have more."""
    selector = workload["spec"]["selector"]
    labels, is_ours = selector.get("matchLabels", {}), ownership.is_ours(workload)
    for naming in () if selector.get("matchExpressions") else NAMINGS:
        if labels == selectors[naming] or (is_ours and selectors[naming].items() <= labels.items()):
            return naming
    return None
