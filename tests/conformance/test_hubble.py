"""The real agents and the real Relay, with the generated certificates."""

import base64
import re
import socket
import ssl
import sys

import pytest

from sandbox import provider
from sandbox.api import path
from sandbox.cilium import images, programs
from sandbox.nodes.cluster import RealCluster
from sandbox.waiting import wait_for
from tests.conformance.installation import AGENT, VERSIONS, log_of
from tests.rollouts import restart_container
from tests.support import NO_SOAK, QUIET

# Field 5 of ServerStatusResponse is the number of connected nodes. gRPC dials from threads of its own, so it gets a
# process that is wholly inside the cluster's network.
CONNECTED_NODES = """
import sys, grpc
from google.protobuf import empty_pb2, unknown_fields, wrappers_pb2
answer = grpc.insecure_channel(sys.argv[1]).unary_unary("/observer.Observer/ServerStatus")(b"", timeout=120)
fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(answer))
print(*(wrappers_pb2.UInt32Value.FromString(field.data).value for field in fields if field.field_number == 5))
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """One version is enough: Relay's options and the name that it expects of an agent are the same in all."""
    version = VERSIONS[0]
    programs.build(version)
    provider.built()
    with RealCluster(tmp_path_factory.mktemp("hubble"), bridge_cni=False) as cluster:
        images.load(cluster, version)
        cluster.load(images.hubble_relay(version), f"quay.io/cilium/hubble-relay:v{version}")
        yield cluster


@pytest.fixture(scope="module", autouse=True)
def stack(cluster):
    cilium = {"version": VERSIONS[0], "hubble": {"relay": {"enable": True}}}
    stack = cluster.stack(clusterName="prod", cilium=cilium, monitors=QUIET, **NO_SOAK)
    stack.up()
    return stack


def test_relay_reaches_every_agent(cluster):
    address = cluster.api.get(path("services", "hubble-relay"))["spec"]["clusterIP"]

    def connected():
        return cluster.nodes[0].run(sys.executable, "-c", CONNECTED_NODES, f"{address}:80").strip() == "2"

    assert wait_for("Relay to reach both agents", connected, interval=2)


@pytest.mark.parametrize(
    ("client", "accepted"), [("hubble-relay-client-certs", True), ("hubble-server-certs", False), (None, False)]
)
def test_an_agent_opens_4244_to_relays_certificate_only(cluster, tmp_path, client, accepted):
    def secret(name):
        return {
            key: base64.b64decode(text).decode() for key, text in cluster.api.get(path("secrets", name))["data"].items()
        }

    tls = ssl.create_default_context(cadata=secret("hubble-relay-client-certs")["ca.crt"])
    tls.set_alpn_protocols(["h2"])
    if client:
        (tmp_path / "client").write_text(secret(client)["tls.crt"] + secret(client)["tls.key"])
        tls.load_cert_chain(tmp_path / "client")
    node = cluster.nodes[1]
    with cluster.hub.entered(), socket.create_connection((node.address, 4244), timeout=60) as link:
        secured = tls.wrap_socket(link, server_hostname=f"{node.name}.prod.hubble-grpc.cilium.io")
    # In TLS 1.3 the client learns only from its first read whether it was accepted. An HTTP/2 server speaks first.
    with secured:
        if accepted:
            assert secured.recv(9)
        else:
            with pytest.raises((ssl.SSLError, ConnectionResetError)):
                secured.recv(9)


def test_an_agent_keeps_its_settings_until_a_staged_update_reaches_it(cluster, stack):
    """It shares this file's cluster to save a start. The probes' packets cross a plain bridge, not Cilium."""

    def mtus():
        logs = (log_of(cluster.api, pod) for pod in cluster.api.items(path("pods"), AGENT))
        return [re.search(r"--mtu='(\d+)'", log)[1] for log in logs]

    cluster.api.patch(path("configmaps", "cilium"), {"data": {"mtu": "1400"}})
    restart_container(cluster.api, "cilium-agent", "node2", "/tmp/cilium/config-map/mtu", "1400")
    assert mtus() == ["0", "0"]

    stack.config_set("cilium.mtu", "1400")
    output = stack.up().output
    assert "cilium: wave 2 of 2 (node2) passed." in output and "unproven" not in output.lower()
    assert mtus() == ["1400", "1400"]
