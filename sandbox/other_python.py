"""A Python of another minor release than the running one, with Eyewall's dependencies but not Eyewall."""

import hashlib
import sys
import tomllib
from pathlib import Path

from sandbox import REPOSITORY, toolchain
from sandbox.cache import cached
from sandbox.processes import run
from sandbox.progress import progress

VERSION = "3.12.15" if sys.version_info[:2] == (3, 13) else "3.13.16"


def other_python() -> Path:
    dependencies = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = "\n".join(line for line in (REPOSITORY / "requirements.txt").read_text().split("\n") if "==" in line)

    def fill(folder: Path) -> None:
        prefix = toolchain.prefix_of(toolchain.Tool(("python",), VERSION, {}, oldest=(3, 12)))
        with progress(f"Installing Eyewall's dependencies for Python {VERSION}"):
            run([prefix / "bin" / "python3", "-m", "venv", folder])
            (folder / "pins.txt").write_text(pins)
            run([folder / "bin" / "pip", "install", "--constraint", folder / "pins.txt", *dependencies])

    digest = hashlib.sha256(repr((dependencies, pins)).encode()).hexdigest()[:12]
    return cached(f"venv-{VERSION}-{digest}", fill) / "bin" / "python"
