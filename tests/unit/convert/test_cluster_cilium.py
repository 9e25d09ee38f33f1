"""`convert --from cluster`: Cilium keeps its settings, or the report says which it does not."""

import ipaddress
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.changes.adoption import agent_settings
from eyewall.changes.effective import snapshot_of
from eyewall.components.rendering import render
from eyewall.config import cilium_keys, constants, versions
from eyewall.config.cilium_options.config_map import cilium_options
from eyewall.config.cilium_options.table import OPTIONS
from tests.installs.typhoon import POD_CIDR, manifest, pick
from tests.unit.convert.installs import COREFILE, agent, chart, deployment, kubeadm, platform, pod
from tests.unit.convert.stored_cluster import SERVICE_CIDR, cilium_node, node, released, service_range
from tests.unit.support import DUAL_STACK, config, seeded

SECRET = "hunter2hunter2"
RELEASES = [str(series.newest) for series in versions.CILIUM_SERIES.values()]
DEFAULT_POOL = {"cluster-pool-ipv4-cidr": "10.0.0.0/8"}
HOME_LAB = {
    "auto-direct-node-routes": "true",
    "bpf-lb-algorithm": "maglev",
    "bpf-lb-mode": "dsr",
    "bpf-lb-sock-hostns-only": "true",
    "cluster-id": "1",
    "cluster-name": "home",
    "cni-exclusive": "false",
    "devices": "eth+",
    "enable-bandwidth-manager": "true",
    "enable-bgp-control-plane": "true",
    "enable-bpf-masquerade": "true",
    "enable-l2-announcements": "true",
    "enable-wireguard": "true",
    "ipv4-native-routing-cidr": POD_CIDR,
    "k8s-client-burst": "200",
    "k8s-client-qps": "50",
    "kube-proxy-replacement": "true",
    "mtu": "1400",
    "routing-mode": "native",
}
SAMPLES = {
    "bool": ["true", "false", "1"],
    "duration": ["90s", "5m0s"],
    "float64": ["0.25"],
    "stringSlice": ["a b", "a,b", ""],
    "stringToString": ["a=b", '{"a": "b"}'],
    "string": ["", "other", "a: b # c"],
}


def changed(result):
    return set(re.findall(r"^(?:changes|unsupported): ([-a-z0-9]+):", result.report, re.M))


@pytest.mark.parametrize("version", RELEASES)
def test_settings_that_people_use_are_kept_on_every_minor(from_cluster, version):
    result = from_cluster(platform(), chart(HOME_LAB, version))
    assert (result.status, result.asked, str(result.config.cilium.version)) == (0, set(), version)
    assert {key: result.options.get(key) for key in HOME_LAB} == HOME_LAB
    assert HOME_LAB.keys() & result.config.cilium.extra_config.keys() == {"enable-bandwidth-manager"}


@st.composite
def raw_keys(draw):
    version = draw(st.sampled_from(RELEASES))
    known = cilium_keys.keys_of(versions.parse_version(version).series)
    names = st.sampled_from(sorted(known)) | st.sampled_from([each.key for each in OPTIONS if each.key in known])
    keys = {}
    for name in draw(st.lists(names, min_size=1, max_size=6)):
        keys[name] = draw(st.sampled_from(SAMPLES.get([*known[name].types, "string"][0], ["0", "25", "4096"])))
    return version, keys


@seeded(30)
@given(raw_keys())
def test_any_key_keeps_its_effect_or_is_named(from_cluster, case):
    version, keys = case
    objects = chart(keys, version)
    result = from_cluster(platform(), objects)
    live = pick(objects, "ConfigMap", "cilium-config")["data"]
    before, after = (agent_settings.effective(data, result.config.cilium.version) for data in (live, result.options))
    assert {each.key for each in agent_settings.differences(before, after)} == changed(result)


@seeded(20)
@given(st.dictionaries(st.sampled_from([each.key for each in OPTIONS]), st.text(max_size=8), min_size=1, max_size=4))
def test_any_text_in_the_config_map_gives_a_valid_file_and_no_line_of_its_own(from_cluster, keys):
    result = from_cluster(platform(), chart(keys))
    assert result.config is not None
    assert all(re.match(r"([a-z ]+|  - .+): ", line) for line in result.report.splitlines())


