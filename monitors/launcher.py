"""Starts a monitor from the archive beside this file. Modules load from memory, so nothing is installed or written."""

import bz2
import importlib
import json
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType


class ArchiveImporter:
    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = sources

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in self._sources:
                return ModuleSpec(name, self, origin=file, is_package=file.endswith("/__init__.py"))  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        file = module.__spec__.origin
        exec(compile(self._sources[file], file, "exec", dont_inherit=True), module.__dict__)

    def get_source(self, name: str) -> str | None:
        """Lets tracebacks show their lines."""
        spec = self.find_spec(name)
        return self._sources[spec.origin] if spec and spec.origin else None


if __name__ == "__main__":
    archive = json.loads(bz2.decompress(Path(__file__).with_name("code.json.bz2").read_bytes()))
    sys.meta_path.insert(0, ArchiveImporter(archive["sources"]))
    importlib.import_module(archive["entry"]).main()
