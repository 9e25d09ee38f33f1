"""Gateway API and Ingress, converted from the chart's values and from a cluster."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.adoption import leftovers
from eyewall.changes.effective import snapshot_of
from eyewall.cli.convert import key_text
from eyewall.components.rendering import render
from eyewall.config import constants
from eyewall.config.cilium_options import routes
from eyewall.config.cilium_options.config_map import cilium_options
from tests.installs.typhoon import POD_CIDR, manifest, pick
from tests.unit.convert.installs import chart, platform
from tests.unit.convert.stored_cluster import SERVICE_CIDR, cluster_wide
from tests.unit.convert.support import tree
from tests.unit.support import config, seeded

ON = {"enable": True}
BASE = {"k8sServiceHost": "api.example.com", "k8sServicePort": 6443, "kubeProxyReplacement": True}
GATEWAYS = ON | {
    "alpn": True,
    "trustedHops": 1,
    "externalTrafficPolicy": "Local",
    "secretSync": False,
    "secretsNamespace": "certificates",
}
INGRESS = ON | {
    "defaultClass": True,
    "mode": "shared",
    "enforceHttps": False,
    "proxyProtocol": True,
    "defaultSecret": {"namespace": "web", "name": "site"},
    "annotationPrefixes": ["example.com", "lbipam.cilium.io"],
    "service": {
        "name": "edge",
        "address": "192.0.2.20",
        "loadBalancerClass": "io.cilium/l2-announcer",
        "externalTrafficPolicy": "Local",
        "allocateNodePorts": False,
        "labels": {"pool": "public"},
        "annotations": {"example.com/size": "2"},
    },
}
OTHERS = {"envoyConfig": ON, "loadBalancer": {"l7": ON | {"algorithm": "random", "ports": [8008]}}}
EVERYTHING = {"kubeProxyReplacement": "full", "gatewayApi": GATEWAYS, "ingress": INGRESS, **OTHERS}


@pytest.fixture
def from_values(convert):
    def run(flat, version="1.18.17"):
        answers = [f"cilium.version={version}", f"podCidr={POD_CIDR}", f"serviceCidr={SERVICE_CIDR}"]
        return convert("helm", tree(BASE | flat), answers=answers)

    return run


def features(settings):
    return [settings.setting(feature).value.model_dump() for feature in routes.FEATURES]


def test_every_value_is_carried(from_values):
    result = from_values(
        {
            "gatewayAPI": {"enabled": True, "enableAlpn": True, "xffNumTrustedHops": 1},
            "gatewayAPI.externalTrafficPolicy": "Local",
            "gatewayAPI.secretsNamespace": {"name": "certificates", "sync": False, "create": False},
            "ingressController": {"enabled": True, "default": True, "loadbalancerMode": "shared"},
            "ingressController.enforceHttps": False,
            "ingressController.enableProxyProtocol": "true",
            "ingressController.defaultSecretNamespace": "web",
            "ingressController.defaultSecretName": "site",
            "ingressController.ingressLBAnnotationPrefixes": ["example.com", "lbipam.cilium.io"],
            "ingressController.service": {
                "name": "edge",
                "loadBalancerIP": "192.0.2.20",
                "loadBalancerClass": "io.cilium/l2-announcer",
                "externalTrafficPolicy": "Local",
                "allocateLoadBalancerNodePorts": False,
                "labels": {"pool": "public"},
                "annotations": {"example.com/size": 2},
            },
            "envoyConfig": {"enabled": True, "retryInterval": "30s"},
            "loadBalancer.l7": {"backend": "envoy", "algorithm": "random", "ports": [8008]},
        }
    )
    assert result.status == 0, result.report
    assert features(result.config) == features(config(cilium=EVERYTHING))
    assert result.options["envoy-config-retry-interval"] == "30s"
    assert "does not make the namespace certificates" in result.report


def test_host_network_mode_and_what_the_newest_chart_derives(from_values):
    on_hosts = {"enabled": True, "nodes": {"matchLabels": {"node-role.kubernetes.io/edge": ""}}}
    values = {
        "gatewayAPI": {"enabled": True, "hostNetwork": on_hosts, "gatewayClass": {"create": "false"}},
        "ingressController": {"enabled": True, "xffNumTrustedHops": 2, "useRemoteAddress": False},
        "ingressController.hostNetwork": on_hosts | {"sharedListenerPort": 8000, "httpsPort": 8443},
    }
    newest, older = from_values(values, "1.20.5"), from_values(values, "1.19.11")
    assert (newest.status, older.status) == (0, 0), newest.report + older.report
    derived = {
        "bpf-lb-algorithm-annotation": "true",
        "bpf-lb-sock-hostns-only": "true",
        "ingress-default-xff-num-trusted-hops": "2",
        "ingress-hostnetwork-https-listener-port": "8443",
        "ingress-use-remote-address": "false",
    }
    assert derived.items() <= newest.options.items()
    assert derived.items().isdisjoint(older.options.items())
    assert not older.config.cilium.gateway_api.gateway_class
    assert older.options["ingress-hostnetwork-shared-listener-port"] == "8000"
    assert older.options["gateway-api-hostnetwork-nodelabelselector"] == "node-role.kubernetes.io/edge="


def test_a_raw_key_of_the_chart_wins_and_becomes_its_setting(from_values):
    raw = {"ingress-default-xff-num-trusted-hops": 3, "ingress-default-lb-mode": "dedicated"}
    result = from_values({"ingressController": {"enabled": True, "loadbalancerMode": "shared"}, "extraConfig": raw})
    assert result.status == 0, result.report
    assert (result.config.cilium.ingress.trusted_hops, result.config.cilium.ingress.mode) == (3, "dedicated")
    assert raw.keys().isdisjoint(result.config.cilium.extra_config)


@pytest.mark.parametrize(
    "flat",
    [
        {"gatewayAPI.enabled": True, "kubeProxyReplacement": False},
        {"ingressController": {"enabled": True, "loadbalancerMode": "both"}},
        {"ingressController": {"enabled": True, "loadbalancerMode": "${MODE}"}},
    ],
)
def test_what_cannot_be_carried_is_a_loss(from_values, flat):
    assert from_values(flat).status == 1


def test_an_address_from_a_variable_is_asked_for(from_values):
    service = {"loadBalancerIP": "${ADDRESS}", "annotations": {"lbipam.cilium.io/ips": "${ADDRESS}"}}
    result = from_values({"ingressController": {"enabled": True, "service": service}})
    assert result.asked >= {
        f"cilium.ingress.service.{name}" for name in ("address", "annotations.lbipam.cilium.io/ips")
    }


def test_ports_that_are_written_as_a_containers_match_nothing_under_the_chart_either(from_values):
    result = from_values({"loadBalancer.l7": {"backend": "envoy", "ports": [{"containerPort": 80}]}})
    assert (result.status, result.config.cilium.load_balancer.l7.ports) == (0, ())
    assert "wants a list of numbers" in result.about("loadBalancer.l7.ports")


def test_kubespray_turns_gateway_api_on(convert):
    variables = {"kube_network_plugin": "cilium", "cilium_kube_proxy_replacement": True}
    result = convert("kubespray", variables | {"cilium_gateway_api_enabled": True})
    assert result.config.cilium.gateway_api.enable


def under_the_chart(cilium, **more):
    """Our own keys, class and Service stand in for the chart's, which tests/chart/ holds them against."""
    settings = config(cilium=cilium)
    keys = {key: text for key, text in cilium_options(settings).items() if key not in cilium_options(config())}
    names = ("cilium", settings.cilium.ingress.service.name)
    kinds = ("IngressClass", "Service")
    objects = [each for each in render(settings) if each["kind"] in kinds and each["metadata"]["name"] in names]
    for each in objects:
        del each["metadata"]["annotations"][constants.OWNER_ANNOTATION]
        each["spec"] |= more if each["kind"] == "Service" else {}
    return [*chart(keys | {"kube-proxy-replacement": "true"}), *objects]