@pytest.mark.parametrize("naming", ["typhoon", "upstream"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {**DUAL_STACK, "cilium": {"encryption": "wireguard", "hubble": {"relay": {"enable": True, "replicas": 2}}}},
        {"kubeProxy": {"enable": False}, "cilium": {"version": RELEASES[-1], "extraConfig": {"debug": "true"}}},
        {"networking": "flannel", "coredns": {"replicas": 3, "stubZones": {"corp.example": ["192.168.0.53"]}}},
    ],
    ids=["default", "dual stack", "no kube-proxy", "flannel"],
)
def test_our_own_objects_convert_to_the_same_settings_and_pods(from_cluster, naming, settings):
    original = config(naming=naming, **settings)
    objects = list(render(original))
    ranges = service_range(*map(str, original.service_cidr))
    result = from_cluster([ranges], objects)
    assert (result.status, result.asked, changed(result)) == (0, set(), set()), result.report
    assert not original.uses_cilium or result.options == cilium_options(original)
    again = list(render(result.config))
    for each in (each for each in objects if each["kind"] in ("DaemonSet", "Deployment")):
        assert pick(again, each["kind"], each["metadata"]["name"])["spec"] == each["spec"]


def test_eyewalls_record_gives_the_settings_that_no_object_shows(from_cluster):
    original = config(protect="cni", maxNodes=200, nodeCidrs=["192.168.0.0/24"], distribution="kubeadm")
    record = manifest("ConfigMap", constants.ROLLOUT, data={constants.ROLLOUT_KEY: snapshot_of(original).to_json()})
    objects = [each for each in render(original) if each["metadata"]["name"] != constants.ROLLOUT]
    again = from_cluster([record], objects, service_cidr=None).config
    for name in ("protect", "max_nodes", "node_cidrs", "distribution", "service_cidr"):
        assert getattr(again, name) == getattr(original, name), name


def test_flags_and_variables_of_the_agent_become_keys(from_cluster):
    objects = chart({"bpf-lb-map-max": "1024", "mtu": "1500"})
    agent(objects)["args"] = ["--bpf-lb-map-max", "131072", "--enable-sctp"]
    agent(objects)["env"].append({"name": "CILIUM_MTU", "value": "1400"})
    result = from_cluster(platform(), objects)
    assert [result.options[key] for key in ("bpf-lb-map-max", "enable-sctp", "mtu")] == ["131072", "true", "1400"]


def test_a_default_of_the_agent_is_kept_where_eyewalls_differs(from_cluster):
    result = from_cluster(platform(), chart({"enable-sctp": "false", "tunnel": "vxlan"}))
    assert 'enable-source-ip-verification: "false"  # Cilium\'s own default' in result.text
    assert "enable-sctp" not in result.text
    assert "ignored: tunnel in ConfigMap cilium-config" in result.report


def test_images_sizes_and_placement_are_kept(from_cluster):
    objects = chart()
    image = f"mirror.example.com/own/agent:v1.18.12@sha256:{'0' * 64}"
    agent(objects).update(image=image, resources={"limits": {"memory": "2Gi"}})
    pod(objects, "DaemonSet", "cilium")["imagePullSecrets"] = [{"name": "pull"}]
    pod(objects, "Deployment", "cilium-operator")["nodeSelector"] = {"role": "system"}
    ours = list(render(from_cluster(platform(), objects).config))
    assert (agent(ours)["image"], agent(ours)["resources"]["limits"]) == (image, {"memory": "2Gi"})
    assert pod(ours, "DaemonSet", "cilium")["imagePullSecrets"] == [{"name": "pull"}]
    assert pod(ours, "Deployment", "cilium-operator")["nodeSelector"]["role"] == "system"


def test_an_image_without_a_tag_gets_its_version_from_the_release_or_the_charts_label(from_cluster):
    def untagged(**labels):
        objects = chart()
        agent(objects)["image"] = f"quay.io/cilium/cilium@sha256:{'0' * 64}"
        pick(objects, "DaemonSet", "cilium")["metadata"]["labels"] = labels
        return objects

    assert from_cluster(platform(), untagged()).asked == {"cilium.version"}
    for objects in (released(untagged(), {}, "1.18.12"), untagged(**{"helm.sh/chart": "cilium-1.18.12"})):
        result = from_cluster(platform(), objects)
        assert (str(result.config.cilium.version), result.asked) == ("1.18.12", set())


def test_what_runs_wins_over_the_release_and_the_report_says_so(from_cluster):
    objects = released(chart({"mtu": "1500"}), {"MTU": 1500, "startupProbe": {"periodSeconds": 5}}, "1.18.12")
    pick(objects, "ConfigMap", "cilium-config")["data"]["mtu"] = "1400"
    result = from_cluster(platform(), objects)
    assert result.config.cilium.mtu == 1400
    assert re.search(r"ConfigMap cilium-config was edited after revision 1 .*: mtu\.", result.report)
    assert result.about("the release's value startupProbe.periodSeconds").startswith("dropped")


