"""kube-proxy's objects."""

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.components.kube_proxy.daemon_set import daemon_set
from eyewall.config import ClusterConfig


def build(config: ClusterConfig, inputs: Inputs) -> list[Declared]:
    name = config.names.kube_proxy.name
    needs = [
        Declared(objects.service_account(name)),
        Declared(
            objects.cluster_role_binding(config.names.kube_proxy.binding, account=name, role="system:node-proxier")
        ),
    ]
    endpoint_hash = inputs.endpoint_hash(config, config.names.endpoint.kubeconfig_config_map)
    return [*needs, Declared(daemon_set(config, endpoint_hash), after=needs)]
