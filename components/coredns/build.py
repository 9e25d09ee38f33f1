"""CoreDNS's objects."""

from eyewall.components import objects
from eyewall.components.coredns import corefile, deployment, service
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.config import ClusterConfig


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    names, text = config.names.coredns, corefile.corefile(config)
    needs = [
        Declared(objects.service_account(names.name)),
        Declared(deployment.cluster_role(config)),
        Declared(objects.cluster_role_binding(names.cluster_role, account=names.name)),
        Declared(objects.config_map(names.config_map, {"Corefile": text})),
    ]
    return [
        *needs,
        Declared(deployment.deployment(config, text), after=needs),
        Declared(service.service(config)),
        Declared(deployment.disruption_budget(config)),
    ]
