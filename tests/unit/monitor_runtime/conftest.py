"""HTTPS servers on loopback that stand in for API servers."""

import contextlib
import json
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

import pytest

from eyewall.monitors.runtime.kube import Address, Client
from sandbox.certificates import Authority


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def respond(self):
        self.server.connections.add(self.connection)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append({"path": self.path, "headers": self.headers, "body": json.loads(body or "null")})
        if answer := self.server.answer(self):
            status, document = answer
            data = document if isinstance(document, bytes) else json.dumps(document).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond  # noqa: N815

    def log_message(self, *_):
        pass


class Server(ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True

    def __init__(self, host, port, tls):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.address = Address(host, self.server_address[1])
        self.answer = lambda request: (200, {"metadata": {}})
        self.seen = []
        self.connections = set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def hang_up(self):
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def stop(self):
        self.shutdown()
        self.server_close()
        self.hang_up()

    def handle_error(self, *_):
        pass


@pytest.fixture
def authority():
    return Authority()


@pytest.fixture
def start_server(authority, tmp_path):
    with contextlib.ExitStack() as cleanup:

        def start(host="127.0.0.1", port=0, certified_for=None):
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*authority.server([certified_for or host]).write(tmp_path / "server"))
            server = Server(host, port, tls)
            cleanup.callback(server.stop)
            return server

        yield start


@pytest.fixture
def client_of(authority, tmp_path, monkeypatch):
    """A client as a pod would make it."""

    def make(server, **options):
        (tmp_path / "ca.crt").write_bytes(authority.certificate)
        (tmp_path / "token").write_text("first\n")
        monkeypatch.setenv("SERVICE_ACCOUNT_DIR", str(tmp_path))
        monkeypatch.setenv("KUBERNETES_SERVICE_HOST", server.address.host)
        monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(server.address.port))
        return Client.in_cluster(**options)

    return make
