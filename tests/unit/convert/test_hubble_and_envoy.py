"""Hubble's Relay and UI, and Envoy's settings: from the chart's values, from kubespray and from a cluster."""

import pytest

from eyewall.cli.files import load_config
from eyewall.components.rendering import render
from sandbox import REPOSITORY
from tests.unit.convert.installs import HOST, chart, deployment, kubeadm, platform
from tests.unit.convert.support import VERSION, tree
from tests.unit.objects.test_hubble_ui import hubble
from tests.unit.support import objects

UI = {"hubble.relay.enabled": True, "hubble.ui.enabled": True}
SERVER = "hubble.relay.tls.server"
CAPABILITIES = "envoy.securityContext.capabilities"


@pytest.fixture
def from_values(convert):
    return lambda flat: convert("helm", tree({"k8sServiceHost": HOST, **flat}), answers=[VERSION])


def given(settings):
    return settings.given(settings)


def losses(result):
    return [line for line in result.report.splitlines() if line.startswith(("unsupported", "dropped", "refused"))]


def test_the_uis_values_are_carried(from_values):
    ingress = {
        "className": "internal",
        "hosts": ["hubble.example.com"],
        "tls": [{"secretName": "web", "hosts": ["hubble.example.com"]}],
        "annotations": {"cert-manager.io/cluster-issuer": "inner"},
        "labels": {"team": "net"},
    }
    values = {
        "replicas": 2,
        "baseUrl": "/hubble/",
        "rollOutPods": True,
        "ingress": {"enabled": True, **ingress},
        "service": {"type": "NodePort", "annotations": {"a.example.com/b": "true"}},
        "nodeSelector": {"pool": "tools"},
        "frontend": {"resources": {"limits": {"memory": "64Mi"}}, "server": {"ipv6": {"enabled": False}}},
        "backend": {"resources": {"limits": {"memory": "1Gi"}}, "image": {"tag": "v0.13.3"}},
    }
    result = from_values(UI | {f"hubble.ui.{name}": value for name, value in values.items()})
    expected = {
        "replicas": 2,
        "baseUrl": "/hubble/",
        "ingress": {"enable": True, **ingress},
        "service": values["service"] | {"nodePort": 31235},
        "nodeSelector": {"pool": "tools"},
        "resources": values["frontend"]["resources"],
        "backend": {"resources": values["backend"]["resources"]},
    }
    assert result.config.cilium.hubble.ui == result.config.derive(cilium=hubble(expected)).cilium.hubble.ui
    assert given(result.config.images) == {"hubbleUiBackend": "quay.io/cilium/hubble-ui-backend:v0.13.3"}
    assert (result.status, losses(result)) == (0, [])


def test_an_expression_in_the_ingress_is_asked_for(from_values):
    host = "hubble.${DOMAIN}"
    ingress = {"enabled": True, "hosts": [host], "tls": [{"hosts": [host]}], "annotations": {"dns": host}}
    result = from_values(UI | {"hubble.ui.ingress": ingress})
    assert result.config.cilium.hubble.ui.ingress.enable
    assert result.asked >= {f"cilium.hubble.ui.ingress.{name}" for name in ("hosts", "tls", "annotations.dns")}
    assert result.status == 0


def test_relays_values_are_carried(from_values):
    server = {"enabled": True, "mtls": True, "extraDnsNames": ["relay.example.com"], "extraIpAddresses": ["192.0.2.7"]}
    result = from_values(
        UI
        | {SERVER: server, "hubble.relay.prometheus.enabled": True, "hubble.tls.auto.method": "cronJob"}
        | {"hubble.relay.service.type": "LoadBalancer", "hubble.relay.annotations": {"a.example.com/ip": "192.0.2.7"}}
    )
    relay = result.config.cilium.hubble.relay
    assert (relay.tls.mutual, relay.tls.extra_dns_names, relay.metrics) == (True, ("relay.example.com",), True)
    assert list(map(str, relay.tls.extra_ip_addresses)) == ["192.0.2.7"]
    assert given(relay.service) == {"type": "LoadBalancer", "annotations": {"a.example.com/ip": "192.0.2.7"}}
    assert (result.status, losses(result)) == (0, [])