def gateway_class(**spec):
    return cluster_wide("gateway.networking.k8s.io/v1", "GatewayClass", "cilium", spec=spec)


def test_a_cluster_gives_the_same_settings_without_what_load_balancers_noted(from_cluster):
    objects = under_the_chart(EVERYTHING)
    pick(objects, "Service", "edge")["metadata"]["annotations"]["metallb.io/ip-allocated-from-pool"] = "public"
    result = from_cluster(platform(), objects, [gateway_class(description="The default class")])
    assert features(result.config) == features(config(cilium=EVERYTHING)), result.report
    assert not {each.key for each in routes.KEYS} & result.config.cilium.extra_config.keys()


@pytest.mark.parametrize(
    "classes", [[], [gateway_class()], [gateway_class(description="default", parametersRef={"a": 1})]]
)
def test_a_class_that_is_missing_or_the_users_is_not_declared(from_cluster, classes):
    result = from_cluster(platform(), under_the_chart({"gatewayApi": ON}), classes)
    assert (result.config.cilium.gateway_api.enable, result.config.cilium.gateway_api.gateway_class) == (True, False)


def test_only_a_node_port_that_someone_chose_is_pinned(from_cluster):
    ports = [{"name": "http", "port": 80, "nodePort": 30080}, {"name": "https", "port": 443, "nodePort": 31111}]
    objects = under_the_chart({"ingress": ON}, type="NodePort", ports=ports)
    owned = {"f:spec": {"f:ports": {'k:{"port":80,"protocol":"TCP"}': {"f:nodePort": {}}}}}
    pick(objects, "Service", "cilium-ingress")["metadata"]["managedFields"] = [{"manager": "helm", "fieldsV1": owned}]
    service = from_cluster(platform(), objects).config.cilium.ingress.service
    assert (service.type, service.http_node_port, service.https_node_port) == ("NodePort", 30080, None)


