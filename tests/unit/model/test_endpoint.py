"""The API server's endpoint."""

import json

import pytest

from eyewall.components import program
from eyewall.config import ConfigError
from tests.unit.support import DUAL_STACK, config, errors, warnings

SOURCES = {
    "host": "api.example.com",
    "loadBalancer": {"domain": "lb.example.com", "address": "192.0.2.10", "port": 8443},
    "localProxy": {"port": 7445},
    "controlPlane": ["192.0.2.11"],
}


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (0, ("api.example.com", 6443, "apiserver.host")),
        (1, ("lb.example.com", 8443, "apiserver.loadBalancer.domain")),
        (2, ("127.0.0.1", 7445, "apiserver.localProxy")),
        (3, ("192.0.2.11", 6443, "apiserver.controlPlane")),
    ],
)
def test_the_first_source_wins_and_port_overrides_any(first, expected):
    sources = dict(list(SOURCES.items())[first:])
    assert config(apiserver=sources).endpoint == expected
    assert config(apiserver={**sources, "port": 443}).endpoint.port == 443


def test_a_load_balancer_needs_a_domain_or_an_address():
    assert config(apiserver={"loadBalancer": {"address": "192.0.2.10"}}).endpoint.url == "https://192.0.2.10:6443"
    assert "neither a domain nor an address" in errors(apiserver={"loadBalancer": {"port": 443}})[0]


@pytest.mark.parametrize(
    ("written", "host", "url"),
    [
        ("API.Example.com.", "api.example.com", "https://api.example.com:6443"),
        ("api.example.com:8443", "api.example.com", "https://api.example.com:8443"),
        ("https://api.example.com:8443/", "api.example.com", "https://api.example.com:8443"),
        ("https://abc.eks.example.com", "abc.eks.example.com", "https://abc.eks.example.com:443"),
        ("localhost", "localhost", "https://localhost:6443"),
        ("2001:db8::1", "2001:db8::1", "https://[2001:db8::1]:6443"),
        ("[2001:db8::1]", "2001:db8::1", "https://[2001:db8::1]:6443"),
        ("https://[::1]:443", "::1", "https://[::1]:443"),
    ],
)
def test_forms_of_a_host(written, host, url):
    endpoint = config(apiserver={"host": written}).endpoint
    assert (endpoint.host, endpoint.url) == (host, url)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("10.3.0.1", "serviceCidr 10.3.0.0/16"),
        ("fd00:3::1", "serviceCidr fd00:3::/112"),
        ("10.21.0.4", "podCidr 10.20.0.0/14"),
        ("kubernetes.default", "cluster's DNS"),
        ("https://kubernetes.default.svc", "cluster's DNS"),
        ("api.proxy.svc.cluster.local.", "cluster's DNS"),
        ("0.0.0.0", "not an address that a node can dial"),
        ("auto", "Helm chart's word"),
        ("http://api.example.com", "not an https URL"),
        ("https://api.example.com/k8s/clusters/c-1", "has a path"),
        ("[192.0.2.1]", "only IPv6 takes brackets"),
        ("api.example.com:0", "ports run from 1"),
        ("192.0.2.300", "neither a host name nor an IP address"),
        ("::ffff:10.3.0.1", "Write 10.3.0.1"),
        ("api.example.com\nserver: x", "not a host"),
    ],
)
def test_endpoints_that_cannot_work(written, cause):
    [found] = errors(apiserver={"host": written}, **DUAL_STACK)
    assert found.startswith("apiserver.host: ")
    assert cause in found


def test_an_address_that_cilium_announces_is_no_endpoint():
    pools = {"ipPools": {"lan": {"blocks": ["192.0.2.8/29"]}}}
    assert "cilium.ipPools.lan" in errors(apiserver={"host": "192.0.2.10"}, cilium=pools)[0]


def test_further_urls_get_the_same_checks():
    assert errors(cilium={"apiServerUrls": ["https://10.3.0.1"]})[0].startswith(
        "cilium.apiServerUrls: 10.3.0.1 lies in"
    )


def test_a_placeholder_passes_offline_and_stops_the_program(monkeypatch):
    assert "can never resolve" in warnings(apiserver={"host": "apiserver.invalid"})[0]
    monkeypatch.setenv("PULUMI_CONFIG", json.dumps({"eyewall:apiserver": '{"host": "apiserver.invalid"}'}))
    with pytest.raises(ConfigError, match="can never resolve"):
        program.read_stack()


def test_a_password_in_a_url_is_not_repeated():
    assert "hunter2" not in errors(apiserver={"host": "https://admin:hunter2@api.example.com"})[0]


def test_one_of_several_control_plane_nodes_gets_a_warning():
    nodes = ["192.0.2.11", "192.0.2.12"]
    assert "one of 2 control-plane nodes" in warnings(apiserver={"controlPlane": nodes})[0]
    assert "one of 2 control-plane nodes" in warnings(apiserver={"controlPlane": nodes, "host": nodes[1]})[0]
    assert warnings(apiserver={"controlPlane": nodes, "localProxy": {}}) == []
