"""Cilium's objects, in the order that they need."""

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.cilium import accounts, agent, announcements, envoy, ip_masq, operator, routes
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs, then
from eyewall.config import ClusterConfig, constants
from eyewall.config.cilium_options.config_map import cilium_options


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    names = config.names.cilium
    # The health ports pass to Cilium only once kube-proxy has let go of them. Cilium 1.17 exits on a taken one.
    options = then(
        inputs.facts, lambda facts: cilium_options(config, serve_node_health=not (facts and facts.has_kube_proxy))
    )
    config_map = Declared(core.ConfigMapInitArgs(metadata=objects.metadata(names.config_map), data=options))
    restart_on = {
        constants.CONFIG_HASH_ANNOTATION: then(options, objects.digest),
        constants.ENDPOINT_HASH_ANNOTATION: inputs.endpoint_hash(config, config.names.endpoint.address_config_map),
    }
    operator_rights, agent_rights = accounts.of_operator(config), accounts.of_agents(config)
    # Agents and custom resources wait for CRDs that only an operator with the new settings registers.
    operators = Declared(operator.deployment(config, restart_on), after=[config_map, *operator_rights])
    # Envoy is written first, and its pods then move with the agents'.
    proxy = envoy.declared(config, after=[operators]) if config.runs_envoy_daemon_set else []
    ranges = ip_masq.declared(config)
    agents = Declared(agent.daemon_set(config, restart_on), after=[operators, *agent_rights, *ranges, *proxy[-1:]])
    custom = [Declared(each, after=[agents]) for each in announcements.custom_objects(config)]
    budget = [Declared(operator.disruption_budget(config))] if config.cilium.operator_disruption_budget else []
    return [
        config_map,
        *operator_rights,
        *agent_rights,
        operators,
        *budget,
        *proxy,
        *ranges,
        agents,
        *custom,
        *routes.declared(config, after=[agents]),
    ]
