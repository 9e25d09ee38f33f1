"""Generated keys under the real engine. One stack lives through the tests: first with no cluster, then with one."""

import base64
import json
import sys
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from eyewall.cli.assets import find_assets
from eyewall.components.keys import pem, pki
from sandbox.api import path
from sandbox.processes import run
from sandbox.stack import Stack
from tests import key_leaks
from tests.support import QUIET, certificate

SHORT_LIVED = {"enable": True, "etcdServers": ["etcd.example.com"], "certificateDays": 10, "renewBeforeDays": 3}
LEAVES = {"admin", "aggregation-client", "apiserver", "apiserver-kubelet-client", "controller-manager", "scheduler"}
ETCD_LEAVES = {"etcd-client", "etcd-peer", "etcd-server"}
EXPIRING_CA = pki.new_authority("theirs", datetime.now(UTC) - pki.AUTHORITY_LIFETIME + timedelta(days=200))


class Life:
    """The stack, its settings so far, and every secret that it has ever held."""

    def __init__(self, directory, settings):
        self.stack = Stack(directory)
        self.settings = settings
        self.secrets = {EXPIRING_CA}
        self.stack.configure(settings)

    def change(self, **settings):
        self.settings = {key: value for key, value in {**self.settings, **settings}.items() if value is not None}
        self.stack.configure(self.settings)

    def change_bootstrap(self, **settings):
        self.change(bootstrap={**self.settings["bootstrap"], **settings})

    def supply(self, key, text):
        self.stack.pulumi("config", "set", "--secret", key, stdin=text)
        self.settings[key] = yaml.safe_load(self.stack.file.read_text())["config"][f"eyewall:{key}"]

    def exported(self):
        state = self.stack.pulumi("stack", "export", "--show-secrets")
        keys = [found for found in json.loads(state)["deployment"]["resources"] if found["type"].endswith(":Key")]
        self.secrets |= {json.loads(key["outputs"]["pem"]["plaintext"]) for key in keys}
        return state

    def assets(self):
        return find_assets(self.exported(), None)

    def eyewall(self, *arguments):
        command = [sys.executable, "-c", "import sys; from eyewall.cli.main import main; sys.exit(main())", *arguments]
        return run(command, cwd=self.stack.directory, env=self.stack.environment())


def changed_keys(result):
    steps = (step for step in result.steps if step.type.endswith(":Key") and step.op != "same")
    return {step.name.removeprefix("control-plane-") for step in steps}


def changed_files(before, after):
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def refusal(result):
    assert not result.ok
    assert "Traceback" not in result.output
    assert not changed_keys(result)
    return " ".join(result.output.split())


@pytest.fixture(scope="module")
def life(tmp_path_factory):
    life = Life(tmp_path_factory.mktemp("life"), {"apiserver": {"host": "a.example.com"}, "bootstrap": SHORT_LIVED})
    life.stack.up("--diff", preview=True)
    return life


def test_the_assets_need_no_cluster_and_the_command_writes_them(life, tmp_path):
    outputs = life.stack.outputs()
    assert outputs["clusterDnsIp"] == "10.3.0.10"
    assert outputs["assets"]["auth/admin.conf"] == outputs["adminKubeconfig"]
    assert outputs["assets"]["auth/bootstrap-kubelet.conf"] == outputs["kubeletKubeconfig"]

    life.eyewall("assets", tmp_path / "out", "--cwd", life.stack.project)
    assert {name: (tmp_path / "out" / name).read_text() for name in outputs["assets"]} == outputs["assets"]
    assert (tmp_path / "out/tls/k8s/ca.key").stat().st_mode & 0o777 == 0o600


def test_a_second_update_changes_nothing_even_with_a_refresh(life):
    before = life.assets()
    life.stack.up("--refresh", "--expect-no-changes")
    assert life.assets() == before


def test_a_new_endpoint_name_reissues_only_the_api_servers_certificate(life):
    before = life.assets()
    life.change(apiserver={"host": "b.example.com"})
    assert changed_keys(life.stack.preview("--diff")) == {"apiserver"}
    assert changed_keys(life.stack.up()) == {"apiserver"}
    after = life.assets()
    assert changed_files(before, after) == {
        "tls/k8s/apiserver.crt",
        "static-manifests/kube-apiserver.yaml",
        "auth/admin.conf",
        "auth/bootstrap-kubelet.conf",
    }
    assert after["auth/admin.conf"] == before["auth/admin.conf"].replace("a.example.com", "b.example.com")


def test_leaves_near_expiry_renew_under_the_same_cas(life):
    before = life.assets()
    life.change_bootstrap(certificateDays=365, renewBeforeDays=11)
    assert changed_keys(life.stack.up()) == LEAVES | ETCD_LEAVES
    after = life.assets()
    assert not [name for name in changed_files(before, after) if name.endswith((".key", "ca.crt", ".pub"))]
    renewed = certificate(after["tls/k8s/apiserver.crt"])
    renewed.verify_directly_issued_by(certificate(before["tls/k8s/ca.crt"]))
    assert renewed.not_valid_after_utc > datetime.now(UTC) + timedelta(days=364)


def test_a_new_service_account_key_takes_an_allowance(life):
    before = life.assets()
    life.change_bootstrap(keyGenerations={"serviceAccountKey": 2})
    entry = "bootstrap.keyGenerations.serviceAccountKey=2"
    assert f"add `{entry}` to allowChanges" in refusal(life.stack.up(check=False))
    assert life.assets() == before

    life.change(allowChanges=[entry])
    assert changed_keys(life.stack.up()) == {"service-account"}
    assert life.assets()["tls/k8s/service-account.pub"] != before["tls/k8s/service-account.pub"]
    life.change(allowChanges=None)


