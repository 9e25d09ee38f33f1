"""The client against a TLS server on loopback, and the kubeconfig reader."""

import base64
import collections
import concurrent.futures
import datetime
import gzip
import http.server
import json
import socket
import ssl
import sys
import threading
import types
import urllib.parse

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from eyewall.cluster import errors, kubeconfig, list_stream
from eyewall.cluster.client import connect, path_of
from tests.unit.support import seeded

SERVER_NAME = "api.test"
ASKED = collections.Counter()
CREDENTIAL = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential"}


def self_signed(name):
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False).sign(
        key, hashes.SHA256()
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem).decode(), private.decode()


SERVER_PAIR, CLIENT_PAIR = self_signed(SERVER_NAME), self_signed("alice")


def b64(text):
    return base64.b64encode(text.encode()).decode()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        status, peer = 200, self.connection.getpeercert()
        if url.path.startswith("/flaky/"):
            # /flaky/STATUS/TIMES/ANYTHING fails that many times.
            self.rfile.read(int(self.headers["Content-Length"] or 0))
            ASKED[self.path] += 1
            failure, times = map(int, url.path.split("/")[2:4])
            status, body = failure if ASKED[self.path] <= times else 200, {"asked": ASKED[self.path]}
        elif url.path.startswith("/status/"):
            status, body = int(url.path.rpartition("/")[2]), {"message": "the server's reason"}
        elif url.path.startswith("/only/") and self.headers["Authorization"] != f"Bearer {url.path[6:]}":
            status, body = 401, {}
        elif url.path == "/list":
            body = {"kind": "List", "items": [{"metadata": {"name": url.query}}] * 20_000}
        elif url.path == "/pages":
            page = int(urllib.parse.parse_qs(url.query).get("continue", [0])[0])
            body = {"items": [{"page": page}], "metadata": {"continue": str(page + 1)} if page < 2 else {}}
        else:
            body = {"token": self.headers["Authorization"], "name": peer["subject"][0][0][1] if peer else None}
            if self.headers["Impersonate-User"]:
                body["as"] = [self.headers["Impersonate-User"], *self.headers.get_all("Impersonate-Group")]
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "3600")
        if url.path == "/list" and self.headers["Accept-Encoding"] == "gzip":
            # As the API server sends a large list.
            packed = gzip.compress(json.dumps(body).encode())
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            self.wfile.write(b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed))
            return
        self.end_headers()
        self.wfile.write(b"<html>" if url.path == "/html" else json.dumps(body).encode())

    def do_PATCH(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    pair = tmp_path_factory.mktemp("tls") / "server.pem"
    pair.write_text("".join(SERVER_PAIR))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pair)
    tls.load_verify_locations(cadata=CLIENT_PAIR[0])
    tls.verify_mode = ssl.CERT_OPTIONAL
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(autouse=True)
def no_ambient_kubeconfig(monkeypatch, tmp_path):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "absent"))


