"""A new value for each setting of Gateway API, Ingress and the like, and the settings with which it has an effect."""

_GATEWAYS = {"cilium.gatewayApi.enable": True}
_INGRESS = {"cilium.ingress.enable": True}
_ON_HOSTS = {"cilium.ingress.hostNetwork.enable": True}
_NEWEST = {"cilium.version": "1.20.5", "cilium.kubeProxyReplacement": "full"}
_SECRET = {"cilium.ingress.defaultSecret.name": "site", "cilium.ingress.defaultSecret.namespace": "web"}
_OF_BOTH = {
    "hostNetwork.enable": True,
    "hostNetwork.nodeSelector": {"edge": "true"},
    "proxyProtocol": True,
    "trustedHops": 1,
    "secretSync": False,
    "secretsNamespace": "certificates",
}


def _under(prefix, context, values):
    return {f"cilium.{prefix}.{name}": (value, context) for name, value in values.items()}


SAMPLES = {
    **_under("gatewayApi", _GATEWAYS, _OF_BOTH),
    **_under(
        "gatewayApi",
        _GATEWAYS,
        {"gatewayClass": False, "externalTrafficPolicy": "Local", "alpn": True, "appProtocol": True},
    ),
    **_under("ingress", _INGRESS, _OF_BOTH),
    **_under(
        "ingress",
        _INGRESS,
        {"defaultClass": True, "mode": "shared", "enforceHttps": False, "annotationPrefixes": ["example.com"]},
    ),
    **_under("ingress.defaultSecret", _INGRESS | _SECRET, {"name": "other", "namespace": "other"}),
    **_under(
        "ingress.hostNetwork",
        _INGRESS | _ON_HOSTS | _NEWEST,
        {"port": 8000, "httpPort": 8001, "httpsPort": 8002, "tlsPassthroughPort": 8003},
    ),
    **_under(
        "ingress.service",
        _INGRESS,
        {
            "name": "edge",
            "type": "NodePort",
            "address": "192.0.2.7",
            "loadBalancerClass": "example.com/balancer",
            "externalTrafficPolicy": "Local",
            "httpNodePort": 30080,
            "httpsNodePort": 30443,
            "allocateNodePorts": False,
            "labels": {"pool": "public"},
            "annotations": {"example.com/size": "large"},
        },
    ),
    **_under("envoyConfig", {"cilium.envoyConfig.enable": True}, {"secretsNamespace": "certificates"}),
    **_under("loadBalancer.l7", {"cilium.loadBalancer.l7.enable": True}, {"algorithm": "random", "ports": [8080]}),
}
