"""The stock program's objects, from the same model and components, without `ClusterNetwork`'s guard and preflight."""

import pulumi
import pulumi_kubernetes
from pulumi_kubernetes.core import v1 as core

from eyewall.components import Cilium, CoreDNS, DnsDetector, KubeProxy, ServiceMapMonitor, endpoint, objects, program
from eyewall.config import names

config, _ = program.read_stack()
assert config.endpoint
provider = pulumi_kubernetes.Provider("cluster", kubeconfig=pulumi.Config("kubernetes").require("kubeconfig"))

config_maps = {
    names.IN_CLUSTER: endpoint.in_cluster(config.endpoint.host, str(config.endpoint.port)),
    names.KUBECONFIG_IN_CLUSTER: endpoint.kubeconfig_in_cluster(endpoint.kubeconfig(config.endpoint)),
    names.ROLLOUT: objects.config_map(names.ROLLOUT, {names.ROLLOUT_KEY: "{}"}),
}
first = [core.ConfigMap(name, args, pulumi.ResourceOptions(provider=provider)) for name, args in config_maps.items()]


def after(*resources: pulumi.Resource) -> pulumi.ResourceOptions:
    return pulumi.ResourceOptions(providers=[provider], depends_on=[*first, *resources])


kube_proxy = KubeProxy("network", config, after()).daemon_set
agent = Cilium("network", config, after(kube_proxy)).agent
dns = CoreDNS("network", config, after(agent)).deployment
ServiceMapMonitor("network", config, after(dns))
DnsDetector("network", config, after(dns))
