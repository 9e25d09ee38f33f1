"""`--from typhoon`."""

import json

import pytest

from tests.unit.convert.support import FIXTURES

METAL = "bare-metal/flatcar-linux/kubernetes"


def module(body="", ref="v1.34.2", path=METAL, name="m"):
    return f'module "{name}" {{\n  source = "git::https://github.com/poseidon/typhoon//{path}?ref={ref}"\n{body}\n}}\n'


def test_a_cluster_module(convert):
    result = convert("typhoon", FIXTURES / "cluster.tf", flags=["--context", "harbour"])
    config = result.config
    assert (result.status, result.asked) == (0, set())
    assert "\n  kubernetes:context: harbour\n" in result.text
    assert (config.endpoint.url, config.apiserver.config_maps) == ("https://harbour.k8s.example.com:6443", "existing")
    assert result.ranges == ["10.64.0.0/14", "10.5.0.0/16"]
    assert [str(network) for network in config.node_cidrs] == ["10.8.0.0/16"]
    assert (str(config.kubernetes_version), str(config.cilium.version)) == ("1.34.2", "1.18.4")
    assert config.daemonset_tolerations == ("example.com/gpu",)
    assert (config.coredns.declared, config.coredns.replicas) == (True, 3)
    assert (config.kube_proxy.runs, config.kube_proxy_replacement) == (False, "full")
    assert result.options["cluster-name"] == "default"
    assert "never installs kube-proxy beside Cilium" in result.about("module.harbour.components.kube_proxy.enable")
    assert result.about("module.harbour.worker_count").startswith("not a network setting")
    assert result.about("resource.local_file.kubeconfig")


@pytest.mark.parametrize(
    ("ref", "pods", "cilium", "mode"),
    [
        ("v1.30.4", "10.2.0.0/16", "1.16.1", "hybrid"),
        ("v1.31.4", "10.2.0.0/16", "1.16.5", "full"),
        ("v1.32.0", "10.20.0.0/14", "1.16.5", "full"),
        ("v1.36.1", "10.20.0.0/14", "1.18.9", "full"),
    ],
)
def test_the_defaults_are_those_of_the_release(convert, ref, pods, cilium, mode):
    result = convert("typhoon", module(ref=ref))
    config = result.config
    assert (result.ranges[0], str(config.cilium.version), config.kube_proxy_replacement) == (pods, cilium, mode)
    assert config.kube_proxy.runs == (mode == "hybrid")
    assert not result.asked


def test_what_a_commit_does_not_tell_is_asked_for(convert):
    assert convert("typhoon", module(ref="ae82c57")).asked == {"kubernetesVersion", "cilium.version", "podCidr"}


def test_a_cilium_that_is_too_old_asks_for_an_upgrade(convert):
    result = convert("typhoon", module(ref="v1.28.2"))
    assert result.config.cilium.version.series == "1.16"
    assert str(result.config.kubernetes_version) == "1.28.2"
    assert "upgrade from 1.14.1 first" in result.report


@pytest.mark.parametrize(
    ("components", "runs"),
    [
        ("null", ("flannel", True, True)),
        ("{}", ("flannel", True, True)),
        ("{ enable = null, coredns = null, kube_proxy = { enable = null } }", ("flannel", True, True)),
        ("{ coredns = { enable = false }, kube_proxy = null }", ("flannel", False, True)),
        ("{ kube_proxy = { enable = false }, cilium = { enable = false } }", ("flannel", True, False)),
        ('{ flannel = { enable = "false" } }', ("none", True, True)),
        ("{ enable = false, coredns = { enable = true } }", ("none", False, False)),
    ],
)
def test_components(convert, components, runs):
    config = convert("typhoon", module(f'networking = "flannel"\ncomponents = {components}')).config
    assert (config.networking, config.coredns.runs, config.kube_proxy.runs) == runs


@pytest.mark.parametrize(
    ("body", "path", "advice"),
    [
        ("components {\n enable = false\n}", "components", "components = { ... }"),
        ("components = { coredns = false }", "components.coredns", "{ enable = false }"),
        ("components = { enabled = false }", "components.enabled", "did you mean enable?"),
        ("components = { kubeProxy = { enable = false } }", "components.kubeProxy.enable", "did you mean kube_proxy?"),
    ],
)
def test_components_in_another_shape_are_not_taken_for_the_default(convert, body, path, advice):
    assert advice in convert("typhoon", module(body)).about(f"module.m.{path}")


def test_addons_run_what_the_cluster_leaves_out(convert):
    cluster = module("components = { enable = false }")
    cilium = module("enable_hubble = false", "v1.32.1", "addons/cilium")
    coredns = module('replicas = 4\ncluster_dns_service_ip = "10.3.0.53"', path="addons/coredns")
    config = convert("typhoon", cluster, cilium, coredns).config
    assert (config.networking, str(config.cilium.version), config.cilium.hubble.enable) == ("cilium", "1.16.6", False)
    assert (config.coredns.declared, config.coredns.replicas, str(config.dns_service_ip)) == (True, 4, "10.3.0.53")


