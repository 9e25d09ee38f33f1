"""Building Go programs from a committed module, once for each content."""

import hashlib
import os
from pathlib import Path

from sandbox.cache import cached
from sandbox.processes import run
from sandbox.progress import progress
from sandbox.toolchain import program

# Debugging data and inlining only slow a build down here. The standard library keeps its inlining, and so its speed.
_QUICK = ("-gcflags=all=-dwarf=false -l", "-gcflags=std=-dwarf=false")
# The compiler is quicker when it collects less garbage, and its output is the same.
_LESS_COLLECTING = {"GOGC": "600", "GOMEMLIMIT": "3GiB"}


def build(module: Path, *arguments: str, cgo: bool = False) -> Path:
    """Run `go build ARGUMENTS` in `module` and return the folder that holds the programs."""
    arguments = (*_QUICK, *arguments)

    def compile_into(folder: Path) -> None:
        command = [str(program("go")), "build", "-buildvcs=false", "-mod=readonly", "-o", f"{folder}/", *arguments]
        with progress(f"Compiling {module.name}; the first time takes up to 7 minutes on 2 cores"):
            run(command, cwd=module, env={**_LESS_COLLECTING, **os.environ, "CGO_ENABLED": str(int(cgo))})

    return cached(f"{module.name}-{_fingerprint(module, arguments)}", compile_into)


def _fingerprint(module: Path, arguments: tuple[str, ...]) -> str:
    digest = hashlib.sha256(repr(arguments).encode())
    for source in sorted([module / "go.mod", module / "go.sum", *module.rglob("*.go")]):
        digest.update(f"\0{source.relative_to(module)}\0".encode())
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
