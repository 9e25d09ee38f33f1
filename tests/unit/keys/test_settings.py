"""The checks of `bootstrap` and `cilium.hubble`."""

import pytest

from tests.unit.support import DUAL_STACK, config, errors, warnings

ON = {"enable": True, "etcdServers": "etcd.example.com"}


def on(**bootstrap):
    return {"bootstrap": {**ON, **bootstrap}}


def hubble(version="1.18.17", **settings):
    return {"cilium": {"version": version, "hubble": settings}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (on(etcdServers=[]), "bootstrap.etcdServers: is empty"),
        (on(etcdServers="10.3.0.15"), "bootstrap.etcdServers: 10.3.0.15 is inside the cluster"),
        (on(etcdServers="etcd.default.svc"), "bootstrap.etcdServers: etcd.default.svc is inside the cluster"),
        (on(etcdServers="0.0.0.0"), "bootstrap.etcdServers: 0.0.0.0 is not an address"),
        (on(certificateDays=90), "bootstrap.renewBeforeDays: 120 is not below certificateDays (90)"),
        (on(securePort=10257), "bootstrap.securePort: the API server would listen on 10257"),
        (on(serviceAccountIssuer="https://a.example/$(POD_IP)"), "bootstrap.serviceAccountIssuer"),
        (on(serviceAccountIssuer=["https://a.example"] * 2), "bootstrap.serviceAccountIssuer: lists an issuer twice"),
        (on(keyGenerations={"token": 10000}), "bootstrap.keyGenerations.token"),
        (on(securePort=8443) | {"apiserver": {"controlPlane": "192.0.2.1"}}, "bootstrap.securePort: the API server"),
        (on() | {"apiserver": {"configMaps": "existing"}}, "apiserver: names no endpoint"),
        (on() | {"distribution": "kubeadm"}, "bootstrap.enable: is true, but kubeadm"),
        (on() | {"images": {"kubeScheduler": "a.example/s:v1.33.1"}}, "images.kubeScheduler: a.example/s:v1.33.1 is"),
        (on() | {"networking": "none", "podCidr": "10.20.0.0/25"}, "podCidr: 10.20.0.0/25 is smaller than one node's"),
        (on() | DUAL_STACK | {"nodeCidrs": "2001:db8::/64"}, "serviceCidr: starts with 10.3.0.0/16, but nodeCidrs"),
        (hubble(metrics=["http", "httpV2:exemplars=true"]), "cilium.hubble.metrics: lists both http and httpV2"),
        (hubble(metrics=["dns", "dns:query"]), "cilium.hubble.metrics: lists dns 2 times"),
        (hubble(metrics=["sctp"]), "cilium.hubble.metrics: Cilium 1.18 has no sctp metric"),
        (hubble("1.20.5", metrics=["kafka"]), "cilium.hubble.metrics: Cilium 1.20 has no kafka metric"),
    ],
)
def test_what_would_not_start_is_refused(settings, message):
    (found,) = errors(**settings)
    assert found.startswith(message)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (on() | {"apiserver": {"localProxy": {"port": 7445}}}, "works only on a node"),
        (on() | {"apiserver": {"host": "a.example", "configMaps": "existing"}}, "do not create the two ConfigMaps"),
        (on() | {"kubernetesVersion": "1.99.0"}, "the last release whose flags are known"),
        (hubble(relay={"enable": True}) | {"coredns": {"enable": False}}, "Relay finds the agents by a Service's name"),
    ],
)
def test_what_may_not_work_gets_a_warning(settings, message):
    assert any(message in found for found in warnings(**settings))


def test_the_usual_settings_raise_nothing_new():
    assert warnings(**on(), **hubble(metrics=["kafka"], relay={"enable": True})) == warnings(**hubble())
    assert not config().bootstrap.enable