def document(url, user=None, **cluster):
    trust = {"certificate-authority-data": b64(SERVER_PAIR[0]), "tls-server-name": SERVER_NAME}
    return {
        "current-context": "prod",
        "contexts": [{"name": "prod", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": {"server": url} | trust | cluster}],
        "users": [{"name": "u", "user": user or {"token": "s3cret"}}],
    }


def client_for(*args, **cluster):
    return connect(yaml.safe_dump(document(*args, **cluster)), None)


def plugin(code):
    return {"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable, "args": ["-c", code]}}


@pytest.mark.parametrize("dump", [yaml.safe_dump, json.dumps, lambda value: json.dumps(value, indent="\t")])
def test_kubeconfig_as_text(url, dump):
    assert connect(dump(document(url)), None).get("/")["token"] == "Bearer s3cret"


def test_client_certificate_in_files_beside_the_kubeconfig(url, tmp_path):
    (tmp_path / "me.crt").write_text(CLIENT_PAIR[0])
    (tmp_path / "me.key").write_text(CLIENT_PAIR[1])
    path = tmp_path / "config"
    path.write_text(yaml.safe_dump(document(url, {"client-certificate": "me.crt", "client-key": "me.key"})))
    assert connect(str(path), None).get("/") == {"name": "alice", "token": None}


def test_plugin_gives_a_token(url):
    code = (
        "import json, os; kind = json.loads(os.environ['KUBERNETES_EXEC_INFO'])['kind'];"
        f"print(json.dumps({CREDENTIAL} | {{'status': {{'token': kind}}}}))"
    )
    assert client_for(url, plugin(code)).get("/")["token"] == "Bearer ExecCredential"


def test_plugin_gives_a_certificate(url):
    answer = json.dumps(
        CREDENTIAL | {"status": {"clientCertificateData": CLIENT_PAIR[0], "clientKeyData": CLIENT_PAIR[1]}}
    )
    assert client_for(url, plugin(f"print({answer!r})")).get("/")["name"] == "alice"


@pytest.mark.parametrize(
    ("code", "message"), [("import sys; sys.exit('log in first')", "log in first"), ("print(1)", "no ExecCredential")]
)
def test_plugin_failure_is_named(url, code, message):
    with pytest.raises(errors.KubeconfigError, match=message):
        client_for(url, plugin(code))


def counting_plugin(folder, **status):
    """Its tokens are 1, 2, 3 and so on."""
    return plugin(
        f"import json; runs = open({str(folder / 'runs')!r}, 'a'); runs.write('x');"
        f"print(json.dumps({CREDENTIAL} | {{'status': {status} | {{'token': str(runs.tell())}}}}))"
    )


def test_a_refused_token_is_renewed_once_for_all_threads(url, tmp_path):
    client = client_for(url, counting_plugin(tmp_path))
    assert client.get("/only/1")["token"] == "Bearer 1"
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert {answer["token"] for answer in pool.map(client.get, ["/only/2"] * 8)} == {"Bearer 2"}
    with pytest.raises(errors.UnauthorizedError):
        client.get("/only/never")
    assert (tmp_path / "runs").read_text() == "xxx"


@pytest.mark.parametrize(("year", "token"), [(2000, "Bearer 2"), (2999, "Bearer 1")])
def test_a_token_is_renewed_once_its_time_is_up(url, tmp_path, year, token):
    user = counting_plugin(tmp_path, expirationTimestamp=f"{year}-01-01T00:00:00Z")
    assert client_for(url, user).get("/")["token"] == token


def test_renewal_reads_a_token_file_again_and_stays_with_its_server(url, tmp_path):
    path, whole = tmp_path / "config", document(url, {"tokenFile": "token"})
    path.write_text(json.dumps(whole))
    (tmp_path / "token").write_text("old\n")
    client = connect(str(path), None)
    (tmp_path / "token").write_text("new\n")
    path.write_text(json.dumps(whole | {"current-context": "another"}))
    assert client.get("/only/new")["token"] == "Bearer new"
    path.write_text(json.dumps(document(f"{url}/elsewhere")))
    with pytest.raises(errors.KubeconfigError, match="now names another server"):
        client.get("/only/s3cret")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"current-context": ""}, "no current context"),
        ({"current-context": "prd"}, "no context 'prd'"),
        ({"users": []}, "no user 'u'"),
        ({"clusters": [{"name": "c", "cluster": {}}]}, "has no server"),
        ({"users": [{"name": "u", "user": {"client-certificate": "/absent.crt"}}]}, "does not exist: /absent.crt"),
    ],
)
def test_nothing_missing_is_guessed(url, monkeypatch, damage, message):
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    with pytest.raises(errors.KubeconfigError, match=message):
        connect(json.dumps(document(url) | damage), None)


def test_impersonation_and_a_stored_oidc_token(url):
    user = {"auth-provider": {"name": "oidc", "config": {"id-token": "a.b.c"}}, "as": "bob", "as-groups": ["x", "y"]}
    assert client_for(url, user).get("/") == {"token": "Bearer a.b.c", "name": None, "as": ["bob", "x", "y"]}


def test_several_threads_read_one_kubeconfig(url):
    text = json.dumps(document(url))
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        authorities = {access.authority for access in pool.map(kubeconfig.load, [text] * 200, [None] * 200)}
    assert authorities == {SERVER_PAIR[0].encode()}


