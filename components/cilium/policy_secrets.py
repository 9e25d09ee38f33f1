"""What lets network policies use Secrets.

From Cilium 1.17 the operator copies each Secret that a policy names into one namespace, and agents read only that.
"""

from eyewall.components.cilium.neighbour_rights import Rule
from eyewall.components.cilium.secret_roles import READ, WRITE, Grant
from eyewall.config import ClusterConfig
from eyewall.config.cilium_options.config_map import is_on

_SINCE = 17


def secret_grants(config: ClusterConfig) -> list[Grant]:
    if not config.syncs_policy_secrets or config.cilium.version.minor < _SINCE:
        return []
    names, cilium = config.names.policy_secrets, config.names.cilium
    roles = ((names.agent_role, cilium.agent_account, READ), (names.operator_role, cilium.operator, WRITE))
    return [Grant(role, role, account, verbs, names.namespace, is_protected=True) for role, account, verbs in roles]


def agent_cluster_rules(config: ClusterConfig, minor: int) -> list[Rule]:
    """For an agent that fetches each Secret from where it is."""
    if minor < _SINCE:
        # That opens every Secret to every node, so the chart does it only on request.
        return [Rule("", "secrets", "get")] if config.cilium.policy_secrets else []
    is_confined = _is_on(config, "policy-secrets-only-from-secrets-namespace")
    return [Rule("", "secrets", READ)] if config.syncs_policy_secrets and not is_confined else []


def operator_cluster_rules(config: ClusterConfig, minor: int) -> list[Rule]:
    copies = config.syncs_policy_secrets and minor >= _SINCE and _is_on(config, "enable-policy-secrets-sync")
    return [Rule("", "secrets", READ)] if copies else []


def _is_on(config: ClusterConfig, key: str) -> bool:
    """1.16 has no such keys, and its neighbour would get both."""
    return config.cilium.version.minor < _SINCE or is_on(config, key)
