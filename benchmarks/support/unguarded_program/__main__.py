"""The stock program's objects, from the same model and components, without `ClusterNetwork`'s guard and preflight."""

import pulumi
import pulumi_kubernetes

from eyewall.components import Cilium, CoreDNS, DnsDetector, KubeProxy, ServiceMapMonitor, program
from eyewall.components.inputs import Inputs
from eyewall.components.plan import plan
from eyewall.components.registrar import Registrar
from eyewall.components.updates.steps import Steps

config, _ = program.read_stack()
provider = pulumi_kubernetes.Provider("cluster", kubeconfig=pulumi.Config("kubernetes").require("kubeconfig"))

# The endpoint ConfigMaps and the rollout record, which have no component of their own.
registrar = Registrar("network", config, Inputs(config.endpoint), Steps(config))
opts = pulumi.ResourceOptions(provider=provider)
loose = (part for part in plan(config).parts if part.component is None)
first = [resource for part in loose for resource in registrar.register(part, opts).values()]


def after(*resources: pulumi.Resource) -> pulumi.ResourceOptions:
    return pulumi.ResourceOptions(providers=[provider], depends_on=[*first, *resources])


kube_proxy = KubeProxy("network", config, after()).daemon_set
agent = Cilium("network", config, after(kube_proxy)).agent
dns = CoreDNS("network", config, after(agent)).deployment
ServiceMapMonitor("network", config, after(dns))
DnsDetector("network", config, after(dns))
