"""What holds for every source: nothing is dropped in silence, no secret is copied, and any file gets an answer."""

import copy
import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from eyewall.cli.convert import hcl
from eyewall.cli.convert.helm.options import OPTIONS
from eyewall.cli.convert.kubespray.cilium import CHART_VALUES
from eyewall.cli.convert.values import Expression
from eyewall.config import ConfigError
from tests.unit.convert.support import FIXTURES, tree
from tests.unit.support import ALIAS_BOMB, seeded

SAMPLES = {
    "typhoon": FIXTURES / "cluster.tf",
    "helm": FIXTURES / "values.yaml",
    "kubespray": FIXTURES / "group_vars" / "k8s_cluster" / "k8s-cluster.yml",
}
SECRET = "hunter2hunter2"


def as_hcl(data):
    if isinstance(data, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {as_hcl(member)}" for key, member in data.items()) + " }"
    return "[" + ", ".join(map(as_hcl, data)) + "]" if isinstance(data, list) else json.dumps(data, ensure_ascii=False)


def as_file(source, data):
    return "".join(f"{name} = {as_hcl(member)}\n" for name, member in data.items()) if source == "typhoon" else data


def leaves(data, parents=()):
    for key, member in data.items():
        yield from leaves(member, (*parents, key)) if isinstance(member, dict) else [(*parents, key)]


def with_another_value(data, keys):
    changed = branch = copy.deepcopy(data)
    for key in keys[:-1]:
        branch = branch[key]
    old = branch[keys[-1]]
    branch[keys[-1]] = not old if isinstance(old, bool) else old + 1 if isinstance(old, int) else "other"
    return changed


@pytest.mark.parametrize("source", SAMPLES)
def test_each_value_is_listed_or_shapes_the_file(convert, source):
    text = SAMPLES[source].read_text()
    if source == "typhoon":
        attributes = hcl.parse_hcl(text, "").blocks[1].attributes
        data = {name: "a" if isinstance(member, Expression) else member for name, member in attributes.items()}
    else:
        data = yaml.safe_load(text)
    whole = convert(source, as_file(source, data), flags=["--verbose"])
    unlisted = [keys for keys in leaves(data) if not whole.about(".".join(keys))]
    assert len(unlisted) > 5
    for keys in unlisted:
        assert convert(source, as_file(source, with_another_value(data, keys))).text != whole.text, keys


@pytest.mark.parametrize("source", SAMPLES)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip("\n").encode(),
        lambda text: text.replace("\n", "  \n").encode(),
        lambda text: (
            text.replace(" true\n", ' "true"\n').replace(" 3\n", ' "3"\n').replace(" 25\n", ' "25"\n').encode()
        ),
    ],
    ids=["crlf", "byte-order mark", "utf-16", "no final newline", "trailing blanks", "quotes"],
)
def test_files_as_people_save_them(convert, source, save):
    assert convert(source, save(SAMPLES[source].read_text())).text == convert(source, SAMPLES[source]).text != ""


def test_yaml_is_read_as_helm_and_ansible_read_it(convert):
    result = convert("helm", "x: &on {enabled: yes}\nendpointRoutes: *on\nsctp: {<<: *on}\nl7Proxy: off\nmode: 0644\n")
    keys = ("enable-endpoint-routes", "enable-sctp", "enable-l7-proxy")
    assert [result.options[key] for key in keys] == ["true", "true", "false"]


