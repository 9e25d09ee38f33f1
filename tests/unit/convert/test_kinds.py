"""Input that is not of the named kind is refused, with a guess at what it is."""

import pytest

from tests.unit.convert.support import FIXTURES

SOURCES = ("helm", "kubespray", "typhoon")
# Each input with the guess, and the source that does read it.
INPUTS = {
    "talos patch": ("cluster: {network: {cni: {name: none}}}", "Talos", None),
    "talos document": ("apiVersion: v1alpha1\nkind: HostnameConfig", "Talos", None),
    "talos operations": ("- op: add\n  path: /cluster/proxy\n", "Talos", None),
    "rendered chart": ("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cilium-config}", "rendered", None),
    "other manifests": ("apiVersion: v1\nkind: Service\nmetadata: {name: web}", "rendered", None),
    "another chart": ("replicaCount: 2\nimage: {repository: web}\nservice: {port: 80}", "another chart", None),
    "kubeadm": ("apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration", "kubeadm", None),
    "k3s": ("flannel-backend: none\ndisable-kube-proxy: true", "k3s", None),
    "kubeconfig": ("apiVersion: v1\nkind: Config\nclusters: []", "kubeconfig", None),
    "inventory": ("[kube_control_plane]\nnode1 ansible_host=192.0.2.1\n", "inventory", None),
    "yaml inventory": ("all:\n  hosts:\n    node1: {ip: 192.0.2.1}", "inventory", None),
    "stack file": ("config:\n  eyewall:podCidr: 10.64.0.0/14", "stack file", None),
    "script": ("#!/bin/sh\nhelm install cilium cilium/cilium\n", "shell script", None),
    "terraform": ('resource "helm_release" "cilium" {\n  chart = "cilium"\n}\n', "Terraform", None),
    "typhoon": (FIXTURES / "cluster.tf", "--from typhoon", "typhoon"),
    "values": (FIXTURES / "values.yaml", "--from helm", "helm"),
    "release": (FIXTURES / "release.yaml", "--from helm", "helm"),
    "helmfile": ("releases: [{name: cilium}]", "--from helm", "helm"),
    "group_vars": (FIXTURES / "group_vars" / "k8s_cluster" / "k8s-cluster.yml", "--from kubespray", "kubespray"),
}


@pytest.mark.parametrize("name", INPUTS)
def test_each_other_source_refuses_it_by_name(convert, name):
    content, guess, reader = INPUTS[name]
    for source in SOURCES:
        if source != reader:
            result = convert(source, content)
            assert (result.status, result.text, guess in result.report) == (1, "", True), (source, result.report)


@pytest.mark.parametrize("name", ["talos patch", "rendered chart", "another chart", "kubeadm"])
def test_it_is_refused_beside_real_values_too(convert, name):
    assert convert("helm", {"MTU": 1400}, INPUTS[name][0]).text == ""


def test_values_of_nothing_known_are_refused(convert):
    assert "does not hold values of Cilium's chart" in convert("helm", {"banana": 1}).report


@pytest.mark.parametrize("values", [{"operator": {"replicas": 1}}, {"mtu": 1400}, {"cluster": {"name": "a"}}], ids=str)
def test_a_small_file_of_overrides_is_still_ciliums(convert, values):
    assert convert("helm", values).status == 0


def test_an_inventorys_folder_may_hold_its_hosts(convert, tmp_path):
    folder = tmp_path / "prod"
    folder.mkdir()
    (folder / "k8s-cluster.yml").write_text("kube_network_plugin: flannel")
    (folder / "hosts.yml").write_text("all: {hosts: {node1: {}}}")
    assert convert("kubespray", folder).status == 0
    (folder / "hosts.yml").write_text("all: {hosts: {node1: {}}, vars: {kube_proxy_mode: nftables}}")
    assert convert("kubespray", folder).text.startswith("# INCOMPLETE")
