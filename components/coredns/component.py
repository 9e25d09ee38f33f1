"""Registers CoreDNS's objects."""

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.policy import v1 as policy
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import objects
from eyewall.components.base import Component
from eyewall.components.coredns import corefile, deployment, service
from eyewall.config import ClusterConfig, names


class CoreDNS(Component):
    """The cluster's DNS. Its pods need the pod network, and Services to reach the API server."""

    def __init__(self, name: str, config: ClusterConfig, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("CoreDNS", name, config, opts, protect=config.protect == "all")
        text = corefile.corefile(config)
        needs = [
            self.declare(core.ServiceAccount, objects.service_account(names.COREDNS)),
            self.declare(rbac.ClusterRole, deployment.cluster_role()),
            self.declare(
                rbac.ClusterRoleBinding, objects.cluster_role_binding(names.COREDNS_ROLE, account=names.COREDNS)
            ),
            self.declare(core.ConfigMap, objects.config_map(names.COREDNS, {"Corefile": text})),
        ]
        self.deployment = self.declare(apps.Deployment, deployment.deployment(config, text), depends_on=needs)
        self.service = self.declare(core.Service, service.service(config))
        self.declare(policy.PodDisruptionBudget, deployment.disruption_budget())
        self.register_outputs({})
