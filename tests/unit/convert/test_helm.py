"""`--from helm`."""

import pytest
import yaml

from eyewall.cli.convert.helm.options import OPTIONS
from eyewall.components.rendering import render
from eyewall.config import cilium_keys, versions
from tests.unit.convert.support import FIXTURES, VERSION, tree

POOL = "ipam.operator.clusterPoolIPv4PodCIDRList"
VALUES = tree({"k8sServiceHost": "api.example.com", "MTU": 1400, POOL: ["10.64.0.0/14"]})


@pytest.fixture
def helm(convert):
    return lambda *flat, answers=(VERSION,): convert("helm", *map(tree, flat), answers=answers)


def application(**source):
    source = {"chart": "cilium", "targetRevision": "1.17.18", **source}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "spec": {"source": source}}


def test_a_talos_cluster(convert):
    result = convert("helm", FIXTURES / "values.yaml")
    config, cilium = result.config, result.config.cilium
    assert (result.status, result.asked) == (0, {"kubernetesVersion", "podCidr", "serviceCidr"})
    assert (config.distribution, config.endpoint.url) == ("talos", "https://localhost:7445")
    assert result.ranges == ["10.64.0.0/14", "10.96.0.0/12"]
    assert (config.kube_proxy.runs, config.coredns.external) == (False, True)
    assert (cilium.load_kernel_modules, cilium.mount_cgroup, cilium.hubble.relay.enable) == (False, False, True)
    assert (cilium.agent.resources.requests.memory, cilium.operator_replicas) == ("300Mi", 1)
    assert cilium.operator.node_selector == {"example.com/role": "system"}
    assert not cilium.l2_announcements.policy
    expected = {
        "cluster-name": "harbour",
        "cluster-id": "3",
        "routing-mode": "native",
        "ipam": "kubernetes",
        "mtu": "9000",
        "devices": "enp+",
        "enable-bpf-masquerade": "true",
        "enable-bandwidth-manager": "true",
        "bpf-lb-mode": "dsr",
        "bpf-lb-algorithm": "maglev",
        "enable-l2-announcements": "true",
        "k8s-client-burst": "50",
        "hubble-metrics": "dns:query;ignoreAAAA drop",
    }
    assert {key: result.options.get(key) for key in expected} == expected
    assert not result.about("gatewayAPI.enableAlpn")


@pytest.mark.parametrize("series", versions.CILIUM_SERIES.values(), ids=versions.CILIUM_SERIES)
def test_the_charts_defaults_are_written_where_ours_differ(helm, series):
    result = helm({"ipv6.enabled": True}, answers=[f"cilium.version={series.newest}"])
    expected = {
        "cluster-pool-ipv4-cidr": "10.0.0.0/8",
        "cluster-pool-ipv6-cidr": "fd00::/104",
        "cluster-pool-ipv6-mask-size": "120",
        "kube-proxy-replacement": "false",
        "bpf-lb-sock": "false",
        "bpf-lb-external-clusterip": "false",
        "enable-bpf-masquerade": "false",
        "enable-ipv6-masquerade": "true",
        "enable-bpf-clock-probe": "false",
        "enable-l2-neigh-discovery": str(series.newest < (1, 18)).lower(),
        "dnsproxy-enable-transparent-mode": "true",
        "set-cilium-node-taints": "true",
        "hubble-metrics": None,
    }
    assert {key: result.options.get(key) for key in expected} == expected
    config = result.config
    assert (config.cilium.operator_replicas, config.rollout.max_unavailable, config.cilium.privileged) == (2, 2, False)
    assert config.kube_proxy.external


def test_the_charts_defaults_win_over_the_talos_preset(helm):
    cilium = helm({"k8sServiceHost": "127.0.0.1", "k8sServicePort": "7445"}).config.cilium
    assert (cilium.ipam, cilium.legacy_host_routing, cilium.mount_cgroup) == ("cluster-pool", False, True)
    assert cilium.sysctl_fix


@pytest.mark.parametrize("enabled", [True, False])
def test_the_sysctl_fix_is_carried(helm, enabled):
    result = helm({"sysctlfix.enabled": enabled})
    assert result.config.cilium.sysctl_fix == enabled
    assert not result.about("sysctlfix.enabled").startswith("unsupported")