def test_a_patched_service_is_refused_by_name(from_cluster):
    result = from_cluster(platform(), under_the_chart({"ingress": ON}, loadBalancerSourceRanges=["198.51.100.0/24"]))
    assert result.status == 1 and "loadBalancerSourceRanges of Service cilium-ingress" in result.report


@pytest.mark.parametrize("cilium", [EVERYTHING, {"extraConfig": {"enable-gateway-api": "true"}}])
def test_a_cluster_of_eyewalls_keeps_typed_settings_typed_and_raw_keys_raw(from_cluster, cilium):
    settings = config(cilium=cilium)
    record = manifest("ConfigMap", constants.ROLLOUT, data={constants.ROLLOUT_KEY: snapshot_of(settings).to_json()})
    objects = [each for each in render(settings) if each["metadata"]["name"] != constants.ROLLOUT]
    converted = from_cluster(platform(), objects, [record]).config
    assert features(converted) == features(settings)
    assert converted.cilium.extra_config == settings.cilium.extra_config


def test_a_takeover_without_the_setting_is_refused():
    role = {"apiVersion": "v1", "kind": "Role", "metadata": {"name": "cilium-gateway-secrets", "namespace": "certs"}}
    (problem,) = leftovers.check([leftovers.Leftover("/path", role)])
    assert (problem.severity, problem.setting) == ("error", "cilium.gatewayApi.enable")


@seeded(40)
@given(
    st.dictionaries(st.sampled_from(["a", "example.com/b", "c.d"]), st.sampled_from(["", "x", "true", "1"])),
    st.lists(st.sampled_from(["a.io", "b.io/c"])),
    st.booleans(),
)
def test_a_keys_text_reads_back_as_its_setting(selector, prefixes, switch):
    given_values = {"hostNetwork": {"nodeSelector": selector}, "annotationPrefixes": prefixes, "enforceHttps": switch}
    written = cilium_options(config(cilium={"ingress": ON | given_values}))
    for name, value in (("hostNetwork.nodeSelector", selector), *list(given_values.items())[1:]):
        key = routes.BY_SETTING[f"cilium.ingress.{name}"]
        assert key_text.parsed(key.setting, written.get(key.key, "")) == value
