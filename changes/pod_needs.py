"""The objects that pod settings name. Without one, a new pod is not created or does not start."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Facts, Json, ObjectRef, listed
from eyewall.config import constants
from eyewall.config.model import ClusterSettings
from eyewall.config.pods import own
from eyewall.config.pods.references import references
from eyewall.config.problems import Problem, error, warning
from eyewall.config.workload import Workload


class Need(NamedTuple):
    setting: str
    ref: ObjectRef
    keys: Sequence[str] = ()


def needs(config: ClusterSettings) -> Iterator[Need]:
    """Not what is `optional`."""
    for pods in (each for each in own.every_workload(config) if each.runs):
        yield from (need._replace(setting=f"{pods.setting}.{need.setting}") for need in _of_workload(pods.settings))


def _ref(kind: str, name: str) -> ObjectRef:
    return ObjectRef("v1", kind, constants.NAMESPACE, name)


def _of_workload(settings: Workload) -> Iterator[Need]:
    if (name := settings.priority_class_name) and name not in (own.NODE_CRITICAL, own.CLUSTER_CRITICAL):
        yield Need("priorityClassName", ObjectRef("scheduling.k8s.io/v1", "PriorityClass", None, name))
    yield from (Need("imagePullSecrets", _ref("Secret", secret)) for secret in settings.image_pull_secrets)
    for each in (each for each in references(settings) if not each.is_optional):
        yield Need(each.setting, _ref(each.kind, each.name), each.keys)


def check(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    # On a new cluster that nothing waits for, the pods start whenever the object comes.
    report = error if config.wait or facts.objects else warning
    for need in (each for each in needs(config) if each.ref in facts.named_by_pods):
        live = facts.named_by_pods[need.ref]
        if live is None and need.setting.endswith(".imagePullSecrets"):
            yield warning(
                need.setting, f"names {need.ref}, which does not exist, so a private image cannot be pulled. Create it."
            )
        elif fault := _fault(need, live):
            yield report(need.setting, f"names {need.ref}, which {fault}")


def _fault(need: Need, live: Json | None) -> str | None:
    kind = need.ref.kind
    if live is None:
        otherwise = ", or mark it `optional: true`" if kind in ("ConfigMap", "Secret") else ""
        return f"does not exist, so no new pod would start. Create it first{otherwise}."
    if kind == "ConfigMap":
        held = {**(live.get("data") or {}), **(live.get("binaryData") or {})}
        if missing := [key for key in need.keys if key not in held]:
            return (
                f"has no key {listed(missing)}, so no new pod would start. Add it first, or mark it `optional: true`."
            )
    if kind == "PersistentVolumeClaim" and {"ReadWriteMany", "ReadOnlyMany"}.isdisjoint(
        dig(live, "spec", "accessModes") or ()
    ):
        return (
            "only one node can use. An update starts the new pod before it stops the old one, and could wait for "
            "ever. Use a ReadWriteMany or ReadOnlyMany claim."
        )
    return None
