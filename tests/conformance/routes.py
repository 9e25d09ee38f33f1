"""Gateway API and Ingress under the real operator. Envoy cannot run here, so no request is sent through them.

Gateway API's CRDs are stand-ins with no schema, so the objects here spell out what the real ones would default.
"""

import pytest

from sandbox.api import ApiError, path
from sandbox.crds import register_crd
from sandbox.gateway_crds import register_gateway_crds
from sandbox.waiting import wait_for

GATEWAYS = "gateway.networking.k8s.io/v1"
ADDRESS = "192.0.2.20"
BEHIND_A_BALANCER = {
    "gatewayApi": {"enable": True, "alpn": True, "trustedHops": 1},
    "ingress": {"enable": True, "defaultClass": True, "mode": "shared", "service": {"address": ADDRESS}},
}
_ON_HOSTS = {"enable": True, "nodeSelector": {"kubernetes.io/os": "linux"}}
ON_THE_HOSTS_NETWORK = {
    "kubeProxyReplacement": "full",
    "envoy": {"daemonSet": True},
    "gatewayApi": {"enable": True, "proxyProtocol": True, "hostNetwork": _ON_HOSTS},
    "ingress": {"enable": True, "defaultClass": True, "mode": "shared", "hostNetwork": _ON_HOSTS | {"port": 8090}},
    "envoyConfig": {"enable": True},
    "loadBalancer": {"l7": {"enable": True, "algorithm": "least_request", "ports": [8008]}},
}
_COPIES = path("secrets", namespace="cilium-secrets")
# Where an operator finds one of these, it watches it too, and so needs the rights.
_OPTIONAL = dict.fromkeys(("TCPRoute", "UDPRoute", "ListenerSet"), "v1")


def register_crds(api, version):
    is_newest = version >= (1, 20)
    register_gateway_crds(api, version.series, _OPTIONAL if is_newest else {"TLSRoute": "v1alpha2"})
    imports = "multicluster.x-k8s.io/v1beta1" if is_newest else "multicluster.x-k8s.io/v1alpha1"
    register_crd(api, imports, "ServiceImport", "serviceimports")


def _object(api_version, kind, name, annotations=None, **fields):
    metadata = {"name": name, "namespace": "default", "annotations": annotations or {}}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def _certificate(api, name):
    """The operator asks only that both parts are PEM, so the API server's own CA and a blank key do."""
    authority = api.get(path("configmaps", "kube-root-ca.crt"))["data"]["ca.crt"]
    key = "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"
    return _object("v1", "Secret", name, type="kubernetes.io/tls", stringData={"tls.crt": authority, "tls.key": key})


def _gateway(name):
    tls = {"mode": "Terminate", "certificateRefs": [{"group": "", "kind": "Secret", "name": name}]}
    routes = {"namespaces": {"from": "Same"}}
    listener = {"name": "https", "protocol": "HTTPS", "port": 8443, "tls": tls, "allowedRoutes": routes}
    return _object(GATEWAYS, "Gateway", name, spec={"gatewayClassName": "cilium", "listeners": [listener]})


def _route(gateway):
    parent = {"group": "gateway.networking.k8s.io", "kind": "Gateway", "name": gateway}
    backend = {"group": "", "kind": "Service", "name": "site", "port": 8008, "weight": 1}
    rule = {"matches": [{"path": {"type": "PathPrefix", "value": "/"}}], "backendRefs": [backend]}
    return _object(GATEWAYS, "HTTPRoute", "site", spec={"parentRefs": [parent], "rules": [rule]})


def _ingress(name, annotations=None, **spec):
    backend = {"service": {"name": "site", "port": {"number": 8008}}}
    paths = [{"path": "/", "pathType": "Prefix", "backend": backend}]
    rules = [{"host": f"{name}.example.com", "http": {"paths": paths}}]
    return _object("networking.k8s.io/v1", "Ingress", name, annotations, spec={"rules": rules, **spec})