@pytest.mark.parametrize(
    "wrapped",
    [
        {"cilium": {"enabled": True, **VALUES}, "other": {"MTU": 1}},
        {"apiVersion": "v2", "kind": "HelmRelease", "metadata": {"name": "cilium"}, "spec": {"values": VALUES}},
        application(helm={"valuesObject": VALUES, "values": "MTU: 1200"}),
        application(helm={"values": yaml.safe_dump(VALUES)}),
        application(
            helm={
                "values": "MTU: 1200",
                "parameters": [
                    {"name": "MTU", "value": "1400"},
                    {"name": "k8sServiceHost", "value": "api.example.com"},
                    {"name": POOL, "value": "{10.64.0.0/14}"},
                ],
            }
        ),
        {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "spec": {"sources": [{"ref": "values"}, {"chart": "cilium", "helm": {"valuesObject": VALUES}}]},
        },
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": "cilium-values"},
            "data": {"values.yaml": yaml.safe_dump(VALUES)},
        },
    ],
    ids=["parent", "flux", "argo object", "argo text", "argo parameters", "argo sources", "config map"],
)
def test_wrapped_values_give_the_same_file(convert, wrapped):
    assert convert("helm", wrapped, answers=[VERSION]).text == convert("helm", VALUES, answers=[VERSION]).text


def test_a_release_with_a_pool(convert):
    result = convert("helm", FIXTURES / "release.yaml")
    pool = result.config.cilium.ip_pools["public"]
    assert str(result.config.cilium.version) == "1.19.11"
    assert [str(block) for block in pool.blocks] == ["192.0.2.65-192.0.2.78", "192.0.2.100-192.0.2.110"]
    assert pool.service_selector == {"tier": "public"}


def test_a_pool_that_selects_by_expression_is_not_widened(convert):
    text = (FIXTURES / "release.yaml").read_text().replace("matchLabels", "matchExpressions")
    result = convert("helm", text)
    assert not result.config.cilium.ip_pools
    assert "keep applying it" in result.about("CiliumLoadBalancerIPPool/public.spec.blocks")


@pytest.mark.parametrize(
    ("beside", "version", "asked"),
    [
        (application(), "1.17.18", False),
        (application(targetRevision="1.19.*"), "1.19.11", True),
        (application(targetRevision="1.14.5"), "1.16.19", True),
        (application(helm={"valuesObject": {"image": {"tag": "v1.17.3"}}}), "1.17.3", False),
        ({"apiVersion": "v2", "dependencies": [{"name": "cilium", "version": "1.20.5"}]}, "1.20.5", False),
        (
            {"apiVersion": "v1", "kind": "OCIRepository", "spec": {"url": "oci://r/cilium", "ref": {"tag": "1.16.9"}}},
            "1.16.9",
            False,
        ),
    ],
)
def test_the_version_comes_from_whatever_names_it(convert, beside, version, asked):
    result = convert("helm", VALUES, beside)
    assert (str(result.config.cilium.version), "cilium.version" in result.asked) == (version, asked)


def test_values_that_are_kept_elsewhere_are_named(convert):
    result = convert("helm", application(helm={"valueFiles": ["$values/cilium.yaml"]}))
    assert (result.status, "pass the file" in result.about("spec.source.helm.valueFiles[0]")) == (1, True)


def test_files_merge_as_in_helm(helm):
    first = {"MTU": 1400, "devices": ["eth0", "eth1"], "operator.replicas": 3, "cluster.name": "a", "cluster.id": 4}
    result = helm(first, {"devices": ["bond0"], "operator": None, "cluster.name": "b", "hubble": {}})
    cilium = result.config.cilium
    assert (cilium.mtu, cilium.devices, cilium.operator_replicas, cilium.cluster_id) == (1400, ("bond0",), 2, 4)
    assert result.config.cluster_name == "b"
    assert all(result.about(path).startswith("overridden") for path in ("devices", "operator.replicas", "cluster.name"))


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("cgroup.automount.enabled", "did you mean cgroup.autoMount.enabled?"),
        ("operator.rolloutPods", "did you mean operator.rollOutPods?"),
        ("endpointROutes.enabled", "did you mean endpointRoutes.enabled?"),
        ("ipam.operator.clusterPoolIPv4MaskSizes", "did you mean ipam.operator.clusterPoolIPv4MaskSize?"),
        ("mtu", "did you mean MTU?"),
        ("datapathMode", "did you mean bpf.datapathMode?"),
        ("gatewayApi.enabled", "did you mean gatewayAPI.enabled?"),
        ("l2announcements", "did you mean l2announcements.enabled?"),
        ("containerRuntime.integration", "removed before 1.16"),
        ("banana", "ignores it too"),
    ],
)
def test_what_the_chart_ignores_comes_with_the_likely_spelling(helm, path, advice):
    line = helm({"ipam.mode": "kubernetes", path: True}).about(path)
    assert line.startswith("ignored")
    assert line.endswith(advice)


