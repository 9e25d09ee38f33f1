"""The comparison and the repair against the real API server, and the requests of a provider from 4.29 on.

That provider cannot be built here. It creates with a POST under its own manager. It updates with a forced apply under
ours, and before that hands us the fields of its own manager, except in a preview.
"""

import base64
import http.server
import json
import ssl
import threading

import pytest

from eyewall.changes import drift
from eyewall.changes.facts import ObjectRef
from eyewall.cluster import comparison
from eyewall.cluster.client import connect
from eyewall.cluster.patient import PatientClient
from eyewall.cluster.rollout import repair, workloads
from eyewall.components.updates import replacing
from eyewall.config import constants
from sandbox.api import ApiError, path
from sandbox.certificates import Authority
from sandbox.control_plane import ControlPlane
from sandbox.waiting import wait_for
from tests.engine.service_map_requests import ServiceMapRequests
from tests.unit.support import objects

LARGE = {"cilium": {"agent": {"resources": {"requests": {"memory": "1Gi", "cpu": "0.5"}}}}}
AGENTS = "DaemonSet/cilium"


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("plane"), controllers=False) as plane:
        yield plane


@pytest.fixture(scope="module")
def client(plane):
    with connect(str(plane.kubeconfig), None) as client:
        yield client


@pytest.fixture(scope="module")
def patient(client):
    return PatientClient(client, 10)


def provider_writes(api, manifest, *, is_preview=False):
    return api.apply(manifest, manager=constants.FIELD_MANAGER, force=True, dry_run=is_preview)


def differences(api, client, manifest):
    return comparison.compare(client, manifest, api.get(api.path_of(manifest))).differences


def test_what_a_newer_provider_created_takes_a_change_that_drops_a_field(api, client, patient):
    installed = objects(cilium={"agent": {"resources": {"limits": {"memory": "512Mi"}}}})
    installed = {name: each for name, each in installed.items() if not each["apiVersion"].startswith("cilium.io")}
    for manifest in installed.values():
        api.create(f"{api.path_of(manifest).rpartition('/')[0]}?fieldManager={drift.CREATOR}", manifest)
    changed = objects(**LARGE)[AGENTS]
    with pytest.raises(ApiError, match="must be less than or equal to memory limit"):
        provider_writes(api, changed, is_preview=True)

    for manifest in installed.values():
        created = api.get(api.path_of(manifest))
        assert drift.is_under_its_creator(created) and differences(api, client, manifest) == []
        workloads.pass_to_pulumi(patient, ObjectRef.of(manifest), drift.CREATOR)
        live = api.get(api.path_of(manifest))
        assert not drift.is_under_its_creator(live)
        assert provider_writes(api, manifest, is_preview=True).get("spec") == created.get("spec")
        if ObjectRef.of(manifest).is_workload:
            assert not workloads.would_restart(patient, live, manifest["spec"]["template"])

    assert workloads.would_restart(patient, api.get(api.path_of(changed)), changed["spec"]["template"])
    provider_writes(api, changed, is_preview=True)
    resources = provider_writes(api, changed)["spec"]["template"]["spec"]["containers"][0]["resources"]
    assert resources == {"requests": {"memory": "1Gi", "cpu": "500m"}}
    assert differences(api, client, changed) == []


def test_a_newer_providers_replacement_of_a_workload_is_rejected_with_our_reason(api):
    with pytest.raises(ApiError, match="Eyewall refuses to replace a workload"):
        api.create(f"{path('daemonsets')}?dryRun=All", objects()[AGENTS] | {"status": replacing.BAR})


def test_an_edit_that_excludes_a_field_of_ours_is_repaired(api, client, patient):
    manifest = objects(**LARGE)[AGENTS]
    before = provider_writes(api, manifest)["spec"]["template"]
    probe = {"op": "replace", "path": "/spec/template/spec/containers/0/livenessProbe"}
    api.patch(api.path_of(manifest), [probe | {"value": {"exec": {"command": ["true"]}}}], "json")
    assert "spec.template.spec.containers[cilium-agent].livenessProbe.httpGet" in differences(api, client, manifest)

    repair.write(patient, manifest)
    assert api.get(api.path_of(manifest))["spec"]["template"] == before


def test_a_key_that_is_added_to_a_selector_of_ours_is_an_edit(api, client):
    manifest = objects()["Service/coredns"]
    provider_writes(api, manifest)
    api.patch(api.path_of(manifest), {"metadata": {"labels": {"team": "a"}}, "spec": {"selector": {"typo": "1"}}})
    assert differences(api, client, manifest) == ["spec.selector.typo"]


def test_credentials_that_may_only_read_still_see_an_edit(api, plane, tmp_path):
    manifest = objects(**LARGE)[AGENTS]
    provider_writes(api, manifest)
    api.kubectl("create", "serviceaccount", "viewer", "--namespace=kube-system")
    api.kubectl("set", "image", "daemonset/cilium", "cilium-agent=other", "--namespace=kube-system")
    with connect(str(plane.token_kubeconfig(tmp_path / "viewer", "kube-system", "viewer")), None) as viewer:
        assert differences(api, viewer, manifest) == ["spec.template.spec.containers[cilium-agent].image"]


class Mirror(http.server.BaseHTTPRequestHandler):
    """A webhook that swaps the image, and stamps each request with a value of its own."""

    def do_POST(self):
        uid = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["request"]["uid"]
        patch = [
            {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "mirror.example.com/dns"},
            {"op": "add", "path": "/spec/template/metadata/annotations/stamp", "value": uid},
        ]
        answer = {"uid": uid, "allowed": True, "patchType": "JSONPatch"}
        answer["patch"] = base64.b64encode(json.dumps(patch).encode()).decode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": answer}
        self.wfile.write(json.dumps(review).encode())


def test_a_mutating_webhook_is_no_edit(api, client, tmp_path):
    manifest, authority = objects()["Deployment/coredns"], Authority()
    provider_writes(api, manifest)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*authority.server(["127.0.0.1"]).write(tmp_path / "webhook"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        where = {"url": f"https://127.0.0.1:{server.server_port}"}
        hook = {
            "name": "mirror.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": where | {"caBundle": base64.b64encode(authority.certificate).decode()},
            "rules": [
                {"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["*"], "resources": ["deployments"]}
            ],
        }
        kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration"}
        api.apply(kind | {"metadata": {"name": "mirror"}, "webhooks": [hook]})
        try:
            wait_for("the webhook", lambda: "mirror.example" in json.dumps(provider_writes(api, manifest)["spec"]))
            assert differences(api, client, manifest) == []
            api.patch(path("deployments", "coredns"), {"spec": {"template": {"spec": {"dnsPolicy": "ClusterFirst"}}}})
            assert differences(api, client, manifest) == ["spec.template.spec.dnsPolicy"]
        finally:
            server.shutdown()


class TestServiceMapMonitor(ServiceMapRequests):
    """It needs only an API server, and shares this one."""
