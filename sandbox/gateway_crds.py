"""Stand-ins for Gateway API's CRDs: its kinds and versions, with no schema, default or validation."""

from collections.abc import Mapping

from eyewall.config import gateway_crds
from sandbox.api import KubeApi
from sandbox.crds import register_crd

_PLURALS = {"GatewayClass": "gatewayclasses", "BackendTLSPolicy": "backendtlspolicies"}
# The API server asks this of every CRD in a group of the Kubernetes project.
_NOT_THE_REAL_ONE = {"api-approved.kubernetes.io": "unapproved, a stand-in for tests"}


def register_gateway_crds(api: KubeApi, series: str, optional: Mapping[str, str] | None = None) -> None:
    """What a minor release of Cilium, such as `1.18`, wants. `optional` adds kinds, with their versions."""
    wanted = gateway_crds.WANTED[series]
    annotations = _NOT_THE_REAL_ONE | {gateway_crds.RELEASE_ANNOTATION: f"v{wanted.release}"}
    for kind, version in {**wanted.kinds, **(optional or {})}.items():
        plural, api_version = _PLURALS.get(kind, f"{kind.lower()}s"), f"{gateway_crds.GROUP}/{version}"
        register_crd(api, api_version, kind, plural, namespaced=kind != "GatewayClass", annotations=annotations)
