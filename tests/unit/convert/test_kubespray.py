"""`--from kubespray`."""

import pytest

from eyewall.components.rendering import render
from tests.installs.typhoon import pick
from tests.unit.convert.support import FIXTURES, tree

BALANCER = {"loadbalancer_apiserver.address": "192.0.2.10"}
DOMAIN = {"apiserver_loadbalancer_domain_name": "lb.example.com"}


@pytest.fixture
def kubespray(convert):
    return lambda flat: convert("kubespray", tree({"kube_network_plugin": "cilium", **flat}))


def test_an_inventory(convert):
    result = convert("kubespray", FIXTURES / "group_vars")
    config, coredns = result.config, result.config.coredns
    assert (result.status, result.asked) == (0, set())
    assert (config.endpoint.url, config.cluster_domain_suffix) == ("https://lb.example.com:8443", "harbour.internal")
    assert (result.ranges, config.node_mask_size(4)) == (["10.101.0.0/16", "10.100.0.0/18"], 25)
    assert (str(config.kubernetes_version), str(config.cilium.version)) == ("1.33.4", "1.18.17")
    assert (config.kube_proxy.declared, config.kube_proxy.mode) == (True, "iptables")
    assert (str(config.dns_service_ip), coredns.service_name) == ("10.100.0.3", "coredns")
    assert [str(each) for each in (*coredns.upstreams, *coredns.stub_zones["corp.example"])] == [
        "192.0.2.53",
        "192.0.2.54",
    ]
    assert config.cilium.hubble.relay.enable
    expected = {"mtu": "1450", "tunnel-protocol": "geneve", "enable-wireguard": "true", "bpf-lb-map-max": "131072"}
    assert {key: result.options[key] for key in expected} == expected
    assert not result.config.kube_proxy.strict_arp
    assert result.about("bin_dir").startswith("not a network setting")


def test_kubesprays_defaults(kubespray):
    result = kubespray({})
    config = result.config
    assert result.asked == {"kubernetesVersion", "cilium.version"}
    assert (result.ranges, str(config.dns_service_ip)) == (["10.233.64.0/18", "10.233.0.0/18"], "10.233.0.3")
    assert (config.kube_proxy.mode, config.kube_proxy_replacement, config.masquerade) == ("ipvs", "off", "iptables")
    assert (config.cilium.hubble.enable, config.cilium.agent.resources.limits.memory) == (False, "500M")
    assert config.coredns.autoscaled


@pytest.mark.parametrize(
    ("variables", "endpoint"),
    [
        ({}, "127.0.0.1:6443"),
        ({"kube_apiserver_port": 443}, "127.0.0.1:443"),
        ({"loadbalancer_apiserver_port": 8443}, "127.0.0.1:8443"),
        (DOMAIN, "127.0.0.1:6443"),
        ({**BALANCER, "kube_apiserver_port": 443, "loadbalancer_apiserver_port": 8443}, "192.0.2.10:443"),
        (
            {**BALANCER, "loadbalancer_apiserver.port": 8383, "loadbalancer_apiserver_localhost": True},
            "192.0.2.10:8383",
        ),
        ({**BALANCER, **DOMAIN}, "lb.example.com:6443"),
        ({**BALANCER, **DOMAIN, "cilium_config_extra_vars.k8sServiceHost": "b.example.com"}, "b.example.com:6443"),
        (
            {
                **BALANCER,
                "loadbalancer_apiserver.port": 8383,
                "cilium_config_extra_vars.k8s-service-host": "a.example.com",
                "cilium_config_extra_vars.k8sServiceHost": "b.example.com",
            },
            "a.example.com:8383",
        ),
        ({**BALANCER, "cilium_config_extra_vars.k8s-service-port": "7443"}, "192.0.2.10:7443"),
        ({"cilium_extra_values.k8sServiceHost": "2001:db8::1"}, "[2001:db8::1]:6443"),
    ],
    ids=str,
)
def test_the_endpoint_follows_kubesprays_priority(kubespray, variables, endpoint):
    assert kubespray(variables).config.endpoint.url == f"https://{endpoint}"


def test_the_control_plane_is_asked_for_since_only_the_inventory_has_it(kubespray):
    assert "apiserver.controlPlane" in kubespray({"loadbalancer_apiserver_localhost": False}).asked


@pytest.mark.parametrize(("written", "carried"), [(True, True), ("yes", True), (False, False)])
def test_strict_arp_is_carried_with_ipvs(kubespray, written, carried):
    result = kubespray({"kube_proxy_strict_arp": written})
    assert result.config.kube_proxy.strict_arp == carried
    assert not result.about("kube_proxy_strict_arp").startswith("unsupported")


def test_replacement_leaves_kube_proxy_out(kubespray):
    result = kubespray({"cilium_kube_proxy_replacement": "strict", "kube_proxy_mode": "ipvs"})
    assert (result.config.kube_proxy_replacement, result.config.kube_proxy.runs) == ("full", False)
    assert "no effect: " in result.report and not result.about("kube_proxy_mode")