def test_a_supplied_ca_takes_an_allowance_warns_of_its_expiry_and_outlasts_its_setting(life):
    before = life.assets()
    life.supply("etcdCa", EXPIRING_CA)
    entry = f"etcdCa={pki.identity(EXPIRING_CA)}"
    assert f"add `{entry}` to allowChanges" in refusal(life.stack.up(check=False))
    assert life.assets() == before

    life.change(allowChanges=[entry])
    result = life.stack.up("--diff", preview=True)
    assert changed_keys(result) == {"etcd-ca", *ETCD_LEAVES}
    assert f"warning: etcdCa: the CA expires on {pki.expiry(EXPIRING_CA):%Y-%m-%d}" in result.output
    assert "kubernetesCa" not in result.output
    assert life.assets()["tls/etcd/peer-ca.crt"] == pem.certificate(EXPIRING_CA)

    life.change(allowChanges=None, etcdCa=None)
    assert changed_keys(life.stack.up()) == set()


def test_naming_a_cluster_adds_the_network_with_lasting_certificates_for_relay(life, plane, nodes):
    def hubble_secrets():
        found = (plane.api.get(path("secrets", f"hubble-{use}-certs"))["data"] for use in ("server", "relay-client"))
        return [{name: base64.b64decode(text).decode() for name, text in data.items()} for data in found]

    before = life.assets()
    life.change(cilium={"hubble": {"relay": {"enable": True}}}, **{"kubernetes:kubeconfig": str(plane.kubeconfig)})
    life.change(monitors=QUIET, wait=False)
    life.stack.up("--diff")
    agents, relay = hubble_secrets()
    for secret in (agents, relay):
        certificate(secret["tls.crt"]).verify_directly_issued_by(certificate(relay["ca.crt"]))
    token = base64.b64decode(plane.api.get(path("secrets", "bootstrap-token-ew0001"))["data"]["token-secret"]).decode()
    assert f"token: ew0001.{token}\n" in before["auth/bootstrap-kubelet.conf"]

    assert life.stack.up().changes == {}
    assert hubble_secrets() == [agents, relay]
    assert life.assets() == before


def test_a_new_token_takes_the_old_ones_place(life, plane):
    life.change_bootstrap(keyGenerations={"serviceAccountKey": 2, "token": 2})
    assert changed_keys(life.stack.up("--diff")) == {"token"}
    names = [secret["metadata"]["name"] for secret in plane.api.items(path("secrets"))]
    assert [name for name in names if name.startswith("bootstrap-token")] == ["bootstrap-token-ew0002"]


def test_forgetting_the_cluster_or_switching_off_is_refused(life, plane):
    before, settings = life.assets(), life.settings
    life.change(**{"kubernetes:kubeconfig": None})
    assert "kubernetes:context" in refusal(life.stack.up(check=False))

    life.change(**{**settings, "bootstrap": None})
    assert "add `bootstrap.enable=false` to allowChanges" in refusal(life.stack.up(check=False))
    life.change(**settings)
    assert plane.api.find(path("daemonsets", "cilium"))
    assert life.assets() == before


def test_no_key_was_ever_in_plain_text(life):
    exported = life.exported()
    life.change_bootstrap(extraApiserverNames=["c.example.com"])
    shown = [
        life.stack.pulumi("preview", "--json", "--show-sames"),
        life.stack.pulumi("stack", "output"),
        life.eyewall("render", life.stack.file),
        *(
            file.read_text()
            for folder in ("state", "logs")
            for file in (life.stack.directory / folder).rglob("*.*")
            if file.is_file()
        ),
    ]
    secrets = sorted(life.secrets)
    assert key_leaks.leaked(secrets, exported)
    assert not key_leaks.leaked(secrets, "".join(shown))
    assert "PRIVATE KEY" not in "".join(shown)


def test_new_certificates_are_saved_even_when_the_cluster_does_not_answer(life, plane):
    before = life.assets()
    life.change(**{"kubernetes:kubeconfig": str(plane.kubeconfig)})
    life.change_bootstrap(extraApiserverNames=["d.example.com"])
    plane.stop_apiserver()
    assert "cannot reach" in life.stack.up(check=False).output
    assert changed_files(before, life.assets()) == {"tls/k8s/apiserver.crt", "static-manifests/kube-apiserver.yaml"}


def test_a_renamed_component_keeps_its_keys_until_that_is_allowed(tmp_path):
    def declare(name, allowed=()):
        (tmp_path / "program/__main__.py").write_text(f"""
import pulumi
from eyewall.components import ControlPlaneAssets
from eyewall.config import ClusterConfig
config = ClusterConfig(bootstrap={SHORT_LIVED}, allowChanges={allowed})
ControlPlaneAssets({name!r}, config, apiserver_host=pulumi.Output.from_input("a.example.com"))
""")

    (tmp_path / "program").mkdir()
    (tmp_path / "program/Pulumi.yaml").write_text("name: own\nruntime: python\n")
    declare("first")
    stack = Stack(tmp_path / "stack", program=tmp_path / "program")
    stack.up()

    declare("second")
    for result in (stack.up(preview=True, check=False), stack.destroy(check=False)):
        assert not result.ok
        assert "protect" in result.output
    names = {resource["urn"].rpartition("::")[2] for resource in stack.state()["resources"]}
    assert {"first-ca", "first-etcd-ca", "first-aggregation-ca", "first-service-account"} <= names

    declare("first", ["bootstrap.enable=false"])
    assert "leaves the cluster's keys unprotected" in stack.up().output
    stack.destroy()
    assert not stack.state().get("resources")
