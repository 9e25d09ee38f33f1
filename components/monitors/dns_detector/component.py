"""Registers the DNS detector's objects."""

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.coordination import v1 as coordination
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import endpoint, objects
from eyewall.components.base import Component
from eyewall.components.monitors import admission
from eyewall.components.monitors.dns_detector import rights, workload
from eyewall.config import ClusterConfig, ConfigError, names
from eyewall.config.checks.monitors import require_karmada_secret
from eyewall.config.problems import errors_in
from eyewall.config.service_map import ADMISSION_POLICIES_SINCE

_NAME = names.DNS_DETECTOR


class DnsDetector(Component):
    """Resolves a Service name on every node. It reads the `in-cluster` ConfigMap, and needs a pod network.

    With `monitors.dns.karmada.enable`, `karmada_kubeconfig` is the text of a kubeconfig for Karmada's API server.
    """

    def __init__(
        self,
        name: str,
        config: ClusterConfig,
        opts: pulumi.ResourceOptions | None = None,
        *,
        karmada_kubeconfig: pulumi.Input[str] | None = None,
        endpoint_hash: pulumi.Input[str] | None = None,
    ) -> None:
        problems = list(require_karmada_secret(config, given=karmada_kubeconfig is not None))
        if errors_in(problems):
            raise ConfigError(problems)
        super().__init__("DnsDetector", name, config, opts)
        for problem in problems:
            pulumi.log.warn(str(problem), self)
        can_confine = config.kubernetes_version >= ADMISSION_POLICIES_SINCE
        confinement = admission.declare(self, _NAME, rights.policy(config)) if can_confine else []
        needs: list[pulumi.Resource] = [
            self.declare(core.ServiceAccount, objects.service_account(_NAME)),
            self.declare(core.ConfigMap, workload.code().config_map(objects.metadata(_NAME))),
            # The right to write to nodes comes after its confinement, and goes before it.
            self.declare(rbac.ClusterRole, rights.cluster_role(), depends_on=confinement),
            self.declare(rbac.ClusterRoleBinding, objects.cluster_role_binding(_NAME), depends_on=confinement),
            self.declare(rbac.Role, rights.role(workload.service_names(config))),
            self.declare(rbac.RoleBinding, objects.role_binding(_NAME)),
            # The detectors fill it in. It is declared so that it, and the verdict on it, go when they do.
            self.declare(
                coordination.Lease, coordination.LeaseInitArgs(metadata=objects.metadata(names.DNS_DETECTOR_LEASE))
            ),
        ]
        if karmada_kubeconfig is not None and config.monitors.dns.karmada.enable:
            # It loads the cryptography library, which most previews can do without.
            from eyewall.components.monitors import karmada

            needs.append(self.declare(core.Secret, karmada.secret(config, karmada_kubeconfig)))
        args = workload.daemon_set(config, endpoint_hash or endpoint.hash_of(config.endpoint))
        self.daemon_set = self.declare(apps.DaemonSet, args, depends_on=needs)
        self.register_outputs({})
