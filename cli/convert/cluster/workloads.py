"""Pins each workload's image, size and placement, wherever the live one differs from what Eyewall would declare."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from eyewall.changes.adoption.containers import words_of
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.changes.snapshot import split
from eyewall.cli.convert.cluster import live, pods
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.values import NO_SETTING, Outcome
from eyewall.cluster import ownership
from eyewall.cluster.status.pods import selects
from eyewall.components.rendering import render
from eyewall.config import ClusterConfig, base, constants, values, versions
from eyewall.config.names import TYPHOON

_EVERY_TAINT = {"operator": "Exists"}


class Workload(NamedTuple):
    kind: str
    name: str
    image: versions.ImageName
    replicas: str | None = None


_WORKLOADS = {
    "cilium.agent": Workload("DaemonSet", TYPHOON.cilium.daemon_set, "cilium_agent"),
    "cilium.operator": Workload("Deployment", TYPHOON.cilium.operator, "cilium_operator", "cilium.operatorReplicas"),
    "cilium.envoy": Workload("DaemonSet", TYPHOON.envoy.name, "cilium_envoy"),
    "cilium.hubble.relay": Workload("Deployment", TYPHOON.hubble.relay, "hubble_relay", "cilium.hubble.relay.replicas"),
    "cilium.hubble.ui": Workload("Deployment", TYPHOON.hubble_ui.name, "hubble_ui", "cilium.hubble.ui.replicas"),
    "flannel": Workload("DaemonSet", TYPHOON.flannel.name, "flannel"),
    "kubeProxy": Workload("DaemonSet", TYPHOON.kube_proxy.name, "kube_proxy"),
    "coredns": Workload("Deployment", TYPHOON.coredns.name, "coredns", "coredns.replicas"),
    "monitors.dns": Workload("DaemonSet", TYPHOON.dns_detector.name, "python"),
    "monitors.serviceMap": Workload("DaemonSet", TYPHOON.service_map.name, "python"),
}


def convert(conversion: Conversion) -> None:
    config = conversion.config()
    running = dict(_running(conversion, config))
    _images(conversion, config, running)
    _pull_secrets(conversion, running)
    _pace(conversion, [workload for workload in running.values() if workload["kind"] == "DaemonSet"])
    # Other pods follow the agents, so those are placed first.
    for groups in ({"cilium.agent"} & running.keys(), running.keys() - {"cilium.agent"}):
        config = conversion.config()
        declared = {live.title(each): each for each in (render(config) if groups else ())}
        for group in sorted(groups):
            if ours := declared.get(live.title(running[group])):
                _replicas(conversion, group, running[group])
                _resources(conversion, group, running[group], ours, live.main_container)
                if group == "cilium.hubble.ui":
                    _resources(conversion, f"{group}.backend", running[group], ours, _ui_backend)
                _placement(conversion, group, running[group], ours)
                pods.convert(conversion, config, group, running[group], ours)


def _running(conversion: Conversion, config: ClusterConfig) -> Iterator[tuple[str, Json]]:
    for group, (kind, name, *_) in _WORKLOADS.items():
        find = conversion.found.of_cilium if group.startswith("cilium") else conversion.found.find
        if config.declares(group) and (workload := find(kind, name)):
            yield group, workload


def _pull_secrets(conversion: Conversion, running: dict[str, Json]) -> None:
    """All pods get every secret, the probes' too, unless Eyewall's record says that a workload has its own."""
    recorded = conversion.record.written.values if conversion.record and conversion.record.written else {}
    shared: list[str] = []
    for group, workload in running.items():
        own = split(recorded.get(f"{group}.imagePullSecrets", ""))
        names = [each["name"] for each in live.pod_of(workload).get("imagePullSecrets", [])]
        shared += [name for name in names if name not in own]
        if own:
            conversion.set(f"{group}.imagePullSecrets", own, f"the pull secrets of {live.title(workload)}")
    conversion.set("imagePullSecrets", list(dict.fromkeys(shared)), "the pods' pull secrets")


def _images(conversion: Conversion, config: ClusterConfig, running: dict[str, Json]) -> None:
    images = {_WORKLOADS[group].image: live.main_container(workload)["image"] for group, workload in running.items()}
    if "flannel" in running and (installers := live.pod_of(running["flannel"]).get("initContainers")):
        images["flannel_cni"] = installers[0]["image"]
    if "cilium.hubble.ui" in running and (backend := _ui_backend(running["cilium.hubble.ui"])):
        images["hubble_ui_backend"] = backend["image"]
    usual = config.derive(registry=None, images=None)
    mirrors = {_mirror(image, usual.image(name)) for name, image in images.items()}
    if len(mirrors) == 1 and (mirror := mirrors.pop()) and not conversion.objections({"registry": mirror}):
        conversion.set("registry", mirror, "the images", "also for the image of the monitors and probes")
        config = conversion.config()
    for name, image in images.items():
        if image != config.image(name):
            comment = (
                "as it runs; change it together with cilium.version" if name.startswith(("cilium", "hubble")) else ""
            )
            conversion.set(f"images.{base.camel(name)}", image, f"the image of {name.replace('_', ' ')}", comment)


def _mirror(image: str, usual: str) -> str | None:
    """What stands in the place of the usual image's host."""
    host, _, path = _repository(usual).partition("/")
    mirror = _repository(image).removesuffix(f"/{path}")
    return mirror if mirror not in (host, _repository(image)) else None


