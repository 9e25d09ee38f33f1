"""`eyewall adopt` on running installs, then the real `pulumi up`. Each test starts and ends with an empty cluster."""

import io
import json
from typing import NamedTuple

import pytest

from eyewall.cli.main import main
from eyewall.cluster.ownership import ADOPTION_MARK
from sandbox.api import path
from sandbox.helm import Helm
from sandbox.waiting import wait_for
from tests.installs import helm as chart
from tests.installs import others, typhoon
from tests.installs.checks import differing_fields, provider_upserts
from tests.installs.typhoon import RBAC, manifest, pick
from tests.support import NO_MONITORS

WORKLOADS = ("DaemonSet", "Deployment")
GPU = "example.com/gpu"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def adopt(stack, base_settings, capsys, monkeypatch):
    def run(settings, *flags, answer=""):
        stack.configure(base_settings | settings)
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        return Outcome(main(["adopt", str(stack.file), *flags]), *capsys.readouterr())

    return run


@pytest.fixture
def install(api, nodes):
    installed = []

    def run(objects, tool):
        installed.extend(objects)
        if tool == "kubectl":
            api.kubectl("apply", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
        else:
            for each in objects:
                api.create(f"{api.path_of(each).rpartition('/')[0]}?fieldManager={tool}", each)
        return objects

    yield run
    for url in map(api.path_of, installed):
        if api.find(url):
            api.delete(url)
    wait_for("the pods to go", lambda: not api.items(path("pods")))


def versions(api, objects):
    """Each object as its writers left it. A controller's status update does not show here."""
    found = [api.get(api.path_of(each)) for each in objects]
    for live in found:
        metadata = live["metadata"]
        live.pop("status", None)
        del metadata["resourceVersion"]
        metadata.get("annotations", {}).pop("deployment.kubernetes.io/revision", None)
        metadata["managedFields"] = [entry for entry in metadata.get("managedFields", []) if "subresource" not in entry]
    return found


def uids(api, objects):
    return [api.get(api.path_of(each))["metadata"]["uid"] for each in objects]


def ready_pods(api, objects):
    def are_ready():
        statuses = [api.get(api.path_of(each))["status"] for each in objects if each["kind"] in WORKLOADS]
        return all(
            each.get("numberReady") == 2 or each.get("readyReplicas", 0) == each.get("replicas") for each in statuses
        )

    wait_for("the old install to run", are_ready)
    return {pod["metadata"]["uid"] for pod in api.items(path("pods"))}


def finish_adoption(api, stack, objects):
    before = uids(api, objects)
    first = stack.up(preview=True)
    assert set(first.changes) == {"create"}
    assert provider_upserts(stack)
    assert uids(api, objects) == before
    assert differing_fields(api, stack) == {}
    settled = versions(api, objects)
    assert {entry["manager"] for live in settled for entry in live["metadata"]["managedFields"]} == {"eyewall"}

    second = stack.up()
    assert [step.type for step in second.steps if step.op not in ("same", "read")] == ["pulumi:providers:kubernetes"]
    assert not provider_upserts(stack)
    assert versions(api, objects) == settled
    assert stack.preview().changes == {}


def test_typhoon_by_kubectl_with_cilium(api, plane, stack, install, adopt, tmp_path):
    objects = install([*typhoon.endpoint(plane.host, plane.port), *typhoon.cilium(), *typhoon.coredns()], "kubectl")
    settings = {"kubeProxy": {"enable": False}}
    pods, untouched = ready_pods(api, objects), versions(api, objects)

    unsafe = adopt(settings | {"podCidr": "10.24.0.0/14", "clusterName": "prod"}, "--yes")
    assert unsafe.status == 1
    assert "podCidr: changes from 10.20.0.0/14 to 10.24.0.0/14" in unsafe.err
    assert "clusterName: changes from default to prod" in unsafe.err

    for answer in ("no\n", ""):
        declined = adopt(settings, answer=answer)
        assert declined.status == 1
        assert '- data.tunnel: "vxlan"' in declined.out
        assert "- spec.template.spec.containers[cilium-agent].livenessProbe.exec" in declined.out
    assert adopt(settings, "--dry-run").status == 0
    assert "eyewall adopt" in stack.up(check=False).output
    assert versions(api, objects) == untouched

    # Someone who may not patch workloads gets as far as the first one.
    rules = [
        {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "update", "escalate", "bind"]},
        {"apiGroups": ["", RBAC], "resources": ["*"], "verbs": ["patch"]},
    ]
    install(typhoon.account("intern", "intern", rules), "test")
    limited = plane.token_kubeconfig(tmp_path / "kubeconfig", "kube-system", "intern")
    interrupted = adopt(settings, "--yes", f"--kubeconfig={limited}")
    assert interrupted.status == 1
    assert "Run `eyewall adopt` again" in interrupted.err
    assert {ADOPTION_MARK in live["metadata"]["annotations"] for live in versions(api, objects)} == {True, False}
    assert "eyewall adopt" in stack.up(check=False).output

    assert adopt(settings, answer="yes\n").status == 0
    assert ready_pods(api, objects) == pods

    # The stack has no history yet, and the file may change after `adopt` has read it.
    stack.config_set("podCidr", "10.24.0.0/14")
    assert "changes from 10.20.0.0/14 to 10.24.0.0/14" in stack.up(check=False).output

    assert adopt(settings, "--yes").status == 0
    finish_adoption(api, stack, objects)
    assert "tunnel" not in api.get(path("configmaps", "cilium"))["data"]
    agent = api.get(path("daemonsets", "cilium"))["spec"]["template"]["spec"]["containers"][0]
    assert agent["livenessProbe"].keys().isdisjoint({"exec", "initialDelaySeconds"})
    stack.destroy()


