"""The in-cluster objects that let a kubelet join, renew its certificate and leave."""

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from eyewall.components import objects
from eyewall.components.bootstrap import certificates
from eyewall.config import ClusterConfig, constants

_APPROVE = "system:certificates.k8s.io:certificatesigningrequests"
_KUBELET_DELETE = "kubelet-delete"


def token_id(config: ClusterConfig) -> str:
    """The public half of the token. It names the Secret, so it must be known before any key is."""
    return f"ew{config.bootstrap.key_generations.token:04}"


def token_secret(config: ClusterConfig, secret: pulumi.Input[str]) -> core.SecretInitArgs:
    return core.SecretInitArgs(
        metadata=objects.metadata(f"bootstrap-token-{token_id(config)}"),
        type="bootstrap.kubernetes.io/token",
        string_data={
            "description": "Lets kubelets ask for their first certificate.",
            "token-id": token_id(config),
            "token-secret": secret,
            "usage-bootstrap-authentication": "true",
        },
    )


def kubelet_delete_role() -> rbac.ClusterRoleInitArgs:
    """What a drain needs beyond a kubelet's own rights. NodeRestriction confines each write to the node itself."""
    return objects.cluster_role(
        _KUBELET_DELETE,
        [
            objects.rule("", "nodes", "delete"),
            objects.rule("", "pods/eviction", "create"),
            # A drain polls each pod until it is not found, and a node's own right to read a pod ends with the pod.
            objects.rule("", "pods", "get"),
            objects.rule("apps", "daemonsets deployments statefulsets", "get list"),
        ],
    )


def bindings() -> list[rbac.ClusterRoleBindingInitArgs]:
    return [
        _binding("bootstrap-node", "system:node-bootstrapper", "Group", "system:bootstrappers"),
        _binding("bootstrap-approve-new", f"{_APPROVE}:nodeclient", "Group", "system:bootstrappers"),
        _binding("bootstrap-approve-renew", f"{_APPROVE}:selfnodeclient", "Group", "system:nodes"),
        _binding(_KUBELET_DELETE, _KUBELET_DELETE, "Group", "system:nodes"),
        # For logs and exec, so that the API server needs no certificate in system:masters.
        _binding(certificates.KUBELET_CLIENT, "system:kubelet-api-admin", "User", certificates.KUBELET_CLIENT),
    ]


def _binding(name: str, role: str, kind: str, subject: str) -> rbac.ClusterRoleBindingInitArgs:
    return rbac.ClusterRoleBindingInitArgs(
        metadata=objects.metadata(name, namespaced=False),
        role_ref=rbac.RoleRefArgs(api_group=constants.RBAC_GROUP, kind="ClusterRole", name=role),
        subjects=[rbac.SubjectArgs(api_group=constants.RBAC_GROUP, kind=kind, name=subject)],
    )
