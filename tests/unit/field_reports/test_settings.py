"""Public reports whose right outcome is a refusal, a warning or a rendered object. Each test links its report."""

import pytest
import yaml

from eyewall.components.plan import plan
from eyewall.config import ConfigError
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.cluster_config import ClusterConfig
from eyewall.config.stack import read_stack
from tests.unit.support import config, containers, errors, objects, pod, pods_in, warnings

NO_KUBE_PROXY = {"kubeProxy": {"enable": False}}


def says(problems, *words):
    return any(all(word in problem for word in words) for problem in problems)


def endpoint_sources(container):
    variables = (each for each in container.get("env", []) if each["name"].startswith("KUBERNETES_SERVICE_"))
    return [each["valueFrom"]["configMapKeyRef"]["name"] for each in variables]


def tolerates(spec, key):
    return any(each.get("key") in (key, None) and each["operator"] == "Exists" for each in spec["tolerations"])


class TestEndpoint:
    def test_one_control_plane_node(self):
        """https://github.com/kubernetes-sigs/kubespray/issues/12623"""
        nodes = {"controlPlane": ["192.0.2.11", "192.0.2.12", "192.0.2.13"]}
        assert says(warnings(apiserver=nodes), "192.0.2.11", "one of 3")
        assert says(warnings(apiserver={**nodes, "host": "192.0.2.12"}), "192.0.2.12", "one of 3")
        assert says(errors(cilium={"extraConfig": {"k8s-service-host": "127.0.0.1"}}), "Set apiserver")

        rendered = objects(apiserver={**nodes, "localProxy": {}})
        assert rendered["ConfigMap/in-cluster"]["data"] == {"apiserver-host": "127.0.0.1", "apiserver-port": "6443"}
        found = containers(pod(rendered["DaemonSet/cilium"])) | containers(pod(rendered["Deployment/cilium-operator"]))
        for name in ("cilium-agent", "clean-cilium-state", "cilium-operator"):
            assert endpoint_sources(found[name]) == ["in-cluster", "in-cluster"]

    def test_no_endpoint_and_no_kube_proxy(self):
        """https://github.com/cilium/cilium/issues/35440"""
        with pytest.raises(ConfigError, match="apiserver: names no endpoint"):
            ClusterConfig.from_stack(read_stack(NO_KUBE_PROXY))

    @pytest.mark.parametrize(
        "apiserver",
        [{"host": "10.3.0.1"}, {"loadBalancer": {"address": "10.3.0.1"}}, {"controlPlane": "https://10.3.0.1:443"}],
    )
    def test_the_cluster_ip_as_the_endpoint(self, apiserver):
        """https://github.com/cilium/cilium/issues/20679"""
        assert says(errors(apiserver=apiserver, **NO_KUBE_PROXY), "apiserver.", "10.3.0.1", "serviceCidr")

    def test_hybrid_mode_through_the_cluster_ip(self):
        """https://github.com/cilium/cilium/issues/27982"""
        settings = {"kubeProxy": {"mode": "ipvs"}, "cilium": {"kubeProxyReplacement": False}}
        assert says(warnings(**settings), "kubeProxy.mode", "ipvs")
        assert endpoint_sources(containers(pod(objects(**settings)["DaemonSet/cilium"]))["cilium-agent"])
        assert says(errors(apiserver={"host": "kubernetes.default.svc"}, **settings), "apiserver.host")

    @pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
    def test_the_right_endpoint_was_localhost(self, host):
        """https://github.com/rancher/rke2/issues/4862"""
        with pytest.raises(ConfigError, match=r"127\.0\.0\.1"):
            ClusterConfig.from_stack(read_stack({}))
        for spec in pods_in(objects(apiserver={"host": host, "port": 9345})).values():
            if any(map(endpoint_sources, containers(spec).values())):
                assert spec["hostNetwork"]

    @pytest.mark.parametrize(
        "apiserver",
        [{"host": "2001:db8::1", "port": 443}, {"host": "[2001:db8::1]:443"}, {"host": "https://[2001:db8::1]"}],
    )
    def test_an_ipv6_literal_with_a_port(self, apiserver):
        """https://github.com/kubernetes/kubernetes/issues/60508"""
        rendered = objects(apiserver=apiserver)
        kubeconfig = yaml.safe_load(rendered["ConfigMap/kubeconfig-in-cluster"]["data"]["kubeconfig"])
        assert rendered["ConfigMap/in-cluster"]["data"] == {"apiserver-host": "2001:db8::1", "apiserver-port": "443"}
        assert kubeconfig["clusters"][0]["cluster"]["server"] == "https://[2001:db8::1]:443"

    def test_brackets_around_ipv4(self):
        """https://github.com/linkerd/linkerd2-proxy-init/pull/589"""
        assert config(apiserver={"host": "192.0.2.1"}).endpoint.url == "https://192.0.2.1:6443"
        assert says(errors(apiserver={"host": "[192.0.2.1]:6443"}), "only IPv6 takes brackets")


