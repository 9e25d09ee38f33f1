"""What is refused and warned of for Envoy's own pods."""

import pytest

from eyewall.config import envoy_tags, versions
from tests.unit.support import config, errors, warnings

GPU = {"key": "gpu", "operator": "Equal", "value": "a", "effect": "NoExecute"}


def upstream(**cilium):
    return {"naming": "upstream", "cilium": cilium}


def about_envoy(**settings):
    return [line for line in warnings(**settings) if "envoy" in line.lower()]


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("proxy-connect-timeout", 0, "is 0, with which Envoy does not start"),
        ("proxy-admin-port", 9964, "on which Envoy already listens"),
        ("proxy-admin-port", 9878, "on which Envoy already listens"),
        ("proxy-admin-port", 70000, "Use 0 to 65535"),
        ("envoy-default-log-level", "loud", "Use one of trace"),
        ("external-envoy-proxy", False, "set cilium.envoy.daemonSet to false"),
        ("envoy-node-locality-enabled", True, "not told their zone"),
    ],
)
def test_a_key_that_envoys_pods_cannot_run_with(key, value, words):
    found = errors(**upstream(version="1.20.5", extraConfig={key: value}))
    assert any(f"cilium.extraConfig.{key}" in line and words in line for line in found), found


def test_an_agent_may_not_count_on_an_envoy_that_is_not_declared():
    settings = {"cilium": {"extraConfig": {"external-envoy-proxy": True}}}
    assert "cilium.envoy.daemonSet gives you" in " ".join(warnings(**settings))


def test_envoy_may_run_on_more_nodes_than_the_agents_but_not_on_fewer():
    agent = {"nodeSelector": {"pool": "a", "zone": "b"}}
    config(**upstream(agent=agent, envoy={"nodeSelector": {"pool": "a", "kubernetes.io/os": "linux"}}))
    (line,) = errors(**upstream(agent=agent, envoy={"nodeSelector": {"pool": "b"}}))
    assert "cilium.envoy.nodeSelector" in line and "drops the traffic" in line


@pytest.mark.parametrize("wider", [GPU, {"key": "gpu", "operator": "Exists"}, {"operator": "Exists"}])
def test_tolerations_that_cover_the_agents(wider):
    assert about_envoy(**upstream(agent={"tolerations": [GPU]}, envoy={"tolerations": [wider]})) == []


@pytest.mark.parametrize(
    ("agent", "envoy"),
    [
        ([], GPU),
        ([GPU], GPU | {"key": "other"}),
        ([GPU], GPU | {"value": "b"}),
        ([GPU], GPU | {"effect": "NoSchedule"}),
        ([GPU], GPU | {"tolerationSeconds": 60}),
        ([GPU | {"tolerationSeconds": 61}], GPU | {"tolerationSeconds": 60}),
    ],
)
def test_tolerations_that_leave_an_agent_alone(agent, envoy):
    (line,) = errors(**upstream(agent={"tolerations": agent}, envoy={"tolerations": [envoy]}))
    assert "cilium.envoy.tolerations" in line and "tolerates less than the agents" in line


def test_a_build_that_may_not_fit_the_agent():
    fitting = f"mirror.example.com/envoy:{envoy_tags.TAGS[versions.DEFAULT_CILIUM]}"
    assert about_envoy(**upstream(), images={"ciliumEnvoy": fitting}) == []
    (other,) = about_envoy(**upstream(), images={"ciliumEnvoy": "mirror.example.com/envoy:v1"})
    assert envoy_tags.TAGS[versions.DEFAULT_CILIUM] in other
    (unknown,) = about_envoy(**upstream(version="1.16.14"))
    assert "that of 1.16.15 runs" in unknown and "--version 1.16.14" in unknown


@pytest.mark.parametrize(
    ("settings", "setting"),
    [
        ({"cilium": {"envoy": {"nodeSelector": {"pool": "a"}}}}, "cilium.envoy.nodeSelector"),
        ({"images": {"ciliumEnvoy": "example.com/envoy:v1"}}, "images.ciliumEnvoy"),
        (upstream(extraConfig={"enable-l7-proxy": False}), "cilium.extraConfig.enable-l7-proxy"),
    ],
)
def test_what_has_no_use(settings, setting):
    (line,) = about_envoy(**settings)
    assert setting in line
