"""kube-proxy."""

from eyewall.changes import outline
from eyewall.components.part import NODE_HEALTH, Part
from eyewall.config import ClusterConfig, addresses, proxy_options
from eyewall.config.names import selector_in_any_naming


def part(config: ClusterConfig) -> Part:
    is_replaced = config.kube_proxy_replacement == "full"
    successor = (
        "It goes once Cilium serves Services on every node." if is_replaced else "Nothing takes over all its work."
    )
    order = "It starts on every node before Cilium changes. " if config.uses_cilium else ""
    health_host, health_port = proxy_options.health_listener(config)
    return Part(
        key="kubeProxy",
        title="kube-proxy",
        runner=config.kube_proxy.runner,
        builder=f"{__name__}.build",
        component="KubeProxy",
        provides=outline.SERVICE_PROXY,
        protected_from="all",
        ports=[] if addresses.is_loopback(health_host) else [NODE_HEALTH._replace(port=health_port)],
        daemon_set=config.names.kube_proxy.name,
        workloads=[
            outline.Workload(
                "kube-proxy",
                "DaemonSet",
                config.names.kube_proxy.name,
                config.image("kube_proxy"),
                selector_in_any_naming(lambda names: names.kube_proxy.selector),
            )
        ],
        serves_services=True,
        outage="every node would stop following Services at once",
        how_to_leave="set kubeProxy.external to true",
        when_turned_off=f"{successor} Its rules stay on each node, and go stale, until the node reboots or "
        "`kube-proxy --cleanup` runs there.",
        when_turned_on=f"{order}It programs every Service on every node.",
    )
