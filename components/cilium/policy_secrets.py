"""What lets network policies use Secrets.

From Cilium 1.17 the operator copies each Secret that a policy names into one namespace, and agents read only that.
"""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.cilium.neighbour_rights import Rule
from eyewall.components.declared import Declared
from eyewall.config import ClusterConfig
from eyewall.config.cilium_options.config_map import is_on

_SINCE = 17
_READ = "get list watch"


def namespace_and_roles(config: ClusterConfig) -> list[Declared]:
    if not config.syncs_policy_secrets or config.cilium.version.minor < _SINCE:
        return []
    names, cilium = config.names.policy_secrets, config.names.cilium
    metadata = objects.metadata(names.namespace, names.labels, namespaced=False)
    namespace = Declared(core.NamespaceInitArgs(metadata=metadata))
    declared = [namespace]
    for role, account, verbs in (
        (names.agent_role, cilium.agent_account, _READ),
        (names.operator_role, cilium.operator, "create update patch delete"),
    ):
        rules = [objects.rule("", "secrets", verbs)]
        granted = objects.role(role, rules, namespace=names.namespace, labels=names.labels)
        binding = objects.role_binding(role, account=account, namespace=names.namespace, labels=names.labels)
        declared += [Declared(granted, after=[namespace]), Declared(binding, after=[namespace])]
    return declared


def agent_cluster_rules(config: ClusterConfig, minor: int) -> list[Rule]:
    """For an agent that fetches each Secret from where it is."""
    if minor < _SINCE:
        # That opens every Secret to every node, so the chart does it only on request.
        return [Rule("", "secrets", "get")] if config.cilium.policy_secrets else []
    is_confined = _is_on(config, "policy-secrets-only-from-secrets-namespace")
    return [Rule("", "secrets", _READ)] if config.syncs_policy_secrets and not is_confined else []


def operator_cluster_rules(config: ClusterConfig, minor: int) -> list[Rule]:
    copies = config.syncs_policy_secrets and minor >= _SINCE and _is_on(config, "enable-policy-secrets-sync")
    return [Rule("", "secrets", _READ)] if copies else []


def _is_on(config: ClusterConfig, key: str) -> bool:
    """1.16 has no such keys, and its neighbour would get both."""
    return config.cilium.version.minor < _SINCE or is_on(config, key)
