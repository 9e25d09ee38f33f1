"""What Cilium's chart has by default: its keys and rights, policies' Secrets and per-node overrides."""

import os
import subprocess

import pytest

from eyewall.components.cilium import accounts
from eyewall.config import versions
from eyewall.config.cilium_options.config_map import cilium_options
from tests.support import QUIET
from tests.unit.support import config, containers, objects, pod

READ = {"get", "list", "watch"}
NO_SYNC = {"enable-policy-secrets-sync": False}
FROM_ANYWHERE = NO_SYNC | {"policy-secrets-only-from-secrets-namespace": False}


def upstream(**cilium):
    return objects(naming="upstream", monitors=QUIET, cilium=cilium)


def verbs(role, resource):
    return {verb for rule in role["rules"] if resource in rule["resources"] for verb in rule["verbs"]}


@pytest.mark.parametrize(
    ("cilium", "expected"),
    [
        ({}, {"bpf-lb-external-clusterip": "false", "enable-bpf-clock-probe": "false", "envoy-xds-mode": None}),
        ({}, {"dnsproxy-enable-transparent-mode": "true", "set-cilium-node-taints": "true"}),
        ({}, {"enable-l2-neigh-discovery": "false", "external-envoy-proxy": "true", "proxy-prometheus-port": None}),
        ({"version": "1.17.18"}, {"enable-l2-neigh-discovery": "true"}),
        ({"version": "1.20.5"}, {"envoy-xds-mode": "ads"}),
        ({"extraConfig": {"cni-chaining-mode": "portmap"}}, {"dnsproxy-enable-transparent-mode": None}),
        ({"extraConfig": {"remove-cilium-node-taints": False}}, {"set-cilium-node-taints": None}),
        ({}, {"enable-policy-secrets-sync": "true", "policy-secrets-namespace": "cilium-secrets"}),
        ({"policySecrets": False}, {"enable-policy-secrets-sync": None, "policy-secrets-namespace": None}),
        ({"version": "1.16.19", "policySecrets": True}, {"policy-secrets-only-from-secrets-namespace": None}),
        ({}, {"config-sources": None}),
    ],
)
def test_keys_have_the_charts_defaults(cilium, expected):
    options = cilium_options(config(naming="upstream", cilium=cilium))
    assert {key: options.get(key) for key in expected} == expected


def test_the_operator_tolerates_the_taint_that_it_sets():
    rendered = upstream(extraConfig={"agent-not-ready-taint-key": "example.com/no-agent"})
    assert {"key": "example.com/no-agent", "operator": "Exists"} in pod(rendered["Deployment/cilium-operator"])[
        "tolerations"
    ]


@pytest.mark.parametrize("separate", [True, False])
def test_the_agent_shares_envoys_sockets_with_its_daemon_set(separate):
    agent = pod(upstream(envoy={"daemonSet": separate})["DaemonSet/cilium"])["containers"][0]
    assert ("/var/run/cilium/envoy/sockets" in [mount["mountPath"] for mount in agent["volumeMounts"]]) == separate
    assert (9964 in [port["containerPort"] for port in agent["ports"]]) != separate


@pytest.mark.parametrize("series", versions.CILIUM_SERIES)
def test_the_operators_lease_stays_in_its_cluster_role(series):
    rendered = upstream(version=str(versions.CILIUM_SERIES[series].newest))
    assert verbs(rendered["ClusterRole/cilium-operator"], "leases") == {"create", "get", "update"}
    assert "Role/cilium-operator" not in rendered


@pytest.mark.parametrize("naming", ["typhoon", "upstream"])
@pytest.mark.parametrize("account", [accounts.of_agents, accounts.of_operator])
def test_a_cluster_role_is_written_after_the_role_that_takes_rights_from_it(naming, account):
    declared = account(config(naming=naming, cilium={"bgpControlPlane": True}))
    (cluster_role,) = (each for each in declared if each.ref.kind == "ClusterRole")
    assert [each.ref.kind for each in cluster_role.after] == ["Role", "RoleBinding"]
    assert set(cluster_role.after) <= set(declared[: declared.index(cluster_role)])


