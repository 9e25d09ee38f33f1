"""The accounts of agent and operator, each with its roles and bindings."""

from eyewall.components import objects
from eyewall.components.cilium import policy_secrets, rights, route_rights, secret_roles
from eyewall.components.cilium.neighbour_rights import RulesOf, with_neighbours
from eyewall.components.declared import Declared
from eyewall.config import ClusterConfig


def of_operator(config: ClusterConfig) -> list[Declared]:
    """With the namespace of Secrets and all the roles in it, since agents start after the operator."""
    name = config.names.cilium.operator
    account = _account(config, name, name, rights.operator_cluster_rules, rights.operator_namespace_rules)
    grants = [*policy_secrets.secret_grants(config), *route_rights.secret_grants(config)]
    return [*account, *secret_roles.namespace_and_roles(config, grants)]


def of_agents(config: ClusterConfig) -> list[Declared]:
    names = config.names.cilium
    return _account(
        config, names.agent_account, names.agent_role, rights.agent_cluster_rules, rights.agent_namespace_rules
    )


def _account(
    config: ClusterConfig, name: str, role: str, cluster_rules: RulesOf, namespace_rules: RulesOf
) -> list[Declared]:
    labels, in_the_namespace = config.names.cilium.role_labels, []
    if rules := with_neighbours(namespace_rules, config):
        in_the_namespace = [
            Declared(objects.role(role, rules, labels=labels)),
            Declared(objects.role_binding(role, account=name, labels=labels)),
        ]
    return [
        Declared(objects.service_account(name)),
        *in_the_namespace,
        # An adopted install has some of the Role's rights in its ClusterRole, and its pods must never be without them.
        Declared(
            objects.cluster_role(name, with_neighbours(cluster_rules, config), labels=labels), after=in_the_namespace
        ),
        Declared(objects.cluster_role_binding(name, labels=labels)),
    ]
