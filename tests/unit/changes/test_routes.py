"""Preflight for Gateway API and Ingress, from its reads to its verdict."""

import pytest

from eyewall.changes import route_preflight, rules, unread, verdict
from eyewall.changes.effective import snapshot_of
from eyewall.changes.facts import Facts, Node, ObjectRef, Owner
from eyewall.changes.snapshot import Snapshot
from eyewall.cluster import ownership, routes
from eyewall.cluster.reads import Reads
from eyewall.components.rendering import render
from eyewall.config import gateway_crds
from eyewall.config.problems import errors_in
from tests.unit.convert.stored_cluster import StoredCluster, cluster_wide
from tests.unit.support import config

ON = {"enable": True}
GATEWAYS = {"gatewayApi": ON}
OWN_MODE = "ingress.cilium.io/loadbalancer-mode"
NEWEST = {"version": "1.20.5"}


class Cluster(StoredCluster):
    """It also answers discovery, from its CRDs, and counts requests."""

    requests = 0

    def _answer(self, method, path, query, body):
        self.requests += 1
        group, _, version = path.removeprefix("/apis/").partition("/")
        if group != gateway_crds.GROUP or "/" in version:
            return super()._answer(method, path, query, body)
        specs = (each["spec"] for each in self.objects if each["kind"] == "CustomResourceDefinition")
        served = {"name": version, "served": True}
        return 200, {"resources": [{"kind": spec["names"]["kind"]} for spec in specs if served in spec["versions"]]}


