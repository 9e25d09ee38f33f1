"""The detector's settings: what is refused, and what reaches its objects."""

import json

import pytest

from eyewall import testing
from eyewall.components import DnsDetector
from eyewall.components.monitors.alerts.build import custom_objects
from eyewall.components.monitors.dns_detector import workload
from eyewall.components.rendering import render
from eyewall.config import ClusterConfig, ConfigError
from eyewall.monitors.dns.settings import Settings, load


def config(dns=None, prometheus=None, **settings):
    monitors = {"dns": dns, "prometheus": prometheus}
    return ClusterConfig(**{"apiserver": {"host": "api.example.com"}, "monitors": monitors, **settings})


def objects_of(cluster, **secrets):
    recorded = testing.record(lambda: DnsDetector("dns", cluster, **secrets)).resources
    return {found.inputs["kind"]: found.inputs for found in recorded if found.is_object}


def about_monitors(problems):
    return [problem.setting for problem in problems if problem.setting.startswith(("monitors.dns", "monitors.prom"))]


@pytest.mark.parametrize(
    ("settings", "setting"),
    [
        ({"dns": {"periodSeconds": 30}}, "dns.staleThresholdSeconds"),
        ({"dns": {"timeoutSeconds": 10}}, "dns.staleThresholdSeconds"),
        ({"dns": {"conditionType": "Ready"}}, "dns.conditionType"),
        ({"dns": {"conditionType": 'A") || true || ("'}}, "dns.conditionType"),
        ({"dns": {"outsideName": "db.shop.svc.cluster.local"}}, "dns.outsideName"),
        ({"dns": {"outsideName": "192.0.2.1"}}, "dns.outsideName"),
        ({"dns": {"outsideName": "example.org"}, "coredns": {"upstreams": []}}, "dns.outsideName"),
        ({"dns": {"fallbackResolvers": "127.0.0.53"}}, "dns.fallbackResolvers"),
        ({"dns": {"fallbackResolvers": ["10.3.0.10"]}}, "dns.fallbackResolvers"),
        ({"dns": {"resources": {"limits": {"memory": "32Mi"}}}}, "dns.resources.limits.memory"),
        ({"dns": {"karmada": {"enable": True, "clusterName": "../x"}}}, "dns.karmada.clusterName"),
        ({"prometheus": {"enable": True, "alertLabels": {"a.io/team": "x"}}}, "prometheus.alertLabels"),
        ({"prometheus": {"enable": True, "alertLabels": {"node": "x"}}}, "prometheus.alertLabels"),
    ],
)
def test_what_would_not_work_is_refused(settings, setting):
    with pytest.raises(ConfigError) as refusal:
        config(**settings)
    assert about_monitors(refusal.value.problems) == [f"monitors.{setting}"]


@pytest.mark.parametrize(
    ("settings", "warned"),
    [
        ({}, []),
        ({"dns": {"outsideName": "a.corp"}, "coredns": {"upstreams": [], "stubZones": {"corp": "192.0.2.53"}}}, []),
        ({"dns": {"conditionType": "ServiceNameResolutionReady"}}, []),
        ({"dns": {"conditionType": "ServiceNameResolutionReady", "karmada": {"enable": True}}}, ["dns.conditionType"]),
        ({"dns": {"karmada": {"context": "karmada"}}}, ["dns.karmada.enable"]),
        ({"dns": {"enable": False, "karmada": {"enable": True}}}, ["dns.karmada.enable"]),
        ({"dns": {"tolerations": [{"key": "gpu"}]}}, ["dns.tolerations"]),
        ({"coredns": {"enable": False}}, ["dns.enable"]),
        ({"kubernetesVersion": "1.29.0", "networking": "flannel"}, ["dns.enable"]),
        ({"prometheus": {"labels": {"release": "x"}}}, ["prometheus.enable"]),
        ({"prometheus": {"enable": True}, "dns": {"enable": False}, "networking": "none"}, ["prometheus.enable"]),
    ],
)
def test_what_has_no_effect_or_a_cost_is_warned_about(settings, warned):
    assert about_monitors(config(**settings).warnings) == [f"monitors.{setting}" for setting in warned]


def program_settings(**settings):
    return Settings(**json.loads(json.dumps(workload.settings(config(**settings)))))


