"""Questions to the real Hubble Relay."""

import base64
import http.client
import socket
import ssl
import sys

import pytest

from eyewall.components.hubble_certificates import RELAY_SERVER_NAME
from eyewall.config.names import selector_of
from sandbox.api import path
from sandbox.waiting import wait_for
from tests.support import is_ready

EXTRA_NAME, EXTRA_ADDRESS = "relay.example.com", "192.0.2.7"
SETTINGS = {
    "metrics": True,
    "tls": {"enable": True, "mutual": True, "extraDnsNames": EXTRA_NAME, "extraIpAddresses": EXTRA_ADDRESS},
}
# Field 5 of ServerStatusResponse is the number of connected nodes. gRPC dials from threads of its own, so it gets a
# process that is wholly inside the cluster's network. For TLS, the address is followed by the name to expect, the CA,
# and the client's key and certificate.
CONNECTED_NODES = """
import sys, grpc
from google.protobuf import empty_pb2, unknown_fields, wrappers_pb2
address, *tls = sys.argv[1:]
if tls:
    credentials = grpc.ssl_channel_credentials(*(text.encode() for text in tls[1:]))
    channel = grpc.secure_channel(address, credentials, [("grpc.ssl_target_name_override", tls[0])])
else:
    channel = grpc.insecure_channel(address)
answer = channel.unary_unary("/observer.Observer/ServerStatus")(b"", timeout=120)
fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(answer))
print(*(wrappers_pb2.UInt32Value.FromString(field.data).value for field in fields if field.field_number == 5))
"""


def _clients_files(installed):
    data = installed.api.get(path("secrets", installed.config.names.hubble.relay_secret))["data"]
    return {key: base64.b64decode(text).decode() for key, text in data.items()}


def _ready_pods_address(installed):
    """It is ready only if its probes still work beside TLS."""
    pods = installed.api.items(path("pods"), selector_of(installed.config.names.hubble.relay_selector))
    (pod,) = filter(is_ready, pods)
    return pod["status"]["podIP"]


def check_that_it_reaches_agents(installed, count):
    """Asked as the UI asks: through the Service, with a client certificate, and expecting the UI's name for Relay."""
    service, files = installed.api.get(path("services", "hubble-relay"))["spec"], _clients_files(installed)
    address = f"{service['clusterIP']}:{service['ports'][0]['port']}"
    question = [CONNECTED_NODES, address, RELAY_SERVER_NAME, files["ca.crt"], files["tls.key"], files["tls.crt"]]

    def connected():
        return installed.cluster.nodes[0].run(sys.executable, "-c", *question).strip() == str(count)

    wait_for("Relay to reach every agent", connected, interval=2)


def check_its_names_and_that_it_wants_a_certificate(installed):
    tls = ssl.create_default_context(cadata=_clients_files(installed)["ca.crt"])
    tls.set_alpn_protocols(["h2"])
    relay = (_ready_pods_address(installed), installed.config.names.hubble.relay_port)

    def handshake(name):
        with installed.cluster.hub.entered(), socket.create_connection(relay, timeout=60) as link:
            return tls.wrap_socket(link, server_hostname=name)

    for name in (RELAY_SERVER_NAME, EXTRA_NAME, EXTRA_ADDRESS):
        # In TLS 1.3 the client learns only from its first read that it was refused.
        with handshake(name) as secured, pytest.raises((ssl.SSLError, ConnectionResetError)):
            secured.recv(9)
    with pytest.raises(ssl.SSLCertVerificationError):
        handshake("other.example.com")


def check_its_metrics(installed):
    port = installed.config.names.hubble.relay_metrics_port
    connection = http.client.HTTPConnection(_ready_pods_address(installed), port, timeout=60)
    with installed.cluster.hub.entered():
        connection.request("GET", "/metrics")
    with connection.getresponse() as answer:
        assert b"hubble_relay_pool_peer_connection_status" in answer.read()
    connection.close()