def crd(kind, release="v1.3.0", **versions):
    spec = {"names": {"kind": kind}, "versions": [{"name": name, "served": is_on} for name, is_on in versions.items()]}
    name = f"{kind.lower()}s.{gateway_crds.GROUP}"
    found = cluster_wide("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, spec=spec)
    found["metadata"]["annotations"] = {gateway_crds.RELEASE_ANNOTATION: release}
    return found


def crds(series="1.18", release=None):
    wanted = gateway_crds.WANTED[series]
    return [crd(kind, release or f"v{wanted.release}", **{version: True}) for kind, version in wanted.kinds.items()]


def gateway(name, class_name="cilium"):
    metadata, spec = {"name": name, "namespace": "web"}, {"gatewayClassName": class_name}
    return {"apiVersion": gateway_crds.API_VERSION, "kind": "Gateway", "metadata": metadata, "spec": spec}


def gateway_class(name, controller):
    return cluster_wide(gateway_crds.API_VERSION, "GatewayClass", name, spec={"controllerName": controller})


def ingress(name, class_name="cilium", **annotations):
    metadata = {"name": name, "namespace": "web", "annotations": annotations}
    spec = {"ingressClassName": class_name}
    return {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": spec}


def settings(cilium, **more):
    return config(cilium={"kubeProxyReplacement": "full"} | cilium, **more)


def running(cilium):
    """Our objects, with an address and NodePorts on the shared Service."""
    found = render(settings(cilium))
    for service in (each for each in found if each["metadata"]["name"] == "cilium-ingress" and "spec" in each):
        if service["spec"]["type"] == "LoadBalancer":
            service["status"] = {"loadBalancer": {"ingress": [{"ip": "192.0.2.20"}]}}
        for port in service["spec"]["ports"] if service["spec"]["type"] != "ClusterIP" else ():
            port.setdefault("nodePort", 31000 + port["port"])
    return found


def named(objects, kind):
    return next(each for each in objects if each["kind"] == kind and each["metadata"]["name"].startswith("cilium"))


def preflight(cilium, objects, *, allow=(), forbidden=(), nodes=()):
    """The problems, and the number of requests."""
    new, cluster = settings(cilium, allowChanges=allow), Cluster(objects, forbidden=forbidden)
    declared = set(map(ObjectRef.of, render(new)))
    live = {ObjectRef.of(each): each for each in objects if ObjectRef.of(each) in declared}
    with Reads(cluster) as reads:
        found = routes.read(reads, new, live)
    owners = {ref: Owner(ownership.is_ours(each)) for ref, each in live.items()}
    facts = Facts("uid", "v1.33.0", live=live, objects=owners, nodes=nodes, routes=found, unread=reads.unread)
    refused = rules.apply_allowances(route_preflight.refusals(new, facts), allow, Snapshot({}))
    return [*unread.check(new, facts), *route_preflight.check(new, facts), *refused], cluster.requests


def refusals(cilium, objects, **options):
    return list(map(str, errors_in(preflight(cilium, objects, **options)[0])))


@pytest.mark.parametrize(
    ("version", "release"),
    [("1.16.19", "1.1.0"), ("1.17.18", "1.2.0"), ("1.18.17", "1.3.0"), ("1.19.11", "1.4.1"), ("1.20.5", "1.6.1")],
)
def test_missing_crds_are_refused_with_the_release_that_cilium_wants(version, release):
    cilium = GATEWAYS | {"version": version}
    (message,) = refusals(cilium, [])
    assert "has no Gateway API CRDs" in message and f"wants Gateway API v{release}." in message
    assert preflight(cilium, crds(version[:4]))[0] == []


def test_crds_that_lack_a_version_are_refused_whatever_is_allowed():
    (message,) = refusals(GATEWAYS | NEWEST, crds("1.19"), allow=["gatewayApiCrds"])
    assert "serves no ReferenceGrant v1, TLSRoute v1, BackendTLSPolicy v1," in message


def test_an_older_release_is_refused_until_it_is_allowed_and_a_newer_one_is_not():
    (message,) = refusals(GATEWAYS, crds(release="v1.2.1"))
    assert "has Gateway API v1.2.1, and Cilium 1.18 wants v1.3.0" in message and "`gatewayApiCrds=v1.2.1`" in message
    assert refusals(GATEWAYS, crds(release="v1.2.1"), allow=["gatewayApiCrds=v1.2.1"]) == []
    assert refusals(GATEWAYS, crds(release="v1.5.0")) == refusals(GATEWAYS, crds(release="a fork")) == []


def test_tls_routes_that_would_stop_the_operator_are_refused():
    (message,) = refusals(GATEWAYS, [*crds(), crd("TLSRoute", v1=True, v1alpha2=False)])
    assert "lists v1alpha2 without serving it" in message
    assert refusals(GATEWAYS, [*crds(), crd("TLSRoute", v1=True, v1alpha2=True)]) == []


def test_without_the_right_to_read_crds_discovery_still_judges_them():
    assert preflight(GATEWAYS, crds(), forbidden=["customresourcedefinitions"])[0] == []
    assert refusals(GATEWAYS, crds()[1:], forbidden=["customresourcedefinitions"])


def test_the_raw_key_only_gets_a_warning_for_missing_crds():
    ((problem,), _) = preflight({"extraConfig": {"enable-gateway-api": True}}, [])
    assert (problem.severity, problem.setting) == ("warning", "cilium.extraConfig.enable-gateway-api")


@pytest.mark.parametrize("before", [GATEWAYS, {"extraConfig": {"enable-gateway-api": True}}])
def test_turning_gateway_api_off_is_refused_for_the_gateways_of_any_class_of_ciliums(before):
    classes = [gateway_class("inner", "io.cilium/gateway-controller"), gateway_class("other", "example.com/other")]
    cluster = [*running(before), *classes, gateway("elsewhere", "other")]
    assert refusals({}, cluster) == []
    (message,) = refusals({}, [*cluster, gateway("shop", "inner")])
    assert message.startswith(
        "cilium.gatewayApi.enable: changes from true to false, while these Gateways use it: web/shop."
    )
    assert refusals({}, [*cluster, gateway("shop", "inner")], allow=["cilium.gatewayApi.enable=false"]) == []


@pytest.mark.parametrize(("is_default", "users"), [(False, "web/a, web/b."), (True, "web/a, web/b, web/c.")])
def test_turning_ingress_off_is_refused_for_exactly_the_ingresses_that_cilium_serves(is_default, users):
    by_annotation = {"kubernetes.io/ingress.class": "cilium"}
    others = [ingress("d", "nginx"), ingress("e", **{"kubernetes.io/ingress.class": "nginx"})]
    others.append(ingress("ours", **{"pulumi.com/patchFieldManager": "eyewall"}))
    cluster = [*running({"ingress": ON | {"defaultClass": is_default}}), *others]
    assert refusals({}, cluster) == []
    (message,) = refusals({}, [*cluster, ingress("a"), ingress("b", "nginx", **by_annotation), ingress("c", None)])
    assert f"while these Ingresses use it: {users}" in message


def test_gateways_that_cannot_be_read_count_as_in_use():
    (message,) = refusals({}, running(GATEWAYS), forbidden=["gateways"])
    assert "cannot be read to see whether any is in use" in message


def test_a_run_that_cannot_read_the_cluster_does_not_turn_a_feature_off():
    last, new = (verdict.Run(snapshot_of(settings(cilium))) for cilium in ({"ingress": ON}, {}))
    blind = verdict.Findings(unreadable_because="it timed out.")
    (refused,) = errors_in(verdict.decide(last, new, [], [], blind))
    assert refused.setting == "cilium.ingress.enable"
    assert errors_in(verdict.decide(last, new, [], ["cilium.ingress.enable"], blind)) == []
    assert errors_in(verdict.decide(last, last, [], [], blind)) == []


SHARED = {"mode": "shared"}
ON_HOSTS = SHARED | {"hostNetwork": ON}
NODE_PORTS = SHARED | {"service": {"type": "NodePort"}}


@pytest.mark.parametrize(
    ("before", "change", "entry", "hit"),
    [
        ({}, SHARED, "mode=shared", "classless, web/plain"),
        (SHARED, {"defaultClass": False}, "defaultClass=false", "classless"),
        ({}, {"proxyProtocol": True}, "proxyProtocol=true", "classless, web/own, web/plain"),
        (SHARED, {"hostNetwork": ON}, "hostNetwork.enable=true", "classless, web/own, web/plain"),
        (ON_HOSTS, {"hostNetwork": ON | {"port": 8000}}, "hostNetwork.port=8000", "classless, web/plain"),
        (ON_HOSTS, {"hostNetwork": ON | {"httpPort": 8000}}, "hostNetwork.httpPort=8000", "classless, web/plain"),
        (SHARED, {"service": {"name": "edge"}}, "service.name=edge", "classless, web/plain"),
        (SHARED, NODE_PORTS, "service.type=NodePort", "classless, web/plain"),
        (SHARED, {"service": {"address": "192.0.2.21"}}, "service.address=192.0.2.21", "classless, web/plain"),
        (
            SHARED,
            {"service": {"annotations": {"lbipam.cilium.io/ips": "192.0.2.21"}}},
            "service.address=192.0.2.21",
            "classless, web/plain",
        ),
        (SHARED, {"service": {"httpsNodePort": 30443}}, "service.httpsNodePort=30443", "classless, web/plain"),
    ],
)
def test_a_change_is_refused_for_the_ingresses_that_it_cuts_off(before, change, entry, hit):
    before = ON | {"defaultClass": True} | before
    old, new = NEWEST | {"ingress": before}, NEWEST | {"ingress": before | change}
    cluster = [*running(old), ingress("classless", None), ingress("own", **{OWN_MODE: "dedicated"}), ingress("plain")]
    (message,) = refusals(new, cluster)
    assert f"use it: web/{hit}. " in message and f"add `cilium.ingress.{entry}` to allowChanges" in message
    assert refusals(new, cluster, allow=[f"cilium.ingress.{entry}"]) == []
    assert refusals(new, running(old)) == []


@pytest.mark.parametrize(
    ("before", "change"),
    [
        (SHARED, {"service": {"address": "192.0.2.20", "httpNodePort": 31080}}),
        (SHARED | {"service": {"address": "192.0.2.20"}}, {"service": {}}),
        (NODE_PORTS, {"service": {}}),
        ({}, {"service": {"address": "192.0.2.21"}}),
        (ON_HOSTS, {"hostNetwork": ON | {"httpPort": 8080}}),
    ],
)
def test_a_change_that_keeps_every_address_in_use_goes_through(before, change):
    cluster = [*running(NEWEST | {"ingress": ON | before}), ingress("plain")]
    assert refusals(NEWEST | {"ingress": ON | before | change}, cluster) == []


def test_deleting_our_gateway_class_is_refused_but_leaving_the_users_alone_is_not():
    without = {"gatewayApi": ON | {"gatewayClass": False}}
    (message,) = refusals(without, [*crds(), *running(GATEWAYS), gateway("shop")])
    assert message.startswith("cilium.gatewayApi.gatewayClass: ")
    theirs = gateway_class("cilium", "io.cilium/gateway-controller")
    assert refusals(without, [*crds(), *running(without), theirs, gateway("shop")]) == []


def test_an_ordinary_run_lists_no_route_and_a_run_without_the_features_asks_nothing():
    both = GATEWAYS | {"ingress": ON}
    cluster = [*crds(), *running(both), gateway("shop"), ingress("plain")]
    assert preflight(both | {"mtu": 1400}, cluster, forbidden=["gateways", "ingresses"]) == ([], 5)
    assert preflight({}, running({})) == ([], 0)


def test_a_load_balancers_class_cannot_change_unless_a_webhook_gave_it():
    cluster = running({"ingress": ON})
    with_class = {"ingress": ON | {"service": {"loadBalancerClass": "example.com/a"}}}
    assert "a Service's class cannot change" in refusals(with_class, cluster)[0]
    service = next(each for each in cluster if "loadBalancer" in each.get("status", ()))
    service["spec"]["loadBalancerClass"] = "example.com/a"
    assert refusals({"ingress": ON}, cluster) == refusals(with_class, cluster) == []
    service["metadata"]["managedFields"] = [{"fieldsV1": {"f:spec": {"f:loadBalancerClass": {}}}}]
    assert "is unset, but" in refusals({"ingress": ON}, cluster)[0]


def test_a_takeover_drops_neither_a_services_source_ranges_nor_a_classs_parameters():
    both = GATEWAYS | {"ingress": ON}
    cluster = [*crds(), *running(both)]
    service = next(each for each in cluster if "loadBalancer" in each.get("status", ()))
    service["spec"]["loadBalancerSourceRanges"] = ["198.51.100.0/24"]
    named(cluster, "GatewayClass")["spec"]["parametersRef"] = {"name": "tuned"}
    assert refusals(both, cluster) == []
    for each in (service, named(cluster, "GatewayClass")):
        each["metadata"]["annotations"] = {}
    parameters, ranges = refusals(both, cluster)
    assert "has parameters" in parameters and "its loadBalancerSourceRanges" in ranges


def test_what_the_settings_name_must_be_there():
    theirs = {"ingress": ON | {"secretsNamespace": "certificates"}}
    assert "certificates, which does not exist" in refusals(theirs, [])[0]
    assert refusals(theirs, [cluster_wide("v1", "Namespace", "certificates")]) == []

    rival = cluster_wide("networking.k8s.io/v1", "IngressClass", "nginx")
    rival["metadata"]["annotations"] = {"ingressclass.kubernetes.io/is-default-class": "true"}
    cilium = {"ingress": ON | {"defaultClass": True, "hostNetwork": ON | {"nodeSelector": {"edge": "true"}}}}
    found, _ = preflight(cilium, [rival], nodes=[Node("node1")])
    assert [(each.severity, each.setting.rpartition(".")[2]) for each in found] == [
        ("warning", "defaultClass"),
        ("warning", "nodeSelector"),
    ]
    assert preflight(cilium, [], nodes=[Node("node1", labels={"edge": "true"})])[0] == []
