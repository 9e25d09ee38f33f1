"""CoreDNS's pods: their Deployment, rights and disruption budget."""

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta
from pulumi_kubernetes.policy import v1 as policy
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import objects, pods
from eyewall.config import ClusterConfig, constants
from eyewall.config.coredns import MEMORY_LIMIT

_CONFIG_DIR = "/etc/coredns"
_USER = 65532


def cluster_role(config: ClusterConfig) -> rbac.ClusterRoleInitArgs:
    rules = [
        objects.rule("", "endpoints namespaces pods services", "list watch"),
        objects.rule("discovery.k8s.io", "endpointslices", "list watch"),
    ]
    return objects.cluster_role(config.names.coredns.cluster_role, rules)


def deployment(config: ClusterConfig, corefile: str) -> apps.DeploymentInitArgs:
    coredns = config.coredns
    low_ports = core.SysctlArgs(name="net.ipv4.ip_unprivileged_port_start", value=str(constants.DNS_PORT))
    spec = pods.pod_spec(
        config,
        coredns,
        account=config.names.coredns.name,
        containers=[_coredns(config)],
        volumes=[pods.config_map_volume("config", config.names.coredns.config_map)],
        tolerations=pods.tolerate(*constants.CONTROL_PLANE_TAINTS),
        security_context=core.PodSecurityContextArgs(seccomp_profile=pods.default_seccomp(), sysctls=[low_ports]),
        topology_spread_constraints=[_spread(config)],
        # The node's resolvers, not the cluster's: that would be CoreDNS itself.
        dns_policy="Default",
        priority_class_name="system-cluster-critical",
    )
    return pods.deployment(
        config.names.coredns.name,
        labels=config.names.coredns.labels,
        selector=config.names.coredns.selector,
        annotations={constants.CONFIG_HASH_ANNOTATION: objects.digest(corefile)},
        spec=spec,
        replicas=None if coredns.autoscaled else coredns.replicas,
    )


def _spread(config: ClusterConfig) -> core.TopologySpreadConstraintArgs:
    """Required, since the scheduler often ignores a preference. Tainted nodes do not count, so one node works."""
    return core.TopologySpreadConstraintArgs(
        topology_key="kubernetes.io/hostname",
        max_skew=1,
        when_unsatisfiable="DoNotSchedule",
        node_taints_policy="Honor",
        label_selector=meta.LabelSelectorArgs(match_labels=config.names.coredns.selector),
        # Old pods do not count, or an update could leave all the new ones on one node.
        match_label_keys=["pod-template-hash"],
    )


def _coredns(config: ClusterConfig) -> core.ContainerArgs:
    health = core.HTTPGetActionArgs(path="/health", port=config.names.coredns.health_port)
    ready = core.HTTPGetActionArgs(path="/ready", port=config.names.coredns.ready_port)
    probed = (
        pods.port("liveness-probe", config.names.coredns.health_port),
        pods.port("readiness-probe", config.names.coredns.ready_port),
    )
    return core.ContainerArgs(
        name=config.names.coredns.name,
        image=config.image("coredns"),
        args=["-conf", f"{_CONFIG_DIR}/Corefile"],
        ports=[
            pods.port("dns", constants.DNS_PORT, "UDP"),
            pods.port("dns-tcp", constants.DNS_PORT),
            pods.port("metrics", config.names.coredns.metrics_port),
            *(probed if config.coredns_naming == "upstream" else ()),
        ],
        liveness_probe=core.ProbeArgs(
            http_get=health, initial_delay_seconds=60, timeout_seconds=5, failure_threshold=5
        ),
        readiness_probe=core.ProbeArgs(http_get=ready, period_seconds=5, timeout_seconds=3),
        resources=pods.resources(config.coredns, cpu="100m", memory="70Mi", memory_limit=MEMORY_LIMIT),
        # The official binary carries this file capability, and does not start where it is dropped.
        security_context=pods.unprivileged("NET_BIND_SERVICE", user=_USER),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[pods.mount("config", _CONFIG_DIR, read_only=True)],
    )


def disruption_budget(config: ClusterConfig) -> policy.PodDisruptionBudgetInitArgs:
    names = config.names.coredns
    return pods.disruption_budget(names.name, labels=names.labels, selector=names.selector)
