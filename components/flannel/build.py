"""flannel's objects."""

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.flannel import daemon_set
from eyewall.components.flannel.config import files
from eyewall.components.inputs import Inputs
from eyewall.config import ClusterConfig, constants


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    names, data = config.names.flannel, files(config)
    needs = [
        Declared(objects.service_account(names.name)),
        Declared(daemon_set.cluster_role(config)),
        Declared(objects.cluster_role_binding(names.name)),
        Declared(objects.config_map(names.config_map, data, names.selector)),
    ]
    restart_on = {
        constants.CONFIG_HASH_ANNOTATION: objects.digest(data),
        constants.ENDPOINT_HASH_ANNOTATION: inputs.endpoint_hash(config, config.names.endpoint.address_config_map),
    }
    return [*needs, Declared(daemon_set.daemon_set(config, restart_on), after=needs)]
