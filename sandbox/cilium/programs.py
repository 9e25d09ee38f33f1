"""Cilium's Go programs, from one committed module for each minor in sandbox/modules/."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from eyewall.config import versions
from sandbox import REPOSITORY, SandboxError, go
from sandbox.cache import cached
from sandbox.processes import run
from sandbox.toolchain import program

_MODULES = REPOSITORY / "sandbox" / "modules"
_FLAG_LISTER = _MODULES / "cilium-flags" / "main.go"
_CILIUM = "github.com/cilium/cilium"
_TOOLS = (
    "daemon",
    "operator",
    "cilium-dbg",
    "cilium-health/responder",
    "hubble-relay",
    "tools/mount",
    "tools/sysctlfix",
)


def minor_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def buildable() -> dict[str, str]:
    """The pinned version of each minor, oldest first."""
    versions = [
        match[1]
        for module in _MODULES.glob("cilium-*/go.mod")
        if (match := re.search(rf"{_CILIUM} v(\S+)", module.read_text()))
    ]
    return {minor_of(version): version for version in sorted(versions, key=lambda text: int(text.split(".")[1]))}


def pinned(wanted: str) -> str:
    """The version that is built for a minor, which may be given as that version."""
    version = buildable().get(minor_of(wanted))
    if version is None or wanted not in (version, minor_of(version)):
        raise SandboxError(
            f"Cilium {wanted} has no build. Choose from {', '.join(buildable().values())}, "
            "or add a release with `python -m sandbox.cilium add VERSION`."
        )
    return version


def chosen(wanted: Sequence[str]) -> list[str]:
    """The versions that were asked for, or else those that CI runs: the default and the newest."""
    minors = wanted or (versions.DEFAULT_CILIUM.series, versions.NEWEST_CILIUM.series)
    return list(dict.fromkeys(map(pinned, minors)))


def build(version: str) -> Path:
    """The folder with `daemon`, `operator`, `cilium-dbg`, `flags` and the smaller programs."""
    version = pinned(version)
    module = _module(version)
    sources = b"".join(path.read_bytes() for path in (module / "go.mod", module / "go.sum", _FLAG_LISTER))
    staged = cached(f"{module.name}-module-{hashlib.sha256(sources).hexdigest()[:16]}", lambda to: _stage(module, to))
    # The version, a commit and a date, as a release build stamps them.
    stamp = f"{_CILIUM}/pkg/version.ciliumVersion={version} 0 2026-12-01T00:00:00Z"
    options = ("-tags=ipam_provider_operator,osusergo", f'-ldflags=-s -w -X "{stamp}"')
    return go.build(staged / module.name, *options, "tool", "./flags")


def source(version: str) -> Path:
    """The folder of Cilium's Go source."""
    found = run([program("go"), "mod", "download", "-json", _CILIUM], cwd=_module(version))
    return Path(json.loads(found)["Dir"])


def pin(version: str, scratch: Path) -> None:
    """Make `version` the one that is built for its minor."""
    module = _module(version)
    shutil.copytree(_FLAG_LISTER.parent, scratch / "flags")
    # From nothing, so that every dependency is the one that this release asks for.
    tools = "".join(f"tool {_CILIUM}/{tool}\n" for tool in _TOOLS)
    (scratch / "go.mod").write_text(f"module eyewall/cilium\nrequire {_CILIUM} v{version}\n{tools}")
    run([program("go"), "mod", "tidy"], cwd=scratch)
    module.mkdir(exist_ok=True)
    for name in ("go.mod", "go.sum"):
        shutil.copy(scratch / name, module)


def _module(version: str) -> Path:
    return _MODULES / f"cilium-{minor_of(version)}"


def _stage(module: Path, folder: Path) -> None:
    """The flag lister is written once and compiled inside each minor's module."""
    shutil.copytree(module, folder / module.name)
    shutil.copytree(_FLAG_LISTER.parent, folder / module.name / "flags")
