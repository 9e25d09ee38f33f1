"""Extra volumes: none may take a name of ours, hide what a program reads, or make a pod wait for the network."""

import collections
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from eyewall.config import constants
from eyewall.config.model import ClusterSettings
from eyewall.config.pods.own import Pods
from eyewall.config.pods.references import references
from eyewall.config.pods.volumes import VolumeMount
from eyewall.config.problems import Problem, error, warning

# The pod's identity, how it finds the API server, the kernel's files, and the programs themselves.
_IN_EVERY_POD = """/run/secrets/kubernetes.io/serviceaccount /etc/hosts /etc/resolv.conf /etc/nsswitch.conf /proc /sys
/dev/termination-log /bin /sbin /lib /usr/bin /usr/sbin /usr/lib /usr/local/bin /usr/local/lib"""
# The agent only writes here, and log shippers want the files on another volume.
_FLOW_LOGS = f"{constants.CILIUM_RUN_DIR}/hubble"


def check(config: ClusterSettings, pods: Pods) -> Iterator[Problem]:
    settings = pods.settings
    yield from _kubeadms_config_map(config, pods)
    if not (settings.extra_volumes or settings.extra_volume_mounts or settings.extra_host_path_mounts):
        return
    yield from _volumes(pods)
    seen = set[PurePosixPath]()
    for index, mount in enumerate(settings.mounts):
        setting = "extraVolumeMounts" if index < len(settings.extra_volume_mounts) else "extraHostPathMounts"
        fault = mount_fault(config, pods, mount)
        if _real(mount.mount_path) in seen:
            fault = f"{mount.mount_path} is mounted twice, which the API server refuses. Keep one."
        elif all(volume.name != mount.name for volume in settings.volumes):
            fault = f"{mount.name} is none of extraVolumes, so the API server would refuse the pods. Add it there."
        if fault:
            yield error(setting, fault, f"{pods.setting}.extraVolumes", f"{pods.setting}.extraHostPathMounts")
        seen.add(_real(mount.mount_path))


def _kubeadms_config_map(config: ClusterSettings, pods: Pods) -> Iterator[Problem]:
    """Old pods watch it, so an update writes it only once no pod of that workload reads it."""
    names = {"coredns": (config.coredns_naming, "coredns"), "kubeProxy": (config.kube_proxy_naming, "kube-proxy")}
    naming, name = names.get(pods.setting, ("", ""))
    for key, kind, named, *_ in references(pods.settings) if naming == "upstream" else ():
        if (kind, named) == ("ConfigMap", name):
            yield error(
                key,
                f"names kubeadm's ConfigMap {name}. An update waits until no pod of {pods.own.title} reads that, so it "
                "would never end. Use a ConfigMap of your own.",
            )


def _volumes(pods: Pods) -> Iterator[Problem]:
    settings, counts = pods.settings, collections.Counter[str]()
    for index, volume in enumerate(settings.volumes):
        setting = "extraVolumes" if index < len(settings.extra_volumes) else "extraHostPathMounts"
        counts[volume.name] += 1
        if volume.name in pods.own.volumes.split() or volume.name.startswith("kube-api-access-"):
            yield error(setting, f"{volume.name} is the name of a volume that the pods have already. Use another.")
        elif counts[volume.name] > 1:
            yield error(setting, f"two volumes are named {volume.name}, which the API server refuses. Rename one.")
        elif volume.persistent_volume_claim and (pods.own.is_daemon_set or pods.others_wait_for_it):
            harm = "every node would wait for one volume" if pods.own.is_daemon_set else "storage waits for the network"
            yield error(
                setting,
                f"{volume.name} is a claim, so {pods.own.title} might never start: {harm}. Use a hostPath, an "
                "emptyDir, a ConfigMap or a Secret.",
            )
        elif all(mount.name != volume.name for mount in settings.mounts):
            message = f"{volume.name} has no effect, since nothing mounts it. Add it to extraVolumeMounts."
            yield warning(setting, message, f"{pods.setting}.extraVolumeMounts")


def mount_fault(config: ClusterSettings, pods: Pods, mount: VolumeMount) -> str | None:
    is_the_agent, path = pods.setting == "cilium.agent", _real(mount.mount_path)
    taken = [*pods.own.paths.split(), *_IN_EVERY_POD.split(), *([config.cilium.cgroup_root] if is_the_agent else [])]
    for ours in () if is_the_agent and path.is_relative_to(_real(_FLOW_LOGS)) else taken:
        if path.is_relative_to(_real(ours)) or _real(ours).is_relative_to(path):
            return (
                f"{mount.mount_path} overlaps {ours}, so {pods.own.title} could run with other files than Eyewall has "
                "checked, or not start. Mount it elsewhere."
            )
    privileged = {
        "kubeProxy": True,
        "cilium.agent": config.cilium.privileged,
        "cilium.envoy": config.cilium.envoy.privileged,
    }
    if mount.mount_propagation == "Bidirectional" and not privileged.get(pods.setting):
        return f"{mount.name} is Bidirectional, which only a privileged container may be. Use HostToContainer."
    return None


def _real(path: str) -> PurePosixPath:
    """In the images, /var/run is a link to /run."""
    return PurePosixPath("/run" if path.rstrip("/") == "/var" else re.sub("^/var/run(?=/|$)", "/run", path))