class TestRanges:
    @pytest.mark.parametrize(
        ("settings", "named"),
        [
            ({"nodeCidrs": "10.0.0.0/22"}, "10.0.0.0/22"),
            ({"apiserver": {"host": "10.0.0.5"}}, "10.0.0.5"),
            ({"coredns": {"upstreams": "10.0.0.2"}}, "10.0.0.2"),
            ({"coredns": {"stubZones": {"corp.example": "10.0.0.3"}}}, "10.0.0.3"),
        ],
    )
    def test_the_pod_pool_covers_the_node_network(self, settings, named):
        """https://github.com/cilium/cilium/issues/42383"""
        assert says(errors(podCidr="10.0.0.0/8", serviceCidr="172.20.0.0/16", **settings), "podCidr", named)

    @pytest.mark.parametrize(("pods", "services"), [("10.100.0.0/16", "10.100.0.0/16"), ("10.0.0.0/8", "10.96.0.0/12")])
    def test_the_pod_pool_on_top_of_the_service_range(self, pods, services):
        """https://github.com/cilium/cilium/issues/32296"""
        assert says(errors(podCidr=pods, serviceCidr=services), "podCidr", pods, "serviceCidr", services)

    @pytest.mark.parametrize("setting", ["podCidr", "serviceCidr", "nodeCidrs"])
    @pytest.mark.parametrize(
        ("written", "meant"), [("10.20.0.0/8", "10.0.0.0/8"), ("192.168.5.0/16", "192.168.0.0/16")]
    )
    def test_host_bits(self, setting, written, meant):
        """https://github.com/cilium/cilium/issues/13955 and https://github.com/platform9/cctl/issues/177"""
        assert says(errors(**{setting: written}), setting, f"really means {meant}")

    def test_a_pool_too_small_for_the_nodes(self):
        """https://github.com/canonical/k8s-snap/issues/1762"""
        assert says(errors(podCidr="10.20.0.0/21", maxNodes=20), "for 8 nodes", "maxNodes is 20")
        assert config(podCidr=["10.20.0.0/21", "10.21.0.0/20"], maxNodes=20).node_capacity == 24

    def test_flannel_and_kube_proxy_share_one_range(self):
        """https://github.com/flannel-io/flannel/issues/1983"""
        rendered = objects(networking="flannel", podCidr="10.224.0.0/16")
        network = yaml.safe_load(rendered["ConfigMap/flannel-config"]["data"]["net-conf.json"])["Network"]
        assert network == "10.224.0.0/16"
        assert f"--cluster-cidr={network}" in pod(rendered["DaemonSet/kube-proxy"])["containers"][0]["command"]


class TestKubeProxyWithCilium:
    def test_replacement_keeps_the_node_health_port(self):
        """https://github.com/cilium/cilium/issues/27502"""
        assert cilium_options(config(**NO_KUBE_PROXY))["kube-proxy-replacement-healthz-bind-address"] == ":10256"

    @pytest.mark.parametrize("mode", ["hybrid", "full"])
    @pytest.mark.parametrize("kube_proxy", [{"enable": True}, {"external": True}])
    def test_only_one_binds_the_health_ports(self, mode, kube_proxy):
        """https://github.com/cilium/cilium/issues/11168"""
        settings = {"cilium": {"kubeProxyReplacement": mode}, "kubeProxy": kube_proxy}
        options = cilium_options(config(**settings))
        assert options["enable-health-check-nodeport"] == "false"
        assert "kube-proxy-replacement-healthz-bind-address" not in options
        assert says(warnings(**settings), "while kube-proxy runs") == (mode == "full")


class TestTunnel:
    @pytest.mark.parametrize(
        ("settings", "port"),
        [
            ({"cilium": {"tunnelPort": 4789}}, 4789),
            ({"cilium": {"tunnelProtocol": "geneve"}}, 6081),
            ({"networking": "flannel", "flannel": {"tunnelPort": 4789}}, 4789),
        ],
    )
    def test_a_hypervisor_that_drops_8472(self, settings, port):
        """https://github.com/flannel-io/flannel/issues/2388"""
        rendered = objects(**settings)
        data = str(rendered.get("ConfigMap/cilium") or rendered["ConfigMap/flannel-config"])
        assert str(port) in data
        assert "8472" not in data
        assert [each.port for each in plan(config(**settings)).firewall_ports if each.protocol == "UDP"] == [port]

    def test_the_mtu_of_the_wrong_interface(self):
        """https://github.com/cilium/cilium/issues/14339"""
        options = cilium_options(config(cilium={"mtu": 1400, "devices": "vlan4000"}))
        assert (options["mtu"], options["devices"]) == ("1400", "vlan4000")


