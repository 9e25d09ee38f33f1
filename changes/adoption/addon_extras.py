"""What was added to the pods of a running CoreDNS or kube-proxy, and has an effect that no setting keeps."""

import re
from collections.abc import Iterator

from eyewall.changes.adoption import containers
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.config import constants

_MARKS_OF_OURS = {constants.CONFIG_HASH_ANNOTATION, constants.ENDPOINT_HASH_ANNOTATION}
# `apiserver` takes their place.
_ENDPOINT_VARIABLES = ("KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT")


def of_kube_proxy(daemon_set: Json) -> Iterator[str]:
    if _is_ours(daemon_set):
        return
    container = containers.main_container(daemon_set)
    # A variable that the command line uses is judged with its flag.
    in_flags = re.findall(r"\$\((\w+)\)", " ".join(containers.words_of(container)))
    yield from _of_either(daemon_set)
    yield from _variables(container, but=(*_ENDPOINT_VARIABLES, *in_flags))


def of_coredns(deployment: Json) -> Iterator[str]:
    if _is_ours(deployment):
        return
    pod, container = deployment["spec"]["template"]["spec"], containers.main_container(deployment)
    yield from _of_either(deployment)
    yield from _variables(container, but=())
    yield from (f"the flag -{name}" for name in containers.flags_of(container) if name not in ("conf", "quiet"))
    if pod.get("hostNetwork") or any(port.get("hostPort") for port in container.get("ports", [])):
        yield "its ports on the node's own address"
    if pod.get("dnsConfig") or any(
        each["mountPath"] == "/etc/resolv.conf" for each in container.get("volumeMounts", [])
    ):
        yield "the pods' own /etc/resolv.conf, whose resolvers belong in the Corefile"


def _is_ours(workload: Json) -> bool:
    """What a program's transformations added comes back with that program."""
    return not _MARKS_OF_OURS.isdisjoint(dig(workload, "spec", "template", "metadata", "annotations") or {})


def _of_either(workload: Json) -> Iterator[str]:
    pod = workload["spec"]["template"]["spec"]
    yield from (f"the container {each['name']}" for each in (*pod.get("initContainers", []), *pod["containers"][1:]))
    if pod.get("hostAliases"):
        yield "the pods' hostAliases"
    if dig(pod, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"):
        yield "the pods' required nodeAffinity, unlike a nodeSelector"


def _variables(container: Json, but: tuple[str, ...]) -> Iterator[str]:
    """By name only: a proxy's address can hold a password."""
    yield from (f"the variable {each['name']}" for each in container.get("env", []) if each["name"] not in but)
    if container.get("envFrom"):
        yield "the variables from envFrom"
