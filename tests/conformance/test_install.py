"""One tainted node with the custom resources and Relay. A second node then joins, and an update is staged over both."""

import base64
import json
import socket
import ssl

import pytest

from eyewall.config import constants
from eyewall.config.cilium_options import envoy
from sandbox.api import path
from sandbox.waiting import wait_for
from tests.conformance import pod_settings, relay, routes, served_metrics
from tests.conformance.chart_features import check_that_a_policys_secret_is_copied
from tests.conformance.healthy_install import HealthyInstall
from tests.conformance.installation import VERSIONS, forbidden_requests, installation, option_of
from tests.support import NO_SOAK, is_ready

# Not the one that the monitor's tests give this version.
NAMING = "upstream" if len(VERSIONS) > 1 else "typhoon"
TAINT = "node-role.kubernetes.io/controller"
# Those that not every version has. The pairs of settings cover the others.
ENVOY = {"maxConcurrentRetries": 64, "logLevel": "warning"}
if not VERSIONS[0].startswith("1.17"):
    ENVOY["streamIdleTimeoutSeconds"] = 900
CILIUM = {
    "policySecrets": True,
    **routes.BEHIND_A_BALANCER,
    # The custom resources need it.
    "kubeProxyReplacement": "full",
    "ipPools": {"public": {"blocks": "192.0.2.16/28"}},
    "l2Announcements": {"enable": True},
    "hubble": {"relay": {"enable": True, "tolerations": [{"key": TAINT, "operator": "Exists"}], **relay.SETTINGS}},
    "envoy": ENVOY,
    **pod_settings.SETTINGS,
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """One version is enough: Relay's options and the name that it expects of an agent are the same in all."""
    layout = {"nodes": 1, "taint": f"{TAINT}=:NoSchedule"}
    settings = {
        "naming": NAMING,
        "clusterName": "prod",
        "cilium": CILIUM,
        "monitors": served_metrics.MONITORS,
        **NO_SOAK,
    }
    with installation(tmp_path_factory.mktemp("installed"), VERSIONS[0], **layout, **settings) as running:
        yield running


@pytest.fixture(scope="module")
def grown(installed):
    installed.add_node()
    wait_for("the new node's agent", lambda: sum(map(is_ready, installed.agents())) == 2, timeout=300)
    return installed


class TestInstall(HealthyInstall):
    pass


def test_a_secret_that_a_policy_names_is_copied_for_the_agents(installed):
    check_that_a_policys_secret_is_copied(installed)


def test_gateways_and_ingresses_are_served_and_keep_their_feature_on(installed):
    created = routes.create(installed.api)
    routes.check_that_they_are_served(installed.api, installed.config)

    cilium = {key: value for key, value in installed.settings["cilium"].items() if key not in routes.BEHIND_A_BALANCER}
    kept = installed.stack.file.read_text()
    installed.stack.configure(installed.settings | {"cilium": cilium})
    refused = installed.stack.preview(check=False)
    installed.stack.file.write_text(kept)
    assert not refused.ok
    assert "while these Gateways use it: default/edge." in refused.output
    assert "while these Ingresses use it: default/own, default/sharing." in refused.output

    routes.delete(installed.api, created)
    assert forbidden_requests(installed.cluster) == []


def test_the_agent_takes_envoys_settings(installed):
    keys = {option.name: option.key for option in envoy.OPTIONS}
    agent = installed.agents()[0]
    for name, value in ENVOY.items():
        assert option_of(installed.api, agent, keys[f"cilium.envoy.{name}"]) == str(value)


def test_pod_settings_reach_the_agent_and_the_operator(installed):
    pod_settings.check_that_they_reach_the_programs(installed)


def test_each_service_monitor_leads_to_its_programs_metrics(installed):
    served_metrics.check_the_service_monitors(installed.api)


def test_a_node_that_joins_ends_with_no_taint_but_its_own(grown):
    def taints():
        return [taint["key"] for taint in grown.api.get(path("nodes", "node2"))["spec"]["taints"]]

    wait_for("the operator to find the new agent", lambda: taints() == [TAINT])


def test_the_dns_detector_finds_the_coredns_pods_on_the_first_node(grown):
    def verdict():
        lease = grown.api.get(path("leases", grown.config.names.dns_detector.lease))
        return json.loads(lease["metadata"].get("annotations", {}).get(constants.DNS_VERDICT_ANNOTATION, "{}"))

    wait_for("the leader to name it", lambda: verdict().get("onlyCoreDnsNode") == "node1")


def test_relay_reaches_every_agent_and_says_so_over_tls_and_in_its_metrics(grown):
    relay.check_that_it_reaches_agents(grown, 2)
    relay.check_its_metrics(grown)


def test_relay_is_valid_for_its_names_and_refuses_a_client_with_no_certificate(grown):
    relay.check_its_names_and_that_it_wants_a_certificate(grown)


@pytest.mark.parametrize(
    ("client", "accepted"), [("hubble-relay-client-certs", True), ("hubble-server-certs", False), (None, False)]
)
def test_an_agent_opens_4244_to_relays_certificate_only(grown, tmp_path, client, accepted):
    cluster = grown.cluster

    def secret(name):
        return {
            key: base64.b64decode(text).decode() for key, text in cluster.api.get(path("secrets", name))["data"].items()
        }

    tls = ssl.create_default_context(cadata=secret("hubble-relay-client-certs")["ca.crt"])
    tls.set_alpn_protocols(["h2"])
    if client:
        (tmp_path / "client").write_text(secret(client)["tls.crt"] + secret(client)["tls.key"])
        tls.load_cert_chain(tmp_path / "client")
    node = cluster.nodes[1]
    with cluster.hub.entered(), socket.create_connection((node.address, 4244), timeout=60) as link:
        secured = tls.wrap_socket(link, server_hostname=f"{node.name}.prod.hubble-grpc.cilium.io")
    # In TLS 1.3 the client learns only from its first read whether it was accepted. An HTTP/2 server speaks first.
    with secured:
        if accepted:
            assert secured.recv(9)
        else:
            with pytest.raises((ssl.SSLError, ConnectionResetError)):
                secured.recv(9)


def test_an_update_is_staged_over_the_agents(grown):
    """The probes' packets cross a plain bridge, not Cilium."""
    grown.stack.config_set("cilium.mtu", "1400")
    output = grown.stack.up().output
    assert "cilium: wave 2 of 2 (" in output and "unproven" not in output.lower()
    assert [option_of(grown.api, pod, "mtu") for pod in grown.agents()] == ["1400", "1400"]
    assert forbidden_requests(grown.cluster) == []
