"""One node: containerd and a kubelet in their own network, mount, process, host name, IPC and cgroup namespaces."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from sandbox import SandboxError
from sandbox.nodes import images
from sandbox.nodes.archive import Image
from sandbox.nodes.cgroups import NodeCgroups, v1_hierarchies
from sandbox.processes import Process, run
from sandbox.toolchain import program
from sandbox.waiting import wait_for

NODE_RANGE = "10.99.0.0/24"
HUB_ADDRESS = "10.99.0.1"
POD_RANGE = "10.20.0.0/14"
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"}
BRIDGE_CNI_FILE = "/etc/cni/bridge.json"

_NAMESPACES = ("--net", "--mount", "--pid", "--uts", "--ipc", "--cgroup")
_SOCKET = "/run/containerd/containerd.sock"
_CONTAINERD_CONFIG = f"""\
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "{images.pause().reference}"
  # Without CAP_SYS_RESOURCE, no pod could start otherwise.
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_hugetlb_controller = true
  cni.bin_dir = "/opt/cni/bin"
"""
_KUBELET_CONFIG = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "containerRuntimeEndpoint": f"unix://{_SOCKET}",
    "cgroupDriver": "cgroupfs",
    "clusterDNS": ["10.3.0.10"],
    "clusterDomain": "cluster.local",
    # The kubelet sees the machine's memory, swap and disk, and must not act on them.
    "failSwapOn": False,
    "oomScoreAdj": 0,
    "enforceNodeAllocatable": [],
    "evictionHard": dict.fromkeys(
        ("memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available"), "0%"
    ),
    "imageGCHighThresholdPercent": 100,  # a collected image could not be pulled again
}


class Node:
    """Made by `Hub.add_node`. It sees the machine's files, but has its own /etc, /usr, /opt, /run and /var/lib."""

    def __init__(self, directory: Path, number: int) -> None:
        self.directory = directory
        self.name = f"node{number}"
        self.address = f"10.99.0.{10 + number}"
        self.ipv6_address = f"fd00:99::{10 + number}"
        # At the far end of POD_RANGE, since Cilium's operator hands out blocks from its start.
        self.pod_range = f"10.23.{200 + number}.0/24"
        self._cgroups = NodeCgroups()
        self._daemons: dict[str, Process] = {}
        self._loaded: set[Path] = set()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            (self.directory / "root").mkdir(parents=True)
            cleanup.callback(shutil.rmtree, self.directory / "root")  # hundreds of MiB; the logs stay
            cleanup.callback(self._cgroups.remove)
            self._cgroups.create()
            self._start_init()
            cleanup.callback(self._stop_init)
            self._start_containerd()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def command(self, *command: str | Path) -> list[str]:
        """The command line that runs `command` inside the node."""
        return [*self._cgroups.joining(), "nsenter", f"--target={self.pid}", *_NAMESPACES, *map(str, command)]

    def run(self, *command: str | Path, stdin: str = "") -> str:
        """The command's standard output."""
        return run(self.command(*command), env=ENVIRONMENT, stdin=stdin)

    def write(self, path: str, text: str, mode: int = 0o644) -> None:
        self.run("install", "-D", f"--mode={mode:o}", "/dev/stdin", path, stdin=text)

    def start(self, name: str, *command: str | Path) -> None:
        """Run a program in the background until `stop(name)` or the node's end."""
        log = self.directory / f"{name}.log"
        self._daemons[name] = Process(self.command(*command), cwd=self.directory, log=log, env=ENVIRONMENT)

    def stop(self, name: str) -> None:
        self._daemons.pop(name).kill()

    def require_running(self) -> None:
        for daemon in self._daemons.values():
            daemon.require_running()

    def log(self, name: str) -> str:
        """What `kubelet`, `containerd` or another started program has printed."""
        return (self.directory / f"{name}.log").read_text(errors="replace")

    def connect(self) -> None:
        self.run("ip", "addr", "add", f"{self.address}/24", "dev", "eth0")
        self.run("ip", "addr", "add", f"{self.ipv6_address}/64", "dev", "eth0", "nodad")
        self.run("ip", "link", "set", "eth0", "up")
        # A dead end, but a Service address needs some route before it is rewritten.
        self.run("ip", "route", "add", "default", "via", HUB_ADDRESS)
        self.write("/etc/resolv.conf", f"nameserver {HUB_ADDRESS}\n")

    def route_to(self, other: "Node") -> None:
        self.run("ip", "route", "add", other.pod_range, "via", other.address)

    def load(self, image: Image, *references: str) -> None:
        """Make the image available as `image.reference` and under each further name."""
        archive = image.archive()
        if archive not in self._loaded:
            self._ctr("images", "import", archive)
            self._loaded.add(archive)
        if references:
            self._ctr("images", "tag", "--force", image.reference, *references)

    def enable_bridge_cni(self) -> None:
        """Without this the node has no pod network, as a new one, until something writes a CNI file."""
        self.run("install", "-D", BRIDGE_CNI_FILE, "/etc/cni/net.d/10-bridge.conf")

    def start_kubelet(
        self,
        kubeconfig: str | Path,
        client_ca: str | Path,
        config: Mapping[str, object] = {},
        flags: Sequence[str] = (),
    ) -> None:
        """`config` replaces top-level keys of the KubeletConfiguration. `stop("kubelet")` leaves the pods running."""
        authentication = {"authentication": {"x509": {"clientCAFile": str(client_ca)}}}
        self.write("/etc/kubelet.json", json.dumps({**_KUBELET_CONFIG, **authentication, **config}))
        ours = ["--config=/etc/kubelet.json", f"--kubeconfig={kubeconfig}", f"--node-ip={self.address}"]
        self.start("kubelet", program("kubelet"), *ours, *flags)

    def _ctr(self, *args: str | Path) -> None:
        self.run("ctr", "--timeout=10m", "--connect-timeout=2m", "--namespace=k8s.io", *args)

    def _start_init(self) -> None:
        init = [sys.executable, "-IS", str(Path(__file__).with_name("init.py"))]
        unshare = ["unshare", *_NAMESPACES, "--fork", "--kill-child"]
        self._init = subprocess.Popen(
            [*self._cgroups.joining(), *unshare, *init, self.name, self.directory / "root", *v1_hierarchies()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ENVIRONMENT,
            start_new_session=True,  # Ctrl-C reaches only us, so that teardown runs in order
        )
        assert self._init.stdout
        ready = self._init.stdout.readline()
        if not ready:
            self._init.communicate()
            raise SandboxError(f"{self.name} could not set up its namespaces; its error is above")
        self.pid = int(ready)

    def _stop_init(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGTERM)
        self._init.communicate()
        for daemon in self._daemons.values():
            daemon.wait()

    def _start_containerd(self) -> None:
        bridge = {
            "cniVersion": "0.3.1",
            "name": "pods",
            "type": "bridge",
            "bridge": "cni0",
            "isDefaultGateway": True,
            "hairpinMode": True,
            "ipam": {"type": "host-local", "ranges": [[{"subnet": self.pod_range}]]},
        }
        plugins = [f"/usr/lib/cni/{name}" for name in ("bridge", "host-local", "loopback", "portmap")]
        self.run("install", "-D", "--target-directory=/opt/cni/bin", *plugins)
        # The overlay would show the node a CNI file that the machine has.
        self.run("sh", "-c", "mkdir -p /etc/cni/net.d && mount -t tmpfs tmpfs /etc/cni/net.d")
        self.write(BRIDGE_CNI_FILE, json.dumps(bridge))
        self.write("/etc/containerd/sandbox.toml", _CONTAINERD_CONFIG)
        self.run("ip", "link", "set", "lo", "up")  # containerd streams exec sessions over loopback
        self.start("containerd", "containerd", "--config=/etc/containerd/sandbox.toml")
        wait_for(f"containerd on {self.name}", Path(f"/proc/{self.pid}/root{_SOCKET}").exists)
        self.load(images.pause())
