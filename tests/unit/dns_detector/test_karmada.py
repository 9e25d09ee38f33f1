"""From Karmada's kubeconfig, through the Secret's files, to requests on loopback."""

import base64
import http.server
import json
import socket
import ssl
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyewall.components.monitors.karmada import secret_files
from eyewall.config import ConfigError
from eyewall.monitors.dns import queries
from eyewall.monitors.dns.addresses import HostNames
from eyewall.monitors.dns.karmada import Karmada
from sandbox.certificates import Authority
from tests.unit.dns_detector.support import TYPE
from tests.unit.support import seeded

AUTHORITY = Authority()
HOST = "karmada.example"
TOKEN = "a-secret-token"


def encoded(content):
    return base64.b64encode(content).decode()


def certificate_user(key=None):
    pair = AUTHORITY.client("detector")
    return {"client-certificate-data": encoded(pair.certificate), "client-key-data": encoded(key or pair.key)}


def kubeconfig(user=None, **cluster):
    cluster = {"server": f"https://{HOST}", "certificate-authority-data": encoded(AUTHORITY.certificate)} | cluster
    return json.dumps(
        {
            "current-context": "host",
            "clusters": [{"name": "karmada", "cluster": cluster}, {"name": "host", "cluster": {"server": "https://h"}}],
            "users": [
                {"name": "karmada", "user": {"token": TOKEN} if user is None else user},
                {"name": "host", "user": {"token": "of-another-cluster"}},
            ],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}} for name in ("karmada", "host")],
        }
    )


def test_only_the_chosen_context_reaches_the_secret():
    files = secret_files(kubeconfig(), "karmada")
    assert TOKEN in files["access.json"]
    assert "of-another-cluster" not in str(files)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" ", "empty"),
        (f"users: [\n{TOKEN}", "malformed"),
        (kubeconfig(server="http://karmada.example"), "https"),
        (kubeconfig(server="https://karmada.example:99999"), "cannot be read"),
        (kubeconfig(server="https://127.0.0.1:5443"), "the pod itself"),
        (kubeconfig(server="https://[::1]:5443"), "the pod itself"),
        (kubeconfig(**{"proxy-url": "http://proxy.example"}), "proxy"),
        (kubeconfig(**{"certificate-authority-data": encoded(b"text")}), "cannot be read"),
        (kubeconfig({}), "neither a token nor"),
        (kubeconfig({"token": f"{TOKEN}\nHeader: x"}), "token"),
        (kubeconfig({"exec": {"command": "false"}}), "plugin"),
        (kubeconfig(certificate_user(AUTHORITY.client("other").key)), "does not belong"),
        (kubeconfig(certificate_user(TOKEN.encode())), "cannot be read"),
    ],
    ids=lambda value: value[:20],
)
def test_a_kubeconfig_that_cannot_work_in_a_pod_is_refused_without_being_quoted(text, words):
    with pytest.raises(ConfigError, match=f"karmadaKubeconfig: .*{words}") as refusal:
        secret_files(text, "karmada")
    assert TOKEN not in str(refusal.value)


@seeded(100)
@given(st.text(max_size=12).map("https://{}".format), st.text(max_size=12))
def test_any_server_and_token_give_usable_files_or_a_refusal(server, token):
    try:
        access = json.loads(secret_files(kubeconfig({"token": token}, server=server), "karmada")["access.json"])
    except ConfigError:
        return
    assert access["host"].isascii() and access["host"].isprintable() and " " not in access["host"]
    assert 0 < access["port"] < 65536


class ControlPlane(http.server.ThreadingHTTPServer):
    """Serves one Cluster over TLS on the IPv6 loopback address."""

    address_family = socket.AF_INET6

    def __init__(self, folder):
        super().__init__(("::1", 0), Handler)
        self.cluster, self.requests = {"metadata": {"name": "member1"}}, []
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*AUTHORITY.server([HOST]).write(folder / "server"))
        tls.load_verify_locations(cadata=AUTHORITY.certificate.decode())
        tls.verify_mode = ssl.CERT_OPTIONAL
        self.socket = tls.wrap_socket(self.socket, server_side=True)

    def server_bind(self):
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_PUT(self):
        self.server.cluster = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.do_GET()

    def do_GET(self):
        who = self.headers.get("Authorization") or self.connection.getpeercert()["subject"][0][0][1]
        self.server.requests.append((self.command, self.path, who))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.cluster).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def plane(tmp_path):
    with ControlPlane(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def mount(plane, tmp_path):
    def write(user=None, path="", **cluster):
        text = kubeconfig(user, server=f"https://{HOST}:{plane.server_port}{path}", **cluster)
        for name, content in secret_files(text, "karmada").items():
            (tmp_path / name).write_text(content)

    return write


@pytest.fixture
def resolver(dns_server):
    return dns_server(records={(HOST, "AAAA"): "::1"})


@pytest.fixture
def karmada(resolver, tmp_path):
    return Karmada(tmp_path, "member1", HostNames([queries.resolver_at(resolver.address, resolver.port)], 10))


def condition(status):
    return {"type": TYPE, "status": status, "reason": "Reason", "message": ""}


def test_a_change_is_written_once_with_the_current_token(plane, mount, karmada):
    path = "/k8s/apis/cluster.karmada.io/v1alpha1/clusters/member1"
    mount(path="/k8s")
    karmada.sync(condition("True"))
    karmada.sync(condition("True"))
    assert plane.requests == [("GET", path, f"Bearer {TOKEN}"), ("PUT", f"{path}/status", f"Bearer {TOKEN}")]
    mount({"token": "rotated"})
    karmada.sync(condition("False"))
    assert plane.requests[-1][2] == "Bearer rotated"


def test_the_report_goes_on_while_the_name_no_longer_resolves(plane, mount, karmada, resolver):
    mount(certificate_user())
    karmada.sync(condition("True"))
    resolver.mode = "servfail"
    karmada.sync(condition("False"))
    assert (plane.cluster["status"]["conditions"][0]["status"], plane.requests[-1][2]) == ("False", "detector")


def test_a_name_that_never_resolved_is_reported_with_its_fix(mount, karmada, resolver):
    mount()
    resolver.mode = "servfail"
    karmada.sync(condition("True"))
    assert "monitors.dns.fallbackResolvers" in karmada.trouble.error
    resolver.mode = "answer"
    karmada.sync(condition("True"))
    assert karmada.trouble.error == ""


def test_a_remembered_address_that_has_gone_is_looked_up_again(plane, mount, karmada):
    mount()
    karmada.addresses = ["127.0.0.1"]
    karmada.sync(condition("True"))
    karmada.sync(condition("True"))
    assert (karmada.addresses, karmada.trouble.error) == (["::1"], "")


def test_no_token_goes_to_a_server_with_another_name(plane, mount, karmada):
    mount(**{"tls-server-name": "other.example"})
    karmada.sync(condition("True"))
    assert "certificate" in karmada.trouble.error
    assert plane.requests == []