@pytest.mark.parametrize(
    ("raw", "role", "resource", "verb"),
    [
        ({"annotate-k8s-node": True}, "cilium", "nodes/status", "patch"),
        ({"hubble-drop-events": True}, "cilium", "events", "create"),
        ({"enable-k8s-cluster-network-policy": True}, "cilium", "clusternetworkpolicies", "watch"),
        ({"identity-management-mode": "operator"}, "cilium-operator", "ciliumidentities", "create"),
    ],
)
def test_a_raw_key_brings_the_right_that_the_chart_gives_it(raw, role, resource, verb):
    assert verb in verbs(upstream(version="1.20.5", extraConfig=raw)[f"ClusterRole/{role}"], resource)
    assert verb not in verbs(upstream(version="1.20.5")[f"ClusterRole/{role}"], resource)


@pytest.mark.parametrize(
    ("cilium", "agents", "operator", "has_namespace"),
    [
        ({}, set(), READ, True),
        ({"policySecrets": False}, set(), set(), False),
        ({"extraConfig": NO_SYNC}, set(), set(), True),
        ({"extraConfig": FROM_ANYWHERE}, READ, set(), True),
        ({"version": "1.17.18"}, set(), READ, True),
        ({"version": "1.17.18", "policySecrets": True}, {"get"}, READ, True),
        ({"version": "1.16.19"}, set(), set(), False),
        ({"version": "1.16.19", "policySecrets": True}, {"get"}, READ, False),
    ],
)
def test_who_may_read_every_secret(cilium, agents, operator, has_namespace):
    rendered = upstream(**cilium)
    assert verbs(rendered["ClusterRole/cilium"], "secrets") == agents
    assert verbs(rendered["ClusterRole/cilium-operator"], "secrets") == operator
    assert ("Namespace/cilium-secrets" in rendered) == has_namespace


@pytest.mark.parametrize(("naming", "agent"), [("typhoon", "cilium-agent"), ("upstream", "cilium")])
def test_the_operator_writes_the_copies_and_the_agents_read_them(naming, agent):
    rendered = objects(naming=naming, cilium={"policySecrets": True})
    for name, account, allowed in (
        ("cilium-tlsinterception-secrets", agent, READ),
        ("cilium-operator-tlsinterception-secrets", "cilium-operator", {"create", "update", "patch", "delete"}),
    ):
        role, binding = rendered[f"Role/{name}"], rendered[f"RoleBinding/{name}"]
        assert (role["metadata"]["namespace"], binding["metadata"]["namespace"]) == ("cilium-secrets",) * 2
        assert verbs(role, "secrets") == allowed
        assert binding["subjects"] == [{"kind": "ServiceAccount", "name": account, "namespace": "kube-system"}]


def test_overrides_are_laid_over_the_config_map_of_either_naming():
    spec = pod(objects(cilium={"nodeConfigs": True, "apiServerUrls": ["192.0.2.1", "192.0.2.2"]})["DaemonSet/cilium"])
    assert containers(spec)["config"]["args"] == [
        "--source=config-map:kube-system/cilium,cilium-node-config:kube-system",
        "--dest=/node-settings",
        "--k8s-api-server-urls=https://192.0.2.1:6443,https://192.0.2.2:6443",
    ]
    assert "config" not in containers(pod(upstream(nodeConfigs=False)["DaemonSet/cilium"]))


def test_the_overrides_are_read_with_the_capability_that_marks_a_socket():
    container = containers(pod(upstream(version="1.20.5")["DaemonSet/cilium"]))["config"]
    assert container["securityContext"]["capabilities"] == {"add": ["NET_ADMIN"], "drop": ["ALL"]}


def test_the_settings_are_built_until_that_succeeds_and_then_never_again(tmp_path):
    command = containers(pod(upstream()["DaemonSet/cilium"]))["config"]["command"]
    program = tmp_path / "cilium-dbg"
    program.write_text(f'#!/bin/sh\necho "$1" >>{tmp_path}/calls\nexit $STATUS\n')
    program.chmod(0o755)

    def run(status):
        environment = {"PATH": f"{tmp_path}:{os.defpath}", "STATUS": str(status)}
        return subprocess.run([word.replace("/node-settings", str(tmp_path)) for word in command], env=environment)

    assert [run(status).returncode for status in (1, 0, 1)] == [1, 0, 0]
    assert (tmp_path / "calls").read_text().split() == ["build-config"] * 2
