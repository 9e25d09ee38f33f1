"""What each minor release of agent and operator needs to do. A feature's rights come with the feature."""

from eyewall.components.cilium import policy_secrets, route_rights
from eyewall.components.cilium.neighbour_rights import Rule
from eyewall.config import ClusterConfig
from eyewall.config.cilium_options.config_map import is_on, value_of

_CILIUM = "cilium.io"
_READ = "get list watch"
_OWN = f"{_READ} create update patch delete"
_LEADER_ELECTION = (
    Rule("coordination.k8s.io", "leases", "create"),
    Rule("coordination.k8s.io", "leases", "get update", ("cilium-operator-resource-lock",)),
)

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


def _kinds(minor: int) -> list[str]:
    return [kind for kind, (first, last) in _KINDS.items() if first <= minor <= (last or minor)]


def _custom(minor: int, resources: str, verbs: str) -> Rule:
    """A rule on those of Cilium's own resources that this release has."""
    served = (name for name in resources.split() if name.partition("/")[0] in _kinds(minor))
    return Rule(_CILIUM, " ".join(f"cilium{name}" for name in served), verbs)


def _services(minor: int) -> list[Rule]:
    return [
        Rule("", "services endpoints" if minor < 20 else "services", _READ),
        Rule("discovery.k8s.io", "endpointslices", _READ),
    ]


def agent_cluster_rules(config: ClusterConfig, minor: int) -> list[Rule]:
    return [
        Rule("", "namespaces nodes pods", _READ),
        *_services(minor),
        Rule("networking.k8s.io", "networkpolicies", _READ),
        # Agents only wait for the CRDs. The operator writes them.
        Rule("apiextensions.k8s.io", "customresourcedefinitions", _READ),
        _custom(minor, " ".join(kind for kind in _kinds(minor) if kind not in _NOT_FOR_AGENTS), "list watch"),
        _custom(minor, "identities", "create update"),
        _custom(minor, "endpoints", "create get patch delete"),
        _custom(minor, "nodes", "create get update"),
        _custom(minor, "nodes/status", "get update"),
        _custom(minor, "endpoints/status l2announcementpolicies/status bgpnodeconfigs/status", "patch"),
        *policy_secrets.agent_cluster_rules(config, minor),
        *_of_the_agents_raw_keys(config),
    ]


def _of_the_agents_raw_keys(config: ClusterConfig) -> list[Rule]:
    """The chart grants these along with their keys, and its pods run under our roles in a takeover."""
    wanted = {
        "annotate-k8s-node": Rule("", "nodes/status", "patch"),
        "hubble-drop-events": Rule("", "events", "create patch"),
        "enable-k8s-cluster-network-policy": Rule("policy.networking.k8s.io", "clusternetworkpolicies", _READ),
    }
    return [rule for key, rule in wanted.items() if _has_the_charts_roles(config) and is_on(config, key)]


def agent_namespace_rules(config: ClusterConfig, minor: int) -> list[Rule]:
    # Dynamic configuration watches this one ConfigMap.
    rules = [Rule("", "configmaps", _READ, (config.names.cilium.config_map,))]
    if config.cilium.l2_announcements.enable:
        # One lease for each Service elects the node that announces it.
        rules.append(Rule("coordination.k8s.io", "leases", "create get list update delete"))
    return rules + _bgp_passwords(config)


def operator_cluster_rules(config: ClusterConfig, minor: int) -> list[Rule]:
    definitions = tuple(f"cilium{kind}.{_CILIUM}" for kind in _kinds(minor))
    rules = [
        # It restarts DNS pods that started before Cilium did.
        Rule("", "pods", f"{_READ} delete" if config.cilium.unmanaged_pods.restart else _READ),
        # It lifts the agent's taint and clears NetworkUnavailable.
        Rule("", "nodes", "list watch patch"),
        Rule("", "nodes/status", "patch"),
        Rule("", "namespaces", _READ),
        *_services(minor),
        # It gives LoadBalancer Services their addresses.
        Rule("", "services/status", "update patch"),
        Rule("apiextensions.k8s.io", "customresourcedefinitions", f"{_READ} create"),
        Rule("apiextensions.k8s.io", "customresourcedefinitions", "update", definitions),
        _custom(minor, "networkpolicies clusterwidenetworkpolicies", f"{_READ} create update patch deletecollection"),
        _custom(minor, "networkpolicies/status clusterwidenetworkpolicies/status", "update patch"),
        _custom(minor, "endpoints", "list watch delete"),
        _custom(minor, "identities", "list watch update delete"),
        _custom(minor, "nodes", f"{_READ} create update delete"),
        _custom(minor, "nodes/status bgpclusterconfigs/status bgppeerconfigs/status", "update"),
        _custom(minor, "endpointslices envoyconfigs bgppeerconfigs bgpadvertisements bgpnodeconfigs", _OWN),
        _custom(minor, "loadbalancerippools bgppeeringpolicies datapathplugins", _READ),
        _custom(minor, "bgpclusterconfigs bgpnodeconfigoverrides", _OWN if minor >= 20 else _READ),
        _custom(minor, "podippools", f"{_READ} create"),
        _custom(minor, "loadbalancerippools/status", "patch"),
    ]
    if minor >= 19:
        rules.append(_custom(minor, "endpointslices", "deletecollection"))
    if minor >= 20:
        rules.append(_custom(minor, "cidrgroups", _OWN))
        rules.append(Rule("apiextensions.k8s.io", "customresourcedefinitions/status", "update", definitions))
    if _has_the_charts_roles(config):
        # The chart has no Role for it, and an operator that loses its lease exits.
        rules += _LEADER_ELECTION
        if value_of(config, "identity-management-mode") in ("operator", "both"):
            rules.append(_custom(minor, "identities", "create"))
    return (
        rules
        + policy_secrets.operator_cluster_rules(config, minor)
        + route_rights.operator_cluster_rules(config, minor)
    )


def operator_namespace_rules(config: ClusterConfig, minor: int) -> list[Rule]:
    return [*(() if _has_the_charts_roles(config) else _LEADER_ELECTION), *_bgp_passwords(config)]


def _has_the_charts_roles(config: ClusterConfig) -> bool:
    return config.cilium_naming == "upstream"


def _bgp_passwords(config: ClusterConfig) -> list[Rule]:
    return [Rule("", "secrets", _READ)] if config.cilium.bgp_control_plane else []
