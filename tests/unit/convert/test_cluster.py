"""`convert --from cluster`: what it finds out about the cluster itself, its add-ons and its CNI."""

import json

import pytest
import yaml

from tests.installs import others, typhoon
from tests.installs.typhoon import POD_CIDR, manifest, pick
from tests.unit.convert.installs import (
    COREFILE,
    HOST,
    chart,
    deployment,
    kubeadm,
    platform,
    pod,
    static_pod,
    typhoon_with,
)
from tests.unit.convert.stored_cluster import SERVICE_CIDR, cluster_wide, node, service_range

INSTALLS = {
    "chart on kubeadm": (lambda: chart() + kubeadm(), "cilium", "kubeadm", "upstream"),
    "kubeadm with another CNI": (lambda: kubeadm() + others.upstream_flannel(), "none", "kubeadm", "upstream"),
    "Typhoon's Cilium": (lambda: typhoon_with(typhoon.cilium()), "cilium", "typhoon", "typhoon"),
    "Typhoon's flannel": (
        lambda: typhoon_with(typhoon.flannel() + typhoon.kube_proxy()),
        "flannel",
        "typhoon",
        "typhoon",
    ),
}


def k3s_server(*arguments):
    return node("server", "192.168.0.9", annotations={"k3s.io/node-args": json.dumps(["server", *arguments])})


@pytest.mark.parametrize("name", INSTALLS)
def test_a_usual_install_leaves_no_question_and_is_only_read(from_cluster, name):
    objects, *expected = INSTALLS[name]
    result = from_cluster(platform(), objects(), version="v1.33.4")
    config = result.config
    assert [config.networking, config.distribution, config.naming] == expected
    assert (result.status, result.cluster.other_than_reads) == (0, [])
    assert "SET THIS" not in result.text
    assert "kubernetes:context: prod" in result.text
    assert (result.ranges, str(config.kubernetes_version)) == ([POD_CIDR, SERVICE_CIDR], "1.33.4")
    assert config.apiserver.host.host == HOST
    assert config.declares("coredns")
    assert config.declares("kubeProxy") == (name != "Typhoon's Cilium")


def test_the_order_of_the_objects_does_not_matter(from_cluster):
    objects = platform() + chart() + kubeadm()
    assert from_cluster(objects).text == from_cluster(objects[::-1]).text


@pytest.mark.parametrize(
    "source",
    [
        service_range("10.77.0.0/16"),
        static_pod("kube-apiserver", "--service-cluster-ip-range", "10.77.0.0/16"),
        manifest(
            "ConfigMap", "kubeadm-config", data={"ClusterConfiguration": "networking: {serviceSubnet: 10.77.0.0/16}"}
        ),
        k3s_server("--service-cidr=10.77.0.0/16"),
    ],
    ids=lambda source: source["kind"],
)
def test_each_source_of_the_service_range(from_cluster, source):
    result = from_cluster(chart(), [source])
    assert (result.ranges[1], result.asked, result.cluster.other_than_reads) == ("10.77.0.0/16", set(), [])


def test_a_dry_run_finds_the_service_range_where_no_object_names_it(from_cluster):
    result = from_cluster(chart(), version="v1.31.2", service_cidr="172.20.0.0/16")
    assert (result.ranges[1], result.asked) == ("172.20.0.0/16", set())
    assert [query for _, query in result.cluster.other_than_reads] == [{"dryRun": "All"}] * 2


def test_a_range_that_may_not_be_read_is_asked_for(from_cluster):
    result = from_cluster(platform(), chart(), forbidden=["servicecidrs", "nodes", "secrets"])
    assert (result.status, result.asked, result.cluster.other_than_reads) == (0, {"serviceCidr"}, [])
    assert "may not read" in result.report
    assert "nodes, ServiceCIDRs" in result.report


def test_credentials_that_cannot_see_the_workloads_get_a_refusal(from_cluster):
    result = from_cluster(chart(), forbidden=["daemonsets"])
    assert (result.status, result.text) == (1, "")
    assert "daemonsets is forbidden" in result.report


