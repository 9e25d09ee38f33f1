"""Registers Cilium's objects in the order that they need."""

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import endpoint, objects
from eyewall.components.base import Component
from eyewall.components.cilium import agent, announcements, operator, rights
from eyewall.config import ClusterConfig, names
from eyewall.config.cilium_options import cilium_options


class Cilium(Component):
    """Cilium's agents and operator. They read the endpoint from the `in-cluster` ConfigMap."""

    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        opts: pulumi.ResourceOptions | None = None,
        *,
        endpoint_hash: pulumi.Input[str] | None = None,
    ) -> None:
        super().__init__("Cilium", name, config, opts, protect=config.protect != "none")
        # The health ports pass to Cilium only once kube-proxy has let go of them. Cilium 1.17 exits on a taken one.
        options = self._site.fact(
            lambda facts: cilium_options(config, serve_node_health=not (facts and facts.has_kube_proxy))
        )
        config_map = self.declare(
            core.ConfigMap, core.ConfigMapInitArgs(metadata=objects.metadata(names.CILIUM), data=options)
        )
        restart_on = {
            names.CONFIG_HASH_ANNOTATION: options.apply(objects.digest),
            names.ENDPOINT_HASH_ANNOTATION: endpoint_hash or endpoint.hash_of(config.endpoint),
        }
        operator_rights = self._account(
            names.CILIUM_OPERATOR, rights.operator_cluster_rules(config), rights.operator_namespace_rules(config)
        )
        agent_rights = self._account(
            names.CILIUM_AGENT, rights.agent_cluster_rules(config), rights.agent_namespace_rules(config)
        )
        # Agents and custom resources wait for CRDs that only an operator with the new settings registers.
        self.operator = self.declare(
            apps.Deployment, operator.deployment(config, restart_on), depends_on=[config_map, *operator_rights]
        )
        self.agent = self.declare(
            apps.DaemonSet, agent.daemon_set(config, restart_on), depends_on=[self.operator, *agent_rights]
        )
        for custom in announcements.custom_objects(config):
            self.declare_for_cilium(custom, depends_on=[self.agent])
        self.register_outputs({})

    def _account(
        self, name: str, cluster_rules: list[rbac.PolicyRuleArgs], namespace_rules: list[rbac.PolicyRuleArgs]
    ) -> list[pulumi.Resource]:
        return [
            self.declare(core.ServiceAccount, objects.service_account(name)),
            self.declare(rbac.ClusterRole, objects.cluster_role(name, cluster_rules)),
            self.declare(rbac.ClusterRoleBinding, objects.cluster_role_binding(name)),
            self.declare(rbac.Role, objects.role(name, namespace_rules)),
            self.declare(rbac.RoleBinding, objects.role_binding(name)),
        ]
