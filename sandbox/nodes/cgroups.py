"""A node's own cgroups: children of ours, so that the machine's limits hold and the kubelet sees only its subtree."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from sandbox import SandboxError
from sandbox.waiting import wait_for

_ROOT = Path("/sys/fs/cgroup")
_PREFIX = "eyewall-node-"
# Against single processes at 1024: a node stands for a kubelet, containerd and all its pods.
_CPU_SHARES = 4096


def _memberships() -> dict[str, str]:
    entries = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    return {controllers: path for _, controllers, path in entries if not controllers.startswith("name=")}


def v1_hierarchies() -> list[str]:
    """Each entry is the controllers that are mounted together, such as `memory` or `cpu,cpuacct`."""
    return [controllers for controllers in _memberships() if controllers]


def _parents() -> list[Path]:
    # The unified hierarchy is included, so that Cilium's cgroup2 mount is not the machine's root cgroup.
    return [_ROOT / (controllers or "unified") / path.lstrip("/") for controllers, path in _memberships().items()]


def _removed(group: Path) -> bool:
    for folder, _, _ in os.walk(group, topdown=False):
        with suppress(OSError):  # busy until its last process is reaped
            Path(folder).rmdir()
    return not group.exists()


def _remove_abandoned(parent: Path) -> None:
    """A killed run takes its nodes with it, but leaves their empty cgroups."""
    for group in parent.glob(f"{_PREFIX}*"):
        owner = group.name.removeprefix(_PREFIX).partition("-")[0]
        if not Path("/proc", owner).exists():
            _removed(group)


class NodeCgroups:
    def __init__(self) -> None:
        self._groups: list[Path] = []

    def create(self) -> None:
        parents = _parents()
        if not v1_hierarchies() or not all(parent.is_dir() for parent in parents):
            raise SandboxError(
                "real nodes need the hybrid cgroup layout, with v1 controllers and /sys/fs/cgroup/unified; "
                "use a virtual machine booted with systemd.unified_cgroup_hierarchy=0"
            )
        for parent in parents:
            _remove_abandoned(parent)
            group = Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=parent))
            self._groups.append(group)
            group.chmod(0o755)
            for setting in ("cpuset.cpus", "cpuset.mems"):
                if (group / setting).exists():
                    (group / setting).write_text((parent / setting).read_text())
            if (group / "cpu.shares").exists():
                (group / "cpu.shares").write_text(str(_CPU_SHARES))

    def joining(self) -> list[str]:
        """A prefix that runs a command inside these cgroups."""
        script = 'while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs"; shift; done; shift; exec "$@"'
        return ["sh", "-ec", script, "sh", *map(str, self._groups), "--"]

    def remove(self) -> None:
        wait_for("a node's cgroups to empty", lambda: not [group for group in self._groups if not _removed(group)])