def test_no_key_stays_on_disk(url, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    user = {"client-certificate-data": b64(CLIENT_PAIR[0]), "client-key-data": b64(CLIENT_PAIR[1])}
    for client in (client_for(url, user), client_for(url, user)):
        assert list(tmp_path.iterdir()) == []
        assert client.get("/")["name"] == "alice"


def test_the_kubeconfigs_proxy_is_used_and_the_environments_is_not_for_loopback(url, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://me:pw@127.0.0.1:{proxy.getsockname()[1]}"
        monkeypatch.setenv("https_proxy", address)
        monkeypatch.setenv("no_proxy", "")
        assert client_for(url).get("/")["token"]
        with pytest.raises(errors.UnreachableError):
            connect(json.dumps(document(url, **{"proxy-url": address})), None, timeout=0.2).get("/")
        with proxy.accept()[0] as link:
            asked = link.recv(1000).decode()
    assert asked.startswith(f"CONNECT {url.removeprefix('https://')}") and f"Basic {b64('me:pw')}" in asked


def test_plugins_can_be_refused(url):
    with pytest.raises(errors.KubeconfigError, match="cannot run in a pod"):
        kubeconfig.load(json.dumps(document(url, plugin("print(1)"))), None, plugins=False)


def test_the_users_own_files_are_read_only_for_a_named_context(url, tmp_path, monkeypatch):
    whole = document(url)
    first, second = tmp_path / "first", tmp_path / "second"
    first.write_text(yaml.safe_dump({"users": [{"name": "u", "user": {"token": "first wins"}}]}))
    second.write_text(yaml.safe_dump(whole))
    monkeypatch.setenv("KUBECONFIG", f"{first}:{tmp_path / 'absent'}:{second}")
    assert connect(None, "prod").get("/")["token"] == "Bearer first wins"
    with pytest.raises(errors.KubeconfigError, match="no cluster is chosen"):
        connect(None, None)
    with pytest.raises(errors.KubeconfigError, match=r"no context 'prd'\. It has: prod"):
        connect(None, "prd")


@pytest.mark.parametrize("wrong", [{"certificate-authority-data": b64(CLIENT_PAIR[0])}, {"tls-server-name": "other"}])
def test_server_is_verified_unless_told_otherwise(url, wrong):
    with pytest.raises(errors.UnreachableError, match="not trusted"):
        client_for(url, **wrong).get("/")
    assert client_for(url, **wrong, **{"insecure-skip-tls-verify": True}).get("/")["token"]


def test_items_follows_pages(url):
    assert [item["page"] for item in client_for(url).items("/pages")] == [0, 1, 2]


@pytest.mark.parametrize(
    ("path", "kind", "message"),
    [
        ("/status/401", errors.ApiError, "credentials of context 'prod'"),
        ("/status/403", errors.ForbiddenError, "the server's reason"),
        ("/status/404", errors.NotFoundError, "the server's reason"),
        ("/status/409", errors.ConflictError, "the server's reason"),
        ("/html", errors.ApiError, "not answer like a Kubernetes API server"),
    ],
)
def test_refusals(url, path, kind, message):
    with pytest.raises(kind, match=message):
        client_for(url).get(path)


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("eyewall.cluster.client.time", types.SimpleNamespace(sleep=taken.append))
    return taken


@pytest.mark.parametrize("status", [429, 500, 502, 503, 504])
def test_a_read_is_repeated_for_a_while(url, pauses, status):
    assert client_for(url).get(f"/flaky/{status}/4/read") == {"asked": 5}
    # A server may ask for a longer pause, but not for any length.
    assert pauses == ([8] * 4 if status == 429 else [0.1, 0.5, 1, 2])
    with pytest.raises(errors.ApiError, match=f"status {status}"):
        client_for(url).get(f"/flaky/{status}/5/read")


def test_a_write_is_repeated_only_if_it_cannot_have_happened(url, pauses):
    client = client_for(url)
    assert client.patch("/flaky/429/1/write", {}) == {"asked": 2}
    assert client.patch("/flaky/500/1/write", {}, dryRun="All") == {"asked": 2}
    with pytest.raises(errors.ApiError, match="status 500"):
        client.patch("/flaky/500/1/write", {})


@pytest.mark.parametrize(
    ("user", "cluster", "path"),
    [
        ({"auth-provider": {"name": "oidc", "config": {"id-token": "expired"}}}, {}, "/status/401"),
        ({"auth-provider": {"name": "oidc", "config": {}}}, {}, "/status/403"),
        ({"username": "alice", "password": "s3cret"}, {}, "/status/401"),
        (None, {"proxy-url": "socks5://127.0.0.1:1"}, "/"),
    ],
)
def test_what_only_the_provider_can_use_is_told_apart(url, user, cluster, path):
    with pytest.raises(errors.UnsupportedError):
        client_for(url, user, **cluster).get(path)


def test_the_current_context_is_used_only_on_request(url, tmp_path, monkeypatch):
    (tmp_path / "config").write_text(json.dumps(document(url)))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
    assert connect(None, None, ambient=True).context == "prod"


def test_closed_and_silent_servers():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        client = connect(json.dumps(document(f"https://127.0.0.1:{listener.getsockname()[1]}")), None, timeout=0.2)
        with pytest.raises(errors.NotListeningError, match="refused"):
            client.get("/")
        listener.listen()
        with pytest.raises(errors.UnreachableError, match="no answer in time"):
            client.get("/")


@pytest.mark.parametrize("text", ["users:\n  - token: s3cret\n bad: [", b64("token: x") * 99 + "s3cret"])
def test_a_broken_kubeconfig_is_not_quoted(text):
    with pytest.raises(errors.KubeconfigError) as caught:
        connect(text, None)
    assert "s3cret" not in str(caught.value)


KEYS = st.sampled_from(["name", "context", "cluster", "user", "server", "token", "client-key-data", "as-groups"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "c", "u", "prod", "https://[", "é"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@seeded(150)
@given(st.dictionaries(st.sampled_from(["current-context", "contexts", "clusters", "users"]), VALUES, min_size=1))
def test_any_shape_gives_a_server_or_a_kubeconfig_error(damage):
    try:
        access = kubeconfig.load(json.dumps(document("https://api.test") | damage), None)
    except errors.KubeconfigError:
        return
    assert access.server


def test_paths():
    assert path_of("v1", "Node") == "/api/v1/nodes"
    assert path_of("apps/v1", "DaemonSet", "ns", "a") == "/apis/apps/v1/namespaces/ns/daemonsets/a"
    assert path_of("cilium.io/v2", "CiliumNetworkPolicy").endswith("/ciliumnetworkpolicies")
    assert path_of("g/v1", "PriorityClass", name="system:a/b").endswith("/priorityclasses/system:a%2Fb")


def test_a_cached_list_is_streamed_with_the_servers_time(url):
    with connect(json.dumps(document(url)), None) as client:
        items, now = client.cached("/list", labelSelector="a")
        assert [each["metadata"]["name"] for each in items] == ["labelSelector=a&resourceVersion=0"] * 20_000
        assert abs(now - datetime.datetime.now(datetime.UTC)) < datetime.timedelta(hours=1)
        assert client.find_dated("/status/404")[0] is None
        with pytest.raises(errors.ForbiddenError, match="the server's reason"):
            client.cached("/status/403")
        with pytest.raises(errors.ApiError, match="does not answer like"):
            list(client.cached("/html")[0])


@seeded(100)
@given(st.lists(st.text() | st.just('"items":[]')), st.integers(1, 40), st.sampled_from([None, 2]), st.data())
def test_a_list_is_read_whole_however_it_is_split_and_never_if_cut_short(names, size, indent, data):
    items = [{"metadata": {"name": name}} for name in names]
    whole = json.dumps({"kind": "items", "items": items}, indent=indent, ensure_ascii=False).encode()
    assert list(list_stream.items_in(whole[at : at + size] for at in range(0, len(whole), size))) == items
    with pytest.raises(ValueError, match=r"cut short|utf-8"):
        list(list_stream.items_in([whole[: data.draw(st.integers(0, whole.rindex(b"]")))]]))