def test_dual_stack_pods_beside_single_stack_services_leave_no_question(from_cluster):
    result = from_cluster(platform(), chart({"enable-ipv6": "true", "cluster-pool-ipv6-cidr": "fd00:20::/104"}))
    assert (result.ranges, result.asked) == ([POD_CIDR, "fd00:20::/104", SERVICE_CIDR], set())


def test_the_api_servers_family_comes_first(from_cluster):
    keys = {"enable-ipv6": "true", "cluster-pool-ipv6-cidr": "fd00:20::/104"}
    result = from_cluster([service_range("fd00:3::/112", SERVICE_CIDR)], chart(keys))
    assert result.ranges == ["fd00:20::/104", POD_CIDR, "fd00:3::/112", SERVICE_CIDR]


def test_kubernetes_ipam_takes_the_controller_managers_range_and_mask(from_cluster):
    manager = static_pod("kube-controller-manager", "--cluster-cidr=10.64.0.0/12", "--node-cidr-mask-size=25")
    result = from_cluster([service_range(SERVICE_CIDR), manager], chart({"ipam": "kubernetes"}))
    assert (result.ranges[0], result.config.node_mask_size(4), result.asked) == ("10.64.0.0/12", 25, set())


def test_a_pod_range_that_nothing_names_is_asked_for_with_a_stand_in_around_the_nodes(from_cluster):
    result = from_cluster(platform(), chart({"ipam": "kubernetes"}))
    assert (result.ranges[0], result.asked) == ("10.20.0.0/16", {"podCidr"})


def test_calicos_pools_are_the_pod_range(from_cluster):
    pool = cluster_wide("crd.projectcalico.org/v1", "IPPool", "default", spec={"cidr": "172.16.0.0/16"})
    assert from_cluster(platform(), kubeadm(), [pool]).ranges[0] == "172.16.0.0/16"


def test_k3s_keeps_its_add_ons_and_gives_its_defaults(from_cluster):
    dns = [each for each in kubeadm() if each["metadata"]["name"] in ("coredns", "kube-dns")]
    pick(dns, "Service", "kube-dns")["spec"]["clusterIP"] = "10.43.0.10"
    objects = chart({"ipam": "kubernetes"}, host=None) + dns
    result = from_cluster([k3s_server()], objects, version="v1.32.5+k3s1", service_cidr=None)
    config = result.config
    assert (config.distribution, result.ranges, result.asked) == ("k3s", ["10.42.0.0/16", "10.43.0.0/16"], set())
    assert (config.coredns.external, config.kube_proxy.external) == (True, True)
    assert config.apiserver.local_proxy.port == 6444
    assert result.about("coredns") == "left external: coredns: k3s keeps writing it"


def test_talos_is_known_by_its_nodes(from_cluster):
    talos = node("node", "192.168.0.1", system="Talos (v1.11.2)")
    assert from_cluster([talos, service_range(SERVICE_CIDR)], chart()).config.distribution == "talos"


@pytest.mark.parametrize(
    ("objects", "host"),
    [
        (lambda: chart(host="agents.example.com") + kubeadm(), "agents.example.com"),
        (lambda: chart(host=None) + kubeadm(server="https://proxy.example.com:6443"), "proxy.example.com"),
        # No node reaches that address before Services work.
        (lambda: chart(host="10.3.0.1") + kubeadm(), HOST),
    ],
)
def test_the_endpoint_is_the_one_that_nodes_use(from_cluster, objects, host):
    result = from_cluster(platform(), objects())
    assert (result.config.apiserver.host.host, result.asked) == (host, set())


def test_the_kubeconfigs_own_server_is_only_a_guess(from_cluster):
    result = from_cluster(platform(), chart(host=None))
    assert (result.config.apiserver.host.host, result.asked) == ("outside.example.com", {"apiserver.host"})


