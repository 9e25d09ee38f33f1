"""CoreDNS's objects."""

from eyewall.components import objects
from eyewall.components.coredns import corefile, deployment, service
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.config import ClusterConfig, kubeadm


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    names, text = config.names.coredns, corefile.corefile(config)
    needs = [
        Declared(objects.service_account(names.name)),
        Declared(deployment.cluster_role(config)),
        Declared(objects.cluster_role_binding(names.cluster_role, account=names.name)),
        Declared(objects.config_map(names.config_map, {kubeadm.COREFILE_KEY: text})),
    ]
    pods = Declared(deployment.deployment(config, text), after=needs)
    declared = [*needs, pods, Declared(service.service(config)), Declared(deployment.disruption_budget(config))]
    if config.coredns_naming == "upstream":
        # No pod of ours reads it. It keeps the settings in force where kubeadm and people look for them.
        original = objects.config_map(names.name, {kubeadm.COREFILE_KEY: text})
        declared.append(Declared(original, after=[pods], is_written_last=True))
    return declared
