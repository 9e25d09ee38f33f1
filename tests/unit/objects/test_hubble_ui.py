"""Hubble UI's objects, and Relay's TLS and metrics."""

import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from eyewall.components import hubble_certificates
from eyewall.components.hubble_ui import nginx
from eyewall.config import ConfigError
from tests.unit.support import DUAL_STACK, IPV6_ONLY, config, containers, objects, pod, seeded

UI, RELAY = "Deployment/hubble-ui", "Deployment/hubble-relay"
each_naming = pytest.mark.parametrize("naming", ["typhoon", "upstream"])


def hubble(ui=(), relay=(), **cilium):
    return {"hubble": {"relay": {"enable": True, **dict(relay)}, "ui": {"enable": True, **dict(ui)}}, **cilium}


def files_of(workload, container):
    """The Secret and the key behind each path that a container sees."""
    volumes = {each["name"]: each for each in pod(workload)["volumes"]}
    found = {}
    for mount in containers(pod(workload))[container].get("volumeMounts", ()):
        for source in volumes[mount["name"]].get("projected", {}).get("sources", ()):
            secret = source["secret"]
            found |= {f"{mount['mountPath']}/{item['path']}": (secret["name"], item["key"]) for item in secret["items"]}
    return found


def relay_options(rendered):
    return yaml.safe_load(rendered["ConfigMap/hubble-relay-config"]["data"]["config.yaml"])


@each_naming
def test_the_ui_stays_inside_the_cluster_and_touches_nothing_else(naming):
    without, rendered = (objects(naming=naming, cilium=hubble({"enable": is_on})) for is_on in (False, True))
    kinds = ("ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Deployment", "Service")
    assert rendered.keys() - without.keys() == {"ConfigMap/hubble-ui-nginx", *(f"{kind}/hubble-ui" for kind in kinds)}
    assert [name for name in without if rendered[name] != without[name]] == ["ConfigMap/eyewall-rollout"]
    assert "type" not in rendered["Service/hubble-ui"]["spec"]
    assert rendered["ClusterRole/hubble-ui"]["rules"] == [
        {"apiGroups": [""], "resources": ["namespaces"], "verbs": ["get", "list", "watch"]}
    ]
    for container in containers(pod(rendered[UI])).values():
        security = container["securityContext"]
        assert security["readOnlyRootFilesystem"] and security["runAsNonRoot"]
        assert security["capabilities"] == {"drop": ["ALL"]}


def test_each_container_has_its_own_resources_and_the_image_of_the_charts_release():
    ui = {"resources": {"limits": {"memory": "64Mi"}}, "backend": {"resources": {"limits": {"memory": "1Gi"}}}}
    found = containers(pod(objects(registry="mirror.example.com", cilium=hubble(ui, version="1.18.9"))[UI]))
    assert {name: (each["image"], each["resources"]["limits"]["memory"]) for name, each in found.items()} == {
        "frontend": ("mirror.example.com/cilium/hubble-ui:v0.13.3", "64Mi"),
        "backend": ("mirror.example.com/cilium/hubble-ui-backend:v0.13.3", "1Gi"),
    }


@pytest.mark.parametrize(
    ("ranges", "listeners"),
    [({}, ["0.0.0.0:8081"]), (DUAL_STACK, ["0.0.0.0:8081", "[::]:8081"]), (IPV6_ONLY, ["[::]:8081"])],
)
def test_nginx_listens_on_the_pods_families(ranges, listeners):
    assert re.findall(r"listen (.*);", nginx.server_block(config(**ranges, cilium=hubble()))) == listeners


@seeded(150)
@given(st.lists(st.text("ab1._-~/ ;{}$'\"\\#<\n", max_size=4), max_size=3))
def test_a_base_path_is_refused_or_stays_one_word_of_nginxs(steps):
    base = "/" + "".join(f"{step}/" for step in steps)
    try:
        text = nginx.server_block(config(cilium=hubble({"baseUrl": base})))
    except ConfigError:
        return
    plain = nginx.server_block(config(cilium=hubble({"baseUrl": "/x/" if steps else "/"})))
    assert f"location {base}api/ {{" in text
    assert re.findall(r"[\s;{}$'\"\\#<]", text) == re.findall(r"[\s;{}$'\"\\#<]", plain)
    assert "/../" not in base and "//" not in base


