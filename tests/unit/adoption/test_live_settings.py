"""The guard's rules, applied to what a Typhoon install runs with."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes import effective
from eyewall.changes.adoption.live_settings import Running, cluster_domains, snapshot_of, unverified
from eyewall.config import ClusterConfig
from eyewall.config.problems import errors_in
from tests.installs import typhoon
from tests.installs.typhoon import pick
from tests.unit.support import judge, seeded

FLANNEL = {"networking": "flannel", "kubeProxy": {"mode": "ipvs"}}


def configured(**given):
    return ClusterConfig(apiserver={"host": "api.example.com"}, **given)


def with_dns(**objects):
    dns = typhoon.coredns()
    return Running(dns_service=pick(dns, "Service", "coredns"), dns_config=pick(dns, "ConfigMap", "coredns"), **objects)


def on_cilium(version="1.18.9", **keys):
    objects = typhoon.cilium(version, **keys)
    return with_dns(cilium=pick(objects, "DaemonSet", "cilium"), cilium_config=pick(objects, "ConfigMap", "cilium"))


def on_flannel(**backend):
    objects = typhoon.flannel(**backend)
    return with_dns(
        flannel=pick(objects, "DaemonSet", "flannel"),
        flannel_config=pick(objects, "ConfigMap", "flannel-config"),
        kube_proxy=pick(typhoon.kube_proxy(), "DaemonSet", "kube-proxy"),
    )


def problems(running, **given):
    config = configured(**given)
    return judge(snapshot_of(running, config), effective.snapshot_of(config), config.allow_changes)


def refused(running, **given):
    return {problem.setting for problem in errors_in(problems(running, **given))}


@pytest.mark.parametrize(
    ("running", "given"),
    [
        (on_cilium(), {"kubeProxy": {"enable": False}, "cilium": {"version": "1.18.9"}}),
        (on_flannel(), FLANNEL),
        (on_flannel(), {"networking": "none", "kubeProxy": {"external": True}}),
    ],
)
def test_matching_settings_raise_nothing(running, given):
    assert problems(running, **given) == []
    assert list(unverified(running, configured(**given))) == []


@pytest.mark.parametrize(
    ("running", "given", "setting"),
    [
        (on_cilium(), {"podCidr": "10.24.0.0/14"}, "podCidr"),
        (on_cilium(), {"networking": "flannel"}, "networking"),
        (on_cilium(), {"clusterName": "prod"}, "clusterName"),
        (on_cilium(), {"clusterDomainSuffix": "prod.local"}, "clusterDomainSuffix"),
        (on_cilium(), {"coredns": {"serviceIp": "10.3.0.53"}}, "coredns.serviceIp"),
        (on_cilium(), {"coredns": {"serviceName": "kube-dns"}}, "coredns.serviceName"),
        (on_cilium("1.16.5"), {}, "cilium.version"),
        (on_cilium(**{"cluster-pool-ipv4-mask-size": "25"}), {}, "cilium.nodeMaskSize"),
        (on_cilium(**{"tunnel-port": "4789"}), {}, "cilium.tunnelPort"),
        (on_flannel(), {}, "networking"),
        (on_flannel(), FLANNEL | {"podCidr": "10.24.0.0/14"}, "podCidr"),
        (on_flannel(Port=4789), FLANNEL, "flannel.tunnelPort"),
        (on_flannel(Type="host-gw"), FLANNEL, "flannel.tunnelPort"),
        (on_flannel(VNI=4096), FLANNEL, "flannel.tunnelPort"),
    ],
)
def test_an_unsafe_difference_is_refused_unless_allowed(running, given, setting):
    assert refused(running, **given) == {setting}
    assert refused(running, **given, allowChanges=[setting]) == set()


def test_a_range_may_be_appended():
    assert refused(on_cilium(), podCidr=[typhoon.POD_CIDR, "10.24.0.0/14"]) == set()


@pytest.mark.parametrize(
    "override",
    [
        {"args": ["--routing-mode=native"]},
        {"args": ["--debug", "--routing-mode", "native"]},
        {"env": [{"name": "CILIUM_ROUTING_MODE", "value": "native"}]},
    ],
)
def test_what_overrides_the_config_map_is_seen(override):
    running = on_cilium()
    running.cilium["spec"]["template"]["spec"]["containers"][0] |= override
    assert refused(running) == {"cilium.routingMode"}


def test_the_default_modes_are_announced_as_changes():
    assert {"kubeProxy.enable", "cilium.kubeProxyReplacement"} <= {each.setting for each in problems(on_cilium())}
    assert [each.setting for each in problems(on_flannel(), networking="flannel")] == ["kubeProxy.mode"]


def test_a_cni_that_is_adopted_later_is_judged_by_what_runs():
    config, finished = configured(), effective.snapshot_of(configured(networking="none"))
    old = snapshot_of(on_cilium(**{"tunnel-port": "4789"}), config, finished)
    assert [problem.setting for problem in errors_in(judge(old, effective.snapshot_of(config)))] == [
        "cilium.tunnelPort"
    ]


def test_a_half_done_change_may_be_taken_back():
    config = configured()
    assert (
        errors_in(
            judge(
                snapshot_of(on_cilium(**{"tunnel-port": "4789"}), config, effective.snapshot_of(config)),
                effective.snapshot_of(config),
            )
        )
        == []
    )


def test_what_cannot_be_read_is_said():
    running = on_cilium()._replace(cilium_config=None, dns_config={"data": {"Corefile": "import other"}})
    running.cilium["spec"]["template"]["spec"]["containers"][0]["image"] = "cilium@sha256:" + "0" * 64
    said = {problem.setting for problem in unverified(running, configured())}
    assert said == {"cilium.version", "podCidr", "clusterDomainSuffix"}


@pytest.mark.parametrize(
    ("line", "domains"),
    [
        ("kubernetes cluster.local in-addr.arpa ip6.arpa {", ["cluster.local"]),
        ("\tkubernetes 10.3.0.0/16 A.Example. b.example # c.example\r", ["a.example", "b.example"]),
        ("# kubernetes cluster.local", []),
        ("kubernetes {", []),
    ],
)
def test_the_domain_is_read_from_a_corefile(line, domains):
    assert cluster_domains(f".:53 {{\n{line}\n}}") == domains


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["Network", "Backend", "Type", "Port"]), inner),
    max_leaves=6,
)


@seeded(100)
@given(st.text() | JSON.map(json.dumps))
def test_any_text_in_a_config_map_can_be_judged(text):
    running = on_flannel()._replace(
        flannel_config={"data": {"net-conf.json": text}}, dns_config={"data": {"Corefile": f"kubernetes {text}"}}
    )
    assert refused(running, **FLANNEL) <= {"podCidr", "flannel.tunnelPort", "clusterDomainSuffix"}
