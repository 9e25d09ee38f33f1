"""The accounts of agent and operator, each with its roles and bindings."""

from eyewall.components import objects
from eyewall.components.cilium import rights
from eyewall.components.cilium.neighbour_rights import RulesOf, with_neighbours
from eyewall.components.declared import Declared
from eyewall.config import ClusterConfig


def of_operator(config: ClusterConfig) -> list[Declared]:
    name = config.names.cilium.operator
    return _account(config, name, name, rights.operator_cluster_rules, rights.operator_namespace_rules)


def of_agents(config: ClusterConfig) -> list[Declared]:
    names = config.names.cilium
    return _account(
        config, names.agent_account, names.agent_role, rights.agent_cluster_rules, rights.agent_namespace_rules
    )


def _account(
    config: ClusterConfig, name: str, role: str, cluster_rules: RulesOf, namespace_rules: RulesOf
) -> list[Declared]:
    return [
        Declared(objects.service_account(name)),
        Declared(objects.cluster_role(name, with_neighbours(cluster_rules, config))),
        Declared(objects.cluster_role_binding(name)),
        Declared(objects.role(role, with_neighbours(namespace_rules, config))),
        Declared(objects.role_binding(role, account=name)),
    ]
