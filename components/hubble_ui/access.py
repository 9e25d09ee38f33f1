"""How browsers reach the UI: its Service and, only on request, an Ingress or a route."""

from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.networking import v1 as networking

from eyewall.components import objects
from eyewall.components.declared import Declared
from eyewall.components.hubble_services.build import client_service
from eyewall.config import ClusterConfig
from eyewall.config.hubble_access import ROUTE_API_VERSION

_PORT, _PORT_NAME = 80, "http"


def declared(config: ClusterConfig) -> list[Declared]:
    names, ui = config.names.hubble_ui, config.cilium.hubble.ui
    port = core.ServicePortArgs(name=_PORT_NAME, port=_PORT, target_port=names.port, protocol="TCP")
    service = Declared(
        client_service(config, ui.service, names.name, labels=names.labels, selector=names.selector, port=port)
    )
    return [
        service,
        *([Declared(_ingress(config), after=[service])] if ui.ingress.enable else []),
        *([Declared(_route(config), after=[service])] if ui.route.enable else []),
    ]


def _ingress(config: ClusterConfig) -> networking.IngressInitArgs:
    names, ui = config.names.hubble_ui, config.cilium.hubble.ui
    service = networking.IngressServiceBackendArgs(
        name=names.name, port=networking.ServiceBackendPortArgs(name=_PORT_NAME)
    )
    path = networking.HTTPIngressPathArgs(
        path=ui.base_url, path_type="Prefix", backend=networking.IngressBackendArgs(service=service)
    )
    http = networking.HTTPIngressRuleValueArgs(paths=[path])
    tls = [networking.IngressTLSArgs(secret_name=each.secret_name, hosts=each.hosts or None) for each in ui.ingress.tls]
    # The provider would wait for an address, from a controller that may need this network to be installed first.
    annotations = {**ui.ingress.annotations, "pulumi.com/skipAwait": "true"}
    return networking.IngressInitArgs(
        metadata=objects.metadata(names.name, {**ui.ingress.labels, **names.labels}, annotations),
        spec=networking.IngressSpecArgs(
            ingress_class_name=ui.ingress.class_name,
            rules=[networking.IngressRuleArgs(host=host, http=http) for host in ui.ingress.hosts],
            tls=tls or None,
        ),
    )


def _route(config: ClusterConfig) -> objects.CustomObject:
    """The CRD's defaults are written out, so that the live lists equal the declared ones."""
    names, ui = config.names.hubble_ui, config.cilium.hubble.ui
    gateway = {"group": ROUTE_API_VERSION.partition("/")[0], "kind": "Gateway"}
    rule = {
        "matches": [{"path": {"type": "PathPrefix", "value": ui.base_url}}],
        "backendRefs": [{"group": "", "kind": "Service", "name": names.name, "port": _PORT, "weight": 1}],
    }
    spec = {
        "parentRefs": [gateway | each.model_dump(exclude_none=True) for each in ui.route.parents],
        **({"hostnames": list(ui.route.hostnames)} if ui.route.hostnames else {}),
        "rules": [rule],
    }
    metadata = objects.metadata(names.name, {**ui.route.labels, **names.labels}, ui.route.annotations or None)
    return objects.CustomObject(ROUTE_API_VERSION, "HTTPRoute", metadata, spec)
