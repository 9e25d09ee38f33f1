"""CoreDNS's pods: their Deployment, rights and disruption budget."""

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta import v1 as meta
from pulumi_kubernetes.policy import v1 as policy
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import objects, pods
from eyewall.config import ClusterConfig, names

LABELS = {**names.COREDNS_SERVICE_SELECTOR, "kubernetes.io/name": "CoreDNS"}
_CONFIG_DIR = "/etc/coredns"
_USER = 65532


def cluster_role() -> rbac.ClusterRoleInitArgs:
    rules = [
        objects.rule("", "endpoints namespaces pods services", "list watch"),
        objects.rule("discovery.k8s.io", "endpointslices", "list watch"),
    ]
    return objects.cluster_role(names.COREDNS_ROLE, rules)


def deployment(config: ClusterConfig, corefile: str) -> apps.DeploymentInitArgs:
    coredns = config.coredns
    low_ports = core.SysctlArgs(name="net.ipv4.ip_unprivileged_port_start", value=str(names.DNS_PORT))
    spec = pods.pod_spec(
        config,
        coredns,
        account=names.COREDNS,
        containers=[_coredns(config)],
        volumes=[pods.config_map_volume("config", names.COREDNS)],
        tolerations=pods.tolerate(*names.CONTROL_PLANE_TAINTS),
        security_context=core.PodSecurityContextArgs(seccomp_profile=pods.default_seccomp(), sysctls=[low_ports]),
        topology_spread_constraints=[_spread()],
        # The node's resolvers, not the cluster's: that would be CoreDNS itself.
        dns_policy="Default",
        priority_class_name="system-cluster-critical",
    )
    return pods.deployment(
        names.COREDNS,
        labels=LABELS,
        selector=names.COREDNS_SELECTOR,
        annotations={names.CONFIG_HASH_ANNOTATION: objects.digest(corefile)},
        spec=spec,
        replicas=None if coredns.autoscaled else coredns.replicas,
    )


def _spread() -> core.TopologySpreadConstraintArgs:
    """A rule, since the scheduler often ignores a preference. Only usable nodes count, so one node is enough."""
    return core.TopologySpreadConstraintArgs(
        topology_key="kubernetes.io/hostname",
        max_skew=1,
        when_unsatisfiable="DoNotSchedule",
        node_taints_policy="Honor",
        label_selector=meta.LabelSelectorArgs(match_labels=names.COREDNS_SELECTOR),
        # Old pods do not count, or an update could leave all the new ones on one node.
        match_label_keys=["pod-template-hash"],
    )


def _coredns(config: ClusterConfig) -> core.ContainerArgs:
    health = core.HTTPGetActionArgs(path="/health", port=names.COREDNS_HEALTH_PORT)
    ready = core.HTTPGetActionArgs(path="/ready", port=names.COREDNS_READY_PORT)
    return core.ContainerArgs(
        name=names.COREDNS,
        image=config.image("coredns"),
        args=["-conf", f"{_CONFIG_DIR}/Corefile"],
        ports=[
            pods.port("dns", names.DNS_PORT, "UDP"),
            pods.port("dns-tcp", names.DNS_PORT),
            pods.port("metrics", names.COREDNS_METRICS_PORT),
        ],
        liveness_probe=core.ProbeArgs(
            http_get=health, initial_delay_seconds=60, timeout_seconds=5, failure_threshold=5
        ),
        readiness_probe=core.ProbeArgs(http_get=ready, period_seconds=5, timeout_seconds=3),
        resources=pods.resources(config.coredns, cpu="100m", memory="70Mi", memory_limit="170Mi"),
        # The official binary carries this file capability, and does not start where it is dropped.
        security_context=pods.unprivileged("NET_BIND_SERVICE", user=_USER),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[pods.mount("config", _CONFIG_DIR, read_only=True)],
    )


def disruption_budget() -> policy.PodDisruptionBudgetInitArgs:
    """One pod at a time, rather than a minimum, so that a single replica does not block a drain."""
    return policy.PodDisruptionBudgetInitArgs(
        metadata=objects.metadata(names.COREDNS, LABELS),
        spec=policy.PodDisruptionBudgetSpecArgs(
            max_unavailable=1,
            selector=meta.LabelSelectorArgs(match_labels=names.COREDNS_SELECTOR),
            unhealthy_pod_eviction_policy="AlwaysAllow",
        ),
    )
