"""Registers the service-map monitor's objects in the order that they need."""

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import objects
from eyewall.components.base import Component
from eyewall.components.monitors import admission
from eyewall.components.monitors.service_map import program, rights, workload
from eyewall.config import ClusterConfig, names
from eyewall.config.service_map import ADMISSION_POLICIES_SINCE

_NAME = names.SERVICE_MAP_MONITOR


class ServiceMapMonitor(Component):
    """Finds agents and kernels whose Services have drifted. Make it depend on the Cilium that it watches."""

    def __init__(self, name: str, config: ClusterConfig, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("ServiceMapMonitor", name, config, opts)
        monitor = config.monitors.service_map
        policies = rights.admission_policies(config) if config.kubernetes_version >= ADMISSION_POLICIES_SINCE else {}
        confinement = [each for policy, args in policies.items() for each in admission.declare(self, policy, args)]
        needs: list[pulumi.Resource] = [
            self.declare(core.ServiceAccount, objects.service_account(_NAME)),
            self.declare(core.ConfigMap, program.code().config_map(objects.metadata(_NAME))),
            self.declare(rbac.ClusterRole, objects.cluster_role(_NAME, rights.cluster_rules(config))),
            self.declare(rbac.ClusterRoleBinding, objects.cluster_role_binding(_NAME)),
            # The right to exec comes after its confinement, and goes before it.
            self.declare(rbac.Role, objects.role(_NAME, rights.namespace_rules(config)), depends_on=confinement),
            self.declare(rbac.RoleBinding, objects.role_binding(_NAME), depends_on=confinement),
        ]
        if monitor.network_policy:
            needs += self.declare_for_cilium(rights.network_policy())
        self.workload: pulumi.Resource = (
            self.declare(apps.Deployment, workload.deployment(config), depends_on=needs)
            if monitor.source == "exec"
            else self.declare(apps.DaemonSet, workload.daemon_set(config), depends_on=needs)
        )
        self.register_outputs({})
