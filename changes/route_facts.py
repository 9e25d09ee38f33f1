"""What preflight reads about Gateway API and Ingress. `eyewall.cluster.routes` gathers it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Route(NamedTuple):
    """A Gateway or an Ingress that Cilium serves."""

    name: str
    """With its namespace."""
    class_name: str = ""
    """Empty for an Ingress that relies on the default class."""
    mode: str = ""
    """The mode that an Ingress asks for, if any."""


class GatewayCrds(NamedTuple):
    served: Collection[tuple[str, str]] = ()
    """Kinds with their versions."""
    release: str = ""
    """Empty where the CRDs do not say."""
    hides_old_tls_routes: bool = False
    """Whether the CRD of TLSRoutes lists v1alpha2 without serving it."""


class RouteFacts(NamedTuple):
    """Each is read only where the run needs it."""

    crds: GatewayCrds | None = None
    holds_gateway_class: bool = False
    """Whether a stack holds the GatewayClass, where the settings no longer declare it."""
    gateways: Sequence[Route] | None = ()
    ingresses: Sequence[Route] | None = ()
    """None: they could not be read."""
    other_default_classes: Sequence[str] = ()
    missing_namespaces: Sequence[str] = ()
