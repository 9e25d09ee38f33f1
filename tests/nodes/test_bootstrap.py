"""The example program takes two bare machines to a working cluster. The tests share it; the last take it apart.

The machines have containerd and images, and nothing else. A stand-in for `ssh` enters them, and the fixture does what
their systemd units would: it starts etcd and the kubelet once their files are there.
"""

import base64
import contextlib
import dataclasses
import http.client
import json
import os
import shlex
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from eyewall.cli.assets import find_assets
from sandbox import REPOSITORY, SandboxError, provider
from sandbox.api import KubeApi, path
from sandbox.nodes import images
from sandbox.nodes.archive import Image
from sandbox.nodes.cluster import node_settings
from sandbox.nodes.hub import Hub
from sandbox.nodes.node import Node
from sandbox.processes import run
from sandbox.stack import Stack
from sandbox.toolchain import program
from sandbox.waiting import wait_for
from tests import key_leaks

STATIC_PODS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
ETCD_TLS = "/etc/ssl/etcd/etcd"


@dataclasses.dataclass
class Machines:
    hub: Hub
    controller: Node
    worker: Node
    stack: Stack
    config: dict
    api: KubeApi = None

    def assets(self):
        return find_assets(self.stack.pulumi("stack", "export", "--show-secrets"), None)

    def as_worker(self, *arguments, stdin=""):
        """kubectl, with the certificate that the worker's kubelet was given."""
        flags = ("--kubeconfig=/var/lib/kubelet/kubeconfig", "--cache-dir=/run/kubectl")
        return self.worker.run(program("kubectl"), *flags, *arguments, stdin=stdin)


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    directory = tmp_path_factory.mktemp("machines")
    provider.built()
    version = run([program("kubelet"), "--version"]).split()[-1].removeprefix("v")
    with Hub(directory) as hub:
        controller, worker = hub.add_node(), hub.add_node()
        for node in hub.nodes:
            node.enable_bridge_cni()
            for image in images.standard().values():
                node.load(image)
        for name in STATIC_PODS:
            # These programs need the dynamic loader, which `ldd` lists only for one that has libraries too.
            files = {f"/usr/local/bin/{name}": program(name), **images.in_place("/usr/bin/true")}
            controller.load(Image(name, files), f"registry.k8s.io/{name}:v{version}")

        stack = Stack(
            directory / "stack",
            network=hub,
            program=REPOSITORY / "examples/bootstrap-program",
            env={"PATH": os.pathsep.join([str(_ssh(directory, hub)), str(program("pulumi").parent), os.defpath])},
        )
        config = {
            "controllers": [controller.address],
            "workers": [worker.address],
            "settings": {**node_settings(version), "networking": "none", "cilium": {}},
        }
        stack.configure(config)
        update = stack.start("up", preview=True)
        try:
            _boot(controller, update, etcd=True)
            _boot(worker, update, etcd=False)
            update.wait(check=True)
        finally:
            update.kill()

        running = Machines(hub, controller, worker, stack, config)
        (directory / "admin.conf").write_text(stack.outputs()["kubeconfig"])
        running.api = KubeApi(directory / "admin.conf", hub)
        _start_workloads(running)
        yield running


def _ssh(directory, hub):
    cases = "".join(f'{node.address}) shift 2; exec {shlex.join(node.command())} "$@";;\n' for node in hub.nodes)
    script = directory / "bin" / "ssh"
    script.parent.mkdir()
    script.write_text(f'#!/bin/sh\ncase "$1" in\n{cases}esac\nexit 255\n')
    script.chmod(0o755)
    return script.parent