def test_the_defaults_are_karmadas():
    found = program_settings()
    thresholds = (found.success_threshold_seconds, found.failure_threshold_seconds, found.stale_threshold_seconds)
    assert (found.period_seconds, thresholds) == (5, (30, 30, 60))
    assert (found.condition_type, found.karmada_cluster) == ("ServiceDomainNameResolutionReady", None)


@pytest.mark.parametrize(
    ("settings", "field", "value"),
    [
        ({}, "service_names", ["coredns"]),
        ({"coredns": {"external": True}}, "service_names", ["coredns", "kube-dns"]),
        ({"coredns": {"serviceName": "kube-dns"}}, "service_names", ["kube-dns"]),
        ({"distribution": "kubeadm"}, "service_names", ["kube-dns"]),
        ({"networking": "none", "podCidr": "fd00:20::/56", "serviceCidr": "fd00:3::/112"}, "record_type", "AAAA"),
        ({"coredns": {"upstreams": "192.0.2.53:5353"}}, "fallback_resolvers", [["192.0.2.53", 5353]]),
        ({"coredns": {"upstreams": "192.0.2.53"}, "dns": {"fallbackResolvers": []}}, "fallback_resolvers", []),
        (
            {"apiserver": {"localProxy": {"port": 7445}, "controlPlane": "192.0.2.11"}},
            "control_plane",
            [["192.0.2.11", 6443]],
        ),
        ({"dns": {"nodeSelector": {"pool": "a"}}}, "node_selector", "kubernetes.io/os=linux,pool=a"),
        ({"clusterName": "east", "dns": {"karmada": {"enable": True}}}, "karmada_cluster", "east"),
    ],
)
def test_the_program_follows_the_clusters_settings(settings, field, value):
    assert getattr(program_settings(**settings), field) == value


def test_the_pod_runs_everywhere_on_the_pod_network_without_privileges():
    pod = objects_of(config())["DaemonSet"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert pod["tolerations"] == [{"operator": "Exists"}]
    assert not {"hostNetwork", "dnsPolicy"} & set(pod)
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    environment = {variable["name"]: variable.get("value", "1") for variable in container["env"]}
    assert "KUBERNETES_SERVICE_HOST" not in environment
    assert load(environment)[1].port == 8081


def test_karmada_needs_its_secret():
    with pytest.raises(ConfigError, match="karmadaKubeconfig is not set"):
        objects_of(config({"karmada": {"enable": True}}))


def test_the_policy_is_left_out_where_kubernetes_has_none():
    assert "ValidatingAdmissionPolicy" not in objects_of(config(kubernetesVersion="1.29.0", networking="flannel"))


@pytest.mark.parametrize(
    ("settings", "scraped", "groups"),
    [
        (
            {},
            ["service-name-resolution-detector", "cilium-service-map-monitor"],
            ["eyewall-dns", "eyewall-paths", "eyewall-service-map"],
        ),
        ({"networking": "flannel"}, ["service-name-resolution-detector"], ["eyewall-dns", "eyewall-paths"]),
        ({"dns": {"enable": False}}, ["cilium-service-map-monitor"], ["eyewall-service-map"]),
    ],
)
def test_only_monitors_that_run_are_scraped_and_alerted_on(settings, scraped, groups):
    *monitors, rules = custom_objects(config(prometheus={"enable": True, "labels": {"release": "x"}}, **settings))
    assert [monitor.metadata.name for monitor in monitors] == scraped
    assert [group["name"] for group in rules.spec["groups"]] == groups
    assert rules.metadata.labels == {"release": "x"}


def test_each_pod_monitor_finds_one_workload_and_its_port():
    assert not any(found["kind"] == "PodMonitor" for found in render(config()))
    manifests = render(config(prometheus={"enable": True}))
    templates = [found["spec"]["template"] for found in manifests if found["kind"] in ("DaemonSet", "Deployment")]
    monitors = [found["spec"] for found in manifests if found["kind"] == "PodMonitor"]
    assert len(monitors) == 2
    for monitor in monitors:
        wanted = monitor["selector"]["matchLabels"].items()
        (pod,) = (template["spec"] for template in templates if wanted <= template["metadata"]["labels"].items())
        assert monitor["podMetricsEndpoints"][0]["port"] in [port["name"] for port in pod["containers"][0]["ports"]]
