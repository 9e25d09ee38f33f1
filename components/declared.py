"""One object of a part: its typed `Args`, and the objects of the same part that must exist first."""

import copy
import importlib
from collections.abc import Iterable, Mapping
from typing import Any

from pulumi import _types

from eyewall.changes.facts import ObjectRef
from eyewall.components.objects import CustomObject
from eyewall.config import constants, gateway_crds

# The SDK names its modules after API groups, most of which end in .k8s.io.
_GROUPS = {
    "core": "",
    "rbac": f"{constants.RBAC_GROUP}/",
    **{group: f"{group}/" for group in ("apps", "autoscaling", "batch", "policy")},
}


class Declared:
    """`args` is an SDK `InitArgs` or a `CustomObject`.

    It is copied whole, so that no two objects, and no two fields, share a value that a transformation could change.
    `is_written_last` is for a ConfigMap that another installer's pods watch: see `updates/originals.py`.
    `is_protected=False` is for an object that one setting turns off, which `protect` must not keep from doing so.
    """

    def __init__(
        self,
        args: Any,
        *,
        after: Iterable["Declared"] = (),
        is_left_to_others: bool = False,
        is_hidden_in_diffs: bool = False,
        is_written_last: bool = False,
        is_protected: bool = True,
    ) -> None:
        self.args = _unshared(args)
        self.after = list(after)
        self.is_left_to_others = is_left_to_others
        self.is_hidden_in_diffs = is_hidden_in_diffs
        self.is_written_last = is_written_last
        self.is_protected = is_protected
        self.ref = ObjectRef(*_kind_of(args), args.metadata.namespace, args.metadata.name)


def sdk_class(ref: ObjectRef) -> Any:
    """The SDK's class for a built-in kind, or None for a custom one."""
    group, _, version = ref.api_version.rpartition("/")
    if group == gateway_crds.GROUP or ("." in group and not group.endswith(".k8s.io")):
        return None
    return getattr(
        importlib.import_module(f"pulumi_kubernetes.{group.partition('.')[0] or 'core'}.{version}"), ref.kind
    )


def plain(value: object) -> Any:
    """`Args` as plain data. Only the SDK knows each field's name on the wire, and it offers that in no public way."""
    if _types.is_input_type(type(value)):
        value = _types.input_type_to_dict(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items() if item is not None}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def _kind_of(args: Any) -> tuple[str, str]:
    if isinstance(args, CustomObject):
        return args.api_version, args.kind
    _, group, version, kind = type(args).__module__.split(".")
    return _GROUPS.get(group, f"{group}.k8s.io/") + version, kind


def _unshared(value: Any) -> Any:
    """Unlike `copy.deepcopy`, this makes two copies of a value that appears twice, and leaves Outputs alone."""
    if isinstance(value, CustomObject):
        return CustomObject(*map(_unshared, value))
    if isinstance(value, Mapping):
        return {key: _unshared(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_unshared(item) for item in value]
    if _types.is_input_type(type(value)):
        value = copy.copy(value)
        vars(value).update(_unshared(vars(value)))
    return value
