"""What agent and operator may do. Rights follow the version, and a feature's rights come with the feature."""

from pulumi_kubernetes.rbac.v1 import PolicyRuleArgs

from eyewall.components.objects import rule
from eyewall.config import ClusterConfig

_CILIUM = "cilium.io"
_READ = "get list watch"
_OWN = f"{_READ} create update patch delete"

# Each kind's plural without its `cilium` prefix, with the first and last minor that has it.
_KINDS = {
    "bgpadvertisements": (16, None),
    "bgpclusterconfigs": (16, None),
    "bgpnodeconfigoverrides": (16, None),
    "bgpnodeconfigs": (16, None),
    "bgppeerconfigs": (16, None),
    "bgppeeringpolicies": (16, 18),
    "cidrgroups": (16, None),
    "clusterwideenvoyconfigs": (16, None),
    "clusterwidenetworkpolicies": (16, None),
    "datapathplugins": (20, None),
    "egressgatewaypolicies": (16, None),
    "endpoints": (16, None),
    "endpointslices": (16, None),
    "envoyconfigs": (16, None),
    "externalworkloads": (16, 17),
    "gatewayclassconfigs": (18, None),
    "identities": (16, None),
    "l2announcementpolicies": (16, None),
    "loadbalancerippools": (16, None),
    "localredirectpolicies": (16, None),
    "networkpolicies": (16, None),
    "nodeconfigs": (16, None),
    "nodes": (16, None),
    "podippools": (16, None),
}
_NOT_FOR_AGENTS = ("bgpclusterconfigs", "bgpnodeconfigoverrides", "externalworkloads", "gatewayclassconfigs")


def _kinds(config: ClusterConfig) -> list[str]:
    minor = config.cilium.version.minor
    return [kind for kind, (first, last) in _KINDS.items() if first <= minor <= (last or minor)]


def _custom(config: ClusterConfig, resources: str, verbs: str) -> PolicyRuleArgs:
    """A rule on those of Cilium's own resources that this version has."""
    served = (name for name in resources.split() if name.partition("/")[0] in _kinds(config))
    return rule(_CILIUM, " ".join(f"cilium{name}" for name in served), verbs)


def _services(config: ClusterConfig) -> list[PolicyRuleArgs]:
    return [
        rule("", "services endpoints" if config.cilium.version < (1, 20) else "services", _READ),
        rule("discovery.k8s.io", "endpointslices", _READ),
    ]


def agent_cluster_rules(config: ClusterConfig) -> list[PolicyRuleArgs]:
    return [
        rule("", "namespaces nodes pods", _READ),
        *_services(config),
        rule("networking.k8s.io", "networkpolicies", _READ),
        # Agents only wait for the CRDs. The operator writes them.
        rule("apiextensions.k8s.io", "customresourcedefinitions", _READ),
        _custom(config, " ".join(kind for kind in _kinds(config) if kind not in _NOT_FOR_AGENTS), "list watch"),
        _custom(config, "identities", "create update"),
        _custom(config, "endpoints", "create get patch delete"),
        _custom(config, "nodes", "create get update"),
        _custom(config, "nodes/status", "get update"),
        _custom(config, "endpoints/status l2announcementpolicies/status bgpnodeconfigs/status", "patch"),
    ]


def agent_namespace_rules(config: ClusterConfig) -> list[PolicyRuleArgs]:
    # Dynamic configuration watches this one ConfigMap.
    rules = [rule("", "configmaps", _READ, [config.names.cilium.config_map])]
    if config.cilium.l2_announcements.enable:
        # One lease for each Service elects the node that announces it.
        rules.append(rule("coordination.k8s.io", "leases", "create get list update delete"))
    return rules + _bgp_passwords(config)


def operator_cluster_rules(config: ClusterConfig) -> list[PolicyRuleArgs]:
    version = config.cilium.version
    definitions = [f"cilium{kind}.{_CILIUM}" for kind in _kinds(config)]
    rules = [
        # It restarts DNS pods that started before Cilium did.
        rule("", "pods", f"{_READ} delete"),
        # It lifts the agent's taint and clears NetworkUnavailable.
        rule("", "nodes", "list watch patch"),
        rule("", "nodes/status", "patch"),
        rule("", "namespaces", _READ),
        *_services(config),
        # It gives LoadBalancer Services their addresses.
        rule("", "services/status", "update patch"),
        rule("apiextensions.k8s.io", "customresourcedefinitions", f"{_READ} create"),
        rule("apiextensions.k8s.io", "customresourcedefinitions", "update", definitions),
        _custom(config, "networkpolicies clusterwidenetworkpolicies", f"{_READ} create update patch deletecollection"),
        _custom(config, "networkpolicies/status clusterwidenetworkpolicies/status", "update patch"),
        _custom(config, "endpoints", "list watch delete"),
        _custom(config, "identities", "list watch update delete"),
        _custom(config, "nodes", f"{_READ} create update delete"),
        _custom(config, "nodes/status bgpclusterconfigs/status bgppeerconfigs/status", "update"),
        _custom(config, "endpointslices envoyconfigs bgppeerconfigs bgpadvertisements bgpnodeconfigs", _OWN),
        _custom(config, "loadbalancerippools bgppeeringpolicies datapathplugins", _READ),
        _custom(config, "bgpclusterconfigs bgpnodeconfigoverrides", _OWN if version >= (1, 20) else _READ),
        _custom(config, "podippools", f"{_READ} create"),
        _custom(config, "loadbalancerippools/status", "patch"),
    ]
    if version >= (1, 19):
        rules.append(_custom(config, "endpointslices", "deletecollection"))
    if version >= (1, 20):
        rules.append(_custom(config, "cidrgroups", _OWN))
        rules.append(rule("apiextensions.k8s.io", "customresourcedefinitions/status", "update", definitions))
    return rules


def operator_namespace_rules(config: ClusterConfig) -> list[PolicyRuleArgs]:
    leases = "coordination.k8s.io"
    return [
        rule(leases, "leases", "create"),
        rule(leases, "leases", "get update", ["cilium-operator-resource-lock"]),
        *_bgp_passwords(config),
    ]


def _bgp_passwords(config: ClusterConfig) -> list[PolicyRuleArgs]:
    return [rule("", "secrets", _READ)] if config.cilium.bgp_control_plane else []
