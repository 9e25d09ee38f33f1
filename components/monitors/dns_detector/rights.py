"""What a DNS detector may do."""

import json

from pulumi_kubernetes.admissionregistration import v1 as admissionregistration
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import objects
from eyewall.components.monitors import admission
from eyewall.config import ClusterConfig, constants

_NODE_OF_TOKEN = "authentication.kubernetes.io/node-name"


def cluster_role(config: ClusterConfig) -> rbac.ClusterRoleInitArgs:
    return objects.cluster_role(
        config.names.dns_detector.name,
        [
            # Each detector reads its own node's condition when it starts, and the leader follows all of them.
            objects.rule("", "nodes", "get list watch"),
            # The admission policy narrows this to one condition of one node.
            objects.rule("", "nodes/status", "patch"),
            # The API servers' own addresses, for when Services fail.
            objects.rule("discovery.k8s.io", "endpointslices", "get", ["kubernetes"]),
        ],
    )


def role(config: ClusterConfig, service_names: list[str]) -> rbac.RoleInitArgs:
    return objects.role(
        config.names.dns_detector.name,
        [
            objects.rule("", "services", "get", service_names),
            objects.rule("discovery.k8s.io", "endpointslices", "list"),
            objects.rule("coordination.k8s.io", "leases", "update", [config.names.dns_detector.lease]),
            # Heartbeats and rosters have names that RBAC cannot list. The admission policy allows only those.
            objects.rule("coordination.k8s.io", "leases", "get list watch create patch delete"),
            objects.rule("", "events", "create"),
        ],
    )


def policies(config: ClusterConfig) -> list[admissionregistration.ValidatingAdmissionPolicyInitArgs]:
    return [_node_policy(config), _lease_policy(config)]


def _lease_policy(config: ClusterConfig) -> admissionregistration.ValidatingAdmissionPolicyInitArgs:
    """Any detector may come to lead, and then writes the rosters and deletes the heartbeats of nodes that are gone."""
    names = config.names.dns_detector
    name = "(request.operation == 'DELETE' ? oldObject : object).metadata.name"
    own_nodes = f"request.userInfo.?extra[?'{_NODE_OF_TOKEN}'].orValue([])"
    is_own_heartbeat = f"{own_nodes}.exists(node, {name} == '{names.heartbeat_prefix}' + node)"
    is_roster = f"{name}.matches('^{names.roster_prefix}[0-9]+$')"
    was_there = "(oldObject != null && each in oldObject.metadata.?{}.orValue({}))"
    adds_no_finalizer = f"object.metadata.?finalizers.orValue([]).all(each, {was_there.format('finalizers', '[]')})"
    is_own_label = f"each == '{constants.DNS_LEASE_LABEL}' || {was_there.format('labels', '{}')}"
    adds_no_label = f"object.metadata.?labels.orValue({{}}).all(each, {is_own_label})"
    rules = {
        "A DNS detector may write no Lease but its own heartbeat, the rosters and the one of the election.": (
            f"request.operation == 'DELETE' || {name} == '{names.lease}' || {is_roster} || {is_own_heartbeat}"
        ),
        "A DNS detector may delete no Lease but heartbeats and rosters.": (
            f"request.operation != 'DELETE' || {is_roster} || {name}.startsWith('{names.heartbeat_prefix}')"
        ),
        # A finalizer would hold up a deletion, and a label could pass the Lease off as another monitor's report.
        "A DNS detector may give a Lease no finalizer, and no label but its own.": (
            f"request.operation == 'DELETE' || ({adds_no_finalizer} && {adds_no_label})"
        ),
    }
    matched = admission.rule("coordination.k8s.io", "leases", "CREATE", "UPDATE", "DELETE")
    return admission.policy(f"{names.name}-lease", names.name, [matched], rules)


def _node_policy(config: ClusterConfig) -> admissionregistration.ValidatingAdmissionPolicyInitArgs:
    """RBAC cannot say "its own node" or "one condition". A write to a node's status can also change its labels."""
    condition_type = config.monitors.dns.condition_type
    rules = {
        "A DNS detector may write only to the node that it runs on.": (
            f"request.userInfo.?extra[?'{_NODE_OF_TOKEN}'].orValue([]) == [object.metadata.name]"
        ),
        "A DNS detector may not change a node's metadata.": _same("metadata", but="managedFields"),
        "A DNS detector may change nothing in a node's status but its condition.": _same("status", but="conditions"),
        f"A DNS detector may change no condition but {condition_type}.": " == ".join(
            f"{node}.status.?conditions.orValue([]).filter(c, c.type != {json.dumps(condition_type)})"
            for node in ("object", "oldObject")
        ),
    }
    return admission.policy(
        config.names.dns_detector.name,
        config.names.dns_detector.name,
        [admission.rule("", "nodes/status", "UPDATE")],
        rules,
    )


def _same(part: str, *, but: str) -> str:
    """Compare key by key, so that the fields of later Kubernetes releases are covered too."""
    new, old = f"dyn(object.{part})", f"dyn(oldObject.{part})"
    none_added_or_changed = f"{new}.all(k, k == '{but}' || (k in {old} && {new}[k] == {old}[k]))"
    none_removed = f"{old}.all(k, k == '{but}' || k in {new})"
    return f"{none_added_or_changed} && {none_removed}"
