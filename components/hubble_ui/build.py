"""The UI's objects."""

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.hubble_ui import access, deployment
from eyewall.components.inputs import Inputs
from eyewall.config import ClusterConfig

# The backend lists namespaces for its menu. All else that it shows comes from Relay.
_RIGHTS = ("", "namespaces", "get list watch")


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    names, role_labels = config.names.hubble_ui, config.names.cilium.role_labels
    needs = [
        Declared(objects.service_account(names.name)),
        Declared(objects.cluster_role(names.name, [objects.rule(*_RIGHTS)], labels=role_labels)),
        Declared(objects.cluster_role_binding(names.name, labels=role_labels)),
        Declared(objects.config_map(names.config_map, deployment.config_files(config))),
    ]
    return [*needs, Declared(deployment.deployment(config), after=needs), *access.declared(config)]
