"""Requests and limits, for every workload."""

import functools

import pytest

from eyewall.config import base
from eyewall.config.model import ClusterSettings
from tests.unit.support import errors, objects, pods_in, warnings

WORKLOADS = [path.removesuffix(".resources") for path, _ in base.walk(ClusterSettings) if path.endswith(".resources")]
SWITCHES = {"cilium.hubble.relay": {"enable": True}, "cilium.envoy": {"daemonSet": True}}
each_workload = pytest.mark.parametrize("workload", WORKLOADS)


def running(workload, **resources):
    own = {"resources": resources, **SWITCHES.get(workload, {})}
    settings = functools.reduce(lambda inner, key: {key: inner}, reversed(workload.split(".")), own)
    if workload.startswith("cilium.hubble.ui"):
        switches = {"cilium": {"hubble": {"relay": {"enable": True}, "ui": {"enable": True}}}}
        settings = base.merged(ClusterSettings, switches, settings)
    return {**settings, "networking": "flannel" if workload == "flannel" else "cilium"}


@each_workload
@pytest.mark.parametrize(
    ("side", "name", "amount"),
    [("requests", "cpu", "100"), ("requests", "memory", "256Gi"), ("limits", "memory", "4Mi")],
)
def test_what_cannot_run_is_refused(workload, side, name, amount):
    (line,) = errors(**running(workload, **{side: {name: amount}}))
    assert line.startswith(f"{workload}.resources.{side}.{name}: is {amount}, ")


@each_workload
@pytest.mark.parametrize(
    ("side", "name", "amount"), [("requests", "cpu", "50"), ("requests", "memory", "64Gi"), ("limits", "cpu", "1m")]
)
def test_what_is_unwise_gets_a_warning(workload, side, name, amount):
    (line,) = warnings(**running(workload, **{side: {name: amount}}))
    assert line.startswith(f"{workload}.resources.{side}.{name}: is {amount}, ")


@pytest.mark.parametrize(("workload", "limit"), [("cilium.agent", "128Mi"), ("coredns", "30Mi"), ("flannel", "20Mi")])
def test_a_tight_limit_gets_a_warning(workload, limit):
    (line,) = warnings(**running(workload, limits={"memory": limit}))
    assert "may be killed" in line


@each_workload
def test_large_amounts_pass_in_silence(workload):
    amounts = {"requests": {"cpu": 4, "memory": "8Gi"}, "limits": {"cpu": 500, "memory": "1Ti"}}
    assert warnings(**running(workload, **amounts)) == []


@pytest.mark.parametrize(
    ("workload", "name"),
    [
        ("cilium.agent", "DaemonSet/cilium"),
        ("cilium.operator", "Deployment/cilium-operator"),
        ("coredns", "Deployment/coredns"),
        ("flannel", "DaemonSet/flannel"),
        ("kubeProxy", "DaemonSet/kube-proxy"),
    ],
)
def test_our_own_request_is_enough_as_a_limit(workload, name):
    requests = pods_in(objects(**running(workload)))[name]["containers"][0]["resources"]["requests"]
    assert warnings(**running(workload, limits=requests)) == []


def test_a_workload_that_does_not_run_is_not_refused():
    (line,) = warnings(kubeProxy={"enable": False, "resources": {"limits": {"memory": "8Mi"}}})
    assert line.startswith("kubeProxy.resources: has no effect, since kubeProxy.enable is false")