def test_the_corefile_and_the_proxys_file_are_carried(from_cluster):
    corefile = COREFILE.replace("cluster.local", "k8s.example").replace("/etc/resolv.conf", "192.168.0.53")
    config = from_cluster(platform(), kubeadm(corefile, mode="ipvs", ipvs={"strictARP": True})).config
    assert (config.cluster_domain_suffix, list(map(str, config.coredns.upstreams))) == ("k8s.example", ["192.168.0.53"])
    assert (config.kube_proxy.mode, config.kube_proxy.strict_arp) == ("ipvs", True)


def test_an_add_on_that_would_lose_something_stays_external_by_name(from_cluster):
    result = from_cluster(platform(), kubeadm(COREFILE.replace("errors", "autopath @kubernetes")))
    assert (result.status, result.config.coredns.external, result.config.declares("kubeProxy")) == (0, True, True)
    assert "the plugin autopath" in result.about("coredns")


@pytest.mark.parametrize(
    ("group", "kind", "name"), [("coredns", "Deployment", "coredns"), ("kubeProxy", "DaemonSet", "kube-proxy")]
)
def test_an_add_on_with_a_sidecar_stays_external(from_cluster, group, kind, name):
    objects = kubeadm()
    pod(objects, kind, name)["containers"].append({"name": "exporter", "image": "exporter"})
    result = from_cluster(platform(), objects)
    assert not result.config.declares(group)
    assert "exporter" in result.about(group)


@pytest.mark.parametrize(("group", "other"), [("coredns", "kubeProxy"), ("kubeProxy", "coredns")])
def test_set_leaves_an_add_on_alone(from_cluster, group, other):
    result = from_cluster(platform(), kubeadm(), answers=[f"{group}.external=true"])
    assert (result.status, result.config.declares(group), result.config.declares(other)) == (0, False, True)


def test_an_add_on_of_a_provider_stays_external(from_cluster):
    config = from_cluster(platform(), kubeadm(), version="v1.33.1-eks-1552ad0").config
    assert (config.coredns.external, config.kube_proxy.external) == (True, True)


def test_a_kube_proxy_that_no_node_runs_is_not_taken_for_a_running_one(from_cluster):
    objects = chart({"kube-proxy-replacement": "true"}) + kubeadm()
    assert from_cluster(platform(), objects).config.declares("kubeProxy")
    pod(objects, "DaemonSet", "kube-proxy")["nodeSelector"] = {"non-existing": "true"}
    assert not from_cluster(platform(), objects).config.kube_proxy.runs


def test_an_autoscaler_keeps_the_replicas(from_cluster):
    scaler = deployment("dns-autoscaler", "/cluster-proportional-autoscaler", "--target=Deployment/coredns")
    assert from_cluster(platform(), kubeadm(), [scaler]).config.coredns.autoscaled


def test_the_charts_cilium_beside_typhoons_add_ons_has_a_naming_for_each(from_cluster):
    result = from_cluster(platform(), typhoon_with(chart() + typhoon.kube_proxy()))
    names = result.config.names
    assert (names.cilium.config_map, names.coredns.service) == ("cilium-config", "coredns")
    assert names.kube_proxy.selector == {"tier": "node", "k8s-app": "kube-proxy"}


def test_flannels_backend_is_carried_or_refused(from_cluster):
    def converted(**backend):
        return from_cluster(platform(), typhoon_with(typhoon.flannel(**backend) + typhoon.kube_proxy()))

    assert yaml.safe_load(converted(Port=4789).text)["config"]["eyewall:flannel"] == {"tunnelPort": 4789}
    refused = converted(Type="host-gw")
    assert (refused.status, refused.about("flannel's backend")[:7]) == (1, "refused")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cluster"], "no cluster is chosen"),
        (["cluster", "values.yaml", "--context=prod"], "reads no FILE"),
        (["cluster", "--module=a", "--context=prod"], "--module"),
        (["helm"], "needs a FILE"),
        (["helm", "values.yaml", "--kubeconfig=file"], "takes no --kubeconfig"),
    ],
)
def test_a_wrong_call(convert, arguments, cause):
    result = convert(arguments[0], flags=arguments[1:])
    assert (result.status, result.text) == (2, "")
    assert cause in result.report
