"""For test_effects.py: a new value for each setting of Hubble and Envoy, and the settings that it needs."""

_RELAY, _UI, _ENVOY = "cilium.hubble.relay", "cilium.hubble.ui", "cilium.envoy"
UI = {f"{_UI}.enable": True}
_TLS = UI | {f"{_RELAY}.tls.enable": True}
_INGRESS = {f"{_UI}.ingress.enable": True, f"{_UI}.ingress.hosts": "a.example.com"}
_ROUTE = {f"{_UI}.route.enable": True, f"{_UI}.route.parents": [{"name": "public"}]}
_NUMBERS = """connectTimeoutSeconds initialFetchTimeoutSeconds idleTimeoutSeconds streamIdleTimeoutSeconds
    maxConnectionDurationSeconds maxRequestsPerConnection maxConcurrentRetries"""


def _of_a_service(group):
    return {
        f"{group}.type": ("NodePort", {}),
        f"{group}.nodePort": (30080, {f"{group}.type": "NodePort"}),
        **_of_metadata(group, {}),
    }


def _of_metadata(group, needed):
    return {f"{group}.{name}": ({"team": "net"}, needed) for name in ("annotations", "labels")}


SAMPLES = {
    f"{_RELAY}.tls.enable": (True, UI),
    f"{_RELAY}.tls.mutual": (True, _TLS),
    f"{_RELAY}.tls.extraDnsNames": ("relay.example.com", _TLS),
    f"{_RELAY}.tls.extraIpAddresses": ("192.0.2.7", _TLS),
    **_of_a_service(f"{_RELAY}.service"),
    f"{_UI}.baseUrl": ("/hubble/", {}),
    **{f"{_UI}.backend.resources.{kind}.cpu": ("123m", {}) for kind in ("requests", "limits")},
    **{f"{_UI}.backend.resources.{kind}.memory": ("77Mi", {}) for kind in ("requests", "limits")},
    **_of_a_service(f"{_UI}.service"),
    f"{_UI}.ingress.enable": (False, _INGRESS),
    f"{_UI}.ingress.className": ("internal", _INGRESS),
    f"{_UI}.ingress.hosts": ("b.example.com", _INGRESS),
    f"{_UI}.ingress.tls": ([{"secretName": "web"}], _INGRESS),
    **_of_metadata(f"{_UI}.ingress", _INGRESS),
    f"{_UI}.route.enable": (False, _ROUTE),
    f"{_UI}.route.parents": ([{"name": "private"}], _ROUTE),
    f"{_UI}.route.hostnames": ("b.example.com", _ROUTE),
    **_of_metadata(f"{_UI}.route", _ROUTE),
    **{f"{_ENVOY}.{name}": (7, {}) for name in _NUMBERS.split()},
    f"{_ENVOY}.logLevel": ("debug", {}),
    f"{_ENVOY}.logFormat": ("%l %v", {}),
    f"{_ENVOY}.logFormatJson": ({"message": "%j"}, {}),
    f"{_ENVOY}.metrics.port": (9970, {}),
    f"{_ENVOY}.keepNetBindService": (True, {}),
    f"{_ENVOY}.capabilities": (["NET_ADMIN", "BPF", "PERFMON"], {}),
}
