"""The classes of Gateway API and Ingress, and the Service that Ingresses share.

The SDK's modules are slow to load, so each function imports those that only it needs.
"""

from collections.abc import Sequence

from pulumi_kubernetes.core import v1 as core

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.config import ClusterConfig, gateway_crds
from eyewall.config.service_map import ADMISSION_POLICIES_SINCE

# Cilium hands a Service's traffic to Envoy only if the Service has a backend. No packet goes to this one, which is
# the one that the operator gives its own Services.
_NO_ADDRESS, _NO_PORT = "192.192.192.192", 9999


def declared(config: ClusterConfig, *, after: Sequence[Declared]) -> list[Declared]:
    """They come after the agents, so that an update which is undone has not yet touched the shared Service."""
    gateways, built = config.cilium.gateway_api, list[object]()
    if gateways.enable and gateways.gateway_class:
        built.append(_gateway_class(config))
        built += _one_certificate_a_listener(config)
    if config.cilium.ingress.enable:
        built += [_ingress_class(config), _shared_service(config), _backend(config)]
    return [Declared(each, after=after, is_protected=False) for each in built]


def _gateway_class(config: ClusterConfig) -> objects.CustomObject:
    names = config.names.routes
    metadata = objects.metadata(names.gateway_class, namespaced=False)
    spec = {"controllerName": names.gateway_controller, "description": "Gateways that Cilium serves"}
    return objects.CustomObject(gateway_crds.API_VERSION, "GatewayClass", metadata, spec)


def _one_certificate_a_listener(config: ClusterConfig) -> list[object]:
    """From 1.20 the chart has the API server refuse such a Gateway, and a takeover keeps that."""
    if config.cilium.version < (1, 20) or config.kubernetes_version < ADMISSION_POLICIES_SINCE:
        return []
    from pulumi_kubernetes.admissionregistration import v1 as admission

    names = config.names.routes
    gateways = admission.NamedRuleWithOperationsArgs(
        api_groups=[gateway_crds.GROUP], api_versions=["v1"], resources=["gateways"], operations=["CREATE", "UPDATE"]
    )
    is_ours = f"object.spec.gatewayClassName == '{names.gateway_class}'"
    ends_tls = "listener.?tls.?mode.orValue('') == 'Terminate'"
    check = admission.ValidationArgs(
        expression=f"object.spec.listeners.all(listener, {ends_tls} ? "
        "size(listener.tls.?certificateRefs.orValue([])) == 1 : true)",
        message="Cilium needs one certificate, and no more, on each listener that terminates TLS.",
        reason="Invalid",
    )
    policy = admission.ValidatingAdmissionPolicySpecArgs(
        failure_policy="Fail",
        match_constraints=admission.MatchResourcesArgs(resource_rules=[gateways]),
        match_conditions=[admission.MatchConditionArgs(name="class", expression=is_ours)],
        validations=[check],
    )
    binding = admission.ValidatingAdmissionPolicyBindingSpecArgs(
        policy_name=names.gateway_policy, validation_actions=["Deny"]
    )
    metadata = objects.metadata(names.gateway_policy, namespaced=False)
    return [
        admission.ValidatingAdmissionPolicyInitArgs(metadata=metadata, spec=policy),
        admission.ValidatingAdmissionPolicyBindingInitArgs(metadata=metadata, spec=binding),
    ]


def _ingress_class(config: ClusterConfig) -> object:
    from pulumi_kubernetes.networking import v1 as networking

    names = config.names.routes
    annotations = {names.default_class_annotation: "true"} if config.cilium.ingress.default_class else None
    return networking.IngressClassInitArgs(
        metadata=objects.metadata(names.ingress_class, annotations=annotations, namespaced=False),
        spec=networking.IngressClassSpecArgs(controller=names.ingress_controller),
    )


def _shared_service(config: ClusterConfig) -> core.ServiceInitArgs:
    service, kind = config.cilium.ingress.service, config.cilium.ingress.service_type
    # The API server refuses each field on a type of Service that has no use for it.
    is_outside, is_balanced = kind != "ClusterIP", kind == "LoadBalancer"
    ports = [
        core.ServicePortArgs(name=name, port=port, protocol="TCP", node_port=node_port if is_outside else None)
        for name, port, node_port in (("http", 80, service.http_node_port), ("https", 443, service.https_node_port))
    ]
    labels = {**service.labels, **config.names.routes.service_labels}
    return core.ServiceInitArgs(
        metadata=objects.metadata(service.name, labels, service.annotations),
        spec=core.ServiceSpecArgs(
            type=kind,
            ports=ports,
            external_traffic_policy=service.external_traffic_policy if is_outside else None,
            load_balancer_ip=str(service.address) if is_balanced and service.address else None,
            load_balancer_class=service.load_balancer_class if is_balanced else None,
            allocate_load_balancer_node_ports=service.allocate_node_ports if is_balanced else None,
        ),
    )


def _backend(config: ClusterConfig) -> object:
    """Of the kind that the chart of this version makes, so that a takeover finds it."""
    service = config.cilium.ingress.service
    if config.cilium.version < (1, 19):
        subset = core.EndpointSubsetArgs(
            addresses=[core.EndpointAddressArgs(ip=_NO_ADDRESS)], ports=[core.EndpointPortArgs(port=_NO_PORT)]
        )
        return core.EndpointsInitArgs(metadata=objects.metadata(service.name, service.labels or None), subsets=[subset])

    from pulumi_kubernetes.discovery import v1 as discovery

    is_ready = discovery.EndpointConditionsArgs(ready=True)
    return discovery.EndpointSliceInitArgs(
        metadata=objects.metadata(service.name, {**service.labels, "kubernetes.io/service-name": service.name}),
        address_type="IPv4",
        endpoints=[discovery.EndpointArgs(addresses=[_NO_ADDRESS], conditions=is_ready)],
        ports=[discovery.EndpointPortArgs(port=_NO_PORT)],
    )
