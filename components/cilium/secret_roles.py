"""The namespace to which the operator copies Secrets, and each feature's roles in it.

Agents read Secrets only there, so that no node can read the cluster's others.
"""

from collections.abc import Sequence
from typing import NamedTuple

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.config import ClusterConfig

READ = "get list watch"
WRITE = "create update patch delete"


class Grant(NamedTuple):
    role: str
    binding: str
    account: str
    verbs: str
    namespace: str
    is_protected: bool = False


def namespace_and_roles(config: ClusterConfig, grants: Sequence[Grant]) -> list[Declared]:
    """The namespace is declared once, however many features use it. Any other namespace is the user's."""
    names, namespace = config.names.policy_secrets, []
    if within := [grant for grant in grants if grant.namespace == names.namespace]:
        args = core.NamespaceInitArgs(metadata=objects.metadata(names.namespace, names.labels, namespaced=False))
        namespace = [Declared(args, is_protected=any(grant.is_protected for grant in within))]
    declared = list(namespace)
    for grant in grants:
        rules = [objects.rule("", "secrets", grant.verbs)]
        role = objects.role(grant.role, rules, namespace=grant.namespace, labels=names.labels)
        binding = objects.role_binding(
            grant.binding, account=grant.account, role=grant.role, namespace=grant.namespace, labels=names.labels
        )
        declared += [Declared(each, after=namespace, is_protected=grant.is_protected) for each in (role, binding)]
    return declared