def create(api):
    """A Gateway with a route, an Ingress of its own, and one that shares. Returns the path of each object."""
    tls = [{"hosts": ["own.example.com"], "secretName": "own"}]
    manifests = [
        _object("v1", "Service", "site", spec={"ports": [{"port": 8008}], "selector": {"app": "site"}}),
        *(_certificate(api, name) for name in ("edge", "own", "unrelated-certificate")),
        _gateway("edge"),
        _route("edge"),
        _ingress("own", {"ingress.cilium.io/loadbalancer-mode": "dedicated"}, ingressClassName="cilium", tls=tls),
        _ingress("sharing"),
    ]
    return [api.path_of(api.apply(each)) for each in manifests]


def _is(conditions, kind):
    return any((each["type"], each["status"]) == (kind, "True") for each in conditions or ())


def _envoy_config(api, namespace, name):
    return str((api.find(f"/apis/cilium.io/v2/namespaces/{namespace}/ciliumenvoyconfigs/{name}") or {}).get("spec"))


def check_that_they_are_served(api, config):
    """Call `create` first."""
    ingress = config.cilium.ingress

    def status(url):
        return api.get(url).get("status", {})

    gateway_class = f"/apis/{GATEWAYS}/gatewayclasses/cilium"
    wait_for("the operator to accept our class", lambda: _is(status(gateway_class).get("conditions"), "Accepted"))
    route = f"/apis/{GATEWAYS}/namespaces/default/httproutes/site"
    wait_for("the route", lambda: any(_is(each["conditions"], "Accepted") for each in status(route).get("parents", ())))
    for name, ports in (("cilium-gateway-edge", [8443]), ("cilium-ingress-own", [80, 443])):
        service = wait_for(f"the Service {name}", lambda name=name: api.find(path("services", name, "default")))
        assert [port["port"] for port in service["spec"]["ports"]] == ports
        assert (service["spec"]["type"] == "LoadBalancer") != ingress.host_network.enable
    wait_for("a copy of each certificate in use, and of no other", lambda: len(api.items(_COPIES)) == 2)
    wait_for(
        "the shared listener", lambda: "sharing.example.com" in _envoy_config(api, "kube-system", "cilium-ingress")
    )

    # The settings reach what Envoy would be given.
    listener = _envoy_config(api, "default", "cilium-gateway-edge")
    assert ("h2,http/1.1" in listener) == config.cilium.gateway_api.alpn
    assert ("proxy_protocol" in listener) == config.cilium.gateway_api.proxy_protocol
    if ingress.host_network.enable:
        shared = _envoy_config(api, "kube-system", "cilium-ingress")
        assert f"'portValue': {ingress.host_network.port}" in shared and "kubernetes.io/os" in shared
    else:
        sharing = "/apis/networking.k8s.io/v1/namespaces/default/ingresses/sharing"
        found = wait_for("the shared address", lambda: status(sharing).get("loadBalancer", {}).get("ingress"))
        assert [each["ip"] for each in found] == [str(ingress.service.address)]
    if config.cilium.load_balancer.l7.enable:
        wait_for(
            "the balanced Service", lambda: "LEAST_REQUEST" in _envoy_config(api, "default", "cilium-envoy-lb-site")
        )
    if config.cilium.version >= (1, 20):
        _check_that_two_certificates_are_refused(api)


def _check_that_two_certificates_are_refused(api):
    gateway = _gateway("twice")
    (listener,) = gateway["spec"]["listeners"]
    listener["tls"]["certificateRefs"] *= 2
    with pytest.raises(ApiError, match="needs one certificate"):
        api.apply(gateway, dry_run=True)
    api.apply(gateway | {"spec": gateway["spec"] | {"gatewayClassName": "another"}}, dry_run=True)
    plain = {"name": "http", "protocol": "HTTP", "port": 80}
    api.apply(gateway | {"spec": gateway["spec"] | {"listeners": [plain]}}, dry_run=True)


def delete(api, created):
    for url in reversed(created):
        api.delete(url)
    wait_for("the copies of the certificates to go", lambda: not api.items(_COPIES))
