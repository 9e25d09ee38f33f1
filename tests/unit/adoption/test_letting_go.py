"""Which of Flux, Argo CD and k3s still holds an install, and the order of the steps that make it let go."""

import pytest

from eyewall.changes.adoption import letting_go, marks
from eyewall.changes.adoption.holders import KINDS, Resources
from tests.installs import tools

OF_HELM = {"meta.helm.sh/release-name": "cilium", "meta.helm.sh/release-namespace": "kube-system"}
OF_FLUX = {"helm.toolkit.fluxcd.io/name": "cilium", "helm.toolkit.fluxcd.io/namespace": "flux-system"}
OF_KUSTOMIZE = {"kustomize.toolkit.fluxcd.io/name": "network", "kustomize.toolkit.fluxcd.io/namespace": "flux-system"}
OF_ARGO = {marks.ARGO_TRACKING: "cilium:apps/DaemonSet:kube-system/cilium"}
OF_ADDON = {
    "objectset.rio.cattle.io/owner-gvk": "k3s.cattle.io/v1, Kind=Addon",
    "objectset.rio.cattle.io/owner-name": "cilium",
}
LISTED = {"group": "apps", "kind": "DaemonSet", "namespace": "kube-system", "name": "cilium"}
ELSEWHERE = {"targetNamespace": "kube-system", "releaseName": "cilium", "kubeConfig": {"secretRef": {"name": "eu"}}}
KEPT = {marks.ARGO_OPTIONS: "Prune=false, Delete=false"}


def agents(annotations):
    metadata = {"name": "cilium", "namespace": "kube-system", "annotations": annotations}
    return {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": metadata}


def cluster(*resources):
    return Resources({kind: [each for each in resources if each["kind"] == kind] for kind in KINDS})


def steps(annotations, *resources):
    (refusal,) = letting_go.refusals([agents(annotations)], cluster(*resources))
    return [line.partition(". ")[2] for line in str(refusal).split("\n")[1:]]


def assert_in_order(found, *expected):
    assert len(found) == len(expected), found
    for step, words in zip(found, expected, strict=True):
        assert words in step


def test_a_helm_release_is_kept_from_its_kustomization_and_suspended_before_anything_is_removed():
    parent = tools.kustomization("flux-system_cilium_helm.toolkit.fluxcd.io_HelmRelease")
    assert_in_order(
        steps(OF_HELM | OF_FLUX, tools.helm_release(labels=OF_KUSTOMIZE), parent),
        "helmreleases.helm.toolkit.fluxcd.io/cilium -n flux-system kustomize.toolkit.fluxcd.io/reconcile=disabled",
        '{"spec":{"suspend":true}}',
        "Remove HelmRelease flux-system/cilium from the source of Kustomization flux-system/network",
        "flux reconcile kustomization network -n flux-system",
        "kubectl delete helmreleases.helm.toolkit.fluxcd.io cilium -n flux-system",
    )


def test_a_kustomization_is_never_deleted():
    assert_in_order(
        steps(OF_KUSTOMIZE, tools.kustomization("kube-system_cilium_apps_DaemonSet")),
        "kubectl annotate daemonset/cilium -n kube-system kustomize.toolkit.fluxcd.io/reconcile=disabled",
        "Remove DaemonSet kube-system/cilium from the source",
        "flux reconcile",
    )


def test_an_application_loses_its_finalizer_before_it_is_deleted():
    assert_in_order(steps(OF_ARGO, tools.application(LISTED)), '"finalizers":null', "kubectl delete applications")


def test_an_application_that_runs_other_things_stays():
    shared = tools.application(LISTED, {"kind": "Deployment", "name": "ingress"})
    assert_in_order(steps(OF_ARGO, shared), "Prune=false,Delete=false", "Only then remove")


def test_an_application_set_stops_adding_the_finalizer_first():
    generated = tools.application(LISTED, ownerReferences=[{"kind": "ApplicationSet", "name": "fleet"}])
    assert_in_order(
        steps(OF_ARGO, generated),
        "preserveResourcesOnDeletion",
        '"finalizers":null',
        "prints nothing",
        "generators of ApplicationSet argocd/fleet",
        "kubectl delete applications",
    )


def test_a_helm_chart_from_the_manifests_folder_is_skipped_and_never_disabled():
    source = "/var/lib/rancher/rke2/server/manifests/cilium.yaml"
    assert_in_order(
        steps(OF_HELM, tools.helm_chart(annotations=OF_ADDON), tools.addon(source)),
        f"touch {source}.skip",
        "helmcharts.helm.cattle.io/unmanaged=true",
        "kubectl delete addons.k3s.cattle.io cilium",
        '"finalizers":null',
        "kubectl delete helmcharts.helm.cattle.io cilium",
        "kubectl delete clusterrolebinding helm-kube-system-cilium",
    )


@pytest.mark.parametrize(
    ("annotations", "resources"),
    [
        (OF_HELM | OF_FLUX | OF_ARGO | OF_ADDON, []),
        (OF_KUSTOMIZE, [tools.kustomization("default_web_apps_Deployment")]),
        (OF_ARGO | KEPT, [tools.application(LISTED | {"requiresPruning": True})]),
        ({}, [tools.application(LISTED, server="https://other.example.com")]),
        (OF_HELM, [tools.helm_release(ELSEWHERE)]),
    ],
    ids=["deleted", "out-of-the-inventory", "out-of-the-source", "argo-for-another-cluster", "flux-for-another"],
)
def test_a_tool_that_has_let_go_is_no_obstacle(annotations, resources):
    assert not list(letting_go.refusals([agents(annotations)], cluster(*resources)))


@pytest.mark.parametrize(
    ("annotations", "entry"), [(OF_ARGO | KEPT, LISTED), (OF_ARGO, LISTED | {"requiresPruning": True})]
)
def test_half_of_argos_steps_are_not_enough(annotations, entry):
    assert steps(annotations, tools.application(entry))


@pytest.mark.parametrize(
    ("annotations", "forbidden", "flag"),
    [(OF_FLUX, [], "flux"), (OF_ARGO, [], "argocd"), (OF_HELM, ["HelmChart"], "k3s")],
)
def test_a_tool_that_cannot_be_seen_needs_the_users_word(annotations, forbidden, flag):
    objects, resources = [agents(annotations)], Resources({}, forbidden)
    (refusal,) = letting_go.refusals(objects, resources, set(letting_go.RELEASED_BY) - {flag})
    assert f"--released-by {flag}" in str(refusal)
    assert not list(letting_go.refusals(objects, resources, [flag]))


def test_a_mark_without_its_resource_earns_a_warning():
    objects = [agents(OF_ARGO)]
    (problem,) = letting_go.strangers(objects, cluster(tools.application(name="web")))
    assert problem.severity == "warning"
    assert 'Application "cilium"' in str(problem)
    assert not list(letting_go.strangers(objects, cluster(tools.application())))
    assert not list(letting_go.strangers(objects, cluster(), ["argocd"]))


def test_the_marks_go_but_not_what_stops_a_pruning():
    live = agents(OF_HELM | OF_FLUX | OF_ARGO | OF_ADDON | KEPT | {"team": "network"})
    assert marks.of(marks.without(live, of_helm=True)) == KEPT | {"team": "network"}
    assert marks.of(marks.without(live, of_helm=False)) == KEPT | OF_HELM | {"team": "network"}
