"""The control plane's files, made by the real component with the real key provider in place of the engine."""

import asyncio
import base64
import concurrent.futures
import functools
import ipaddress
import json
import subprocess
import sys

import pulumi
import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.x509 import verification
from pulumi.runtime import rpc, stack

from eyewall import testing
from eyewall.components import ClusterNetwork, ControlPlaneAssets
from eyewall.components.keys import resources
from eyewall.components.rendering import HIDDEN
from eyewall.config import ConfigError
from tests.support import certificate
from tests.unit.support import DUAL_STACK, ENDPOINT, IPV6_ONLY, config, objects

ON = {"enable": True, "etcdServers": ["etcd0.example.com", "192.0.2.21:12379", "2001:db8::22"]}
PODS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")


class _Engine(pulumi.runtime.Mocks):
    def new_resource(self, args):
        if not args.typ.endswith(":Key"):
            return args.name, args.inputs
        provider = resources.KeyProvider()
        checked = provider.check({}, {key: rpc.unwrap_rpc_secret(value) for key, value in args.inputs.items()})
        return args.name, provider.create(checked.inputs).outs

    def call(self, args):
        return {}


def generate(*, host=None, bootstrap=None, **settings):
    return _generate(json.dumps([host, {**settings, "bootstrap": {**ON, **(bootstrap or {})}}]))


@functools.cache
def _generate(arguments):
    host, settings = json.loads(arguments)

    async def run():
        pulumi.runtime.set_mocks(_Engine(), preview=False)
        plane = ControlPlaneAssets("test", config(**settings), apiserver_host=host and pulumi.Output.from_input(host))
        for secret in (plane.assets, plane.admin_kubeconfig, plane.kubelet_kubeconfig, plane.kubeconfig_when_ready()):
            assert await secret.is_secret()
        assets = await plane.assets.future()
        assert await plane.admin_kubeconfig.future() == assets["auth/admin.conf"]
        assert await plane.kubelet_kubeconfig.future() == assets["auth/bootstrap-kubelet.conf"]
        await stack.wait_for_rpcs()
        return assets

    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()


def names_in(text):
    found = certificate(text).extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return {str(name.value) for name in found}


def pod(assets, name):
    return yaml.safe_load(assets[f"static-manifests/{name}.yaml"])["spec"]


def flags(assets, name):
    return dict(word.removeprefix("--").split("=", 1) for word in pod(assets, name)["containers"][0]["command"][1:])


def server(assets, user):
    return yaml.safe_load(assets[f"auth/{user}.conf"])["clusters"][0]["cluster"]["server"]


def test_the_paths_are_frozen():
    folders = {}
    for path in generate():
        folder, _, name = path.rpartition("/")
        folders[folder] = f"{folders.get(folder, '')} {name}".strip()
    assert folders == {
        "auth": "admin.conf bootstrap-kubelet.conf controller-manager.conf scheduler.conf",
        "manifests": "bootstrap-token.yaml cluster-role-bindings.yaml kubelet-delete-cluster-role.yaml",
        "static-manifests": "kube-apiserver.yaml kube-controller-manager.yaml kube-scheduler.yaml",
        "tls/etcd": "etcd-client-ca.crt etcd-client.crt etcd-client.key peer-ca.crt peer.crt peer.key "
        "server-ca.crt server.crt server.key",
        "tls/k8s": "aggregation-ca.crt aggregation-client.crt aggregation-client.key apiserver-kubelet-client.crt "
        "apiserver-kubelet-client.key apiserver.crt apiserver.key ca.crt ca.key "
        "service-account.key service-account.pub",
    }


def test_the_pulumi_names_are_frozen_and_only_the_roots_are_protected():
    found = testing.record_stack(config(bootstrap=ON)).resources
    prefix = "eyewall:index:ControlPlaneAssets$pulumi-python:dynamic/eyewall:Key::control-plane-"
    keys = {item.urn.partition(prefix)[2]: item.request for item in found if prefix in item.urn}
    roots = {"ca", "etcd-ca", "aggregation-ca", "service-account"}
    assert {name for name, request in keys.items() if request.protect} == roots
    assert " ".join(sorted(keys.keys() - roots)) == (
        "admin aggregation-client apiserver apiserver-kubelet-client controller-manager etcd-client etcd-peer "
        "etcd-server scheduler token"
    )
    assert all(list(request.additionalSecretOutputs) == ["pem"] for request in keys.values())


