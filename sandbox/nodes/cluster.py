"""A control plane and real nodes that have joined it, cut off from the machine's network."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from sandbox.api import path
from sandbox.control_plane import ControlPlane
from sandbox.nodes import images
from sandbox.nodes.archive import Image
from sandbox.nodes.hub import Hub
from sandbox.nodes.node import NODE_RANGE, POD_RANGE, Node
from sandbox.stack import Stack
from sandbox.waiting import wait_for


def node_settings(kubernetes_version: str) -> dict[str, Any]:
    """The Eyewall settings that any cluster of these nodes needs."""
    return {
        "kubernetesVersion": kubernetes_version,
        "podCidr": POD_RANGE,
        "nodeCidrs": [NODE_RANGE],
        "images": {name: image.reference for name, image in images.standard().items()},
    }


class RealCluster:
    """With `bridge_cni` the nodes have a pod network from the start; without, they wait for one, as new nodes do.

    Further options go to the `ControlPlane`.
    """

    def __init__(
        self,
        directory: Path,
        *,
        nodes: int = 2,
        bridge_cni: bool = True,
        kubelet_config: Mapping[str, object] = {},
        kubelet_flags: Sequence[str] = (),
        **plane_options: Any,
    ) -> None:
        self.directory = directory
        self.hub = Hub(directory)
        self._plane_options = plane_options
        self._initial_nodes = nodes
        self._bridge_cni = bridge_cni
        self._kubelet_config = kubelet_config
        self._kubelet_flags = kubelet_flags

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            cleanup.enter_context(self.hub)
            self.plane = cleanup.enter_context(
                ControlPlane(self.directory / "control-plane", network=self.hub, real_nodes=True, **self._plane_options)
            )
            self.api = self.plane.api
            self.add_nodes(self._initial_nodes)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def nodes(self) -> list[Node]:
        return self.hub.nodes

    def add_nodes(self, count: int) -> list[Node]:
        """Returns when they have registered, with the standard images loaded."""
        nodes = [self.hub.add_node() for _ in range(count)]
        for image in images.standard().values():
            self.load(image)
        for node in nodes:
            if self._bridge_cni:
                node.enable_bridge_cni()
            self.start_kubelet(node)
        for node in nodes:
            self._await_registration(node)
        return nodes

    def start_kubelet(self, node: Node) -> None:
        kubeconfig = self.plane.write_kubeconfig(
            node.directory / "kubeconfig", user=f"system:node:{node.name}", groups=["system:nodes"]
        )
        node.start_kubelet(kubeconfig, self.plane.ca_file, self._kubelet_config, self._kubelet_flags)

    def load(self, image: Image, *references: str) -> None:
        """Load an image on every node, as `image.reference` and under each further name."""
        image.archive()  # or each thread would say that it waits for the build
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda node: node.load(image, *references), self.nodes))

    def settings(self, **overrides: Any) -> dict[str, Any]:
        """Eyewall settings that fit this cluster. Each override replaces one top-level key."""
        return {
            **node_settings(self.api.get("/version")["gitVersion"].removeprefix("v")),
            "apiserver": {"host": self.plane.host, "port": self.plane.port},
            "networking": "none" if self._bridge_cni else "cilium",
            **overrides,
        }

    def stack(self, name: str = "stack", **overrides: Any) -> Stack:
        """A stack for this cluster, configured with `settings(**overrides)`."""
        stack = Stack(self.directory / name, kubeconfig=self.plane.kubeconfig, network=self.hub)
        stack.configure(self.settings(**overrides))
        return stack

    def _await_registration(self, node: Node) -> None:
        def registered() -> bool:
            node.require_running()
            return bool(self.api.find(path("nodes", node.name)))

        wait_for(f"{node.name} to register", registered)
