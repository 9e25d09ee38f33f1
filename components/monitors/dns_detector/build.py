"""The DNS detector's objects."""

from pulumi_kubernetes.coordination import v1 as coordination
from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.components.monitors import admission
from eyewall.components.monitors.dns_detector import policy, rights, workload
from eyewall.config import ClusterConfig, path_policy


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    names = config.names.dns_detector
    confinement = admission.enforced(config, rights.policies(config))
    needs = [
        Declared(objects.service_account(names.name)),
        Declared(workload.code().config_map(objects.metadata(names.name), inputs)),
        # The rights are created after the policies that narrow them, and so are deleted before them.
        Declared(rights.cluster_role(config), after=confinement),
        Declared(objects.cluster_role_binding(names.name), after=confinement),
        Declared(rights.role(config, workload.service_names(config)), after=confinement),
        Declared(objects.role_binding(names.name), after=confinement),
        # The detectors fill it in. Declaring it means that it is deleted with them, with their verdict and Leases.
        Declared(coordination.LeaseInitArgs(metadata=objects.metadata(names.lease))),
    ]
    if path_policy.is_declared(config):
        needs.append(Declared(policy.network_policy(config)))
    if config.monitors.dns.karmada.enable:
        # Not stringData, whose keys stay behind when they are no longer sent. Offline there is no kubeconfig to read.
        files = {"access.json": ""} if inputs.karmada_files is None else inputs.karmada_files
        needs.append(Declared(core.SecretInitArgs(metadata=objects.metadata(names.karmada_secret), data=files)))
    endpoint_hash = inputs.endpoint_hash(config, config.names.endpoint.address_config_map)
    return [*confinement, *needs, Declared(workload.daemon_set(config, endpoint_hash), after=needs)]