@pytest.mark.parametrize(
    ("leaf", "authority"),
    [
        ("k8s/apiserver", "k8s/ca"),
        ("k8s/apiserver-kubelet-client", "k8s/ca"),
        ("k8s/aggregation-client", "k8s/aggregation-ca"),
        ("etcd/etcd-client", "etcd/server-ca"),
        ("etcd/server", "etcd/etcd-client-ca"),
        ("etcd/peer", "etcd/peer-ca"),
    ],
)
def test_each_certificate_has_its_key_and_the_ca_that_its_peer_trusts(leaf, authority):
    assets = generate()
    issued = certificate(assets[f"tls/{leaf}.crt"])
    issued.verify_directly_issued_by(certificate(assets[f"tls/{authority}.crt"]))
    assert (
        issued.public_key() == serialization.load_pem_private_key(assets[f"tls/{leaf}.key"].encode(), None).public_key()
    )


def test_the_three_cas_differ():
    assert len({generate()[f"tls/{path}.crt"] for path in ("k8s/ca", "k8s/aggregation-ca", "etcd/peer-ca")}) == 3


@pytest.mark.parametrize(
    ("user", "subject"),
    [
        ("admin", "CN=kubernetes-admin,O=system:masters"),
        ("scheduler", "CN=system:kube-scheduler"),
        ("controller-manager", "CN=system:kube-controller-manager"),
    ],
)
def test_each_kubeconfig_signs_in_as_its_own_user(user, subject):
    login = yaml.safe_load(generate()[f"auth/{user}.conf"])["users"][0]["user"]
    issued = certificate(base64.b64decode(login["client-certificate-data"]).decode())
    assert issued.subject.rfc4514_string() == subject
    issued.verify_directly_issued_by(certificate(generate()["tls/k8s/ca.crt"]))


def test_kubelets_get_the_token_in_the_secret_and_no_certificate():
    assets = generate(bootstrap={"keyGenerations": {"token": 12}})
    secret = yaml.safe_load(assets["manifests/bootstrap-token.yaml"])
    login = yaml.safe_load(assets["auth/bootstrap-kubelet.conf"])["users"][0]["user"]
    assert secret["metadata"]["name"] == "bootstrap-token-ew0012"
    assert login == {"token": "{token-id}.{token-secret}".format_map(secret["stringData"])}


def test_the_api_servers_certificate_covers_every_endpoint_form():
    assets = generate(
        host="https://made-later.example.com:8443",
        apiserver={
            "host": "API.example.com.",
            "loadBalancer": {"domain": "lb.example.com", "address": "192.0.2.10"},
            "localProxy": {"port": 7445},
            "controlPlane": ["192.0.2.11", "[2001:db8:0::12]:6443", "node3.example.com"],
        },
        cilium={"apiServerUrls": ["https://192.0.2.31:6443", "https://192.0.2.32:6443"]},
        bootstrap={"extraApiserverNames": ["next.example.com"]},
        clusterDomainSuffix="prod.internal",
        **DUAL_STACK,
    )
    addresses = {"192.0.2.10", "192.0.2.11", "2001:db8::12", "192.0.2.31", "192.0.2.32", "127.0.0.1", "::1"}
    addresses |= {"10.3.0.1", "fd00:3::1"}
    hosts = {f"{label}.example.com" for label in ("made-later", "api", "lb", "node3", "next")} | {"localhost"}
    hosts |= {"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.prod.internal"}
    assert names_in(assets["tls/k8s/apiserver.crt"]) == addresses | hosts
    policy = verification.PolicyBuilder().store(verification.Store([certificate(assets["tls/k8s/ca.crt"])]))
    for name in [*map(x509.DNSName, hosts), *(x509.IPAddress(ipaddress.ip_address(text)) for text in addresses)]:
        policy.build_server_verifier(name).verify(certificate(assets["tls/k8s/apiserver.crt"]), [])
    assert server(assets, "admin") == server(assets, "bootstrap-kubelet") == "https://made-later.example.com:8443"