def test_a_missing_service_range_holds_the_dns_address(convert):
    result = convert("typhoon", module('cluster_dns_service_ip = "172.29.0.10"', path="addons/coredns"))
    assert (result.ranges[1], result.config.networking) == ("172.29.0.0/16", "none")
    assert "serviceCidr" in result.asked


def test_calico_is_left_alone(convert):
    result = convert("typhoon", module('networking = "calico"\nnetwork_mtu = 8981', ref="v1.31.2"))
    assert (result.config.networking, result.config.kube_proxy.mode) == ("none", "ipvs")
    assert result.about("module.m.networking").startswith("left external")
    assert "Calico only" in result.about("module.m.network_mtu")


@pytest.mark.parametrize("as_json", [False, True])
def test_variables_alone(convert, as_json):
    variables = {"k8s_domain_name": "api.example.com", "pod_cidr": "10.64.0.0/16", "pod_cidrs": "10.9.0.0/16"}
    text = json.dumps(variables) if as_json else "".join(f'{name} = "{data}"\n' for name, data in variables.items())
    result = convert("typhoon", text)
    assert (result.config.endpoint.host, result.ranges[0]) == ("api.example.com", "10.64.0.0/16")
    assert "did you mean pod_cidr?" in result.about("pod_cidrs")


def test_a_plain_reference_takes_the_variables_value_before_its_default(convert):
    variables = 'variable "pods" { default = "10.9.0.0/16" }\nvariable "services" { default = "10.7.0.0/16" }'
    body = module('pod_cidr = var.pods\nservice_cidr = "${var.services}"')
    assert convert("typhoon", 'pods = "10.64.0.0/16"', body, variables).ranges == ["10.64.0.0/16", "10.7.0.0/16"]


@pytest.mark.parametrize(
    "expression",
    [
        "var.missing",
        'cidrsubnet("10.64.0.0/12", 4, 0)',
        '"10.${60 + 4}.0.0/16"',
        'true ? "10.64.0.0/16" : "10.65.0.0/16"',
        '["10.64.0.0/16"][0]',
        "local.loop",
    ],
)
def test_an_expression_is_listed_and_its_setting_asked_for(convert, expression):
    result = convert("typhoon", module(f"pod_cidr = {expression}") + "locals { loop = local.loop }")
    assert result.about("module.m.pod_cidr").startswith("unresolved expression")
    assert "podCidr" in result.asked
    assert "10.64" not in result.text


def test_several_clusters_need_a_choice(convert):
    text = module('pod_cidr = "10.64.0.0/16"', name="east") + module('pod_cidr = "10.65.0.0/16"', name="west")
    refused = convert("typhoon", text)
    assert (refused.status, refused.text) == (1, "")
    assert "east, west" in refused.report
    assert convert("typhoon", text, flags=["--module", "west"]).ranges[0] == "10.65.0.0/16"


def test_a_worker_pool_is_no_second_cluster(convert):
    result = convert("typhoon", module() + module(path=f"{METAL}/worker", name="pool"))
    assert result.status == 0
    assert result.about("module.pool")


def test_azures_networks(convert):
    body = 'network_cidr = { ipv4 = ["10.8.0.0/20"], ipv6 = ["fd9a:d2f:b7dc::/48"] }'
    config = convert("typhoon", module(body, path="azure/flatcar-linux/kubernetes")).config
    assert [str(network) for network in config.node_cidrs] == ["10.8.0.0/20", "fd9a:d2f:b7dc::/48"]


def test_the_bootstrap_module(convert):
    result = convert(
        "typhoon",
        """module "bootstrap" {
          source = "git::https://github.com/poseidon/terraform-render-bootstrap.git?ref=e958673"
          api_servers = ["api.example.com"]
          external_apiserver_port = 443
          container_images = { cilium_agent = "mirror.example.com/cilium:v1.17.18" }
        }""",
    )
    assert (result.config.endpoint.url, result.ranges[1]) == ("https://api.example.com:443", "10.3.0.0/24")
    assert result.config.image("cilium_agent") == f"mirror.example.com/cilium:v{result.config.cilium.version}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (module('pod_cidr = "10.64.0.0/16"\npod_cidr = "10.65.0.0/16"'), "line 4 sets pod_cidr a second time"),
        (module("pod_cidr = = 1"), "line 3, column 12 is not valid HCL"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ('resource "a" "b" {}', "found no Typhoon module"),
        (module("x = [" + "var.big, " * 2000 + "]") + f'big = "{"a" * 100_000}"', "referred to so often"),
    ],
    ids=["duplicate", "syntax", "depth", "no module", "reference bomb"],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(convert, text, cause):
    result = convert("typhoon", text)
    assert (result.status, result.text) == (1, "")
    assert cause in result.report