class TestCoreDns:
    @pytest.mark.parametrize("resolver", ["127.0.0.53", "127.0.0.1:5353", "10.3.0.10", "0.0.0.0"])
    def test_a_forwarding_loop(self, resolver):
        """https://github.com/coredns/coredns/issues/2087"""
        assert says(errors(coredns={"upstreams": resolver}), "loop")
        assert says(errors(coredns={"stubZones": {"corp.example": resolver}}), "loop")

    def test_loop_detection_stays_and_no_upstream_is_possible(self):
        """https://github.com/coredns/coredns/issues/5764"""
        assert "loop" in objects()["ConfigMap/coredns"]["data"]["Corefile"].split()
        assert "forward" not in objects(coredns={"upstreams": []})["ConfigMap/coredns"]["data"]["Corefile"]

    def test_lameduck_with_live_reload(self):
        """https://github.com/coredns/coredns/issues/5471"""
        before, after = objects(), objects(coredns={"upstreams": "192.0.2.53"})
        words, deployment = before["ConfigMap/coredns"]["data"]["Corefile"].split(), before["Deployment/coredns"]
        lameduck = int(words[words.index("lameduck") + 1].removesuffix("s"))
        assert 0 < lameduck < pod(deployment).get("terminationGracePeriodSeconds", 30)
        assert "reload" not in words
        assert deployment["spec"]["template"] != after["Deployment/coredns"]["spec"]["template"]
        assert says(errors(coredns={"extraServerBlocks": "corp.example {\n reload\n}"}), "reload")

    def test_every_replica_on_one_node(self):
        """https://github.com/kubernetes/kubeadm/issues/1657"""
        rendered = objects()
        spec = pod(rendered["Deployment/coredns"])
        assert "kubernetes.io/hostname" in [each["topologyKey"] for each in spec["topologySpreadConstraints"]]
        assert "required" not in str(spec.get("affinity", {}).get("podAntiAffinity")), "one node must still do"
        assert rendered["PodDisruptionBudget/coredns"]["spec"]["maxUnavailable"] == 1

    def test_only_outside_names_fail_on_talos(self):
        """https://github.com/siderolabs/talos/issues/10002"""
        talos = {"distribution": "talos", **NO_KUBE_PROXY}
        assert cilium_options(config(**talos))["enable-host-legacy-routing"] == "true"
        assert says(warnings(**talos, cilium={"legacyHostRouting": False}), "outside names fail")


class TestHosts:
    @pytest.mark.parametrize("workload", ["Deployment/cilium-operator", "DaemonSet/cilium", "DaemonSet/kube-proxy"])
    def test_a_bootstrap_taint(self, workload):
        """https://github.com/mysticaltech/terraform-hcloud-kube-hetzner/issues/1879"""
        spec = pod(objects(daemonsetTolerations=["example.com/own"])[workload])
        taints = """node.cloudprovider.kubernetes.io/uninitialized node.kubernetes.io/not-ready example.com/own
            node.cilium.io/agent-not-ready node-role.kubernetes.io/control-plane node-role.kubernetes.io/master"""
        assert [key for key in taints.split() if not tolerates(spec, key)] == []

    def test_talos_rejects_the_default_privileges(self):
        """https://github.com/siderolabs/talos/issues/11352"""
        rendered = objects(distribution="talos", apiserver={})
        agent = pod(rendered["DaemonSet/cilium"])
        assert "SYS_MODULE" not in str(agent)
        assert "mount-cgroup" not in containers(agent)
        assert rendered["ConfigMap/cilium"]["data"]["cgroup-root"] == "/sys/fs/cgroup"
        assert rendered["ConfigMap/in-cluster"]["data"] == {"apiserver-host": "127.0.0.1", "apiserver-port": "7445"}
        assert says(errors(distribution="talos", cilium={"loadKernelModules": True}), "cilium.loadKernelModules")

    def test_exclusive_mode_disables_multus(self):
        """https://github.com/k8snetworkplumbingwg/multus-cni/issues/972"""
        assert cilium_options(config(cilium={"cniExclusive": False}))["cni-exclusive"] == "false"


class TestVersions:
    def test_a_removed_setting(self):
        """https://github.com/cilium/cilium/pull/34213"""
        assert says(errors(cilium={"extraConfig": {"tunnel": "disabled"}}), "removed", "cilium.routingMode")
        assert says(errors(cilium={"tunnel": "disabled"}), "cilium.tunnel", "is not a setting")
        gone = {"version": "1.18.17", "extraConfig": {"enable-k8s-terminating-endpoint": True}}
        assert says(errors(cilium=gone), "1.18 would ignore it")

    def test_host_ports_lost_in_an_upgrade(self):
        """https://github.com/poseidon/typhoon/pull/1371"""
        assert cilium_options(config(cilium={"version": "1.18.17"}))["enable-host-port"] == "true"
        assert says(warnings(cilium={"version": "1.19.11"}), "HostPort")

    @pytest.mark.parametrize(("version", "warned"), [("1.19.0", True), ("1.19.2", True), ("1.19.3", False)])
    def test_a_release_that_keeps_removed_backends(self, version, warned):
        """https://github.com/cilium/cilium/issues/48050"""
        assert says(warnings(cilium={"version": version}), "removed backends") == warned
