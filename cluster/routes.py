"""Reads what preflight needs to know of Gateway API and Ingress.

A run that uses neither asks nothing. Gateways and Ingresses are listed only for a change that could cut them off.
"""

import contextlib
from collections.abc import Iterator

from eyewall.changes import route_cuts
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Json
from eyewall.changes.route_facts import GatewayCrds, Route, RouteFacts
from eyewall.cluster import errors, ownership
from eyewall.cluster.client import Client, path_of
from eyewall.cluster.reads import Reads
from eyewall.config import gateway_crds
from eyewall.config.cilium_options import routes
from eyewall.config.cilium_options.config_map import is_on
from eyewall.config.model import ClusterSettings

_NETWORKING = "networking.k8s.io/v1"


def read(reads: Reads, config: ClusterSettings, live: route_cuts.Live) -> RouteFacts:
    """`live` holds the declared objects that exist."""
    if not config.uses_cilium:
        return RouteFacts()
    gateways, ingress = config.cilium.gateway_api, config.cilium.ingress
    found = RouteFacts()
    if is_on(config, "enable-gateway-api"):
        found = found._replace(crds=reads.attempt("gateway_crds", "Gateway API's CRDs", _crds, config))
        declares_class = gateways.enable and gateways.gateway_class
        if not declares_class and route_cuts.runs_now(config, live, routes.GATEWAY_API):
            is_held = reads.attempt("route_classes", "the GatewayClass", _holds_gateway_class, config)
            found = found._replace(holds_gateway_class=bool(is_held))
    if ingress.enable and ingress.default_class:
        others = reads.attempt("route_classes", "the IngressClasses", _other_default_classes, config)
        found = found._replace(other_default_classes=others or ())
    missing = reads.attempt("secrets_namespaces", "the namespaces of Secrets", _missing_namespaces, config)
    at_risk = {cut.feature for cut in route_cuts.cuts(config, live, holds_gateway_class=found.holds_gateway_class)}
    if routes.GATEWAY_API in at_risk:
        found = found._replace(gateways=reads.attempt("routes", "the Gateways", _gateways, config))
    if routes.INGRESS in at_risk:
        found = found._replace(ingresses=reads.attempt("routes", "the Ingresses", _ingresses, config))
    return found._replace(missing_namespaces=missing or ())


def _crds(client: Client, config: ClusterSettings) -> GatewayCrds:
    """From discovery and from metadata, since a whole CRD is large and not everyone may read it."""
    served = set()
    for version in ("v1", "v1beta1", "v1alpha2"):
        resources = dig(client.find(f"/apis/{gateway_crds.GROUP}/{version}"), "resources") or ()
        served |= {(resource["kind"], version) for resource in resources}
    crds = GatewayCrds(served)
    with contextlib.suppress(errors.ForbiddenError):
        definition = client.find(_crd_path("gateways"), metadata_only=True)
        crds = crds._replace(release=dig(definition, "metadata", "annotations", gateway_crds.RELEASE_ANNOTATION) or "")
        if config.cilium.version < (1, 20) and ("TLSRoute", "v1alpha2") not in served:
            listed = dig(client.find(_crd_path("tlsroutes")), "spec", "versions") or ()
            crds = crds._replace(hides_old_tls_routes=any(each["name"] == "v1alpha2" for each in listed))
    return crds


def _crd_path(plural: str) -> str:
    return path_of("apiextensions.k8s.io/v1", "CustomResourceDefinition", name=f"{plural}.{gateway_crds.GROUP}")


def _holds_gateway_class(client: Client, config: ClusterSettings) -> bool:
    path = path_of(gateway_crds.API_VERSION, "GatewayClass", name=config.names.routes.gateway_class)
    live = client.find(path, metadata_only=True)
    return bool(live and ownership.is_ours(live) and not ownership.is_marked(live))


def _other_default_classes(client: Client, config: ClusterSettings) -> list[str]:
    classes = client.items(path_of(_NETWORKING, "IngressClass"), metadata_only=True)
    defaults = (each["metadata"]["name"] for each in classes if route_cuts.is_default_class(config, each))
    return [name for name in defaults if name != config.names.routes.ingress_class]


def _missing_namespaces(client: Client, config: ClusterSettings) -> list[str]:
    theirs = set(routes.secrets_namespaces(config).values()) - {config.names.policy_secrets.namespace}
    return [name for name in sorted(theirs) if not client.find(path_of("v1", "Namespace", name=name))]


def _every(client: Client, api_version: str, kind: str) -> Iterator[Json]:
    """Nothing for a kind that is not served."""
    with contextlib.suppress(errors.NotFoundError):
        yield from client.items(path_of(api_version, kind))


def _name(live: Json) -> str:
    return f"{live['metadata']['namespace']}/{live['metadata']['name']}"


def _gateways(client: Client, config: ClusterSettings) -> list[Route]:
    """Those of every class that names Cilium's controller, be it ours or the user's."""
    classes = {
        each["metadata"]["name"]
        for each in _every(client, gateway_crds.API_VERSION, "GatewayClass")
        if dig(each, "spec", "controllerName") == config.names.routes.gateway_controller
    }
    gateways = _every(client, gateway_crds.API_VERSION, "Gateway") if classes else ()
    return [Route(_name(each), name) for each in gateways if (name := dig(each, "spec", "gatewayClassName")) in classes]


def _ingresses(client: Client, config: ClusterSettings) -> list[Route]:
    names, found = config.names.routes, []
    ingress_class = client.find(path_of(_NETWORKING, "IngressClass", name=names.ingress_class))
    served = (names.ingress_class, *([""] if route_cuts.is_default_class(config, ingress_class) else []))
    for each in _every(client, _NETWORKING, "Ingress"):
        annotations = dig(each, "metadata", "annotations") or {}
        # As for the operator, the old annotation comes before the field.
        name = annotations.get("kubernetes.io/ingress.class", dig(each, "spec", "ingressClassName")) or ""
        mode = next((annotations[key] for key in names.mode_annotations if key in annotations), "")
        # Hubble UI's own follows the settings, which are checked against each other.
        if name in served and not ownership.is_ours(each):
            found.append(Route(_name(each), name, mode if mode in ("dedicated", "shared") else ""))
    return found