def test_an_ingress_and_a_route_lead_to_the_services_port_under_the_base_path():
    ingress = {"enable": True, "hosts": ["a.example.com", "*.example.org"], "tls": [{"hosts": "a.example.com"}]}
    route = {"enable": True, "parents": [{"name": "inner", "sectionName": "https"}]}
    rendered = objects(cilium=hubble({"baseUrl": "/hubble/", "ingress": ingress, "route": route}))
    (port,) = rendered["Service/hubble-ui"]["spec"]["ports"]
    spec = rendered["Ingress/hubble-ui"]["spec"]
    assert [rule["host"] for rule in spec["rules"]] == ingress["hosts"]
    assert spec["tls"] == [{"hosts": ["a.example.com"]}]
    (path,) = spec["rules"][1]["http"]["paths"]
    assert (path["path"], path["backend"]["service"]["port"]["name"]) == ("/hubble/", port["name"])
    spec = rendered["HTTPRoute/hubble-ui"]["spec"]
    assert spec["parentRefs"][0].items() >= route["parents"][0].items()
    (rule,) = spec["rules"]
    assert (rule["matches"][0]["path"]["value"], rule["backendRefs"][0]["port"]) == ("/hubble/", port["port"])


@pytest.mark.parametrize("part", ["relay", "ui"])
def test_a_service_is_opened_on_request_and_keeps_its_selector(part):
    service = {"type": "NodePort", "nodePort": 30080, "labels": {"pool": "lan"}, "annotations": {"a.io/b": "c: $d"}}
    found = objects(cilium=hubble(**{part: {"service": service}}))[f"Service/hubble-{part}"]
    assert (found["spec"]["type"], found["spec"]["ports"][0]["nodePort"]) == ("NodePort", 30080)
    assert found["spec"]["selector"] == {"k8s-app": f"hubble-{part}"}
    assert (found["metadata"]["labels"]["pool"], found["metadata"]["annotations"]["a.io/b"]) == ("lan", "c: $d")


@each_naming
@pytest.mark.parametrize("mutual", [False, True])
def test_with_tls_every_file_that_relay_and_the_ui_name_is_mounted(naming, mutual):
    rendered = objects(naming=naming, cilium=hubble(relay={"tls": {"enable": True, "mutual": mutual}}))
    options, files = relay_options(rendered), files_of(rendered[RELAY], "hubble-relay")
    served = {key: files[path] for key, path in options.items() if key.startswith("tls-")}
    assert "disable-server-tls" not in options
    assert served["tls-relay-server-key-file"] == ("hubble-relay-server-certs", "tls.key")
    assert served["tls-hubble-client-cert-file"] == ("hubble-relay-client-certs", "tls.crt")
    assert ("tls-relay-client-ca-files" in served) == mutual

    variables = {each["name"]: each["value"] for each in containers(pod(rendered[UI]))["backend"]["env"]}
    files = files_of(rendered[UI], "backend")
    assert [files[path][1] for name, path in variables.items() if "_FILE" in name] == ["ca.crt", "tls.crt", "tls.key"]
    assert variables["FLOWS_API_ADDR"] == f"hubble-relay:{rendered['Service/hubble-relay']['spec']['ports'][0]['port']}"
    assert {f"Secret/{name}" for name, _ in (*files.values(), *served.values())} <= rendered.keys()
    assert not files_of(rendered[UI], "frontend")


def test_tls_adds_certificates_and_changes_none():
    tls = {"enable": True, "extraDnsNames": "relay.example.com", "extraIpAddresses": "2001:DB8::1"}
    before, after = (hubble_certificates.authority(config(cilium=hubble(relay={"tls": each}))) for each in ({}, tls))
    *kept, server, client = after.certificates
    assert after._replace(certificates=kept) == before
    assert (server.usage, server.hosts) == ("server", ["*.hubble-relay.cilium.io", "relay.example.com", "2001:db8::1"])
    assert client.usage == "client"


@each_naming
def test_relays_metrics_have_a_port_and_a_service_of_their_own(naming):
    rendered = objects(naming=naming, cilium=hubble(relay={"metrics": True, "service": {"type": "LoadBalancer"}}))
    ports = {each["name"]: each["containerPort"] for each in pod(rendered[RELAY])["containers"][0]["ports"]}
    (port,) = rendered["Service/hubble-relay-metrics"]["spec"]["ports"]
    assert relay_options(rendered)["metrics-listen-address"] == f":{ports[port['targetPort']]}" == ":9966"
    assert [each["targetPort"] for each in rendered["Service/hubble-relay"]["spec"]["ports"]] == ["grpc"]