def test_a_key_with_dots_is_not_a_path(convert):
    result = convert("helm", {"operator.replicas": 5})
    assert result.config.cilium.operator_replicas == 2
    assert "nested keys" in result.about("operator.replicas")


def test_a_value_of_another_minor_is_ignored(helm):
    values = {"policyDenyResponse": "icmp"}
    assert helm(values).about("policyDenyResponse").startswith("ignored")
    assert helm(values, answers=["cilium.version=1.19.11"]).options["policy-deny-response"] == "icmp"


def test_every_option_is_a_key_of_some_cilium():
    known = {key for series in versions.CILIUM_SERIES for key in cilium_keys.keys_of(series)}
    assert {key for key, _ in OPTIONS.values()} <= known


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"kubeProxyReplacement": "strict"}, {"kube-proxy-replacement": "true"}),
        ({"kubeProxyReplacement": "false", "nodePort.enabled": True}, {"enable-node-port": "true"}),
        ({"tunnel": "geneve"}, {"routing-mode": "tunnel", "tunnel-port": "6081"}),
        ({"tunnel": "disabled", "enableIPv4Masquerade": False}, {"routing-mode": "native"}),
        ({"enableIPv4Masquerade": False, "bpf.masquerade": True}, {"enable-ipv4-masquerade": "false"}),
        ({"encryption.enabled": True, "encryption.type": "wireguard"}, {"enable-wireguard": "true"}),
        ({"encryption.type": "wireguard"}, {"enable-wireguard": None}),
        ({"bandwidthManager.bbr": True}, {"enable-bbr": None}),
        ({"cni.chainingMode": "portmap"}, {"enable-host-legacy-routing": "true"}),
        ({"MTU": 1400, "extraConfig.mtu": "1300"}, {"mtu": "1300"}),
        ({"extraConfig.enable-ipv6": "true"}, {"cluster-pool-ipv6-cidr": "fd00::/104"}),
        ({"extraConfig.tofqdns-min-ttl": 60}, {"tofqdns-min-ttl": "60"}),
        ({"bpf.mapDynamicSizeRatio": 0.005}, {"bpf-map-dynamic-size-ratio": "0.005"}),
        ({"nodePort.addresses": ["192.0.2.0/24", "10.0.0.0/8"]}, {"nodeport-addresses": "192.0.2.0/24,10.0.0.0/8"}),
        ({POOL: "10.64.0.0/16 10.70.0.0/16"}, {"cluster-pool-ipv4-cidr": "10.64.0.0/16 10.70.0.0/16"}),
        ({"ipv4.enabled": False, "ipv6.enabled": True}, {"enable-ipv4": "false", "enable-ipv6": "true"}),
        ({"k8s.apiServerURLs": "https://192.0.2.1:6443"}, {"k8s-api-server-urls": "https://192.0.2.1:6443"}),
    ],
    ids=str,
)
def test_the_agent_is_told_what_the_chart_would_tell_it(helm, values, expected):
    result = helm(values)
    assert ({key: result.options.get(key) for key in expected}, result.status) == (expected, 0)


def test_images_from_a_mirror(helm):
    digest = "sha256:" + "a" * 64
    values = {"image.repository": "m.example.com/cilium", "image.digest": digest, "imagePullSecrets": [{"name": "m"}]}
    config = helm({**values, "operator.image.repository": "m.example.com/operator"}).config
    assert config.image("cilium_agent") == f"m.example.com/cilium:v1.18.17@{digest}"
    assert config.image("cilium_operator") == "m.example.com/operator-generic:v1.18.17"
    assert config.image_pull_secrets == ("m",)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"k8sServiceHost": "auto"},
        {"k8sServiceHost": "${API_HOST}"},
        {"k8sServiceHost": "{{ .Values.host }}"},
        {"k8sServiceHostRef.name": "endpoint"},
    ],
    ids=str,
)
def test_an_endpoint_that_cannot_be_known_is_asked_for(helm, values):
    result = helm({"MTU": 1400, **values})
    assert "apiserver.host" in result.asked
    assert "host: apiserver.invalid  # SET THIS" in result.text
    assert all(map(result.about, values))


def test_a_default_in_the_place_of_an_expression_is_asked_for(helm):
    assert "cilium.kubeProxyReplacement" in helm({"kubeProxyReplacement": "${REPLACE}"}).asked


