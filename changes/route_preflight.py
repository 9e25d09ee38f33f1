"""Gateway API and Ingress against the cluster: the CRDs, and what their objects need to be written."""

from collections.abc import Iterator

from eyewall.changes import route_cuts
from eyewall.changes.adoption.existing import dig
from eyewall.changes.facts import Facts, Json, ObjectRef, Owner, listed
from eyewall.changes.guarded import Refusal
from eyewall.changes.route_facts import GatewayCrds
from eyewall.config import constants, gateway_crds, versions
from eyewall.config.allowances import GATEWAY_CRDS
from eyewall.config.cilium_options import routes
from eyewall.config.cilium_options.routes import GATEWAY_API, INGRESS
from eyewall.config.model import ClusterSettings
from eyewall.config.problems import Problem, error, show, warning

# What the chart leaves out of the shared Service, and a takeover would therefore take from one that was patched.
_NOT_DECLARED = ("externalIPs", "loadBalancerSourceRanges", "selector")


def check(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    if facts.routes.crds and (fault := _unusable(config, facts.routes.crds)):
        # With the raw key, Eyewall declares nothing of Gateway API, and so nothing of its own would fail.
        if config.cilium.gateway_api.enable:
            yield error(f"{GATEWAY_API}.enable", f"is true, but {fault}")
        else:
            yield warning("cilium.extraConfig.enable-gateway-api", f"is true, but {fault}")
    for feature, namespace in routes.secrets_namespaces(config).items():
        if namespace in facts.routes.missing_namespaces:
            yield error(
                f"{feature}.{routes.SECRETS_NAMESPACE}",
                f"is {namespace}, which does not exist, so the update would fail halfway. Create that namespace.",
            )
    if others := facts.routes.other_default_classes:
        yield warning(
            f"{INGRESS}.defaultClass",
            f"is true, and the IngressClass {listed(others)} is a default too, so two controllers may serve an Ingress "
            "that names no class. Keep one default.",
        )
    yield from _listening_nodes(config, facts)
    yield from _gateway_class(config, facts)
    if service := route_cuts.live_service(config, facts.live):
        yield from _shared_service(config, service, facts.objects.get(ObjectRef.of(service), Owner()))


def refusals(config: ClusterSettings, facts: Facts) -> Iterator[Refusal]:
    crds, wanted = facts.routes.crds, gateway_crds.WANTED[config.cilium.version.series]
    if crds and config.cilium.gateway_api.enable and not _unusable(config, crds):
        installed = versions.leading_version(crds.release)
        if installed and installed[:2] < wanted.release[:2]:
            yield Refusal(
                GATEWAY_CRDS,
                f"v{installed}",
                f"the cluster has Gateway API v{installed}, and Cilium {config.cilium.version.series} wants "
                f"v{wanted.release}.",
                "Older CRDs drop or reject fields that the operator writes, and that newer routes use.",
                f"Install the CRDs of Gateway API v{wanted.release} first.",
            )
    yield from route_cuts.refusals(config, facts)


def _unusable(config: ClusterSettings, crds: GatewayCrds) -> str:
    """Why the operator would serve no Gateway, and the fix. Empty if it would."""
    series = config.cilium.version.series
    wanted = gateway_crds.WANTED[series]
    wants = f"Cilium {series} wants Gateway API v{wanted.release}"
    missing = [f"{kind} {version}" for kind, version in wanted.kinds.items() if (kind, version) not in crds.served]
    if missing:
        lack = f"serves no {listed(missing, len(missing))}" if crds.served else "has no Gateway API CRDs"
        return (
            f"the cluster {lack}, so the operator would serve no Gateway. {wants}. Install that release's "
            f"{wanted.channel} CRDs first, or turn this on in a later update."
        )
    if crds.hides_old_tls_routes:
        return (
            "the CRD of TLSRoutes lists v1alpha2 without serving it, and the operator would stop as it tries to watch "
            f"that. {wants}. Install the experimental CRD of TLSRoutes, which serves it."
        )
    return ""


def _listening_nodes(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    for feature in (feature for feature in routes.turned_on(config) if feature in (GATEWAY_API, INGRESS)):
        host_network = config.setting(f"{feature}.hostNetwork").value
        selected = [node for node in facts.nodes if host_network.node_selector.items() <= node.labels.items()]
        if host_network.enable and facts.nodes and not selected:
            yield warning(
                f"{feature}.hostNetwork.nodeSelector",
                f"is {show(host_network.node_selector)}, which no node matches, so nothing listens. Label a node.",
            )


def _gateway_class(config: ClusterSettings, facts: Facts) -> Iterator[Problem]:
    ref = ObjectRef(gateway_crds.API_VERSION, "GatewayClass", None, config.names.routes.gateway_class)
    if dig(facts.live.get(ref), "spec", "parametersRef") and not facts.objects[ref].is_managed:
        yield error(
            f"{GATEWAY_API}.gatewayClass",
            f"is true, and {ref} has parameters, which a takeover would drop. Set it to false to keep that class.",
        )


def undeclared_fields(service: Json) -> list[str]:
    """What the shared Service has, and no setting can give it."""
    fields = [field for field in _NOT_DECLARED if dig(service, "spec", field)]
    if dig(service, "spec", "ipFamilyPolicy") not in (None, "SingleStack"):
        fields.append("ipFamilyPolicy")
    if {port["port"] for port in dig(service, "spec", "ports") or ()} - {80, 443}:
        fields.append("further ports")
    return fields


def _shared_service(config: ClusterSettings, live: Json, owner: Owner) -> Iterator[Problem]:
    ingress, title = config.cilium.ingress, f"Service {constants.NAMESPACE}/{live['metadata']['name']}"
    if not owner.is_managed and (fields := undeclared_fields(live)):
        yield error(
            f"{INGRESS}.service",
            f"cannot give {title} its {listed(fields, len(fields))}, so a takeover would drop that. Remove it for the "
            "takeover, and patch it in again afterwards: Eyewall leaves alone what it does not declare.",
        )
    before, after = dig(live, "spec", "loadBalancerClass"), ingress.service.load_balancer_class
    if dig(live, "spec", "type") == ingress.service_type == "LoadBalancer" and before != after:
        # A webhook may have given it a class. No writer owns that one, so it stays.
        writers = dig(live, "metadata", "managedFields") or ()
        if after or any(dig(each, "fieldsV1", "f:spec", "f:loadBalancerClass") is not None for each in writers):
            yield error(
                f"{INGRESS}.service.loadBalancerClass",
                f"is {after or 'unset'}, but {title} has {before or 'none'}, and a Service's class cannot change. Keep "
                f"it, or set {INGRESS}.service.type to NodePort for one update, which gives up the address.",
            )
