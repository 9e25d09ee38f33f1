"""The pinned programs. One that is already installed in a suitable version is used as it is."""

import asyncio
import functools
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from sandbox import SandboxError
from sandbox.cache import cached
from sandbox.processes import run
from sandbox.progress import progress


@dataclass(frozen=True)
class Tool:
    """Programs that are installed together."""

    packages: tuple[str, ...]
    version: str
    """Of conda-forge's packages, or `debian` for the ones that this machine's apt offers."""
    programs: dict[str, str]
    """Each program, and the arguments that make it print its version."""
    oldest: tuple[int, int]
    newest: tuple[int, int] | None = None
    with_dependencies: bool = True


_KUBERNETES_PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy")

TOOLS = (
    Tool(
        ("kubernetes-server", "kubernetes-client"),
        "1.34.3",
        dict.fromkeys(_KUBERNETES_PROGRAMS, "--version")
        | {"kubectl": "version --client", "kubeadm": "version -o short"},
        oldest=(1, 34),
        newest=(1, 34),
    ),
    Tool(("kubernetes-helm",), "4.2.0", {"helm": "version --short"}, oldest=(4, 0)),
    Tool(("etcd",), "3.4.16", {"etcd": "--version"}, oldest=(3, 4)),
    Tool(("coredns",), "1.8.4", {"coredns": "-version"}, oldest=(1, 8)),
    # conda-forge's Prometheus has no promtool.
    Tool(("prometheus",), "debian", {"promtool": "--version"}, oldest=(2, 42)),
    Tool(("go-nocgo",), "1.26.3", {"go": "version"}, oldest=(1, 26)),
    # Its only dependency is a second Python, which must not shadow the one that has Eyewall.
    Tool(("pulumi-core", "pulumi-sdk-python"), "3.125.0", {"pulumi": "version"}, (3, 125), with_dependencies=False),
)


@functools.cache
def program(name: str) -> Path:
    """Return the path of a program, installing it into the cache if need be."""
    tool = next(tool for tool in TOOLS if name in tool.programs)
    return _suitable_on_path(name, tool) or prefix_of(tool) / "bin" / name


def prefix_of(tool: Tool) -> Path:
    """Return a tool's folder in the cache, installing it if need be."""
    install = _unpack_from_debian if tool.version == "debian" else _install_from_conda
    return cached(f"{tool.packages[0]}-{tool.version}", functools.partial(install, tool))


def _suitable_on_path(name: str, tool: Tool) -> Path | None:
    found = shutil.which(name)
    if not found:
        return None
    offline = {**os.environ, "PULUMI_SKIP_UPDATE_CHECK": "true", "KUBECONFIG": os.devnull}
    try:
        printed = run([found, *tool.programs[name].split()], env=offline)
    except (SandboxError, OSError):
        return None
    match = re.search(r"(\d+)\.(\d+)", printed)
    if not match:
        return None
    minor = (int(match[1]), int(match[2]))
    return Path(found) if tool.oldest <= minor <= (tool.newest or minor) else None


def _unpack_from_debian(tool: Tool, prefix: Path) -> None:
    """Unpack rather than install, which needs no root and starts no service."""
    if not shutil.which("apt-get"):
        raise SandboxError(f"Install {' and '.join(tool.programs)}: without apt, the sandbox cannot fetch it.")
    with progress(f"Fetching {' and '.join(tool.packages)} from Debian"):
        run(["apt-get", "download", *tool.packages], cwd=prefix)
        for archive in prefix.glob("*.deb"):
            run(["dpkg-deb", "--extract", archive, prefix])
            archive.unlink()
    (prefix / "bin").symlink_to("usr/bin")


def _install_from_conda(tool: Tool, prefix: Path) -> None:
    import rattler  # Only a first run needs it, and it is slow to load.

    async def install() -> None:
        specs = [f"{package} =={tool.version}" for package in tool.packages]
        gateway = rattler.Gateway(cache_dir=downloads / "index")
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], specs, gateway=gateway, virtual_packages=machine)
        wanted = [record for record in records if tool.with_dependencies or record.name.normalized in tool.packages]
        await rattler.install(wanted, prefix, cache_dir=downloads / "packages", show_progress=False)

    downloads = prefix.parent / "conda-downloads"
    what = f"{' and '.join(tool.packages)} {tool.version}"
    with progress(f"Fetching {what} from conda-forge"):
        try:
            asyncio.run(install())
        except Exception as error:  # rattler's errors have no common base.
            raise SandboxError(f"Could not fetch {what} from conda-forge: {error}") from error


if __name__ == "__main__":
    for each in TOOLS:
        for program_name in each.programs:
            print(program(program_name))
