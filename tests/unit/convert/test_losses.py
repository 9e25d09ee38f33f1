"""What a conversion loses decides its exit status, the mark in its file and the start of its report."""

import pytest

from eyewall.cli.convert.helm import defaults, loss_classes, spelling, switches
from eyewall.cli.convert.helm.options import OPTIONS
from eyewall.config import versions
from tests.unit.convert.support import VERSION, tree

MESH = {"clustermesh.useAPIServer": True, "clustermesh.apiserver.replicas": 3}


@pytest.fixture
def helm(convert):
    def run(flat, answers=(), flags=()):
        return convert("helm", tree({"MTU": 1400, **flat}), answers=[VERSION, *answers], flags=flags)

    return run


def assert_incomplete(result, path):
    mark, head = result.text.partition("config:")[0], result.report.splitlines()[:2]
    assert (result.status, result.config is not None) == (1, True)
    assert mark.startswith("# INCOMPLETE") and path in mark
    assert head[0].startswith("error: the stack file is incomplete") and path in head[1]


def assert_complete(result):
    assert (result.status, result.text[:7], "error:" in result.report) == (0, "config:", False), result.report


@pytest.mark.parametrize(
    "values",
    [
        MESH,
        {"eni.enabled": True},
        {"authentication.mutual.spire.enabled": True},
        {"extraInitContainers": [{"name": "routes"}]},
        {"nodeinit.startup.preScript": "ip route flush table 9", "nodeinit.enabled": True},
        {"scheduling.mode": "kube-scheduler"},
        {"cni.customConf": True},
        {"upgradeCompatibility": "1.10"},
        {"devices": "${DEVICES}"},
        {"policyEnforcementMode": "ENC[AES256_GCM,data:abc]"},
        {"encryption": "{{ .Values.encryption }}"},
    ],
    ids=lambda values: next(iter(values)),
)
def test_a_grave_loss_fails_the_command_and_marks_the_file(helm, values):
    assert_incomplete(helm(values), next(iter(values)))


@pytest.mark.parametrize(
    ("values", "outcome"),
    [
        ({"startupProbe.periodSeconds": 5}, "dropped"),
        ({"resourceQuotas.enabled": True}, "dropped"),
        ({"nodeinit.enabled": True}, "nothing to set"),
        ({"upgradeCompatibility": "1.14"}, "nothing to set"),
        ({"startupProbe.periodSeconds": "${PERIOD}"}, "unresolved expression"),
        ({"k8sServiceHost": "${HOST}"}, "unresolved expression"),
        ({"k8sServicePort": "${PORT}"}, "unresolved expression"),
        ({"ipv4NativeRoutingCIDR": "${PODS}"}, "unresolved expression"),
        ({"ipam.operator.clusterPoolIPv4PodCIDRList": ["${PODS}"]}, "unresolved expression"),
    ],
    ids=str,
)
def test_a_loss_that_is_harmless_or_asked_for_is_only_listed(helm, values, outcome):
    result = helm(values)
    assert_complete(result)
    assert result.about(next(iter(values))).startswith(outcome)


def test_one_familys_unread_range_is_asked_for_beside_the_others(helm):
    ranges = {"ipv4NativeRoutingCIDR": "10.0.0.0/8", "ipv6NativeRoutingCIDR": "${PODS}"}
    result = helm({"routingMode": "native", "ipv6.enabled": True, **ranges})
    assert_complete(result)
    assert "cilium.nativeRoutingCidr" in result.asked
    assert list(map(str, result.config.cilium.native_routing_cidr)) == ["10.0.0.0/8", "fd00::/104"]


def test_an_answer_makes_good_a_value_that_cannot_be_read(helm):
    result = helm({"devices": "${DEVICES}"}, answers=["cilium.devices=[eth0]"])
    assert_complete(result)
    assert "--set wins" in result.about("devices")


def test_the_start_of_the_report_stays_short(helm):
    features = "eni azure gke alibabacloud etcd preflight bgp standaloneDnsProxy authentication.mutual.spire"
    many = {f"{name}.enabled": True for name in features.split()}
    lines = helm({**many, **MESH, "agent": False, "extraContainers": [{}], "bpf.root": "/b"}).report.splitlines()
    assert [line.startswith("  - ") for line in lines[1:8]] == [True] * 6 + [False]


def test_a_name_from_the_input_stays_inside_the_mark(helm):
    result = helm({"eni.enabled": True, "eni.eniTags.a\nconfig: {}\u2028b": "c"})
    assert_incomplete(result, "eni.enabled")
    assert all(line.startswith("# ") for line in result.text.partition("\nconfig:\n")[0].splitlines())


def test_values_without_effect_are_one_count(helm):
    idle = {"bpf.root": "/sys/fs/bpf", "eni.awsReleaseExcessIPs": True, "clustermesh.apiserver.replicas": 3}
    result = helm(idle)
    assert_complete(result)
    assert "no effect: 3 values" in result.report
    assert not any(map(result.about, idle))
    assert "while eni.enabled is false" in helm(idle, flags=["--verbose"]).about("eni.awsReleaseExcessIPs")