@pytest.mark.parametrize(
    ("values", "ranges"),
    [
        ({"MTU": 1400}, ["10.0.0.0/8", "172.20.0.0/16"]),
        ({POOL: "10.96.0.0/16", "k8sServiceHost": "172.20.0.1"}, ["10.96.0.0/16", "100.96.0.0/16"]),
        ({"ipam.mode": "kubernetes", "k8sServiceHost": "10.244.0.1"}, ["172.24.0.0/14", "10.96.0.0/12"]),
        ({"ipam.mode": "kubernetes", POOL: "10.64.0.0/16"}, ["10.64.0.0/16", "10.96.0.0/12"]),
        ({"ipam.mode": "kubernetes", "ipv4NativeRoutingCIDR": "100.0.0.0/8"}, ["100.64.0.0/14", "10.96.0.0/12"]),
        ({"k8sServiceHost": "10.0.0.5"}, ["10.244.0.0/16", "10.96.0.0/12"]),
    ],
    ids=str,
)
def test_a_range_that_the_input_lacks_fits_the_rest(helm, values, ranges):
    result = helm(values)
    assert (result.ranges, result.status) == (ranges, 0)
    assert "serviceCidr" in result.asked
    assert f"serviceCidr: {ranges[1]}  # SET THIS" in result.text


def test_answers_take_the_place_of_questions_and_win_over_the_input(helm):
    answers = [VERSION, "service_cidr=10.5.0.0/16", "kubernetesVersion=1.33.4", "apiserver.host=[2001:db8::1]:8443"]
    result = helm({"k8sServiceHost": "old.example.com", POOL: "10.64.0.0/14"}, answers=answers)
    assert (result.asked, result.config.endpoint.url) == (set(), "https://[2001:db8::1]:8443")
    assert "--set wins" in result.about("k8sServiceHost")


def test_a_wrong_answer_is_refused(helm):
    result = helm({"MTU": 1400}, answers=["cilium.mut=1400"])
    assert (result.status, result.text) == (1, "")
    assert "Did you mean cilium.mtu?" in result.report


@pytest.mark.parametrize(
    ("path", "values", "cause"),
    [
        ("MTU", {"MTU": "big"}, "not a whole number"),
        ("l2announcements.enabled", {"l2announcements.enabled": True}, "only with full"),
        ("ipam.mode", {"ipam.mode": "eni"}, "cluster-pool or kubernetes"),
        ("encryption.enabled", {"encryption.enabled": True}, "in the clear"),
        ("hubble.enabled", {"hubble.enabled": "maybe"}, "true or false"),
        (POOL, {POOL: "10.20.0.0/8"}, "host bits"),
    ],
)
def test_a_value_that_would_not_work_is_left_out_and_fails_the_command(helm, path, values, cause):
    result = helm(values)
    assert result.status == 1
    assert result.config is not None
    assert result.about(path).startswith("refused")
    assert cause in result.about(path)
    assert path in result.report.splitlines()[-1]


def test_a_file_for_another_chart_is_refused(convert):
    result = convert("helm", application(chart="traefik"))
    assert (result.status, result.text) == (1, "")
    assert "found no values of Cilium's chart" in result.report


def test_the_charts_names_and_additions_are_kept(helm):
    config = helm({"MTU": 1400}).config
    ours = {f"{each['kind']}/{each['metadata']['name']}" for each in render(config)}
    assert config.naming == "upstream"
    assert {"ConfigMap/cilium-config", "DaemonSet/cilium-envoy", "Namespace/cilium-secrets"} <= ours
    assert config.reads_node_configs


def test_another_naming_changes_no_setting_that_the_chart_chose(helm):
    upstream, typhoon = (helm({"MTU": 1400}, answers=(VERSION, f"naming={name}")) for name in ("upstream", "typhoon"))
    keys = ("external-envoy-proxy", "enable-policy-secrets-sync", "enable-bpf-clock-probe", "set-cilium-node-taints")
    assert typhoon.config.naming == "typhoon"
    assert [typhoon.options[key] for key in keys] == [upstream.options[key] for key in keys]


@pytest.mark.parametrize("values", [{"envoy.enabled": False}, {"l7Proxy": False}, {"upgradeCompatibility": "1.15"}])
def test_envoy_stays_inside_the_agent_where_the_chart_leaves_it_there(helm, values):
    assert helm(values).options["external-envoy-proxy"] == "false"


def test_a_secrets_namespace_of_ones_own_is_refused(helm):
    result = helm({"tls.secretsNamespace.name": "own"})
    assert (result.status, result.about("tls.secretsNamespace.name")[:8]) == (1, "refused:")
