"""Process 1 of a node: `init.py NAME DIRECTORY HIERARCHY...`, run in new namespaces.

It arranges that nothing the node writes reaches the machine, prints its process ID as the machine sees it, and lives
until its standard input closes. The kernel then ends every process and mount of the node.

This is tidiness, not security: a privileged pod is still root on the machine's kernel.
"""

import signal
import socket
import subprocess
import sys
from pathlib import Path

# These belong to the whole machine, whatever the namespace.
_SHARED_SYSCTL_TREES = ("kernel", "vm", "fs")
# The kubelet refuses to start unless it can set these.
_KUBELET_SYSCTLS = (
    "vm/overcommit_memory",
    "vm/panic_on_oom",
    "kernel/panic",
    "kernel/panic_on_oops",
    "kernel/keys/root_maxkeys",
    "kernel/keys/root_maxbytes",
)


def _mount(*args: str | Path) -> None:
    subprocess.run(["mount", "--no-mtab", *args], check=True)


def _folder(path: Path) -> Path:
    path.mkdir(parents=True)
    return path


def _separate_files(directory: Path) -> None:
    for name in ("etc", "usr", "opt"):
        upper, work = _folder(directory / name / "upper"), _folder(directory / name / "work")
        _mount("-t", "overlay", "-o", f"lowerdir=/{name},upperdir={upper},workdir={work}", "overlay", f"/{name}")
    for name in ("var/lib", "var/log"):
        _mount("--bind", _folder(directory / name), f"/{name}")
    _mount("-t", "tmpfs", "tmpfs", "/run")
    # The machine's /sys shows the machine's network devices, cgroups and pinned BPF objects.
    subprocess.run(["umount", "--no-mtab", "--lazy", "/sys"], check=True)
    _mount("-t", "sysfs", "sysfs", "/sys")
    _mount("-t", "bpf", "bpf", "/sys/fs/bpf")


def _separate_cgroups(hierarchies: list[str]) -> None:
    """Mounted from inside the cgroup namespace, each hierarchy starts at the node's own cgroup."""
    root = Path("/sys/fs/cgroup")
    _mount("-t", "tmpfs", "tmpfs", root)
    for controllers in hierarchies:
        _mount("-t", "cgroup", "-o", controllers, "cgroup", _folder(root / controllers))


def _separate_sysctls(directory: Path) -> None:
    sysctls = Path("/proc/sys")
    for tree in _SHARED_SYSCTL_TREES:
        _mount("-o", "bind,ro", sysctls / tree, sysctls / tree)
    copies = _folder(directory / "sysctl")
    for name in _KUBELET_SYSCTLS:
        copy = copies / name.replace("/", ".")
        copy.write_text((sysctls / name).read_text())
        _mount("--bind", copy, sysctls / name)
    for name in ("net/ipv4/ip_forward", "net/bridge/bridge-nf-call-iptables"):  # one per network namespace
        (sysctls / name).write_text("1")


def main(name: str, directory: str, *hierarchies: str) -> None:
    outer_pid = Path("/proc/self").readlink()  # /proc is still the machine's
    socket.sethostname(name)
    _mount("--make-rprivate", "/")
    _mount("-t", "proc", "proc", "/proc")
    _separate_files(Path(directory))
    _separate_cgroups(list(hierarchies))
    _separate_sysctls(Path(directory))
    _mount("--make-rshared", "/")  # pods ask for mount propagation
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel then reaps orphans
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    print(outer_pid, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
