"""The classes, the shared Service and the rights of Gateway API and Ingress."""

import pytest

from eyewall.components.building import objects_of
from eyewall.components.inputs import Inputs
from eyewall.components.plan import part_of
from eyewall.components.rendering import render
from tests.unit.support import config, objects

ON = {"enable": True}
BOTH = {"kubeProxyReplacement": "full", "gatewayApi": ON, "ingress": ON}
EVERY_FIELD = {
    "address": "192.0.2.20",
    "loadBalancerClass": "example.com/balancer",
    "externalTrafficPolicy": "Local",
    "httpNodePort": 30080,
    "allocateNodePorts": False,
    "labels": {"pool": "public"},
    "annotations": {"example.com/size": 2},
}


def added(naming="typhoon", **cilium):
    common = {key: cilium[key] for key in ("version",) if key in cilium}
    return objects(naming=naming, cilium=cilium).keys() - objects(naming=naming, cilium=common).keys()


def shared_service(**ingress):
    return objects(cilium={"ingress": ON | ingress})["Service/cilium-ingress"]


@pytest.mark.parametrize("naming", ["typhoon", "upstream"])
@pytest.mark.parametrize("policy_secrets", [False, True])
def test_every_feature_shares_one_namespace_and_binds_this_namings_accounts(naming, policy_secrets):
    settings = config(naming=naming, cilium=BOTH | {"envoyConfig": ON, "policySecrets": policy_secrets})
    rendered = render(settings)
    assert [each["metadata"]["name"] for each in rendered if each["kind"] == "Namespace"] == ["cilium-secrets"]
    inside = [each for each in rendered if each["metadata"].get("namespace") == "cilium-secrets"]
    roles = {each["metadata"]["name"]: each["rules"][0]["verbs"] for each in inside if each["kind"] == "Role"}
    bindings = [each for each in inside if each["kind"] == "RoleBinding"]
    assert len(roles) == len(bindings) == 5 + 2 * policy_secrets
    for binding in bindings:
        writes, names = "create" in roles[binding["roleRef"]["name"]], settings.names.cilium
        assert binding["subjects"][0]["name"] == (names.operator if writes else names.agent_account)


def test_a_namespace_of_the_users_is_not_declared_and_no_sync_means_no_right_to_write():
    ingress = ON | {"secretsNamespace": "certificates", "secretSync": False}
    rendered = objects(cilium={"ingress": ingress})
    assert added(ingress=ingress) == {
        *("Role/cilium-ingress-secrets", "RoleBinding/cilium-secrets"),
        *("IngressClass/cilium", "Service/cilium-ingress", "Endpoints/cilium-ingress"),
    }
    assert rendered["Role/cilium-ingress-secrets"]["metadata"]["namespace"] == "certificates"
    assert not any("secrets" in rule["resources"] for rule in rendered["ClusterRole/cilium-operator"]["rules"])


def test_the_agents_gain_no_right_outside_the_namespace_of_secrets():
    with_both, plain = objects(cilium=BOTH), objects(cilium={"kubeProxyReplacement": "full"})
    assert with_both["ClusterRole/cilium-agent"] == plain["ClusterRole/cilium-agent"]


@pytest.mark.parametrize(("version", "reads_config_maps"), [("1.18.17", False), ("1.19.11", True), ("1.20.5", True)])
def test_only_1_20_and_its_neighbour_may_read_every_config_map(version, reads_config_maps):
    rules = objects(cilium=BOTH | {"version": version})["ClusterRole/cilium-operator"]["rules"]
    assert any("configmaps" in rule["resources"] for rule in rules) == reads_config_maps


def test_the_classes():
    rendered = objects(cilium=BOTH | {"ingress": ON | {"defaultClass": True}})
    assert rendered["GatewayClass/cilium"]["spec"]["controllerName"] == "io.cilium/gateway-controller"
    assert rendered["IngressClass/cilium"]["spec"] == {"controller": "cilium.io/ingress-controller"}
    mark = "ingressclass.kubernetes.io/is-default-class"
    assert rendered["IngressClass/cilium"]["metadata"]["annotations"][mark] == "true"
    assert mark not in objects(cilium=BOTH)["IngressClass/cilium"]["metadata"]["annotations"]
    assert "GatewayClass/cilium" not in added(gatewayApi=ON | {"gatewayClass": False})


def test_the_shared_service_has_every_field_and_is_never_waited_for():
    service = shared_service(service=EVERY_FIELD)
    assert service["spec"] == {
        "type": "LoadBalancer",
        "loadBalancerIP": "192.0.2.20",
        "loadBalancerClass": "example.com/balancer",
        "externalTrafficPolicy": "Local",
        "allocateLoadBalancerNodePorts": False,
        "ports": [
            {"name": "http", "port": 80, "protocol": "TCP", "nodePort": 30080},
            {"name": "https", "port": 443, "protocol": "TCP"},
        ],
    }
    assert {"example.com/size": "2", "pulumi.com/skipAwait": "true"}.items() <= service["metadata"][
        "annotations"
    ].items()
    assert {"pool": "public", "cilium.io/ingress": "true"}.items() <= service["metadata"]["labels"].items()


def test_the_shared_service_has_no_field_that_its_type_refuses():
    on_hosts = shared_service(service=EVERY_FIELD, hostNetwork=ON)["spec"]
    assert (on_hosts.keys(), on_hosts["type"]) == ({"type", "ports"}, "ClusterIP")
    assert "nodePort" not in on_hosts["ports"][0]
    node_ports = shared_service(service=EVERY_FIELD | {"type": "NodePort"})["spec"]
    assert node_ports.keys() == {"type", "ports", "externalTrafficPolicy"}


@pytest.mark.parametrize(("version", "kind"), [("1.18.17", "Endpoints"), ("1.19.11", "EndpointSlice")])
def test_its_backend_is_of_the_kind_that_the_versions_chart_makes(version, kind):
    assert [name for name in added(**BOTH, version=version) if name.startswith("Endpoint")] == [
        f"{kind}/cilium-ingress"
    ]


def test_protect_does_not_keep_a_feature_from_being_turned_off():
    def protected(**cilium):
        settings = config(cilium={"kubeProxyReplacement": "full"} | cilium)
        built = objects_of(part_of("cilium", settings), settings, Inputs(settings.endpoint))
        return {each.ref for each in built if each.is_protected}

    assert protected(**BOTH) == protected()
    assert protected(**BOTH, policySecrets=True) == protected(policySecrets=True)
