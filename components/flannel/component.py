"""Registers flannel's objects."""

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import endpoint, objects
from eyewall.components.base import Component
from eyewall.components.flannel import daemon_set
from eyewall.components.flannel.config import files
from eyewall.config import ClusterConfig, names


class Flannel(Component):
    """flannel on every node. It reads the endpoint from the `in-cluster` ConfigMap."""

    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        opts: pulumi.ResourceOptions | None = None,
        *,
        endpoint_hash: pulumi.Input[str] | None = None,
    ) -> None:
        super().__init__("Flannel", name, config, opts, protect=config.protect != "none")
        data = files(config)
        needs = [
            self.declare(core.ServiceAccount, objects.service_account(names.FLANNEL)),
            self.declare(rbac.ClusterRole, daemon_set.cluster_role()),
            self.declare(rbac.ClusterRoleBinding, objects.cluster_role_binding(names.FLANNEL)),
            self.declare(core.ConfigMap, objects.config_map(names.FLANNEL_CONFIG, data, names.FLANNEL_SELECTOR)),
        ]
        restart_on = {
            names.CONFIG_HASH_ANNOTATION: objects.digest(data),
            names.ENDPOINT_HASH_ANNOTATION: endpoint_hash or endpoint.hash_of(config.endpoint),
        }
        self.daemon_set = self.declare(apps.DaemonSet, daemon_set.daemon_set(config, restart_on), depends_on=needs)
        self.register_outputs({})
