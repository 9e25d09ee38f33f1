"""The Gateway API that each minor release of Cilium wants. Eyewall does not install it."""

from collections.abc import Mapping
from typing import NamedTuple

from eyewall.config.versions import Version

GROUP = "gateway.networking.k8s.io"
API_VERSION = f"{GROUP}/v1"
RELEASE_ANNOTATION = f"{GROUP}/bundle-version"


class Wanted(NamedTuple):
    release: Version
    """The one that Cilium's documentation names."""
    kinds: Mapping[str, str]
    """Each kind's version. If one is missing, the operator starts without its Gateway controller."""
    channel: str = "standard"
    """The smallest of Gateway API's two sets of CRDs that has them all."""


_CORE = dict.fromkeys(("GatewayClass", "Gateway", "HTTPRoute", "GRPCRoute"), "v1")
_UP_TO_1_19 = _CORE | {"ReferenceGrant": "v1beta1"}
WANTED = {
    "1.16": Wanted(Version(1, 1, 0), _UP_TO_1_19 | {"TLSRoute": "v1alpha2"}, "experimental"),
    "1.17": Wanted(Version(1, 2, 0), _UP_TO_1_19),
    "1.18": Wanted(Version(1, 3, 0), _UP_TO_1_19),
    "1.19": Wanted(Version(1, 4, 1), _UP_TO_1_19),
    "1.20": Wanted(Version(1, 6, 1), _CORE | dict.fromkeys(("ReferenceGrant", "TLSRoute", "BackendTLSPolicy"), "v1")),
}
