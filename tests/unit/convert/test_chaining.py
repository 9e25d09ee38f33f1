"""Chaining, the ip-masq-agent, unmanaged pods and CoreDNS's root block: from values, a cluster and kubespray."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.adoption import features, ip_masq, portmap
from eyewall.changes.adoption.install import Install
from eyewall.components.rendering import render
from eyewall.config.ip_masq import IpMasqAgent
from tests.installs.typhoon import manifest
from tests.support import QUIET
from tests.unit.adoption.test_corefile_root_block import LIKE_K3S, NODES
from tests.unit.convert.installs import agent, chart, kubeadm, platform, pod
from tests.unit.convert.support import tree
from tests.unit.support import config, seeded

BPF = {"kubeProxyReplacement": True, "bpf.masquerade": True, "ipMasqAgent.enabled": True}
ON_EKS = {"k8sServiceHost": "abc.gr7.eu-west-1.eks.amazonaws.com"}
OF_THE_CHAIN = {
    "cni-chaining-mode": "aws-cni",
    "enable-local-node-route": "false",
    "enable-endpoint-health-checking": "false",
    "enable-host-legacy-routing": "true",
    "routing-mode": "native",
    "enable-ipv4-masquerade": "false",
}
MASQUERADING = {"enable-ip-masq-agent": "true", "enable-bpf-masquerade": "true", "kube-proxy-replacement": "true"}
FILE = "nonMasqueradeCIDRs: [172.16.0.1/12]\nmasqLinkLocal: true\nresyncInterval: 60s"
OF_THE_FILE = {"enable": True, "nonMasqueradeCidrs": ["172.16.0.0/12"], "masqueradeLinkLocal": True}


@pytest.fixture
def from_values(convert):
    def run(flat, version="1.18.12"):
        result = convert("helm", tree(flat), answers=[f"cilium.version={version}"])
        assert result.status == 0, result.report
        return result

    return run


def test_aws_cni_gets_every_key_of_the_chart_and_keeps_its_own_ranges(from_values):
    values = {"cni.chainingMode": "aws-cni", "routingMode": "native", "installNoConntrackIptablesRules": True}
    result = from_values(values | ON_EKS | {"ipv4NativeRoutingCIDR": "100.64.0.0/18"})
    wanted = OF_THE_CHAIN | {"enable-ipv4-masquerade": "true", "ipv4-native-routing-cidr": "100.64.0.0/18"}
    assert wanted.items() <= result.options.items()
    assert (result.config.cilium.extra_config, result.config.cilium.remove_aws_rules) == ({}, False)
    assert "leaves that CNI's file in place" in result.report


def test_a_target_alone_is_generic_veth_over_the_charts_tunnel(from_values):
    result = from_values({"cni.chainingTarget": "kube-router", "cni.externalRouting": True})
    keys = (
        "cni-chaining-mode",
        "cni-chaining-target",
        "cni-external-routing",
        "routing-mode",
        "enable-local-node-route",
    )
    assert [result.options[key] for key in keys] == ["generic-veth", "kube-router", "true", "tunnel", "false"]


def test_the_aws_cnis_rules_are_removed_only_on_eks(from_values):
    cases = (ON_EKS, {"k8sServiceHost": "api.example.com"}, ON_EKS | {"cni.iptablesRemoveAWSRules": False})
    assert [from_values(each).config.cilium.remove_aws_rules for each in cases] == [True, False, False]


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ({}, {}),
        ({"masqLinkLocal": False}, {"nonMasqueradeCidrs": []}),
        ({"nonMasqueradeCIDRs": []}, {"nonMasqueradeCidrs": []}),
        ({"nonMasqueradeCidrs": ["172.16.0.1/12"], "masqLinkLocal": True, "resyncInterval": "60s"}, OF_THE_FILE),
    ],
)
def test_the_ip_masq_agents_file_from_values(from_values, file, settings):
    result = from_values(BPF | {f"ipMasqAgent.config.{key}": data for key, data in file.items()})
    assert result.config.cilium.ip_masq_agent == IpMasqAgent.model_validate({"enable": True} | settings)


def test_ranges_that_cannot_be_read_fail_the_conversion(convert):
    for ranges in ("10.0.0.0/8", ["${RANGE}"]):
        assert convert("helm", tree(BPF | {"ipMasqAgent.config.nonMasqueradeCIDRs": ranges})).status == 1


@pytest.mark.parametrize(
    ("watcher", "version", "settings"),
    [
        ({"restart": False, "intervalSeconds": 60}, "1.18.12", (False, None, None)),
        ({"intervalSeconds": 0}, "1.18.12", (False, None, None)),
        ({"intervalSeconds": 60, "selector": "a=b"}, "1.18.12", (True, 60, None)),
        ({"selector": "a=b"}, "1.20.0", (True, None, "a=b")),
        ({"selector": ""}, "1.19.6", (True, None, "*")),
    ],
)
def test_the_restart_of_unmanaged_pods_from_values(from_values, watcher, version, settings):
    pods = from_values({"operator.unmanagedPodWatcher": watcher}, version).config.cilium.unmanaged_pods
    assert (pods.restart, pods.interval_seconds, pods.selector) == settings


def test_raw_keys_in_values_stay_raw(from_values):
    raw = {
        "enable-ip-masq-agent": "true",
        "ip-masq-agent-config-path": "/var/run/cilium/a",
        "pod-restart-selector": "a",
    }
    assert from_values(BPF | {"ipMasqAgent.enabled": False, "extraConfig": raw}).config.cilium.extra_config == raw


def test_a_chained_cluster_keeps_a_pool_that_covers_its_nodes_and_services(from_cluster):
    live = chart(OF_THE_CHAIN | {"cluster-pool-ipv4-cidr": "10.0.0.0/8", "cni-exclusive": "true"})
    result = from_cluster(platform(), live, kubeadm(clusterCIDR=""))
    assert result.status == 0, result.report
    assert (result.config.cilium.chaining.mode, result.ranges[0]) == ("aws-cni", "10.0.0.0/8")
    assert OF_THE_CHAIN.items() <= result.options.items()
    assert 'cni-exclusive: "true" -> "false": in a chain' in result.report


def test_the_portmap_plugin_that_rke2s_agents_install_is_carried(from_cluster):
    live = chart({"cni-chaining-mode": "portmap"})
    installer = {"name": "install-portmap-cni-plugin", "image": "example.com/plugins:v1"}
    pod(live, "DaemonSet", "cilium").setdefault("initContainers", []).append(installer)
    result = from_cluster(platform(), live)
    assert (result.status, result.config.cilium.chaining.portmap_image) == (0, installer["image"])
    assert list(portmap.check(Install(live), result.config)) == []
    (problem,) = portmap.check(Install(live), config(cilium={"chaining": {"mode": "portmap"}}))
    assert f"Set it to {installer['image']}" in problem.message


def with_a_file(text=FILE, config_map="ip-masq-agent"):
    live = chart(MASQUERADING)
    volume = {"name": "ip-masq-agent", "configMap": {"name": config_map, "items": [{"key": "config", "path": "a"}]}}
    pod(live, "DaemonSet", "cilium").setdefault("volumes", []).append(volume)
    agent(live).setdefault("volumeMounts", []).append({"name": "ip-masq-agent", "mountPath": "/etc/config"})
    return [*live, *([manifest("ConfigMap", config_map, data={"config": text})] if text else [])]


def test_the_ip_masq_agents_file_from_a_cluster(from_cluster):
    result = from_cluster(platform(), with_a_file())
    assert (result.status, result.config.cilium.ip_masq_agent) == (0, IpMasqAgent.model_validate(OF_THE_FILE))
    assert from_cluster(platform(), with_a_file("nonMasqueradeCIDRs: 5")).status == 1


@pytest.mark.parametrize(
    ("text", "settings", "refused"),
    [
        (FILE, OF_THE_FILE, []),
        (None, {"enable": True}, []),
        (FILE, {"enable": True, "masqueradeLinkLocal": True}, ["nonMasqueradeCidrs"]),
        (None, OF_THE_FILE, ["nonMasqueradeCidrs", "masqueradeLinkLocal"]),
        (FILE, {}, ["enable"]),
        ("[", {"enable": True}, ["ipMasqAgent"]),
    ],
)
def test_a_takeover_may_not_change_what_the_running_agents_reload(text, settings, refused):
    install = Install(with_a_file(text))
    assert features.unsupported(install) == []
    problems = ip_masq.check(install, config(naming="upstream", cilium={"ipMasqAgent": settings}))
    assert [problem.setting.rpartition(".")[2] for problem in problems] == refused


SCALARS = st.sampled_from([None, True, 5, "", "a", "10.0.0.1/8", "fd00::/8", "10.0.0.1", "10.0.0.0/33"])


@seeded(100)
@given(
    st.dictionaries(st.sampled_from([*ip_masq.SETTINGS, "masqLinkLocal", 5]), SCALARS | st.lists(SCALARS, max_size=2))
)
def test_any_file_gives_valid_settings_or_is_unreadable(content):
    try:
        settings = ip_masq.settings_of(content)
    except ValueError:
        return
    IpMasqAgent.model_validate(settings)


@pytest.mark.parametrize(
    "cilium",
    [
        {"chaining": {"mode": "aws-cni", "routeMtu": True}, "unmanagedPods": {"restart": False}},
        {"chaining": {"mode": "generic-veth", "target": "*"}, "unmanagedPods": {"selector": "*"}, "version": "1.20.5"},
        {"chaining": {"mode": "portmap"}, "ipMasqAgent": OF_THE_FILE, "unmanagedPods": {"intervalSeconds": 90}},
        {"extraConfig": {"cni-chaining-mode": "aws-cni"}, "naming": "upstream"},
    ],
    ids=range(4),
)
def test_our_own_install_converts_to_the_same_objects(from_cluster, cilium):
    def settings_and_pods(chosen):
        found = [
            each for each in render(chosen) if each["metadata"]["name"].startswith(("cilium", "ip-masq", "kube-p"))
        ]
        return [(each["kind"], each.get("data"), each.get("rules"), each.get("spec")) for each in found]

    ours = config(kubernetesVersion="1.34.3", cilium=cilium, monitors=QUIET)
    live = [each for each in render(ours) if each["kind"] in ("DaemonSet", "Deployment", "ConfigMap")]
    assert settings_and_pods(from_cluster(platform(), live).config) == settings_and_pods(ours)


def test_coredns_is_taken_over_with_the_files_beside_its_corefile(from_cluster):
    live = kubeadm(LIKE_K3S.replace("/custom", ""))
    (config_map,) = (each for each in live if (each["kind"], each["metadata"]["name"]) == ("ConfigMap", "coredns"))
    config_map["data"] |= {"NodeHosts": NODES["NodeHosts"], "a.override": "rewrite name a.lab b.lab"}
    coredns = from_cluster(platform(), chart(), live).config.coredns
    assert (coredns.declared, list(coredns.hosts.entries), coredns.rewrites[0].to) == (True, ["node1"], "b.lab")


KUBESPRAY = {"kube_network_plugin": "cilium", "cilium_version": "1.18.12", "kube_version": "1.33.5"}


def test_kubesprays_variables(convert):
    variables = {
        "cilium_enable_portmap": True,
        "cilium_kube_proxy_replacement": True,
        "cilium_enable_bpf_masquerade": True,
        "cilium_ip_masq_agent_enable": True,
        "cilium_masq_link_local": True,
        "coredns_default_zone_cache_block": "cache 60 {\n  denial 9984 5\n}\n",
        "coredns_additional_configs": "rewrite name a.lab b.lab",
        "coredns_rewrite_block": "rewrite stop {\n  name suffix .c.lab .svc.cluster.local answer auto\n}\n",
        "dns_upstream_forward_extra_opts": {"policy": "sequential", "max_concurrent": 50, "force_tcp": ""},
        "dns_etchosts": "192.0.2.10 registry.example mirror.example\n",
    }
    result = convert("kubespray", KUBESPRAY | variables)
    assert result.status == 0, result.report
    cilium, coredns = result.config.cilium, result.config.coredns
    assert (cilium.chaining.mode, cilium.ip_masq_agent) == (
        "portmap",
        IpMasqAgent(enable=True, masqueradeLinkLocal=True),
    )
    assert (coredns.cache.ttl_seconds, coredns.cache.denial.ttl_seconds) == (60, 5)
    assert (coredns.forward.policy, coredns.forward.max_concurrent, coredns.forward.force_tcp) == (
        "sequential",
        50,
        True,
    )
    assert [rule.name for rule in coredns.rewrites] == ["a.lab", ".c.lab"]
    assert set(coredns.hosts.entries) == {"registry.example", "mirror.example"}


@pytest.mark.parametrize(
    "variables",
    [
        {"coredns_rewrite_block": "rewrite name a.lab b.lab\nrewrite type ANY HINFO"},
        {"dns_upstream_forward_extra_opts": {"next": "NXDOMAIN"}},
        {
            "dns_etchosts": "192.0.2.1 a.lab",
            "coredns_external_zones": [{"zones": ["lab"], "nameservers": ["192.0.2.53"]}],
        },
    ],
)
def test_what_kubespray_pastes_and_no_setting_holds_fails_the_conversion(convert, variables):
    result = convert("kubespray", KUBESPRAY | variables)
    assert result.status == 1
    assert next(iter(variables)) in result.report.splitlines()[1]
