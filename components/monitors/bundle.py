"""A monitor's code and libraries, packed for a ConfigMap."""

import base64
import bz2
import functools
import hashlib
import importlib.util
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pulumi_kubernetes.core.v1 import ConfigMapInitArgs
from pulumi_kubernetes.meta.v1 import ObjectMetaArgs

from eyewall.components.inputs import Inputs

LAUNCHER = "launcher.py"
ARCHIVE = "code.json.bz2"

_EVERY_MONITOR = ("eyewall/monitors/runtime/*.py", "prometheus_client/*.py", "prometheus_client/openmetrics/*.py")
_NEVER_IMPORTED = {
    "prometheus_client/multiprocess.py",
    "prometheus_client/openmetrics/parser.py",
    "prometheus_client/parser.py",
}


@dataclass(frozen=True)
class Bundle:
    launcher: str
    sources: bytes
    # A hash of the sources, not of the archive, so that pods restart only when their code changes.
    digest: str

    @functools.cached_property
    def archive(self) -> bytes:
        # bzip2 gives the same bytes everywhere; zlib has several implementations, and they differ.
        return bz2.compress(self.sources)

    def config_map(self, metadata: ObjectMetaArgs, inputs: Inputs) -> ConfigMapInitArgs:
        return ConfigMapInitArgs(
            metadata=metadata,
            data={LAUNCHER: self.launcher},
            binary_data={ARCHIVE: inputs.slow_value(lambda: base64.b64encode(self.archive).decode())},
        )

    def write(self, directory: Path) -> Path:
        """Lays the files out as the pod sees them, and returns the one to run."""
        (directory / ARCHIVE).write_bytes(self.archive)
        (directory / LAUNCHER).write_text(self.launcher, encoding="utf-8")
        return directory / LAUNCHER


@functools.cache
def build(entry: str, files: tuple[str, ...]) -> Bundle:
    """Packs the shared runtime and `files`, which are globs such as `dns/rdtypes/IN/A*.py`. `entry` has `main()`."""
    # Empty, so that an edit to these packages on the Pulumi side restarts no pod.
    sources = {"eyewall/__init__.py": "", "eyewall/monitors/__init__.py": ""}
    for pattern in (*_EVERY_MONITOR, *files):
        matches = dict(_read(pattern))
        if not matches:
            raise FileNotFoundError(f"no installed file matches {pattern}; reinstall eyewall and its dependencies")
        sources |= matches
    launcher = dict(_read(f"eyewall/monitors/{LAUNCHER}")).popitem()[1]
    text = json.dumps({"entry": entry, "sources": sources}, sort_keys=True).encode()
    return Bundle(launcher, text, hashlib.sha256(launcher.encode() + text).hexdigest())


def _read(pattern: str) -> Iterator[tuple[str, str]]:
    package = "eyewall/monitors" if pattern.startswith("eyewall/") else pattern.partition("/")[0]
    # Finds the folder without importing the library, which would slow every preview.
    spec = importlib.util.find_spec(package.replace("/", "."))
    if spec is None or spec.origin is None:
        return
    root = Path(spec.origin).parent
    for file in root.glob(pattern.removeprefix(f"{package}/")):
        name = f"{package}/{file.relative_to(root).as_posix()}"
        if name not in _NEVER_IMPORTED:
            yield name, file.read_text(encoding="utf-8")