@pytest.mark.parametrize(
    ("values", "path"),
    [
        ({"hubble.ui.enabled": True, "hubble.ui.standalone.enabled": True}, "hubble.ui.standalone.enabled"),
        (UI | {"hubble.ui.baseUrl": "/a; return 200/"}, "hubble.ui.baseUrl"),
        ({f"{CAPABILITIES}.envoy": ["NET_ADMIN"]}, f"{CAPABILITIES}.envoy"),
    ],
)
def test_what_cannot_be_carried_fails_the_conversion(from_values, values, path):
    result = from_values(values)
    assert result.status == 1
    assert result.about(path).startswith(("refused", "unsupported"))


@pytest.mark.parametrize(
    ("values", "settings"),
    [
        (
            {"envoy.idleTimeoutDurationSeconds": 180, "envoy.log.defaultLevel": "debug", "envoy.log.format": "%v"},
            {"idleTimeoutSeconds": 180, "logLevel": "debug", "logFormat": "%v"},
        ),
        ({"envoy.log.format_json": {"message": "%j"}}, {"logFormatJson": {"message": "%j"}}),
        ({"envoy.prometheus.port": "9970"}, {"metrics": {"port": 9970}}),
        ({"envoy.prometheus.enabled": False}, {"metrics": {"enable": False}}),
        (
            {CAPABILITIES: {"envoy": ["NET_ADMIN", "SYS_ADMIN", "NET_BIND_SERVICE"], "keepCapNetBindService": True}},
            {"keepNetBindService": True},
        ),
        ({f"{CAPABILITIES}.envoy": ["NET_ADMIN", "PERFMON", "BPF"]}, {"capabilities": ("NET_ADMIN", "PERFMON", "BPF")}),
        ({"envoy.securityContext.privileged": True}, {"privileged": True}),
        ({"envoy.enabled": False, "envoy.securityContext.privileged": True}, {"daemonSet": False}),
    ],
)
def test_envoys_values_are_carried(from_values, values, settings):
    result = from_values(values)
    assert given(result.config.cilium.envoy) == settings
    assert (result.status, losses(result)) == (0, [])


@pytest.mark.parametrize(("variables", "runs"), [({}, True), ({"cilium_enable_hubble_ui": False}, False)])
def test_kubesprays_ui_follows_hubble(convert, variables, runs):
    result = convert("kubespray", {"kube_network_plugin": "cilium", "cilium_enable_hubble": True, **variables})
    assert result.config.runs_hubble_ui == runs


@pytest.mark.parametrize("naming", ["typhoon", "upstream"])
def test_a_cluster_of_ours_gives_its_settings_back(from_cluster, naming):
    example = load_config(REPOSITORY / "examples" / "hubble.yaml")
    config = example.derive(cilium={"naming": naming})
    result = from_cluster(platform(), render(config))
    assert result.config.cilium.hubble == config.cilium.hubble
    assert result.config.cilium.envoy == config.cilium.envoy


def test_a_ui_an_ingress_and_a_route_of_someone_elses_stay_theirs(from_cluster):
    ui = {"ingress": {"enable": True, "hosts": "a.example.com"}, "route": {"enable": True, "parents": [{"name": "a"}]}}
    rendered = objects(naming="upstream", cilium=hubble(ui))
    theirs = [rendered["Ingress/hubble-ui"], rendered["HTTPRoute/hubble-ui"]]
    for each in theirs:
        each["metadata"] = {"name": "hubble-ui", "namespace": "kube-system"}
    workloads = [deployment("hubble-relay"), rendered["Deployment/hubble-ui"]]
    result = from_cluster(platform(), kubeadm(), chart(), workloads, theirs)
    assert given(result.config.cilium.hubble.ui) == {"enable": True}

    workloads[1]["metadata"]["annotations"] = {"meta.helm.sh/release-name": "ui"}
    result = from_cluster(platform(), kubeadm(), chart(), workloads)
    assert not result.config.runs_hubble_ui
    assert result.about("Deployment hubble-ui").startswith("left external")