@pytest.mark.parametrize("switch", ["ipv6_stack", "enable_dual_stack_networks"])
def test_dual_stack(kubespray, switch):
    result = kubespray({switch: True})
    assert result.ranges[1::2] == ["fd85:ee78:d8a6:8607::1:0/112", "fd85:ee78:d8a6:8607::1000/116"]
    assert result.config.node_mask_size(6) == 120


@pytest.mark.parametrize(
    ("variables", "pods"),
    [({"cilium_pool_cidr": "10.70.0.0/16"}, "10.70.0.0/16"), ({"cilium_ipam_mode": "kubernetes"}, "10.64.0.0/16")],
)
def test_the_pod_range_is_the_one_that_cilium_uses(kubespray, variables, pods):
    result = kubespray({"kube_pods_subnet": "10.64.0.0/16", **variables})
    assert result.ranges[0] == pods
    assert "podCidr" not in result.asked


def test_native_routing_and_pools(kubespray):
    pool = {"name": "blue", "cidrs": ["192.0.2.64/28"], "ranges": [{"start": "192.0.2.9"}]}
    native = {"cilium_tunnel_mode": "disabled", "cilium_native_routing_cidr": "10.233.0.0/16"}
    cilium = kubespray({**native, "cilium_loadbalancer_ip_pools": [pool]}).config.cilium
    assert cilium.routing_mode == "native"
    assert [str(block) for block in cilium.ip_pools["blue"].blocks] == ["192.0.2.64/28", "192.0.2.9-192.0.2.9"]


def test_extra_values_win_over_variables(kubespray):
    result = kubespray({"cilium_mtu": 1450, "cilium_extra_values.MTU": 1400})
    assert result.config.cilium.mtu == 1400
    assert result.about("cilium_mtu").startswith("overridden")


def test_flannel(kubespray):
    result = kubespray({"kube_network_plugin": "flannel", "flannel_vxlan_port": 4789, "cilium_mtu": 1400})
    assert (result.config.networking, result.config.flannel.tunnel_port) == ("flannel", 4789)
    assert "no effect: " in result.report and not result.about("cilium_mtu")


def test_another_cni_is_left_alone(convert):
    assert convert("kubespray", {"kube_pods_subnet": "10.64.0.0/16"}).config.networking == "none"


def test_ciliums_file_alone_asks_for_the_plugin(convert):
    result = convert("kubespray", {"cilium_mtu": 1400})
    assert result.config.cilium.mtu == 1400
    assert "networking" in result.asked


def test_a_zone_with_rewrites_becomes_a_server_block(kubespray):
    zone = {"zones": ["a.example"], "nameservers": ["192.0.2.1"], "rewrite": ["name suffix a.example b.example"]}
    (block,) = kubespray({"coredns_external_zones": [zone]}).config.coredns.extra_server_blocks
    assert "rewrite name suffix a.example b.example\n    forward . 192.0.2.1\n" in block


def test_one_mirror_becomes_the_registry(kubespray):
    assert kubespray({"kube_image_repo": "m.example.com", "quay_image_repo": "m.example.com"}).config.registry
    assert not kubespray({"kube_image_repo": "a.example.com", "quay_image_repo": "b.example.com"}).config.registry


@pytest.mark.parametrize("written", ['"{{ pods | default(1) }}"', "{{ pods }}", '"{{ kube_pods_subnet }}"'])
def test_a_template_is_not_evaluated(convert, written):
    result = convert("kubespray", f"kube_network_plugin: cilium\nkube_pods_subnet: {written}\n")
    assert result.about("kube_pods_subnet").startswith("unresolved expression")
    assert "podCidr" in result.asked


def test_a_later_variable_replaces_an_earlier_one_whole_and_all_comes_first(convert, tmp_path):
    (tmp_path / "all.yml").write_text("loadbalancer_apiserver: {address: 192.0.2.1, port: 8443}")
    result = convert("kubespray", tree(BALANCER), tmp_path / "all.yml")
    assert result.config.endpoint.url == "https://192.0.2.10:6443"


def test_a_slip_in_a_name_is_pointed_out(kubespray):
    assert "did you mean kube_pods_subnet?" in kubespray({"kube_pod_subnet": "10.64.0.0/16"}).about("kube_pod_subnet")


@pytest.mark.parametrize(("plugin", "outcome"), [("calico", "left external"), ("Cilium", "refused")])
def test_a_misspelt_plugin_is_not_taken_for_another_cni(kubespray, plugin, outcome):
    assert kubespray({"kube_network_plugin": plugin}).about("kube_network_plugin").startswith(outcome)


def test_an_endpoint_given_by_hand_replaces_the_inputs(convert):
    result = convert("kubespray", tree(BALANCER), answers=["apiserver.controlPlane=192.0.2.11"])
    assert result.config.endpoint.host == "192.0.2.11"


def test_a_policy_that_allows_dns_to_kube_dns_still_finds_the_pods(convert):
    config = convert("kubespray", FIXTURES / "group_vars").config
    pods = pick(render(config), "Deployment", "coredns")["spec"]["template"]
    assert (config.naming, pods["metadata"]["labels"]["k8s-app"]) == ("upstream", "kube-dns")
