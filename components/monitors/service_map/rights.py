"""What the monitor may do, and where it may connect."""

import json

from pulumi_kubernetes.admissionregistration import v1 as admissionregistration
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import objects
from eyewall.components.monitors import admission
from eyewall.components.monitors.service_map import program
from eyewall.components.objects import rule
from eyewall.config import ClusterConfig, constants

_SERVICE_READS = (("", "services"), ("discovery.k8s.io", "endpointslices"))
# A DaemonSet's pods get its name, a dash and this.
_POD_SUFFIX = "[bcdfghjklmnpqrstvwxz2456789]{5}"
_POD_OF_THE_TOKEN = "authentication.kubernetes.io/pod-name"


def namespace_rules(config: ClusterConfig) -> list[rbac.PolicyRuleArgs]:
    rules = [
        rule("", "pods", "list"),
        rule("", "events", "create"),
        # For its verdict. The admission policy allows only the Lease that has its pod's name.
        rule("coordination.k8s.io", "leases", "create patch"),
    ]
    if config.monitors.service_map.source == "exec":
        # An exec over WebSocket is authorised as `get`, and from Kubernetes 1.35 as `create` too.
        rules.append(rule("", "pods/exec", "create get"))
    if not _looks_elsewhere(config):
        rules += [rule(group, resource, "list") for group, resource in _SERVICE_READS]
    return rules


def cluster_rules(config: ClusterConfig) -> list[rbac.PolicyRuleArgs]:
    # The API servers' own addresses, for when the Service in front of them is what drifts.
    rules = [rule("discovery.k8s.io", "endpointslices", "get", ["kubernetes"])]
    if _looks_elsewhere(config):
        rules += [rule(group, resource, "list") for group, resource in _SERVICE_READS]
    if program.follows_topology(config):
        # For each node's zone.
        rules.append(rule("", "nodes", "list"))
    return rules


def admission_policies(config: ClusterConfig) -> list[admissionregistration.ValidatingAdmissionPolicyInitArgs]:
    """The policy on exec is there with `source: socket` too, allowing nothing, so exec is never unconfined."""
    account = config.names.service_map.name
    allowed = json.dumps(program.allowed_commands(config))
    exec_checks = {
        "the service-map monitor may enter only the Cilium agents": (
            f"request.name.matches('^{config.names.cilium.daemon_set}-{_POD_SUFFIX}$') "
            f"&& has(object.container) && object.container == '{config.names.cilium.agent_container}'"
        ),
        "the service-map monitor may run only its listing commands": (
            f"has(object.command) && {allowed}.exists(command, command == object.command)"
        ),
        "the service-map monitor may open neither standard input nor a terminal": (
            "!(has(object.stdin) && object.stdin) && !(has(object.tty) && object.tty)"
        ),
    }
    lease_checks = {
        "the service-map monitor may write only the Lease of its own pod": (
            f"has(request.userInfo.extra) && '{_POD_OF_THE_TOKEN}' in request.userInfo.extra "
            f"&& request.userInfo.extra['{_POD_OF_THE_TOKEN}'] == [object.metadata.name]"
        )
    }
    policies = {
        f"{account}-exec": (admission.rule("", "pods/exec", "CONNECT"), exec_checks),
        f"{account}-lease": (admission.rule("coordination.k8s.io", "leases", "CREATE", "UPDATE"), lease_checks),
    }
    return [admission.policy(name, account, [matched], checks) for name, (matched, checks) in policies.items()]


def network_policy(config: ClusterConfig) -> objects.CustomObject:
    metrics_port = {"ports": [{"port": str(config.names.service_map.port), "protocol": "TCP"}]}
    spec = {
        "endpointSelector": {"matchLabels": config.names.service_map.selector},
        # Cilium enforces a direction only when it has a rule; this one therefore denies all other ingress.
        "ingress": [{"fromEntities": ["cluster"], "toPorts": [metrics_port]}],
        # No port is named, since the API server's own differs between clusters. The monitor needs no DNS.
        "egress": [{"toEntities": ["kube-apiserver"]}],
    }
    return objects.CustomObject(
        "cilium.io/v2", "CiliumNetworkPolicy", objects.metadata(config.names.service_map.name), spec
    )


def _looks_elsewhere(config: ClusterConfig) -> bool:
    outside = (not name.startswith(f"{constants.NAMESPACE}/") for name in program.named_services(config))
    return config.monitors.service_map.watches_all or any(outside)
