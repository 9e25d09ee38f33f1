"""Admission policies that narrow what RBAC can only grant whole."""

from collections.abc import Mapping, Sequence

from pulumi_kubernetes.admissionregistration import v1 as admission

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.config import ClusterConfig, constants
from eyewall.config.service_map import ADMISSION_POLICIES_SINCE


def rule(group: str, resource: str, *operations: str) -> admission.NamedRuleWithOperationsArgs:
    return admission.NamedRuleWithOperationsArgs(
        api_groups=[group], api_versions=["*"], resources=[resource], operations=list(operations)
    )


def policy(
    name: str, account: str, rules: Sequence[admission.NamedRuleWithOperationsArgs], checks: Mapping[str, str]
) -> admission.ValidatingAdmissionPolicyInitArgs:
    """Binds one ServiceAccount and nobody else. `checks` maps a refusal's message to the CEL that must hold."""
    user = f"system:serviceaccount:{constants.NAMESPACE}:{account}"
    return admission.ValidatingAdmissionPolicyInitArgs(
        metadata=objects.metadata(name, namespaced=False),
        spec=admission.ValidatingAdmissionPolicySpecArgs(
            failure_policy="Fail",
            match_constraints=admission.MatchResourcesArgs(resource_rules=rules),
            match_conditions=[
                admission.MatchConditionArgs(name="monitor", expression=f"request.userInfo.username == '{user}'")
            ],
            validations=[
                admission.ValidationArgs(expression=expression, message=message, reason="Forbidden")
                for message, expression in checks.items()
            ],
        ),
    )


def enforced(config: ClusterConfig, policies: Sequence[admission.ValidatingAdmissionPolicyInitArgs]) -> list[Declared]:
    """Each policy and the binding that enforces it, or nothing where Kubernetes is too old to have them."""
    built = []
    for policy in map(Declared, policies if config.kubernetes_version >= ADMISSION_POLICIES_SINCE else ()):
        built += [policy, Declared(_binding(policy.ref.name), after=[policy])]
    return built


def _binding(name: str) -> admission.ValidatingAdmissionPolicyBindingInitArgs:
    return admission.ValidatingAdmissionPolicyBindingInitArgs(
        metadata=objects.metadata(name, namespaced=False),
        spec=admission.ValidatingAdmissionPolicyBindingSpecArgs(policy_name=name, validation_actions=["Deny"]),
    )
