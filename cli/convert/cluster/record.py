"""On a cluster that Eyewall runs, its record holds the settings that leave no mark on the objects read so far."""

import typing

from eyewall.changes.adoption.existing import dig
from eyewall.changes.snapshot import is_fingerprint, split
from eyewall.changes.written import written_settings
from eyewall.cli.convert.cluster import live
from eyewall.cli.convert.cluster.conversion import Conversion
from eyewall.cli.convert.helm.pools import block_text
from eyewall.cli.convert.values import Outcome
from eyewall.cluster import ownership
from eyewall.config import base
from eyewall.config.model import ClusterSettings
from eyewall.config.workload import Workload

_TYPES = {path: field.annotation for path, field in base.walk(ClusterSettings)}
_ONLY_IN_THE_RECORD = (
    "bootstrap.",
    "cilium.operatorDisruptionBudget",
    "commonLabels",
    "coredns.autoscaled",
    "daemonsetTolerations",
    "images.kubeApiserver",
    "images.kubeControllerManager",
    "images.kubeScheduler",
    "images.python",
    "maxNodes",
    "monitors.",
    "nodeCidrs",
    "protect",
    "registry",
    "rollout.verify",
    "wait",
)
_READ_FROM_THE_PODS = tuple(
    f"monitors.{monitor}.{base.camel(name)}" for monitor in ("dns", "serviceMap") for name in Workload.model_fields
)


def restore(conversion: Conversion) -> None:
    written = conversion.record.written.values if conversion.record and conversion.record.written else {}
    for setting, text in written.items():
        is_wanted = setting.startswith(_ONLY_IN_THE_RECORD) and not setting.startswith(_READ_FROM_THE_PODS)
        if is_wanted and setting in _TYPES and not is_fingerprint(text):
            conversion.set(setting, _data(setting, text), f"{setting} in Eyewall's record")
    for pool in filter(ownership.is_ours, conversion.found.custom_objects.get("CiliumLoadBalancerIPPool") or ()):
        data = {"blocks": list(map(block_text, pool["spec"]["blocks"]))}
        labels = dig(pool, "spec", "serviceSelector", "matchLabels")
        keys = ("cilium", "ipPools", pool["metadata"]["name"])
        conversion.set(keys, data | ({"serviceSelector": labels} if labels else {}), live.title(pool))
    for policy in filter(ownership.is_ours, conversion.found.custom_objects.get("CiliumL2AnnouncementPolicy") or ()):
        fields = {
            "policy": True,
            "interfaces": dig(policy, "spec", "interfaces") or [],
            "nodeSelector": dig(policy, "spec", "nodeSelector", "matchLabels") or {},
        }
        for name, value in fields.items():
            conversion.set(f"cilium.l2Announcements.{name}", value, live.title(policy))


def compare(conversion: Conversion) -> None:
    """Name each recorded setting that the file lacks, so that none is lost in silence."""
    if not (conversion.record and conversion.record.written):
        return
    conversion.note(
        "Eyewall runs this cluster already. Its record lacks secrets, allowChanges, and the rollout's time limits "
        "and rollback: copy those from the stack."
    )
    recorded, ours = conversion.record.written, written_settings(conversion.config())[0]
    for setting in ours.changes_from(recorded):
        if setting in recorded.values and not setting.startswith("apiserver."):
            reason = "the file has another value, since the objects show that or the record cannot be read back"
            conversion.report(Outcome.OVERRIDDEN, f"{setting} in Eyewall's record", reason)


def _data(setting: str, text: str) -> object:
    kinds = {typing.get_origin(each) or each for each in (_TYPES[setting], *typing.get_args(_TYPES[setting]))}
    if dict in kinds:
        return dict(pair.partition("=")[::2] for pair in split(text))
    if tuple in kinds:
        return split(text)
    return text == "true" if bool in kinds else text
