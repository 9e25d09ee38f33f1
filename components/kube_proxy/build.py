"""kube-proxy's objects."""

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.inputs import Inputs
from eyewall.components.kube_proxy import original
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
    kubeconfig = config.names.endpoint.kubeconfig_config_map
    pods = Declared(daemon_set(config, inputs.endpoint_hash(config, kubeconfig)), after=needs)
    if config.kube_proxy_naming != "upstream":
        return [*needs, pods]
    return [
        *needs,
        pods,
        Declared(original.role(config)),
        Declared(original.role_binding(config)),
        Declared(
            original.config_map(config, inputs.endpoint_url(config, kubeconfig)), after=[pods], is_written_last=True
        ),
    ]
