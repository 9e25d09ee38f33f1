"""Every toggle, mode and Cilium minor, under mocks."""

import itertools

import pytest

from eyewall.config import cilium_keys, versions
from eyewall.config.names import TYPHOON
from tests.support import QUIET
from tests.unit.support import containers, objects, pods_in

VERSIONS = [series.newest for series in versions.CILIUM_SERIES.values()]
STATES = {"on": {}, "off": {"enable": False}, "external": {"external": True}}
FEATURES = {"enable-node-port", "enable-host-port", "enable-external-ips", "enable-session-affinity"}


def assert_whole(rendered):
    """Whatever an object refers to is declared too, and every container says what it needs."""
    for name, spec in pods_in(rendered).items():
        assert f"ServiceAccount/{spec['serviceAccountName']}" in rendered, name
        volumes = {volume["name"]: volume for volume in spec.get("volumes", [])}
        read = {volume["configMap"]["name"] for volume in volumes.values() if "configMap" in volume}
        for container in containers(spec).values():
            assert container["resources"]["requests"].keys() == {"cpu", "memory"}, name
            assert {mount["name"] for mount in container.get("volumeMounts", [])} <= volumes.keys(), name
            for variable in container.get("env", []):
                source = variable.get("valueFrom", {}).get("configMapKeyRef")
                if source and not source.get("optional"):
                    assert source["key"] in rendered[f"ConfigMap/{source['name']}"]["data"], name
        assert {f"ConfigMap/{config_map}" for config_map in read} - {"ConfigMap/kube-root-ca.crt"} <= rendered.keys()
    for found in rendered.values():
        if "roleRef" in found and found["roleRef"]["name"] != "system:node-proxier":
            assert "{kind}/{name}".format(**found["roleRef"]) in rendered


@pytest.mark.parametrize(
    ("networking", "coredns", "kube_proxy"), list(itertools.product(["cilium", "flannel", "none"], STATES, STATES))
)
def test_toggles(networking, coredns, kube_proxy):
    rendered = objects(networking=networking, coredns=STATES[coredns], kubeProxy=STATES[kube_proxy])
    expected = {
        "DaemonSet/cilium": networking == "cilium",
        "Deployment/cilium-operator": networking == "cilium",
        "DaemonSet/flannel": networking == "flannel",
        "Deployment/coredns": coredns == "on",
        "Service/coredns": coredns == "on",
        "DaemonSet/kube-proxy": kube_proxy == "on",
        "ConfigMap/in-cluster": True,
        "ConfigMap/kubeconfig-in-cluster": True,
    }
    assert {name: name in rendered for name in expected} == expected
    assert networking == "cilium" or not any(name.startswith("Cilium") for name in rendered)
    assert_whole(rendered)


@pytest.mark.parametrize(
    ("version", "mode", "kube_proxy"),
    list(itertools.product(VERSIONS, ["hybrid", "full", "off"], [True, False])),
    ids=str,
)
def test_modes(version, mode, kube_proxy):
    cilium = {"version": str(version), "kubeProxyReplacement": mode}
    rendered = objects(cilium=cilium, kubeProxy={"enable": kube_proxy}, monitors=QUIET)
    data = rendered["ConfigMap/cilium"]["data"]
    single_features = mode == "hybrid" and version < (1, 19)
    serves_health = mode == "full" and not kube_proxy
    assert data.keys() <= cilium_keys.keys_of(version.series).keys()
    assert data["kube-proxy-replacement"] == ("true" if mode == "full" else "false")
    assert data["bpf-lb-sock"] == ("false" if mode == "off" else "true")
    assert {key for key in FEATURES if data.get(key) == "true"} == (FEATURES if single_features else set())
    assert data["enable-bpf-masquerade"] == ("true" if mode == "full" or single_features else "false")
    assert data.get("kube-proxy-replacement-healthz-bind-address") == (":10256" if serves_health else None)
    assert data["enable-health-check-nodeport"] == ("true" if serves_health else "false")
    assert (data["tunnel-protocol"], data["tunnel-port"], data["cni-exclusive"]) == ("vxlan", "8472", "true")
    assert (data["enable-ipv4-masquerade"], data["enable-ipv6-masquerade"]) == ("true", "false")
    for workload in (f"DaemonSet/{TYPHOON.cilium.daemon_set}", f"Deployment/{TYPHOON.cilium.operator}"):
        assert all(
            found["image"].endswith(f":v{version}") for found in containers(pods_in(rendered)[workload]).values()
        )
    assert_whole(rendered)


@pytest.mark.parametrize("mode", ["iptables", "nftables", "ipvs"])
def test_kube_proxy_modes(mode):
    spec = pods_in(objects(kubeProxy={"mode": mode, "conntrackMaxPerCore": 0}))["DaemonSet/kube-proxy"]
    assert {f"--proxy-mode={mode}", "--conntrack-max-per-core=0"} <= set(spec["containers"][0]["command"])
    read_only = {mount["mountPath"] for mount in spec["containers"][0]["volumeMounts"] if mount.get("readOnly")}
    assert {"/etc/ssl/certs", "/etc/pki"} <= read_only


def test_existing_config_maps_are_read_and_not_declared():
    rendered = objects(apiserver={"configMaps": "existing"})
    assert not {"ConfigMap/in-cluster", "ConfigMap/kubeconfig-in-cluster"} & rendered.keys()
    assert "'in-cluster'" in str(rendered["DaemonSet/cilium"])