def _repository(image: str) -> str:
    folder, slash, name = image.partition("@")[0].rpartition("/")
    return folder + slash + name.partition(":")[0]


def _pace(conversion: Conversion, daemon_sets: list[Json]) -> None:
    """One setting paces them all, and the CNI's comes first."""
    for daemon_set in daemon_sets[:1]:
        source = f"the update strategy of {live.title(daemon_set)}"
        if pace := dig(daemon_set, "spec", "updateStrategy", "rollingUpdate", "maxUnavailable"):
            conversion.set("rollout.maxUnavailable", pace, source)
        if dig(daemon_set, "spec", "updateStrategy", "type") == "OnDelete" and not ownership.is_ours(daemon_set):
            conversion.report(Outcome.DROPPED, source, "Eyewall replaces the pods itself, in stages")


def _replicas(conversion: Conversion, group: str, workload: Json) -> None:
    if group == "coredns" and (scaler := _autoscaler(conversion, workload)):
        conversion.set("coredns.autoscaled", True, live.title(scaler), f"{live.title(scaler)} sets the replicas")
    elif (setting := _WORKLOADS[group].replicas) and not (
        group == "coredns" and conversion.draft.get("coredns.autoscaled")
    ):
        replicas, comment = workload["spec"].get("replicas", 1), ""
        room = sum(selects(workload, node) for node in conversion.found.nodes)
        if group == "cilium.operator" and 0 < room < replicas:
            comment = f"of {replicas}, since each needs a node of its own"
            conversion.note(
                f"Cilium's operator gets {room} of its {replicas} replicas. The others have no node to run on."
            )
            replicas = room
        conversion.set(setting, replicas, f"the replicas of {live.title(workload)}", comment)


def _autoscaler(conversion: Conversion, workload: Json) -> Json | None:
    name = workload["metadata"]["name"]
    for each in conversion.found.every("HorizontalPodAutoscaler"):
        if dig(each, "spec", "scaleTargetRef", "name") == name:
            return each
    for each in conversion.found.every("Deployment"):
        # That is how cluster-proportional-autoscaler is told.
        if live.flag(words_of(live.main_container(each)), "target").lower() == f"deployment/{name}":
            return each
    return None


def _ui_backend(workload: Json) -> Json:
    return next((each for each in live.pod_of(workload)["containers"] if each["name"] == TYPHOON.hubble_ui.backend), {})


def _resources(
    conversion: Conversion, group: str, workload: Json, ours: Json, container_of: Callable[[Json], Json]
) -> None:
    theirs, declared = (container_of(each).get("resources", {}) for each in (workload, ours))
    source = f"the resources of {live.title(workload)}"
    for kind in ("requests", "limits"):
        for name, amount in theirs.get(kind, {}).items():
            usual = dig(declared, kind, name)
            if name not in ("cpu", "memory"):
                conversion.report(Outcome.DROPPED, f"{name} in {source}", NO_SETTING)
            elif usual is None or values.amount_of(str(amount)) != values.amount_of(usual):
                conversion.set(f"{group}.resources.{kind}.{name}", str(amount), source)
    for name, amount in declared.get("limits", {}).items():
        if not dig(theirs, "limits", name):
            conversion.report(Outcome.CHANGES, source, f"it gets a {name} limit of {amount}; see {group}.resources")


def _placement(conversion: Conversion, group: str, workload: Json, ours: Json) -> None:
    theirs, declared = live.pod_of(workload), live.pod_of(ours)
    source = f"the placement of {live.title(workload)}"
    selector = theirs.get("nodeSelector", {})
    if labels := dict(selector.items() - declared.get("nodeSelector", {}).items()):
        conversion.set(f"{group}.nodeSelector", labels, source)
    tolerations, built_in = (list(map(_plain, pod.get("tolerations", []))) for pod in (theirs, declared))
    if group == "cilium.agent" and _EVERY_TAINT not in tolerations:
        # A list narrows the agents down to it, and to the taints of a node that has no network yet.
        keys = (*constants.BOOTSTRAP_TAINTS, *conversion.config().daemonset_tolerations)
        built_in = [{"key": key, **_EVERY_TAINT} for key in keys]
        added = [each for each in tolerations if each not in built_in] or tolerations[:1] or built_in[:1]
    elif ownership.is_ours(workload):
        added = [each for each in tolerations if each not in built_in]
    else:
        added = [each for each in tolerations if not any(_covers(other, each) for other in built_in)]
    if added:
        conversion.set(f"{group}.tolerations", added, source)


def _plain(toleration: Json) -> Json:
    return {"operator": "Equal", **{key: value for key, value in toleration.items() if value not in (None, "")}}


def _covers(wide: Json, narrow: Json) -> bool:
    is_wider = all(wide.get(field) in (None, narrow.get(field)) for field in ("key", "effect"))
    return wide == narrow or (is_wider and wide["operator"] == "Exists" and "tolerationSeconds" not in wide)