@pytest.mark.parametrize(
    ("objects", "lost"),
    [
        (lambda: chart({"bpf-root": "/run/bpf"}), "bpf-root"),
        (lambda: released(chart(), {"extraInitContainers": [{"name": "a"}]}, "1.18.12"), "extraInitContainers"),
    ],
    ids=["key", "release"],
)
def test_a_grave_loss_fails_the_command_and_marks_the_file(from_cluster, objects, lost):
    result = from_cluster(platform(), objects())
    assert (result.status, result.text[:12], result.report[:6]) == (1, "# INCOMPLETE", "error:")
    assert lost in result.text.partition("config:")[0]


def elsewhere():
    objects = chart()
    for each in objects:
        each["metadata"]["namespace"] = "cilium"
    return objects


def with_another_selector():
    objects = chart()
    pick(objects, "DaemonSet", "cilium")["spec"]["selector"] = {"matchLabels": {"app": "cilium"}}
    return objects


@pytest.mark.parametrize(
    ("objects", "name"),
    [
        (lambda: chart({"enable-ipsec": "true"}), "IPsec"),
        (lambda: [*chart(), deployment("clustermesh-apiserver")], "Cluster Mesh"),
        (lambda: chart(version="1.15.7"), "Cilium 1.15.7"),
        (lambda: chart()[1:], "ConfigMap cilium-config"),
        (elsewhere, "Cilium in the namespace cilium"),
        (with_another_selector, "the selector of DaemonSet cilium"),
    ],
)
def test_what_cannot_be_taken_over_is_refused_by_name(from_cluster, objects, name):
    result = from_cluster(platform(), objects())
    assert (result.status, result.about(name)[:8]) == (1, "refused:")


def test_no_secret_is_printed(from_cluster):
    url = f"https://user:{SECRET}@db.example.com"
    keys = {"kvstore-opt": f'{{"etcd.key": "{SECRET}"}}', "http-403-msg": f"token={SECRET}", "unknown": SECRET}
    keys |= dict.fromkeys(("k8s-api-server-urls", "k8s-api-server", "devices", "cluster-name"), url)
    objects = released(chart(keys), {"tls": {"ca": {"key": SECRET}}, "podAnnotations": {"a": SECRET}}, "1.18.12")
    agent(objects)["env"].append({"name": "PASSWORD", "value": SECRET})
    agent(objects)["args"] = [f"--password={SECRET}", f"--log-opt=syslog.tag={SECRET}"]
    corefile = f"{COREFILE}corp.example:53 {{\n    route53 corp.example.:Z1 {{\n aws_access_key id {SECRET}\n}}\n}}\n"
    result = from_cluster(platform(), objects, kubeadm(corefile, server=url))
    assert {"kvstore-opt", "http-403-msg"} <= changed(result)
    assert SECRET not in result.text + result.report


def blocks_of(result):
    return [ipaddress.ip_network(text) for text in result.ranges[:-1]]


@seeded(15)
@given(
    st.sets(st.integers(0, 600), min_size=1, max_size=5),
    st.sets(st.tuples(st.integers(0, 255), st.integers(0, 255)), min_size=1, max_size=5),
)
def test_the_default_pool_keeps_every_block_and_no_node_or_service(from_cluster, numbers, places):
    blocks = [ipaddress.ip_network(f"10.{number // 256}.{number % 256}.0/24") for number in numbers]
    hosts = [ipaddress.ip_address(f"10.{second}.{third}.7") for second, third in places if second != 3]
    nodes = [node(f"node{n}", str(host)) for n, host in enumerate(hosts)]
    nodes += (cilium_node(f"node{n}", str(block)) for n, block in enumerate(blocks))
    result = from_cluster([service_range(SERVICE_CIDR)], nodes, chart(DEFAULT_POOL))
    if any(host in block for host in hosts for block in blocks):
        assert (result.status, result.about("Cilium's pool")[:8]) == (1, "refused:")
        return
    pool = blocks_of(result)
    assert (result.status, result.asked) == (0, set())
    assert all(any(block.subnet_of(part) for part in pool) for block in blocks)
    assert not any(host in part for host in hosts for part in pool)
    assert not any(part.overlaps(ipaddress.ip_network(SERVICE_CIDR)) for part in pool)
    assert list(map(str, result.config.allow_changes)) == [f"podCidr={','.join(map(str, pool))}"]


def test_a_pool_that_covers_nothing_else_stays_whole(from_cluster):
    result = from_cluster([service_range("172.20.0.0/16"), node("a", "192.168.0.1")], chart(DEFAULT_POOL))
    assert (result.ranges[0], result.config.allow_changes) == ("10.0.0.0/8", ())


def test_a_pool_is_not_narrowed_blindly(from_cluster):
    result = from_cluster(platform(), chart(DEFAULT_POOL), forbidden=["ciliumnodes"])
    assert (result.status, result.asked) == (1, {"podCidr"})
    assert "--set" in result.about("Cilium's pool")
