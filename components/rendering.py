"""A plan's objects as manifests, with no Pulumi engine and no cluster."""

import base64
from typing import Any

from eyewall.changes.facts import Json
from eyewall.changes.snapshot import OURS
from eyewall.components.building import objects_of
from eyewall.components.declared import Declared, plain
from eyewall.components.inputs import Inputs
from eyewall.components.objects import CustomObject
from eyewall.components.plan import plan
from eyewall.config import ClusterConfig

HIDDEN = "[secret]"
# Kinds in an order in which they can be applied. The rest follow.
_ORDER = (
    "Namespace ServiceAccount ClusterRole ClusterRoleBinding Role RoleBinding Secret ConfigMap Service Deployment "
    "DaemonSet"
)


def render(config: ClusterConfig) -> list[Json]:
    """Return the objects that `pulumi up` ends with."""
    ours = (part for part in plan(config).parts if part.runner == OURS)
    declared = (each for part in ours for each in objects_of(part, config, Inputs(config.endpoint)))
    return sorted(map(manifest_of, declared), key=_place)


def manifest_of(each: Declared) -> Json:
    args = each.args
    fields = {"metadata": args.metadata, "spec": args.spec} if isinstance(args, CustomObject) else args
    manifest: Json = _sorted({**plain(fields), "apiVersion": each.ref.api_version, "kind": each.ref.kind})
    return without_secrets(manifest)


def without_secrets(manifest: Json) -> Json:
    """A Secret keeps its keys, which are no secret, and stays a valid manifest."""
    placeholders = {"stringData": HIDDEN, "data": base64.b64encode(HIDDEN.encode()).decode()}
    fields = placeholders.keys() & manifest.keys() if manifest["kind"] == "Secret" else ()
    return manifest | {field: dict.fromkeys(manifest[field], placeholders[field]) for field in fields}


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return list(map(_sorted, value)) if isinstance(value, list) else value


def _place(manifest: Json) -> tuple[int, str, str]:
    order = _ORDER.split()
    kind = manifest["kind"]
    return order.index(kind) if kind in order else len(order), kind, manifest["metadata"]["name"]