def _boot(node, update, *, etcd):
    def provisioned():
        update.process.require_running()
        return node.run("sh", "-c", "test -s /etc/kubernetes/kubeconfig && echo yes || true")

    wait_for(f"the files of {node.name}", provisioned, timeout=600)
    if etcd:
        clients, peers = f"https://{node.address}:2379", f"https://{node.address}:2380"
        flags = {
            "data-dir": "/var/lib/etcd",
            "listen-client-urls": clients,
            "advertise-client-urls": clients,
            "listen-peer-urls": peers,
            "initial-advertise-peer-urls": peers,
            "initial-cluster": f"default={peers}",
        }
        for prefix, use in (("", "server"), ("peer-", "peer")):
            flags[f"{prefix}client-cert-auth"] = "true"
            flags[f"{prefix}trusted-ca-file"] = f"{ETCD_TLS}/{use}-ca.crt"
            flags[f"{prefix}cert-file"] = f"{ETCD_TLS}/{use}.crt"
            flags[f"{prefix}key-file"] = f"{ETCD_TLS}/{use}.key"
        node.start("etcd", program("etcd"), *(f"--{flag}={value}" for flag, value in flags.items()))
    node.start_kubelet(
        "/var/lib/kubelet/kubeconfig",
        "/etc/kubernetes/ca.crt",
        {"staticPodPath": "/etc/kubernetes/manifests", "rotateCertificates": True},
        ["--bootstrap-kubeconfig=/etc/kubernetes/kubeconfig"],
    )


def _start_workloads(machines):
    """On each node, a pod named after it that mounts a Secret of that name."""
    for node in machines.hub.nodes:
        metadata = {"name": node.name, "namespace": "default"}
        machines.api.create(path("secrets", namespace="default"), {"metadata": metadata, "stringData": {"a": "b"}})
        container = {"name": "main", "image": images.python().reference, "command": images.IDLE}
        spec = {
            "nodeName": node.name,
            "terminationGracePeriodSeconds": 1,
            "containers": [{**container, "volumeMounts": [{"name": "own", "mountPath": "/own"}]}],
            "volumes": [{"name": "own", "secret": {"secretName": node.name}}],
        }
        machines.api.create(path("pods", namespace="default"), {"metadata": metadata, "spec": spec})

    def all_running():
        return all(pod["status"]["phase"] == "Running" for pod in machines.api.items(path("pods", namespace="default")))

    wait_for("a pod on each node", all_running, timeout=300)


def _in_pod(machines, code):
    """This also takes the API server's certificate for kubelets, and its binding."""
    return machines.api.kubectl("exec", "-n", "default", machines.worker.name, "--", "python", "-c", code).strip()


def _get(machines, port, url, *, tls=None, token=None):
    """The status and body of a request to the controller. Without `tls`, it is plain HTTP."""
    host = machines.controller.address
    with machines.hub.entered():
        link = http.client.HTTPSConnection(host, port, context=tls) if tls else http.client.HTTPConnection(host, port)
        try:
            link.request("GET", url, headers={"Authorization": f"Bearer {token}"} if token else {})
            response = link.getresponse()
            return response.status, response.read().decode()
        finally:
            link.close()


def test_a_kubelet_runs_the_control_plane_from_the_static_pods(machines):
    def running():
        pods = machines.api.items(path("pods"), "tier=control-plane")
        found = {pod["metadata"]["name"]: pod for pod in pods if pod["status"]["phase"] == "Running"}
        return all(f"{name}-{machines.controller.name}" in found for name in STATIC_PODS) and found

    pods = wait_for("the static pods' mirrors", running)
    for name in STATIC_PODS:
        assert pods[f"{name}-node1"]["metadata"]["annotations"]["kubernetes.io/config.source"] == "file"
        log = machines.api.get(path("pods", f"{name}-node1/log"))
        assert "has been deprecated" not in log
    assert machines.controller.run("stat", "-c", "%a %u", "/etc/kubernetes/pki/ca.key") == "600 0\n"


def test_etcd_holds_the_cluster_and_answers_only_to_its_own_ca(machines, tmp_path):
    assets = machines.assets()

    def health(client):
        tls = ssl.create_default_context(cadata=assets["tls/etcd/etcd-client-ca.crt"])
        if client:
            (tmp_path / "client").write_text(assets[f"{client}.crt"] + assets[f"{client}.key"])
            tls.load_cert_chain(tmp_path / "client")
        return _get(machines, 2379, "/health", tls=tls)[0]

    assert "etcd ok" in machines.api.get("/readyz?verbose")
    assert health("tls/etcd/etcd-client") == 200
    for stranger in (None, "tls/k8s/apiserver-kubelet-client"):
        with pytest.raises((ssl.SSLError, ConnectionError)):
            health(stranger)


