"""One-layer container images, assembled from files on this machine, in the format that `ctr images import` reads."""

import hashlib
import io
import json
import platform
import re
import subprocess
import tarfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sandbox.cache import cached

_ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_BUSYBOX = Path("/bin/busybox")


@dataclass(frozen=True)
class Image:
    """Keys are paths in the image. The shared libraries that `files` need are added."""

    name: str
    files: Mapping[str, Path] = field(default_factory=dict)
    scripts: Mapping[str, str] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    folders: Sequence[str] = ()
    entrypoint: Sequence[str] = ()
    command: Sequence[str] = ()
    user: str = ""
    shell: bool = False

    @property
    def reference(self) -> str:
        return f"localhost/{self.name}:sandbox"  # any tag but `latest`, which the kubelet would try to pull

    def archive(self) -> Path:
        """Built once for each recipe and state of its files."""
        stamps = [(source.stat().st_size, source.stat().st_mtime_ns) for source in self.files.values()]
        key = hashlib.sha256(repr((self, stamps)).encode() + Path(__file__).read_bytes()).hexdigest()[:16]
        return cached(f"image-{self.name}-{key}", self._write) / "image.tar"

    def _write(self, folder: Path) -> None:
        layer = folder / "layer.tar"
        self._write_layer(layer)
        with layer.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        config = {
            "architecture": _ARCHITECTURE[platform.machine()],
            "os": "linux",
            "config": {"Entrypoint": self.entrypoint, "Cmd": self.command, "User": self.user, "Env": [f"PATH={_PATH}"]},
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}"]},
        }
        manifest = [{"Config": "config.json", "Layers": [layer.name], "RepoTags": [self.reference]}]
        with tarfile.open(folder / "image.tar", "w") as tar:
            _add_file(tar, layer.name, layer)
            _add_text(tar, "config.json", json.dumps(config))
            _add_text(tar, "manifest.json", json.dumps(manifest))
        layer.unlink()

    def _write_layer(self, path: Path) -> None:
        files = {**_libraries(list(self.files.values())), **self.files}
        links = {"/var/run": "/run", **self.links}
        if self.shell:
            applets = subprocess.check_output([_BUSYBOX, "--list"], text=True).split()
            # Without modprobe no pod can load a module into the machine's kernel.
            links |= {f"/bin/{applet}": "busybox" for applet in applets if applet not in ("busybox", "modprobe")}
            files[str(_BUSYBOX)] = _BUSYBOX
        with tarfile.open(path, "w") as tar:
            for name in ("/tmp", "/run", *self.folders):
                tar.addfile(_entry(name, tarfile.DIRTYPE, mode=0o1777 if name == "/tmp" else 0o755))
            for name, source in files.items():
                _add_file(tar, name, source)
            for name, text in {"/etc/passwd": "root:x:0:0::/root:/bin/sh\n", **self.scripts}.items():
                _add_text(tar, name, text)
            for name, target in links.items():
                entry = _entry(name, tarfile.SYMTYPE)
                entry.linkname = target
                tar.addfile(entry)


def _is_elf(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def _libraries(files: list[Path]) -> dict[str, Path]:
    programs = [path for path in files if _is_elf(path)]
    if not programs:
        return {}
    # ldd exits with 1 for a static program, which needs nothing.
    listing = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    found = sorted(set(re.findall(r"(/\S+) \(0x", listing)))
    # A library found beside its program goes where the loader looks in any image.
    return {(f"/usr/lib/{Path(name).name}" if "/../" in name else name): Path(name) for name in found}


def _entry(name: str, kind: bytes, mode: int = 0o755) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name.lstrip("/"))
    entry.type, entry.mode = kind, mode
    return entry


def _add_file(tar: tarfile.TarFile, name: str, source: Path) -> None:
    entry = _entry(name, tarfile.REGTYPE)
    # Python uses its compiled files only if the source's time is unchanged.
    entry.size, entry.mtime = source.stat().st_size, int(source.stat().st_mtime)
    with source.open("rb") as stream:
        tar.addfile(entry, stream)


def _add_text(tar: tarfile.TarFile, name: str, text: str) -> None:
    entry, data = _entry(name, tarfile.REGTYPE), text.encode()
    entry.size = len(data)
    tar.addfile(entry, io.BytesIO(data))
