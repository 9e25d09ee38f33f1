"""Preflight on the cluster's CiliumNodeConfig objects."""

import pytest

from eyewall.changes.facts import NodeConfig, ObjectRef, Unread
from eyewall.changes.preflight import check_cluster
from eyewall.components.cilium import rights
from eyewall.components.monitors.service_map import program
from eyewall.config.cilium_options.option import Refused
from eyewall.config.cilium_options.table import OPTIONS
from eyewall.config.model import ClusterSettings
from tests.unit.changes.test_preflight import facts
from tests.unit.support import config, objects

AGENTS = ObjectRef("apps/v1", "DaemonSet", "kube-system", "cilium")
ON, OFF = ({"cilium": {"nodeConfigs": each}} for each in (True, False))
THE_CHARTS = {"spec": {"template": {"spec": {"initContainers": [{"command": ["cilium-dbg", "build-config"]}]}}}}


def problems(settings, keys=None, agents=None, **fields):
    found = [NodeConfig("edge", keys)] if keys else []
    cluster = facts(node_configs=found, live={AGENTS: agents} if agents else {}, **fields)
    return list(check_cluster(config(kubernetesVersion="1.33.0", **settings), cluster))


@pytest.mark.parametrize(
    "key",
    ["cluster-pool-ipv4-cidr", "Tunnel-Port", *(each.key for each in OPTIONS if isinstance(each.change, Refused))],
)
def test_a_guarded_key_is_named_and_its_value_is_not(key):
    (problem,) = problems(ON, {key: "private", "debug": "true"})
    assert problem.severity == "warning"
    assert f"CiliumNodeConfig kube-system/edge overrides {key.lower()}, which the guard protects" in problem.message
    assert "private" not in problem.message


@pytest.mark.parametrize("key", ["cgroup-root", "bpf-root", "external-envoy-proxy", "kube-proxy-replacement"])
def test_a_key_that_the_pods_rely_on_is_named(key):
    (problem,) = problems(ON, {key: "other"})
    assert problem.severity == "warning" and f"edge overrides {key}, on which" in problem.message


def test_every_key_that_changes_a_role_or_the_monitor_is_named():
    def followers(raw):
        chosen = ClusterSettings.model_validate({"naming": "upstream", "cilium": {"extraConfig": raw}})
        rules = [each(chosen, 20) for each in (rights.agent_cluster_rules, rights.operator_cluster_rules)]
        return rules, program.environment(chosen)

    usual = followers({})
    tried = [(each.key, value) for each in OPTIONS if each.raw == "allowed" for value in ("true", "both")]
    followed = {key for key, value in tried if followers({key: value}) != usual}
    assert {"annotate-k8s-node", "enable-service-topology"} <= followed
    assert [key for key in followed if not problems(ON, {key: "other"})] == []


def test_another_health_port_is_refused():
    (problem,) = problems(ON, {"agent-health-port": "9879"})
    assert problem.severity == "error" and "the probes ask port 9876" in problem.message


def test_a_harmless_override_raises_nothing():
    assert problems(ON, {"debug": "true", "devices": "eth1", "agent-health-port": " 9876", "unknown": "1"}) == []


@pytest.mark.parametrize(
    ("live", "severity"),
    [
        (lambda: THE_CHARTS, "error"),
        (lambda: objects(**ON)["DaemonSet/cilium"], "error"),
        (lambda: objects()["DaemonSet/cilium"], "warning"),
        (lambda: None, "warning"),
    ],
    ids=["takeover", "turned-off", "never-read", "first-install"],
)
def test_overrides_that_agents_read_today_are_never_dropped(live, severity):
    (problem,) = problems(OFF, {"debug": "true"}, live())
    assert (problem.severity, problem.setting) == (severity, "cilium.nodeConfigs")
    assert "kube-system/edge" in problem.message
    unread = [Unread("node_configs", "the CiliumNodeConfigs", "no", is_forbidden=True)]
    assert [each.severity for each in problems(OFF, None, live(), unread=unread)] == [severity]
    assert problems(OFF, None, live()) == []
