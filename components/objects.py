"""Small objects that every component declares the same way."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.config import constants


class CustomObject(NamedTuple):
    """A custom resource. Its `spec` is sent as written, so keys are camelCase."""

    api_version: str
    kind: str
    metadata: meta.ObjectMetaArgs
    spec: Mapping[str, Any]


def metadata(
    name: str,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, pulumi.Input[str]] | None = None,
    *,
    namespaced: bool = True,
    namespace: str = constants.NAMESPACE,
) -> meta.ObjectMetaArgs:
    return meta.ObjectMetaArgs(
        name=name, namespace=namespace if namespaced else None, labels=labels, annotations=annotations
    )


def digest(data: object) -> str:
    """A short hash of plain data. On a pod template, it restarts the pods when the data changes."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def config_map(
    name: str, data: Mapping[str, pulumi.Input[str]], labels: Mapping[str, str] | None = None
) -> core.ConfigMapInitArgs:
    return core.ConfigMapInitArgs(metadata=metadata(name, labels), data=data)


def service_account(name: str) -> core.ServiceAccountInitArgs:
    # The token stays on by default: an adopted install's old pods do not ask for it.
    return core.ServiceAccountInitArgs(metadata=metadata(name))


def rule(group: str, resources: str, verbs: str, resource_names: Sequence[str] | None = None) -> rbac.PolicyRuleArgs:
    """One RBAC rule. Resources and verbs are separated by spaces."""
    return rbac.PolicyRuleArgs(
        api_groups=[group], resources=resources.split(), verbs=verbs.split(), resource_names=resource_names
    )


def cluster_role(
    name: str, rules: Sequence[rbac.PolicyRuleArgs], *, labels: Mapping[str, str] | None = None
) -> rbac.ClusterRoleInitArgs:
    return rbac.ClusterRoleInitArgs(metadata=metadata(name, labels, namespaced=False), rules=rules)


def role(
    name: str,
    rules: Sequence[rbac.PolicyRuleArgs],
    *,
    namespace: str = constants.NAMESPACE,
    labels: Mapping[str, str] | None = None,
) -> rbac.RoleInitArgs:
    return rbac.RoleInitArgs(metadata=metadata(name, labels, namespace=namespace), rules=rules)


def cluster_role_binding(
    name: str, *, account: str | None = None, role: str | None = None, labels: Mapping[str, str] | None = None
) -> rbac.ClusterRoleBindingInitArgs:
    """Bind a ClusterRole to a ServiceAccount. Both have the binding's name unless given."""
    return rbac.ClusterRoleBindingInitArgs(
        metadata=metadata(name, labels, namespaced=False),
        role_ref=_role_ref("ClusterRole", role or name),
        subjects=[_subject(account or name)],
    )


def role_binding(
    name: str,
    *,
    account: str | None = None,
    role: str | None = None,
    namespace: str = constants.NAMESPACE,
    labels: Mapping[str, str] | None = None,
) -> rbac.RoleBindingInitArgs:
    return rbac.RoleBindingInitArgs(
        metadata=metadata(name, labels, namespace=namespace),
        role_ref=_role_ref("Role", role or name),
        subjects=[_subject(account or name)],
    )


def _role_ref(kind: str, name: str) -> rbac.RoleRefArgs:
    return rbac.RoleRefArgs(api_group=constants.RBAC_GROUP, kind=kind, name=name)


def _subject(account: str) -> rbac.SubjectArgs:
    return rbac.SubjectArgs(kind="ServiceAccount", name=account, namespace=constants.NAMESPACE)
