"""The service-map monitor's objects, in the order that they need."""

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.components.monitors import admission
from eyewall.components.monitors.service_map import program, rights, workload
from eyewall.config import ClusterConfig


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    name, monitor = config.names.service_map.name, config.monitors.service_map
    confinement = admission.enforced(config, rights.admission_policies(config))
    needs = [
        Declared(objects.service_account(name)),
        Declared(program.code().config_map(objects.metadata(name), inputs)),
        Declared(objects.cluster_role(name, rights.cluster_rules(config))),
        Declared(objects.cluster_role_binding(name)),
        # The right to exec is created after the policy that narrows it, and so is deleted before it.
        Declared(objects.role(name, rights.namespace_rules(config)), after=confinement),
        Declared(objects.role_binding(name), after=confinement),
    ]
    if monitor.network_policy:
        needs.append(Declared(rights.network_policy(config)))
    pods = workload.deployment(config) if monitor.source == "exec" else workload.daemon_set(config)
    return [*confinement, *needs, Declared(pods, after=needs)]