def test_typhoon_by_terraform_with_flannel(api, plane, stack, install, adopt):
    endpoint = install(typhoon.endpoint(plane.host, plane.port), "kubectl")
    network = [*typhoon.flannel([GPU]), *typhoon.kube_proxy([GPU])]
    objects = install([*network, *typhoon.coredns(replicas=3)], "HashiCorp")
    # As after a restore from a backup.
    api.patch(path("configmaps", "coredns"), {"data": {"old.server": ""}, "metadata": {"managedFields": [{}]}})
    ready_pods(api, objects)
    left_alone = versions(api, endpoint)
    settings = NO_MONITORS | {
        "networking": "flannel",
        "apiserver": {"configMaps": "existing"},
        "coredns": {"autoscaled": True},
        "daemonsetTolerations": [GPU],
        "kubeProxy": {"mode": "ipvs"},
    }

    adopted = adopt(settings, "--yes")
    assert adopted.status == 0, adopted.err
    assert "terraform state rm" in adopted.out
    finish_adoption(api, stack, objects)
    assert api.get(path("deployments", "coredns"))["spec"]["replicas"] == 3
    assert versions(api, endpoint) == left_alone
    stack.destroy()


@pytest.mark.parametrize(
    ("objects", "tool", "settings", "reason"),
    [
        (others.cilium_chart(), "helm", {}, "Set cilium.naming to upstream"),
        (others.cilium_chart(), "helm", {"networking": "flannel"}, "cilium already runs here"),
        (others.upstream_flannel(), "kubectl", {"networking": "flannel"}, "flannel already runs here"),
        (typhoon.flannel(), "kubectl", {"allowChanges": ["networking"]}, "flannel already runs here"),
        (others.kubeadm_addons(), "kubeadm", {}, "comes from kubeadm"),
        ([pick(others.kubeadm_addons(), "Service", "kube-dns")], "kubeadm", {}, "cluster DNS runs here"),
        (typhoon.coredns(address="10.3.0.53"), "kubectl", {"allowChanges": ["coredns.serviceIp"]}, "cannot change"),
    ],
    ids=["helm", "helm-for-flannel", "flannel", "other-cni", "kubeadm", "kube-dns", "dns-address"],
)
def test_what_cannot_be_adopted_is_refused_untouched(objects, tool, settings, reason, api, install, adopt):
    untouched = versions(api, install(objects, tool))
    refused = adopt(settings, "--yes")
    assert refused.status == 1
    assert reason in refused.err
    assert versions(api, objects) == untouched


def test_kubeadms_addons_stay_beside_a_new_cni(api, stack, install, adopt):
    objects = install(others.kubeadm_addons(), "kubeadm")
    untouched = versions(api, objects)
    outcome = adopt(NO_MONITORS | {"distribution": "kubeadm", "serviceCidr": "10.3.0.0/16"})
    assert outcome.status == 0, outcome.err
    assert "Nothing to adopt" in outcome.out
    stack.up()
    services = api.items(path("services"))
    assert [each["metadata"]["name"] for each in services if each["spec"]["ports"][0]["port"] == 53] == ["kube-dns"]
    stack.destroy()
    assert versions(api, objects) == untouched


def test_an_object_that_changes_after_it_was_shown_is_not_taken(
    api, stack, base_settings, install, capsys, monkeypatch
):
    install([manifest("ConfigMap", "coredns", data={"Corefile": ""})], "kubectl")

    class EditsBeforeAnswering(io.StringIO):
        def readline(self):
            api.patch(path("configmaps", "coredns"), {"data": {"corp.server": ""}})
            return "yes\n"

    stack.configure(base_settings)
    monkeypatch.setattr("sys.stdin", EditsBeforeAnswering())
    assert main(["adopt", str(stack.file)]) == 1
    assert "someone changed ConfigMap coredns" in capsys.readouterr().err
    assert ADOPTION_MARK not in api.get(path("configmaps", "coredns"))["metadata"]["annotations"]


def test_a_release_outside_kube_system_is_refused_untouched(api, plane, install, adopt, tmp_path):
    helm = Helm(tmp_path, plane.kubeconfig, namespace="default")
    chart.install(helm, plane, hubble={}, envoy={"enabled": False})
    refused = adopt({"naming": "upstream"}, "--yes")
    assert refused.status == 1
    assert "Cilium runs in the namespace default" in refused.err
    assert helm.releases() == [chart.RELEASE]
    helm("uninstall", chart.RELEASE)
    wait_for("its namespace to go", lambda: not api.find(path("namespaces", "cilium-secrets")))


def test_the_chart_as_kubectl_applied_it(api, plane, stack, nodes, adopt, tmp_path):
    """It comes last, and leaves the cluster as it is."""
    objects = chart.apply_template(Helm(tmp_path), plane, hubble={})
    chart.wait_until_ready(api)
    before = uids(api, objects)
    settings = NO_MONITORS | {"naming": "upstream", "coredns": {"enable": False}, "kubeProxy": {"enable": False}}

    adopted = adopt(settings, "--yes")
    assert adopted.status == 0, adopted.err
    assert "Left without an owner\n  ConfigMap kube-system/cilium-dashboard:" in adopted.out
    stack.up()
    assert uids(api, objects) == before
    assert differing_fields(api, stack) == {}
