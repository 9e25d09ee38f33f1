"""Presets are defaults: an explicit setting wins."""

import pytest

from tests.unit.support import config, containers, objects, pod


@pytest.mark.parametrize(
    ("distribution", "endpoint", "dns"),
    [
        ("typhoon", None, "10.3.0.10"),
        ("kubeadm", None, "10.96.0.10"),
        ("talos", "https://127.0.0.1:7445", "10.96.0.10"),
        ("k3s", "https://127.0.0.1:6444", "10.43.0.10"),
    ],
)
def test_endpoint_and_dns(distribution, endpoint, dns):
    preset = config(distribution=distribution, apiserver=None)
    assert (preset.endpoint and preset.endpoint.url, str(preset.dns_service_ip)) == (endpoint, dns)
    own_addons = distribution != "typhoon"
    assert (preset.coredns.external, preset.kube_proxy.external) == (own_addons, own_addons)
    assert preset.coredns.service_name == ("kube-dns" if own_addons else "coredns")


def test_explicit_settings_win_in_either_spelling():
    talos = config(distribution="talos", pod_cidr="10.8.0.0/16", cilium={"mount_cgroup": True, "ipam": "cluster-pool"})
    assert (str(talos.pod_cidr[0]), talos.cilium.mount_cgroup, talos.cilium.ipam) == (
        "10.8.0.0/16",
        True,
        "cluster-pool",
    )
    assert talos.cilium.cgroup_root == "/sys/fs/cgroup"


def test_an_explicit_source_of_lower_priority_beats_the_presets_endpoint():
    assert config(distribution="k3s", apiserver={"controlPlane": ["192.0.2.11"]}).endpoint.host == "192.0.2.11"
    assert config(distribution="k3s", apiserver={"port": 7000}).endpoint.url == "https://127.0.0.1:7000"


def test_enable_says_that_the_distribution_does_not_run_it():
    assert config(distribution="talos", kubeProxy={"enable": False}).kube_proxy_replacement == "full"
    assert config(distribution="kubeadm", coredns={"enable": True}).coredns.declared
    assert not config(distribution="kubeadm", coredns={"enable": True, "external": True}).coredns.declared


def test_talos_gets_only_what_it_allows():
    rendered = objects(distribution="talos")
    agent = containers(pod(rendered["DaemonSet/cilium"]))
    assert "mount-cgroup" not in agent
    assert "SYS_MODULE" not in str(agent)
    assert [name for name, found in agent.items() if found["securityContext"].get("privileged")] == ["mount-bpf-fs"]
    assert rendered["ConfigMap/cilium"]["data"]["cgroup-root"] == "/sys/fs/cgroup"
    assert {"name": "cilium-cgroup", "mountPath": "/sys/fs/cgroup"} in agent["cilium-agent"]["volumeMounts"]
    assert not {"ConfigMap/kubeconfig-in-cluster", "DaemonSet/kube-proxy", "Deployment/coredns"} & rendered.keys()
