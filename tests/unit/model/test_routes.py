"""Gateway API and Ingress: their keys, what they need, and raw keys beside them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.config import ConfigError, cilium_keys, gateway_crds, versions
from eyewall.config.cilium_options import routes
from eyewall.config.cilium_options.config_map import cilium_options
from tests.unit.support import config, errors, objects, seeded, warnings

ON = {"enable": True}
NEWEST = {"version": "1.20.5", "kubeProxyReplacement": "full"}
POOL = {"bgpControlPlane": True, "ipPools": {"public": {"blocks": "192.0.2.16/28"}}}


def ingress(**settings):
    return {"ingress": ON | settings}


def on_hosts(**settings):
    return ingress(hostNetwork=ON | settings)


def added_keys(**cilium):
    return dict(cilium_options(config(cilium=cilium)).items() - cilium_options(config()).items())


def test_every_release_of_cilium_has_its_gateway_api():
    assert gateway_crds.WANTED.keys() == versions.CILIUM_SERIES.keys()


def test_a_feature_writes_its_keys_only_while_it_is_on():
    selector = {"zone": "a", "edge": ""}
    gateways = {"alpn": True, "trustedHops": 2, "hostNetwork": ON | {"nodeSelector": selector}}
    assert added_keys(gatewayApi=gateways) == {}
    wanted = {
        "enable-envoy-config": "true",
        "enable-gateway-api": "true",
        "enable-gateway-api-alpn": "true",
        "enable-gateway-api-app-protocol": "true",
        "gateway-api-hostnetwork-nodelabelselector": "edge=,zone=a",
        "gateway-api-secrets-namespace": "cilium-secrets",
        "gateway-api-xff-num-trusted-hops": "2",
    }
    assert wanted.items() <= added_keys(gatewayApi=gateways | ON).items()
    assert added_keys(loadBalancer={"l7": ON | {"ports": [80, 8080]}}) == {
        "enable-envoy-config": "true",
        "loadbalancer-l7": "envoy",
        "loadbalancer-l7-algorithm": "round_robin",
        "loadbalancer-l7-ports": "80 8080",
    }


def test_no_annotation_prefixes_is_not_left_to_the_operators_own_list():
    assert added_keys(**ingress(annotationPrefixes=[]))["ingress-lb-annotation-prefixes"].split() == []


@pytest.mark.parametrize(
    ("cilium", "setting", "words"),
    [
        ({"gatewayApi": ON, "kubeProxyReplacement": "off"}, "gatewayApi.enable", "to full or hybrid"),
        (ingress() | {"version": "1.19.11"}, "ingress.enable", "is hybrid, with which the operator of Cilium 1.19"),
        ({"envoyConfig": ON, "extraConfig": {"enable-l7-proxy": False}}, "envoyConfig.enable", "no Envoy would answer"),
        (ingress(defaultSecret={"name": "site"}), "ingress.defaultSecret.name", "without a namespace"),
        (on_hosts(port=9962), "ingress.hostNetwork.port", "on which Cilium's agent listens"),
        (on_hosts(port=6443), "ingress.hostNetwork.port", "the control plane"),
        (on_hosts(port=443), "ingress.hostNetwork.port", "may not listen below 1024"),
        (on_hosts(httpPort=8000), "ingress.hostNetwork.httpPort", "has one port for all protocols"),
        (on_hosts(httpsPort=10250) | NEWEST, "ingress.hostNetwork.httpsPort", "the kubelet"),
        (ingress(service={"name": "coredns"}), "ingress.service.name", "another Service"),
        (ingress(service={"name": "80s"}), "ingress.service.name", "a letter first"),
        (ingress(service={"address": "10.3.0.7"}), "ingress.service.address", "in serviceCidr"),
        (ingress(service={"address": "2001:db8::1"}), "ingress.service.address", "Use an IPv4 address"),
        (ingress(service={"httpNodePort": 80}), "ingress.service.httpNodePort", "30000 to 32767"),
        (
            ingress(service={"httpNodePort": 30080, "httpsNodePort": 30080}),
            "ingress.service.httpsNodePort",
            "as httpNodePort is",
        ),
        (ingress(service={"labels": {"cilium.io/ingress": "no"}}), "ingress.service.labels", 'must be "true"'),
        (
            ingress(service={"annotations": {"eyewall.io/a": "b"}}),
            "ingress.service.annotations.eyewall.io/a",
            "reserved",
        ),
        (ingress(service={"annotations": {"a": "a" * 300_000}}), "ingress.service.annotations", "256 KiB"),
        (
            ingress() | {"extraConfig": {"ingress-default-lb-mode": "shared"}},
            "extraConfig.ingress-default-lb-mode",
            'while cilium.ingress.mode makes it "dedicated"',
        ),
        (ingress() | {"extraConfig": {"enable-envoy-config": False}}, "extraConfig.enable-envoy-config", "ingress"),
    ],
)
def test_what_would_not_work_is_refused(cilium, setting, words):
    (message,) = errors(cilium=cilium)
    assert message.startswith(f"cilium.{setting}: ") and words in message


@pytest.mark.parametrize(
    ("cilium", "setting", "words"),
    [
        ({"gatewayApi": {"alpn": True}}, "gatewayApi.alpn", "cilium.gatewayApi.enable is false"),
        (ingress(hostNetwork={"port": 8000}), "ingress.hostNetwork.port", "hostNetwork.enable is false"),
        (ingress(hostNetwork=ON, service={"type": "NodePort"}), "ingress.service.type", "in host-network mode"),
        (ingress(service={"type": "NodePort", "address": "192.0.2.1"}), "ingress.service.address", "is a NodePort"),
        (on_hosts(port=30080), "ingress.hostNetwork.port", "NodePort range"),
        (ingress(secretsNamespace="kube-system"), "ingress.secretsNamespace", "may read every Secret there"),
        (POOL | ingress(service={"address": "192.0.2.40"}), "ingress.service.address", "in no pool"),
        (
            ingress(mode="shared") | POOL | {"ipPools": {"a": {"blocks": "192.0.2.7", "serviceSelector": {"a": "b"}}}},
            "ingress.service.labels",
            "no pool",
        ),
    ],
)
def test_what_is_idle_or_doubtful_gets_a_warning(cilium, setting, words):
    (message,) = warnings(cilium=cilium)
    assert message.startswith(f"cilium.{setting}: ") and words in message


@pytest.mark.parametrize(
    "cilium",
    [
        {"gatewayApi": ON, **ingress()},
        POOL | ingress(service={"address": "192.0.2.20"}),
        POOL | ingress(service={"address": "192.0.2.40", "loadBalancerClass": "example.com/other"}),
        on_hosts(port=443) | {"envoy": {"keepNetBindService": True}},
        on_hosts(port=6443, nodeSelector={"edge": "true"}),
        ingress(service={"httpNodePort": 80}) | {"extraConfig": {"node-port-range": "80,32767"}},
        ingress() | {"extraConfig": {"enable-ingress-controller": "1", "enable-envoy-config": True}},
    ],
)
def test_what_works_gets_no_warning(cilium):
    assert warnings(cilium=cilium) == []


def test_raw_keys_alone_stay_raw_keys_even_beside_every_default():
    raw = {"enable-gateway-api": "true", "enable-ingress-controller": "true", "ingress-default-lb-mode": "shared"}
    dumped = config().cilium.model_dump(include={"gateway_api", "ingress"})
    assert added_keys(**dumped, extraConfig=raw) == raw
    with_keys, plain = objects(cilium={"extraConfig": raw}), objects()
    assert with_keys.keys() == plain.keys()
    assert with_keys["ClusterRole/cilium-operator"] == plain["ClusterRole/cilium-operator"]


def _some_of(**fields):
    return st.fixed_dictionaries({}, optional=fields)


_PORTS = st.sampled_from([80, 8080, 9964, 30080, 30443])
_LABELS = st.dictionaries(st.sampled_from(["a", "example.com/b"]), st.sampled_from(["", "x", "true"]))
_SHARED = {"enable": st.just(True), "proxyProtocol": st.booleans(), "trustedHops": st.integers(0, 255)}
_HOSTS = {"enable": st.booleans(), "nodeSelector": _LABELS}
_SETTINGS = _some_of(
    gatewayApi=_some_of(**_SHARED, alpn=st.booleans(), hostNetwork=_some_of(**_HOSTS)),
    ingress=_some_of(
        **_SHARED,
        hostNetwork=_some_of(**_HOSTS, port=_PORTS, httpPort=_PORTS),
        service=_some_of(httpNodePort=_PORTS, address=st.sampled_from(["192.0.2.1", "::1"]), labels=_LABELS),
    ),
)


@seeded(100)
@given(_SETTINGS, st.sampled_from([str(series.newest) for series in versions.CILIUM_SERIES.values()]))
def test_accepted_settings_write_only_keys_that_their_version_reads(cilium, version):
    try:
        accepted = config(cilium=cilium | {"version": version, "kubeProxyReplacement": "full"})
    except ConfigError as refusal:
        assert all(each.setting.startswith("cilium.ingress.") for each in refusal.problems if each.severity == "error")
        return
    known, written = cilium_keys.keys_of(accepted.cilium.version.series), cilium_options(accepted)
    for key in (each.key for each in routes.KEYS if each.key in written):
        assert not cilium_keys.unmet_type(known[key], written[key])
    assert ("enable-envoy-config" in written) == bool(routes.turned_on(accepted))