def test_etcd_is_dialled_at_the_names_in_its_certificates():
    assets, members = generate(), {"etcd0.example.com", "192.0.2.21", "2001:db8::22"}
    assert flags(assets, "kube-apiserver")["etcd-servers"] == (
        "https://etcd0.example.com:2379,https://192.0.2.21:12379,https://[2001:db8::22]:2379"
    )
    assert names_in(assets["tls/etcd/peer.crt"]) == members
    assert names_in(assets["tls/etcd/server.crt"]) == members | {"localhost", "127.0.0.1", "::1"}


@pytest.mark.parametrize(
    ("apiserver", "secure_port", "listens", "admin", "kubelet"),
    [
        ({"host": "a.example:443"}, None, 443, "a.example:443", "a.example:443"),
        ({"host": "a.example:443"}, 6443, 6443, "a.example:443", "a.example:443"),
        ({"loadBalancer": {"domain": "a.example", "port": 8443}}, None, 6443, "a.example:8443", "a.example:8443"),
        (
            {"localProxy": {"port": 7445}, "controlPlane": "2001:db8::1"},
            None,
            6443,
            "[2001:db8::1]:6443",
            "127.0.0.1:7445",
        ),
    ],
)
def test_each_client_dials_a_port_that_leads_to_the_api_server(apiserver, secure_port, listens, admin, kubelet):
    assets = generate(apiserver=apiserver, bootstrap={"securePort": secure_port})
    assert flags(assets, "kube-apiserver")["secure-port"] == str(listens)
    assert server(assets, "scheduler") == server(assets, "controller-manager") == f"https://127.0.0.1:{listens}"
    assert (server(assets, "admin"), server(assets, "bootstrap-kubelet")) == (f"https://{admin}", f"https://{kubelet}")


@pytest.mark.parametrize(
    ("settings", "pods", "services", "masks"),
    [
        (
            {"podCidr": ["10.20.0.0/14", "10.40.0.0/16"], "cilium": {"nodeMaskSize": 25}},
            "10.20.0.0/14",
            "10.3.0.0/16",
            {4: 25},
        ),
        (DUAL_STACK, "10.20.0.0/14,fd00:20::/56", "10.3.0.0/16,fd00:3::/112", {4: 24, 6: 64}),
        (IPV6_ONLY, "fd00:20::/56", "fd00:3::/112", {6: 64}),
    ],
)
def test_the_ranges_are_the_networks(settings, pods, services, masks):
    assets = generate(**settings)
    manager = flags(assets, "kube-controller-manager")
    assert manager["cluster-cidr"] == pods
    assert (
        manager["service-cluster-ip-range"] == flags(assets, "kube-apiserver")["service-cluster-ip-range"] == services
    )
    assert {int(flag[-1]): int(size) for flag, size in manager.items() if "mask-size" in flag} == masks


@pytest.mark.parametrize("name", PODS)
def test_a_static_pod_mounts_both_trust_stores_and_every_file_that_it_names(name):
    assets = generate()
    spec = pod(assets, name)
    volumes = {volume["name"]: volume["hostPath"]["path"] for volume in spec["volumes"]}
    mounts = spec["containers"][0]["volumeMounts"]
    same_place = {mount["mountPath"] for mount in mounts if volumes[mount["name"]] == mount["mountPath"]}
    assert {"/etc/ssl/certs", "/etc/pki"} < same_place
    assert all(mount["readOnly"] for mount in mounts)
    placed = {f"/etc/kubernetes/pki/{path.rpartition('/')[2]}" for path in assets if path.startswith(("tls", "auth"))}
    read = {value for value in flags(assets, name).values() if value.startswith("/")}
    assert read and read <= placed
    assert all(path.startswith(tuple(same_place)) for path in read)
    assert not {"port", "insecure-port", "address", "cloud-provider", "feature-gates"} & flags(assets, name).keys()