def test_a_second_kubelet_joins_with_the_token_and_has_its_certificate_approved(machines):
    approved = {
        x509.load_pem_x509_certificate(base64.b64decode(request["status"]["certificate"])).subject.rfc4514_string()
        for request in machines.api.items(REQUESTS)
        if request["spec"]["username"] == "system:bootstrap:ew0001"
        and [condition["reason"] for condition in request["status"].get("conditions", [])] == ["AutoApproved"]
    }
    assert approved == {f"CN=system:node:{node.name},O=system:nodes" for node in machines.hub.nodes}
    node = machines.api.get(path("nodes", machines.worker.name))
    assert ("Ready", "True") in [(found["type"], found["status"]) for found in node["status"]["conditions"]]
    assert node["spec"]["podCIDR"] in ("10.20.0.0/24", "10.20.1.0/24")


def test_a_node_can_renew_its_certificate(machines):
    subject = x509.Name.from_rfc4514_string(f"CN=system:node:{machines.worker.name},O=system:nodes")
    key = ec.generate_private_key(ec.SECP256R1())
    signed = x509.CertificateSigningRequestBuilder().subject_name(subject).sign(key, hashes.SHA256())
    spec = {
        "request": base64.b64encode(signed.public_bytes(serialization.Encoding.PEM)).decode(),
        "signerName": "kubernetes.io/kube-apiserver-client-kubelet",
        "usages": ["digital signature", "client auth"],
    }
    body = json.dumps({"metadata": {"name": "renewal"}, "spec": spec})
    machines.as_worker("create", "--raw", REQUESTS, "-f", "-", stdin=body)
    assert wait_for("the renewal", lambda: machines.api.get(f"{REQUESTS}/renewal")["status"].get("certificate"))


def test_a_pod_resolves_kubernetes_default(machines):
    assert _in_pod(machines, "import socket; print(socket.gethostbyname('kubernetes.default'))") == "10.3.0.1"
    assert (
        machines.stack.outputs()["clusterDnsIp"] == machines.api.get(path("services", "coredns"))["spec"]["clusterIP"]
    )


def test_oidc_discovery_answers_with_a_valid_certificate(machines):
    code = """
import base64, json, ssl, urllib.request
account = "/var/run/secrets/kubernetes.io/serviceaccount"
token, tls = open(f"{account}/token").read(), ssl.create_default_context(cafile=f"{account}/ca.crt")
tls.verify_flags |= ssl.VERIFY_X509_STRICT
def get(url):
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
    return json.load(urllib.request.urlopen(request, context=tls))
header, claims = (json.loads(base64.urlsafe_b64decode(part + "==")) for part in token.split(".")[:2])
found = get(claims["iss"] + "/.well-known/openid-configuration")
print(json.dumps([found["issuer"], found["jwks_uri"], header["kid"], get(found["jwks_uri"])["keys"][0]["kid"]]))
"""
    issuer, jwks, signed_with, published = json.loads(_in_pod(machines, code))
    assert issuer == "https://kubernetes.default.svc.cluster.local"
    assert jwks == f"{issuer}/openid/v1/jwks"
    assert signed_with == published