@pytest.mark.parametrize(
    ("source", "content", "cause"),
    [
        *((source, "#" * (2**20 + 1), "larger than 1 MiB") for source in SAMPLES),
        ("helm", ALIAS_BOMB, "once aliases are expanded"),
        ("kubespray", ALIAS_BOMB, "once aliases are expanded"),
        (
            "helm",
            {"apiVersion": "v2", "kind": "HelmRelease", "metadata": {"name": "cilium"}, "spec": {"values": ALIAS_BOMB}},
            "aliases",
        ),
        ("helm", "MTU: 1\nMTU: 2\n", "duplicate key"),
        ("helm", "{{- if .Values.x }}\nMTU: 1\n{{- end }}\n", "render it first"),
        ("helm", "- MTU\n", "holds no mapping"),
        ("helm", "", "found no values"),
        ("kubespray", "ntp_enabled: true\n", "none of kubespray's network variables"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(convert, source, content, cause):
    result = convert(source, content)
    assert (result.status, result.text) == (1, "")
    assert cause in result.report


def test_a_missing_file_is_a_wrong_call(convert, tmp_path):
    assert convert("helm", tmp_path / "missing.yaml").status == 2


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("helm", f"tls: {{ca: {{key: {SECRET}}}}}\nazure: {{enabled: true, clientSecret: {SECRET}}}"),
        ("helm", f"extraConfig: {{kvstore-opt: 'etcd.password={SECRET}', my-token: {SECRET}}}"),
        ("helm", f"k8sServiceHost: https://admin:{SECRET}@api.example.com"),
        ("helm", f"cluster: {{name: 'ENC[AES256_GCM,data:{SECRET}]'}}\nsops: {{mac: {SECRET}}}"),
        ("helm", f"devices: ['-----BEGIN PRIVATE KEY----- {SECRET}']"),
        ("helm", f"MTU: 1400\n---\napiVersion: v1\nkind: Secret\nstringData: {{values.yaml: 'labels: {SECRET}'}}"),
        ("helm", f"tls: {{key: {SECRET}: broken}}"),
        ("kubespray", f"cluster_name: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  {SECRET}\n"),
        ("kubespray", f"vault_password: {SECRET}\ncluster_name: '{{{{ vault_password }}}}'"),
        ("kubespray", f"$ANSIBLE_VAULT;1.1;AES256\n{SECRET}\n"),
        ("typhoon", f'pod_cidr = "10.64.0.0/16"\napi_token = "{SECRET}"\nssh_authorized_key = "{SECRET}"'),
        ("typhoon", f'module "m" {{ source = "git::https://u:{SECRET}@h/t//aws/f/kubernetes?ref=v1.34.2" }}'),
        ("typhoon", f'variable "dns_zone" {{ sensitive = true }}\ndns_zone = "{SECRET}"\ncluster_name = "a"'),
        ("typhoon", f'token = "{SECRET}" broken'),
    ],
)
def test_no_secret_is_copied_or_shown(convert, source, text):
    result = convert(source, text)
    assert result.report
    assert SECRET not in result.text + result.report


def test_text_from_the_input_cannot_add_a_line(convert):
    result = convert("helm", {"MTU": 1400, "labels": "a\n  eyewall:wait: false", "x\nneeded: y": 1})
    assert (result.config.wait, result.options["labels"]) == (True, "a\n  eyewall:wait: false")
    assert "\nneeded: y" not in result.report


WORDS = """true false native geneve kubernetes dsr wireguard cilium flannel strict disabled auto localhost 7445 10.0.0.1
    10.64.0.0/16 10.64.0.0/30 10.0.0.0/8 0.0.0.0/0 fd00::/64 ::/0 v1.17.3 1.29.0 1.14.0 a.example.com ${X} {{x}} 1e3"""
scalars = st.one_of(
    st.booleans(), st.sampled_from(WORDS.split()), st.none(), st.integers(-1, 70000), st.text(max_size=4), st.just(0.5)
)
anything = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["name", "cidrs", "ranges", "zones", "nameservers", "key", "x"]), inner, max_size=3
        )
    ),
    max_leaves=4,
)
TYPED = """k8sServiceHost k8sServicePort kubeProxyReplacement routingMode tunnel tunnelProtocol ipam.mode ipv4.enabled
    ipv6.enabled ipv4NativeRoutingCIDR ipv6NativeRoutingCIDR ipam.operator.clusterPoolIPv4PodCIDRList
    ipam.operator.clusterPoolIPv4MaskSize ipam.operator.clusterPoolIPv6MaskSize image.tag image.repository
    image.override tolerations imagePullSecrets resources.limits.memory resources.requests.memory nodeSelector.a
    extraConfig.mtu encryption.enabled encryption.type hubble.relay.enabled cgroup.hostRoot enableIPv4Masquerade"""
SPRAYED = """kube_network_plugin kube_version cilium_version kube_pods_subnet kube_service_addresses ipv4_stack
    ipv6_stack kube_network_node_prefix loadbalancer_apiserver loadbalancer_apiserver.address kube_apiserver_port
    loadbalancer_apiserver_localhost upstream_dns_servers coredns_external_zones skydns_server dns_mode cluster_name
    cilium_loadbalancer_ip_pools cilium_extra_values cilium_config_extra_vars kube_proxy_mode quay_image_repo"""
TYPHOON = """networking pod_cidr service_cidr host_cidr network_cidr.ipv4 cluster_name dns_zone k8s_domain_name
    api_servers components components.enable components.coredns components.kube_proxy.enable controller_count
    daemonset_tolerations cluster_dns_service_ip container_images.cilium_agent container_images.kube_proxy"""
PATHS = {
    "helm": st.sampled_from(TYPED.split()) | st.sampled_from(sorted(OPTIONS)),
    "kubespray": st.sampled_from(SPRAYED.split()) | st.sampled_from(sorted(CHART_VALUES)),
    "typhoon": st.sampled_from(TYPHOON.split()),
}
ALWAYS = {"helm": {"MTU": 1400}, "kubespray": {"cilium_mtu": 1400}, "typhoon": {"enable_hubble": True}}


@pytest.mark.parametrize("source", SAMPLES)
@seeded(60)
@given(data=st.data())
def test_any_values_give_a_file_that_validates(convert, source, data):
    flat = data.draw(st.dictionaries(PATHS[source], scalars | anything, max_size=7))
    result = convert(source, as_file(source, tree({**ALWAYS[source], **flat})))
    assert result.config is not None, result.report
    assert result.status == result.text.startswith("# INCOMPLETE") == result.report.startswith("error: ")
    assert result.status or not re.search("^(refused|unsupported): ", result.report, re.MULTILINE)


literals = st.recursive(
    st.none() | st.booleans() | st.integers(0, 10**9) | st.text(st.characters(exclude_characters="$%", codec="utf-8")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab-. ", min_size=1), inner, max_size=3),
    max_leaves=6,
)


@seeded(100)
@given(literals)
def test_an_hcl_literal_is_read_as_written(data):
    assert hcl.parse_hcl(f"a = {as_hcl(data)}", "").attributes == {"a": data}


PIECES = ["a", " = ", "{", "}", "[", "]", "(", ")", '"', "${", "%{", "\n", ",", "1", "-", ".", "<<E\n", "E", "for", "#"]


@seeded(100)
@given(st.integers(0, 700), st.integers(0, 9), st.lists(st.sampled_from(PIECES), max_size=4))
def test_damaged_hcl_is_read_or_refused(start, length, pieces):
    text = SAMPLES["typhoon"].read_text()
    try:
        assert hcl.parse_hcl(text[:start] + "".join(pieces) + text[start + length :], "main.tf").kind == ""
    except ConfigError as refusal:
        assert "main.tf" in str(refusal)
