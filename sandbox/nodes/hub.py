"""The network that joins the nodes: one namespace with a bridge and an upstream resolver, and no way out."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Self
from unittest import mock

from sandbox.nodes.namespaces import NetworkNamespace
from sandbox.nodes.node import ENVIRONMENT, HUB_ADDRESS, Node
from sandbox.processes import Process, run
from sandbox.toolchain import program

OUTSIDE_NAME = "outside.example"
OUTSIDE_ADDRESS = "192.0.2.80"

_COREFILE = f"""\
{OUTSIDE_NAME}:53 {{
    bind {HUB_ADDRESS}
    hosts {{
        {OUTSIDE_ADDRESS} {OUTSIDE_NAME}
    }}
}}
.:53 {{
    bind {HUB_ADDRESS}
    template ANY ANY {{
        rcode NXDOMAIN
    }}
}}
"""


class Hub:
    """A `Network` for the control plane and its clients. The resolver knows `OUTSIDE_NAME` and nothing else."""

    address = HUB_ADDRESS

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.nodes: list[Node] = []
        self._resolver: Process | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self.directory.mkdir(parents=True, exist_ok=True)
        with ExitStack() as cleanup:
            self._namespace = NetworkNamespace.create()
            cleanup.callback(self._namespace.close)
            self.run("sysctl", "-qw", "net.ipv4.ip_forward=0")
            self._ip("link set lo up", "link add hub type bridge", f"addr add {self.address}/24 dev hub")
            self._ip("link set hub up")
            cleanup.callback(self.stop_resolver)
            self.start_resolver()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def entered(self) -> AbstractContextManager[None]:
        return self._namespace.entered()

    @contextmanager
    def inhabited(self) -> Iterator[None]:
        """Like `entered`, for code that knows nothing of the hub: no proxy can be reached from here."""
        direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        with self.entered(), mock.patch.dict(os.environ, direct, clear=True):
            yield

    def run(self, *command: str | Path, stdin: str = "") -> str:
        return run(command, env=ENVIRONMENT, stdin=stdin, network=self)

    def add_node(self) -> Node:
        """A connected node that runs containerd and no kubelet yet. It stops with the hub."""
        number = len(self.nodes) + 1
        node = self._cleanup.enter_context(Node(self.directory / f"node{number}", number))
        self._ip(
            f"link add {node.name} type veth peer name eth0 netns {node.pid}",
            f"link set {node.name} master hub up",
        )
        node.connect()
        self._ip(f"route add {node.pod_range} via {node.address}")  # the API server's replies to pods
        for other in self.nodes:
            node.route_to(other)
            other.route_to(node)
        self.nodes.append(node)
        return node

    def start_resolver(self) -> None:
        (self.directory / "Corefile").write_text(_COREFILE)
        log = self.directory / "resolver.log"
        self._resolver = Process([program("coredns")], cwd=self.directory, log=log, env=ENVIRONMENT, network=self)

    def stop_resolver(self) -> None:
        if self._resolver:
            self._resolver.kill()

    def _ip(self, *commands: str) -> None:
        self.run("ip", "-batch", "-", stdin="".join(f"{command}\n" for command in commands))
