"""The images that the nodes run in place of the published ones: the real programs, from the toolchain and Debian."""

import sysconfig
from pathlib import Path

from sandbox.nodes.archive import Image
from sandbox.toolchain import program

_SYSTEM_LIBRARIES = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "")
_UNUSED_PYTHON_FOLDERS = {"test", "lib2to3", "distutils", "idlelib", "tkinter", "ensurepip", "pydoc_data"}

IDLE = ("/bin/sh", "-c", "trap exit TERM INT; sleep 2147483647 & wait")
IPTABLES_LINKS = {
    f"/usr/sbin/{family}{action}": "xtables-nft-multi"
    for family in ("iptables", "ip6tables")
    for action in ("", "-save", "-restore")
}


def in_place(*paths: str | Path) -> dict[str, Path]:
    """Files that have the same path in the image as on this machine."""
    return {str(path): Path(path) for path in paths}


def iptables_files() -> dict[str, Path]:
    extensions = sorted((_SYSTEM_LIBRARIES / "xtables").glob("*.so"))
    return in_place("/usr/sbin/xtables-nft-multi", "/usr/sbin/ipset", "/etc/protocols", *extensions)


def pause() -> Image:
    """Busybox, which waits. It also serves as a workload and as a shell."""
    return Image("pause", entrypoint=IDLE, shell=True)


def coredns() -> Image:
    return Image("coredns", {"/coredns": program("coredns")}, entrypoint=["/coredns"])


def kube_proxy() -> Image:
    # The size of the connection table belongs to the whole machine.
    launcher = '#!/bin/sh\nexec /usr/libexec/kube-proxy "$@" --conntrack-max-per-core=0\n'
    tools = in_place("/usr/sbin/nft", "/usr/sbin/conntrack") | iptables_files()
    return Image(
        "kube-proxy",
        {"/usr/libexec/kube-proxy": program("kube-proxy"), **tools},
        scripts={"/usr/local/bin/kube-proxy": launcher},
        links=IPTABLES_LINKS,
        shell=True,
    )


def python() -> Image:
    """Debian's interpreter and standard library, with no other package, on the PATH where the stock image has it."""
    interpreter = Path("/usr/bin/python3").resolve()
    library = [
        path
        for path in sorted(Path("/usr/lib", interpreter.name).rglob("*"))
        if path.is_file() and not _UNUSED_PYTHON_FOLDERS & set(path.parts) and path.suffix != ".a"
    ]
    # The C library loads libgcc when a thread exits, so ldd does not list it.
    files = in_place(interpreter, _SYSTEM_LIBRARIES / "libgcc_s.so.1", *library)
    links = {f"/usr/local/bin/{name}": str(interpreter) for name in ("python", "python3")}
    return Image("python", files, links=links, command=["python3"], shell=True)


def standard() -> dict[str, Image]:
    """By their names in the `images` setting."""
    return {"coredns": coredns(), "kubeProxy": kube_proxy(), "python": python()}
