"""What stops an adoption, judged against the objects that Eyewall really declares."""

import functools
import json

import pytest

from eyewall.changes.adoption.existing import Existing, reference
from eyewall.changes.adoption.obstacles import obstacles
from eyewall.cluster.ownership import is_ours
from eyewall.components.building import inventory_of
from eyewall.components.plan import plan
from eyewall.components.rendering import render
from eyewall.config import ClusterConfig
from tests.installs import others, typhoon
from tests.installs.typhoon import pick


@functools.cache
def declared(settings):
    config = ClusterConfig(apiserver={"host": "api.example.com"}, **json.loads(settings))
    return inventory_of(plan(config)), {reference(wanted): wanted for wanted in render(config)}


def problems(live, **settings):
    inventory, wanted = declared(json.dumps(settings))
    existing = [Existing(wanted[reference(each)], each) for each in live if reference(each) in wanted]
    return [str(problem) for problem in obstacles(inventory, existing, is_ours)]


@pytest.mark.parametrize("cni", ["cilium", "flannel"])
def test_each_of_typhoons_objects_is_declared_and_can_be_updated(cni):
    live = [*getattr(typhoon, cni)(), *typhoon.kube_proxy(), *typhoon.coredns(), *typhoon.endpoint("api", 6443)]
    assert set(map(reference, live)) <= declared(json.dumps({"networking": cni}))[1].keys()
    assert problems(live, networking=cni) == []


def test_a_helm_release_is_named_with_its_selectors():
    agent, operator, release = problems(others.cilium_chart())
    assert "DaemonSet cilium comes from Cilium's Helm chart and selects k8s-app=cilium," in agent
    assert "Deployment cilium-operator comes from Cilium's Helm chart" in operator
    assert release.startswith("networking: Helm manages ServiceAccount cilium-operator, DaemonSet cilium")


def test_kubeadms_addons_are_refused_until_they_are_external():
    dns, proxy = problems(others.kubeadm_addons())
    assert "from kubeadm" in dns and "set coredns.external to true" in dns
    assert "from kubeadm" in proxy and "set kubeProxy.external to true" in proxy
    assert problems(others.kubeadm_addons(), coredns={"external": True}, kubeProxy={"external": True}) == []


@pytest.mark.parametrize(
    ("kind", "name", "edit", "reason"),
    [
        ("Service", "coredns", lambda o: o["spec"].update(clusterIP="10.3.0.53"), "Set coredns.serviceIp to 10.3.0.53"),
        ("ClusterRoleBinding", "system:coredns", lambda o: o["roleRef"].update(name="view"), 'roleRef "view"'),
        ("ConfigMap", "coredns", lambda o: o.update(immutable=True), "is immutable"),
        ("ConfigMap", "coredns", lambda o: o["metadata"].update(deletionTimestamp="2026-01-01"), "being deleted"),
        (
            "ConfigMap",
            "coredns",
            lambda o: o["metadata"].update(labels={"addonmanager.kubernetes.io/mode": "Reconcile"}),
            "the addon manager manages ConfigMap coredns",
        ),
        (
            "Deployment",
            "coredns",
            lambda o: o["metadata"].update(ownerReferences=[{"kind": "Addon", "name": "dns"}]),
            "the controller of Addon dns manages",
        ),
    ],
)
def test_what_cannot_be_updated_is_refused_with_the_reason(kind, name, edit, reason):
    live = typhoon.coredns()
    edit(pick(live, kind, name))
    (problem,) = problems(live)
    assert reason in problem


def test_a_toleration_must_be_kept():
    live = typhoon.flannel(taints=["example.com/gpu"])
    (problem,) = problems(live, networking="flannel")
    assert problem.startswith("daemonsetTolerations: DaemonSet flannel tolerates the taint example.com/gpu")
    assert problems(live, networking="flannel", daemonsetTolerations=["example.com/gpu"]) == []


@pytest.mark.parametrize(("selects", "is_accepted"), [({"team": "a"}, True), ({"k8s-app": "other"}, False)])
def test_a_label_that_an_earlier_release_put_in_a_selector_is_kept(selects, is_accepted):
    inventory, wanted = declared("{}")
    agents = pick(wanted.values(), "DaemonSet", "cilium")
    live = json.loads(json.dumps(agents))
    live["spec"]["selector"]["matchLabels"] |= selects
    existing = Existing(agents, live).with_inherited_labels()
    assert (list(obstacles(inventory, [existing], is_ours)) == []) == is_accepted
    assert ("team" in existing.wanted["spec"]["template"]["metadata"]["labels"]) == is_accepted
    assert "team" not in agents["spec"]["selector"]["matchLabels"]