@pytest.mark.parametrize(("port", "metric"), [(10257, "node_collector_"), (10259, "scheduler_schedule_attempts")])
def test_metrics_answer_over_https_to_a_bearer_token_only(machines, port, metric):
    api, account = machines.api, f"scraper-{port}"
    api.kubectl("create", "serviceaccount", "-n", "default", account)
    api.kubectl(
        "create",
        "clusterrolebinding",
        account,
        "--clusterrole=system:monitoring",
        f"--serviceaccount=default:{account}",
    )
    allowed, other = (api.kubectl("create", "token", "-n", "default", name).strip() for name in (account, "default"))
    # Both make a self-signed certificate at each start.
    tls = ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE

    status, body = _get(machines, port, "/metrics", tls=tls, token=allowed)
    assert status == 200
    assert metric in body
    assert _get(machines, port, "/metrics", tls=tls)[0] == 403
    assert _get(machines, port, "/metrics", tls=tls, token=other)[0] == 403
    assert _get(machines, port, "/metrics", tls=tls, token="made-up")[0] == 401
    # Go answers plain HTTP with a 400 and closes at once, which may reset the connection before the answer is read.
    with contextlib.suppress(ConnectionResetError):
        assert _get(machines, port, "/metrics", token=allowed)[0] == 400


def test_the_control_plane_opens_no_other_port(machines):
    sockets = machines.controller.run("ss", "-Hltnp").splitlines()
    ports = {
        name: [int(line.split()[3].rpartition(":")[2]) for line in sockets if f'"{name[:15]}"' in line]
        for name in STATIC_PODS
    }
    assert ports == {"kube-apiserver": [6443], "kube-controller-manager": [10257], "kube-scheduler": [10259]}


def test_no_key_is_in_the_state_or_in_a_log(machines):
    secrets = key_leaks.secrets_of(machines.assets())
    stored = [file for folder in ("state", "logs") for file in (machines.stack.directory / folder).rglob("*.*")]
    assert not key_leaks.leaked(secrets, "".join(file.read_text() for file in stored if file.is_file()))


def test_a_second_update_changes_nothing(machines):
    assert machines.stack.up().changes == {}


def test_a_node_reads_its_own_secrets_and_not_another_nodes(machines):
    assert machines.as_worker("get", "secret", "-n", "default", machines.worker.name, "-o", "name")
    for arguments in (["secret", machines.controller.name], ["secrets"]):
        with pytest.raises(SandboxError, match="Forbidden"):
            machines.as_worker("get", "-n", "default", *arguments)


def test_a_node_can_neither_evict_from_another_nor_delete_it(machines):
    other = machines.controller.name
    eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": other}})
    with pytest.raises(SandboxError, match="Forbidden"):
        machines.as_worker("create", "--raw", path("pods", f"{other}/eviction", "default"), "-f", "-", stdin=eviction)
    with pytest.raises(SandboxError, match="Forbidden"):
        machines.as_worker("delete", "--raw", path("nodes", other))


def test_a_node_drains_and_removes_itself(machines):
    name = machines.worker.name
    machines.as_worker("drain", name, "--ignore-daemonsets", "--force", "--grace-period=1", "--timeout=5m")
    assert machines.api.find(path("pods", name, "default")) is None

    machines.worker.stop("kubelet")
    machines.as_worker("delete", "node", name)
    assert machines.api.find(path("nodes", name)) is None


def test_a_new_name_changes_only_the_api_servers_files_and_is_then_served(machines):
    def answers_to(name):
        tls = ssl.create_default_context(cadata=before["tls/k8s/ca.crt"])
        with machines.hub.entered():
            link = http.client.HTTPConnection(machines.controller.address, 6443)
            try:
                link.connect()
                tls.wrap_socket(link.sock, server_hostname=name).close()
            except OSError:
                return False
            finally:
                link.close()
        return True

    before = machines.assets()
    assert answers_to("kubernetes.default")
    assert not answers_to("api.example.com")

    bootstrap = {
        "enable": True,
        "etcdServers": machines.config["controllers"],
        "extraApiserverNames": "api.example.com",
    }
    machines.stack.configure({**machines.config, "settings": {**machines.config["settings"], "bootstrap": bootstrap}})
    machines.stack.up()

    changed = {path for path, text in machines.assets().items() if text != before[path]}
    assert changed == {"tls/k8s/apiserver.crt", "static-manifests/kube-apiserver.yaml"}
    wait_for("the new name", lambda: answers_to("api.example.com"))
