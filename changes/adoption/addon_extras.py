"""What was added to the pods of a running CoreDNS or kube-proxy: pod settings, and what no setting keeps."""

from collections.abc import Iterator

from eyewall.changes.adoption import containers, live_pods, pod_settings
from eyewall.changes.facts import Json
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import flags
from eyewall.config.problems import Problem

# `apiserver` takes the place of the first two, and Eyewall sets the third.
_OF_KUBE_PROXY = ("KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT", "NODE_NAME")
_NOUNS = {
    "extraEnv": "the variable",
    "extraVolumes": "the volume",
    "extraVolumeMounts": "the mount",
    "affinity": "the pods'",
}


def given(setting: str, workload: Json) -> Json:
    """Other flags than those of `extraArgs` are read with the program's configuration."""
    usual = live_pods.Usual(
        live_pods.installers_volumes(setting, workload), _OF_KUBE_PROXY if setting == "kubeProxy" else ()
    )
    found = live_pods.given_in(workload, usual)
    arguments = flags.arguments(containers.words_of(containers.main_container(workload)))
    found["extraArgs"] = [word for each in arguments if each.name in flags.FLAGS[setting] for word in each.words]
    return found


def _sorted(setting: str, workload: Json) -> pod_settings.Sorted:
    return pod_settings.sort(ClusterSettings(naming="upstream"), setting, given(setting, workload))


def not_kept(config: ClusterSettings, setting: str, workload: Json) -> Iterator[Problem]:
    """What a setting can carry, and these settings lack."""
    if not live_pods.is_ours(workload):
        yield from live_pods.not_kept(config, setting, workload, _sorted(setting, workload).kept)


def of_kube_proxy(daemon_set: Json) -> Iterator[str]:
    if not live_pods.is_ours(daemon_set):
        yield from _of_either("kubeProxy", daemon_set)


def of_coredns(deployment: Json) -> Iterator[str]:
    if live_pods.is_ours(deployment):
        return
    pod, container = deployment["spec"]["template"]["spec"], containers.main_container(deployment)
    yield from _of_either("coredns", deployment)
    yield from (f"the flag -{name}" for name in containers.flags_of(container) if name not in ("conf", "quiet"))
    if pod.get("hostNetwork") or any(port.get("hostPort") for port in container.get("ports", [])):
        yield "its ports on the node's own address"
    if pod.get("dnsConfig"):
        yield "the pods' own /etc/resolv.conf, whose resolvers belong in the Corefile"


def _of_either(setting: str, workload: Json) -> Iterator[str]:
    pod = workload["spec"]["template"]["spec"]
    yield from (f"the container {each['name']}" for each in (*pod.get("initContainers", []), *pod["containers"][1:]))
    if pod.get("hostAliases"):
        yield "the pods' hostAliases"
    if containers.main_container(workload).get("envFrom"):
        yield "the variables from envFrom"
    for key, name, reason in _sorted(setting, workload).lost:
        if key not in pod_settings.MAPPINGS:
            yield f"{_NOUNS.get(key, key)} {name} ({reason.rstrip('.')})"
