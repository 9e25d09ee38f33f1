"""Registers kube-proxy's objects."""

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import endpoint, objects
from eyewall.components.base import Component
from eyewall.components.kube_proxy.daemon_set import daemon_set
from eyewall.config import ClusterConfig, names


class KubeProxy(Component):
    """kube-proxy on every node. It reads the endpoint from the `kubeconfig-in-cluster` ConfigMap."""

    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        opts: pulumi.ResourceOptions | None = None,
        *,
        endpoint_hash: pulumi.Input[str] | None = None,
    ) -> None:
        super().__init__("KubeProxy", name, config, opts, protect=config.protect == "all")
        binding = objects.cluster_role_binding(names.KUBE_PROXY, role="system:node-proxier")
        needs = [
            self.declare(core.ServiceAccount, objects.service_account(names.KUBE_PROXY)),
            self.declare(rbac.ClusterRoleBinding, binding),
        ]
        args = daemon_set(config, endpoint_hash or endpoint.hash_of(config.endpoint))
        self.daemon_set = self.declare(apps.DaemonSet, args, depends_on=needs)
        self.register_outputs({})