def test_a_section_whose_switch_cannot_be_read_is_not_taken_for_off(helm):
    assert helm({"eni.enabled": "${ENI}", "eni.awsReleaseExcessIPs": True}).about("eni.awsReleaseExcessIPs")


def test_an_unknown_value_of_a_newer_chart_is_grave(convert):
    result = convert("helm", {"MTU": 1400, "image": {"tag": "v1.99.0"}, "newFeature": True})
    assert_incomplete(result, "newFeature")


def test_a_value_that_an_older_chart_read_is_not_called_ignored(convert):
    values = {"MTU": 1400, "hostServices": {"enabled": True}}
    assert_incomplete(convert("helm", values, {"image": {"tag": "v1.11.5"}}), "hostServices.enabled")
    assert_complete(convert("helm", values))


def test_without_a_version_the_stand_in_is_a_minor_that_reads_the_values(convert):
    result = convert("helm", {"policyDenyResponse": "icmp"})
    assert (result.options["policy-deny-response"], "cilium.version" in result.asked) == ("icmp", True)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"logOptions.format": "json", "logOptions.level": "warn"}, {"log-opt": '{"format":"json","level":"warn"}'}),
        (
            {"hubble.export.static.enabled": True, "hubble.export.static.fieldMask": ["time", "verdict"]},
            {"hubble-export-file-path": "/var/run/cilium/hubble/events.log", "hubble-export-fieldmask": "time verdict"},
        ),
        ({"hubble.redact.enabled": True}, {"hubble-redact-kafka-apikey": "true"}),
        ({"operator.pprof.enabled": True}, {"operator-pprof": "true"}),
        ({"prometheus.controllerGroupMetrics": ["all"]}, {"controller-group-metrics": "all"}),
    ],
    ids=lambda values: next(iter(values)),
)
def test_logs_and_profiles_are_carried_as_raw_keys(helm, values, expected):
    result = helm(values)
    assert {key: result.options.get(key) for key in expected} == expected
    assert not any(map(result.about, values))


def test_a_check_that_the_chart_cannot_turn_off_stays_on(helm):
    result = helm({"svcSourceRangeCheck": False})
    assert result.options.get("enable-svc-source-range-check", "true") == "true"
    assert result.about("svcSourceRangeCheck").startswith("ignored")


def test_a_metric_that_cilium_skips_does_not_take_the_others_with_it(helm):
    result = helm({"hubble.metrics.enabled": ["drop", "source_namespace"]})
    assert_complete(result)
    assert (result.config.cilium.hubble.metrics, "source_namespace" in result.report) == (("drop",), True)


def test_every_path_of_the_charts_is_classed():
    paths = (keys for keys in defaults.every_path() if ".".join(keys) not in OPTIONS and not spelling.removed(keys))
    assert sorted(".".join(keys) for keys in paths if loss_classes.of(keys) is None) == []


def test_the_table_has_every_supported_minor():
    assert [release.series for release in defaults.releases()] == list(versions.CILIUM_SERIES)


@pytest.mark.parametrize("release", defaults.releases(), ids=str)
def test_each_switch_has_the_charts_default(release):
    stated = {name: defaults.of(release).get((*name.split("."), "enabled")) for name in switches.SWITCHES}
    assert [name for name, default in stated.items() if default not in (None, switches.SWITCHES[name])] == []


KUBESPRAY = {"kube_network_plugin": "cilium", "kube_version": "1.33.4", "cilium_version": "1.18.2"}


def test_kubesprays_stock_values_are_one_count(convert):
    stock = {
        "calico_pool_blocksize": 26,
        "metallb_enabled": False,
        "metallb_namespace": "metallb-system",
        "coredns_k8s_external_zone": "k8s_external.local",
        "kube_proxy_scheduler": "rr",
        "skydns_server": "{{ kube_service_addresses | ipaddr('net') | ipaddr(3) | ipaddr('address') }}",
        "dns_domain": "{{ cluster_name }}",
    }
    result = convert("kubespray", KUBESPRAY | stock)
    assert_complete(result)
    assert "no effect: 7 values" in result.report
    assert result.text == convert("kubespray", KUBESPRAY).text


@pytest.mark.parametrize(
    "variables",
    [{"kube_proxy_scheduler": "lc"}, {"cilium_new_feature": True}, {"skydns_server": "{{ own | ipaddr(10) }}"}],
    ids=str,
)
def test_a_grave_loss_from_kubespray(convert, variables):
    assert_incomplete(convert("kubespray", KUBESPRAY | variables), next(iter(variables)))


def test_a_vault_that_may_hold_any_variable_is_a_grave_loss(convert):
    assert_incomplete(convert("kubespray", KUBESPRAY, "$ANSIBLE_VAULT;1.1;AES256\n00\n"), "the whole file")


def test_a_grave_loss_from_typhoon(convert):
    result = convert("typhoon", 'pod_cidr = "10.64.0.0/16"\ndaemonset_tolerations = concat(a, b)\n')
    assert_incomplete(result, "daemonset_tolerations")
    assert_complete(convert("typhoon", 'pod_cidr = cidrsubnet(a, 1, 1)\ncluster_name = "a"\ndns_zone = lower(b)\n'))