def test_the_controller_manager_and_scheduler_delegate_to_the_api_server():
    assets = generate()
    for name in ("controller-manager", "scheduler"):
        given = flags(assets, f"kube-{name}")
        kubeconfigs = {given[flag] for flag in ("kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig")}
        assert kubeconfigs == {f"/etc/kubernetes/pki/{name}.conf"}
    assert flags(assets, "kube-controller-manager")["controllers"] == "*,tokencleaner"
    assert "/var/lib/kubelet/volumeplugins" in assets["static-manifests/kube-controller-manager.yaml"]
    assert "/etc/kubernetes/pki" not in [
        volume["hostPath"]["path"] for volume in pod(assets, "kube-scheduler")["volumes"]
    ]


def test_the_first_issuer_signs_and_publishes_and_the_rest_stay_valid():
    assert flags(generate(clusterDomainSuffix="prod.internal"), "kube-apiserver")["service-account-issuer"] == (
        "https://kubernetes.default.svc.prod.internal"
    )
    assets = generate(bootstrap={"serviceAccountIssuer": ["https://new.example/a/", "https://old.example"]})
    command = pod(assets, "kube-apiserver")["containers"][0]["command"]
    assert [word.partition("=")[2] for word in command if "issuer" in word or "jwks" in word] == [
        "https://new.example/a/",
        "https://old.example",
        "https://new.example/a/openid/v1/jwks",
    ]


@pytest.mark.parametrize(("version", "health"), [("1.30.9", "/healthz"), ("1.31.0", "/livez")])
def test_images_and_probes_follow_the_version(version, health):
    assets = generate(kubernetesVersion=version, registry="mirror.example.com")
    for name in PODS:
        assert pod(assets, name)["containers"][0]["image"] == f"mirror.example.com/{name}:v{version}"
    assert pod(assets, "kube-scheduler")["containers"][0]["livenessProbe"]["httpGet"]["path"] == health


def test_the_network_applies_the_same_objects_before_any_workload():
    documents = [
        found
        for path, text in generate().items()
        if path.startswith("manifests/")
        for found in yaml.safe_load_all(text)
    ]
    recorded = [item for item in testing.record_stack(config(bootstrap=ON)).resources if item.is_object]
    applied = {item.urn: item.inputs for item in recorded if "BootstrapObjects" in item.urn}

    def gist(manifest):
        return [manifest["kind"], manifest["metadata"]["name"], *map(manifest.get, ("rules", "roleRef", "subjects"))]

    assert sorted(map(gist, applied.values())) == sorted(map(gist, documents))
    workloads = [item for item in recorded if item.inputs["kind"] in ("DaemonSet", "Deployment")]
    assert workloads
    assert all(applied.keys() <= set(item.dependencies) for item in workloads)


def test_render_shows_a_placeholder_for_the_token():
    assert objects(bootstrap=ON)["Secret/bootstrap-token-ew0001"]["stringData"]["token-secret"] == HIDDEN


def test_the_two_components_refuse_to_disagree_with_the_setting():
    with pytest.raises(ConfigError, match=r"bootstrap\.enable: is false"):
        testing.record(lambda: ControlPlaneAssets("test", config()))
    with pytest.raises(ConfigError, match=r"bootstrap\.enable: is true"):
        testing.record(lambda: ClusterNetwork("test", config(bootstrap=ON), context="test"))


def test_a_program_loads_the_keys_only_if_it_has_some_and_never_cryptography():
    code = f"""
import sys
from eyewall import testing
from eyewall.config import ClusterConfig
ours = ("bootstrap.assets", "hubble_relay.build", "keys.resources")
watched = ["cryptography", *(f"eyewall.components.{{name}}" for name in ours)]
for settings in ({{}}, {{"bootstrap": {ON}, "cilium": {{"hubble": {{"relay": {{"enable": True}}}}}}}}):
    testing.objects(ClusterConfig(**{ENDPOINT}, **settings))
    print(*(name.rpartition(".")[2] for name in watched if name in sys.modules))
"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert loaded.splitlines() == ["", "assets build resources"]
