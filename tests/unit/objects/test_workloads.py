"""What restarts what, per-workload settings, and the objects of CoreDNS, kube-proxy and flannel."""

import json

import pytest
import yaml

from tests.unit.support import DUAL_STACK, IPV6_ONLY, containers, objects, pod, pods_in

CORE = {
    "DaemonSet/cilium",
    "Deployment/cilium-operator",
    "Deployment/coredns",
    "DaemonSet/kube-proxy",
    "DaemonSet/flannel",
}
CILIUM = {"DaemonSet/cilium", "Deployment/cilium-operator"}


@pytest.mark.parametrize(
    ("base", "change", "restarted"),
    [
        ({}, {"cilium": {"extraConfig": {"debug": "true"}}}, CILIUM),
        ({}, {"cilium": {"operatorReplicas": 2}}, set()),
        ({}, {"coredns": {"upstreams": ["192.0.2.53"]}}, {"Deployment/coredns"}),
        ({}, {"coredns": {"replicas": 5}, "protect": "all", "rollout": {"maxUnavailable": 3}}, set()),
        ({}, {"kubeProxy": {"mode": "nftables"}}, {"DaemonSet/kube-proxy"}),
        ({}, {"apiserver": {"host": "lb.example.com"}}, CILIUM | {"DaemonSet/kube-proxy"}),
        ({"networking": "flannel"}, {"apiserver": {"host": "lb"}}, {"DaemonSet/flannel", "DaemonSet/kube-proxy"}),
        ({"networking": "flannel"}, {"flannel": {"mtu": 1400}}, {"DaemonSet/flannel"}),
    ],
)
def test_a_change_restarts_exactly_its_readers(base, change, restarted):
    before, after = objects(**base), objects(**base, **change)
    changed = {
        name for name in CORE & before.keys() if before[name]["spec"]["template"] != after[name]["spec"]["template"]
    }
    assert changed == restarted


def test_the_endpoint_is_bare_in_the_host_key_and_bracketed_in_the_url():
    rendered = objects(apiserver={"host": "[2001:db8::1]:443"})
    assert rendered["ConfigMap/in-cluster"]["data"] == {"apiserver-host": "2001:db8::1", "apiserver-port": "443"}
    kubeconfig = yaml.safe_load(rendered["ConfigMap/kubeconfig-in-cluster"]["data"]["kubeconfig"])
    assert kubeconfig["clusters"][0]["cluster"]["server"] == "https://[2001:db8::1]:443"


@pytest.mark.parametrize("networking", ["cilium", "flannel"])
def test_registry_and_pull_secrets_reach_every_pod(networking):
    rendered = objects(
        networking=networking,
        registry="mirror.example.com:5000/k8s",
        images={"coredns": "example.com/dns:1"},
        imagePullSecrets=["login"],
    )
    for name, spec in pods_in(rendered).items():
        assert spec["imagePullSecrets"] == [{"name": "login"}]
        expected = "example.com/dns:1" if name == "Deployment/coredns" else "mirror.example.com:5000/k8s/"
        assert all(container["image"].startswith(expected) for container in containers(spec).values())


PLACED = {
    "resources": {"requests": {"memory": "1Gi"}, "limits": {"cpu": "10m"}},
    "tolerations": [{"key": "pool", "value": "infra"}],
    "nodeSelector": {"pool": "infra"},
}


@pytest.mark.parametrize(
    ("settings", "workload"),
    [
        ({"cilium": {"agent": PLACED}}, "DaemonSet/cilium"),
        ({"cilium": {"operator": PLACED}}, "Deployment/cilium-operator"),
        ({"coredns": PLACED}, "Deployment/coredns"),
        ({"kubeProxy": PLACED}, "DaemonSet/kube-proxy"),
        ({"networking": "flannel", "flannel": PLACED}, "DaemonSet/flannel"),
    ],
)
def test_workload_settings_add_to_the_defaults_and_never_contradict_them(settings, workload):
    spec = pod(objects(**settings)[workload])
    assert spec["nodeSelector"] == {"kubernetes.io/os": "linux", "pool": "infra"}
    assert spec["tolerations"][-1] == {"key": "pool", "operator": "Equal", "value": "infra"}
    assert {"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"} in spec["tolerations"]
    resources = spec["containers"][0]["resources"]
    assert resources["requests"] == {"cpu": "10m", "memory": "1Gi"}
    assert resources["limits"].get("memory", "1Gi") == "1Gi"


def test_without_waiting_every_workload_skips_it():
    for wait in (True, False):
        rendered = objects(wait=wait, rollout={"verify": "off"})
        skipped = {
            "pulumi.com/skipAwait" in rendered[name]["metadata"]["annotations"] for name in CORE & rendered.keys()
        }
        assert skipped == {not wait}


def test_coredns_is_spread_budgeted_and_never_reloaded():
    rendered = objects()
    spec = rendered["Deployment/coredns"]["spec"]
    [spread] = spec["template"]["spec"]["topologySpreadConstraints"]
    assert (spec["replicas"], spread["whenUnsatisfiable"], spread["nodeTaintsPolicy"]) == (2, "DoNotSchedule", "Honor")
    assert spec["strategy"]["rollingUpdate"]["maxUnavailable"] == 0
    assert rendered["PodDisruptionBudget/coredns"]["spec"]["selector"] == spec["selector"]
    assert "reload" not in rendered["ConfigMap/coredns"]["data"]["Corefile"]
    assert [port["port"] for port in rendered["Service/coredns"]["spec"]["ports"]] == [53, 53, 9153]
    assert "replicas" not in objects(coredns={"autoscaled": True})["Deployment/coredns"]["spec"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"serviceCidr": "10.96.0.0/12"}, {"clusterIP": "10.96.0.10", "clusterIPs": None}),
        ({"coredns": {"serviceIp": "10.3.0.53"}}, {"clusterIP": "10.3.0.53"}),
        (IPV6_ONLY, {"clusterIP": "fd00:3::a"}),
        ({**DUAL_STACK, "coredns": {"serviceIp": "fd00:3::53"}}, {"clusterIPs": ["10.3.0.10", "fd00:3::53"]}),
    ],
)
def test_the_dns_address(settings, expected):
    spec = objects(**settings)["Service/coredns"]["spec"]
    assert {key: spec.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        (DUAL_STACK, {"--cluster-cidr=10.20.0.0/14,fd00:20::/56", "--healthz-bind-address=0.0.0.0:10256"}),
        (IPV6_ONLY, {"--cluster-cidr=fd00:20::/56", "--healthz-bind-address=[::]:10256", "--bind-address=::"}),
        ({"podCidr": ["10.8.0.0/16", "10.12.0.0/16"]}, {"--detect-local-mode=InterfaceNamePrefix"}),
    ],
)
def test_kube_proxy_follows_the_pod_ranges(settings, flags):
    assert flags <= set(pod(objects(**settings)["DaemonSet/kube-proxy"])["containers"][0]["command"])


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        ({}, {"Network": "10.20.0.0/14"}),
        (DUAL_STACK, {"Network": "10.20.0.0/14", "EnableIPv6": True, "IPv6Network": "fd00:20::/56"}),
        (IPV6_ONLY, {"EnableIPv4": False, "EnableIPv6": True, "IPv6Network": "fd00:20::/56"}),
    ],
)
def test_flannel_follows_the_pod_ranges(ranges, expected):
    data = objects(networking="flannel", **ranges)["ConfigMap/flannel-config"]["data"]
    assert json.loads(data["net-conf.json"]) == {**expected, "Backend": {"Type": "vxlan", "Port": 8472}}
